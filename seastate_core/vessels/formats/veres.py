"""The `.re1` motion transfer functions of ShipX's VERES."""

from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import STANDARD, convert
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows, read_rao_lines
from seastate_core.vessels.tables.table import ResponseTable

_CONVENTIONS = STANDARD.overridden_by(
    TableOptions(heading_zero="head", heading_90="from port", axes="aft-starboard-up")
)
_TEXT_LINES = 6
_HEADER = (
    (2, "density and gravity"),
    (3, "length, breadth and draught"),
    (2, "the centre of gravity"),
    (4, "the numbers of speeds, headings, frequencies and motions"),
)


def read_veres(path: Path, options: TableOptions) -> ResponseTable:
    lines = read_rao_lines(path)
    rows = Rows.filled(path, lines)
    rows = rows[rows.lines >= rows.lines.min(initial=len(lines)) + _TEXT_LINES]
    rows.require_whole_end(lines)
    if len(rows) <= len(_HEADER):
        raise InputError(f"{path}: ends at line {len(lines)}, within a VERES header. Export it again.")
    _, sizes, _, counts = (
        rows[row : row + 1].numbers(width, f"{what}, in a VERES .re1 file")[0]
        for row, (width, what) in enumerate(_HEADER)
    )
    counts_line, rows = rows.lines[len(_HEADER) - 1], rows[len(_HEADER) :]
    if (counts % 1).any() or counts.min() < 1 or counts.max() > len(rows) or counts[3] > len(ALL_MOTIONS):
        raise InputError(f"{path}: line {counts_line} is not {_HEADER[-1][1]}. Check the file's kind.")
    speeds, headings, frequencies, motions = map(int, counts)
    expected = speeds * (1 + headings * (1 + frequencies * (1 + motions)))
    if len(rows) != expected:
        raise InputError(
            f"{path}: ends at line {rows.lines[-1]}, after {len(rows)} rows, but the counts on line "
            f"{counts_line} call for {expected}. It is cut off or edited: export it again."
        )

    # The blocks nest: each is one line of its own, then the blocks within it.
    by_speed = np.arange(expected).reshape(speeds, -1)
    by_heading = by_speed[:, 1:].reshape(speeds, headings, -1)
    by_frequency = by_heading[..., 1:].reshape(speeds, headings, frequencies, -1)
    value_rows = rows[by_frequency[..., 1:].ravel()]
    numbers = value_rows.numbers(3, "a motion's number, then its real and imaginary parts")
    unknown = ~np.isin(numbers[:, 0], range(1, len(ALL_MOTIONS) + 1))
    if unknown.any():
        raise InputError(
            f"{path}: line {value_rows.lines[unknown.argmax()]} has no motion from 1 to 6. Export it again."
        )

    keys = {}
    for name, blocks in {"speed": by_speed, "heading": by_heading, "frequency": by_frequency}.items():
        own = rows[blocks[..., 0].ravel()]
        # Sinkage, trim and the motion point follow a speed.
        first = own.numbers(1, f"a {name}", columns=[0] if name == "speed" else None)
        keys[name] = np.repeat(first, len(value_rows) // len(own))
    (speed, heading, frequency, modes), values = value_rows.to_grid(
        keys | {"mode": numbers[:, 0]}, numbers[:, 1] + 1j * numbers[:, 2]
    )
    return convert(
        path,
        _CONVENTIONS.overridden_by(options),
        speed=speed,
        heading=heading,
        frequency=frequency,
        motions=[ALL_MOTIONS[int(mode) - 1] for mode in modes],
        values=values,
        **{name: float(size) for name, size in zip(("length", "breadth", "draught"), sizes, strict=True) if size > 0},
    )
