"""The one conversion from a file's units and signs to the toolbox's."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS, ANGLE_UNITS, LENGTH_UNITS, SPEED_UNITS
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.table import ROTATIONS, ResponseTable, make_table
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The toolbox's own, with the angles of phase and heading in degrees. Formats state how they differ from it.
STANDARD = TableOptions(
    frequency_unit="rad/s",
    speed_unit="m/s",
    heading_unit="deg",
    heading_zero="following",
    heading_90="from starboard",
    rotation_unit="rad/m",
    phase_unit="deg",
    phase_convention="lead",
    axes="forward-port-up",
)
LENGTHS = {**LENGTH_UNITS, "in": 0.0254, "km": 1000.0}
_POSITIVE = ("forward", "port", "up", "starboard down", "bow down", "bow to port")
_CHOICES = {
    "frequency_unit": '"rad/s", "Hz" or "s"',
    "speed_unit": '"m/s", "kn" or "km/h"',
    "heading_unit": '"deg" or "rad"',
    "heading_zero": '"following" or "head"',
    "heading_90": '"from starboard" or "from port"',
    "rotation_unit": '"rad/m", "deg/m" or "slope"',
    "phase_unit": '"deg" or "rad"',
    "phase_convention": '"lead" or "lag"',
    "axes": 'x-y-z, such as "forward-port-up" or "forward-starboard-down"',
}


def require_declared(
    path: Path, conventions: TableOptions, motions: Sequence[str], *, polar: bool, under_way: bool
) -> None:
    """Name, all at once, the conventions that a table needs and lacks."""
    needed = {
        "speed_unit": under_way,
        "phase_unit": polar,
        "rotation_unit": any(motion in ROTATIONS for motion in motions),
        "axes": any(getattr(conventions, f"{motion}_positive") is None for motion in motions),
    }
    missing = [
        f"{key} ({choices})"
        for key, choices in _CHOICES.items()
        if needed.get(key, True) and getattr(conventions, key) is None
    ]
    if missing:
        raise InputError(
            f"{path}: does not declare {'; '.join(missing)}. Add a line such as # key = value for each at "
            "the top of the file, or set them under [response] in a vessel file."
        )


def length_unit(place: object, gravity: float) -> float:
    """The size in metres of the unit of length in which gravity has this value."""
    for size in LENGTHS.values():
        if abs(gravity * size / GRAVITY - 1) < 0.03:
            return size
    raise InputError(
        f"{place}: a gravity of {gravity:g} fits no unit of length. Run the solver in metres or feet, and seconds."
    )


def from_polar(path: Path, conventions: TableOptions, amplitude: Array, phase: Array) -> Array:
    assert conventions.phase_unit
    # Unwrapped phases run to a few turns, and degrees soon pass that.
    if conventions.phase_unit == "rad" and abs(phase).max() > 10 * math.tau:
        raise InputError(f'{path}: a phase of {abs(phase).max():g} is too large for radians. Set phase_unit = "deg".')
    return np.asarray(amplitude * np.exp(1j * ANGLE_UNITS[conventions.phase_unit] * phase))


def to_omega(conventions: TableOptions, frequency: Array) -> Array:
    if conventions.frequency_unit == "s":
        with np.errstate(divide="ignore"):
            return np.asarray(math.tau / frequency)
    return np.asarray(frequency * (math.tau if conventions.frequency_unit == "Hz" else 1))


def to_wave_heading(path: Path, conventions: TableOptions, heading: Array) -> Array:
    assert conventions.heading_unit
    if conventions.heading_unit == "rad" and abs(heading).max() > 2 * math.tau:
        raise InputError(
            f'{path}: a heading of {abs(heading).max():g} is too large for radians. Set heading_unit = "deg".'
        )
    angle = heading * ANGLE_UNITS[conventions.heading_unit]
    if conventions.heading_zero == "head":
        angle = math.pi - angle
    return np.asarray(-angle if conventions.heading_90 in ("from port", "towards starboard") else angle)


def motion_sign(conventions: TableOptions, motion: str) -> int:
    """1 where the file's positive sense is the toolbox's, else -1."""
    index = ALL_MOTIONS.index(motion)
    if declared := getattr(conventions, f"{motion}_positive"):
        return 1 if declared == _POSITIVE[index] else -1
    assert conventions.axes
    # A right-handed rotation turns round with the axis that it is about.
    return 1 if conventions.axes.split("-")[index % 3] == _POSITIVE[index % 3] else -1


def move_phase_origin(
    conventions: TableOptions, values: Array, *, wave_heading: Array, omega: Array, offset: Sequence[float]
) -> Array:
    """`values` on (heading, frequency, motion), with phases from the wave at `offset` from their phase origin.

    `offset` is x and y in metres, in the axes of `wave_heading`, which is in radians.
    """
    if not any(offset):
        return values
    downwave = offset[0] * np.cos(wave_heading) + offset[1] * np.sin(wave_heading)
    delay = np.outer(downwave, wave_number(omega, conventions.depth))[..., None]
    return np.asarray(values * np.exp(-1j * delay if conventions.phase_convention == "lag" else 1j * delay))


def convert(
    path: Path,
    conventions: TableOptions,
    *,
    speed: ArrayLike = 0.0,
    heading: Array,
    frequency: Array,
    motions: Sequence[str],
    values: Array,
    rotation_length: float = 1.0,
    **particulars: Any,
) -> ResponseTable:
    """A table from complex `values` on (speed, heading, frequency, motion), in the file's `conventions`.

    Rotations are for a wave amplitude of `rotation_length` metres, unless they are per unit of slope.
    """
    omega = to_omega(conventions, frequency)
    angle = ANGLE_UNITS["deg"] if conventions.rotation_unit == "deg/m" else 1.0
    if conventions.rotation_unit == "slope":
        rotation = np.where(np.isfinite(omega), omega, 0) ** 2 / GRAVITY
    else:
        rotation = np.full(omega.shape, angle / rotation_length)
    scale = np.where(np.isin(motions, ROTATIONS), rotation[:, None], 1)
    values = values * scale * [motion_sign(conventions, motion) for motion in motions]
    return make_table(
        speed=np.multiply(speed, SPEED_UNITS[conventions.speed_unit or "m/s"]),
        wave_heading=to_wave_heading(path, conventions, heading),
        omega=omega,
        motions=motions,
        values=values.conj() if conventions.phase_convention == "lag" else values,
        place=path,
        depth=conventions.depth,
        fore_aft_symmetry=bool(conventions.fore_aft_symmetry),
        **particulars,
    )
