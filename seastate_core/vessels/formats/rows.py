"""From lines of text to numbers, and from rows of numbers to a grid, with the line of any fault."""

import cmath
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from seastate_core.errors import InputError
from seastate_core.storage.reading import read_lines
from seastate_core.vessels.formats.options import MOST_BYTES
from seastate_core.vessels.tables.table import require_size
from seastate_kernels.jit import Array

_MOST_LINES = 4_000_000
# A row of a matrix with 720 headings, at full precision.
_LONGEST_LINE = 50_000
# A fault is looked for row by row only within a block of this many.
_BLOCK = 2000


def read_rao_lines(path: Path) -> list[str]:
    return read_lines(path, most_bytes=MOST_BYTES, most_lines=_MOST_LINES, longest_line=_LONGEST_LINE)


@dataclass(frozen=True)
class Rows:
    """`texts` with the numbers of their `lines`. With no `separator`, spaces separate their cells."""

    path: Path
    lines: Array
    texts: Array
    separator: str | None = None

    @classmethod
    def of(cls, path: Path, rows: Sequence[tuple[int, str]], separator: str | None = None) -> Self:
        return cls(path, np.array([row[0] for row in rows], int), np.array([row[1] for row in rows], object), separator)

    @classmethod
    def filled(cls, path: Path, lines: Sequence[str]) -> Self:
        """All of a file's `lines` that are not blank."""
        texts = np.array([line.strip() for line in lines], object)
        kept = np.flatnonzero(texts)
        return cls(path, kept + 1, texts[kept])

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, chosen: slice | Array) -> Self:
        return replace(self, lines=self.lines[chosen], texts=self.texts[chosen])

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, text.split(self.separator)) for line, text in zip(self.lines, self.texts, strict=True))

    def cells(self, row: int) -> list[str]:
        return list(self.texts[row].split(self.separator))

    def numbers(self, width: int, what: str, *, kind: type = float, columns: list[int] | None = None) -> Array:
        """Finite numbers on (row, `width`), from the `columns` or else all. `what` says what a row should hold."""
        numbers: Array = np.empty((len(self), width), kind)
        for start in range(0, len(self), _BLOCK):
            block = self[start : start + _BLOCK]
            values = _parse(block.texts, self.separator, kind, columns)
            if values is None or values.shape != (len(block), width):
                raise block._fault(width, what, kind, columns)
            numbers[start : start + _BLOCK] = values
        return numbers

    def _fault(self, width: int, what: str, kind: type, columns: list[int] | None) -> InputError:
        for line, cells in self:
            if not columns and len(cells) != width:
                return InputError(
                    f"{self.path}: line {line} has {len(cells)} values, not {width} ({what}). "
                    "The file is cut off or in another format: export it again."
                )
            for cell in [cells[column].strip() for column in columns or range(width)]:
                if _parse([cell], self.separator, kind, None) is None:
                    cause = f'"{cell[:40]}" is not a finite number' if cell else "a value is missing"
                    return InputError(
                        f"{self.path}: line {line}: {cause} ({what}). Correct it, or export the file again."
                    )
        return InputError(f"{self.path}: the rows from line {self.lines[0]} on are not {what}. Export it again.")

    def require_whole_end(self, lines: Sequence[str]) -> None:
        """Refuse a file of these `lines` that stops within its last number. What is left is often still a number."""
        if len(self) < 2 or self.lines[-1] < len(lines):
            return
        *before, last = (cells[-1].strip().lstrip("+-") for _, cells in self[-4:])
        # No program writes a small exponent with one digit.
        if len(last) + 3 <= min(map(len, before)) or re.search(r"\d[eE][+-]?[0-4]?$", last):
            raise InputError(
                f"{self.path}: seems cut off in the last number of line {self.lines[-1]}. Copy it again or, if it "
                "is whole, add a line end after that number."
            )

    def to_grid(self, keys: Mapping[str, Array], values: Array) -> tuple[list[Array], Array]:
        """The distinct values of each of `keys`, in the file's order, and the rows of `values` on those axes."""
        axes, indices = zip(*map(_distinct, keys.values()), strict=True)
        shape = [axis.size for axis in axes]
        require_size(self.path, dict(zip(keys, shape, strict=True)))

        def describe(cell: int) -> str:
            at = zip(keys, axes, np.unravel_index(cell, shape), strict=True)
            return ", ".join(f"{name} {axis[index]:g}" for name, axis, index in at if axis.size > 1)

        cells, first, inverse = np.unique(np.ravel_multi_index(indices, shape), return_index=True, return_inverse=True)
        differs = (values != values[first[inverse]]).reshape(len(self), -1).any(axis=1)
        if differs.any():
            repeat = int(differs.argmax())
            raise InputError(
                f"{self.path}: line {self.lines[repeat]} repeats line {self.lines[first[inverse[repeat]]]} "
                f"({describe(cells[inverse[repeat]])}) with other values. Keep one body and loading condition a file."
            )
        if cells.size < math.prod(shape):
            missing = int(np.count_nonzero(cells == np.arange(cells.size)))
            raise InputError(
                f"{self.path}: ends at line {self.lines[-1]} with no row for {describe(missing)}. Export the whole "
                "table, with the same wave frequencies at every heading and speed."
            )
        return list(axes), values[first].reshape(*shape, *values.shape[1:])


def is_number(cell: str) -> bool:
    try:
        return cmath.isfinite(complex(cell))
    except ValueError:
        return False


def _parse(texts: Any, separator: str | None, kind: type, columns: list[int] | None) -> Array | None:
    """None unless all are rows of finite numbers."""
    with suppress(ValueError):
        if all(texts):
            numbers: Array = np.loadtxt(texts, kind, None, separator, usecols=columns, ndmin=2)
            return numbers if np.isfinite(numbers).all() else None
    return None


def _distinct(key: Array) -> tuple[Array, Array]:
    """The values in the order that they first come, and the place of each of `key` among them."""
    values, first, inverse = np.unique(key, return_index=True, return_inverse=True)
    order = first.argsort()
    return values[order], order.argsort()[inverse]
