"""The water's forces on a hull, one frequency at a time."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any
from zipfile import BadZipFile

import numpy as np

from seastate_core.errors import InputError
from seastate_core.extras import quiet, require
from seastate_core.vessels.bem.hull import Hull
from seastate_core.vessels.vessel import WATER_DENSITY
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# Capytaine warns below 8.
_RADII_PER_WAVELENGTH = 10
# Wavenumber times depth: the least that Capytaine solves, with a margin.
_SHALLOWEST = 0.15
# Wavenumber times clearance under the keel: beyond it the bed has no effect, and deep water solves faster.
_DEEP = 4


@contextmanager
def quiet_capytaine() -> Iterator[ModuleType]:
    """The module, with its logging off until the block ends."""
    # On import, Capytaine makes the root logger print unless that has a handler already.
    placeholder = logging.NullHandler()
    logging.root.addHandler(placeholder)
    try:
        with quiet("capytaine"):
            with cache_errors():
                capytaine = require("capytaine", extra="bem")
            yield capytaine
    finally:
        logging.root.removeHandler(placeholder)


def forget_matrices() -> None:
    """Capytaine 3 keeps a symmetric hull's last 128 matrices, which is gigabytes."""
    matrices = require("capytaine.tools.block_circulant_matrices", extra="bem")
    with suppress(AttributeError):
        matrices.NestedBlockCirculantMatrix.to_BlockCirculantMatrix.cache_clear()


@contextmanager
def cache_errors() -> Iterator[None]:
    """Capytaine makes a cache folder on import, and keeps there a table that an interrupted run can cut short."""
    try:
        yield
    except (OSError, BadZipFile) as error:
        raise InputError(
            f"Capytaine cannot use its cache ({error}). Delete the capytaine folder in your cache folder, "
            "or set CAPYTAINE_CACHE_DIR to a folder that you can write to."
        ) from None


class Water:
    """Capytaine's solver for one hull. Forces and rotations are about the hull's origin, with exp(−iωt)."""

    def __init__(self, capytaine: ModuleType, hull: Hull, *, depth: float, place: object) -> None:
        self._capytaine, self._depth, self._place = capytaine, depth, place
        self._clearance = depth - hull.draught
        dofs = capytaine.rigid_body_dofs(rotation_center=(0, 0, 0))
        self._body = capytaine.FloatingBody(hull.wetted, dofs, lid_mesh=hull.lid)
        with cache_errors():
            self._solver = capytaine.BEMSolver()
        # The band of frequencies, in rad/s, that the depth allows and the panels resolve.
        self.lowest = self._frequency(_SHALLOWEST / depth) if math.isfinite(depth) else 0.0
        self.highest = self._frequency(math.tau / (_RADII_PER_WAVELENGTH * hull.wetted.faces_radiuses.max()))

    def radiation(self, omega: float) -> tuple[Array, Array]:
        """Added mass and damping, each on (force, motion)."""
        forget_matrices()
        results = [self._solve(self._capytaine.RadiationProblem, omega, radiating_dof=dof) for dof in self._body.dofs]
        return (
            np.transpose([list(result.added_mass.values()) for result in results]),
            np.transpose([list(result.radiation_damping.values()) for result in results]),
        )

    def excitation(self, omega: float, headings: Array) -> Array:
        """The complex force of a wave of unit amplitude, on (heading, force)."""
        results = [self._solve(self._capytaine.DiffractionProblem, omega, wave_direction=h) for h in headings]
        return np.array([[row["Froude_Krylov_force"] + row["diffraction_force"] for row in r.records] for r in results])

    def _frequency(self, wavenumber: float) -> float:
        return math.sqrt(GRAVITY * wavenumber * math.tanh(wavenumber * self._depth))

    def _solve(self, kind: Any, omega: float, **case: object) -> Any:
        depth = math.inf if omega**2 / GRAVITY * self._clearance > _DEEP else self._depth
        problem = kind(body=self._body, omega=omega, water_depth=depth, rho=WATER_DENSITY, g=GRAVITY, **case)
        try:
            return self._solver.solve(problem, keep_details=False, _check_wavelength=False)
        except self._capytaine.green_functions.abstract_green_function.GreenFunctionEvaluationError:
            raise InputError(
                f"{self._place}: Capytaine finds no solution at {omega:.4g} rad/s. "
                "Remove any overlapping panels, or solve at other frequencies or another depth."
            ) from None
