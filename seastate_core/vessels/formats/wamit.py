"""WAMIT's `.4` file, with the scales and the body's place that only the run's other files hold."""

import math
import re
from contextlib import suppress
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import STANDARD, convert, length_unit, move_phase_origin, to_omega
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows, is_number, read_rao_lines
from seastate_core.vessels.tables.table import ResponseTable, fills_circle, mirror_athwart
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_COLUMNS = "period, heading, mode, modulus, phase, real and imaginary parts, as in a WAMIT .4 file"
_LIMIT = re.compile(r"(-\S+|0(\.0*)?([eE]\S+)?)\s+\S+\s+\S")
_NUMBER = r"(\d+\.?\d*(?:E[+-]?\d+)?)"
_PLACE = re.compile(r"XBODY\s*=(.*)YBODY\s*=(.*)ZBODY\s*=.*PHIBODY\s*=\s*(\S*)")
# In degrees.
_SAME_HEADING = 0.25


class _Place(NamedTuple):
    """A body's origin in the global axes, and the angle in degrees from the global x axis to its own."""

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0


class _Layout(NamedTuple):
    """The depth and the bodies' places, in the run's unit of length. With no `places`, all are at the origin."""

    depth: float | None = None
    places: tuple[_Place, ...] = ()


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

    listing = _listing(path)
    ulen = _ulen(path, listing, options)
    depth, place = _depth_and_place(path, listing, options)
    frequency, unit = _frequency(path, period, ulen, depth) if not options.frequency_unit else (period, "s")
    conventions = STANDARD.model_copy(update={"frequency_unit": unit, "depth": depth}).overridden_by(options)
    motions = [ALL_MOTIONS[mode - 1] for mode in modes[own]]
    # The waves' headings and phases belong to the global axes, and the motions to the body's.
    values = move_phase_origin(
        conventions,
        values[..., own],
        wave_heading=np.radians(heading),
        omega=to_omega(conventions, frequency),
        offset=(place.x, place.y),
    )
    if place.angle:
        heading, values = _complete_half_circle(heading - place.angle, values, motions)
    return convert(
        path,
        conventions,
        heading=heading,
        frequency=frequency,
        motions=motions,
        values=values[None],
        rotation_length=ulen,
    )


def _complete_half_circle(heading: Array, values: Array, motions: list[str]) -> tuple[Array, Array]:
    """Half a circle of headings, in degrees, lies across a turned body's centreline. Mirror it into the other half."""
    if abs(np.ptp(heading) - 180) > _SAME_HEADING or fills_circle(np.radians(heading)):
        return heading, values
    beyond = (-heading - heading.max()) % 360
    new = (beyond > _SAME_HEADING) & (beyond < 180 - _SAME_HEADING)
    heading = np.append(heading, -heading[new])
    values = np.concatenate([values, mirror_athwart(values[new], motions)])
    # A gap is left at the bow or stern. The run is whole, so beam seas come last, lest it be taken for a cut one.
    order = abs(np.sin(np.radians(heading))).argsort()
    return heading[order], values[order]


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
    """The files that may give its scale, depth, place and kind of frequency."""
    controls = []
    for file in [] if _listing(path) else _controls(path):
        with suppress(InputError):
            controls += [file] if _read_control(file) != _Layout() else []
    return _beside(path, rf"{re.escape(path.stem)}\.(out|cfg)|config\.wam") + _geometries(path) + controls


def _listing(path: Path) -> list[Path]:
    return _beside(path, re.escape(path.stem) + r"\.out")[:1]


def _controls(path: Path) -> list[Path]:
    """The potential control file of the same name, or else those that are not named after another run."""
    others = {file.stem.lower() for file in _beside(path, r".*\.4")}
    unclaimed = [file for file in _beside(path, r".*\.pot") if file.stem.lower() not in others]
    return _beside(path, re.escape(path.stem) + r"\.pot") or unclaimed


def _geometries(path: Path) -> list[Path]:
    # WAMIT names the .4 after the force file, so the geometry often has another name.
    return _beside(path, re.escape(path.stem) + r"\.gdf") or _beside(path, r".*\.gdf")


def _find(pattern: str, files: list[Path]) -> float | None:
    search = re.compile(pattern, re.IGNORECASE).search
    matches = (search(line) for file in files for line in read_rao_lines(file))
    return next((float(match[1]) for match in matches if match), None)


def _cells(line: str) -> list[str]:
    """As Fortran reads them, with commas or spaces between them and D for an exponent."""
    return re.sub(r"(?<=[\d.])[dD]", "E", line).replace(",", " ").split()


def _leading_numbers(line: str) -> list[float]:
    return [complex(cell).real for cell in takewhile(is_number, _cells(re.split("[!%#]", line)[0]))]


def _read_geometry(path: Path) -> tuple[float, float]:
    cells = _cells("".join(read_rao_lines(path)[1:2]))[:2]
    ulen, gravity = Rows.of(path, [(2, " ".join(cells))]).numbers(2, "ULEN and GRAV")[0]
    return float(ulen), float(gravity)


def _layout(depth: float | None, places: list[_Place]) -> _Layout:
    return _Layout(depth if depth and depth > 0 else None, tuple(places) if any(map(any, places)) else ())


def _read_listing(path: Path) -> _Layout:
    places = []
    for number, line in enumerate(read_rao_lines(path), 1):
        if "PHIBODY" in line and (match := _PLACE.search(line[:200])):
            row = Rows.of(path, [(number, " ".join(match.groups()))])
            places.append(_Place(*row.numbers(3, "XBODY, YBODY and PHIBODY")[0].tolist()))
    return _layout(_find(rf"Water depth:\s*{_NUMBER}", [path]), places)


def _read_control(path: Path) -> _Layout:
    """XBODY follows the depth on one line in WAMIT 6's first form, and otherwise each body's geometry file."""
    rows = [_leading_numbers(line) for line in read_rao_lines(path)[1:] if line.strip()]
    bodies = [row for name, row in pairwise(rows) if not name and len(row) >= 4]
    # The indices ISOR and IRR may each have a line above the depth.
    first = next((row for row in rows[:3] if len(row) > 1), [])
    if bodies and rows[0]:
        depth = rows[0][0]
    elif len(first) >= 5:
        depth, bodies = first[0], [first[1:]]
    else:
        raise InputError(
            f"{path}: has no HBOT and XBODY, as a potential control file has. Put the run's .out beside the .4 "
            "under the same name, or move this file away if the body is at the origin in deep water."
        )
    return _layout(depth, [_Place(body[0], body[1], body[3]) for body in bodies])


def _depth_and_place(path: Path, listing: list[Path], options: TableOptions) -> tuple[float | None, _Place]:
    """The water's depth and the chosen body's place, in metres."""
    sources = listing or _controls(path)
    layouts = set(map(_read_listing if listing else _read_control, sources)) or {_Layout()}
    if len(layouts) > 1:
        raise InputError(
            f"{path}: the .pot files beside it differ in HBOT or XBODY. Name the run's own {path.stem}.pot."
        )
    depth, places = layouts.pop()
    body = options.structure or 1
    if places and body > len(places):
        raise InputError(
            f"{sources[0]}: has no XBODY for body {body}. Give the whole file, from the run of {path.name}."
        )
    x, y, angle = places[body - 1] if places else _Place()
    if math.hypot(x, y) > 1e6:
        raise InputError(f"{sources[0]}: XBODY is {math.hypot(x, y):g} from the origin. Correct it.")
    unit = _run_unit(path, listing, options) if depth or x or y else 1.0
    return options.depth or (depth and depth * unit), _Place(x * unit, y * unit, angle)


def _run_unit(path: Path, listing: list[Path], options: TableOptions) -> float:
    """The run's unit of length in metres, which gravity shows."""
    if gravity := _find(rf"Gravity:\s*{_NUMBER}", listing) or options.gravity:
        return length_unit(path, gravity)
    units = {length_unit(file, _read_geometry(file)[1]) for file in _geometries(path)} or {1.0}
    if len(units) > 1:
        raise InputError(f"{path}: the .gdf files beside it differ in their unit of length. Set the run's gravity.")
    return units.pop()


def _ulen(path: Path, listing: list[Path], options: TableOptions) -> float:
    """In metres."""
    if options.ulen:
        return options.ulen * length_unit(path, options.gravity or GRAVITY)
    ulen, gravity = (_find(rf"{label}:\s*{_NUMBER}", listing) for label in ("Length scale", "Gravity"))
    scales = {(ulen, gravity)} if ulen and gravity else set(map(_read_geometry, _geometries(path)))
    if len(scales) != 1 or min(scales)[0] <= 0:
        raise InputError(
            f"{path}: its rotations are scaled by ULEN, which "
            f"{'the .gdf files beside it do not settle' if scales else 'is not in it'}. Put the run's .gdf "
            f"beside it as {path.stem}.gdf, or set ulen (in metres) under [response] in a vessel file."
        )
    ulen, gravity = scales.pop()
    return ulen * length_unit(path, options.gravity or gravity)


def _frequency(path: Path, first_column: Array, ulen: float, depth: float | None) -> tuple[Array, str]:
    """The first column as a period or a frequency, and its unit."""
    settings = _beside(path, re.escape(path.stem) + r"\.cfg") + _beside(path, r"config\.wam")
    choice = _find(r"^\s*IPEROUT\s*=\s*(\d)", settings) or 1
    if choice <= 2:
        return first_column, "s" if choice == 1 else "rad/s"
    # 3 is the deep-water wave number times ULEN, and 4 the wave number at the run's depth.
    k = first_column / ulen
    return np.sqrt(GRAVITY * k * (np.tanh(k * depth) if choice == 4 and depth else 1)), "rad/s"
