"""How a window's legs meet the waves of each frequency and heading, and in which bands those then lie."""

import math
from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.bands import DISPLACEMENT
from seastate_core.estimation.fit.forces import forces_on, heading_shapes, stretching
from seastate_core.estimation.fit.hull import Hull
from seastate_core.estimation.fit.legs import Leg
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.sea import grid_for
from seastate_core.estimation.fit.terms import HEAVE
from seastate_core.vessels.hulls.stand_in import LEAST_DEPTH
from seastate_kernels import binning
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The blocks that move the waves among the bands. Their derivatives are differences over this step.
_MOVING, STEP = ("current", "speed", "depth"), 0.003
# A band's resonance is its mean at these places across it.
_ACROSS = (np.arange(4) + 0.5) / 4
# In radians. Less yaw than this is small beside a cell.
_LEAST_YAW = 0.05
_COURSES_KEPT = 4


class Waters(NamedTuple):
    """Whether the depth and the speed are unknowns. Otherwise they are as stated, and `depth` is None if deep."""

    depth: float | None = None
    finds_depth: bool = False
    finds_speed: bool = False


class Course(NamedTuple):
    """One leg's cells: their `reach` into the bands, as `binning` takes it, and the `forces` (3, frequency, heading).

    `stretching` is their derivative with the logarithm of the hull's length.
    """

    speed: float
    reach: tuple[Array, Array, Array]
    forces: Array
    stretching: Array


def _yawing(leg: Leg, headings: int) -> Array | None:
    """What spreads each heading's variance over those that the bow meets it on, as the `leg` yaws."""
    if leg.yaws.std() < _LEAST_YAW:
        return None
    steps = (leg.yaws[:, None] * headings / math.tau - np.arange(headings) + headings / 2) % headings - headings / 2
    shares = np.maximum(1 - np.abs(steps), 0).mean(axis=0)
    return np.asarray(shares[np.arange(headings) - np.arange(headings)[:, None]], np.float32)


def _unseen(observation: Observation) -> list[str]:
    """The curves of gain and phase that mean nothing for this window."""
    # Without heave, the angles must give the height themselves.
    names = [] if observation.bands.present[HEAVE] else ["angle_gain"]
    # A buoy's two axes are alike, and its phases are left out.
    is_buoy = observation.bands.present.all() and not observation.bands.is_phased
    return names + ["roll_gain", "roll_phase", "angle_phase", "heave_lead"] * bool(is_buoy)


class Transfer:
    """For one window, hull and hypothesis of the water. The sea is in the axes of the window's mean heading.

    It holds what no parameter changes, and gives the `courses` for those that are `moving`.
    """

    def __init__(self, observation: Observation, hull: Hull, waters: Waters, headings: int = 36) -> None:
        self.observation, self.hull, self.waters = observation, hull, waters
        self.bands = bands = observation.bands
        self.grid = grid = grid_for(bands.mean_frequency, headings)
        self.follows = hull.response.follows(bands.mean_frequency * math.sqrt(hull.reading.size))
        is_used = (observation.has_current and not waters.finds_speed, waters.finds_speed, waters.finds_depth)
        self.moving = hull.layout.places(name for name, used in zip(_MOVING, is_used, strict=True) if used)
        self.curves = hull.curves(bands.centres, without=_unseen(observation))
        self.sigma = np.tile(bands.edges[:-1, None] + np.diff(bands.edges)[:, None] * _ACROSS, (len(bands.shares), 1))
        self.bumps = hull.error_bumps(grid.omega)
        # A turn to starboard takes the waves further round the bow.
        self._headings = [grid.headings + leg.turn for leg in observation.legs]
        self.heading_shapes = list(map(heading_shapes, self._headings))
        self.yawing = [_yawing(leg, headings) for leg in observation.legs]
        self.coarseness = hull.response.coarseness(grid.omega, observation.speed or 0)
        # With less power than this, even a saturated sea would stay far under the floor.
        self._faint = np.outer(1 / grid.saturated, np.where(bands.present, bands.floor[:, :3].min(axis=0), np.inf))
        self._courses: dict[bytes, list[Course]] = {}

    def through_water(self, values: dict[str, Array], leg: Leg) -> tuple[float, float]:
        """The `leg`'s speed, and how far to starboard of its logged heading the bow points."""
        if self.waters.finds_speed or leg.speed is None:
            return max(float(values["speed"][0]), 0), 0.0
        if not self.observation.has_current:
            return leg.speed, 0.0
        velocity = leg.speed - complex(*values["current"]) * np.exp(-1j * (self.observation.heading + leg.turn))
        # A current across the track hardly changes the speed, and that little would not show from which side it sets.
        is_course = self.observation.window.heading_is_course and not self.observation.earth
        return velocity.real, math.asin(math.tanh(velocity.imag / max(leg.speed, 0.1))) * is_course

    def leeway(self, parameters: Array) -> float:
        """The mean of `through_water`'s angles."""
        if not self.observation.window.heading_is_course:
            return 0.0
        values = self.hull.values(parameters)
        return float(self.bands.shares @ [self.through_water(values, leg)[1] for leg in self.observation.legs])

    def leeway_gradient(self, parameters: Array) -> Array:
        gradient = np.zeros(len(parameters))
        for place in self.hull.layout.places(["current"]) if self.observation.window.heading_is_course else ():
            step = STEP * (np.arange(len(parameters)) == place)
            gradient[place] = (self.leeway(parameters + step) - self.leeway(parameters - step)) / (2 * STEP)
        return gradient

    def depth(self, values: dict[str, Array]) -> float | None:
        if not self.waters.finds_depth:
            return self.waters.depth
        return max(math.exp(values["depth"][0]), LEAST_DEPTH * self.hull.response.hull.draught, 0.5)

    def speeds(self, parameters: Array) -> Array:
        """Each leg's, through the water."""
        values = self.hull.values(parameters)
        return np.array([self.through_water(values, leg)[0] for leg in self.observation.legs])

    def _course(self, values: dict[str, Array], index: int, speed: float) -> Course:
        grid, bands = self.grid, self.bands
        omega_e, forces = forces_on(
            self.hull, grid.omega, self._headings[index], speed=speed, depth=self.depth(values),
            is_guessed=self.waters.finds_depth or self.hull.takes_any_depth,
        )  # fmt: skip
        if bands.names == DISPLACEMENT:
            # The water's orbit is the surface's slope over the deep-water wave number, at any depth.
            forces[1:] *= (GRAVITY / grid.omega**2).astype(np.float32)[:, None]
        if self.hull.is_large:
            forces = np.concatenate([forces, stretching(forces, grid.omega)])
        faint = (self._faint, self.hull.roll.period)
        reach = binning.share_out(omega_e, grid.edges, bands.edges, bands.resolutions[index], *faint, forces)
        return Course(speed, reach, forces[:3], forces[3:])

    def courses(self, parameters: Array, faster: float = 0.0) -> list[Course]:
        """Each leg's, at its own speed or that much `faster`."""
        key = np.append(parameters[self.moving], faster).tobytes()
        if key not in self._courses:
            values, speeds = self.hull.values(parameters), (self.speeds(parameters) + faster).tolist()
            courses = [self._course(values, index, speed) for index, speed in enumerate(speeds)]
            self._courses = dict([*self._courses.items(), (key, courses)][-_COURSES_KEPT:])
        return self._courses[key]
