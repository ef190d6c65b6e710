"""What some windows say of the sea and the vessel, and what is left of that after some time has passed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from seastate_core.estimation.fit.algebra import Factored, column_squares, plus_diagonal
from seastate_core.estimation.fit.hull import Hull
from seastate_core.estimation.fit.parameters import without_prior
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.sea import OCTAVES
from seastate_kernels.jit import Array

# How many of the shared values describe the sea. The vessel's follow.
SEA = 3 * OCTAVES
# A deviation that leaves a shared value free.
FREE = 100.0
_DRIFTING = ("roll_period", "roll_damping", "current", "speed", "depth")


@dataclass(frozen=True)
class Belief:
    """A Gaussian likelihood exp(−yᵀ `precision` y / 2 + yᵀ `shift`) of a `State`'s `shared` values y, with no prior."""

    precision: Array
    shift: Array

    def __add__(self, other: "Belief") -> "Belief":
        return Belief(np.add(self.precision, other.precision, dtype=float), self.shift + other.shift)

    def compact(self) -> "Belief":
        """In half the memory, to be kept for each of a log's windows."""
        return Belief(self.precision.astype(np.float32), self.shift)

    @property
    def has_sea(self) -> bool:
        return bool(self.precision[0, 0])

    def cost(self, shared: Array) -> float:
        return float(shared @ (self.precision @ shared / 2 - self.shift))

    def after(self, ways: Array, deviations: Array) -> "Belief":
        """The same, once the values have taken a random step along each of the `ways` (value, way)."""
        across = ways.T @ self.precision
        steps = Factored(plus_diagonal(across @ ways, deviations**-2.0))
        lost = steps.whiten(np.column_stack([across, ways.T @ self.shift]))
        return Belief(self.precision - lost[:, :-1].T @ lost[:, :-1], self.shift - lost[:, -1] @ lost[:, :-1])


def together(first: Belief | None, second: Belief | None) -> Belief | None:
    return first + second if first and second else first or second


class Changes:
    """The `ways` (value, way) in which shared values change: the sea's singly, its whole level, and the drifts."""

    def __init__(self, hull: Hull) -> None:
        change, layout = PRIORS.change, hull.layout
        self.drifting = drifting = layout.places(_DRIFTING)
        units = np.eye(SEA + layout.size)
        self.ways = np.column_stack([units[:, :SEA], units[:, :OCTAVES].sum(axis=1), units[:, SEA + drifting]])
        drifts = np.concatenate([np.full(len(layout.places([name])), getattr(change, name)) for name in _DRIFTING])
        # A block that the vessel lacks has no deviation, and any step will do.
        drifts = drifts / np.where(hull.deviations[drifting], hull.deviations[drifting], 1)
        of_sea = np.repeat([change.level, change.direction, change.direction], OCTAVES)
        self._hourly = np.concatenate([of_sea, [change.common_level], drifts])
        self._loose = np.concatenate([np.full(SEA + 1, FREE), np.maximum(drifts, 0.5)])

    def usual(self, hours: float, *, turns_unseen: bool) -> Array:
        """The deviation of each step. A clock that went back leaves the time between unknown."""
        steps = np.asarray(self._hourly * np.sqrt(hours if hours > 0 else 24))
        if turns_unseen:
            steps[OCTAVES:SEA] = FREE
        return steps

    def carried(self, belief: Belief | None, steps: Array) -> Belief | None:
        return belief and belief.after(self.ways, steps)

    def loosened(self, belief: Belief) -> Belief:
        """With the sea left free, and room for a new loading."""
        loose = belief.after(self.ways, self._loose)
        loose.precision[:SEA] = loose.precision[:, :SEA] = loose.shift[:SEA] = 0
        return loose

    def between(self, earlier: Belief, later: Belief, prior: Array, usual: Array) -> Array:
        """The deviation of each step from one belief to the next. `prior` is the precision of the vessel's parameters.

        A step that the two show to be far larger than is `usual` is given its own size.
        """
        diagonal = np.concatenate([np.full(SEA, FREE**-2), prior])
        across = later.precision @ self.ways
        both = Factored(plus_diagonal((earlier + later).precision, diagonal))
        known = both.whiten(np.column_stack([across, earlier.shift + later.shift]))
        information = self.ways.T @ across - known[:, :-1].T @ known[:, :-1]
        errors = Factored(plus_diagonal(information, usual**-2.0)).inverse_root()
        steps = errors @ (self.ways.T @ later.shift - known[:, -1] @ known[:, :-1]) @ errors
        precision, seen = without_prior(steps, column_squares(errors), usual**2)
        is_jump = seen**2 > PRIORS.change.jump**2 * (usual**2 + 1 / precision)
        return np.where(is_jump, np.abs(seen).clip(usual, FREE), usual)


changes_of = lru_cache(maxsize=8)(Changes)
