"""The Cramér–Rao bound of the Whittle likelihood, for one short-crested JONSWAP system and a vessel at rest."""

from collections.abc import Mapping

import numpy as np

from seastate_core.datasets.source import Source
from seastate_core.quantities import MOTIONS
from seastate_core.vessels.responses.base import Response
from seastate_kernels import waves
from seastate_kernels.jit import Array

PARAMETERS = ("hs", "omega_p", "wave_heading", "spread")
_FREQUENCIES, _HEADINGS = 240, np.radians(np.arange(2.5, 360, 5))
_STEP = 1e-3


def _cross_spectra(source: Source, omega: Array, products: Array, values: Array) -> Array:
    """On (record, frequency, motion, motion), from `values` on (parameter, record)."""
    hs, omega_p, heading, spread = values
    table, moments = np.zeros((len(hs), waves.COLUMNS)), np.empty((len(hs), 3))
    table[:, [waves.GAMMA, waves.TAIL, waves.DEPTH]] = source.sea.gamma[0], source.sea.tail[0], np.inf
    table[:, waves.OMEGA_P] = omega_p
    waves.shape_moments(table, moments)
    table[:, waves.LEVEL] = (hs / 4) ** 2 / (moments[:, 0] * omega_p)
    density = np.zeros((len(hs), len(omega)))
    waves.add_density(table[:, None], np.tile(omega, (len(hs), 1)), density)
    # The spread of cos^2s is the root of 2 / (s + 1).
    power = 2 / np.radians(spread[:, None]) ** 2 - 1
    shares = np.cos((_HEADINGS - np.radians(heading[:, None])) / 2) ** 2
    shares = shares**power / (shares**power).sum(axis=1, keepdims=True)
    return np.asarray(density[..., None, None] * np.tensordot(shares, products, axes=1))


def variances(source: Source, response: Response, labels: Mapping[str, Array], floor: float) -> dict[str, Array]:
    """The least variance of any unbiased estimate of each record's `PARAMETERS`, all four being unknown.

    The records have no noise, so the bound would draw on ordinates that no spectrum can resolve. White noise at the
    share `floor` of each motion's highest ordinate stands for that limit.
    """
    assert source.sea.band
    edges = np.linspace(source.sea.band.low, source.sea.band.high, _FREQUENCIES + 1)
    omega, values = (edges[1:] + edges[:-1]) / 2, np.stack([labels[name].astype(float) for name in PARAMETERS])
    motions = response.at(omega=omega, wave_heading=_HEADINGS[:, None], speed=0)
    raos = np.stack([motions[name].astype(complex) for name in MOTIONS], axis=-1)
    products = raos[..., None] * raos[..., None, :].conj()

    spectra = _cross_spectra(source, omega, products, values)
    inverse = np.linalg.inv(spectra + floor * spectra.real.max(axis=1, keepdims=True) * np.eye(3))
    jacobian = []
    for change in _STEP * np.diag([1, 1, 50, 50])[..., None]:
        above, below = (_cross_spectra(source, omega, products, values + side * change) for side in (1, -1))
        jacobian.append(inverse @ (above - below) / (2 * change.sum()))
    ordinates = source.sea.duration * (edges[1] - edges[0]) / (2 * np.pi)
    information = ordinates * np.einsum("arfij,brfji->rab", jacobian, jacobian).real
    return dict(zip(PARAMETERS, np.diagonal(np.linalg.inv(information), axis1=1, axis2=2).T, strict=True))
