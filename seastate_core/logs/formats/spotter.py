"""Sofar Spotter FLT files: uptime, epoch time, and east, north and up in millimetres."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples, signed
from seastate_core.logs.tables.cells import coerced, parse_rows
from seastate_core.storage.opening import Lines, blocks, head_of, open_log

_HEADER = re.compile(rb"([^,\r\n]*,){2}\W*outx[^,]*,\W*outy[^,]*,\W*outz")


def read_spotter(path: Path, options: LogOptions) -> Iterator[Samples]:
    if not _HEADER.match(head_of(path)):
        raise InputError(f"{path}: lacks a Spotter's commas or its order of columns. Give the buoy's own file.")
    lines = Lines()
    with open_log(path) as file:
        for number, text in enumerate(map(lines.feed, blocks(file))):
            frame = parse_rows(text if number else text.partition(b"\n")[2], 5, range(1, 5))
            time, east, north, up = (coerced(frame[place]) for place in range(1, 5))
            # A letter after the last column marks a filter that is starting, or a velocity that was not valid.
            metres = np.where(frame[5].isna() & np.isfinite(up), 0.001, np.nan)
            channels = {"heave": up * metres, "north": north * metres, "east": east * metres}
            yield signed(Samples(time, channels, "utc"), options, {"heave": "up"}, path)
