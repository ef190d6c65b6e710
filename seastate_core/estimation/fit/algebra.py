"""Positive definite matrices of a hundred or two rows. At that size, SciPy's checks would cost as much as LAPACK."""

import numpy as np
from scipy.linalg import lapack

from seastate_kernels.jit import Array


class Factored:
    """A matrix by its Cholesky factor. Raises `LinAlgError` if it is not positive definite."""

    def __init__(self, matrix: Array) -> None:
        self._lower, failed = lapack.dpotrf(matrix.T, lower=True)
        if failed:
            # Beliefs are differences of large matrices, and rounding can leave one a little short of definite.
            self._lower, failed = lapack.dpotrf(plus_diagonal(matrix, 1e-4 * np.abs(matrix).sum(axis=1)).T, lower=True)
        if failed or not np.isfinite(self._lower.diagonal()).all():
            raise np.linalg.LinAlgError

    @property
    def log_determinant(self) -> float:
        return float(2 * np.log(self._lower.diagonal()).sum())

    def solve(self, right: Array) -> Array:
        return np.asarray(lapack.dpotrs(self._lower, right, lower=True)[0])

    def whiten(self, right: Array) -> Array:
        """W, such that Wᵀ W is `right`ᵀ times the inverse times `right`."""
        return np.asarray(lapack.dtrtrs(self._lower, right, lower=True)[0])

    def inverse_root(self) -> Array:
        """W, such that Wᵀ W is the inverse. Each row is one independent error."""
        return np.asarray(lapack.dtrtri(self._lower, lower=True)[0])


def plus_diagonal(matrix: Array, diagonal: Array) -> Array:
    total = matrix.astype(float)
    total.flat[:: len(total) + 1] += diagonal
    return total


def column_squares(matrix: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", matrix, matrix))
