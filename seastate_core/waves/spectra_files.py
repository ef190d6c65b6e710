"""Reading measured and hindcast directional spectra, through wavespectra."""

import glob
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_kernels.jit import Array

MOST_VALUES = 200_000_000
_NDBC = (".data_spec", ".swdir", ".swdir2", ".swr1", ".swr2")
_BY_SUFFIX = {".spt": "read_datawell", ".dirspec": "read_triaxys"}
_BY_FIRST_WORD = {b"SWAN": "read_swan", b"'WAVEWATCH": "read_ww3_station"}
# A name that only this kind of NetCDF file has.
_BY_VARIABLE = {
    "d2fd": "read_era5",
    "station": "read_ww3",
    "points": "read_ncswan",
    "spectral_wave_density": "read_ndbc",
    "efth": "read_wavespectra",
}


def _reader(path: Path) -> tuple[str | None, Any]:
    """The name of the wavespectra function that reads the file, and its argument."""
    suffix = path.suffix.lower()
    if suffix in _NDBC:
        parts = [path.with_suffix(each) for each in _NDBC]
        if missing := [part.name for part in parts if not part.is_file()]:
            raise InputError(f"{path}: directions need {', '.join(missing)} beside it.")
        return "read_ndbc_ascii", list(map(str, parts))
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix], glob.escape(str(path))
    with path.open("rb") as file:
        start = file.read(200)
    if suffix != ".nc":
        return _BY_FIRST_WORD.get((start.split() or [b""])[0]), str(path)
    import xarray as xr

    # Of the two engines, only SciPy's notices that a classic NetCDF file is cut short.
    engine = "scipy" if start.startswith((b"CDF\x01", b"CDF\x02")) else "netcdf4"
    with xr.open_dataset(path, engine=engine, decode_times=False) as dataset:
        reader = next(
            (_BY_VARIABLE[name] for name in _BY_VARIABLE if name in {*dataset.variables, *dataset.dims}), None
        )
    # In a list, a path is not taken for a pattern.
    return reader, str(path) if reader == "read_era5" else [str(path)]


def read_spectra(path: Path) -> tuple[Array, Array, Array]:
    """Frequencies in rad/s, compass directions that waves come from in radians, and densities per both.

    The densities are on (spectrum, frequency, direction), over all of the file's times and places.
    """
    wavespectra = require("wavespectra", extra="spectra")
    try:
        reader, argument = _reader(path)
        if reader is None:
            raise InputError(
                f"{path}: is not a known file of spectra. Give one from ERA5, WAVEWATCH III, SWAN or NDBC."
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            spectra = getattr(wavespectra, reader)(argument).efth
            if spectra.sizes.get("dir", 1) < 4:
                raise InputError(f"{path}: has no directions. Give directional spectra.")
            if spectra.size > MOST_VALUES:
                raise InputError(f"{path}: has over {MOST_VALUES:,} values. Cut it to where the vessel works.")
            density = np.asarray(spectra.transpose(..., "freq", "dir"), np.float32)
    except InputError:
        raise
    except Exception as error:
        # The readers fail in many ways on a damaged file.
        raise InputError(f"{path}: cannot be read as spectra, and may be cut short: {error}") from None
    density = density.reshape(-1, *density.shape[-2:]) * np.float32(180 / np.pi / (2 * np.pi))
    missing = np.isnan(density)
    if reader == "read_swan" and (broken := missing.any(axis=(1, 2)) & ~missing.all(axis=(1, 2))).any():
        raise InputError(f"{path}: spectrum {broken.argmax() + 1} cannot be read, and may be cut short.")
    return 2 * np.pi * np.asarray(spectra.freq, float), np.radians(np.asarray(spectra.dir, float)), density
