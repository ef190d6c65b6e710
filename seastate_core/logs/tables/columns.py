"""Recognising a table's columns by their names and units."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from seastate_core.logs.options import LogOptions
from seastate_core.quantities import ANGLE_UNITS, LENGTH_UNITS, MILE_AN_HOUR, SPEED_UNITS, TIME_UNITS
from seastate_kernels.constants import GRAVITY


class Kind(NamedTuple):
    """`names` are in order of preference. `example` is a title that would be understood."""

    names: tuple[str, ...]
    units: Mapping[str, float]
    example: str = ""


def _kind(names: str, units: Mapping[str, float], example: str = "") -> Kind:
    return Kind(tuple(names.split(", ")), units, example)


def _axes(sensor: str, names: str, units: Mapping[str, float], axes: str = "xyz") -> dict[str, Kind]:
    return {f"{sensor}_{axis}": Kind(tuple(f"{name} {axis}" for name in names.split(", ")), units) for axis in axes}


_TIME = TIME_UNITS | {
    **dict.fromkeys(("millis", "msec", "milliseconds"), 1e-3),
    **dict.fromkeys(("micros", "usec", "microseconds"), 1e-6),
    **{"nanoseconds": 1e-9, "100us": 1e-4, "second": 1.0, "hr": 3600.0},
}
_LENGTH = LENGTH_UNITS | {"meter": 1.0, "metre": 1.0, "feet": 0.3048}
_ANGLE = ANGLE_UNITS | {"degs": math.pi / 180, "cdeg": math.pi / 18000, "mrad": 1e-3}
_SPEED = SPEED_UNITS | {"ms": 1.0, "mph": MILE_AN_HOUR}
_ACCELERATION = {"mps2": 1.0, "g": GRAVITY, "mg": GRAVITY / 1000}
_RATE = {"radps": 1.0, "rads": 1.0, "dps": math.pi / 180, "mdps": math.pi / 180e3, "mradps": 1e-3}
_FIELD = dict.fromkeys(("ut", "nt", "mt", "t", "tesla", "gauss", "g", "mg", "mgauss", "au"), 1.0)

KINDS = {
    "time": _kind(
        "time, t, timestamp, time stamp, stamp, datetime, date time, elapsed, elapsed time, epoch, epoch time, "
        "unix time, unix timestamp, unixtime, unix, utc, utc time, utc timestamp, utc datetime, utc date time, "
        "asctime, ts, system time, host time, ros time, wall time, local time, "
        "sample time, time of day, boot time, time since start, uptime, zeit, tid, temps, tiempo, ",
        _TIME, "time_s, or pass `rate`",
    ),
    "date": _kind("date, utc date, datum", {}),
    "nanoseconds": _kind("stamp nanosec, stamp nsecs, nanosec, nsecs, nsec", {}),
    "counter": _kind("counter, packet counter, sample counter, sample, sample number, sample no, count, seq", {}),
    "heave": _kind(
        "heave, heave displacement, heave motion, heave position, heave z, vertical displacement, z displacement, "
        "z disp, surface elevation, vertical, z, ",
        _LENGTH, "heave_up_m",
    ),
    "roll": _kind("roll, heel, phi", _ANGLE, 'roll_deg or roll_rad, or pass `angles="deg"`'),
    "pitch": _kind("pitch, theta", _ANGLE, 'pitch_deg or pitch_rad, or pass `angles="deg"`'),
    **{
        name: _kind(f"{name}, {name} displacement, {name} disp", _LENGTH, f"{name}_m")
        for name in ("north", "east", "west")
    },
    "true": _kind("true heading, true hdg, heading t, hdg t, hdt", _ANGLE, "true_heading_deg"),
    "heading": _kind("heading, hdg, gyro heading, compass heading, compass", _ANGLE, "heading_deg"),
    "magnetic": _kind(
        "magnetic heading, mag heading, mag hdg, heading m, hdg m, hdm, magnetic yaw, magnetic bearing",
        _ANGLE, "magnetic_heading_deg",
    ),
    "yaw": _kind("yaw, psi", _ANGLE, "yaw_deg"),
    "course": _kind("cog, course, course over ground, true cog, true course, ground course, gps course, gps cog, "
"gps track, gps heading",
 _ANGLE, "cog_deg"),
    "stw": _kind(
        "stw, speed through water, water speed, boat speed, log speed, bsp", _SPEED, "stw_kn, or pass `speed`"
    ),
    "speed": _kind("speed, spd, forward speed", _SPEED, "speed_mps or speed_kn, or pass `speed`"),
    "sog": _kind(
        "sog, speed over ground, ground speed, groundspeed, gps speed, gps sog, gps ground speed",
        _SPEED, "sog_kn, or pass `speed`",
    ),
    **_axes("acc", "total acc, acc, a, raw acc, linear acc, lin acc, user acc", _ACCELERATION),
    **_axes("gravity", "gravity, grav", _ACCELERATION),
    **_axes("gyro", "gyro, angular velocity, angular rate, rotation rate, ang vel, raw gyro, w, omega", _RATE),
    **_axes("mag", "mag, magnetic field, magnetic, raw mag", _FIELD),
    **_axes("quat", "quat, orientation, orientation q, quat q, q", {}, "wxyz"),
    # A bare wind speed or direction may be true or apparent, and an apparent direction may be from north or the bow.
    "tws": _kind("tws, true wind speed, true wind spd, true windspeed", _SPEED),
    "twd": _kind("twd, true wind direction, true wind dir, true wind from direction", _ANGLE),
    "twa": _kind("twa, true wind angle", _ANGLE),
    "aws": _kind(
        "aws, apparent wind speed, apparent wind spd, apparent windspeed, app wind speed, relative wind speed, "
        "relative wind spd, relative windspeed, rel wind speed, rel wind spd",
        _SPEED,
    ),
    "awa": _kind(
        "awa, apparent wind angle, app wind angle, relative wind angle, rel wind angle, relative wind direction, "
        "relative wind dir, rel wind direction, rel wind dir",
        _ANGLE,
    ),
}  # fmt: skip
_SIGNS = {
    "heave": {"up": "up", "down": "down"},
    "pitch": {"up": "bow-up", "down": "bow-down"},
    "roll": {"starboard down": "starboard-down", "port up": "starboard-down"}
    | {"port down": "port-down", "starboard up": "port-down"},
}
# A name's words may come in any order.
_RANKS = {
    channel: {tuple(sorted(name.split())): rank for rank, name in enumerate(kind.names)}
    for channel, kind in KINDS.items()
}
_PER_SECOND = r"(?:/|_|[ _]per[ _])s(?:ec(?:ond)?)?(?![a-z])|[ .]s\^?-1"
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"[µμ]", "u"),
        (r"(?<![a-z])m(?:[/_]s(?:ec)?(?:\^|\*\*|_)?[2²]|/s/s|[ .]?s\^?-2|ss|s2)(?![a-z0-9])", " mps2 "),
        (rf"(?:°|(?<![a-z])deg(?:rees?)?)(?:{_PER_SECOND}|ps)", " dps "),
        (rf"(?<![a-z])(m?)rad(?:ians?)?(?:{_PER_SECOND})", r" \1radps "),
        (rf"(?<![a-z])m(?:{_PER_SECOND})", " mps "),
        (r"km/h", "kmh"),
        (r"[°º]", " deg "),
        (r"a\.u\.", "au"),
        (r"(?<![a-z])(?:yyyy|dd|hh)[-/.:ymdhst ]*(?![a-z])|iso ?8601|^field\.", " "),
        (r"[^a-z0-9]+", " "),
        (r"\b(a|g|m|w|q|acc|accel|gyr|gyro|mag|quat)([wxyz])\b", r"\1 \2"),
        (r"\bg ([xyz])\b", r"gyro \1"),
        (r"\bm ([xyz])\b", r"mag \1"),
        (r"^ *([xyz] (?:g|mg|mps2)) *$", r"acc \1"),
        (r"\b([xyz])(acc|accel|gyro|mag)\b", r"\1 \2"),
        (r"\b(?:accel|acceleration|accelerometer)\b", "acc"),
        (r"\b(?:gyr|gyroscope)\b", "gyro"),
        (r"\bmagnetometer\b", "mag"),
        (r"\bquaternion\b", "quat"),
        (r"\bgnss\b", "gps"),
        (r"\bstbd\b", "starboard"),
        (r"\b(up|down)wards?\b", r"\1"),
    )
]
_FILLERS = {
    *("in", "positive", "pos", "bow", "nose", "side", "iso", "angle", "axis", "euler", "att", "attitude", "header"),
    *("imu", "mru", "ins", "ahrs", "sensor", "data", "msg", "vessel", "ship", "buoy", "filtered", "measured"),
}
_LONGEST_TITLE = 120


class Column(NamedTuple):
    """`scale` takes it to SI units, and is None if it has no unit. `rank` is 0 for the channel's best name."""

    channel: str
    scale: float | None
    sign: str | None
    rank: int


def _words(title: str) -> list[str]:
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", title[:_LONGEST_TITLE]).lower()
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    text = re.sub(r"\b(?:q|quat) ?([0-3])\b", lambda match: "q " + "wxyz"[int(match[1])], text)
    words = text.split()
    # These tell a wind's angle to the bow from its compass direction.
    fillers = _FILLERS - {"angle", "bow"} if "wind" in words else _FILLERS
    return [word for word in words if word not in fillers]


def _take_apart(channel: str, words: Sequence[str]) -> tuple[list[str], set[float], str | None]:
    """The words that are neither a unit nor a sign, the sizes of the units, and the sign."""
    units = KINDS[channel].units
    rest = [word for word in words if word not in units]
    signs = [(text, sign) for text, sign in _SIGNS.get(channel, {}).items() if set(text.split()) <= set(rest)]
    if len(signs) == 1:
        rest = [word for word in rest if word not in signs[0][0].split()]
    return rest, {units[word] for word in words if word in units}, signs[0][1] if len(signs) == 1 else None


@lru_cache(4096)
def recognise(title: str) -> Column | None:
    """What a title such as `heave_up_m` or `Roll [rad]` means. Any further word makes it another quantity."""
    words = _words(title)
    for channel, ranks in _RANKS.items():
        rest, scales, sign = _take_apart(channel, words)
        if channel == "time" and len(rest) > 1:
            rest = [word for word in rest if word not in ("gps", "gmt")]
        rank = ranks.get(tuple(sorted(rest)))
        if rank is None or len(scales) > 1:
            continue
        # These are the motions only with a length for a unit, as in z_m and up_m, and a time needs some name.
        vague = rest in (["z"], ["vertical"], ["north"], ["east"], ["west"]) and not scales
        unnamed = not rest and not (scales and (sign if channel == "heave" else len(words[0]) > 3 or len(words) > 1))
        if not vague and not unnamed:
            return Column(channel, scales.pop() if scales else None, sign, rank)
    return None


def _plain(title: str) -> str:
    return "".join(title.split()).casefold()


def identify(title: str, options: LogOptions) -> Column | None:
    """What a title means, where the user's own word counts before its name."""
    for channel, given in options.columns:
        bare = re.sub(r"[\[(][^\[(]*[\])]\s*$", "", given)
        if _plain(title) in (_plain(given), _plain(bare)) and title:
            # What was added to the title goes before what the title says.
            _, scales, sign = _take_apart(channel, _words(given[len(bare) :]))
            _, own, own_sign = _take_apart(channel, _words(given)[1:])
            scales = scales or own
            return Column(channel, scales.pop() if len(scales) == 1 else None, sign or own_sign, -1)
    return recognise(title)
