"""Simulated 20-minute logs with a known sea, for scoring an estimator."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Sea, Sensor

_RECORDING = {
    "duration": 1200,
    "rate": 4,
    "sensor": Sensor(heave_noise_m=0.005, roll_noise_deg=0.01, pitch_noise_deg=0.01),
}
# One or two short-crested systems, none steeper than any at sea.
_SYSTEMS = {"systems": (1, 2), "gamma": (1, 5), "spreading": (4, 35), "max_steepness": 0.08}
SPECTRA = ("ww3file.nc", "era5file.nc", "swanfile.spec", "ndbc/41010.data_spec", "ww3station.spec", "triaxys.DIRSPEC")
# Each ship's solver file, and the main dimensions that the estimator is given in its place.
SHIPS = {
    "yukun": (None, {"length": 105.0, "breadth": 18.0, "draught": 5.4, "mass": 5878800.0, "gm": 1.7}),
    "s175": ("s175/input.re1", {"length": 175.0, "breadth": 25.4, "draught": 9.5, "mass": 24589e3, "gm": 0.996}),
    "supply": ("supply/input.re1", {"length": 82.8, "breadth": 19.2, "draught": 6.0, "mass": 6360e3, "gm": 2.144}),
    "tanker": (
        "tanker/tanker.4",
        {"length": 246.0, "breadth": 46.0, "draught": 10.0, "mass": 94620e3, "roll_period": 12.7},
    ),
}


@dataclass(frozen=True)
class Case:
    """The vessel that moves, the seas that it meets, and the vessel that the estimator is told of."""

    true: Vessel
    seas: tuple[Sea, ...]
    told: Vessel


def ship_sea(length=105.0):
    scale = math.sqrt(length / 105)
    return Sea(name="ship", hs=(1, 7), tp=(7 * scale, 15 * scale), **_SYSTEMS, **_RECORDING)


def known_response(name):
    vessel = load_vessel(name)
    small = Sea(name="small", hs=(0.4, 4), tp=(4, 14), speed=(0, 2), **_SYSTEMS, **_RECORDING)
    return Case(vessel, (small if name == "usv" else ship_sea(),), vessel)


def real_spectra(name, data):
    """Measured and hindcast spectra, in equal numbers from each file."""
    vessel, speed = load_vessel(name), (0, 2) if name == "usv" else 0
    files = [data / "spectra-wavespectra" / file for file in SPECTRA]
    return Case(vessel, tuple(Sea(name="real", spectra=file, speed=speed, **_RECORDING) for file in files), vessel)


def main_dimensions(name, data):
    file, particulars = SHIPS[name]
    true = load_vessel(data / "rao-mss" / file if file else name)
    return Case(
        true, (ship_sea(particulars["length"]),), Vessel(name=name, sensor={"position": (0, 0, 0)}, **particulars)
    )


def records(case, count, seed):
    """Series (record, 3, time) in the toolbox's signs, and a frame of each record's true sea."""
    series, truths = [], []
    for sea in case.seas:
        each = count // len(case.seas)
        drawn = Records(make_source(case.true, sea, seed + len(series), ("heave", "roll", "pitch")), range(each))
        series.append(np.concatenate([group for _, group in drawn.groups()], axis=1)[:, :each].swapaxes(0, 1))
        truths.append(pd.DataFrame(drawn.labels()))
    return np.concatenate(series), pd.concat(truths, ignore_index=True)


def as_log(series, speed, rate=_RECORDING["rate"]):
    heave, roll, pitch = series.astype(float)
    columns = {"time_s": np.arange(len(heave)) / rate, "heave_up_m": heave, "roll_rad": roll}
    return pd.DataFrame(columns | {"pitch_rad": -pitch, "heading_deg": 0.0, "speed_mps": speed})
