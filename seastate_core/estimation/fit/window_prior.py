"""The prior of one window's parameters, and the scales of it that the record decides."""

import numpy as np

from seastate_core.estimation.fit.algebra import column_squares
from seastate_core.estimation.fit.model import Model, State
from seastate_core.estimation.fit.parameters import Group
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.sea import DEVIATIONS, NARROW, SHAPES, USUAL
from seastate_kernels.jit import Array
from seastate_kernels.systems import HEADING, PEAK, SPREADING, TAIL

# Departures of a smaller scale are no more than sampling gives. The sea's scales start here.
TEXTBOOK = 0.1
# How far a step may be trusted to move each of a system's parameters, and the noise's.
_TRUST, _NOISE_TRUST = np.array([1.0, 0.1, 0.7, 1.0, 0.4, 0.8]), 1.5


class WindowPrior:
    """For a `model` whose search began at these `systems`. `saturated` is the most variance in each broad band.

    `trust` is how far one step may move each parameter, and `most` is its upper limit.
    """

    def __init__(
        self, model: Model, systems: Array, scales: dict[str, float], saturated: Array, in_ocean: bool
    ) -> None:
        self.model, self.systems, self.saturated, self._in_ocean = model, systems, saturated, in_ocean
        shapes = PRIORS.sea.ocean_scale if in_ocean else PRIORS.sea.shape_scale
        layout, count = model.layout, len(systems)
        own, noise, means = layout["systems"], layout["noise"], np.tile(USUAL, (count, 1))
        means[:, [PEAK, HEADING]] = systems[:, [PEAK, HEADING]]
        means[:, SPREADING] = np.log(PRIORS.sea.ocean_spreading if in_ocean else PRIORS.sea.spreading)
        # Long crests, as in a basin or in both papers, are a kind of their own and no outliers.
        is_narrow = systems[:, SPREADING] > NARROW
        means[is_narrow, SPREADING] = systems[is_narrow, SPREADING] + 0.5
        self.mean = np.zeros(layout.size)
        self.mean[own] = means.ravel()
        self._deviation = np.ones(layout.size)
        self._deviation[own], self._deviation[noise] = np.tile(DEVIATIONS, count), PRIORS.sensor.noise_deviation
        self.trust = np.ones(layout.size)
        self.trust[own], self.trust[noise] = np.tile(_TRUST, count), _NOISE_TRUST
        self.most = np.full(layout.size, np.inf)
        self.most[noise] = model.noise.most

        first, of_vessel = layout["shapes"].start, model.transfer.hull.groups
        self._groups = {
            "level": Group(np.append(np.arange(TAIL, own.stop, 6), first + SHAPES.places(["level"])), shapes),
            "direction": Group(first + SHAPES.places(["heading", "spreading"]), shapes),
            **{name: Group(layout["vessel"].start + places, prior) for name, (places, prior) in of_vessel.items()},
        }
        self.scales = {}
        for name, (_, prior) in self._groups.items():
            scale = scales.get(name, prior.usual if name in of_vessel else TEXTBOOK)
            self.scales[name] = min(max(scale, prior.least), prior.most)
        self.precision = self._precision()

    def _precision(self) -> Array:
        deviation = self._deviation.copy()
        for name, group in self._groups.items():
            deviation[group.places] *= self.scales[name]
        return deviation**-2

    def without(self, system: int) -> "WindowPrior":
        model = Model(self.model.transfer, self.model.noise, len(self.systems) - 1)
        return WindowPrior(model, np.delete(self.systems, system, axis=0), self.scales, self.saturated, self._in_ocean)

    def excess(self, state: State) -> Array:
        """By how many deviations each broad band is steeper than any sea."""
        ratio = np.maximum(state.sea.octaves[0] / self.saturated, 1)
        return np.asarray(np.log(ratio) / PRIORS.sea.saturation_deviation)

    def cost(self, state: State) -> float:
        return float(self.precision @ (state.parameters - self.mean) ** 2 + np.sum(self.excess(state) ** 2)) / 2

    def descent(self, state: State) -> Array:
        """The negative gradient of the Gaussian part of the `cost`."""
        return np.asarray(self.precision * (self.mean - state.parameters))

    @property
    def scales_cost(self) -> float:
        return sum(float(group.cost(self.scales[name])) for name, group in self._groups.items())

    def rescale(self, state: State, errors: Array) -> float:
        """Take each scale towards the one that makes the record most probable, and return what that gains.

        The `errors` may end before the vessel's parameters, whose scales then stay.
        """
        offsets, gained = (state.parameters - self.mean) / self._deviation, 0.0
        variances = column_squares(errors) / self._deviation[: len(errors)] ** 2
        for name, group in self._groups.items():
            if len(places := group.places) and places[-1] < len(errors):
                self.scales[name], gain = group.rescaled(self.scales[name], offsets[places], variances[places])
                gained += gain
        self.precision = self._precision()
        return gained
