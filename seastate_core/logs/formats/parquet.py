"""Tables in Parquet."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from seastate_core import extras
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import BATCH, Samples, no_motion, shown
from seastate_core.logs.tables.columns import identify
from seastate_core.logs.tables.frames import read_frames
from seastate_core.storage.opening import check_unpacked
from seastate_core.storage.reading import readable_as

# No number or date is longer.
_LONGEST_CELL = 100


def _cells(column: "pd.Series[str]") -> "pd.Series[str]":
    is_text = isinstance(column.dtype, pd.CategoricalDtype)
    return column.map(lambda cell: str(cell)[:_LONGEST_CELL], na_action="ignore").astype(object) if is_text else column


def _frames(path: Path, options: LogOptions) -> Iterator[pd.DataFrame]:
    parquet = extras.require("pyarrow.parquet", extra="logs")
    with readable_as("Parquet", path), path.open("rb") as file:
        about = parquet.read_metadata(file)
        names = [about.schema.column(place).path for place in range(about.num_columns)]
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_unpacked(max(size, 8 * about.num_rows), path)
        # A column that pandas saved as its index has a name only if the index had one.
        wanted = [name for name in names if identify(name, options) or name.startswith("__index")]
        if not wanted:
            raise no_motion(path, f"the columns {shown(names)}")
        # Text stays in its dictionary until it is cut short, since one long cell may stand in every row.
        for batch in parquet.ParquetFile(file, read_dictionary=wanted).iter_batches(BATCH, columns=wanted):
            yield batch.to_pandas().apply(_cells)


def read_parquet(path: Path, options: LogOptions) -> Iterator[Samples]:
    return read_frames(path, _frames(path, options), options)
