"""WAVEWATCH III's text for a station."""

from pathlib import Path

from seastate_core.extras import require
from seastate_core.waves.formats.spectra import Spectra
from seastate_core.waves.formats.text import require_last_exponent, scratch_file


def read(path: Path, lines: list[str]) -> Spectra:
    wavespectra = require("wavespectra", extra="spectra")
    require_last_exponent(path, lines)
    with scratch_file("\n".join(lines).lstrip().encode("ascii", "replace")) as copy:
        spectra = wavespectra.read_ww3_station(str(copy)).efth
    density = spectra.values.reshape(-1, spectra.freq.size, spectra.dir.size)
    return Spectra(spectra.freq.values, spectra.dir.values, density)
