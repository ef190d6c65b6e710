"""NDBC's real-time and historical text, in which five files hold the density, α1, α2, r1 and r2."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.waves.formats.spectra import Spectra
from seastate_core.waves.formats.spreading import from_moments
from seastate_core.waves.formats.text import filled_lines, numbers, plain_name
from seastate_kernels.jit import Array

# How each of the five is marked: by a real-time file's suffix, and by an archived file's letter and folder.
_SUFFIXES = (".data_spec", ".swdir", ".swdir2", ".swr1", ".swr2")
_LETTERS = "wdijk"
_FOLDERS = ("swden", "swdir", "swdir2", "swr1", "swr2")
_ARCHIVED = re.compile(rf"[a-z0-9]{{5}}[{_LETTERS}][a-z]?\d{{4}}.*\.txt")
# Years had two digits until 1998. Minutes came in 2005, and the "#" in 2007.
_HEADER = re.compile(r"\s*#?\s*(?:YY){1,2}\s+MM\s+DD\s+hh(?P<minutes>\s+mm)?\s+(?P<columns>.*)", re.I)
_MISSING = (999, 9999)
# Rounding and noise can take a modulus a little past 1.
_LARGEST_MODULUS = 1.1


class _Table(NamedTuple):
    """`times` are (row, field), from the year down. `values` are (row, frequency)."""

    times: Array
    hertz: Array
    values: Array


def _expected(path: Path) -> list[Path]:
    """Where the five files would be that `path` is one of. Empty if it is not named as NDBC names them."""
    name, folder = plain_name(path), path.parent
    if Path(name).suffix in _SUFFIXES:
        return [folder / Path(name).with_suffix(suffix) for suffix in _SUFFIXES]
    if _ARCHIVED.fullmatch(name):
        return [folder / f"{name[:5]}{letter}{name[6:]}" for letter in _LETTERS]
    # A month's five files have one name, as in swden/Jan/4101012020.txt.
    if folder.parent.name in _FOLDERS and name.endswith(".txt"):
        return [folder.parent.with_name(each) / folder.name / name for each in _FOLDERS]
    return []


def files_of(path: Path) -> list[Path | None]:
    """The five files that `path` is one of, with None for any that is absent. Empty if it is no such file."""
    listing = cache(lambda folder: {plain_name(file): file for file in sorted(folder.glob("*"), reverse=True)})
    found: list[Path | None] = []
    for expected, kind in zip(_expected(path), _FOLDERS, strict=False):
        folders = [expected.parent, *([path.parent.with_name(kind)] if path.parent.name in _FOLDERS else [])]
        files = [listing(folder).get(expected.name) for folder in folders]
        is_given = expected == path.with_name(plain_name(path))
        found.append(path if is_given else next(filter(None, files), None))
    return found


def is_header(line: str) -> bool:
    """Whether a line heads spectra, and not one of NDBC's other tables."""
    header = _HEADER.match(line)
    return bool(header and re.search(r"^0?\.\d|\(freq_1\)", header["columns"]))


def _table(path: Path) -> _Table:
    lines = filled_lines(path)
    headers = [header for line in lines if (header := _HEADER.match(line))]
    if not (headers and is_header(headers[0].string)):
        raise InputError(f'{path}: lacks NDBC\'s header, "#YY MM DD hh mm" and the frequencies. Copy it again.')
    fields, columns = 5 if headers[0]["minutes"] else 4, headers[0]["columns"].split()
    changing = InputError(f"{path}: its frequencies change from one spectrum to another. Split it where they do.")
    if any(header["columns"].split() != columns for header in headers):
        raise changing
    rows = [line.replace("MM", "999") for line in lines if not line.lstrip().startswith(("#", "Y", "y"))]
    if "(freq_1)" not in columns:
        table = numbers(path, rows, fields + len(columns))
        return _Table(table[:, :fields], np.array(columns, float), table[:, fields:])
    # A real-time row has pairs of "value (frequency)".
    start, count = fields + ("Sep_Freq" in columns), max((row.count("(") for row in rows), default=0)
    table = numbers(path, [row.replace("(", " ").replace(")", " ") for row in rows], start + 2 * count)
    hertz = table[:, start + 1 :: 2]
    if (hertz != hertz[0]).any():
        raise changing
    return _Table(table[:, :fields], hertz[0], table[:, start::2])


def _time_keys(times: Array) -> Array:
    """Numbers in the order of the times, whether the years have two digits or four."""
    # The archive starts in 1970.
    digits = np.column_stack([(times[:, 0] - 70) % 100, times[:, 1:]])
    return np.asarray(digits @ 100.0 ** np.arange(times.shape[1])[::-1])


def _positions(wanted: Array, present: Array) -> Array:
    """Where each of `wanted` is in `present`, or −1."""
    if np.array_equal(wanted, present):
        return np.arange(len(wanted))
    order = np.argsort(present, kind="stable")
    positions = order[np.searchsorted(present[order], wanted).clip(max=len(order) - 1)]
    return np.where(present[positions] == wanted, positions, -1)


def _aligned(path: Path, density: _Table) -> Array:
    """A file's values at the times and frequencies of `density`. Each of the five may lack some of them."""
    table = _table(path)
    fields = min(density.times.shape[1], table.times.shape[1])
    rows = _positions(_time_keys(density.times[:, :fields]), _time_keys(table.times[:, :fields]))
    columns = _positions(density.hertz, table.hertz)
    if rows.max() < 0 or columns.max() < 0:
        raise InputError(
            f"{path}: shares no {'time' if rows.max() < 0 else 'frequency'} with the densities. "
            "Give five files of one station and period."
        )
    return np.pad(table.values, ((0, 1), (0, 1)), constant_values=np.nan)[rows][:, columns]


def _modulus(values: Array) -> Array:
    """r1 or r2 as a fraction. The archive stores hundredths, and copies of it do not say so."""
    values = np.where((values >= 0) & (values <= 100 * _LARGEST_MODULUS), values, np.nan)
    hundredths = 2 * (values > _LARGEST_MODULUS).sum(axis=1) > (values > 0).sum(axis=1)
    values = np.where(hundredths[:, None], values / 100, values)
    return np.where(values <= _LARGEST_MODULUS, values, np.nan)


def from_parameters(path: Path, hertz: Array, density: Array, moments: list[Array]) -> Spectra:
    """Spectra from NDBC's densities in m²/Hz and its α1, α2, r1 and r2, each on (spectrum, frequency)."""
    alpha1, alpha2 = (np.where(abs(each) <= 360, each, np.nan) for each in moments[:2])
    r1, r2 = map(_modulus, moments[2:])
    return from_moments(path, hertz, density, alpha1=alpha1, r1=r1, alpha2=alpha2, r2=r2)


def without_missing(density: Array) -> Array:
    return np.where(np.isin(density, _MISSING), np.nan, density)


def read(path: Path) -> Spectra:
    files = files_of(path)
    if not files:
        raise InputError(
            f"{path}: only the name of an NDBC file says what it holds. "
            "Give it NDBC's own name, such as 41010w2020.txt or 41010.data_spec."
        )
    present = [file for file in files if file]
    # A buoy that measures no directions has the first file alone.
    if len(present) < len(files) and present != files[:1]:
        absent = [each for each, file in zip(_expected(path), files, strict=True) if not file]
        names = ", ".join(each.name if each.parent == path.parent else str(each) for each in absent)
        raise InputError(f"{path}: its spectra also need {names}. Add what is missing from NDBC.")
    table = _table(present[0])
    order = np.argsort(_time_keys(table.times), kind="stable")
    density = without_missing(table.values)[order]
    if len(present) == 1:
        return from_moments(path, table.hertz, density)
    return from_parameters(path, table.hertz, density, [_aligned(file, table)[order] for file in present[1:]])
