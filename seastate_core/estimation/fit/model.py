"""One window's likelihood: its expected cross-spectra, and their derivatives with every parameter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.coupling import Coupling
from seastate_core.estimation.fit.hull import CURVES
from seastate_core.estimation.fit.noise import Noise
from seastate_core.estimation.fit.parameters import Layout
from seastate_core.estimation.fit.passage import Passage
from seastate_core.estimation.fit.sea import OCTAVES, SHAPES, FittedSea
from seastate_core.estimation.fit.terms import GAIN_DERIVATIVES
from seastate_core.estimation.fit.transfer import Transfer
from seastate_kernels import whittle
from seastate_kernels.jit import Array

# A band with less than this share of the variance counts as empty when seas are compared.
_EMPTY = 0.003
_BY_GAIN = GAIN_DERIVATIVES.swapaxes(0, 1).reshape(9, -1).astype(np.float32)


def likelihood(transfer: Transfer, expected: Array) -> tuple[float, Array, Array]:
    """The negative log-likelihood of the bands, and the whitening and the residuals of `whittle.whiten`."""
    bands = transfer.bands
    whitening, residual = np.empty((len(expected), 9, 9)), np.empty(expected.shape)
    cost = whittle.whiten(expected + bands.floor, bands.terms + bands.floor, bands.counts, whitening, residual)
    return cost, whitening, residual


class Model:
    """For a sea of so many `systems`. The parameters before the `vessel`'s belong to this window alone."""

    def __init__(self, transfer: Transfer, noise: Noise, systems: int) -> None:
        self.transfer, self.noise = transfer, noise
        sizes = {"systems": 6 * systems, "shapes": SHAPES.size, "noise": len(noise.atoms)}
        self.layout = Layout(sizes | {"vessel": transfer.hull.layout.size})
        self.sea_block = slice(0, self.layout["shapes"].stop)

    def at(self, parameters: Array, same_vessel: "State | None" = None) -> "State":
        own = {name: parameters[block] for name, block in self.layout.items()}
        sea = FittedSea(self.transfer.grid, own["systems"].reshape(-1, 6), own["shapes"])
        passage = same_vessel.passage if same_vessel else Passage(self.transfer, own["vessel"])
        coupling = same_vessel.coupling if same_vessel else Coupling(self.transfer, own["vessel"])
        forces = passage.terms(sea.cells)
        waves, noise = coupling.logged(forces), self.noise.terms(own["noise"])
        cost, whitening, residual = likelihood(self.transfer, waves + noise)
        return State(self, parameters, sea, passage, coupling, forces, waves, noise, cost, whitening, residual)


@dataclass(frozen=True)
class State:
    """The model at some `parameters`. `forces`, `waves` and `noise` are terms (row, 9). The last two are as logged."""

    model: Model
    parameters: Array
    sea: FittedSea
    passage: Passage
    coupling: Coupling
    forces: Array
    waves: Array
    noise: Array
    cost: float
    whitening: Array
    residual: Array

    def block(self, name: str) -> Array:
        return self.parameters[self.model.layout[name]]

    def jacobian(self, *, of_vessel: bool) -> Array:
        """The whitened derivatives (row × 9, parameter) of the expected terms. They may end before the vessel's."""
        model, rows = self.model, len(self.forces)
        jacobian = np.empty((rows, 9, model.layout.size if of_vessel else model.layout["vessel"].start), np.float32)
        whitening, through = self.whitening.astype(np.float32), (self.whitening @ self.coupling.maps).astype(np.float32)
        of_sea, weighted = self.passage.jacobian(self.sea) if of_vessel else (self.passage.sea_jacobian(self.sea), None)
        np.matmul(through, of_sea, out=jacobian[..., model.sea_block])
        jacobian[..., model.layout["noise"]] = model.noise.jacobian(self.block("noise"), whitening)
        if weighted is not None:
            self._fill_vessel(jacobian[..., model.layout["vessel"]], through, weighted)
        return jacobian.reshape(9 * rows, -1)

    def _fill_vessel(self, jacobian: Array, through: Array, weighted: Array) -> None:
        transfer, cells, rows = self.model.transfer, self.sea.cells, len(self.forces)
        layout, mounting = (
            transfer.hull.layout,
            slice(transfer.hull.layout["place"].start, transfer.hull.layout["turn"].stop),
        )
        jacobian[..., : layout[CURVES[-1]].stop] = through @ self.coupling.gains_jacobian(self.forces).astype(
            np.float32
        )
        jacobian[..., layout["errors"].stop :] = 0
        if weighted.size:
            by_gain = (through.reshape(-1, 9) @ _BY_GAIN).reshape(rows, -1, 9)
            jacobian[..., layout["errors"]] = (by_gain @ weighted).reshape(rows, 9, -1)
            jacobian[..., layout["stretch"]] = through @ self.passage.stretch_jacobian(cells)[..., None]
        jacobian[..., mounting] = self.whitening @ self.coupling.mounting_jacobian(self.forces)
        jacobian *= transfer.hull.deviations.astype(np.float32)
        if len(transfer.moving):
            jacobian[..., transfer.moving] = through @ self.passage.moving_jacobian(cells, self.forces)

    @cached_property
    def heading(self) -> float:
        """Of the bow on the compass, in radians."""
        transfer = self.model.transfer
        return transfer.observation.heading + transfer.leeway(self.block("vessel"))

    @cached_property
    def _octave_arrows(self) -> tuple[Array, Array]:
        variance, cos, sin = self.sea.octaves
        level = variance + _EMPTY * variance.sum()
        return level, (cos + 1j * sin) * np.exp(-1j * self.heading) / level

    @cached_property
    def shared(self) -> Array:
        """What this window has in common with its neighbours: the sea in earth axes, and then the vessel.

        The sea is the logarithm of each broad band's variance, and the two parts of its first moment in direction.
        """
        level, arrows = self._octave_arrows
        return np.concatenate([np.log(level), arrows.real, arrows.imag, self.block("vessel")])

    def shared_jacobian(self) -> Array:
        """The derivatives (3 × octave, parameter) of the sea's part of `shared`."""
        (level, arrows), (variance, cos, sin) = self._octave_arrows, self.sea.octaves_jacobian
        layout, jacobian = self.model.layout, np.zeros((3, OCTAVES, self.model.layout.size))
        logs = (variance + _EMPTY * variance.sum(axis=0)) / level[:, None]
        of_sea = (cos + 1j * sin) * np.exp(-1j * self.heading) / level[:, None] - arrows[:, None] * logs
        jacobian[..., self.model.sea_block] = logs, of_sea.real, of_sea.imag
        if (leeway := self.model.transfer.leeway_gradient(self.block("vessel"))).any():
            jacobian[1:, :, layout["vessel"]] = np.outer(arrows.imag, leeway), np.outer(-arrows.real, leeway)
        return jacobian.reshape(3 * OCTAVES, -1)
