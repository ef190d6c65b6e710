"""One window's fit: how uncertain it is, what it says to the other windows, and how like the textbook its record is."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.algebra import Factored, plus_diagonal
from seastate_core.estimation.fit.beliefs import FREE, SEA, Belief
from seastate_core.estimation.fit.model import Model
from seastate_core.estimation.fit.noise import Noise
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.scoring import Scoring, Stage
from seastate_core.estimation.fit.sea import OCTAVES, SHAPES, saturation_bound
from seastate_core.estimation.fit.transfer import Transfer
from seastate_core.estimation.fit.window_prior import TEXTBOOK, WindowPrior
from seastate_kernels.jit import Array

# Steps with the vessel held are cheap, and come first. Where other windows know the vessel, few more are needed.
HELD = Stage(steps=5, settled=4.0, damping=4.0, frees_vessel=False, drops_systems=True)
SHARED = Stage(steps=5, settled=8.0, damping=0.75, frees_vessel=True, drops_systems=False)
ALONE = Stage(steps=14, settled=1.0, damping=1.5, frees_vessel=True, drops_systems=True)
# The floors and the fitted parameters keep a sound fit's misfit under 1.
_USUAL_MISFIT = 0.75
# Between these scales of its departures, a sea passes from one that may be a textbook's to one that is surely not.
_IRREGULAR = (0.2, 0.5)
# A vessel as it is stated has no more than this share of noise in its angles, and no parameter further out than this.
_QUIET, _FURTHEST = 0.03, 1.5
# This share of the bound on steepness is near it.
_STEEP = 0.9


@dataclass(frozen=True)
class Start:
    """Where a fit begins. `systems` is (system, 6). One with `shapes` is where an earlier fit ended."""

    systems: Array
    noise: Array
    vessel: Array
    scales: dict[str, float] = field(default_factory=dict)
    shapes: Array | None = None


class Posterior:
    """`state` is the best fit after a `stage`. `others` is what other windows say."""

    def __init__(
        self, transfer: Transfer, noise: Noise, start: Start, stage: Stage, others: Belief | None, *, in_ocean: bool
    ) -> None:
        self.transfer, self.observation = transfer, transfer.observation
        self.bands, self.grid = transfer.bands, transfer.grid
        if others and others.has_sea:
            others = others.after(np.eye(len(others.shift), SEA), self._own_deviations)
        model, saturated = Model(transfer, noise, len(start.systems)), saturation_bound(transfer.grid, start.systems)
        shapes = np.zeros(SHAPES.size) if start.shapes is None else start.shapes
        self._scoring = Scoring(
            WindowPrior(model, start.systems, start.scales, saturated, in_ocean),
            np.concatenate([start.systems.ravel(), shapes, start.noise, start.vessel]), others,
        )  # fmt: skip
        self.go_on(stage)

    def go_on(self, stage: Stage) -> None:
        """Before anything is asked of it but its `state` and its `end`."""
        self._scoring.descend(stage)
        self.state, self._prior = self._scoring.state, self._scoring.prior
        self.scales, self._vessel = self._prior.scales, self.state.model.layout["vessel"]

    @cached_property
    def _own_deviations(self) -> Array:
        """Of this window's sea about the one that it shares. Without all three motions, it shares no directions."""
        change, has_all = PRIORS.change, self.bands.present.all()
        direction = change.own_direction if has_all else FREE
        is_ambiguous = self.transfer.waters.finds_speed or not has_all
        factor = change.ambiguous if is_ambiguous else 1
        return np.repeat([factor * change.own_level, factor * direction, factor * direction], OCTAVES)

    @cached_property
    def _curvature(self) -> Factored:
        return Factored(plus_diagonal(self._scoring.whole.information, self._prior.precision))

    @cached_property
    def evidence(self) -> float:
        """The log-probability of the record, by Laplace's approximation."""
        occam = (self._curvature.log_determinant - np.log(self._prior.precision).sum()) / 2
        return float(-self._scoring.objective(self.state) - occam - self._prior.scales_cost)

    @cached_property
    def errors(self) -> Array:
        """Each row is one independent error of the parameters. A poor fit makes them all larger."""
        return np.asarray(self._curvature.inverse_root() * np.sqrt(self.poorness))

    @property
    def vessel_precision(self) -> Array:
        """Of the prior."""
        return self._prior.precision[self._vessel]

    def belief(self) -> Belief:
        """What this window alone says of the shared values, with its own parameters integrated out."""
        (state, own_information, own_descent), vessel = self._scoring.own, self._vessel
        own, precision = slice(0, vessel.start), self._prior.precision
        descent = (own_descent + self._prior.descent(state))[own]
        of_sea = state.shared_jacobian()
        columns = np.column_stack([of_sea[:, own].T, own_information[own, vessel], descent])
        whitened = Factored(plus_diagonal(own_information[own, own], precision[own])).whiten(columns)
        products = whitened.T @ whitened
        sea, across, pull = products[:SEA, :SEA], products[:SEA, SEA:-1], products[:, -1]
        # Given the vessel, the sea is Gaussian about a mean that moves with it.
        rows = np.column_stack([np.eye(SEA), across - of_sea[:, vessel], pull[:SEA]])
        rows = Factored(plus_diagonal(sea, self._own_deviations**2)).whiten(rows)
        information, shift = rows[:, :-1].T @ rows[:, :-1], rows[:, -1] @ rows[:, :-1]
        weight = PRIORS.change.repeated
        information[SEA:, SEA:] += weight * (own_information[vessel, vessel] - products[SEA:-1, SEA:-1])
        shift[SEA:] += weight * (own_descent[vessel] - pull[SEA:-1])
        return Belief(information / self.poorness, (shift + information @ state.shared) / self.poorness)

    @property
    def end(self) -> Start:
        state = self.state
        return Start(
            state.sea.systems, state.block("noise"), state.block("vessel"), dict(self.scales), state.block("shapes")
        )

    def vessel(self, name: str) -> tuple[Array, Array]:
        """One of the vessel's blocks in its own units, and its `errors` (error, parameter)."""
        hull = self.transfer.hull
        block = hull.layout[name]
        errors = self.errors[:, self._vessel][:, block]
        return self.state.coupling.values[name], errors * hull.deviations[block]

    @property
    def is_shared(self) -> bool:
        """Whether other windows had a say."""
        return self._scoring.others is not None

    @property
    def raggedness(self) -> float:
        """The scale of the spectrum's departures, if the record decided that and not a whole log."""
        return 0.0 if self.is_shared else self.scales["level"]

    @property
    def irregularity(self) -> float:
        """From 0, where the sea's departures from its textbook shapes may be chance, to 1."""
        return float(np.interp(max(self.scales["level"], self.scales["direction"]), _IRREGULAR, (0, 1)))

    @cached_property
    def _vessel_departure(self) -> float:
        """Over 1 where the vessel or the fit is further from what is stated than sampling would leave it."""
        groups = self.transfer.hull.groups
        scales = (self.scales[name] / group.prior.stated for name, group in groups.items() if len(group.places))
        return max(
            *scales, np.abs(self.state.block("vessel")).max() / _FURTHEST, self.poorness, self.angles_noise / _QUIET
        )

    @property
    def is_strained(self) -> bool:
        """Whether it takes a vessel unlike the stated one, or a sea about as steep as any, to explain the record."""
        return self._vessel_departure > 1 or bool((self.state.sea.octaves[0] > _STEEP * self._prior.saturated).any())

    @cached_property
    def realism(self) -> float:
        """From 0, where one or two plain systems and the vessel as it is stated explain the record, to 1."""
        sea = max(self.scales["level"], self.scales["direction"]) / TEXTBOOK
        return float(np.clip(max(sea, len(self.state.sea.systems) - 1, self._vessel_departure) - 1, 0, 1))

    @property
    def angles_noise(self) -> float:
        """The share of the two angles that is noise, where the waves are."""
        noise, waves = (terms[:, 1:3].sum(axis=1) for terms in (self.state.noise, self.state.waves))
        return float(self.bands.weights @ (noise / (noise + waves + 1e-30)))

    @cached_property
    def poorness(self) -> float:
        """The mean square of the whitened residuals where the waves are, over what is usual, and no less than 1."""
        weights = np.sqrt(self.bands.weights)
        squares = weights @ np.sum(self.state.residual**2, axis=1) / weights.sum() / self.bands.present.sum() ** 2
        return max(float(squares) / _USUAL_MISFIT, 1)
