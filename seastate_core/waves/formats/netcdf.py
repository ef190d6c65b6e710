"""NetCDF from ERA5, WAVEWATCH III, SWAN, NDBC and wavespectra.

A variable's `units` and `standard_name` decide how it is read. Its format's custom stands in where it has none.
"""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seastate_core.errors import InputError
from seastate_core.storage.reading import read_netcdf
from seastate_core.waves.formats import ndbc
from seastate_core.waves.formats.spectra import MOST_VALUES, Spectra, has_gap, unknown_file
from seastate_core.waves.formats.spreading import from_moments, r1_of_spread
from seastate_core.waves.formats.units import as_density, in_degrees, is_angular, is_logarithm
from seastate_kernels.jit import Array

if TYPE_CHECKING:
    import xarray as xr

_DENSITIES = ("d2fd", "efth", "spectral_wave_density", "density", "energy_1d", "ef")
_FREQUENCIES = ("freq", "frequency", "frequencyNumber", "f", "omega")
_DIRECTIONS = ("dir", "direction", "directionNumber")
_NDBC_MOMENTS = ("mean_wave_dir", "principal_wave_dir", "wave_spectrum_r1", "wave_spectrum_r2")
# Each band's mean direction and its spread, as wavespectra, WAVEWATCH III and SWAN name them.
_MEAN_DIRECTIONS = ("dmf", "th1m", "theta_1d")
_SPREADS = ("dsprf", "sth1m", "spread_1d")
# ERA5 numbers its frequencies from the first, in Hz, by this ratio.
_ERA5_FIRST, _ERA5_RATIO = 0.03453, 1.1


def _units(variable: "xr.DataArray", default: str = "") -> str:
    return str(variable.attrs.get("units", "")).strip() or default


def _goes_to(variable: "xr.DataArray", *, default: bool) -> bool:
    name = str(variable.attrs.get("standard_name", "")).replace(" ", "_")
    return "_to_direction" in name or (default and "_from_direction" not in name)


def _degrees(path: Path, variable: "xr.DataArray", default: str = "degree") -> Array:
    return in_degrees(np.asarray(variable, float), _units(variable, default), f'{path}: "{variable.name}"')


def _axis(path: Path, density: "xr.DataArray", names: tuple[str, ...]) -> "xr.DataArray | None":
    name = next((name for name in names if name in density.dims), None)
    if name and name not in density.coords and density.sizes[name] > 1:
        raise InputError(f'{path}: the dimension "{name}" has no values. Export it with its coordinates.')
    return density[name] if name else None


def _frequencies(path: Path, axis: "xr.DataArray") -> tuple[Array, bool]:
    """In hertz, and whether the file has them in rad/s."""
    angular = is_angular(_units(axis, "rad/s" if axis.name == "omega" else "Hz"), f'{path}: "{axis.name}"')
    return np.asarray(axis, float) / (2 * np.pi if angular else 1), angular


def _is_numbered(axis: "xr.DataArray", most: int) -> bool:
    return bool(np.isin(axis, np.arange(1, most + 1)).all())


def _era5(path: Path, density: "xr.DataArray", frequency: "xr.DataArray", direction: "xr.DataArray") -> Spectra:
    """ERA5 stores logarithms, though its `units` do not say so. A missing value is zero."""
    hertz, angular = _ERA5_FIRST * _ERA5_RATIO ** (frequency.values - 1.0), False
    if not _is_numbered(frequency, 100):
        hertz, angular = _frequencies(path, frequency)
    # ERA5 has 24 directions, and ECMWF's forecasts have 36. A file may hold only some of them.
    degrees = (direction.values - 0.5) * (15 if direction.max() <= 24 else 10)
    if not _is_numbered(direction, 36):
        degrees = _degrees(path, direction)
    values, units = density.values, _units(density, "m2 s rad-1")
    # Every real spectrum has densities below 1. With no negative value, the logarithm has been undone.
    if not is_logarithm(units) and (values < 0).any():
        units = f"log10({units})"
    values = as_density(values, units, f'{path}: "d2fd"', directional=True, angular_axis=angular)
    degrees = degrees + 180 * _goes_to(direction, default=True)
    return Spectra(hertz, degrees, values.reshape(-1, *values.shape[-2:]))


def _directional(path: Path, density: "xr.DataArray", frequency: "xr.DataArray", direction: "xr.DataArray") -> Spectra:
    hertz, angular = _frequencies(path, frequency)
    from_swan, from_wavespectra = density.name == "density", direction.name == "dir"
    degrees = _degrees(path, direction, "radian" if from_swan else "degree")
    if _goes_to(direction, default=not (from_swan or from_wavespectra)):
        # SWAN gives this name to Cartesian directions, which run anticlockwise from east.
        degrees = 270 - degrees if from_swan else degrees + 180
    units = _units(density, "m2 s degree-1" if from_wavespectra else "m2 s rad-1")
    values = as_density(density.values, units, f'{path}: "{density.name}"', directional=True, angular_axis=angular)
    values = values.reshape(-1, *values.shape[-2:])
    if np.isnan(values[..., 0]).any():
        values[has_gap(path, np.fmax.reduce(values, axis=2))] = 0
    return Spectra(hertz, degrees, values)


def _by_band(path: Path, dataset: "xr.Dataset", density: "xr.DataArray", frequency: "xr.DataArray") -> Spectra:
    """Spectra over frequency alone, with whatever directional moments stand beside them."""

    def table(names: tuple[str, ...], *, angle: bool) -> Array:
        name = next((name for name in names if name in dataset), None)
        if name is None:
            return np.full((density.size // frequency.size, frequency.size), np.nan)
        variable = dataset[name].broadcast_like(density).transpose(*density.dims)
        values = _degrees(path, variable) + 180 * _goes_to(variable, default=False) if angle else variable.values
        return values.reshape(-1, frequency.size)

    hertz, angular = _frequencies(path, frequency)
    values, units = density.values.reshape(-1, frequency.size), _units(density, "m2 s")
    from_ndbc = density.name == "spectral_wave_density"
    # wavespectra's readers leave these units on a buoy's spectra that they have not spread over directions.
    if units == "m2 s degree-1" and ("dir" in density.dims or "dmf" in dataset):
        units = "m2 s"
    values = ndbc.without_missing(values) if from_ndbc else values
    values = as_density(values, units, f'{path}: "{density.name}"', directional=False, angular_axis=angular)
    if from_ndbc:
        moments = [table((name,), angle=name.endswith("dir")) for name in _NDBC_MOMENTS]
        return ndbc.from_parameters(path, hertz, values, moments)
    direction, spread = table(_MEAN_DIRECTIONS, angle=True), table(_SPREADS, angle=True)
    if str(dataset.attrs.get("Directional_convention")).lower() == "cartesian":
        direction = 270 - direction
    return from_moments(path, hertz, values, alpha1=direction, r1=r1_of_spread(spread))


def read(path: Path) -> Spectra:
    dataset = read_netcdf(path, most_values=MOST_VALUES)
    name = next((name for name in _DENSITIES if name in dataset), None)
    frequency = _axis(path, dataset[name], _FREQUENCIES) if name else None
    if name is None or frequency is None:
        raise unknown_file(path)
    density = dataset[name]
    # SWAN packs each spectrum into integers, with a scale of its own.
    if f"scale_{name}" in dataset:
        density = (density * dataset[f"scale_{name}"]).rename(name).assign_attrs(density.attrs)
    direction = _axis(path, density, _DIRECTIONS)
    if direction is None or direction.size == 1:
        if others := [dim for dim in density.dims if density.sizes[dim] > 1 and re.search("dir|theta|angle", str(dim))]:
            raise InputError(f'{path}: the dimension "{others[0]}" is not known. Rename it "direction".')
        return _by_band(path, dataset, density.transpose(..., frequency.name), frequency)
    density = density.transpose(..., frequency.name, direction.name)
    return (_era5 if name == "d2fd" else _directional)(path, density, frequency, direction)
