"""A user's mesh, checked against the vessel and made ready for the solver."""

import math
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from seastate_core.errors import InputError
from seastate_core.observer import Observer
from seastate_core.vessels.bem.hull import Hull, divide, make_hull
from seastate_core.vessels.bem.mesh_formats import read_mesh
from seastate_core.vessels.vessel import WATER_DENSITY, Vessel
from seastate_kernels.jit import Array

# Wide enough for an overall length against a wetted one, and for a mesh without appendages.
_SIZE_TOLERANCE = 0.15
_MASS_TOLERANCE = 0.1
# Panels that are much larger than those of an even mesh of this many are divided.
_EVEN_PANELS = 800
# The solver's matrices take about 2 GB for this many panels without symmetry.
_MOST_PANELS = 6000


def hull_from_file(capytaine: ModuleType, path: Path, vessel: Vessel, observer: Observer) -> Hull:
    """The wetted part of a mesh in metres, with the bow towards +x and the waterline at z = 0."""
    whole = read_mesh(capytaine, path)
    wetted = _wetted(whole, path)
    _check_size(wetted, path, vessel)
    _check_surface(wetted, path)
    _check_displacement(wetted, path, vessel, observer)

    centre = wetted.center_of_buoyancy * (1, 1, 0)
    # Clipping makes new corners along the diagonals of triangles, which a symmetric hull need not mirror.
    corners = whole.vertices[whole.vertices[:, 2] <= 0]
    middle = (wetted.vertices.min(axis=0) + wetted.vertices.max(axis=0)) / 2
    axes = [axis for axis in (0, 1) if _is_mirrored(corners - middle, wetted.volume, centre - middle, axis)]
    centre[axes] = middle[axes]
    part = wetted.translated(-centre)
    for axis in axes:
        part = part.clipped(origin=(0, 0, 0), normal=-np.eye(3)[axis])

    side = math.sqrt(wetted.faces_areas.sum() / _EVEN_PANELS)
    panels = np.concatenate([divide(panel, side) for panel in part.vertices[part.faces]])
    if len(panels) * 2 ** len(axes) > _MOST_PANELS:
        raise InputError(
            f"{path}: has {len(panels) * 2 ** len(axes)} wetted panels, and the solver takes {_MOST_PANELS}. "
            "Mesh the hull again with 1000 to 2000 panels of even size."
        )
    return make_hull(capytaine, panels, mirrored=axes)


def _wetted(mesh: Any, path: Path) -> Any:
    keel, top = mesh.z_span
    rounding = 2e-3 * (top - keel)
    if keel >= -rounding or top < -rounding:
        raise InputError(
            f"{path}: spans z = {keel:.4g} to {top:.4g}, so it does not cut the water. "
            "Move it so that the waterline is at z = 0, with z up."
        )
    wetted = mesh.immersed_part()
    # A deck at the waterline would close the hull, and cancel its waterplane.
    return wetted.extract_faces(np.flatnonzero(wetted.vertices[wetted.faces, 2].min(axis=1) < -rounding))


def _check_size(wetted: Any, path: Path, vessel: Vessel) -> None:
    assert vessel.length and vessel.breadth
    length, breadth, _ = np.ptp(wetted.vertices, axis=0)

    def fits(x: float, y: float) -> bool:
        return np.allclose((x, y), (vessel.length or 0, vessel.breadth or 0), rtol=_SIZE_TOLERANCE, atol=0)

    if fits(length, breadth):
        return
    scale = vessel.length / (length or math.inf)
    if fits(breadth, length):
        mend = "It lies along y: turn it so that the bow points towards +x"
    elif fits(length, 2 * breadth):
        mend = "It looks like half a hull, or has y up: give both sides, with z up"
    elif fits(scale * length, scale * breadth):
        mend = f"Its unit is not the metre: scale it by about {scale:.3g}"
    else:
        mend = "Give it in metres, with the bow towards +x, z up and the waterline at z = 0"
    raise InputError(
        f"{path}: is {length:.4g} by {breadth:.4g} under water (x by y), and {vessel.name} is "
        f"{vessel.length:g} by {vessel.breadth:g} m. {mend}."
    )


def _check_surface(wetted: Any, path: Path) -> None:
    # Gauss's theorem gives the volume once along each axis. Only a closed, consistent surface makes them agree.
    volumes = np.array(wetted.translated(-wetted.vertices.mean(axis=0) * (1, 1, 0)).volumes)
    if np.ptp(volumes) > 0.03 * np.abs(volumes).max() or not volumes.any():
        raise InputError(
            f"{path}: has holes under water, or panels whose normals point inwards. "
            "Close the hull, and make every normal point into the water."
        )
    if volumes.mean() < 0:
        raise InputError(f"{path}: its normals point into the hull. Flip them to point into the water.")


def _check_displacement(wetted: Any, path: Path, vessel: Vessel, observer: Observer) -> None:
    mass = WATER_DENSITY * wetted.volume
    comparison = (
        f"{path}: displaces {mass:,.0f} kg at a draught of {-wetted.z_span[0]:.3g} m, "
        f"and {vessel.name} {vessel.displacement:,.0f} kg at {vessel.draught:g} m."
    )
    mismatch = abs(mass / vessel.displacement - 1)
    if mismatch > _MASS_TOLERANCE:
        raise InputError(f"{comparison} Put the mesh's waterline at z = 0, or correct the vessel's mass.")
    if mismatch > 0.02:
        observer.note(f"{comparison} The mesh's displacement is used.")


def _is_mirrored(corners: Array, volume: float, buoyancy: Array, axis: int) -> bool:
    """Whether corners and the centre of buoyancy are their own images in the plane across `axis`."""
    tolerance = 2e-3 * volume ** (1 / 3)
    images = corners * np.where(np.arange(3) == axis, -1, 1)
    return bool(max(abs(buoyancy[axis]), np.max(KDTree(corners).query(images)[0])) < tolerance)
