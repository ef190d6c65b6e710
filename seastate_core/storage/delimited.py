"""Which separator a delimited text has, and the cells of its lines."""

import csv
import re
from collections.abc import Callable, Sequence

# Where two fit alike, the earlier is taken. A comma may be a decimal mark, and a space part of a title.
_SEPARATORS = (";", "\t", "|", ",", " ")
# A unit in brackets belongs to the title before it. A complex number in brackets is a cell of its own.
_BEFORE_A_UNIT = re.compile(r" (?=[\[(])(?!\([-+.\deE ]+[ijJ]\))")

Cells = list[list[str]]


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
        line = line if line[:1] in "[(" else _BEFORE_A_UNIT.sub("", line)
    quoted = '"' in line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return [cell.strip() for cell in cells]


def sniff(lines: Sequence[str], score: Callable[[Cells, str], float]) -> tuple[str, Cells]:
    """The separator under which the first `lines` of a text `score` best, and their cells."""
    used = [separator for separator in _SEPARATORS if separator == "," or any(separator in line for line in lines)]
    tables = [(separator, [split(line, separator) for line in lines]) for separator in used]
    return max(tables, key=lambda table: score(table[1], table[0]))
