"""Responses from a solver's table, and what it implies beyond its own frequencies."""

import math

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import MOTIONS, ROWS
from seastate_core.vessels.responses.base import Encounter, Response, Uncertainty
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.table import ResponseTable
from seastate_core.vessels.vessel import Hull, Vessel, usual_waterplane
from seastate_kernels import responses, tables
from seastate_kernels.jit import Array

_BELOW = np.geomspace(0.01, 1, 40)[:-1]
_ABOVE = np.geomspace(1, 100, 80)[1:]
# A motion has died away when it is under this share of its largest value.
_FAINT = 0.25
_USUAL_BLOCK_COEFFICIENT = 0.7
# Half the length of a wave of 20 s.
_DEEP = 300.0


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


class Tabulated(Response):
    """A table made at rest serves under way too, if the hull's breadth and draught are known."""

    uncertainty = Uncertainty(hull=(0, 0, 0, 0.03, 0.3), error=0.15)

    def __init__(self, vessel: Vessel, table: ResponseTable) -> None:
        self.table, self.motions, self.depth = table, table.motions, table.depth
        length, breadth = vessel.length or table.length, vessel.breadth or table.breadth
        draught, resonance = vessel.draught or table.draught, roll_resonance(table)
        if vessel.quadratic_roll_damping and not resonance:
            raise InputError(f"{vessel.name}: quadratic_roll_damping needs a roll resonance, and the table has none.")
        # The box that heaves at the hull's own frequency has its waterplane area and its displacement.
        fullness = vessel.fullness or _USUAL_BLOCK_COEFFICIENT
        waterplane = vessel.waterplane_coefficient or usual_waterplane(fullness)
        box = (waterplane * (breadth or 0), fullness / waterplane * (draught or 0))
        super().__init__(vessel, Hull(length or wavelength_felt(table), *box, *(resonance or (0, 0))))

        self.at_rest = not table.speed.any()
        if not (self.at_rest and breadth and draught):
            self.speeds = (float(table.speed[0]), float(table.speed[-1]))
        self.highest = math.inf if has_died_away(table) else float(table.omega[-1])
        omega, values = extend(table, draught or 0)
        rows = np.zeros((*values.shape[:3], 6), np.complex64)
        rows[..., [ROWS.index(motion) for motion in table.motions]] = values
        # The kernel wants an interval round every speed and heading.
        self._values = np.pad(np.pad(rows, ((0, 0), (1, 1), (0, 0), (0, 0)), "wrap"), ((0, 1), *[(0, 0)] * 3), "edge")
        headings = [table.wave_heading[-1] - math.tau, *table.wave_heading, table.wave_heading[0] + math.tau]
        speeds = np.append(table.speed, table.speed[-1] + 1 if not self.at_rest else math.inf)
        self._axes = (speeds.astype(float), np.array(headings, np.float32), omega.astype(np.float32))

    def motions_at(self, speed: float) -> tuple[str, ...]:
        # Surge, sway and yaw have no restoring force, so nothing as simple carries them to another frequency.
        return tuple(name for name in self.motions if name in MOTIONS or not (self.at_rest and speed))

    def check(self, *, speeds: tuple[float, float], depth: float | None, motions: tuple[str, ...]) -> None:
        super().check(speeds=speeds, depth=depth, motions=motions)
        name, (slowest, fastest) = self.vessel.name, self.speeds
        if self.table.lacks_roll_damping:
            raise InputError(
                f"{name}: the table has no viscous roll damping, so its roll is far too large at resonance. "
                "Give a share of critical damping, as in `roll_damping=0.1`, or roll_damping in the vessel file."
            )
        if speeds[0] < slowest - 0.01 or speeds[1] > fastest + 0.01:
            if self.at_rest:
                raise InputError(
                    f"{name}: the table is for a vessel at rest. Pass `speed=0`, or give its dimensions in a vessel "
                    "file: use `seastate.new_vessel` with `raos`, `breadth` and `draught`."
                )
            raise InputError(f"{name}: the table has speeds from {slowest:.3g} to {fastest:.3g} m/s. Keep within them.")
        if lost := [motion for motion in motions if motion not in self.motions_at(speeds[1])]:
            raise InputError(f"{name}: a table made at rest has no {', '.join(lost)} under way. Pass `speed=0`.")
        if depth is not None and not math.isclose(min(depth, _DEEP), min(self.depth or _DEEP, _DEEP), rel_tol=0.05):
            made = f"{self.depth:g} m" if self.depth else "deep water"
            raise InputError(
                f"{name}: the table is for {made}, not {depth:g} m. Solve it at that depth, or drop the depth."
            )

    def _fill(self, met: Encounter, motions: Array) -> None:
        on, waves = met.on, met.waves
        table, scratch = (on.keep(self._values), *self._axes), on.empty(len(waves.omega))
        on[tables.apply_table](*table, met.speed, waves.starts, *waves.arrays, scratch, motions)
        if (self.at_rest and met.speed.any()) or (met.hulls != self.hull).any():
            on[responses.retune](
                np.array(self.hull), met.hulls, self.at_rest, waves.starts, waves.omega, met.omega_e, *motions[:3]
            )
