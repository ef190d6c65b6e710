"""Reading measured and hindcast directional spectra, through wavespectra."""

import glob
import math
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.storage.reading import MEGABYTE, DataFile, read_lines, read_netcdf, readable_as
from seastate_kernels.jit import Array

MOST_VALUES = 200_000_000
_NDBC = (".data_spec", ".swdir", ".swdir2", ".swr1", ".swr2")
# wavespectra spreads each of NDBC's densities over this many directions.
_NDBC_DIRECTIONS = 36
# In hertz. Every Datawell spectrum ends here, and no ocean wave is as short as the second.
_DATAWELL_END, _HIGHEST = 0.58, 100
# A name that only this kind of NetCDF file has, and wavespectra's module for it.
_BY_VARIABLE = {"d2fd": "era5", "station": "ww3", "points": "ncswan", "spectral_wave_density": "ndbc", "efth": ""}


class SpectraFile(DataFile):
    @staticmethod
    def parts(path: Path) -> list[Path]:
        if path.suffix.lower() not in _NDBC:
            return [path]
        return [part for part in map(path.with_suffix, _NDBC) if part.is_file()]


def _require_values(path: Path, count: float) -> None:
    if not 0 <= count <= MOST_VALUES:
        raise InputError(f"{path}: has over {MOST_VALUES:,} values. Cut it to where the vessel works.")


def _unknown(path: Path) -> InputError:
    return InputError(f"{path}: is not a known file of spectra. Give one from ERA5, WAVEWATCH III, SWAN or NDBC.")


def _from_netcdf(path: Path) -> Any:
    dataset = read_netcdf(path, most_values=MOST_VALUES)
    kind = next((_BY_VARIABLE[name] for name in _BY_VARIABLE if name in {*dataset.variables, *dataset.dims}), None)
    if kind is None:
        raise _unknown(path)
    if kind == "ndbc":
        _require_values(path, math.prod(dataset.sizes.values()) * _NDBC_DIRECTIONS)
    return getattr(require(f"wavespectra.input.{kind}", extra="spectra"), f"from_{kind}")(dataset) if kind else dataset


def _text(path: Path) -> str:
    return "\n".join(read_lines(path, most_bytes=200 * MEGABYTE, most_lines=4_000_000, longest_line=50_000))


def _require_counts(path: Path, counts: list[float], most: int) -> None:
    """wavespectra makes room for whatever a header declares."""
    if not all(0 <= count <= most for count in counts):
        raise InputError(f"{path}: its header counts more than the file holds. It is cut short or edited.")


def _from_text(wavespectra: Any, path: Path) -> Any:
    suffix, text = path.suffix.lower(), _text(path)
    if suffix in _NDBC:
        parts = [path.with_suffix(each) for each in _NDBC]
        if missing := [part.name for part in parts if not part.is_file()]:
            raise InputError(f"{path}: directions need {', '.join(missing)} beside it.")
        _require_values(path, max(_text(part).count("(") for part in parts) * _NDBC_DIRECTIONS)
        return wavespectra.read_ndbc_ascii(list(map(str, parts)))
    if suffix == ".spt":
        _require_counts(path, [text.count("\n")], 1000)
        dataset = wavespectra.read_datawell([str(path)])
        if dataset.freq.max() < _DATAWELL_END:
            raise InputError(f"{path}: is cut short, before {_DATAWELL_END} Hz. Copy it again.")
        return dataset
    if suffix == ".dirspec":
        rows = [float(each) for each in re.findall(r"NUMBER OF FREQUENCIES[^=]{0,99}=(.*)", text)]
        steps = [float(each) for each in re.findall(r"DIRECTION SPACING[^=]{0,99}=(.*)", text)]
        _require_counts(path, [max(rows, default=0) * 360 / min(steps, default=360), *rows], len(text))
        return wavespectra.read_triaxys(glob.escape(str(path)))
    if text.lstrip().startswith("'WAVEWATCH"):
        return wavespectra.read_ww3_station(str(path))
    if not text.lstrip().startswith("SWAN"):
        raise _unknown(path)
    places, frequencies, directions, quantities = (
        max(map(float, re.findall(rf"(?m)^(?=.*(?:{word})).*\n.*?\b(\d+)\b", text)), default=0)
        for word in ("LONLAT|LOCATIONS", "[AR]FREQ", "[NC]DIR", "QUANT")
    )
    _require_counts(path, [places, frequencies, directions, quantities], text.count("\n"))
    _require_values(path, frequencies * directions * sum(map(text.count, ("FACTOR", "ZERO", "NODATA"))))
    dataset = wavespectra.read_swan(str(path))
    gaps = dataset.efth.isnull()
    if (gaps.any(("freq", "dir")) & ~gaps.all(("freq", "dir"))).any():
        raise InputError(f"{path}: a spectrum cannot be read, and may be cut short. Copy it again.")
    return dataset


def read_spectra(path: Path) -> tuple[Array, Array, Array]:
    """Frequencies in rad/s, compass directions that waves come from in radians, and densities per both.

    The densities are on (spectrum, frequency, direction), over all of the file's times and places.
    """
    wavespectra = require("wavespectra", extra="spectra")
    with readable_as("spectra", path, "Copy it again."), warnings.catch_warnings(action="ignore"):
        spectra = (_from_netcdf(path) if path.suffix.lower() == ".nc" else _from_text(wavespectra, path)).efth
        if spectra.sizes.get("dir", 1) < 4:
            raise InputError(f"{path}: has no directions. Give directional spectra.")
        density = np.asarray(spectra.transpose(..., "freq", "dir"), np.float32)
        density = density.reshape(-1, *density.shape[-2:]) * np.float32(180 / np.pi / (2 * np.pi))
        hertz, degrees = np.asarray(spectra["freq"], float), np.asarray(spectra["dir"], float)
    if not (np.unique(hertz).size > 1 and np.all((hertz >= 0) & (hertz < _HIGHEST)) and np.all(abs(degrees) <= 720)):
        raise InputError(f"{path}: its frequencies or directions are not those of waves. Check its axes and units.")
    return 2 * np.pi * hertz, np.radians(degrees), density
