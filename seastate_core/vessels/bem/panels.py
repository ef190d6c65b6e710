"""Making and mending panels: arrays (n, 4, 3) of corners, in which a triangle repeats one."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray


def grid_panels(points: NDArray[Any]) -> NDArray[Any]:
    """Panels between points (i, j, 3). Their normals point along i × j."""
    corners = (points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:])
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def flatten(panels: NDArray[Any]) -> NDArray[Any]:
    """Wetted panels, each pressed onto its mean plane, without those that have next to no area.

    Capytaine splits a twisted panel and its mirror image along different diagonals, and the hull would then
    yaw in head seas.
    """
    vectors = _area_vectors(panels)
    areas = np.linalg.norm(vectors, axis=1)
    # Where a flat end meets a flat bottom, a grid collapses into the edge between them.
    kept = areas > 1e-3 * areas.mean()
    panels, normals = panels[kept], (vectors[kept] / areas[kept, None])[:, None]
    offsets = ((panels - panels.mean(axis=1, keepdims=True)) * normals).sum(axis=2, keepdims=True)
    return np.asarray(np.minimum(panels - offsets * normals, (np.inf, np.inf, 0)))


def divide(panel: NDArray[Any], side: float) -> NDArray[Any]:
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


def lid_panels(panels: NDArray[Any]) -> NDArray[Any]:
    """Panels that face down and fill the waterline of a hull, or of its port half.

    Capytaine's own `generate_lid` leaves about half of a box open.
    """
    side = 2 * math.sqrt(np.linalg.norm(_area_vectors(panels), axis=1).mean())
    edges = np.stack([panels, np.roll(panels, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    heights = edges[..., 2]
    first, second = edges[heights.min(axis=1) > heights.max() - 1e-4 * np.ptp(heights)].transpose(1, 0, 2)

    def crossings(x: float) -> NDArray[Any]:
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


def _area_vectors(panels: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.cross(panels[:, 2] - panels[:, 0], panels[:, 3] - panels[:, 1]) / 2)


def _strip(start: NDArray[Any], end: NDArray[Any], side: float) -> NDArray[Any]:
    """A row of panels from the edge `start` (2, 3) to the edge `end`."""
    columns = _pieces(np.linalg.norm(end - start, axis=1).mean(), side)
    return grid_panels(np.linspace(start, end, columns + 1))


def _pieces(length: float, side: float) -> int:
    return max(1, round(length / side))
