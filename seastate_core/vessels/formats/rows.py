"""From lines of text to numbers, and from rows of numbers to a grid, with the line of any fault."""

import cmath
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seastate_core.errors import InputError


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    if "\0" in text[:1000]:
        raise InputError(f"{path}: is not text in UTF-8. Save or export it as that.")
    # Word processors and spreadsheets put in typographic minus signs and spaces, and DOS an end mark.
    return text.replace("−", "-").replace("\xa0", " ").rstrip("\x1a")


def split_on_spaces(lines: Sequence[str], start: int = 0) -> list[Row]:
    """The lines from index `start` on that are not blank."""
    return [Row(number, cells) for number, line in enumerate(lines[start:], start + 1) if (cells := line.split())]


def is_number(cell: str) -> bool:
    try:
        return cmath.isfinite(complex(cell))
    except ValueError:
        return False


def to_numbers(path: Path, rows: Sequence[Row], width: int, what: str, kind: type = float) -> NDArray[Any]:
    """Finite numbers on (row, `width`). `what` says what a row should hold."""
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"{path}: line {line} has {len(cells)} values, not {width} ({what}). "
                "The file is cut off or in another format: export it again."
            )
    try:
        numbers: NDArray[Any] = np.array([kind(cell) for row in rows for cell in row.cells], kind)
        if np.isfinite(numbers).all():
            return numbers.reshape(len(rows), width)
    except ValueError:
        pass
    line, cell = next(
        (row.line, cell)
        for row in rows
        for cell in row.cells
        if not is_number(cell) or (kind is float and not set(cell).isdisjoint("jJ()"))
    )
    cause = f'"{cell[:40]}" is not a finite number' if cell else "a value is missing"
    raise InputError(f"{path}: line {line}: {cause} ({what}). Correct it, or export the file again.")


def require_whole_end(path: Path, last: Row) -> None:
    """Refuse a Fortran listing whose last number has lost its end. What is left is still a number."""
    before, final = (re.sub(r"\d", "0", cell.upper().replace("-", "+").lstrip("+")) for cell in last.cells[-2:])
    if "E" in before and before != final and before.startswith(final):
        raise InputError(f"{path}: is cut off in the last number of line {last.line}. Copy it again.")


def to_grid(
    path: Path, rows: Sequence[Row], keys: Mapping[str, NDArray[Any]], values: NDArray[Any]
) -> tuple[list[NDArray[Any]], NDArray[Any]]:
    """The distinct values of each of `keys`, and the rows of `values` laid out on those axes."""
    axes, indices = zip(*(np.unique(key, return_inverse=True) for key in keys.values()), strict=True)
    shape = [axis.size for axis in axes]

    def describe(cell: int) -> str:
        at = zip(keys, axes, np.unravel_index(cell, shape), strict=True)
        return ", ".join(f"{name} {axis[index]:g}" for name, axis, index in at if axis.size > 1)

    cells, first, inverse = np.unique(np.ravel_multi_index(indices, shape), return_index=True, return_inverse=True)
    differs = (values != values[first[inverse]]).reshape(len(rows), -1).any(axis=1)
    if differs.any():
        repeat = int(differs.argmax())
        raise InputError(
            f"{path}: line {rows[repeat].line} repeats line {rows[first[inverse[repeat]]].line} "
            f"({describe(cells[inverse[repeat]])}) with other values. "
            "Keep one body and loading condition a file."
        )
    if cells.size < math.prod(shape):
        missing = int(np.count_nonzero(cells == np.arange(cells.size)))
        raise InputError(
            f"{path}: ends at line {rows[-1].line} with no row for {describe(missing)}. Export the whole "
            "table, with the same wave frequencies at every heading and speed."
        )
    return list(axes), values[first].reshape(*shape, *values.shape[1:])
