"""Reading measured and hindcast spectra, whatever their format."""

import warnings
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.storage.reading import DataFile, readable_as
from seastate_core.waves.formats import datawell, ndbc, netcdf, swan, triaxys, wavewatch
from seastate_core.waves.formats.spectra import Spectra, unknown_file
from seastate_core.waves.formats.text import filled_lines, plain_name
from seastate_kernels.jit import Array

# In hertz. No ocean wave is as short as this.
_HIGHEST = 100
_FEWEST_DIRECTIONS = 4
_BY_SUFFIX = {".spt": datawell.read, ".dirspec": triaxys.read, ".nondirspec": triaxys.read}
_BY_FIRST_WORD = {"SWAN": swan.read, "'WAVEWATCH": wavewatch.read}


class SpectraFile(DataFile):
    @staticmethod
    def parts(path: Path) -> list[Path]:
        return [file for file in ndbc.files_of(path) if file] or [path]


def _read(path: Path) -> Spectra:
    if path.suffix.lower() in (".nc", ".nc4"):
        return netcdf.read(path)
    lines = filled_lines(path)
    if read := _BY_SUFFIX.get(Path(plain_name(path)).suffix) or _BY_FIRST_WORD.get(lines[0].split()[0]):
        return read(path, lines)
    if ndbc.files_of(path) or ndbc.is_header(lines[0]):
        return ndbc.read(path)
    raise unknown_file(path)


def _round_the_compass(spectra: Spectra) -> Spectra:
    """With an empty direction beyond each side of a sector, so that its outer ones keep their widths."""
    degrees = np.unique(spectra.degrees.round(4) % 360)
    steps = np.diff(degrees, append=degrees[0] + 360)
    gap = steps.argmax()
    before, after = steps[gap - 1], steps[(gap + 1) % len(steps)]
    if steps[gap] < 1.9 * np.delete(steps, gap).max():
        return spectra
    empty = [degrees[gap] + before, degrees[gap] + steps[gap] - after]
    density = np.pad(spectra.density, ((0, 0), (0, 0), (0, 2)))
    return Spectra(spectra.hertz, np.append(spectra.degrees, empty), density)


def read_spectra(path: Path) -> tuple[Array, Array, Array]:
    """Frequencies in rad/s, compass directions that waves come from in radians, and densities per both.

    The densities are on (spectrum, frequency, direction), over all of the file's times and places.
    """
    with readable_as("spectra", path, "Copy it again."), warnings.catch_warnings(action="ignore"):
        hertz, degrees, density = _read(path)
        hertz, degrees = np.asarray(hertz, float), np.asarray(degrees, float)
        density = np.asarray(density, np.float32)
        density *= np.float32(180 / np.pi / (2 * np.pi))
    if not (np.unique(hertz).size > 1 and np.all((hertz >= 0) & (hertz < _HIGHEST)) and np.all(abs(degrees) <= 720)):
        raise InputError(f"{path}: its frequencies or directions are not those of waves. Check its axes and units.")
    if np.unique(degrees.round(4) % 360).size < _FEWEST_DIRECTIONS:
        raise InputError(f"{path}: has under {_FEWEST_DIRECTIONS} directions. Export all of them.")
    if np.ptp(degrees) <= 2 * np.pi:
        raise InputError(f'{path}: its directions span only {np.ptp(degrees):.2g}°. Set their units to "radian".')
    hertz, degrees, density = _round_the_compass(Spectra(hertz, degrees, density))
    return 2 * np.pi * hertz, np.radians(degrees), density
