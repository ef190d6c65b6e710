"""From a file or a data frame to its windows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seastate_core.logs.columns import recognise
from seastate_core.logs.frame import from_frame
from seastate_core.logs.options import LogOptions
from seastate_core.logs.table import read_table
from seastate_core.logs.window import Window
from seastate_core.logs.windows import windows
from seastate_core.outputs import PathLike
from seastate_core.quantities import MOTIONS


def read_windows(
    source: PathLike | pd.DataFrame, options: LogOptions, length: float | None, *, moored: bool
) -> Iterator[Window]:
    """Consecutive windows of `length` seconds, or the whole log. A leftover of five minutes or more is one too."""
    name, frame = (
        ("data frame", source) if isinstance(source, pd.DataFrame) else (str(source), read_table(Path(source)))
    )
    found = {column.channel for title in frame.columns if (column := recognise(str(title)))}
    present = tuple(motion for motion in MOTIONS if motion in found) or ("heave",)
    log = from_frame(frame, name, options, present, moored=moored)
    for each in windows(log, length):
        series, yaw = {}, None
        if each.motions:
            series = {motion: each.motions.series[MOTIONS.index(motion), 0].astype(float) for motion in present}
            if each.heading is not None:
                known = np.isfinite(log.channels["heading"])
                grid = each.start + np.arange(each.motions.series.shape[2]) / each.motions.rate
                yaw = np.interp(grid, log.time[known], np.unwrap(log.channels["heading"][known]))
        rate = each.motions.rate if each.motions else 0.0
        yield Window(
            name, each.start, each.end, log.origin, rate, series, yaw, log.heave_sign_known, 0.0, each.speed,
            each.heading, each.swing, each.flags,
        )  # fmt: skip
