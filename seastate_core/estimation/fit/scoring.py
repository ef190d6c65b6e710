"""Fisher scoring: steps towards the most probable parameters of one window, given what the other windows say."""

from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.algebra import Factored, plus_diagonal
from seastate_core.estimation.fit.beliefs import SEA, Belief
from seastate_core.estimation.fit.model import State
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.window_prior import WindowPrior
from seastate_kernels.jit import Array
from seastate_kernels.systems import LEVEL

# With more damping than this, the curvature would pass for more information than there is.
_MOST_DAMPING = 2.25
# A step that fails is tried so many times with more damping, unless it promised less than this in log-probability.
_TRIES, _WORTHLESS = 4, 1.0
# A system stays if its variance is this many deviations from zero, squared.
_SIGNIFICANT = 12.0


class Stage(NamedTuple):
    """The most `steps` to take, the gain of one after which the fit has `settled`, and the first one's `damping`."""

    steps: int
    settled: float
    damping: float
    frees_vessel: bool
    drops_systems: bool


class Quadratic(NamedTuple):
    """A cost about a `state`, by its curvature and the negative of its gradient. They may end before the vessel's."""

    state: State
    information: Array
    descent: Array


class Scoring:
    """`own` is what the window's bands said before the last step, and `whole` is that with the `others`."""

    own: Quadratic
    whole: Quadratic

    def __init__(self, prior: WindowPrior, parameters: Array, others: Belief | None) -> None:
        self.prior, self.others = prior, others
        self.state = prior.model.at(np.minimum(parameters, prior.most))

    def objective(self, state: State, prior: WindowPrior | None = None) -> float:
        return state.cost + (prior or self.prior).cost(state) + (self.others.cost(state.shared) if self.others else 0)

    def _linearised(self, *, of_vessel: bool) -> Quadratic:
        """The bands, and the bound on steepness."""
        state, jacobian = self.state, self.state.jacobian(of_vessel=of_vessel)
        information = (jacobian.T @ jacobian).astype(float)
        # Float32 may leave the information a little short of positive.
        information.flat[:: len(information) + 1] *= 1 + 2e-6
        descent = (state.residual.ravel().astype(np.float32) @ jacobian).astype(float)
        if (steep := (excess := self.prior.excess(state)) > 0).any():
            logs, sea = state.sea.octaves_jacobian[0, steep] / state.sea.octaves[0, steep, None], state.model.sea_block
            information[sea, sea] += logs.T @ logs / PRIORS.sea.saturation_deviation**2
            descent[sea] -= excess[steep] @ logs / PRIORS.sea.saturation_deviation
        return Quadratic(state, information, descent)

    def _with_others(self, own: Quadratic) -> Quadratic:
        if not self.others:
            return own
        state, information, descent = own.state, own.information.copy(), own.descent.copy()
        precision, vessel = self.others.precision, state.model.layout["vessel"]
        pull, of_vessel = self.others.shift - precision @ state.shared, len(descent) > vessel.start
        if of_vessel:
            information[vessel, vessel] += precision[SEA:, SEA:]
            descent[vessel] += pull[SEA:]
        if self.others.has_sea:
            of_sea = state.shared_jacobian()[:, : len(descent)]
            used = slice(0, int(np.flatnonzero(of_sea.any(axis=0))[-1]) + 1)
            of_sea = of_sea[:, used]
            information[used, used] += of_sea.T @ (precision[:SEA, :SEA] @ of_sea)
            descent[used] += pull[:SEA] @ of_sea
            if of_vessel:
                across = precision[SEA:, :SEA] @ of_sea
                information[vessel, used] += across
                information[used, vessel] += across.T
        return Quadratic(state, information, descent)

    def _moved(self, move: Array, limit: float) -> Array:
        """The parameters after a `move` of the first so many, which goes no more than `limit` times what is trusted."""
        parameters, reach = self.state.parameters.copy(), limit * self.prior.trust[: len(move)]
        parameters[: len(move)] += move.clip(-reach, reach)
        return np.asarray(np.minimum(parameters, self.prior.most))

    def _step(self, stage: Stage, damping: float) -> tuple[float, float, Factored]:
        """Levenberg and Marquardt's step. Gives what it gains, the next damping, and the first curvature."""
        prior, free = self.prior, slice(0, len(self.whole.descent))
        descent, before, curvatures = (
            self.whole.descent + prior.descent(self.state)[free],
            self.objective(self.state),
            [],
        )
        for _ in range(_TRIES):
            diagonal = (prior.precision + damping / prior.trust**2)[free]
            curvatures.append(Factored(plus_diagonal(self.whole.information, diagonal)))
            move = curvatures[-1].solve(descent)
            trial = prior.model.at(self._moved(move, 2), None if stage.frees_vessel else self.state)
            if (gained := before - self.objective(trial)) > 0:
                self.state = trial
                return gained, damping / 2, curvatures[0]
            if descent @ move < _WORTHLESS:
                break
            damping = 6 * damping + 1
        return 0.0, damping, curvatures[0]

    def _drop_spare(self, stage: Stage, errors: Array) -> bool:
        """Leave out a system that the others could stand in for, if there is one."""
        count, own = len(self.state.sea.systems), self.state.model.layout["systems"]
        if count == 1:
            return False
        covariance, blocks = errors.T @ errors[:, own], [slice(6 * system, 6 * system + 6) for system in range(count)]
        # Taking all of a system's variance away, with its shape held, is a change of −1 in its level.
        pulls = np.linalg.inv([covariance[block, block] for block in blocks])[:, LEVEL]
        spare = int(pulls[:, LEVEL].argmin())
        if pulls[spare, LEVEL] > _SIGNIFICANT:
            return False
        move = -covariance[:, blocks[spare]] @ pulls[spare]
        levels = move[own][LEVEL::6]
        levels[:] = np.log1p(levels.clip(-0.5))
        prior, parameters = self.prior.without(spare), np.delete(self._moved(move, 1), blocks[spare])
        fewer = prior.model.at(parameters, None if stage.frees_vessel else self.state)
        if not self.objective(fewer, prior) < self.objective(self.state) + _SIGNIFICANT:
            return False
        self.prior, self.state = prior, fewer
        return True

    def descend(self, stage: Stage) -> None:
        steps, damping = stage.steps, stage.damping
        while steps > 0:
            self.own = self._linearised(of_vessel=stage.frees_vessel)
            self.whole = self._with_others(self.own)
            is_light, steps = damping < _MOST_DAMPING, steps - 1
            gained, damping, curvature = self._step(stage, damping)
            if is_light:
                errors = curvature.inverse_root()
                gained += self.prior.rescale(self.state, errors)
                if stage.drops_systems and self._drop_spare(stage, errors):
                    gained, steps = np.inf, max(steps, 1)
            if gained < stage.settled:
                return
