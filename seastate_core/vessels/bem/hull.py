"""A hull's panels as Capytaine takes them: of even size, mirrored where they can be, and with a lid."""

import math
from dataclasses import dataclass
from itertools import pairwise
from types import ModuleType
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from seastate_core.vessels.hulls.panels import Surface, area_vectors, flatten, grid_panels
from seastate_kernels.jit import Array

# Capytaine's name for the plane that mirrors x, and for the one that mirrors y.
_PLANES = ("yOz", "xOz")


def divide(panel: Array, side: float) -> Array:
    """One panel cut into pieces about `side` long, if it is much longer than that."""
    edges = np.linalg.norm(np.roll(panel, -1, axis=0) - panel, axis=1)
    if edges.max() < 3 * side:
        return panel[None]
    a, b, c, d = panel
    if edges.min() == 0:
        # A triangle's strips run along its shortest edge.
        a, b, c = np.delete(panel, edges.argmin(), axis=0)
        a, b, c = min((a, b, c), (b, c, a), (c, a, b), key=lambda corners: math.dist(corners[0], corners[1]))
        d = c
    points = _pieces(max(math.dist(b, c), math.dist(a, d)), side) + 1
    starts, ends = np.linspace(a, d, points), np.linspace(b, c, points)
    return np.concatenate([_strip(starts[row : row + 2], ends[row : row + 2], side) for row in range(points - 1)])


def lid_panels(panels: Array) -> Array:
    """Panels that face down and fill the waterline of a hull, or of its port half.

    Capytaine's own `generate_lid` leaves about half of a box open.
    """
    side = 2 * math.sqrt(np.linalg.norm(area_vectors(panels), axis=1).mean())
    edges = np.stack([panels, np.roll(panels, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    heights = edges[..., 2]
    first, second = edges[heights.min(axis=1) > heights.max() - 1e-4 * np.ptp(heights)].transpose(1, 0, 2)

    def crossings(x: float) -> Array:
        """The waterline's points at `x`, from port to starboard: each pair bounds a stretch of lid."""
        cut = (first[:, 0] < x) != (second[:, 0] < x)
        start, step = first[cut], (second - first)[cut]
        y = np.sort(start[:, 1] + step[:, 1] * (x - start[:, 0]) / step[:, 0])[::-1]
        # A half hull is open along the centreline.
        y = np.append(y, 0) if len(y) % 2 else y
        return np.column_stack([np.full_like(y, x), y, np.zeros_like(y)])

    strips = [np.empty((0, 4, 3))]
    if len(first):
        stern, bow = first[:, 0].min() + 1e-3 * side, first[:, 0].max() - 1e-3 * side
        for aft, fore in pairwise(map(crossings, np.linspace(stern, bow, _pieces(bow - stern, side) + 1))):
            # Where the waterline branches, as at a moonpool, one strip stays open.
            if len(aft) == len(fore):
                bounds = np.stack([aft, fore], axis=1)
                strips += [_strip(port, starboard, side)[:, ::-1] for port, starboard in bounds.reshape(-1, 2, 2, 3)]
    return np.concatenate(strips)


def _strip(start: Array, end: Array, side: float) -> Array:
    """A row of panels from the edge `start` (2, 3) to the edge `end`."""
    columns = _pieces(np.linalg.norm(end - start, axis=1).mean(), side)
    return grid_panels(np.linspace(start, end, columns + 1))


def _pieces(length: float, side: float) -> int:
    return max(1, round(length / side))


@dataclass(frozen=True)
class Hull:
    """Capytaine meshes, with the origin on the waterline above the centre of buoyancy."""

    wetted: Any
    lid: Any
    sides_alike: bool

    @property
    def draught(self) -> float:
        return -float(self.wetted.z_span[0])

    @property
    def surface(self) -> Surface:
        """In the order that the solver has the panels, which for a mirrored mesh is not that of the merged one."""
        merged = self.wetted.merged()
        panels = merged.vertices[merged.faces]
        return Surface.of(panels[KDTree(Surface.of(panels).centres).query(self.wetted.faces_centers)[1]])


def make_hull(capytaine: ModuleType, panels: Array, *, mirrored: list[int]) -> Hull:
    """A hull from the wetted panels on the positive side of each `mirrored` axis, 0 for x and 1 for y."""

    def whole(part: Array) -> Any:
        mesh = capytaine.Mesh.from_list_of_faces(part, auto_check=False)
        for axis in mirrored:
            mesh = capytaine.ReflectionSymmetricMesh(mesh, plane=_PLANES[axis])
        return mesh

    # A panel in a mirror plane, such as a skeg of no thickness, would coincide with its image.
    panels = panels[(panels[..., mirrored].max(axis=1) > 1e-6 * np.ptp(panels)).all(axis=1)]
    # Without a lid, the water that the equations put inside the hull resonates at "irregular" frequencies.
    lid = lid_panels(panels)
    return Hull(whole(flatten(panels)), whole(lid) if len(lid) else None, sides_alike=1 in mirrored)
