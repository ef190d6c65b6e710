"""Estimating the sea state in every window of some logs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from seastate_core.errors import InputError
from seastate_core.estimation.trained import estimate_window
from seastate_core.learning.model import find_model
from seastate_core.logs.frame import from_frame
from seastate_core.logs.log import Log, LogOptions
from seastate_core.logs.table import read_table
from seastate_core.logs.windows import SHORTEST_WINDOW, windows
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike
from seastate_core.quantities import ESTIMATES, QUANTITIES

LogLike = PathLike | pd.DataFrame
SUFFIXES = ("", "_low", "_high")


def _read(log: LogLike, options: LogOptions, motions: tuple[str, ...]) -> Log:
    if not isinstance(log, pd.DataFrame):
        return from_frame(read_table(Path(log)), str(log), options, motions)
    if isinstance(log.index, pd.DatetimeIndex):
        log = log.reset_index(names="datetime", allow_duplicates=True)
    return from_frame(log.reset_index(drop=log.index.name is None), "data frame", options, motions)


def _moment(log: Log, seconds: float) -> float | str:
    if log.origin is None:
        return round(seconds, 3)
    return (log.origin + pd.Timedelta(seconds=seconds)).round("ms").isoformat().replace("+00:00", "Z")


def estimate(
    logs: LogLike | Sequence[LogLike],
    *,
    model: PathLike | None = None,
    window: float | None = 1200.0,
    heave: str | None = None,
    angles: str | None = None,
    speed: float | None = None,
    rate: float | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> xr.Dataset:
    """The sea state in each `window` of so many seconds (None is a whole log), on the dimension `window`.

    A withheld number is NaN, and `flags` says why, one reason a line.
    """
    options = LogOptions.parse({"heave": heave, "angles": angles, "speed": speed, "rate": rate}, "Options")
    if window is not None and not window >= SHORTEST_WINDOW:
        raise InputError(f"A window of {window:g} s is too short. Give five minutes or more, as in --window 20min.")
    trained = find_model(model, workdir, observer)
    logs = [logs] if isinstance(logs, str) or not isinstance(logs, Sequence) else logs
    rows: list[dict[str, Any]] = []
    for done, source in enumerate(logs):
        log = _read(source, options, trained.card.motions)
        for each in windows(log, window):
            answer, flags = estimate_window(trained, each, heave_sign_known=log.heave_sign_known)
            row: dict[str, Any] = {
                "file": log.name,
                "start": _moment(log, each.start),
                "end": _moment(log, each.end),
            }
            for name in ESTIMATES:
                row |= {name + end: value for end, value in zip(SUFFIXES, answer.get(name, [np.nan] * 3), strict=True)}
            rows.append(row | {"flags": "\n".join(map(str, flags))})
        observer.progress("Estimating", done + 1, len(logs))
    result: xr.Dataset = pd.DataFrame(rows).rename_axis("window").to_xarray()
    for name in ESTIMATES if rows else ():
        for end in SUFFIXES:
            result[name + end].attrs = QUANTITIES[name]._asdict()
    return result
