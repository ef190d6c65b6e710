"""A vessel's responses as a table in the toolbox's conventions, which is sorted and goes round the circle."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS, FASTEST, LARGEST, SMALLEST
from seastate_kernels.jit import Array

ROTATIONS = ("roll", "pitch", "yaw")
_NEGATED_ATHWART = ("sway", "roll", "yaw")
_NEGATED_LENGTHWISE = ("surge", "pitch", "yaw")
# Wide enough for 2π written as 6.28.
_SAME_HEADING = math.radians(0.25)
_WIDEST_GAP = math.radians(90)
# How far repeated entries may differ, as a share of the largest translation or rotation.
_REPEAT_TOLERANCE = 0.05
# Frequencies outside these, in rad/s, are solvers' stand-ins for zero and infinity.
_WAVES = (1e-4, 1e3)
_LARGEST_MOTION = 1e6
_MOST = {"speed": 32, "heading": 721, "frequency": 5000}
_MOST_POINTS = 1_000_000


@dataclass(frozen=True, eq=False)
class ResponseTable:
    """`values` is complex, on (speed, wave heading, omega, motion), in m/m and rad/m.

    Each axis ascends. `omega` is the waves' own frequency in rad/s, `speed` is in m/s, and `wave_heading` goes
    round the whole circle, in radians from 0 to below 2π. `motions` is a subset of `ALL_MOTIONS`, in its order.
    The dimensions and the water's depth are in metres, and None where the file has none or the water is deep.
    `gm` in metres and `roll_period` in seconds are those that it was made for, if the file says.
    With `beyond_last_speed`, it serves at higher speeds too, as a table made at rest does.
    """

    speed: Array
    wave_heading: Array
    omega: Array
    motions: tuple[str, ...]
    values: Array
    length: float | None = None
    breadth: float | None = None
    draught: float | None = None
    depth: float | None = None
    gm: float | None = None
    roll_period: float | None = None
    lacks_roll_damping: bool = False
    beyond_last_speed: bool = False


def require_size(place: object, counts: Mapping[str, int]) -> None:
    """Refuse a table with too many values of "speed", "heading" or "frequency", before it is laid out."""
    sizes = {name: counts[name] for name in _MOST if name in counts}
    if math.prod(sizes.values()) > _MOST_POINTS or any(size > _MOST[name] for name, size in sizes.items()):
        raise InputError(
            f"{place}: has {' by '.join(f'{size:,} {name}' for name, size in sizes.items())} values. The limits are "
            f"{', '.join(f'{_MOST[name]} {name}' for name in sizes)} and {_MOST_POINTS:,} combinations. Export a "
            "coarser table, with the same wave frequencies at every heading and speed."
        )


def make_table(
    *,
    speed: ArrayLike,
    wave_heading: ArrayLike,
    omega: ArrayLike,
    motions: Sequence[str],
    values: ArrayLike,
    place: object,
    fore_aft_symmetry: bool = False,
    **particulars: Any,
) -> ResponseTable:
    """A table from complex `values` on (speed, wave heading, omega, motion), in the toolbox's conventions.

    The axes may be in any order and hold repeats. Solvers' limit cases, at zero and infinite frequency, are
    dropped. Headings on one side are mirrored to the other, and end for end too with `fore_aft_symmetry`.
    `place` is the file, for messages. The `particulars` are the other fields of a table.
    """
    speeds, headings, omegas = (np.array(axis, float, ndmin=1) for axis in (speed, wave_heading, omega))
    names = tuple(sorted(motions, key=ALL_MOTIONS.index))
    waves = ~((omegas >= 0) & (omegas < _WAVES[0]) | (omegas > _WAVES[1]))
    omegas = omegas[waves]
    grid = np.asarray(values, complex)[:, :, waves][..., [motions.index(name) for name in names]]
    _require_numbers(speeds, headings, omegas, names, grid, place)
    require_size(place, {"speed": speeds.size, "heading": headings.size, "frequency": omegas.size})
    _require_sizes(place, particulars)

    last = headings[-1]
    speeds, grid = _ascending(speeds, grid, 0, 1e-9, names, place)
    headings, grid = _ascending(_wrap(headings), grid, 1, _SAME_HEADING, names, place)
    omegas, grid = _ascending(omegas, grid, 2, 1e-6 * np.sort(omegas), names, place)
    if omegas.size < 2:
        raise InputError(f"{place}: has fewer than two wave frequencies. Export the whole range of periods.")

    if fore_aft_symmetry and speeds.any() and on_one_side(np.cos(headings)):
        raise InputError(
            f"{place}: head and following seas differ under way, so fore-aft symmetry cannot fill in "
            "the table. Give headings from 0° to 180°."
        )
    _require_circle(headings, place, fore_aft_symmetry=fore_aft_symmetry, under_way=bool(speeds.any()))
    if fore_aft_symmetry and on_one_side(np.cos(headings)):
        headings, grid = _mirror(headings, math.pi - headings, grid, _signs(names, _NEGATED_LENGTHWISE))
    if on_one_side(np.sin(headings)):
        headings, grid = _mirror(headings, -headings, grid, _signs(names, _NEGATED_ATHWART))
    _require_last_headings(headings, last, place)
    return ResponseTable(speeds, headings, omegas, names, grid, **particulars)


def is_symmetric(table: ResponseTable, tolerance: float) -> bool:
    """Whether port mirrors starboard, to `tolerance` times the largest translation or rotation."""
    images = _wrap(-table.wave_heading)
    order = np.argsort(images)
    if not np.allclose(images[order], table.wave_heading, atol=1e-6):
        return False
    mirrored = mirror_athwart(table.values[:, order], table.motions)
    return bool((abs(mirrored - table.values) <= tolerance * _peaks(table.values, table.motions)).all())


def on_one_side(offsets: Array) -> bool:
    """Whether the sines or cosines of some headings all have one sign, or are zero."""
    return bool(offsets.min() > -_SAME_HEADING or offsets.max() < _SAME_HEADING)


def fills_circle(headings: Array, *, fore_aft_symmetry: bool = False) -> bool:
    """Whether `make_table` mirrors these headings, in radians, into a circle with no gap over 90°."""
    return bool(_gaps(headings, fore_aft_symmetry)[1].max() <= _WIDEST_GAP + _SAME_HEADING)


def mirror_athwart(values: Array, motions: Sequence[str]) -> Array:
    """A symmetric hull's responses to the same waves from its other side. The last axis is `motions`."""
    return np.asarray(values * _signs(motions, _NEGATED_ATHWART))


def _require_numbers(
    speeds: Array, headings: Array, omegas: Array, motions: Sequence[str], grid: Array, place: object
) -> None:
    if not grid.size:
        raise InputError(f"{place}: holds no motions in waves. Export the displacement RAOs.")
    if not np.isfinite(np.concatenate([speeds, headings, omegas])).all() or (omegas < 0).any():
        raise InputError(
            f"{place}: a speed, heading or frequency is not a number, or a frequency is negative. "
            "Tabulate against the waves' own frequency, not the encounter frequency."
        )
    if abs(speeds).max() > FASTEST:
        raise InputError(f"{place}: has a speed of {abs(speeds).max():g} m/s. Check the speeds and their unit.")
    if not (sound := abs(grid) < _LARGEST_MOTION).all():
        i, j, k, m = np.argwhere(~sound)[0]
        raise InputError(
            f"{place}: {motions[m]} is {abs(grid[i, j, k, m]):.3g} at {speeds[i]:g} m/s, "
            f"{math.degrees(headings[j]):g}° and {omegas[k]:g} rad/s. Give motions per unit of wave amplitude, not "
            "forces, or leave that frequency out."
        )


def _require_sizes(place: object, particulars: Mapping[str, Any]) -> None:
    for name, largest in {"length": LARGEST, "breadth": LARGEST, "draught": LARGEST, "depth": math.inf}.items():
        if (size := particulars.get(name)) is not None and not SMALLEST <= size <= largest:
            raise InputError(f"{place}: its {name} is {size:g} m, outside {SMALLEST:g} to {LARGEST:g}. Correct it.")


def _wrap(headings: Array) -> Array:
    """Into 0 to below 2π, with rounded following and head seas made exact."""
    half_turns = np.round(headings / math.pi)
    on_centreline = abs(headings - half_turns * math.pi) < _SAME_HEADING
    return np.asarray(np.where(on_centreline, half_turns % 2 * math.pi, headings % math.tau))


def _signs(motions: Sequence[str], negated: Sequence[str]) -> Array:
    return np.where(np.isin(motions, negated), -1, 1)


def _peaks(grid: Array, motions: Sequence[str]) -> Array:
    """The largest value among motions of the same unit, since one alone may be nothing but rounding."""
    peaks, turns = abs(grid).max(axis=(0, 1, 2)), np.isin(motions, ROTATIONS)
    return np.array([peaks[turns == turn].max() for turn in turns])


def _ascending(
    axis: Array, grid: Array, along: int, same: Any, motions: Sequence[str], place: object
) -> tuple[Array, Array]:
    order = np.argsort(axis, kind="stable")
    is_new = np.diff(axis[order], prepend=-np.inf) > same
    if (repeats := np.flatnonzero(~is_new)).size:
        change = abs(grid.take(order[repeats], along) - grid.take(order[repeats - 1], along))
        if (differs := np.nonzero(change > _REPEAT_TOLERANCE * _peaks(grid, motions))[along]).size:
            value = axis[order[repeats[differs[0]]]]
            what = (f"{value:g} m/s", f"wave heading {math.degrees(value):g}°", f"{value:g} rad/s")[along]
            raise InputError(f"{place}: {what} is there twice, with different responses. Remove one.")
    return axis[order[is_new]], grid.take(order[is_new], along)


def _mirror(headings: Array, images: Array, grid: Array, signs: Array) -> tuple[Array, Array]:
    off_plane = abs(np.sin((images - headings) / 2)) > _SAME_HEADING
    headings = np.concatenate([headings, _wrap(images[off_plane])])
    order = np.argsort(headings)
    return headings[order], np.concatenate([grid, grid[:, off_plane] * signs], axis=1)[:, order]


def _gaps(headings: Array, fore_aft_symmetry: bool) -> tuple[Array, Array]:
    """The start and width of each gap between headings, once they are mirrored."""
    if fore_aft_symmetry and on_one_side(np.cos(headings)):
        headings = np.append(headings, math.pi - headings)
    if on_one_side(np.sin(headings)):
        headings = np.append(headings, -headings)
    starts = np.sort(_wrap(headings))
    return starts, np.diff(starts, append=starts[0] + math.tau)


def _require_circle(headings: Array, place: object, *, fore_aft_symmetry: bool, under_way: bool) -> None:
    if fills_circle(headings, fore_aft_symmetry=fore_aft_symmetry):
        return
    starts, gaps = _gaps(headings, fore_aft_symmetry)
    widest = gaps.round(6).argmax()
    start, end = np.degrees([starts[widest], starts[widest] + gaps[widest]])
    mend = "Check that the file is whole, and give headings at most 90° apart that reach both head and following seas"
    if headings.size > 2 and np.ptp(np.unwrap(headings)) <= math.radians(math.tau) + _SAME_HEADING:
        mend = 'They look like radians: set heading_unit = "rad"'
    elif not under_way and fills_circle(headings, fore_aft_symmetry=True):
        mend += ". If bow and stern are alike, set fore_aft_symmetry = true instead"
    raise InputError(
        f"{place}: has no wave heading between {start:.4g}° and {end % 360 or 360:.4g}° (180° is head seas). {mend}."
    )


def _require_last_headings(headings: Array, last: float, place: object) -> None:
    """A file that lost its last headings has a gap beside the `last` that is left, and none like it elsewhere."""
    gaps = np.diff(headings, append=headings[0] + math.tau)
    ends = headings[gaps.argmax()] + np.array([0, gaps.max()])
    if gaps.max() > 1.5 * np.sort(gaps)[-2] and (np.cos(ends - last) > math.cos(_SAME_HEADING)).any():
        start, end = np.degrees(ends) % 360
        raise InputError(
            f"{place}: stops short, with no wave heading between {start:.4g}° and {end:.4g}° (180° is head seas). "
            "It may be cut off: copy it again, or add a heading halfway between them."
        )
