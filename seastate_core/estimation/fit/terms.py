"""A cross-spectral matrix of three motions as nine real terms, and the linear maps between such matrices.

The terms are its diagonal, then the real and the imaginary parts of (0, 1), (0, 2) and (1, 2).
"""

import numpy as np

from seastate_kernels.jit import Array

FIRST, SECOND = np.array([0, 0, 1]), np.array([1, 2, 2])
POWERS, REAL, IMAGINARY = np.arange(3), np.arange(3, 6), np.arange(6, 9)
HEAVE, ROLL, PITCH = range(3)


def terms_of(matrices: Array) -> Array:
    cross = matrices[..., FIRST, SECOND]
    return np.concatenate([matrices[..., POWERS, POWERS].real, cross.real, cross.imag], axis=-1)


def _unit_matrices() -> Array:
    """The matrix (term, 3, 3) that each term stands for."""
    upper = np.zeros((9, 3, 3), complex)
    upper[POWERS, POWERS, POWERS], upper[REAL, FIRST, SECOND], upper[IMAGINARY, FIRST, SECOND] = 0.5, 1, 1j
    return np.asarray(upper + upper.conj().swapaxes(1, 2))


_UNITS = _unit_matrices()


def _sandwich(left: Array, right: Array) -> Array:
    """The map (..., 9, 9) from the terms of S to those of the Hermitian part of `left` S `right`*."""
    product = left[..., None, :, :] @ _UNITS @ right.conj().swapaxes(-1, -2)[..., None, :, :]
    return terms_of(product + product.conj().swapaxes(-1, -2)).swapaxes(-1, -2) / 2


# The same for real matrices, as weights on the products of their entries: (9 × 9, 9 × 9).
_ENTRIES = np.eye(9).reshape(9, 3, 3)
_REAL_SANDWICH = _sandwich(*np.broadcast_arrays(_ENTRIES[:, None], _ENTRIES)).reshape(81, 81)


def mixing(matrices: Array, matrix: Array) -> Array:
    """The map (9, 9) for motions that are mixed by a real `matrix` (3, 3), where the `matrices` are that matrix.

    Where they are its derivatives (..., 3, 3), it is half of the map's.
    """
    products = matrices.reshape(-1, 9, 1) * matrix.ravel()
    return np.asarray(products.reshape(-1, 81) @ _REAL_SANDWICH).reshape(*matrices.shape[:-2], 9, 9)


def scaling(gains: Array, powers: Array) -> Array:
    """The maps (band, 9, 9) for motions with these mean `gains` (band, 3), and these mean squared gains."""
    maps, cross = np.zeros((len(gains), 9, 9)), gains[:, FIRST] * gains[:, SECOND].conj()
    maps[:, POWERS, POWERS] = powers
    maps[:, REAL, REAL] = maps[:, IMAGINARY, IMAGINARY] = cross.real
    maps[:, IMAGINARY, REAL], maps[:, REAL, IMAGINARY] = cross.imag, -cross.imag
    return maps


# The derivatives (6, 9, 9) of the terms with each motion's log gain, and then with each one's phase.
GAIN_DERIVATIVES = 2 * _sandwich(np.array([np.diag(row) for row in [*np.eye(3), *1j * np.eye(3)]]), np.eye(3))
