"""A hull's wetted panels, and their hydrostatics."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seastate_core.vessels.bem.panels import flatten, lid_panels
from seastate_core.vessels.vessel import WATER_DENSITY
from seastate_kernels.constants import GRAVITY

# Capytaine's name for the plane that mirrors x, and for the one that mirrors y.
_PLANES = ("yOz", "xOz")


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
    def mass(self) -> float:
        """Of the displaced water. With any other mass the hull would not follow a long wave."""
        return WATER_DENSITY * float(self.wetted.volume)

    @property
    def metacentre(self) -> float:
        """Height of the transverse metacentre above the waterline."""
        return float(self.stiffness(0)[3, 3]) / (self.mass * GRAVITY)

    def stiffness(self, height: float) -> NDArray[Any]:
        """The 6 by 6 restoring matrix, about a centre of gravity at `height` above the waterline.

        It sums pressure over the panels just as the wave forces do. The panels' error then cancels, and roll
        tends to the slope of a long wave even where the metacentric height is small.
        """
        centres, normals = self.wetted.faces_centers, self.wetted.faces_normals
        arms = np.cross(centres - (0, 0, height), normals)
        pushes = np.vstack([normals[:, 2], arms.T]) * self.wetted.faces_areas
        rises = np.column_stack([np.ones(len(centres)), centres[:, 1], -centres[:, 0]])
        matrix = np.zeros((6, 6))
        matrix[2:, 2:5] = -WATER_DENSITY * GRAVITY * pushes @ rises
        return matrix


def make_hull(capytaine: ModuleType, panels: NDArray[Any], *, mirrored: list[int]) -> Hull:
    """A hull from the wetted panels on the positive side of each `mirrored` axis, 0 for x and 1 for y."""

    def whole(part: NDArray[Any]) -> Any:
        mesh = capytaine.Mesh.from_list_of_faces(part, auto_check=False)
        for axis in mirrored:
            mesh = capytaine.ReflectionSymmetricMesh(mesh, plane=_PLANES[axis])
        return mesh

    # A panel in a mirror plane, such as a skeg of no thickness, would coincide with its image.
    panels = panels[(panels[..., mirrored].max(axis=1) > 1e-6 * np.ptp(panels)).all(axis=1)]
    # Without a lid, the water that the equations put inside the hull resonates at "irregular" frequencies.
    lid = lid_panels(panels)
    return Hull(whole(flatten(panels)), whole(lid) if len(lid) else None, sides_alike=1 in mirrored)
