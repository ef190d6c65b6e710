"""TRIAXYS reports of a directional (`.DIRSPEC`) or a non-directional spectrum (`.NONDIRSPEC`)."""

import glob
import re
from pathlib import Path

from seastate_core.extras import require
from seastate_core.waves.formats.spectra import Spectra
from seastate_core.waves.formats.spreading import from_moments
from seastate_core.waves.formats.text import require_counts, require_last_exponent, scratch_file


def read(path: Path, lines: list[str]) -> Spectra:
    wavespectra, text = require("wavespectra", extra="spectra"), "\n".join(lines)
    rows = [float(each) for each in re.findall(r"NUMBER OF FREQUENCIES[^=]{0,99}=(.*)", text)]
    steps = [float(each) for each in re.findall(r"DIRECTION SPACING[^=]{0,99}=(.*)", text)]
    require_counts(path, [max(rows, default=0) * 360 / min(steps, default=360)], len(text))
    require_counts(path, rows, sum(line.lstrip()[0].isdigit() for line in lines))
    require_last_exponent(path, lines)
    with scratch_file(text.encode("ascii", "replace")) as copy:
        spectra = wavespectra.read_triaxys(glob.escape(str(copy))).efth
    if "dir" not in spectra.dims:
        return from_moments(path, spectra.freq.values, spectra.values)
    return Spectra(spectra.freq.values, spectra.dir.values, spectra.values)
