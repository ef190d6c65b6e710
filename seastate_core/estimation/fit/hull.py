"""What is uncertain of a vessel, its sensor and the water that it is in: the parameters that a log's windows share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.estimation.fit.parameters import Group, Layout, cosines
from seastate_core.estimation.fit.priors import PRIORS, HullPriors
from seastate_core.estimation.fit.terms import HEAVE, PITCH, ROLL
from seastate_core.quantities import THEORY_FROUDE
from seastate_core.vessels.calibration import Calibration
from seastate_core.vessels.responses.base import Response, mounting_matrix
from seastate_core.vessels.responses.gridded import Box
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved
from seastate_core.vessels.tables.resonances import Oscillator
from seastate_core.vessels.vessel import Mounting, Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A response's errors are bumps at these ratios of the hull's length to the wave's.
_SHORTNESS = np.geomspace(0.3, 4.5, 5)
# Each is a sum of these powers of the cosine of the wave heading.
HEADING_POWERS = np.arange(3)
# A hull under this many metres is small beside all the waves that matter.
_TINY = 4.0
# The encounter frequencies, in rad/s, over which the angles' gains may change.
_CURVE_ENDS = (0.25, 4.0)
# Blocks that are logarithms of the motions' gains, as curves in encounter frequency. They follow roll's resonance.
CURVES = (
    "vertical_period", "vertical_damping", "roll_gain", "roll_phase", "angle_gain", "angle_curves", "angle_phase",
    "heave_lead",
)  # fmt: skip
# The blocks whose deviations a calibration keeps. The others change with the loading and the water.
CALIBRATED = (*CURVES, "errors", "stretch", "place", "turn")
# The sensor's angles are the hull's, unless it is tilted by more than this many radians.
_TILTED = 0.1
_ANGLES = np.array([0, 1, 1])


class Reading(NamedTuple):
    """One way to take a log: the vessel whose response it obeys, and how the sensor differs from what is stated.

    `signs` multiply heave, roll and pitch. The sensor is turned by `quarters` of a circle, and the hull is `size` times
    as long.
    """

    vessel: Vessel
    signs: tuple[int, int, int] = (1, 1, 1)
    quarters: int = 0
    size: float = 1.0


def _turned(angle: float) -> Array:
    """What takes heave, roll and pitch to those of a sensor that is turned to port."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])


def _growth(shortness: Array) -> Array:
    """How a response's error grows with the hull's length over the wave's. It is 1 where they are equal."""
    return np.asarray(1.6 * shortness**1.5 / (1 + 0.6 * shortness**1.5))


@dataclass(frozen=True)
class Hull:
    """Parameters are in units of their prior `deviations`, about their prior `means`."""

    reading: Reading

    @cached_property
    def _mounting(self) -> Array | None:
        """From the hull's motions to the sensor's. None for a tilted sensor, which feels yaw as well."""
        vessel = self.reading.vessel
        matrix = mounting_matrix(vessel, response_of(vessel.model_copy(update={"sensor": Mounting()})).motions)
        return np.eye(3) if matrix is None else None if np.abs(matrix[:3, 3:]).max() > _TILTED else matrix[:3, :3]

    @cached_property
    def response(self) -> Response:
        vessel = self.reading.vessel
        return response_of(vessel if self._mounting is None else vessel.model_copy(update={"sensor": Mounting()}))

    @property
    def length(self) -> float:
        return self.response.length * self.reading.size

    @property
    def is_large(self) -> bool:
        return self.length > _TINY

    @property
    def is_unplaced(self) -> bool:
        return self.is_large and self.reading.vessel.sensor.position is None

    @property
    def is_tilted(self) -> bool:
        return self._mounting is None

    @property
    def calibration(self) -> Calibration | None:
        return self.reading.vessel.calibration

    @property
    def takes_any_depth(self) -> bool:
        """A calibrated vessel's table is for deep water, and the fit carries it to others as it does for a guess."""
        return bool(self.calibration and self.response.depth is None)

    @cached_property
    def priors(self) -> HullPriors:
        return PRIORS.stand_in if isinstance(self.response, Solved) else PRIORS.table

    @cached_property
    def roll(self) -> Oscillator:
        """The resonance that the response has."""
        hull = self.response.hull
        return Oscillator() if self._mounting is None else Oscillator(hull.roll_period, hull.roll_damping)

    @property
    def usual_speed(self) -> float:
        """In m/s: the most that the vessel is likely to make."""
        fastest = self.response.speeds[1]
        return max(THEORY_FROUDE * math.sqrt(GRAVITY * self.length), 2.5) if math.isinf(fastest) else fastest

    @cached_property
    def _blocks(self) -> dict[str, tuple[Array | float, Array | float, int]]:
        """Each block's prior mean, its deviation and its size."""
        hull, sensor, water = self.priors, PRIORS.sensor, PRIORS.water
        is_large, resonates = self.is_large, self.roll.period > 0
        # Heave in beam seas is held to theory, so that not all three motions can share an error.
        errors = np.multiply.outer(hull.gains + hull.phases, np.ones((len(HEADING_POWERS), len(_SHORTNESS) * is_large)))
        errors[HEAVE, 0] *= 0.1
        place = np.multiply(sensor.place if self.is_unplaced else sensor.stated_place, self.length * is_large)
        return {
            "roll_period": (0, hull.roll_period * resonates, 1),
            "roll_damping": (0, hull.roll_damping * resonates, 1),
            "vertical_period": (0, hull.vertical_period, 2 * is_large),
            "vertical_damping": (0, hull.vertical_damping, 2 * is_large),
            "roll_gain": (0, sensor.roll_gain, 3),
            "roll_phase": (0, sensor.roll_phase, 3),
            "angle_gain": (0, sensor.angle_gain, 1),
            "angle_curves": (0, sensor.angle_curves, 8),
            "angle_phase": (0, sensor.angle_phase, 3),
            "heave_lead": (0, sensor.heave_lead, 1),
            "errors": (0, errors.ravel(), errors.size),
            "stretch": (0, hull.stretch * is_large, 1),
            "place": (0, place, 2),
            "turn": (0, sensor.turn, 1),
            "current": (0, np.interp(self.length, water.lengths, water.currents), 2),
            "speed": (self.usual_speed / 2, self.usual_speed / 2, 1),
            "depth": (
                math.log(max(water.depth, water.draughts * self.response.hull.draught)),
                water.depth_deviation,
                1,
            ),
        }

    @cached_property
    def layout(self) -> Layout:
        return Layout({name: size for name, (_, _, size) in self._blocks.items()})

    @cached_property
    def means(self) -> Array:
        means = np.concatenate([np.broadcast_to(mean, size) for mean, _, size in self._blocks.values()], dtype=float)
        means[self.layout["heave_lead"]] = self.calibration.heave_lead if self.calibration else 0
        return means

    @cached_property
    def deviations(self) -> Array:
        blocks = {name: np.broadcast_to(each, size) for name, (_, each, size) in self._blocks.items()}
        for name, learnt in self.calibration.deviations if self.calibration else ():
            if name not in CALIBRATED or (self.reading.size == 1 and len(learnt) != len(blocks[name])):
                vessel = self.reading.vessel.name
                raise InputError(
                    f"{vessel}: calibration.deviations has a wrong {name[:40]}. Delete it, or calibrate again."
                )
            blocks[name] = np.array(learnt) if len(learnt) == len(blocks[name]) else blocks[name]
        return np.concatenate(list(blocks.values()), dtype=float)

    @cached_property
    def groups(self) -> dict[str, Group]:
        places = self.layout.places
        errors = places(["errors"]).reshape(2, 3, -1)
        vertical = np.append(
            errors[:, [HEAVE, PITCH]],
            places(["vertical_period", "vertical_damping", "stretch", *["place"] * (not self.is_unplaced)]),
        )
        groups = {
            "hull": Group(np.sort(vertical), self.priors.scale),
            "rolling_moment": Group(errors[:, ROLL].ravel(), self.priors.roll_scale),
            "roll": Group(places(["roll_gain", "roll_phase"]), PRIORS.sensor.roll_scale),
            "sensor": Group(places(["angle_curves", "angle_phase", "heave_lead", "turn"]), PRIORS.sensor.scale),
        }
        return (
            {name: each._replace(prior=PRIORS.calibrated) for name, each in groups.items()}
            if self.calibration
            else groups
        )

    def own_scales(self, scales: dict[str, float]) -> dict[str, float]:
        """Those of a fit's `scales` that are the vessel's."""
        return {name: scales[name] for name in self.groups}

    def values(self, parameters: Array) -> dict[str, Array]:
        """Each block in its own units: metres, m/s and radians, or the logarithm of a factor or a depth."""
        values = self.means + self.deviations * parameters
        return {name: values[block] for name, block in self.layout.items()}

    def parameter(self, name: str, value: Array | float) -> Array:
        """The inverse of `values`, for one block."""
        block = self.layout[name]
        return np.asarray(
            (value - self.means[block]) / np.where(self.deviations[block], self.deviations[block], np.inf)
        )

    def roll_period(self, values: dict[str, Array]) -> float:
        """The natural one, in seconds."""
        return self.response.natural_roll_period * math.exp(values["roll_period"][0])

    def roll_with(self, values: dict[str, Array]) -> Oscillator:
        period, damping = math.exp(values["roll_period"][0]), math.exp(values["roll_damping"][0])
        return Oscillator(self.roll.period * period, self.roll.damping * damping)

    def curves(self, sigma: Array, *, without: Sequence[str] = ()) -> Array:
        """The logarithms (curve, frequency, 3) of the complex gains that a unit of each of the `CURVES` gives."""
        box, each = Box(*self.response.hull[1:3]), np.eye(3)[:, None]
        vertical = Oscillator(box.period, float(box.damping)) if box.draught else Oscillator()
        impedance, ratio = vertical.impedance(sigma), sigma * vertical.period / math.tau
        of_damping = -2j * vertical.damping * ratio / impedance
        verticals = each[[HEAVE, PITCH] if self.is_large else []]

        def smooth(name: str) -> Array:
            return cosines(sigma, len(self.layout.places([name])), _CURVE_ENDS, 1.5)[..., None]

        curves = np.concatenate([
            (2 * ratio**2 / impedance + of_damping)[:, None] * verticals,
            of_damping[:, None] * verticals,
            smooth("roll_gain") * each[ROLL],
            smooth("roll_phase") * each[ROLL] * 1j,
            np.ones((1, len(sigma), 1)) * _ANGLES,
            smooth("angle_curves") * _ANGLES,
            smooth("angle_phase") * _ANGLES * 1j,
            [1j / np.maximum(sigma, _CURVE_ENDS[0])[:, None] * each[HEAVE]],
        ])  # fmt: skip
        curves[self.layout.places(without) - self.layout[CURVES[0]].start] = 0
        return curves

    @staticmethod
    def gains(values: dict[str, Array], curves: Array) -> Array:
        """The motions' complex gains (frequency, 3)."""
        weights = np.concatenate([values[name] for name in CURVES])
        return np.asarray(np.exp(weights @ curves.reshape(len(curves), -1)).reshape(-1, 3))

    def shortness(self, omega: Array) -> Array:
        return np.asarray(omega**2 * self.length / (math.tau * GRAVITY))

    def error_bumps(self, omega: Array) -> Array:
        """The shapes (bump, frequency) that the response's errors have in wave frequency."""
        shortness, centres = self.shortness(omega), np.log(_SHORTNESS[: len(_SHORTNESS) * self.is_large])
        along = np.log(shortness.clip(_SHORTNESS[0], _SHORTNESS[-1]))
        bumps = np.exp(-(((along - centres[:, None]) / np.log(_SHORTNESS[1] / _SHORTNESS[0])) ** 2))
        return np.asarray(bumps / np.linalg.norm(bumps, axis=0) * _growth(shortness), np.float32)

    def sensor(self, values: dict[str, Array]) -> tuple[Array, Array]:
        """What takes the hull's motions to the logged ones (3, 3), and its derivatives with the place and the turn."""
        (x, y), lever = values["place"], np.zeros((2, 3, 3))
        lever[0, HEAVE, PITCH], lever[1, HEAVE, ROLL] = -1, 1
        stated = np.eye(3) if self._mounting is None else self._mounting
        angle = values["turn"][0] + self.reading.quarters * math.pi / 2
        signs, placed = np.array(self.reading.signs)[:, None], stated + x * lever[0] + y * lever[1]
        # Turning by a further quarter of a circle gives the derivative, but for heave.
        turning = _turned(angle + math.pi / 2) * _ANGLES
        return signs * _turned(angle) @ placed, signs * np.array([*(_turned(angle) @ lever), turning @ placed])


hull_for = lru_cache(maxsize=32)(Hull)
