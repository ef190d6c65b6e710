"""Recognising a table's columns by their names and units."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from seastate_core.quantities import ANGLE_UNITS, LENGTH_UNITS, SPEED_UNITS, TIME_UNITS


class Channel(NamedTuple):
    """`names` are in order of preference. `example` is a name that would be understood."""

    names: tuple[str, ...]
    units: Mapping[str, float]
    example: str


CHANNELS = {
    "time": Channel(
        ("time", "t", "timestamp", "time stamp", "datetime", "date time", "elapsed", "elapsed time", "time elapsed",
         "epoch", "epoch time", "unix time", "utc"),
        TIME_UNITS, "time_s",
    ),
    "heave": Channel(("heave",), LENGTH_UNITS, "heave_up_m"),
    "roll": Channel(("roll", "roll angle"), ANGLE_UNITS, "roll_deg or roll_rad, or pass --angles deg"),
    "pitch": Channel(("pitch", "pitch angle"), ANGLE_UNITS, "pitch_deg or pitch_rad, or pass --angles deg"),
    "heading": Channel(("true heading", "heading true", "heading", "hdg"), ANGLE_UNITS, "heading_deg"),
    "yaw": Channel(("yaw", "yaw angle"), ANGLE_UNITS, "yaw_deg"),
    "course": Channel(("cog", "course", "course over ground"), ANGLE_UNITS, "cog_deg"),
    "speed": Channel(
        ("stw", "speed through water", "speed", "sog", "speed over ground"), SPEED_UNITS,
        "speed_mps or speed_kn, or pass --speed",
    ),
}  # fmt: skip
_SPELLINGS = {"°": " deg ", "µ": "u", "m/s": "mps", "m s-1": "mps", "m_s": "mps", "km/h": "kmh"}
_FILLERS = {"in", "positive", "pos", "bow"}


class Column(NamedTuple):
    """`scale` takes it to SI units, and is None if it has no unit. `rank` is 0 for the channel's best name."""

    channel: str
    scale: float | None
    sign: str | None
    rank: int

    @property
    def name(self) -> str:
        return CHANNELS[self.channel].names[self.rank]


def _words(title: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title).lower()
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    return [word for word in re.findall(r"[a-z0-9]+", text) if word not in _FILLERS]


def recognise(title: str) -> Column | None:
    """What a title such as `heave_up_m` or `Roll [rad]` means. Any further word makes it another quantity."""
    words = _words(title)
    for name, channel in CHANNELS.items():
        units = [word for word in words if word in channel.units]
        signs = [word for word in words if name in ("heave", "pitch") and word in ("up", "down")]
        rest = [word for word in words if word not in units + signs]
        if name == "time" and len(rest) > 1:
            rest = [word for word in rest if word not in ("utc", "iso")]
        if " ".join(rest) in channel.names and len({channel.units[unit] for unit in units}) <= 1 and len(signs) <= 1:
            scale = channel.units[units[0]] if units else None
            return Column(name, scale, signs[0] if signs else None, channel.names.index(" ".join(rest)))
    return None
