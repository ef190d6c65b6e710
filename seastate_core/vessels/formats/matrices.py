"""One CSV file a motion: headings along the first row, frequencies down the first column, complex cells."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import convert, require_declared
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows, is_number
from seastate_core.vessels.formats.sheet import Declarations, read_sheet
from seastate_core.vessels.tables.table import ResponseTable, require_size
from seastate_kernels.jit import Array

_IMAGINARY = re.compile(r"[iJ](?=[,)]|$)")
_MOTION = re.compile("|".join(ALL_MOTIONS))


class _Matrix(NamedTuple):
    path: Path
    declared: Declarations
    heading: Array
    frequency: Array
    values: Array


def read_matrices(path: Path, options: TableOptions) -> ResponseTable:
    """The set that the file `path` belongs to, or the only set in the folder `path`."""
    matrices = {motion: _read_matrix(file) for motion, file in _find_set(path).items()}
    first = next(iter(matrices.values()))
    declared = first.declared
    for matrix in matrices.values():
        if not (np.array_equal(matrix.heading, first.heading) and np.array_equal(matrix.frequency, first.frequency)):
            raise InputError(
                f"{matrix.path}: its {matrix.heading.size} headings and {matrix.frequency.size} frequencies are "
                f"not the {first.heading.size} and {first.frequency.size} of {first.path.name}. "
                "Check that both are whole and from one run."
            )
        for key, value in matrix.declared.model_dump(exclude_unset=True).items():
            if key in declared.model_fields_set and getattr(declared, key) != value:
                raise InputError(f"{matrix.path}: declares another {key} than the rest of its set. Use one.")
            declared = declared.model_copy(update={key: value})
    conventions = declared.overridden_by(options)
    require_declared(path, conventions, list(matrices), polar=False, under_way=False)
    return convert(
        path,
        conventions,
        heading=first.heading,
        frequency=first.frequency,
        motions=list(matrices),
        values=np.stack([matrix.values.T for matrix in matrices.values()], axis=-1)[None],
        **declared.model_dump(include={"length", "breadth", "draught"}),
    )


def _sets(path: Path) -> list[dict[str, Path]]:
    """The files whose names differ only in the motion. The last motion in a name counts."""
    sets: dict[str, dict[str, Path]] = {}
    for file in sorted((path if path.is_dir() else path.parent).iterdir()):
        name = file.name.lower()
        if (found := list(_MOTION.finditer(name))) and file.suffix.lower() == (
            path.suffix.lower() if path.is_file() else ".csv"
        ):
            sets.setdefault(f"{name[: found[-1].start()]}*{name[found[-1].end() :]}", {})[found[-1][0]] = file
    return [files for files in sets.values() if path.is_dir() or any(map(path.samefile, files.values()))]


def companions(path: Path) -> list[Path]:
    """The files of its set, if it could belong to one."""
    named = path.is_dir() or _MOTION.search(path.name.lower())
    return [file for files in _sets(path) for file in files.values()] if named else []


def _find_set(path: Path) -> dict[str, Path]:
    sets = _sets(path)
    if path.is_file() and not sets:
        raise InputError(
            f"{path}: no row of titles names its columns. Add one such as heading_deg,period_s,heave_amplitude,"
            "heave_phase_deg, or, if the file is the matrix of one motion, put that motion in its name."
        )
    if len(sets) != 1:
        raise InputError(
            f"{path}: is a folder with {len(sets)} sets of files such as rao_heave.csv and rao_roll.csv. "
            "Give the path of one RAO file."
        )
    return sets[0]


def _read_matrix(path: Path) -> _Matrix:
    sheet = read_sheet(path)
    line, top, rows = sheet.body.lines[0], sheet.body.cells(0), sheet.body[1:]
    # Separated by spaces, an empty corner leaves no cell.
    titles = top[1:] if not is_number(top[0]) or (rows and len(rows.cells(0)) == len(top)) else top
    require_size(path, {"heading": len(titles), "frequency": len(rows)})
    heading = Rows.of(path, [(line, ",".join(titles))], ",").numbers(len(titles), "the headings")[0]
    # Spreadsheets and MATLAB write 1+2i, or 1 + 2i.
    texts = [_IMAGINARY.sub("j", text.replace(" ", "")) for text in rows.texts]
    rows = replace(rows, texts=np.array(texts, object))
    numbers = rows.numbers(heading.size + 1, "a frequency, then a response a heading", kind=complex)
    if not any("j" in text for text in texts):
        raise InputError(
            f"{path}: has no complex values below line {line}. Amplitudes alone cannot tell direction: "
            "write each cell as in 1.05-0.02j."
        )
    return _Matrix(path, sheet.declared, heading, numbers[:, 0].real, numbers[:, 1:])
