"""The plain CSV format: a row for each speed, heading and frequency, under its declared conventions."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.settings import FORMAT_VERSION
from seastate_core.vessels.formats.conventions import STANDARD, convert, from_polar, require_declared
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows
from seastate_core.vessels.formats.sheet import Sheet
from seastate_core.vessels.tables.table import ROTATIONS, ResponseTable, is_symmetric

_AXES = {
    **dict.fromkeys(("speed", "velocity"), "speed"),
    **dict.fromkeys(("heading", "direction", "dir", "mu", "beta"), "heading"),
    **dict.fromkeys(("omega", "ω", "frequency", "freq", "period"), "frequency"),
}
_PARTS = {
    **dict.fromkeys(("amplitude", "amp", "ampl", "magnitude", "mag", "modulus", "abs"), "amplitude"),
    **dict.fromkeys(("phase", "pha"), "phase"),
    **dict.fromkeys(("real", "re"), "real"),
    **dict.fromkeys(("imaginary", "imag", "im"), "imaginary"),
}
_SYNONYMS = {
    **dict.fromkeys(("degree", "degrees", "°"), "deg"),
    **dict.fromkeys(("radian", "radians"), "rad"),
    **dict.fromkeys(("sec", "secs", "seconds"), "s"),
    **dict.fromkeys(("kt", "kts", "knot", "knots"), "kn"),
}
_FILLERS = ("wave", "vessel", "ship", "rao", "per", "part")
_ANGLES = {"deg": "deg", "rad": "rad"}
# For each option, its value by the words that are left of a title.
_UNITS = {
    "speed_unit": {"m s": "m/s", "mps": "m/s", "kn": "kn", "km h": "km/h", "kmh": "km/h"},
    "heading_unit": _ANGLES,
    "frequency_unit": {"rad s": "rad/s", "radps": "rad/s", "hz": "Hz", "s": "s"},
    "phase_unit": _ANGLES,
    "rotation_unit": {"deg m": "deg/m", "rad m": "rad/m", "deg deg": "slope", "rad rad": "slope"},
    "translation": {"m m": "", "ft ft": ""},
}
_PARTICULARS = ("length", "breadth", "draught", "gm", "roll_period")
_FLAGS = ("lacks_roll_damping", "beyond_last_speed")
_DIGITS = 6


@dataclass(frozen=True)
class Columns:
    """`index` has the keys "speed", "heading", "frequency", and others such as "roll phase"."""

    index: dict[str, int]
    count: int
    units: TableOptions


def _recognise(title: str) -> tuple[str, str, str] | None:
    """A title's key, the option that holds its unit, and the words for that unit."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", title).lower()
    words = [_SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+|°", spaced) if word not in _FILLERS]
    if motion := next((word for word in words[:2] if word in ALL_MOTIONS), None):
        words.remove(motion)
        part = _PARTS[words.pop(0)] if words and words[0] in _PARTS else "amplitude"
        option = "phase_unit" if part == "phase" else "rotation_unit" if motion in ROTATIONS else "translation"
        return f"{motion} {part}", option, " ".join(words)
    if words and words[0] in _AXES and words[1:2] not in (["e"], ["encounter"]):
        axis = _AXES[words[0]]
        return axis, f"{axis}_unit", " ".join(words[1:]) or ("s" if words[0] == "period" else "")
    return None


def _with_unit(title: str, below: str) -> str:
    """A unit that is both in the title and below it counts once."""
    joined, found = f"{title} {below}".strip(), _recognise(title)
    repeated = found and _recognise(joined) == (*found[:2], f"{found[2]} {found[2]}")
    return title if repeated else joined


def find_columns(sheet: Sheet) -> Columns | None:
    """The columns, or None if no row above the numbers has their titles. Units may be in a row below them."""
    below: list[str] = []
    for line, cells in sheet.preamble[::-1]:
        if sum(_recognise(cell) is not None for cell in cells) >= 3:
            titles = [_with_unit(title.strip(), unit) for title, unit in zip_longest(cells, below, fillvalue="")]
            return _read_titles(sheet, titles, f"{sheet.path}: line {line}")
        below = cells
    return None


def _read_titles(sheet: Sheet, titles: list[str], place: str) -> Columns:
    index: dict[str, int] = {}
    units: dict[str, str] = {}
    for column, title in enumerate(titles):
        if not (found := _recognise(title)):
            continue
        key, option, words = found
        # Many tables give both the period and the frequency.
        if key == "frequency" and "frequency_unit" in units:
            continue
        if key in index and key != "frequency":
            raise InputError(f'{place}: "{titles[index[key]]}" and "{title}" are both the {key}. Remove one.')
        index[key] = column
        if not words:
            continue
        if words not in _UNITS[option]:
            known = ", ".join(unit.replace(" ", "/") for unit in _UNITS[option])
            raise InputError(f'{place}: column "{title}" has an unknown unit. Give the {key} in one of {known}.')
        if unit := _UNITS[option][words]:
            declared = units.setdefault(option, getattr(sheet.declared, option) or unit)
            if declared != unit:
                raise InputError(
                    f'{place}: column "{title}" is in {unit}, but {option} is {declared} elsewhere in the '
                    "file. Correct one of them."
                )
    return Columns(index, len(titles), TableOptions.parse(units, place))


def read_plain(sheet: Sheet, columns: Columns, options: TableOptions) -> ResponseTable:
    path, declared = sheet.path, sheet.declared
    motions = [motion for motion in ALL_MOTIONS if any(key.startswith(motion) for key in columns.index)]
    polar = not any(key.endswith(("real", "imaginary")) for key in columns.index)
    parts = ("amplitude", "phase") if polar else ("real", "imaginary")
    axes = ["speed", "heading", "frequency"] if "speed" in columns.index else ["heading", "frequency"]
    keys = [*axes, *(f"{motion} {part}" for part in parts for motion in motions or ["heave"])]
    if missing := [key for key in keys if key not in columns.index]:
        raise InputError(
            f"{path}: has no column for {', '.join(missing)}. Title the columns as in heading_deg, period_s "
            "(the waves' own, not encountered), heave_amplitude, heave_phase_deg or heave_real, heave_imag."
        )

    wanted = [columns.index[key] for key in keys]
    rows = _data_rows(sheet, max(wanted) + 1, columns.count)
    numbers = rows.numbers(len(keys), "speeds, headings, frequencies and responses", columns=wanted)
    speed = numbers[:, 0] if "speed" in axes else np.zeros(len(rows))
    conventions = declared.overridden_by(columns.units).overridden_by(options)
    require_declared(path, conventions, motions, polar=polar, under_way=bool(speed.any()))
    first, second = np.split(numbers[:, len(axes) :], 2, axis=1)
    (speed, heading, frequency), values = rows.to_grid(
        {"speed": speed} | dict(zip(axes, numbers.T, strict=False)),
        from_polar(path, conventions, first, second) if polar else first + 1j * second,
    )
    return convert(
        path,
        conventions,
        speed=speed,
        heading=heading,
        frequency=frequency,
        motions=motions,
        values=values,
        **declared.model_dump(include={*_PARTICULARS, *_FLAGS}),
    )


def _data_rows(sheet: Sheet, fewest: int, most: int) -> Rows:
    # Tables that were joined end to end repeat their titles.
    titles = set(sheet.preamble.texts)
    rows = sheet.body[np.array([text not in titles for text in sheet.body.texts])]
    for line, text in zip(rows.lines, rows.texts, strict=True):
        if not fewest <= (count := text.count(",") + 1) <= most:
            raise InputError(
                f"{sheet.path}: line {line} has {count} values under {most} titles. Check that the "
                "row is filled in, and separate the columns with ; if numbers have decimal commas."
            )
    return rows


def write_plain(table: ResponseTable, path: Path, comments: Iterable[str] = ()) -> None:
    """Write `table` to six digits, and only from following to head seas if port mirrors starboard."""
    half = is_symmetric(table, tolerance=10.0 ** (1 - _DIGITS))
    kept = table.wave_heading <= (math.pi + 1e-9 if half else math.tau)
    axes = np.meshgrid(table.speed, np.degrees(table.wave_heading[kept]), table.omega, indexing="ij")
    values = np.ascontiguousarray(table.values[:, kept], complex).reshape(-1, len(table.motions))
    # Adding zero turns -0 into 0.
    numbers = np.column_stack([*(axis.ravel() for axis in axes), values.view(float)]) + 0.0
    sizes = {key: getattr(table, key) for key in (*_PARTICULARS, "depth")}
    declarations = {
        "format_version": FORMAT_VERSION,
        **STANDARD.model_dump(exclude_none=True, exclude={"phase_unit"}),
        **{key: f"{size:.{_DIGITS}g}" for key, size in sizes.items() if size is not None},
        **{key: "true" for key in _FLAGS if getattr(table, key)},
        "rows": len(numbers),
    }
    titles = [f"{motion}_{part}" for motion in table.motions for part in ("real", "imag")]
    header = [
        # The second mark keeps a comment such as "depth = 30" from being read as a declaration.
        *(f"## {line}" for comment in comments for line in comment.splitlines()),
        *(f"# {key} = {value}" for key, value in declarations.items()),
        ",".join(["speed", "heading", "frequency", *titles]),
    ]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        np.savetxt(file, numbers, f"%.{_DIGITS}g", ",", header="\n".join(header), footer="# end", comments="")
