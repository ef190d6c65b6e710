"""The units of a spectrum's densities and axes, as files spell them."""

import re
import unicodedata
from collections import Counter

import numpy as np

from seastate_core.errors import InputError
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_SPELLINGS = {
    "m": "m|met(er|re)s?",
    "cm": "cm|centimet(er|re)s?",
    "ft": "ft|foot|feet",
    "s": "s|secs?|seconds?",
    "hz": "hz|hertz",
    "rad": "rads?|radians?",
    "deg": "°|deg[rst]?|degrees?",
    "joule": "j|joules?",
}
_METRES = {"m": 1.0, "cm": 0.01, "ft": 0.3048}
# SWAN's default, in kg/m³, by which it turns variance into energy.
_WATER_DENSITY = 1025.0
# WAVEWATCH III adds a floor before it takes the logarithm: "log10(m2 s rad-1 +1E-12)".
_LOGARITHM = re.compile(r"\s*(?:log_?10|lg)\s*[(\[]?(?P<units>.*?)(?:\+\s*(?P<floor>[\d.]+(?:e-?\d+)?))?[)\]\s]*", re.I)
_FACTOR = re.compile(
    r"(?P<divide>/?)\s*(?:(?P<open>\()|(?P<name>\)|[a-z°]+|1)(?:\^?(?P<power>[-+]?\d))?|(?P<other>\S))"
)


def _powers(units: str) -> dict[str, int] | None:
    """The power of each unit in a product such as "m2 s rad-1" or "m^2/(Hz deg)". None if it is no such product."""
    text = unicodedata.normalize("NFKC", units).lower().replace("−", "-").replace("**", "^")
    text = re.sub(r"[{}\[\]]|_?(?:true|north)\b|\^\((-?\d)\)", r"\1", text)
    text = re.sub(r"\bper\b", "/", re.sub(r"[*.·_]", " ", text))
    groups: list[tuple[int, Counter[str]]] = [(1, Counter())]
    for factor in _FACTOR.finditer(text):
        sign, name = -1 if factor["divide"] else 1, factor["name"] or ""
        if factor["open"]:
            groups.append((sign, Counter()))
            continue
        if name == ")" and len(groups) > 1:
            sign, inner = groups.pop()
        elif unit := next((unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, name)), None):
            inner = Counter({unit: 1})
        elif name == "1":
            continue
        else:
            return None
        groups[-1][1].update({unit: sign * power * int(factor["power"] or 1) for unit, power in inner.items()})
    return {unit: power for unit, power in groups[0][1].items() if power} if len(groups) == 1 else None


def is_angular(units: str, place: str) -> bool:
    """Whether frequencies are in rad/s, and not in Hz."""
    powers = _powers(units)
    if powers not in ({}, {"hz": 1}, {"s": -1}, {"rad": 1, "s": -1}):
        raise InputError(f'{place} has the units {units[:50]!r}, which are not a frequency\'s. Give "Hz" or "rad s-1".')
    return "rad" in (powers or {})


def in_degrees(values: Array, units: str, place: str) -> Array:
    powers = _powers(units)
    if powers not in ({}, {"deg": 1}, {"rad": 1}):
        raise InputError(f'{place} has the units {units[:50]!r}, which are not an angle\'s. Give "degree" or "radian".')
    return np.degrees(values) if powers == {"rad": 1} else values


def is_logarithm(units: str) -> bool:
    return bool(_LOGARITHM.fullmatch(units[:200]))


def _scale(units: str, place: str, *, directional: bool, angular_axis: bool) -> float:
    powers = Counter(_powers(units) or {})
    length = sum(powers[unit] for unit in _METRES) + 4 * powers["joule"]
    radians, degrees = -powers["rad"], -powers["deg"]
    # One angle is the direction's. A further one makes the frequency angular.
    angular = radians + degrees - directional
    choices = '"m2/Hz/degree", "m2/Hz/rad" or "m2/(rad/s)/rad"' if directional else '"m2/Hz" or "m2/(rad/s)"'
    is_density = length == 2 and powers["s"] - powers["hz"] == 1 and powers["joule"] in (0, 1)
    if not (is_density and 0 <= angular <= min(radians, 1) and degrees >= 0 and not (angular and powers["hz"])):
        kind = "a directional spectrum" if directional else "a spectrum that has no directions"
        raise InputError(f"{place} has the units {units[:50]!r}, which are not those of {kind}. Give {choices}.")
    # A radian is often left unwritten, so the seconds of "m2 s rad-1" must agree with the frequency axis.
    spelt_out = powers["hz"] or re.search(r"\(\s*rad\w*\s*(/\s*s|s\w*\W*-1)", units.lower())
    if not spelt_out and radians + degrees < 2 and bool(angular) != angular_axis:
        raise InputError(
            f"{place} has the units {units[:50]!r}, and frequencies in {'rad/s' if angular_axis else 'Hz'}. "
            f"It could be per Hz or per rad/s. Set its units to {choices}."
        )
    scale = np.prod([size ** powers[unit] for unit, size in _METRES.items()])
    scale /= (_WATER_DENSITY * GRAVITY) ** powers["joule"]
    return float(scale * (2 * np.pi) ** angular * (np.pi / 180) ** (radians - angular))


def as_density(values: Array, units: str, place: str, *, directional: bool, angular_axis: bool = False) -> Array:
    """`values` in m²/Hz/degree if they are `directional`, and else in m²/Hz.

    `angular_axis` says that the file's frequencies are in rad/s. `place` names the file and the variable.
    """
    if logarithm := _LOGARITHM.fullmatch(units[:200]):
        units = logarithm["units"] + ")" * (logarithm["units"].count("(") - logarithm["units"].count(")"))
        values = np.exp(np.multiply(values, np.log(10), dtype=np.float32, order="C"))
        if logarithm["floor"]:
            values = np.maximum(values - float(logarithm["floor"]), 0)
    scale = _scale(units, place, directional=directional, angular_axis=angular_axis)
    return np.asarray(np.multiply(values, scale, dtype=np.float32, order="C"))
