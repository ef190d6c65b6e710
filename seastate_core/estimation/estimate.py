"""Estimating the sea state in every window of some logs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from seastate_core.errors import InputError
from seastate_core.estimation.checks import shortest_window
from seastate_core.estimation.trained import estimate_window
from seastate_core.learning.card import Card
from seastate_core.learning.model import find_model
from seastate_core.logs.frame import from_frame
from seastate_core.logs.log import Log, LogOptions
from seastate_core.logs.table import read_table
from seastate_core.logs.windows import SHORTEST_WINDOW, windows
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike
from seastate_core.quantities import ESTIMATES, QUANTITIES, parse_duration, parse_speed

LogLike = PathLike | pd.DataFrame
_WINDOW = 1200.0
SUFFIXES = ("", "_low", "_high")


def _read(log: LogLike, options: LogOptions, card: Card) -> Log:
    if isinstance(log, pd.DataFrame):
        dated = (
            log.reset_index(names="datetime", allow_duplicates=True) if isinstance(log.index, pd.DatetimeIndex) else log
        )
        name, frame = "data frame", dated.reset_index(drop=dated.index.name is None)
    else:
        name, frame = str(log), read_table(Path(log))
    return from_frame(frame, name, options, card.motions, moored=card.source.vessel.moored)


def _moment(log: Log, seconds: float) -> float | str:
    if log.origin is None:
        return round(seconds, 3)
    return (log.origin + pd.Timedelta(seconds=seconds)).round("ms").isoformat().replace("+00:00", "Z")


def estimate(
    logs: LogLike | Sequence[LogLike],
    *,
    model: PathLike | None = None,
    window: float | str | None = None,
    heave: str | None = None,
    pitch: str | None = None,
    angles: str | None = None,
    speed: float | str | None = None,
    rate: float | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> xr.Dataset:
    """The sea state in each window, on the dimension `window`. A withheld number is NaN, and `flags` says why.

    `window` is in seconds, or text such as "20min" or "all". It defaults to 20 minutes, or more if the model needs it.
    """
    given = {"heave": heave, "pitch": pitch, "angles": angles, "rate": rate}
    options = LogOptions.parse(given | {"speed": None if speed is None else parse_speed(speed)}, "Options")
    seconds = None if window is None or str(window).lower() == "all" else parse_duration(window)
    if seconds is not None and not seconds >= SHORTEST_WINDOW:
        raise InputError(f"A window of {seconds:g} s is too short. Give five minutes or more, as in --window 20min.")
    logs = [logs] if isinstance(logs, str) or not isinstance(logs, Sequence) else logs
    if not logs:
        raise InputError("There are no logs to estimate from.")
    trained = find_model(model, workdir, observer)
    if window is None:
        seconds = max(_WINDOW, shortest_window(trained.card))
    rows: list[dict[str, Any]] = []
    for done, source in enumerate(logs):
        log = _read(source, options, trained.card)
        for each in windows(log, seconds):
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
    for name in ESTIMATES:
        for end in SUFFIXES:
            result[name + end].attrs = QUANTITIES[name]._asdict()
    return result
