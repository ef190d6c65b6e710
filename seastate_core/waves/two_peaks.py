"""Spectra of two systems that follow from one height and period. Each gives (hs, ωp, γ, tail) for both."""

import numpy as np

from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

Parameters = tuple[Array, Array, Array | float, Array | float]


def torsethaugen(hs: Array, omega_p: Array) -> tuple[Parameters, Parameters]:
    """The simplified Torsethaugen spectrum: a wind sea with some swell, or a swell with some wind sea."""
    tp, developed = 2 * np.pi / omega_p, 6.6 * np.cbrt(hs)
    windy = tp <= developed
    young = np.clip((developed - tp) / (developed - 2 * np.sqrt(hs)), 0, 1)
    old = np.clip((tp - developed) / (25 - developed), 0, 1)
    share = np.where(windy, 0.7 + 0.3 * np.exp(-((young / 0.5) ** 2)), 0.6 + 0.4 * np.exp(-((old / 0.3) ** 2)))
    steepness = 2 * np.pi * np.where(windy, share * hs / tp**2, hs / developed**2) / GRAVITY
    gamma = np.maximum(35 * steepness ** (6 / 7) * (1 + 6 * old), 1)
    rest = np.sqrt(np.maximum(1 - share**2, 0)) * hs
    other_tp = np.where(windy, developed + 2, np.maximum(6.6 * np.cbrt(rest), 1))
    return (share * hs, omega_p, gamma, 4.0), (rest, 2 * np.pi / other_tp, 1.0, 4.0)


def ochi_hubble(hs: Array) -> tuple[Parameters, Parameters]:
    """The most probable member of Ochi and Hubble's family. A system of shape λ has γ = 1 and a tail of 4λ + 1."""
    low, high = np.array([0.84, 0.54]) / np.hypot(0.84, 0.54)
    return (
        (low * hs, 0.70 * np.exp(-0.046 * hs), 1.0, 4 * 3.0 + 1),
        (high * hs, 1.15 * np.exp(-0.039 * hs), 1.0, 4 * 1.54 * np.exp(-0.062 * hs) + 1),
    )
