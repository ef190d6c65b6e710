"""A hull's wetted panels and their hydrostatics. Panels are arrays (n, 4, 3) of corners; a triangle repeats one."""

from typing import NamedTuple

import numpy as np

from seastate_core.vessels.vessel import WATER_DENSITY
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The sense of x, y and z in the port bow, the port stern, the starboard bow and the starboard stern.
_QUARTERS = np.array([[1, 1, 1], [-1, 1, 1], [1, -1, 1], [-1, -1, 1]])


def grid_panels(points: Array) -> Array:
    """Panels between points (i, j, 3). Their normals point along i × j."""
    corners = (points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:])
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def area_vectors(panels: Array) -> Array:
    return np.asarray(np.cross(panels[:, 2] - panels[:, 0], panels[:, 3] - panels[:, 1]) / 2)


def flatten(panels: Array) -> Array:
    """Wetted panels, each pressed onto its mean plane, without those that have next to no area.

    Capytaine splits a twisted panel and its mirror image along different diagonals, and the hull would then
    yaw in head seas.
    """
    vectors = area_vectors(panels)
    areas = np.linalg.norm(vectors, axis=1)
    # Where a flat end meets a flat bottom, a grid collapses into the edge between them.
    kept = areas > 1e-3 * areas.mean()
    panels, normals = panels[kept], (vectors[kept] / areas[kept, None])[:, None]
    offsets = ((panels - panels.mean(axis=1, keepdims=True)) * normals).sum(axis=2, keepdims=True)
    return np.asarray(np.minimum(panels - offsets * normals, (np.inf, np.inf, 0)))


def whole(quarter: Array) -> Array:
    """The panels of the port bow, and then their three mirror images."""
    return np.concatenate([quarter[:, :: signs.prod()] * signs for signs in _QUARTERS])


class Surface(NamedTuple):
    """Flat panels, with the origin on the waterline. Their `normals` point into the water."""

    corners: Array
    centres: Array
    normals: Array
    areas: Array

    @classmethod
    def of(cls, panels: Array) -> "Surface":
        vectors = area_vectors(panels)
        areas = np.linalg.norm(vectors, axis=1)
        a, b, c, d = panels.transpose(1, 0, 2)
        first_half = np.linalg.norm(np.cross(b - a, c - a), axis=1) / (2 * areas)
        return cls(panels, (a + c + d + first_half[:, None] * (b - d)) / 3, vectors / areas[:, None], areas)

    @property
    def modes(self) -> Array:
        """How far each of the six motions about the origin moves each panel into the water, on (motion, panel)."""
        return np.vstack([self.normals.T, np.cross(self.centres, self.normals).T])

    @property
    def pushes(self) -> Array:
        """The weights (motion, panel) that integrate a value on the panels, times each of the `modes`."""
        return np.asarray(self.modes * self.areas)

    def slope_pushes(self, rows: slice) -> Array:
        """The weights that integrate its gradient's x component in the same way, over the panels in `rows`.

        The gradient is that within the surface. It is summed from values on the edges, each shared with the panel
        across it, so that none of the steep fall round a sharp stem is lost.
        """
        edges = np.roll(self.corners, -1, axis=1) - self.corners
        middles = self.corners + edges / 2
        own = np.arange(len(self.areas))[rows].repeat(4)
        # The panel across an edge has one in the same place that runs the other way.
        sought, found = (np.concatenate([middles, sign * edges], axis=2) for sign in (-0.2, 0.2))
        found = found.reshape(-1, 6)
        distances = (found**2).sum(axis=1) - 2 * sought[rows].reshape(-1, 6) @ found.T
        distances.reshape(len(own), -1, 4)[np.arange(len(own)), own] = np.inf
        other, middles = distances.argmin(axis=1) // 4, middles[rows].reshape(-1, 3)

        near, far = (np.linalg.norm(self.centres[each] - middles, axis=1) for each in (own, other))
        is_waterline = middles[:, 2] > self.centres[own, 2] / 4
        shares = np.where(is_waterline, 0, near / (near + far))
        flux = self.modes[:, own] * np.cross(edges[rows].reshape(-1, 3), self.normals[own])[:, 0] * shares
        size = len(self.areas)
        return np.array([np.bincount(other, each, size) - np.bincount(own, each, size) for each in flux])

    @property
    def mass(self) -> float:
        """Of the displaced water. With any other mass the hull would not follow a long wave."""
        return WATER_DENSITY * float(self.areas @ (self.centres * self.normals).mean(axis=1))

    @property
    def metacentre(self) -> float:
        """Height of the transverse metacentre above the waterline."""
        return float(self.stiffness(0)[3, 3]) / (self.mass * GRAVITY)

    def stiffness(self, height: float) -> Array:
        """The 6 by 6 restoring matrix, about a centre of gravity at `height` above the waterline.

        It sums pressure over the panels just as the wave forces do. The panels' error then cancels, and roll
        tends to the slope of a long wave even where the metacentric height is small.
        """
        pushes = self._replace(centres=self.centres - (0, 0, height)).pushes[2:]
        rises = np.column_stack([np.ones(len(self.areas)), self.centres[:, 1], -self.centres[:, 0]])
        matrix = np.zeros((6, 6))
        matrix[2:, 2:5] = -WATER_DENSITY * GRAVITY * pushes @ rises
        return matrix
