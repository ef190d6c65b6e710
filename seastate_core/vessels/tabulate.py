"""From a file's axes, as they come, to a table that is sorted and goes round the circle."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.table import ResponseTable

ROTATIONS = ("roll", "pitch", "yaw")
_NEGATED_ATHWART = ("sway", "roll", "yaw")
_NEGATED_LENGTHWISE = ("surge", "pitch", "yaw")
# Wide enough for 2π written as 6.28.
_SAME_HEADING = math.radians(0.25)
_WIDEST_GAP = math.radians(60)
# How far repeated entries may differ, as a share of the largest translation or rotation.
_REPEAT_TOLERANCE = 0.05


def make_table(
    *,
    speed: ArrayLike,
    wave_heading: ArrayLike,
    omega: ArrayLike,
    motions: Sequence[str],
    values: ArrayLike,
    place: object,
    length: float | None = None,
    breadth: float | None = None,
    draught: float | None = None,
    depth: float | None = None,
    lacks_roll_damping: bool = False,
    fore_aft_symmetry: bool = False,
) -> ResponseTable:
    """A table from complex `values` on (speed, wave heading, omega, motion), in the toolbox's conventions.

    The axes may be in any order and hold repeats. Solvers' limit cases, at zero and infinite frequency, are
    dropped. Headings on one side are mirrored to the other, and end for end too with `fore_aft_symmetry`.
    `place` is the file, for messages.
    """
    speeds, headings, omegas = (np.array(axis, float, ndmin=1) for axis in (speed, wave_heading, omega))
    names = tuple(sorted(motions, key=ALL_MOTIONS.index))
    waves = (omegas != 0) & (omegas != np.inf)
    omegas = omegas[waves]
    grid = np.asarray(values, complex)[:, :, waves][..., [motions.index(name) for name in names]]
    _require_numbers(speeds, headings, omegas, names, grid, place)

    speeds, grid = _ascending(speeds, grid, 0, 1e-9, names, place)
    headings, grid = _ascending(_wrap(headings), grid, 1, _SAME_HEADING, names, place)
    omegas, grid = _ascending(omegas, grid, 2, 1e-9, names, place)
    if omegas.size < 2:
        raise InputError(f"{place}: has fewer than two wave frequencies. Export the whole range of periods.")

    given = headings
    if fore_aft_symmetry and _on_one_side(np.cos(headings)):
        if speeds.any():
            raise InputError(
                f"{place}: head and following seas differ under way, so fore-aft symmetry cannot fill in "
                "the table. Give headings from 0° to 180°."
            )
        headings, grid = _mirror(headings, math.pi - headings, grid, _signs(names, _NEGATED_LENGTHWISE))
    if _on_one_side(np.sin(headings)):
        headings, grid = _mirror(headings, -headings, grid, _signs(names, _NEGATED_ATHWART))
    _require_circle(headings, given, place)
    return ResponseTable(speeds, headings, omegas, names, grid, length, breadth, draught, depth, lacks_roll_damping)


def is_symmetric(table: ResponseTable, tolerance: float) -> bool:
    """Whether port mirrors starboard, to `tolerance` times the largest translation or rotation."""
    images = _wrap(-table.wave_heading)
    order = np.argsort(images)
    if not np.allclose(images[order], table.wave_heading, atol=1e-6):
        return False
    mirrored = table.values[:, order] * _signs(table.motions, _NEGATED_ATHWART)
    return bool((abs(mirrored - table.values) <= tolerance * _peaks(table.values, table.motions)).all())


def _require_numbers(
    speeds: NDArray[Any],
    headings: NDArray[Any],
    omegas: NDArray[Any],
    motions: Sequence[str],
    grid: NDArray[Any],
    place: object,
) -> None:
    if not grid.size:
        raise InputError(f"{place}: holds no motions in waves. Export the displacement RAOs.")
    if not np.isfinite(np.concatenate([speeds, headings, omegas])).all() or (omegas < 0).any():
        raise InputError(
            f"{place}: a speed, heading or frequency is not a number, or a frequency is negative. "
            "Tabulate against the waves' own frequency, not the encounter frequency."
        )
    if not np.isfinite(grid).all():
        i, j, k, m = np.argwhere(~np.isfinite(grid))[0]
        raise InputError(
            f"{place}: {motions[m]} is not a finite number at {speeds[i]:g} m/s, "
            f"{math.degrees(headings[j]):g}° and {omegas[k]:g} rad/s. Correct it, or leave that frequency out."
        )


def _wrap(headings: NDArray[Any]) -> NDArray[Any]:
    """Into 0 to below 2π, with rounded following and head seas made exact."""
    half_turns = np.round(headings / math.pi)
    on_centreline = abs(headings - half_turns * math.pi) < _SAME_HEADING
    return np.asarray(np.where(on_centreline, half_turns % 2 * math.pi, headings % math.tau))


def _signs(motions: Sequence[str], negated: Sequence[str]) -> NDArray[Any]:
    return np.where(np.isin(motions, negated), -1, 1)


def _peaks(grid: NDArray[Any], motions: Sequence[str]) -> NDArray[Any]:
    """The largest value among motions of the same unit, since one alone may be nothing but rounding."""
    peaks, turns = abs(grid).max(axis=(0, 1, 2)), np.isin(motions, ROTATIONS)
    return np.array([peaks[turns == turn].max() for turn in turns])


def _ascending(
    axis: NDArray[Any], grid: NDArray[Any], along: int, same: float, motions: Sequence[str], place: object
) -> tuple[NDArray[Any], NDArray[Any]]:
    order = np.argsort(axis, kind="stable")
    is_new = np.diff(axis[order], prepend=-np.inf) > same
    for repeat in np.flatnonzero(~is_new):
        first, second = (grid.take(order[index], along) for index in (repeat - 1, repeat))
        if (abs(first - second) > _REPEAT_TOLERANCE * _peaks(grid, motions)).any():
            value = axis[order[repeat]]
            what = (f"{value:g} m/s", f"wave heading {math.degrees(value):g}°", f"{value:g} rad/s")[along]
            raise InputError(f"{place}: {what} is there twice, with different responses. Remove one.")
    return axis[order[is_new]], grid.take(order[is_new], along)


def _on_one_side(offsets: NDArray[Any]) -> bool:
    return bool(offsets.min() > -_SAME_HEADING or offsets.max() < _SAME_HEADING)


def _mirror(
    headings: NDArray[Any], images: NDArray[Any], grid: NDArray[Any], signs: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    off_plane = abs(np.sin((images - headings) / 2)) > _SAME_HEADING
    headings = np.concatenate([headings, _wrap(images[off_plane])])
    order = np.argsort(headings)
    return headings[order], np.concatenate([grid, grid[:, off_plane] * signs], axis=1)[:, order]


def _require_circle(headings: NDArray[Any], given: NDArray[Any], place: object) -> None:
    gaps = np.diff(headings, append=headings[0] + math.tau)
    if gaps.max() <= _WIDEST_GAP + _SAME_HEADING:
        return
    start, end = np.degrees(np.append(headings, headings[0] or math.tau)[gaps.argmax() :][:2])
    mend = "Give headings from 0° to 180°, at most 60° apart, and check that the file is whole"
    if given.size > 2 and np.ptp(np.unwrap(given)) <= math.radians(math.tau) + _SAME_HEADING:
        mend = 'They look like radians: set heading_unit = "rad"'
    elif given.size > 1 and _on_one_side(np.cos(given)):
        mend += ", or set fore_aft_symmetry = true if bow and stern are alike"
    raise InputError(f"{place}: has no wave heading between {start:.4g}° and {end:.4g}° (180° is head seas). {mend}.")
