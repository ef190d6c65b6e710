"""Datawell's `.spt`: twelve lines about the buoy, then each band's relative density, direction and spread."""

from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.waves.formats.spectra import Spectra
from seastate_core.waves.formats.spreading import from_moments, r1_of_spread
from seastate_core.waves.formats.text import numbers
from seastate_kernels.jit import Array

_HEADER_LINES = 12
# The line that gives the peak density, in m²/Hz.
_PEAK_LINE = 3
# In hertz. Every Datawell spectrum reaches this.
_END = 0.58


def _table(path: Path, lines: list[str]) -> Array:
    """Frequency, density, direction, spread, skewness and kurtosis, with NaN for an empty field."""
    rows = [" ".join(field.strip() or "nan" for field in line.strip(" \t").split(",")) for line in lines]
    return numbers(path, rows, 6)


def read(path: Path, lines: list[str]) -> Spectra:
    header = numbers(path, [line.rstrip(", ") for line in lines[:_HEADER_LINES]], 1)
    hertz, relative, direction, spread = _table(path, lines[_HEADER_LINES:]).T[:4]
    if hertz.max() < _END:
        raise InputError(f"{path}: is cut short, before {_END} Hz. Copy it again.")
    direction = np.where(abs(direction) <= 360, direction, np.nan)
    return from_moments(path, hertz, relative[None] * header[_PEAK_LINE], alpha1=direction, r1=r1_of_spread(spread))
