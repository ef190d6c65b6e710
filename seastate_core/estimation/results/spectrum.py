"""A directional wave spectrum, on the one grid that all results share."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seastate_core.seakeeping.motions import WaveCells
from seastate_kernels.jit import Array

_RATIO = 1.06
# For motions each cell is split in frequency, as a resonance in roll may be narrower than it.
_SPLIT = 3
# In hertz and in degrees.
FREQUENCIES = 0.028 * _RATIO ** np.arange(76)
DIRECTIONS = np.arange(5.0, 360, 10)
EDGES = np.append(FREQUENCIES, FREQUENCIES[-1] * _RATIO) / np.sqrt(_RATIO)


class Sensed(NamedTuple):
    """How the vessel sensed a sea, which a forecast of its motions must allow for.

    `unfelt` is the share of each frequency's variance that was extrapolated. `gains` are the measured heave, roll and
    pitch over those that the response gives. That is the `solved` hull's or the vessel's own, in water of this `depth`.
    """

    unfelt: Array
    gains: Array
    solved: bool
    depth: float | None


def rebinned(edges: Array, variance: Array) -> Array:
    """The density per hertz on `FREQUENCIES`, from the `variance` (frequency, ...) between `edges` in rad/s."""
    hertz = edges / (2 * np.pi)
    overlap = np.minimum(EDGES[1:, None], hertz[1:]) - np.maximum(EDGES[:-1, None], hertz[:-1])
    return np.asarray(overlap.clip(0) / np.diff(hertz) / np.diff(EDGES)[:, None] @ variance)


@dataclass(frozen=True)
class Spectrum:
    """`density` is in m²/Hz/degree, on `FREQUENCIES` and on `DIRECTIONS` as wave headings of a vessel on `heading`.

    That is a compass heading in degrees, or None if it is unknown. Without `has_directions` the density is even.
    """

    density: Array
    heading: float | None
    has_directions: bool
    sensed: Sensed

    @classmethod
    def of_cells(
        cls, edges: Array, cells: Array, heading: float | None, sensed: Sensed, *, directed: bool
    ) -> "Spectrum":
        """From the variance in `cells` (frequency, heading) that lie between `edges` in rad/s."""
        density = rebinned(edges, cells.reshape(len(cells), len(DIRECTIONS), -1).sum(axis=2)) / 10
        density[:] = density if directed else density.mean(axis=1, keepdims=True)
        return cls(density.astype(np.float32), heading, directed, sensed)

    def cells(self) -> WaveCells:
        hertz = EDGES[:-1, None, None] * _RATIO ** ((np.arange(_SPLIT)[:, None] + 0.5) / _SPLIT)
        variance = np.repeat((self.density * np.diff(EDGES)[:, None] * 10 / _SPLIT)[:, None], _SPLIT, axis=1)
        return WaveCells(2 * np.pi * hertz, np.radians(DIRECTIONS), variance, self.sensed.unfelt, self.sensed.depth)

    def coming_from(self, heading: float) -> Array:
        """The density on the directions that the waves come from, clockwise, if the vessel's is `heading`."""
        place = ((heading - DIRECTIONS + 180) - DIRECTIONS[0]) / 10
        below, share = np.floor(place).astype(int), (place % 1).astype(np.float32)
        return np.asarray(
            self.density.take(below, 1, mode="wrap") * (1 - share)
            + self.density.take(below + 1, 1, mode="wrap") * share
        )

    def seen_from(self, heading: float) -> "Spectrum":
        """The same sea, on the wave headings of a vessel on another `heading`."""
        assert self.heading is not None
        # Taking directions to wave headings is the same reflection as taking wave headings to directions.
        reflected = replace(self, density=self.on_compass())
        return replace(self, density=reflected.coming_from(heading), heading=heading)

    def on_compass(self) -> Array:
        """The density on compass directions. It is even round them if the heading is unknown."""
        if self.heading is None:
            return np.broadcast_to(self.density.mean(axis=1, keepdims=True), self.density.shape)
        return self.coming_from(self.heading)
