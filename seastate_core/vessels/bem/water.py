"""The flow round a hull, from Capytaine."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import ModuleType
from zipfile import BadZipFile

import numpy as np

from seastate_core.compute.parallel import spans
from seastate_core.errors import InputError
from seastate_core.extras import quiet, require
from seastate_core.observer import SILENT, Observer
from seastate_core.vessels.bem.hull import Hull
from seastate_core.vessels.hulls.hydrodynamics import Hydrodynamics
from seastate_core.vessels.tables.refining import subdivided
from seastate_core.vessels.vessel import WATER_DENSITY
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# Capytaine warns below 8.
_RADII_PER_WAVELENGTH = 10
# Wavenumber times depth: the least that Capytaine solves, with a margin.
_SHALLOWEST = 0.15
# Wavenumber times clearance under the keel: beyond it the bed has no effect, and deep water solves faster.
_DEEP = 4
_PANELS_AT_ONCE = 200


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
    """Capytaine's solver for one hull."""

    def __init__(self, capytaine: ModuleType, hull: Hull, *, depth: float, place: object) -> None:
        self._capytaine, self._depth, self._place = capytaine, depth, place
        self._surface, self._draught = hull.surface, hull.draught
        self._body = capytaine.FloatingBody(hull.wetted, lid_mesh=hull.lid)
        chunks = spans(0, len(self._surface.areas), _PANELS_AT_ONCE)
        slopes = sum(self._surface.slope_pushes(slice(each.start, each.stop)) for each in chunks)
        # By reciprocity, the weights of an integral of any potential are the velocities whose potential gives it.
        self._velocities = np.vstack([self._surface.pushes, slopes]) / self._surface.areas
        with cache_errors():
            self._solver = capytaine.BEMSolver()
        # The band of frequencies, in rad/s, that the depth allows and the panels resolve.
        self.lowest = self._frequency(_SHALLOWEST / depth) if math.isfinite(depth) else 0.0
        self.highest = self._frequency(math.tau / (_RADII_PER_WAVELENGTH * hull.wetted.faces_radiuses.max()))

    def hydrodynamics(self, omega: Sequence[float], observer: Observer = SILENT) -> Hydrodynamics:
        """From the flow at two or more ascending frequencies."""
        potentials = []
        for frequency in omega:
            forget_matrices()
            # Capytaine's time factor is exp(−iωt).
            potentials.append(
                [self._potential(frequency, each).conj() * self._surface.areas for each in self._velocities]
            )
            observer.progress("Solving the hull", len(potentials), len(omega))
        fine, between = subdivided(np.array(omega), np.array(potentials, np.complex64), np.full(len(omega) - 1, 3))
        return Hydrodynamics(
            hull=self._surface, omega=fine, potentials=between,
            draught=self._draught, depth=self._depth if math.isfinite(self._depth) else None,
        )  # fmt: skip

    def _frequency(self, wavenumber: float) -> float:
        return math.sqrt(GRAVITY * wavenumber * math.tanh(wavenumber * self._depth))

    def _potential(self, omega: float, velocity: Array) -> Array:
        """On the wetted panels, where the water has this normal `velocity`."""
        depth = math.inf if omega**2 / GRAVITY * (self._depth - self._draught) > _DEEP else self._depth
        condition = np.zeros(len(wetted := self._body.hull_mask), complex)
        condition[wetted] = velocity
        problem = self._capytaine.bem.problems_and_results.LinearPotentialFlowProblem(
            body=self._body, omega=omega, water_depth=depth, rho=WATER_DENSITY, g=GRAVITY, boundary_condition=condition
        )
        try:
            return np.asarray(self._solver.solve(problem, _check_wavelength=False).potential[wetted], np.complex64)
        except self._capytaine.green_functions.abstract_green_function.GreenFunctionEvaluationError:
            raise InputError(
                f"{self._place}: Capytaine finds no solution at {omega:.4g} rad/s. "
                "Remove any overlapping panels, or solve at other frequencies or another depth."
            ) from None
