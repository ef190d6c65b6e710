"""From the cells of a sea to the terms of the forces on the hull, band by band, and the derivatives of that."""

from functools import cache

import numpy as np

from seastate_core.estimation.fit.bands import DISPLACEMENT
from seastate_core.estimation.fit.forces import error_factors
from seastate_core.estimation.fit.hull import HEADING_POWERS
from seastate_core.estimation.fit.sea import FittedSea
from seastate_core.estimation.fit.transfer import STEP, Transfer
from seastate_core.vessels.tables.resonances import Oscillator
from seastate_kernels import binning
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.vectors import LANES

# A wave is felt if it gives this share of its own height or slope.
_FAINT = 0.2


class Passage:
    """For some `parameters` of the vessel. `forces` are each leg's, with the response's errors."""

    def __init__(self, transfer: Transfer, parameters: Array, *, faster: float = 0.0) -> None:
        self.transfer, self.parameters, self.courses = transfer, parameters, transfer.courses(parameters, faster)
        values, shapes = transfer.hull.values(parameters), transfer.heading_shapes if transfer.hull.is_large else []
        self._factors = [error_factors(values["errors"], transfer.bumps, each) for each in shapes]
        self._stretch = float(values["stretch"][0])
        self.forces = self._stretched(self._stretch)
        self._products = self._products_of(self.forces)

    def _stretched(self, stretch: float) -> list[Array]:
        if not self._factors:
            return [course.forces for course in self.courses]
        pairs = zip(self.courses, self._factors, strict=True)
        return [(course.forces + np.float32(stretch) * course.stretching) * factors for course, factors in pairs]

    def _products_of(self, forces: list[Array]) -> list[Array]:
        return [binning.products(each, self.transfer.coarseness**2) for each in forces]

    def sums(
        self, seas: Array, sources: Array, weights: Array, *, products: list[Array] | None = None,
        shaped: int | None = None,
    ) -> Array:  # fmt: skip
        """The terms (row, 9, sum) that one of the `seas`, its source, gives when it is weighted by frequency.

        The seas are followed by the one that is `shaped`, weighted by each of the errors' shapes in heading.
        """
        transfer = self.transfer
        out = np.zeros((len(self.courses), len(transfer.bands.edges) - 1, len(sources), LANES), np.float32)
        for index, (course, yawing) in enumerate(zip(self.courses, transfer.yawing, strict=True)):
            met = seas if yawing is None else seas @ yawing
            if shaped is not None:
                met = np.concatenate([met, met[shaped] * transfer.heading_shapes[index][:, None]])
            binning.add_seas(*course.reach, (products or self._products)[index], met, sources, weights, out[index])
        return out.reshape(-1, len(sources), LANES)[..., :9].swapaxes(1, 2)

    def terms(self, cells: Array, products: list[Array] | None = None) -> Array:
        """Those (row, 9) that a sea gives."""
        weights = np.ones((len(cells), 1), np.float32)
        return self.sums(cells[None], np.zeros(1, int), weights, products=products)[..., 0].astype(float)

    def sea_jacobian(self, sea: FittedSea) -> Array:
        """Of the terms (row, 9, parameter)."""
        return self.sums(sea.changes, sea.sources, sea.weights)

    def jacobian(self, sea: FittedSea) -> tuple[Array, Array]:
        """The same, and the terms of the sea weighted by each shape of error, of which an error scales one motion's."""
        bumps, count = self.transfer.bumps, len(HEADING_POWERS)
        sources = np.append(sea.sources, np.repeat(len(sea.changes) + np.arange(count), len(bumps)))
        weights = np.hstack([sea.weights, *[bumps.T] * count])
        found = self.sums(sea.changes, sources, weights, shaped=sea.whole if len(bumps) else None)
        return found[..., : len(sea.sources)], found[..., len(sea.sources) :]

    def stretch_jacobian(self, cells: Array) -> Array:
        """Of the terms (row, 9) that a sea gives, with the logarithm of the hull's length."""
        # They are quadratic in it, so a central difference of any size is exact.
        longer, shorter = (self._products_of(self._stretched(self._stretch + step)) for step in (0.5, -0.5))
        return self.terms(cells, [first - second for first, second in zip(longer, shorter, strict=True)])

    def moving_jacobian(self, cells: Array, terms: Array) -> Array:
        """Of the `terms` that a sea gives (row, 9, parameter), with each of the transfer's `moving` parameters."""
        transfer, parameters = self.transfer, self.parameters
        # Both parts of a current act through the speed. Stepped apart, rounding would seem to show a cross current.
        by_speed = cache(lambda: (Passage(transfer, parameters, faster=STEP).terms(cells) - terms) / STEP)
        jacobian = np.empty((*terms.shape, len(transfer.moving)))
        for column, place in enumerate(transfer.moving):
            stepped = parameters + STEP * (np.arange(len(parameters)) == place)
            if place == transfer.hull.layout["depth"].start:
                change = Passage(transfer, stepped).terms(cells) - terms
            else:
                gained = transfer.speeds(stepped) - transfer.speeds(parameters)
                change = by_speed() * np.repeat(gained, len(terms) // len(gained))[:, None]
            jacobian[..., column] = change / STEP
        return jacobian

    def _over_cells(self, by_row: Array) -> Array:
        """Each cell's sum (frequency, heading) of a value for each row, weighted by the cell's share in that row."""
        transfer, total = self.transfer, np.zeros(self.forces[0].shape[1:])
        by_leg = (by_row * transfer.bands.widths).reshape(len(self.courses), -1)
        for course, values, yawing in zip(self.courses, by_leg, transfer.yawing, strict=True):
            first, starts, shares = course.reach
            cells = np.repeat(np.arange(first.size), np.diff(starts))
            bands = first[cells] + np.arange(cells.size) - starts[cells]
            met = np.bincount(cells, shares * values[bands], first.size).reshape(total.shape)
            total += met if yawing is None else met @ yawing.T
        return total

    def felt(self, resonance: Oscillator) -> Array:
        """The share (frequency, heading) of each cell that lies in the bands and moves the hull measurably."""
        bands, omega = self.transfer.bands, self.transfer.grid.omega
        slope = 1 if bands.names == DISPLACEMENT else omega[:, None] ** 2 / GRAVITY
        heave, roll, pitch = np.tensordot(bands.shares, np.abs(self.forces) ** 2, 1) * bands.present[:, None, None]
        inside = self._over_cells(np.ones(len(bands.counts)))
        rolling = roll * self._over_cells(np.abs(resonance.impedance(bands.centres)) ** -2.0)
        power = np.maximum(heave * inside, (rolling + pitch * inside) / slope**2)
        return np.asarray(np.minimum(power / _FAINT**2, inside).clip(0, 1))
