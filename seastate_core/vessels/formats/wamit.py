"""WAMIT's `.4` file, with the scales that only the run's other files hold."""

import re
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import STANDARD, convert, length_unit
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows, is_number, read_rao_lines
from seastate_core.vessels.tables.table import ResponseTable
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_COLUMNS = "period, heading, mode, modulus, phase, real and imaginary parts, as in a WAMIT .4 file"
_LIMIT = re.compile(r"(-\S+|0(\.0*)?([eE]\S+)?)\s+\S+\s+\S")
_NUMBER = r"(\d+\.?\d*(?:E[+-]?\d+)?)"


def read_wamit(path: Path, options: TableOptions) -> ResponseTable:
    rows, numbers = _read_rows(path)
    period, heading, mode = numbers[:, :3].T
    (heading, period, modes), values = rows.to_grid(
        {"heading": heading, "period": period, "mode": mode}, numbers[:, 5] + 1j * numbers[:, 6]
    )
    if modes.max() > 6 and options.structure is None:
        raise InputError(
            f"{path}: has modes up to {modes.max():g}, so more than one rigid body. Choose one with structure = 1."
        )
    modes = modes.astype(int) - 6 * ((options.structure or 1) - 1)
    own = (modes >= 1) & (modes <= 6)
    if not own.any():
        raise InputError(f"{path}: has no modes of structure {options.structure}. Choose another.")

    ulen, depth = _scales(path, options)
    depth = options.depth or depth
    frequency, unit = _frequency(path, period, ulen, depth) if not options.frequency_unit else (period, "s")
    return convert(
        path,
        STANDARD.model_copy(update={"frequency_unit": unit, "depth": depth}).overridden_by(options),
        heading=heading,
        frequency=frequency,
        motions=[ALL_MOTIONS[mode - 1] for mode in modes[own]],
        values=values[None, :, :, own],
        rotation_length=ulen,
    )


def _read_rows(path: Path) -> tuple[Rows, Array]:
    lines = read_rao_lines(path)
    rows = Rows.filled(path, lines)
    # NUMHDR = 1 adds a line of text.
    if rows and not is_number(rows.cells(0)[0]):
        rows = rows[1:]
    rows.require_whole_end(lines)
    # Periods of -1 and 0 stand for the limits of zero and infinite frequency. Their rows may be shorter.
    rows = rows[np.array([not _LIMIT.match(text) for text in rows.texts], bool)]
    if not rows:
        raise InputError(f"{path}: has no rows of {_COLUMNS}. Export it again.")
    numbers = rows.numbers(7, _COLUMNS)
    mode, modulus = numbers[:, 2], numbers[:, 3]
    wrong = (mode % 1 != 0) | (mode < 1) | (mode > 1e4)
    wrong |= ~np.isclose(np.hypot(numbers[:, 5], numbers[:, 6]), modulus, rtol=0.02, atol=1e-3)
    if wrong.any():
        raise InputError(
            f"{path}: line {rows.lines[wrong.argmax()]} does not add up as {_COLUMNS}. Check the file's kind."
        )
    return rows, numbers


def _beside(path: Path, pattern: str) -> list[Path]:
    return [file for file in sorted(path.parent.iterdir()) if re.fullmatch(pattern, file.name, re.IGNORECASE)]


def companions(path: Path) -> list[Path]:
    """The files that may give its scale, depth and kind of frequency."""
    stem = re.escape(path.stem)
    return _beside(path, rf"{stem}\.(out|cfg)|config\.wam") + _geometries(path)


def _geometries(path: Path) -> list[Path]:
    # WAMIT names the .4 after the force file, so the geometry often has another name.
    return _beside(path, re.escape(path.stem) + r"\.gdf") or _beside(path, r".*\.gdf")


def _find(pattern: str, files: list[Path]) -> float | None:
    search = re.compile(pattern, re.IGNORECASE).search
    matches = (search(line) for file in files for line in read_rao_lines(file))
    return next((float(match[1]) for match in matches if match), None)


def _read_geometry(path: Path) -> tuple[float, float]:
    line = "".join(read_rao_lines(path)[1:2])
    cells = re.sub(r"(?<=[\d.])[dD]", "E", line).replace(",", " ").split()[:2]
    ulen, gravity = Rows.of(path, [(2, " ".join(cells))]).numbers(2, "ULEN and GRAV")[0]
    return float(ulen), float(gravity)


def _scales(path: Path, options: TableOptions) -> tuple[float, float | None]:
    """ULEN and the water's depth, in metres."""
    stem = re.escape(path.stem)
    listing = _beside(path, stem + r"\.out")
    ulen, gravity, depth = (
        _find(rf"{label}:\s*{_NUMBER}", listing) for label in ("Length scale", "Gravity", "Water depth")
    )
    depth = depth * length_unit(listing[0], gravity) if depth and gravity else None
    if options.ulen:
        return options.ulen * length_unit(path, options.gravity or GRAVITY), depth
    scales = {(ulen, gravity)} if ulen and gravity else set(map(_read_geometry, _geometries(path)))
    if len(scales) != 1 or min(scales)[0] <= 0:
        raise InputError(
            f"{path}: its rotations are scaled by ULEN, which "
            f"{'the .gdf files beside it do not settle' if scales else 'is not in it'}. Put the run's .gdf "
            f"beside it as {path.stem}.gdf, or set ulen (in metres) under [response] in a vessel file."
        )
    ulen, gravity = scales.pop()
    return ulen * length_unit(path, options.gravity or gravity), depth


def _frequency(path: Path, first_column: Array, ulen: float, depth: float | None) -> tuple[Array, str]:
    """The first column as a period or a frequency, and its unit."""
    settings = _beside(path, re.escape(path.stem) + r"\.cfg") + _beside(path, r"config\.wam")
    choice = _find(r"^\s*IPEROUT\s*=\s*(\d)", settings) or 1
    if choice <= 2:
        return first_column, "s" if choice == 1 else "rad/s"
    # 3 is the deep-water wave number times ULEN, and 4 the wave number at the run's depth.
    k = first_column / ulen
    return np.sqrt(GRAVITY * k * (np.tanh(k * depth) if choice == 4 and depth else 1)), "rad/s"
