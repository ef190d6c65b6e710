"""What each NMEA sentence and TSS1 line holds, in SI units and a motion sensor's signs."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from seastate_core.logs.samples import Array
from seastate_core.logs.sentences.fields import Sentences, last_before
from seastate_core.quantities import MILE_AN_HOUR, SPEED_UNITS

# A channel, its lines and its values. Besides those of `Samples`: clock, the time of day, and day, its midnight.
Pieces = Iterator[tuple[str, Array, Array]]

_KNOT = SPEED_UNITS["kn"]
_WIND_UNITS = {b"N": _KNOT, b"M": 1.0, b"K": SPEED_UNITS["km/h"], b"S": MILE_AN_HOUR}
_RTK_FIXED = b"4"
_MOST_TRANSDUCERS = 8
# TSS1 is :XXAAAA MHHHHQMRRRR MPPPP, with heave in centimetres, a status, and angles in hundredths of a degree.
_TSS1_LENGTH = 25
_TSS1_FIELDS = {"heave": (8, 0.01), "roll": (14, np.radians(0.01)), "pitch": (20, np.radians(0.01))}


def _clock(found: Sentences) -> tuple[str, Array, Array]:
    written = found.number(1)
    seconds = written // 10000 * 3600 + written // 100 % 100 * 60 + written % 100
    return "clock", found.rows, np.where((written >= 0) & (written < 240001), seconds, np.nan)


def _day(found: Sentences, year: Array, month: Array, day: Array) -> tuple[str, Array, Array]:
    with np.errstate(invalid="ignore"):
        valid = (year > 1990) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
        months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(int).astype("datetime64[M]")
    return "day", found.rows, np.where(valid, months.astype("datetime64[s]").astype(float) + (day - 1) * 86400, np.nan)


def _east(found: Sentences, field: int) -> Array:
    return np.asarray(found.angle(field) * np.where(found.text(field + 1) == b"W", -1, 1))


def _psxn(found: Sentences) -> Pieces:
    motion = found.where(1, b"23")
    yield from ((name, motion.rows, motion.angle(field)) for name, field in (("roll", 2), ("pitch", 3), ("true", 4)))
    yield "heave", motion.rows, motion.number(5)


def _pashr(found: Sentences) -> Pieces:
    # Ashtech's other PASHR sentences have a word where this one has the time.
    found = found[~np.char.isalpha(found.text(1))]
    yield _clock(found)
    yield from ((name, found.rows, found.angle(field)) for name, field in (("roll", 4), ("pitch", 5)))
    yield "heave", found.rows, found.number(6)
    yield "true", found.rows, np.where(found.text(3) == b"T", found.angle(2), np.nan)


def _prdid(found: Sentences) -> Pieces:
    yield from ((name, found.rows, found.angle(field)) for name, field in (("pitch", 1), ("roll", 2), ("yaw", 3)))


def _xdr(found: Sentences) -> Pieces:
    for first in range(1, 4 * _MOST_TRANSDUCERS, 4):
        found = found[found.text(first) != b""]
        codes, names = pd.factorize(found.text(first + 3).astype(object))
        for code, name in enumerate(names[:100]):
            channel = {b"ROLL": "roll", b"HEEL": "roll", b"PTCH": "pitch", b"PITCH": "pitch", b"TRIM": "pitch"}.get(
                name.upper().split(b"_")[-1]
            )
            if channel:
                angles = found[codes == code].where(first + 2, b"D")
                yield channel, angles.rows, angles.angle(first + 1)
            elif name.upper() in (b"HEAVE", b"HEAV"):
                heaves = found[codes == code].where(first + 2, b"M")
                yield "heave", heaves.rows, heaves.number(first + 1)


def _hdt(found: Sentences) -> Pieces:
    yield "true", found.rows, found.angle(1)


def _ths(found: Sentences) -> Pieces:
    return _hdt(found.where(2, b"A"))


def _hdm(found: Sentences) -> Pieces:
    yield "magnetic", found.rows, found.angle(1)


def _hdg(found: Sentences) -> Pieces:
    yield "magnetic", found.rows, found.angle(1) + np.nan_to_num(_east(found, 2))
    yield "variation", found.rows, _east(found, 4)


def _vhw(found: Sentences) -> Pieces:
    yield from ((name, found.rows, found.angle(field)) for name, field in (("true", 1), ("magnetic", 3)))
    knots = found.number(5)
    yield "stw", found.rows, np.where(np.isnan(knots), found.number(7) / 3.6, knots * _KNOT)


def _vbw(found: Sentences) -> Pieces:
    valid = found.where(3, b"A")
    yield "stw", valid.rows, valid.number(1) * _KNOT


def _vtg(found: Sentences) -> Pieces:
    found = found[found.text(9) != b"N"]
    knots = found.number(5)
    yield "course", found.rows, found.angle(1)
    yield "sog", found.rows, np.where(np.isnan(knots), found.number(7) / 3.6, knots * _KNOT)


def _rmc(found: Sentences) -> Pieces:
    found = found.where(2, b"A")
    date = found.number(9)
    yield from (_clock(found), _day(found, 2000 + date % 100, date // 100 % 100, date // 10000))
    yield "sog", found.rows, found.number(7) * _KNOT
    yield "course", found.rows, found.angle(8)
    yield "variation", found.rows, _east(found, 10)


def _zda(found: Sentences) -> Pieces:
    yield from (_clock(found), _day(found, found.number(4), found.number(3), found.number(2)))


def _gga(found: Sentences) -> Pieces:
    yield _clock(found)
    fixed = found.where(6, _RTK_FIXED)
    yield "height", fixed.rows, fixed.number(9)


def _wind_speed(found: Sentences, *fields: int) -> Array:
    """The first of these fields that has a number, with a known unit in the field after it."""
    speed = np.full(len(found), np.nan)
    for field in fields:
        unit = found.text(field + 1)
        scale = np.select([unit == letter for letter in _WIND_UNITS], list(_WIND_UNITS.values()), np.nan)
        speed = np.where(np.isnan(speed), found.number(field) * scale, speed)
    return speed


def _mwd(found: Sentences) -> Pieces:
    yield "twd", found.rows, found.angle(1)
    yield "tws", found.rows, _wind_speed(found, 5, 7)


def _mwv(found: Sentences) -> Pieces:
    # T is for theoretical: the wind if the vessel were at rest. Its angle is from the bow too.
    for reference, speed, angle in ((b"R", "aws", "awa"), (b"T", "tws", "twa")):
        valid = found.where(2, reference).where(5, b"A")
        yield angle, valid.rows, valid.angle(1)
        yield speed, valid.rows, _wind_speed(valid, 3)


def _wind_off_the_bow(found: Sentences, speed: str, angle: str) -> Pieces:
    side = found.text(2)
    yield angle, found.rows, found.angle(1) * np.select([side == b"R", side == b"L"], [1, -1], np.nan)
    yield speed, found.rows, _wind_speed(found, 3, 5, 7)


def _vwr(found: Sentences) -> Pieces:
    return _wind_off_the_bow(found, "aws", "awa")


def _vwt(found: Sentences) -> Pieces:
    return _wind_off_the_bow(found, "tws", "twa")


# Where several sentences hold a channel, the earliest here is used.
KINDS: dict[str, Callable[[Sentences], Pieces]] = {
    **{"HDT": _hdt, "THS": _ths, "PSXN": _psxn, "PASHR": _pashr, "PRDID": _prdid, "XDR": _xdr, "HDG": _hdg},
    **{"HDM": _hdm, "VBW": _vbw, "VHW": _vhw, "VTG": _vtg, "RMC": _rmc, "ZDA": _zda, "GGA": _gga},
    **{"MWD": _mwd, "MWV": _mwv, "VWR": _vwr, "VWT": _vwt},
}


def find_tss1(raw: Array, starts: Array, ends: Array) -> Array:
    """Where the colon is in each of the lines from `starts` to `ends`, or -1 if the line is no TSS1."""
    colons = last_before(np.flatnonzero(raw == ord(":")), starts, ends)
    whole = (ends - colons >= _TSS1_LENGTH) & (raw[colons + 7] == ord(" ")) & (raw[colons + _TSS1_LENGTH] <= ord(" "))
    return np.where(whole, colons, -1)


def tss1_motions(raw: Array, rows: Array, starts: Array) -> Pieces:
    # A small letter says that the sensor is still settling.
    settled = raw[starts + 13] < ord("a")
    for name, (offset, scale) in _TSS1_FIELDS.items():
        digits = raw[starts[:, None] + offset + np.arange(1, 5)].astype(int) - ord("0")
        sign = raw[starts + offset]
        valid = settled & ((digits >= 0) & (digits <= 9)).all(axis=1) & np.isin(sign, list(b" +-"))
        values = digits @ [1000, 100, 10, 1] * np.where(sign == ord("-"), -scale, scale)
        yield name, rows, np.where(valid, values, np.nan)
