"""Delimited text with `# key = value` declarations above it, as spreadsheets save it."""

import difflib
import re
from dataclasses import dataclass
from itertools import accumulate, takewhile
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.settings import check_format
from seastate_core.storage.delimited import Cells, sniff, split
from seastate_core.vessels.formats.options import Positive, TableOptions
from seastate_core.vessels.formats.rows import Rows, is_number, read_rao_lines

_PREAMBLE_CHARACTERS = 100_000
_MOST_DECLARATIONS = 1000
# A spreadsheet's #N/A or #DIV/0! in the first column must not turn its row into a comment.
_ERROR_CELL = re.compile(r"#(N/A|[A-Z/0]+[!?])")
# No sea is 12,000 m deep.
_THOUSANDS = re.compile(r"([1-9]|1[01]),\d{3}")
_DECLARATION = re.compile(r"#\s*([A-Za-z][\w -]{0,40})=(.*)")


class Declarations(TableOptions):
    length: Positive | None = None
    breadth: Positive | None = None
    draught: Positive | None = None
    gm: Positive | None = None
    roll_period: Positive | None = None
    lacks_roll_damping: bool = False
    beyond_last_speed: bool = False
    rows: int | None = None


@dataclass(frozen=True)
class Sheet:
    """`body` starts at the first row of numbers, and `preamble` holds the rows of text above it.

    However the file separates its cells, here they have commas between them, and decimal points.
    """

    path: Path
    declared: Declarations
    preamble: Rows
    body: Rows


def read_sheet(path: Path) -> Sheet:
    comments, lines = [], []
    all_lines = read_rao_lines(path)
    for number, line in enumerate(all_lines, 1):
        content = line.strip().strip(' \t,;|"')
        if content.startswith("#") and not _ERROR_CELL.match(content):
            comments.append((number, content))
        elif content:
            lines.append((number, line))
    declared = _declarations(path, comments)
    seen = takewhile(lambda count: count <= _PREAMBLE_CHARACTERS, accumulate(len(line) for _, line in lines))
    first_lines = [line for (_, line), _ in zip(lines, seen, strict=False)]
    separator, cells = sniff(first_lines, lambda rows, _: -_first_numbers(rows))
    if (start := _first_numbers(cells)) == len(cells):
        raise InputError(
            f"{path}: holds no table of numbers. Give a CSV file with a row for each heading and frequency."
        )
    rows = Rows.of(path, [(number, _with_commas(line, separator)) for number, line in lines], ",")
    body = rows[start:]
    # The end of a number is the one loss that no count shows.
    if declared.rows is not None and (len(body) < declared.rows or body.lines[-1] == len(all_lines)):
        raise InputError(
            f"{path}: is cut off at line {body.lines[-1]}, before the end of its {declared.rows} rows. "
            'Copy it again, or remove the line "# rows" if you shortened it.'
        )
    body.require_whole_end(all_lines)
    return Sheet(path, declared, rows[:start], body)


def _with_commas(line: str, separator: str) -> str:
    """A row without the empty cells at its end, and with decimal points for decimal commas."""
    if separator != "," or '"' in line:
        line = ",".join(cell.replace(",", ".") for cell in split(line, separator))
    return line.rstrip(", \t")


def _first_numbers(rows: Cells) -> int:
    """The index of the first row that is mostly numbers, or else the count of rows."""
    filled = ([cell.replace(",", ".") for cell in cells if cell] for cells in rows)
    numeric = (sum(map(is_number, cells)) > max(2, len(cells) / 2) for cells in filled)
    return next((index for index, found in enumerate(numeric) if found), len(rows))


def _declarations(path: Path, comments: list[tuple[int, str]]) -> Declarations:
    """Any other comment is free text, unless its key is a near miss of a known one."""
    values: dict[str, str] = {}
    matches = [(number, match) for number, comment in comments if (match := _DECLARATION.match(comment))]
    if len(matches) > _MOST_DECLARATIONS:
        raise InputError(f"{path}: has over {_MOST_DECLARATIONS} lines such as # key = value. Keep each once.")
    for number, match in matches:
        key = re.sub(r"[ -]+", "_", match[1].strip().lower())
        written = match[2].partition("#")[0].strip(" \t\"',;")
        value = written.replace(",", ".")
        if key == "depth" and _THOUSANDS.fullmatch(written):
            raise InputError(
                f"{path}: line {number}: a depth of {written} could be {value} m or {written.replace(',', '')} m. "
                "Write it without the comma."
            )
        if key == "format_version":
            check_format(int(value) if value.isdecimal() and len(value) < 9 else value, path)
        elif difflib.get_close_matches(key, Declarations.model_fields, n=1, cutoff=0.8):
            Declarations.parse({key: value}, f"{path}: line {number}")
            if values.setdefault(key, value) != value:
                raise InputError(f"{path}: line {number} declares {key} again, differently. Remove one.")
    return Declarations.parse(values, path)
