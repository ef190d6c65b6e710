"""Which axes a table's quaternion and yaw are in."""

import numpy as np

from seastate_core.logs.flags import Flag, assumed
from seastate_core.logs.rotations import euler_angles, levelled
from seastate_core.logs.samples import ACC, Array

_QUATERNION = tuple(f"quat_{axis}" for axis in "wxyz")


class Orientation:
    """The first rows that show the axes settle them. `pitch` is the option, and `notes` say what was assumed."""

    def __init__(self, pitch: str | None) -> None:
        self.notes: tuple[Flag, ...] = ()
        self._pitch = pitch
        self._z_up: bool | None = None
        self._yaw_is_relative: bool | None = None

    def from_quaternion(self, channels: dict[str, Array], *, ros: bool) -> dict[str, str]:
        """Put angles in the place of a quaternion, and give the sign of its pitch if the log shows it."""
        parts = [channels.pop(name, None) for name in _QUATERNION]
        if any(part is None for part in parts) or {"roll", "pitch"} <= channels.keys():
            return {}
        roll, pitch, yaw = euler_angles(*np.array(parts))
        if self._z_up is None and set(ACC) <= channels.keys():
            upward = levelled(np.array([channels[name] for name in ACC]), roll, pitch)[2]
            # With gravity in it, the accelerometer shows which way the earth's z points.
            if max(np.mean(upward > 0), np.mean(upward < 0)) > 0.9:
                self._z_up = bool(np.mean(upward > 0) > 0.5)
        if self._z_up is None and not self._pitch:
            frame = "east, north and up, as in ROS" if ros else "north, east and down"
            self.notes = (assumed(f"the quaternion's axes are {frame}; --pitch says otherwise"),)
        z_up = self._z_up
        if z_up is None:
            z_up = self._pitch == "bow-down" if self._pitch else ros
        channels |= {"roll": roll, "pitch": pitch, "yaw": yaw}
        return {"pitch": "bow-down" if z_up else "bow-up"} | ({"yaw": "east"} if z_up and ros else {})

    def place_yaw(self, channels: dict[str, Array], stated: dict[str, str]) -> None:
        """Yaw is a compass angle, unless its zero is unknown."""
        yaw = channels.pop("yaw")
        if self._yaw_is_relative is None and len(first := yaw[np.isfinite(yaw)][:10]):
            # A sensor with no compass starts from zero.
            self._yaw_is_relative = bool(np.median(np.cos(first)) > np.cos(np.radians(3)))
        z_up = (stated.get("pitch") or self._pitch) == "bow-down"
        if self._yaw_is_relative or (z_up and "yaw" not in stated):
            channels["turn"] = -yaw if z_up else yaw
        else:
            channels["yaw"] = np.pi / 2 - yaw if z_up else yaw
