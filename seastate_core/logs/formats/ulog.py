"""PX4 ULog files. Their axes are forward, starboard and down, and their yaw is from true north."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np

from seastate_core import extras
from seastate_core.errors import InputError
from seastate_core.logs.imu.rotations import euler_angles
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import ACC, Array, Samples, in_batches, merge, signed
from seastate_core.storage.reading import readable_as

_TOPICS = ["vehicle_attitude", "sensor_combined", "vehicle_gps_position"]
_RTK_FIXED = 6
_MOST_VISITS = 100


class _Watched(io.BufferedReader):
    """A file that gives up where pyulog, on some damaged ones, would step back to the same place for ever."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self._visits: Counter[int] = Counter()

    def seek(self, offset: int, whence: int = 0, /) -> int:
        place = super().seek(offset, whence)
        self._visits[place] += 1
        if self._visits[place] > _MOST_VISITS:
            # The library passes over a ValueError.
            raise RuntimeError(f"it breaks off at byte {place}")
        return place


def _channels(topic: str, data: dict[str, Array]) -> dict[str, Array]:
    if topic == "vehicle_attitude":
        return dict(zip(("roll", "pitch", "true"), euler_angles(*(data[f"q[{n}]"] for n in range(4))), strict=True))
    if topic == "sensor_combined":
        return {name: data[f"accelerometer_m_s2[{n}]"] for n, name in enumerate(ACC)}
    fixed = np.where(data["fix_type"] >= 3, 1, np.nan)
    channels = {"sog": data["vel_m_s"] * fixed, "course": data["cog_rad"] * fixed}
    if (rtk := data["fix_type"] == _RTK_FIXED).any():
        channels["height"] = np.where(
            rtk, data["altitude_msl_m"] if "altitude_msl_m" in data else data["alt"] / 1e3, np.nan
        )
    return channels


def read_ulog(path: Path, options: LogOptions) -> Iterator[Samples]:
    pyulog = extras.require("pyulog", extra="logs")
    streams, boot = [], None
    # The library prints what it thinks of a damaged file.
    with readable_as("a ULog file", path), redirect_stdout(io.StringIO()), _Watched(path) as file:
        for topic in pyulog.ULog(file, _TOPICS).data_list:
            if topic.multi_id == 0:
                with np.errstate(invalid="ignore"):
                    data = {name: values.astype(float) for name, values in topic.data.items()}
                streams.append(Samples(data["timestamp"] / 1e6, _channels(topic.name, data)))
                if (dated := data.get("time_utc_usec", np.empty(0)) > 0).any():
                    boot = float(np.median((data["time_utc_usec"] - data["timestamp"])[dated])) / 1e6
    if not any(samples.channels.keys() & {"roll", "acc_z"} for samples in streams):
        raise InputError(f"{path}: has neither {_TOPICS[0]} nor {_TOPICS[1]}. Have the autopilot log them.")
    for samples in merge(map(in_batches, streams)):
        dated_samples = replace(samples, time=samples.time + boot, clock="utc") if boot else samples
        yield signed(dated_samples, options, {}, path)
