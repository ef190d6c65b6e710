"""Results as xarray, and as NetCDF with CF names."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from seastate_core.errors import InputError
from seastate_core.estimation.results.result import DETAILS, NUMBERS, SUFFIXES, Result, as_frame, dates, times
from seastate_core.estimation.results.spectrum import DIRECTIONS, FREQUENCIES, Sensed, Spectrum
from seastate_core.quantities import ESTIMATES, MOTIONS
from seastate_core.storage.outputs import staged

_PERIOD = "mean_period_from_variance_spectral_density_{}_frequency_moment"
_OF_ANY_WAVES = {
    "hs": "significant_height",
    "tp": "period_at_variance_spectral_density_maximum",
    "direction": "from_direction",
}
_STANDARD_NAMES = {
    **{
        prefix + name: f"sea_surface_{prefix}wave_{standard}"
        for prefix in ("", "swell_", "wind_")
        for name, standard in _OF_ANY_WAVES.items()
    },
    "t1": f"sea_surface_wave_{_PERIOD.format('first')}",
    "tz": f"sea_surface_wave_{_PERIOD.format('second')}",
    "spread": "sea_surface_wave_directional_spread",
    "hmax": "sea_surface_wave_maximum_height",
    "true_wind_speed": "wind_speed",
    "true_wind_direction": "wind_from_direction",
    "efth": "sea_surface_wave_directional_variance_spectral_density",
    "freq": "sea_surface_wave_frequency",
    "dir": "sea_surface_wave_from_direction",
}
_DENSITY = "m2 s degree-1"
Variables = dict[str, tuple[Any, ...]]


def _spectra(results: Sequence[Result]) -> Variables:
    compass, bow = np.full((2, len(results), len(FREQUENCIES), len(DIRECTIONS)), np.nan, np.float32)
    for place, result in enumerate(results):
        if result.spectrum:
            compass[place] = result.spectrum.on_compass()
        if result.spectrum and "wave_heading" in result.answer:
            bow[place] = result.spectrum.coming_from(0)
    even = "It is even round the compass in a window whose direction is withheld."
    return {
        "efth": (
            ("window", "freq", "dir"),
            compass,
            {"units": _DENSITY, "long_name": "wave spectrum", "comment": even},
        ),
        "efth_bow": (
            ("window", "freq", "bearing"),
            bow,
            {"units": _DENSITY, "long_name": "wave spectrum round the bow"},
        ),
        "freq": ("freq", FREQUENCIES, {"units": "Hz"}),
        "dir": ("dir", DIRECTIONS, {"units": "degree", "long_name": "compass direction that the waves come from"}),
        "bearing": ("bearing", DIRECTIONS, {"units": "degree", "long_name": "the same, clockwise from the bow"}),
    }


def _sensed(results: Sequence[Result]) -> Variables:
    nothing = Sensed(np.full(len(FREQUENCIES), np.nan, np.float32), np.full(3, np.nan), False, None)
    unfelt, gains, solved, depth = zip(
        *(each.spectrum.sensed if each.spectrum else nothing for each in results), strict=True
    )
    about = {"units": "1", "long_name": "measured motion over that which the response gives in this sea"}
    return {
        "unfelt": (("window", "freq"), np.array(unfelt), {"units": "1", "long_name": "share that is extrapolated"}),
        "solved_hull": ("window", np.array(solved), {"long_name": "whether a stand-in took the ship's place"}),
        "fitted_depth": (
            "window",
            np.array(depth, float),
            {"units": "m", "long_name": "depth in the fit, unless deep"},
        ),
    } | {f"{name}_gain": ("window", np.array(gains)[:, row], about) for row, name in enumerate(MOTIONS)}


def last_result(dataset: xr.Dataset) -> Result:
    """The numbers and the spectrum of a dataset's last window, or of the one that has been selected."""
    # The results of earlier versions have fewer details.
    if not NUMBERS.keys() - DETAILS.keys() <= dataset.keys():
        raise InputError("Give what `seastate.estimate` returns, or one of the results of `seastate.watch`.")
    one = dataset.isel(dict.fromkeys(dataset.hs.dims, -1))
    known = {name: float(one[name]) for name in NUMBERS if name in one and one[name].notnull()}
    answer = {
        name: (known[name], float(one[name + SUFFIXES[1]]), float(one[name + SUFFIXES[2]]))
        for name in ESTIMATES
        if name in known
    }
    spectrum = None
    if "efth" in one and one.efth.notnull().all():
        gains = np.array([one[f"{name}_gain"] for name in MOTIONS])
        depth = float(one.fitted_depth) if one.fitted_depth.notnull() else None
        if "shaped_hull" in one:
            # Results of format version 1 may have gains over a fitted formula, which mean nothing for a solved hull.
            one, gains = one.rename(shaped_hull="solved_hull"), np.where(one.shaped_hull.values, 1, gains)
        sensed = Sensed(one.unfelt.values, gains, bool(one.solved_hull), depth)
        # To a vessel that heads north, a wave heading is a direction reflected.
        compass = Spectrum(one.efth.values, None, "direction" in answer, sensed)
        spectrum = replace(compass, density=compass.coming_from(0), heading=0.0)
    return Result("", 0, 0, [], answer, {name: known[name] for name in DETAILS if name in known}, spectrum)


def as_dataset(results: Sequence[Result]) -> xr.Dataset:
    """On the dimension `window`. A withheld number is NaN. If any log has dates, `time` is each window's start."""
    variables: Variables = {"window": ("window", np.arange(len(results)))}
    for name, column in as_frame(results).items():
        variables[str(name)] = "window", column.to_numpy(), NUMBERS[name]._asdict() if name in NUMBERS else {}
    if any(result.spectrum for result in results):
        variables |= _spectra(results) | _sensed(results)
    # Adding them one by one would take longer than fitting a window.
    dataset = xr.Dataset(variables)
    if (starts := dates([each.start for each in results])).notna().any():
        dataset.coords["time"] = "window", starts, {"standard_name": "time", "long_name": "start of the window"}
    for name in _STANDARD_NAMES.keys() & dataset.variables.keys():
        dataset[name].attrs["standard_name"] = _STANDARD_NAMES[name]
    return dataset


def write_netcdf(results: Sequence[Result], path: Path, *, overwrite: bool, source: str) -> None:
    """With `time`, each window's start, in place of `window`. wavespectra opens it."""
    starts, ends = times([each.start for each in results]), times([each.end for each in results])
    dataset = (
        as_dataset(results).drop_vars(["window", "start", "end", "time"], errors="ignore").rename_dims(window="time")
    )
    # pandas 3 has a type of its own for text, which NetCDF lacks.
    texts = {name: ("time", np.array(dataset[name].values.tolist(), str)) for name in ("file", "flags")}
    about = {"standard_name": "time"} if isinstance(starts, pd.DatetimeIndex) else {"units": "s"}
    dataset = dataset.assign(texts | {"end": ("time", ends.values, about | {"long_name": "end of the window"})})
    dataset = dataset.assign_coords(time=("time", starts.values, about | {"long_name": "start of the window"}))
    dataset.attrs = {"Conventions": "CF-1.11", "title": "Sea state from a vessel's motions", "source": source}
    # Writing the file itself, the library would not tell a full disk from a fault of its own.
    content = dataset.to_netcdf(engine="netcdf4", encoding={name: {"_FillValue": None} for name in dataset.coords})
    with staged(path, overwrite=overwrite) as draft:
        draft.write_bytes(content)
