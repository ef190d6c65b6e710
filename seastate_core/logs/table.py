"""Reading a log from delimited text."""

import csv
import warnings
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from seastate_core.errors import InputError
from seastate_core.logs.old_columns import recognise
from seastate_core.quantities import MOTIONS

_SEPARATORS = (",", ";", "\t", "|", " ")
_HEADER_LINES, _LONGEST_LINE = 200, 100_000


@dataclass(frozen=True)
class _Header:
    """`rows` is the number of lines before the data."""

    titles: list[str]
    separator: str
    rows: int


def _split(line: str, separator: str) -> list[str]:
    cells = next(
        csv.reader([line.strip() if separator == " " else line], delimiter=separator, skipinitialspace=True),
        [],
    )
    return [cell.strip() for cell in cells]


def _find_header(lines: list[str], path: Path) -> _Header:
    """The line that names the most channels, a motion among them, with any units on the line below."""
    best, most = None, 0
    for row, line in enumerate(lines):
        for separator in _SEPARATORS:
            titles = _split(line.lstrip("#% "), separator)
            channels = {column.channel for column in map(recognise, titles) if column}
            # Words in a title above the table are no header, so spaces count for less and a later line wins a tie.
            score = 2 * len(channels) - (separator == " ")
            if channels & set(MOTIONS) and (score > most or (score == most and best and best.rows <= row)):
                best, most = _Header(titles, separator, row + 1), score
    if best is None:
        raise InputError(
            f"{path}: no line names a heave, roll or pitch column. "
            "Save it as CSV in UTF-8, with a header such as time_s,heave_up_m,roll_deg,pitch_deg."
        )
    below = _split(lines[best.rows], best.separator) if best.rows < len(lines) else []
    merged = [f"{title} [{unit}]" if unit else title for title, unit in zip(best.titles, below, strict=False)]
    motions = [column for column in map(recognise, merged) if column and column.channel in MOTIONS]
    if any(column.scale for column in motions) and not any(cell[-1:].isdigit() for cell in below if " " not in cell):
        titles = [new if recognise(new) else old for old, new in zip(best.titles, merged, strict=False)]
        return _Header(titles + best.titles[len(titles) :], best.separator, best.rows + 1)
    return best


def read_table(path: Path) -> pd.DataFrame:
    """The table under its header, indexed by the file's line numbers."""
    if not path.is_file():
        raise InputError(f"{path}: {'is a folder, not a log' if path.is_dir() else 'no such file'}.")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(iter(lambda: file.readline(_LONGEST_LINE), ""), _HEADER_LINES))
        header = _find_header([line.rstrip("\n").replace("\0", " ") for line in lines], path)
        commas = header.separator != "," and any("," in line for line in lines[header.rows :])
        file.seek(0)
        for _ in range(header.rows):
            file.readline()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                warnings.simplefilter("error", pd.errors.ParserWarning)
                frame = pd.read_csv(
                    file, sep=r"\s+" if header.separator == " " else header.separator, decimal="," if commas else ".",
                    names=range(len(header.titles) + 1), index_col=False, skip_blank_lines=False, skipinitialspace=True,
                )  # fmt: skip
        except (pd.errors.ParserError, pd.errors.ParserWarning, pd.errors.EmptyDataError):
            frame = None
    # The spare column lets rows end with a separator. Anything in it means that cells have shifted.
    if frame is None or frame.iloc[:, -1].notna().any():
        line = "" if frame is None else f" line {frame.iloc[:, -1].notna().argmax() + header.rows + 1}:"
        raise InputError(
            f"{path}:{line} the rows do not match the {len(header.titles)} columns of the header. "
            "Check for stray quotes, and separate the columns with ; if numbers have decimal commas."
        )
    frame = frame.iloc[:, :-1].set_axis(header.titles, axis=1).set_axis(frame.index + header.rows + 1)
    return frame.dropna(how="all")
