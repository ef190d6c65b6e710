"""A directional wave spectrum, on the one grid that all results share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RATIO = 1.06
# In hertz and in degrees.
FREQUENCIES = 0.028 * _RATIO ** np.arange(76)
DIRECTIONS = np.arange(5.0, 360, 10)
_EDGES = np.append(FREQUENCIES, FREQUENCIES[-1] * _RATIO) / np.sqrt(_RATIO)


@dataclass(frozen=True)
class Spectrum:
    """`density` is in m²/Hz/degree, on `FREQUENCIES` and on `DIRECTIONS` as wave headings of a vessel on `heading`.

    That is a compass heading in degrees, or None if it is unknown. Without `has_directions` the density is even.
    """

    density: NDArray[Any]
    heading: float | None
    has_directions: bool

    @classmethod
    def of_cells(cls, edges: NDArray[Any], cells: NDArray[Any], heading: float | None, *, directed: bool) -> "Spectrum":
        """From the variance in `cells` (frequency, heading) that lie between `edges` in rad/s."""
        cells = cells.reshape(len(cells), len(DIRECTIONS), -1).sum(axis=2)
        overlap = np.minimum(_EDGES[1:, None], edges[1:] / (2 * np.pi)) - np.maximum(
            _EDGES[:-1, None], edges[:-1] / (2 * np.pi)
        )
        density = (overlap.clip(0) / np.diff(edges) * 2 * np.pi) @ cells / np.diff(_EDGES)[:, None] / 10
        density[:] = density if directed else density.mean(axis=1, keepdims=True)
        return cls(density.astype(np.float32), heading, directed)

    def coming_from(self, heading: float) -> NDArray[Any]:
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
        reflected = Spectrum(self.on_compass(), None, self.has_directions)
        return Spectrum(reflected.coming_from(heading), heading, self.has_directions)

    def on_compass(self) -> NDArray[Any]:
        """The density on compass directions. It is even round them if the heading is unknown."""
        if self.heading is None:
            return np.broadcast_to(self.density.mean(axis=1, keepdims=True), self.density.shape)
        return self.coming_from(self.heading)
