"""The response of a stand-in hull with a vessel's main dimensions, at any speed and depth."""

import math
from functools import lru_cache, partial

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS, FASTEST
from seastate_core.vessels.hulls.hydrodynamics import Hydrodynamics
from seastate_core.vessels.hulls.loading import Loading, load_hull
from seastate_core.vessels.hulls.radiation import hydrodynamics_of
from seastate_core.vessels.hulls.stand_in import LEAST_DEPTH, StandIn
from seastate_core.vessels.responses.base import Encounter, Uncertainty
from seastate_core.vessels.responses.gridded import ROLL, TO_ROWS, Box, Grid, Gridded, Oscillators
from seastate_core.vessels.tables.refining import heading_matrix
from seastate_core.vessels.tables.resonances import Oscillator
from seastate_core.vessels.vessel import Hull, ResponseSource, Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_WAVE_HEADINGS = np.radians(np.arange(0, 360, 5))
# Frequencies in units of √(g/L): the lowest, and the largest step for one hull and for two.
_LOWEST, _FREQUENCY_STEPS = 0.05, {1: 0.11, 2: 0.08}
_FROUDE_STEPS = {1: 0.05, 2: 0.0125}
# No ballast keel takes the centre of gravity further under a hull than this share of its breadth.
_DEEPEST_BALLAST = 0.5
_DEPTHS_KEPT = 4
# Under way, potential flow can leave a mode of heave and pitch almost undamped. Lift does not, and grows with speed.
_LEAST_DAMPING_PER_FROUDE = 0.1
# The damping of oscillators that stand for no one resonance.
_BROAD = 0.3


def grid_speeds(length: float, hulls: int) -> Array:
    """Close enough for linear interpolation of a grid's forces, and up to any speed that is taken."""
    froude_numbers = np.append(np.arange(0, 0.499, _FROUDE_STEPS[hulls]), 0.5 * 1.25 ** np.arange(12))
    speeds = froude_numbers * math.sqrt(GRAVITY * length)
    return speeds[: np.searchsorted(speeds, FASTEST) + 1]


def _frequencies(vessel: Vessel, roll: Oscillator, highest: float) -> Array:
    assert vessel.length
    unit = math.sqrt(GRAVITY / vessel.length)
    omega, natural = [_LOWEST * unit], math.tau / roll.period
    while omega[-1] < highest:
        # Sway and yaw share roll's resonance, and depth and speed move it a little.
        from_roll = math.hypot(roll.damping * natural, omega[-1] - natural)
        omega.append(omega[-1] + min(0.4 * omega[-1], 0.5 * from_roll, _FREQUENCY_STEPS[vessel.hulls] * unit))
    return np.array(omega)


class Solved(Gridded):
    """The hull is solved once for each depth. Another `loading` of the same hull needs only its equation of motion."""

    uncertainty = Uncertainty(hull=(0, 0.12, 0.1, 0.12, 0.6), error=0.45)
    motions = ALL_MOTIONS

    def __init__(self, vessel: Vessel, loading: Loading | None = None) -> None:
        self.shape = shape = StandIn.of(vessel)
        water = hydrodynamics_of(shape, None)
        self.loading, self._is_loaded = loading or load_hull(vessel, water), loading is not None
        if (kg := self.loading.height + shape.draught) < -_DEEPEST_BALLAST * (vessel.breadth or 0):
            raise InputError(
                f"{vessel.name}: a gm of {self.loading.gm:.3g} m would put this hull's centre of gravity {-kg:.2g} m "
                "under its keel. Check gm, give waterplane_coefficient, or give hulls = 2 for a catamaran."
            )
        roll = self.loading.roll_resonance(water)
        self.box = Box.of(shape.breadth, shape.draught, shape.block_coefficient, shape.waterplane_coefficient)
        # A measured period holds even where the stand-in cannot roll as quickly. The resonance is then moved to it.
        self._measured_period = None if loading else vessel.roll_period
        super().__init__(vessel, Hull(shape.length, *self.box, self._measured_period or roll.period, roll.damping))
        self.omega, self._speeds = _frequencies(vessel, roll, water.highest), grid_speeds(shape.length, vessel.hulls)
        self._grids: dict[float | None, Grid] = {}
        self._tunings: dict[tuple[float | None, int], Array] = {}
        self._modes: dict[tuple[float | None, int], Oscillators] = {}

    def check(self, *, speeds: tuple[float, float], depth: float | None, motions: tuple[str, ...]) -> None:
        super().check(speeds=speeds, depth=depth, motions=motions)
        if depth is not None and depth < LEAST_DEPTH * self.shape.draught:
            raise InputError(f"{self.vessel.name}: is aground, or nearly, in a depth of {depth:g} m.")

    def _afloat(self, depth: float | None) -> tuple[Loading, Hydrodynamics]:
        water = hydrodynamics_of(self.shape, depth)
        # A measured roll period holds in the water that the vessel is in.
        return load_hull(self.vessel, water) if depth and not self._is_loaded else self.loading, water

    def solve(self, omega: Array, wave_heading: Array, speed: float, depth: float | None) -> Array:
        """The motions of the centre of gravity on (omega, heading, `ROWS`), with no interpolation."""
        loading, water = self._afloat(depth)
        # Waves from port mirror those from starboard.
        folded, image = np.unique(np.arccos(np.cos(wave_heading)).round(6), return_inverse=True)
        motions = loading.motions(water, omega, folded, speed)[:, image]
        motions[..., 1::2] *= np.sign(np.sin(wave_heading).round(6))[:, None]
        return np.asarray(motions[..., TO_ROWS])

    def _oscillators(self, depth: float | None, index: int) -> Oscillators:
        """At one of the grid's speeds."""
        if (depth, index) not in self._modes:
            loading, water = self._afloat(depth)
            # The water between two hulls has more resonances than two oscillators can follow.
            modes = None if self.shape.offset else loading.vertical_resonances(water, float(self._speeds[index]))
            slower, faster = modes or [Oscillator(float(self.box.period), _BROAD)] * 2
            roll = loading.roll_resonance(water)
            self._modes[depth, index] = Oscillators(heave=slower, roll=roll, pitch=slower, shared=faster)
        return self._modes[depth, index]

    def roll_in(self, depth: float | None) -> Oscillator:
        """The resonance that `solve` gives."""
        return self._oscillators(depth, 0).roll

    def _forces(self, depth: float | None, index: int) -> Array:
        # At rest the encounter frequency does not change with the heading, and every other one is enough.
        headings = _WAVE_HEADINGS[:: 1 if index else 2]
        waves = (self.omega, headings, float(self._speeds[index]), depth)
        forces = self.solve(*waves) * self._oscillators(depth, index).impedances(*waves)
        return np.asarray(forces if index else heading_matrix(headings)[1] @ forces)

    def _grid(self, depth: float | None) -> Grid:
        if not (grid := self._grids.get(depth)):
            grid = Grid(
                partial(self._forces, depth), speeds=self._speeds, omega=self.omega, wave_heading=_WAVE_HEADINGS,
                draught=self.shape.draught, depth=depth,
            )  # fmt: skip
            self._grids = dict([*self._grids.items(), (depth, grid)][-_DEPTHS_KEPT:])
        return grid

    def _nominal_tuning(self, depth: float | None, index: int) -> Array:
        """At one of the grid's speeds, for the vessel's own hull."""
        if (depth, index) not in self._tunings:
            heave, roll, pitch, shared = self._oscillators(depth, index)
            least = _LEAST_DAMPING_PER_FROUDE * self._speeds[index] / math.sqrt(GRAVITY * self.length)
            heave, pitch, shared = (each._replace(damping=max(each.damping, least)) for each in (heave, pitch, shared))
            roll = roll._replace(period=self._measured_period or roll.period)
            self._tunings[depth, index] = np.array(Oscillators(heave, roll, pitch, shared).tuning)
        return self._tunings[depth, index]

    def _tuning(self, met: Encounter) -> Array:
        places = np.interp(met.speed, self._speeds, np.arange(len(self._speeds)))
        slower, faster = np.array(
            [
                [self._nominal_tuning(met.depth, bound(at)) for at in places.tolist()]
                for bound in (math.floor, math.ceil)
            ]
        )
        tuning = slower + (faster - slower) * (places % 1)[:, None, None]
        # A record's own hull changes each oscillator in proportion.
        own, changes = Hull(*met.hulls.T), np.empty_like(tuning)
        box = Box(own.effective_breadth, own.draught)
        changes.T[:] = [[box.period / self.box.period], [box.damping / self.box.damping]]
        changes[:, ROLL].T[:] = own.roll_period / self.hull.roll_period, own.roll_damping / self.hull.roll_damping
        return np.asarray(tuning * changes)


@lru_cache(maxsize=8)
def solved_for(vessel: Vessel) -> Solved:
    """The vessel's solved response, even if its file asks for the closed form."""
    return Solved(vessel.model_copy(update={"response": ResponseSource(), "roll_model": "oscillator"}))
