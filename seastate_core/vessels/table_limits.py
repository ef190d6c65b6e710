"""What a table implies beyond its own frequencies, and about its roll resonance."""

import math

import numpy as np

from seastate_core.vessels.long_waves import wave_number
from seastate_core.vessels.table import ResponseTable
from seastate_kernels.jit import Array

_BELOW = np.geomspace(0.01, 1, 40)[:-1]
_ABOVE = np.geomspace(1, 100, 80)[1:]
# A motion has died away when it is under this share of its largest value.
_FAINT = 0.25


def extend(table: ResponseTable, draught: float) -> tuple[Array, Array]:
    """The table's frequencies and values, with more of each at both ends.

    In longer waves heave tends to 1 and rotations follow the slope. In shorter ones inertia rules and the
    forces cancel along the hull, so motions fall as ω⁻⁴, and also as the pressure does at half the draught.
    """
    below, above = table.omega[0] * _BELOW, table.omega[-1] * _ABOVE
    k_first, k_last = wave_number(table.omega[[0, -1]], table.depth)
    slopes, first = (wave_number(below, table.depth) / k_first)[:, None], table.values[:, :, :1]
    limits = np.where(np.isin(table.motions, ("surge", "sway")), first, np.array(table.motions) == "heave")
    decay = _ABOVE**-4 * np.exp(-(wave_number(above, table.depth) - k_last) * draught / 2)
    values = [limits + (first - limits) * slopes, table.values, table.values[:, :, -1:] * decay[:, None]]
    # Values too small for float32 would make every product with them slow.
    joined = np.concatenate(values, axis=2)
    return np.concatenate([below, table.omega, above]), np.where(np.abs(joined) < 1e-15, 0, joined)


def has_died_away(table: ResponseTable) -> bool:
    """Whether heave, roll and pitch, as means over the headings, are faint at the table's last frequency."""
    kept = np.isin(table.motions, ("heave", "roll", "pitch"))
    sizes = np.sqrt(np.mean(np.abs(table.values[0][..., kept]) ** 2, axis=0))
    return bool((sizes[-1] <= _FAINT * sizes.max(axis=0)).all())


def roll_resonance(table: ResponseTable) -> tuple[float, float] | None:
    """The period and damping ratio of the oscillator that passes through the peak of roll in beam seas."""
    if "roll" not in table.motions:
        return None
    beam = np.abs(table.wave_heading - math.pi / 2).argmin()
    gain = np.abs(table.values[0, beam, :, table.motions.index("roll")]) / wave_number(table.omega, table.depth)
    peak = int(gain.argmax())
    if not 0 < peak < len(gain) - 1:
        return None
    # For an oscillator, 1/gain² is a parabola in ω².
    near = slice(peak - 1, peak + 2)
    c, b, a = np.polyfit(table.omega[near] ** 2, np.maximum(gain[near], 1e-9) ** -2.0, 2)
    if a <= 0 or c <= 0:
        return math.tau / float(table.omega[peak]), 0.05
    return math.tau * (c / a) ** 0.25, math.sqrt(max(b / math.sqrt(a * c) + 2, 4 * 0.02**2) / 4)


def wavelength_felt(table: ResponseTable) -> float:
    """The shortest wave that gives half the heave, or else the table's shortest. It is near the hull's length."""
    felt = table.omega
    if "heave" in table.motions:
        heave = np.abs(table.values[0, ..., table.motions.index("heave")])
        felt = felt[: 1 + max(np.flatnonzero(np.sqrt(np.mean(heave**2, axis=0)) > 0.5), default=0)]
    return float(math.tau / wave_number(felt[-1:], None)[0])
