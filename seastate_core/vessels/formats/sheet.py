"""Delimited text with `# key = value` declarations above it, as spreadsheets save it."""

import csv
import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.settings import check_format
from seastate_core.vessels.formats.options import Positive, TableOptions
from seastate_core.vessels.formats.rows import Row, is_number, read_text

FORMAT_VERSION = 1
_SEPARATORS = (";", "\t", "|", ",", " ")
_PREAMBLE_LINES = 500
# A spreadsheet's #N/A or #DIV/0! in the first column must not turn its row into a comment.
_ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_DECLARATION = re.compile(r"#\s*([A-Za-z][\w -]{0,40})=(.*)")


class Declarations(TableOptions):
    length: Positive | None = None
    breadth: Positive | None = None
    draught: Positive | None = None
    lacks_roll_damping: bool = False
    rows: int | None = None


@dataclass(frozen=True)
class Sheet:
    """`body` starts at the first row of numbers, and `preamble` holds the rows of text above it."""

    path: Path
    declared: Declarations
    preamble: list[Row]
    body: list[Row]


def read_sheet(path: Path) -> Sheet:
    text = read_text(path)
    comments, lines = [], []
    all_lines = text.split("\n")
    for number, line in enumerate(all_lines, 1):
        content = line.strip(' \t,;|"')
        if content.startswith("#") and not _ERROR_CELL.match(content):
            comments.append((number, content))
        elif content:
            lines.append((number, line))
    declared = _declarations(path, comments)
    start, separator = _find_numbers(path, lines)
    body = [Row(number, _split(line, separator)) for number, line in lines[start:]]
    # The end of a number is the one loss that no count shows.
    if declared.rows is not None and (len(body) < declared.rows or body[-1].line == len(all_lines)):
        raise InputError(
            f"{path}: is cut off at line {body[-1].line}, before the end of its {declared.rows} rows. "
            'Copy it again, or remove the line "# rows" if you shortened it.'
        )
    return Sheet(path, declared, [Row(number, _split(line, separator)) for number, line in lines[:start]], body)


def _split(line: str, separator: str) -> list[str]:
    """Cells without the empty ones at the end, and with decimal points for decimal commas."""
    if '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = line.split(None if separator == " " else separator)
    cells = [cell.strip().replace(",", ".") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _find_numbers(path: Path, lines: list[tuple[int, str]]) -> tuple[int, str]:
    """The index of the first line that is mostly numbers, and its separator."""
    for index, (_, line) in enumerate(lines[:_PREAMBLE_LINES]):
        for separator in _SEPARATORS:
            cells = [cell for cell in _split(line, separator) if cell]
            if sum(map(is_number, cells)) > max(2, len(cells) / 2):
                return index, separator
    raise InputError(f"{path}: holds no table of numbers. Give a CSV file with a row for each heading and frequency.")


def _declarations(path: Path, comments: list[tuple[int, str]]) -> Declarations:
    """Any other comment is free text, unless its key is a near miss of a known one."""
    values: dict[str, str] = {}
    for number, comment in comments:
        if not (match := _DECLARATION.match(comment)):
            continue
        key = re.sub(r"[ -]+", "_", match[1].strip().lower())
        value = match[2].partition("#")[0].strip(" \t\"',;").replace(",", ".")
        if key == "format_version":
            check_format(int(value) if value.isdecimal() and len(value) < 9 else value, FORMAT_VERSION, path)
        elif difflib.get_close_matches(key, Declarations.model_fields, n=1, cutoff=0.8):
            Declarations.parse({key: value}, f"{path}: line {number}")
            if values.setdefault(key, value) != value:
                raise InputError(f"{path}: line {number} declares {key} again, differently. Remove one.")
    return Declarations.parse(values, path)
