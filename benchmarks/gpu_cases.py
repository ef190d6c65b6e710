"""Vessels and seas that between them reach every CUDA kernel and each of its branches."""

import numpy as np

import seastate_core as seastate
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.features.series import Series
from seastate_core.simulation.generate import Generator
from seastate_core.simulation.records import Loaded
from seastate_core.simulation.sources import make_source
from seastate_core.waves.climate import Climate

SEED = 2**40 + 7
_TURNED = {"position": (0.3, 0.1, 0.2), "rotation": (5, 3, 20)}


def _vessel(preset, **changes):
    return seastate.Vessel.parse(dict(seastate.load_vessel(preset)) | changes, preset)


def _climate():
    """Stands for a file of spectra, whose reader a GPU machine may lack."""
    omega, direction = np.linspace(0.3, 2.5, 20), np.radians(np.arange(0, 360, 15))
    density = np.random.default_rng(0).random((5, 20, 24)) * np.exp(-((omega[:, None] - 0.9) ** 2) / 0.2)
    return Climate(omega, direction, density.astype(np.float32) / 10, "made up")


def cases(*, tiny):
    """By name, what makes the series and what makes every kind of feature. `tiny` ones suit the simulator."""

    def source(vessel, sea, motions=(), *, small, **changes):
        sea = seastate.load_sea(sea, vessel).replace(**changes | (small if tiny else {}))
        return make_source(vessel, sea, SEED, motions)

    # Few sinusoids keep the simulator quick, and long records still show a frequency that is off in its last digit.
    def few(low, high, duration, rate):
        return {
            "band": {"low": low, "high": high, "count": 24},
            "duration": duration,
            "rate": rate,
            "shortest_window": None,
        }

    usv, yukun, short = _vessel("usv"), _vessel("yukun"), {"duration": 40, "rate": 2.525, "shortest_window": 20}
    ship = {"length": 100, "breadth": 16, "draught": 5, "block_coefficient": 0.7, "waterplane_coefficient": 0.85}
    published = seastate.Vessel(name="ship", **ship, gm=1.5, roll_model="jensen-2004")
    solved = seastate.Vessel(name="ship", **ship, gm=1.5)
    damped = _vessel("usv", roll_model="oscillator", quadratic_roll_damping=0.5, sensor=_TURNED)
    sources = {
        "usv-paper": source(usv, None, small=few(0.05, 2, 60, 2.5)),
        "yukun-paper": source(yukun, None, small=few(0.2, 2, 1280, 2)),
        "usv open": source(usv, "open", small=short | {"systems": (1, 2), "tp": (5, 9)}),
        "yukun open": source(yukun, "open", ("heave", "pitch"), small=few(0.2, 3, 80, 1)),
        "shallow, damped, turned": source(damped, "open", depth=8, small=few(0.3, 9, 60, 2) | {"tp": (4, 9)}),
        "main dimensions": source(solved, "open", ("heave", "roll", "pitch", "sway"), small=few(0.2, 3, 80, 1)),
        "published roll": source(published, "torsethaugen", amplitudes="fixed", small=short),
        "six motions": source(
            _vessel("yukun", sensor=_TURNED), "open", ("roll", "surge", "yaw"), speed=0, small=few(0.2, 3, 80, 1)
        ),
        "measured spectra": source(usv, "open", small=short),
    }
    made = {}
    for name, each in sources.items():
        loaded = Loaded.of(each)._replace(climate=_climate()) if name == "measured spectra" else None
        kinds = [*FeatureSet(list(KINDS), each.sea).kinds, Series(rate=each.sea.rate / 2, length=8)]
        made[name] = Generator(each, None, loaded=loaded), Generator(each, kinds, loaded=loaded)
    return made
