"""Datawell Waverider .raw files: status, heave, north and west, in centimetres."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples, signed
from seastate_core.logs.tables.cells import coerced, parse_rows
from seastate_core.storage.opening import Lines, blocks, open_log

_RATE = 1.28


def read_datawell(path: Path, options: LogOptions) -> Iterator[Samples]:
    named = re.search(r"(\d{4}-\d\d-\d\d)T(\d\d)h(\d\d)(Z?)", path.name)
    start = pd.to_datetime(f"{named[1]} {named[2]}:{named[3]}", utc=True, errors="coerce") if named else pd.NaT
    lines, line = Lines(), 0
    with open_log(path) as file:
        for text in map(lines.feed, blocks(file)):
            frame = parse_rows(text, 4, range(4), line=line)
            line += text.count(b"\n")
            status, heave, north, west = (coerced(frame[place]) for place in range(4))
            metres = np.where(status == 0, 0.01, np.nan)
            time = frame.index.to_numpy(float) / (options.rate or _RATE)
            channels = {"heave": heave * metres, "north": north * metres, "east": -west * metres}
            if named and isinstance(start, pd.Timestamp):
                samples = Samples(time + start.timestamp(), channels, "utc" if named[4] else "local")
            else:
                samples = Samples(time, channels)
            yield signed(samples, options, {"heave": "up"}, path)
