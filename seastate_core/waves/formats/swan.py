"""SWAN's spectral text, with a table of directions (2-D) or with each band's mean direction and spread (1-D)."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.waves.formats.spectra import Spectra, require_values
from seastate_core.waves.formats.spreading import from_moments, r1_of_spread
from seastate_core.waves.formats.text import numbers, require_counts, scratch_file
from seastate_core.waves.formats.units import as_density
from seastate_kernels.jit import Array

# The lines that follow each keyword and its count, for each thing counted.
_LINES_EACH = {"LONLAT": 1, "LOCATION": 1, "AFREQ": 1, "RFREQ": 1, "NDIR": 1, "CDIR": 1, "QUANT": 3}


class _Header(NamedTuple):
    """The lines under each keyword, and where the spectra start."""

    blocks: dict[str, list[str]]
    end: int

    @property
    def frequencies(self) -> list[str]:
        return self.blocks.get("AFREQ") or self.blocks.get("RFREQ", [])

    @property
    def directions(self) -> list[str]:
        return self.blocks.get("NDIR") or self.blocks.get("CDIR", [])

    @property
    def units(self) -> str:
        """Those of the density, without the remark that may follow them."""
        return re.split(r"\s{2}|\t|\sunit", self.blocks["QUANT"][1].strip())[0]


def _header(path: Path, lines: list[str]) -> _Header:
    blocks: dict[str, list[str]] = {}
    at = 1
    while "QUANT" not in blocks:
        require_counts(path, [at + 2], len(lines))
        keyword = next(filter(lines[at].lstrip().startswith, _LINES_EACH), None)
        at += 1
        if keyword:
            count = int(lines[at].split()[0]) * _LINES_EACH[keyword]
            require_counts(path, [count], len(lines) - at - 1)
            blocks[keyword] = lines[at + 1 : at + 1 + count]
            at += 1 + count
    return _Header(blocks, at)


def _first_numbers(lines: list[str]) -> Array:
    return np.array([line.split()[0] for line in lines], float)


def _r1_of_power(power: Array) -> Array:
    """That of cos^m(θ), over the half circle about the mean direction."""
    return np.asarray(np.exp(2 * gammaln(power / 2 + 1) - gammaln(power / 2 + 0.5) - gammaln(power / 2 + 1.5)))


def _one_dimensional(path: Path, lines: list[str], header: _Header) -> Spectra:
    hertz, quantities = _first_numbers(header.frequencies), header.blocks["QUANT"]
    names = [line.split()[0].upper() for line in quantities[::3]]
    rows: list[str] = []
    at = header.end
    while at < len(lines):
        if lines[at].lstrip().startswith("LOCATION"):
            at += 1
            if not "".join(lines[at : at + 1]).lstrip().startswith("NODATA"):
                require_counts(path, [at + len(hertz)], len(lines))
                rows += lines[at : at + len(hertz)]
                at += len(hertz)
        elif re.match(r"\s*(NODATA|ZERO|\d{6}|\S*\d:\d|.*date)", lines[at]):
            at += 1
        else:
            raise InputError(f"{path}: has {lines[at].strip()[:40]!r} in place of a date or LOCATION. Copy it again.")
    table = numbers(path, rows, len(names))
    table[table == _first_numbers(quantities[2::3])] = np.nan
    density, *others = table.T.reshape(len(names), -1, len(hertz))
    # SWAN writes its exception value for a band with no energy.
    density = as_density(np.nan_to_num(density), header.units, f"{path}: {names[0]}", directional=False)
    moments = {}
    for name, values in zip(names[1:], others, strict=True):
        if name in ("NDIR", "CDIR"):
            # Cartesian directions are those that waves go to, anticlockwise from east.
            moments["alpha1"] = values if name == "NDIR" else 270 - values
        elif name.startswith(("DSPRD", "DEGR")):
            moments["r1"] = r1_of_spread(values)
        elif name.startswith(("DSPRP", "POWER")):
            moments["r1"] = _r1_of_power(values)
        else:
            raise InputError(f"{path}: has the unknown quantity {name[:20]!r}. Give NDIR or CDIR, and DSPRDEGR.")
    return from_moments(path, hertz, density, **moments)


def _two_dimensional(path: Path, lines: list[str], header: _Header) -> Spectra:
    wavespectra = require("wavespectra", extra="spectra")
    # wavespectra heeds only some units, so it is told of none that it would convert.
    units_at = header.end - len(header.blocks["QUANT"]) + 1
    text = "\n".join([*lines[:units_at], "m2/Hz/degr", *lines[units_at + 1 :], ""])
    count = sum(map(text.count, ("FACTOR", "ZERO", "NODATA")))
    require_values(path, len(header.frequencies) * len(header.directions) * count)
    with scratch_file(text.encode("ascii", "replace")) as copy:
        spectra = wavespectra.read_swan(str(copy)).efth
    values = spectra.values.reshape(-1, spectra.freq.size, spectra.dir.size)
    gaps = np.isnan(values)
    if (gaps.any(axis=(1, 2)) & ~gaps.all(axis=(1, 2))).any():
        raise InputError(f"{path}: a spectrum cannot be read, and may be cut short. Copy it again.")
    density = as_density(values, header.units, f"{path}: its density", directional=True)
    return Spectra(spectra.freq.values, spectra.dir.values, density)


def read(path: Path, lines: list[str]) -> Spectra:
    lines = [line for line in lines if not line.startswith(("$", "!"))]
    header = _header(path, lines)
    return (_two_dimensional if header.directions else _one_dimensional)(path, lines, header)
