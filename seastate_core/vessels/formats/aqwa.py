"""The displacement RAOs in the `.LIS` listing of an AQWA-LINE run."""

import math
import re
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import STANDARD, convert, from_polar, length_unit
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows, read_rao_lines
from seastate_core.vessels.tables.table import ResponseTable

_CONVENTIONS = STANDARD.overridden_by(TableOptions(rotation_unit="deg/m", phase_convention="lag"))
# The tables of velocity and acceleration have the same title after VEL and ACC.
_TITLE = "R.A.O.S-VARIATION WITH WAVE PERIOD/FREQUENCY"
_STRUCTURE = re.compile(r"F O R\s+S T R U C T U R E\s+(\d(?: ?\d)?)")
_COLUMNS = "period, frequency, direction, then six amplitudes with their phases"
_WIDTH = 15
# Periods are printed to two decimals and frequencies to three, so longer periods are the more exact.
_EXACT_PERIOD = math.sqrt(10 * math.tau)
_Page = list[tuple[int, str]]


def read_aqwa(path: Path, options: TableOptions) -> ResponseTable:
    text = "\n".join(read_rao_lines(path)).upper()
    rows = Rows.of(path, _choose_structure(path, _read_pages(path, text.split("\n")), options.structure))
    if any(float(speed) for speed in re.findall(r"FWDS[ \d]{0,80}? (-?\d*\.\d+|-?\d+\.?)[ \t]*$", text, re.MULTILINE)):
        raise InputError(
            f"{path}: is a run with forward speed (FWDS), which this reader does not take. "
            "Put its RAOs in a plain CSV file with a speed column."
        )
    gravity, depth = (_parameter(path, text, label) for label in ("ACCELERATION DUE TO GRAVITY", "WATER DEPTH"))
    unit = length_unit(path, gravity)
    conventions = _CONVENTIONS.model_copy(update={"depth": depth * unit or None}).overridden_by(options)
    numbers = rows.numbers(_WIDTH, _COLUMNS)
    period, omega, heading = numbers[:, :3].T
    omega = np.where(period > _EXACT_PERIOD, math.tau / np.maximum(period, _EXACT_PERIOD), omega)
    (heading, omega), values = rows.to_grid(
        {"heading": heading, "frequency": omega}, from_polar(path, conventions, numbers[:, 3::2], numbers[:, 4::2])
    )
    return convert(
        path,
        conventions,
        heading=heading,
        frequency=omega,
        motions=ALL_MOTIONS,
        values=values[None],
        rotation_length=unit,
    )


def _parameter(path: Path, text: str, label: str) -> float:
    if match := re.search(label.replace(" ", " +") + r"[ .]*=\s*(\d+\.?\d*(?:E[+-]?\d+)?)", text):
        return float(match[1])
    raise InputError(f"{path}: does not give the {label.lower()}. Give the whole listing, with its global parameters.")


def _read_pages(path: Path, lines: list[str]) -> dict[int, _Page]:
    """Each structure's rows. A direction is printed only on its first row, so it is put into the others."""
    structures: dict[int, _Page] = {}
    structure, in_table, unfinished, direction = 1, False, False, None
    for number, line in enumerate(lines, 1):
        content = line.strip()
        if content == _TITLE:
            in_table = unfinished = True
        elif content == "1" or content.startswith("* *") or "VARIATION WITH" in content:
            # A 1 in the first column is Fortran's new page.
            in_table = False
            # More pages of RAOs may follow a page break. Only another kind of table shows that none is lost.
            unfinished &= "VARIATION WITH" not in content
            if match := _STRUCTURE.search(content):
                structure = int(match[1].replace(" ", ""))
        elif in_table and content[:1].isdigit():
            # A wide negative number runs into the one before it.
            cells = content.replace("-", " -").replace("E -", "E-").split()
            if len(cells) == _WIDTH:
                direction = cells[2]
            elif len(cells) == _WIDTH - 1 and direction:
                cells.insert(2, direction)
            structures.setdefault(structure, []).append((number, " ".join(cells)))
    if unfinished:
        raise InputError(f"{path}: is cut off at line {len(lines)}, within the RAOs. Copy the whole listing.")
    return structures


def _choose_structure(path: Path, structures: dict[int, _Page], wanted: int | None) -> _Page:
    if not structures:
        raise InputError(
            f'{path}: has no table "{_TITLE}". Give the whole listing of a hydrodynamic diffraction (AQWA-LINE) run.'
        )
    if wanted is None and len(structures) == 1:
        return next(iter(structures.values()))
    if wanted not in structures:
        raise InputError(
            f"{path}: has RAOs for structures {', '.join(map(str, structures))}. "
            f"Choose one, as in structure = {min(structures)}."
        )
    return structures[wanted]
