"""Tables in Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from seastate_core import extras
from seastate_core.logs.formats.damage import readable_as
from seastate_core.logs.frames import BATCH, read_frames
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples


def _frames(path: Path) -> Iterator[pd.DataFrame]:
    parquet = extras.require("pyarrow.parquet", extra="logs")
    with readable_as("Parquet", path), parquet.ParquetFile(path) as file:
        for batch in file.iter_batches(BATCH):
            yield batch.to_pandas()


def read_parquet(path: Path, options: LogOptions) -> Iterator[Samples]:
    return read_frames(path, _frames(path), options)
