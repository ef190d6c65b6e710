"""What every reader gives, and the rules that all of them follow."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_kernels.jit import Array

MOST_VALUES = 200_000_000
# A missing band counts as empty where its neighbours are below this share of the peak density.
_NEGLIGIBLE = 0.05


class Spectra(NamedTuple):
    """Densities in m²/Hz/degree on (spectrum, frequency, direction), at compass directions that waves come from."""

    hertz: Array
    degrees: Array
    density: Array


def require_values(path: Path, count: float) -> None:
    if not 0 <= count <= MOST_VALUES:
        raise InputError(f"{path}: has over {MOST_VALUES:,} values. Cut it to where the vessel works.")


def unknown_file(path: Path) -> InputError:
    return InputError(
        f"{path}: is not a known file of spectra. Give one from ERA5, WAVEWATCH III, SWAN, NDBC, Datawell or TRIAXYS."
    )


def has_gap(path: Path, density: Array) -> Array:
    """Which spectra lack so much that their Hs is unknown. `density` is (spectrum, frequency), NaN where missing."""
    missing = np.isnan(density)
    known = np.where(missing, 0, density)
    high = known > _NEGLIGIBLE * known.max(axis=1, keepdims=True, initial=0)
    gaps = missing.all(axis=1) | (missing[:, 1:] & high[:, :-1] | missing[:, :-1] & high[:, 1:]).any(axis=1)
    if gaps.all():
        raise InputError(f"{path}: has no whole spectrum: densities are missing. Give another time or place.")
    return np.asarray(gaps)
