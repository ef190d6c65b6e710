"""The names and units of what users see, and the units that they may type."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from seastate_core.errors import InputError

Motion = Literal["heave", "roll", "pitch"]
Target = Literal["hs", "tp", "t1", "tz", "omega_p", "wave_heading", "spread"]
MOTIONS: tuple[Motion, ...] = get_args(Motion)
ALL_MOTIONS = ("surge", "sway", *MOTIONS, "yaw")
# The order of motions in arrays. The kernels take them in threes, and most jobs need only the first three.
ROWS = (*MOTIONS, "surge", "sway", "yaw")
TARGETS: tuple[Target, ...] = get_args(Target)
ANGLES = ("wave_heading", "spread")
# What an estimate holds, in the order that it is shown.
ESTIMATES = ("hs", "tp", "t1", "tz", "wave_heading", "direction", "spread")
# The range of any dimension of a hull, in metres, and the highest speed, in m/s.
SMALLEST, LARGEST = 0.001, 600
FASTEST = 30
# The Froude numbers up to which linear theory holds, and up to which a hull still follows waves far longer than itself.
THEORY_FROUDE, SKIPPING_FROUDE = 0.3, 1.5
# In seconds: the shortest record that gives a sea state.
SHORTEST_WINDOW = 300.0


class Quantity(NamedTuple):
    units: str
    long_name: str


QUANTITIES = {
    "time": Quantity("s", "time from the record's start"),
    "record": Quantity("1", "index of the record"),
    "heave": Quantity("m", "heave, positive up"),
    "roll": Quantity("rad", "roll, positive port side up"),
    "pitch": Quantity("rad", "pitch, positive bow down"),
    "surge": Quantity("m", "surge, positive forward"),
    "sway": Quantity("m", "sway, positive to port"),
    "yaw": Quantity("rad", "yaw, positive bow to port"),
    "omega": Quantity("rad/s", "wave frequency"),
    "hs": Quantity("m", "significant wave height"),
    "tp": Quantity("s", "peak period"),
    "t1": Quantity("s", "mean period"),
    "tz": Quantity("s", "zero-crossing period"),
    "omega_p": Quantity("rad/s", "peak frequency"),
    "wave_heading": Quantity("degree", "mean wave heading, 180 in head seas"),
    "direction": Quantity("degree", "compass direction that the waves come from"),
    "spread": Quantity("degree", "directional spread"),
    "speed": Quantity("m/s", "speed through the water"),
    "spectrum": Quantity("1", "which of the usable spectra in the file the record was made from"),
    "window": Quantity("s", "length of the record that its cross-spectra use"),
    "bandwidth": Quantity("rad/s", "highest frequency that the record's cross-spectra use"),
}

# The size of each unit in SI units and radians.
_KNOT = 1852 / 3600
SPEED_UNITS = {
    **dict.fromkeys(("m/s", "mps"), 1.0),
    **dict.fromkeys(("kn", "kt", "kts", "knot", "knots"), _KNOT),
    **dict.fromkeys(("km/h", "kmh", "kph"), 1 / 3.6),
}
MILE_AN_HOUR = 0.44704
TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0),
    **dict.fromkeys(("min", "minutes"), 60.0),
    **dict.fromkeys(("h", "hours"), 3600.0),
    **{"ms": 1e-3, "us": 1e-6, "ns": 1e-9},
}
LENGTH_UNITS = {**dict.fromkeys(("m", "metres", "meters"), 1.0), **{"cm": 0.01, "mm": 0.001, "ft": 0.3048}}
ANGLE_UNITS = {
    **dict.fromkeys(("deg", "degree", "degrees"), math.pi / 180),
    **dict.fromkeys(("rad", "radian", "radians"), 1.0),
}


def _parse(text: str | float, units: Mapping[str, float], what: str) -> float:
    if not isinstance(text, str):
        return text
    match = re.fullmatch(r"(\d{1,20}(?:\.\d*)?|\.\d+)\s*([a-z/]*)", text.strip().lower())
    if not match or (match[2] and match[2] not in units):
        raise InputError(f'"{text[:40]}" is not {what}.')
    return float(match[1]) * units.get(match[2], 1.0)


def rows_for(motions: Sequence[str]) -> int:
    """How many of `ROWS` it takes to hold the `motions`."""
    return 3 if set(motions) <= set(MOTIONS) else 6


def listed(names: str | Sequence[str]) -> list[str]:
    """The names in a sequence, or in text such as "heave, roll"."""
    return names.lower().replace(",", " ").split() if isinstance(names, str) else list(names)


def parse_speed(text: str | float) -> float:
    """A speed such as "5kn", in m/s. A bare number is in m/s."""
    return _parse(text, SPEED_UNITS, "a speed. Write it as 2.5 (m/s), 5kn or 9km/h")


def parse_duration(text: str | float) -> float:
    """A duration such as "20min", in seconds. A bare number is in seconds."""
    return _parse(text, TIME_UNITS, "a duration. Write it as 1200 (seconds), 20min or 3h")
