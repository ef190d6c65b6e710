"""Tables in Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from seastate_core import extras
from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import BATCH, Samples, no_motion
from seastate_core.logs.tables.frames import read_frames
from seastate_core.logs.tables.header import HEADER_ROWS, find_header, first_words, with_stated_rate
from seastate_core.storage.opening import check_unpacked
from seastate_core.storage.reading import readable_as

_LARGEST, _MOST_CELLS = 5e8, 20_000_000
_TRIM = "Delete what lies outside the table, or save it as CSV."
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_ROWS_REPEATED, _COLUMNS_REPEATED = (re.compile(rb"%s-repeated=.(\d{1,18})" % each) for each in (b"rows", b"columns"))


def _cells_of_ods(sheet: bytes) -> int:
    """Out to the farthest that holds a value. A row or a cell may stand for many, and most sheets end with such."""
    height = tallest = widest = 0
    for row in sheet.split(b"<table:table-row")[1:]:
        height += int(repeats[1]) if (repeats := _ROWS_REPEATED.search(row)) else 1
        if (last := row.rfind(b"value-type")) >= 0:
            used = row[: row.find(b">", last)]
            repeated = sum(int(count) - 1 for count in _COLUMNS_REPEATED.findall(used))
            tallest, widest = height, max(widest, used.count(b"<table:table-cell") + repeated)
    return tallest * widest


def _check_size(path: Path) -> None:
    """The library holds every cell of a sheet in memory, out to its farthest."""
    with zipfile.ZipFile(path) as archive:
        check_unpacked(size := sum(each.file_size for each in archive.infolist()), path)
        if size > _LARGEST:
            raise InputError(f"{path}: unpacks to over {_LARGEST / 1e9:g} GB, which is the limit. Save it as CSV.")
        sheets = archive.read("content.xml").split(b"<table:table ") if "content.xml" in archive.namelist() else []
        if any(_cells_of_ods(sheet) > _MOST_CELLS for sheet in sheets):
            raise InputError(f"{path}: a sheet reaches beyond {_MOST_CELLS:,} cells, which is the limit. {_TRIM}")
        for member in archive.infolist():
            with archive.open(member) as file:
                corner = _CORNER.search(file.read(4096))
            if corner and reduce(lambda n, letter: 26 * n + letter - 64, corner[1], 0) * int(corner[2]) > _MOST_CELLS:
                raise InputError(
                    f"{path}: a sheet reaches the cell {(corner[1] + corner[2]).decode()}, and the limit is "
                    f"{_MOST_CELLS:,} cells. {_TRIM}"
                )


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
            _check_size(path)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.height]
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
