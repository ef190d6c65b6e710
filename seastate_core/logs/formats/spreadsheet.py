"""Tables in Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from seastate_core import extras
from seastate_core.logs.formats.damage import check_unpacked_size, readable_as
from seastate_core.logs.frames import BATCH, no_motion, read_frames
from seastate_core.logs.header import HEADER_ROWS, find_header, first_words, with_stated_rate
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples

_LARGEST = 5e8


def _frames(sheet: Any, titles: list[str], skipped: int) -> Iterator[pd.DataFrame]:
    rows = islice(sheet.iter_rows(), skipped, None)
    while True:
        batch = [[None if cell == "" else cell for cell in row] for row in islice(rows, BATCH)]
        yield pd.DataFrame(batch, columns=titles)
        if len(batch) < BATCH:
            return


def read_spreadsheet(path: Path, options: LogOptions) -> Iterator[Samples]:
    """The sheet that names the most channels."""
    calamine = extras.require("python_calamine", extra="logs")
    with readable_as("a workbook", path):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked_size(archive.infolist(), _LARGEST, path, "Save it as CSV.")
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [sheet for name in book.sheet_names if (sheet := book.get_sheet_by_name(name)).height]
        tops = [
            [[str(cell).strip() for cell in row] for row in islice(each.iter_rows(), HEADER_ROWS)] for each in sheets
        ]
    found = [
        (header, sheet, top) for sheet, top in zip(sheets, tops, strict=True) if (header := find_header(top, options))
    ]
    if not found:
        raise no_motion(path, first_words([row for top in tops for row in top]))
    header, sheet, top = max(found, key=lambda each: (each[0].score, each[1].height))
    options = with_stated_rate(options, header, "\n".join(" ".join(row) for row in top[: header.rows]))
    return read_frames(path, _frames(sheet, header.titles, header.rows), options, header.rows + 1)
