"""Series in NetCDF, with their units in CF attributes."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd

from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import BATCH, WIND, Samples, no_motion, shown
from seastate_core.logs.tables.columns import identify
from seastate_core.logs.tables.frames import read_frames
from seastate_core.storage.opening import check_unpacked
from seastate_core.storage.reading import readable_as


def _title(name: str, variable: Any, options: LogOptions) -> str | None:
    """The name, with as much of the unit and sign as can be understood. None if it is no channel."""
    units, sign = (str(getattr(variable, key, "")) for key in ("units", "positive"))
    plain = identify(name, options)
    titles = (
        [name] if plain and plain.rank < 0 and plain.scale else [f"{name} [{units} {sign}]", f"{name} [{units}]", name]
    )
    return next((title for title in titles if identify(title, options)), None)


def _is_wind(title: str, options: LogOptions) -> bool:
    return (column := identify(title, options)) is not None and column.channel in WIND


def _values(variable: Any, rows: slice, axis: int | None) -> Any:
    values = np.ma.filled(np.ma.asarray(variable[rows] if axis is None else variable[rows, axis]).astype(float), np.nan)
    if since := re.fullmatch(r"(\w+) since (.+)", str(getattr(variable, "units", "")).strip(), re.IGNORECASE):
        # CF times are in UTC unless they say otherwise.
        start = pd.to_datetime(since[2], utc=True).timestamp()
        return start + values * (pd.Timedelta(1, since[1].lower()) / pd.Timedelta(seconds=1))  # type: ignore[arg-type]
    return values


def _bytes(variable: Any) -> int:
    """What it unpacks to. A chunk is unpacked whole, and may be larger than what was written."""
    chunk = variable.chunking()
    shape = map(max, variable.shape, chunk) if isinstance(chunk, list) else variable.shape
    return math.prod(map(int, [*shape, np.dtype(variable.dtype).itemsize]))


def _frames(path: Path, options: LogOptions) -> Iterator[pd.DataFrame]:
    # The library would take a relative path that starts with "http:" for an address.
    with readable_as("NetCDF", path), netCDF4.Dataset(path.resolve()) as file:
        columns: dict[str, tuple[Any, int | None]] = {}
        for name, variable in file.variables.items():
            if variable.ndim == 1 and " since " in str(getattr(variable, "units", "")).lower():
                columns[f"epoch{' ' * len(columns)} [s]"] = (variable, None)
            elif variable.ndim == 1 or variable.shape[1:] == (3,):
                parts = {name: None} if variable.ndim == 1 else {f"{name}_{axis}": n for n, axis in enumerate("xyz")}
                for part, axis in parts.items():
                    if np.dtype(variable.dtype).kind in "fiu" and (title := _title(part, variable, options)):
                        columns[title] = (variable, axis)
        needed = {title: variable for title, (variable, _) in columns.items() if not _is_wind(title, options)}
        if not any(not title.startswith("epoch ") for title in needed):
            raise no_motion(path, f"the variables {shown(file.variables)}")
        along = Counter(variable.dimensions[0] for variable in needed.values()).most_common(1)[0][0]
        columns = {title: each for title, each in columns.items() if title in needed or each[0].dimensions[0] == along}
        check_unpacked(sum(_bytes(variable) for variable, _ in columns.values()), path)
        for first in range(0, max(len(file.dimensions[along]), 1), BATCH):
            rows = slice(first, first + BATCH)
            yield pd.DataFrame(
                {
                    title: _values(each, rows, axis)
                    for title, (each, axis) in columns.items()
                    if each.dimensions[0] == along
                }
            )


def read_netcdf(path: Path, options: LogOptions) -> Iterator[Samples]:
    return read_frames(path, _frames(path, options), options)
