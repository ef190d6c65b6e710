"""Estimating the sea state from logs."""

import warnings
from collections.abc import Mapping, Sequence

import xarray as xr

from seastate_core.arguments import refuses_lists
from seastate_core.estimation.outcomes import LogLike, estimate_logs
from seastate_core.estimation.results.dataset import as_dataset
from seastate_core.observer import SILENT, Observer
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.vessel import Vessel


@refuses_lists
def estimate(
    logs: LogLike | Sequence[LogLike],
    *,
    vessel: Vessel | PathLike | None = None,
    model: PathLike | None = None,
    window: float | str | None = None,
    depth: float | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
    heave: str | None = None,
    pitch: str | None = None,
    roll: str | None = None,
    angles: str | None = None,
    speed: float | str | None = None,
    rate: float | None = None,
    declination: float | None = None,
    columns: Mapping[str, str] | Sequence[str] = (),
    spectra: bool = True,
    scheduler: str | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> xr.Dataset:
    """The sea state on the dimension `window`, with a `time` if the log has dates. NaN is withheld; `flags` says why.

    Args:
        logs: A file, a folder or a data frame, or a list of them. Each that cannot be read gives a warning.
        window: In s, or as "20min" or "all". The default is 20 minutes, or more if a model needs it.
        vessel, model: A vessel to fit by physics, or a trained model. The default is the work folder's newest model.
        depth, position, roll_damping: For the fit: in m; in m forward, to port and up; as a share of critical damping.
        heave, pitch, roll: Positive "up" or "down"; "bow-up" or "bow-down"; "starboard-down" or "port-down".
        angles, declination: "deg" or "rad", for angles that name no unit; degrees east, to make a heading true.
        speed, rate: In place of the log's: in m/s, or as "5kn"; in Hz.
        columns: Channels and their titles, as in `{"roll": "Phi [deg]"}`.
        spectra, scheduler: Whether the fit gives the spectrum `efth`; a Dask scheduler's address, or "local".
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    _, results, faults = estimate_logs(**locals())
    for fault in faults:
        warnings.warn(fault, stacklevel=3)
    return as_dataset(results).assign_attrs({"unreadable": "\n".join(faults)} if faults else {})
