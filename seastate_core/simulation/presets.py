"""The seas that ship with the toolbox."""

import math
from collections.abc import Callable
from pathlib import Path

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.storage.outputs import PathLike
from seastate_core.storage.reading import read_toml
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import DEEPEST, PEAK_MARGIN, Band, Sea, Sensor
from seastate_kernels.constants import GRAVITY

_ONE_SHAPE = {"systems": 1, "gamma": 1, "tail": 5, "irregularity": 0}


def usv_paper(_: Response) -> Sea:
    """Long-crested Pierson–Moskowitz seas, as in the USV paper's Table 2 and Section 3.5."""
    return Sea(
        name="usv-paper",
        hs=(0.5, 2.5),
        t1=(4, 13),
        wave_heading=(0, 180),
        amplitudes="fixed",
        band=Band(low=0.05, high=2.0, count=500),
        speed=(0, 5),
        duration=2400,
        rate=8192 / 2400,
        sensor=Sensor(heave_noise_m=0.01, roll_noise_deg=0.011, pitch_noise_deg=0.028),
        targets=("hs", "t1", "wave_heading"),
    )


def yukun_paper(_: Response) -> Sea:
    """Short-crested JONSWAP seas, as in the Yu Kun paper's Section 3.1. The ship feels nothing outside the band."""
    return Sea(
        name="yukun-paper",
        hs=(1, 6),
        omega_p=(0.39, 0.90),
        gamma=(3.3, 3.3),
        wave_heading=(0, 180),
        spreading=(1, 35),
        band=Band(low=0.2, high=2.0, count=3000),
        duration=3600,
        rate=10,
        targets=("hs", "omega_p", "wave_heading"),
    )


def open_sea(response: Response) -> Sea:
    """The sea as met at sea, with the periods that this hull feels and the speeds that its response covers."""
    # A table with no length has one from its heave, which may be far out.
    length = min(response.length, 2000)
    froude_speed = math.sqrt(GRAVITY * length)
    # Peak waves are at least half the hull's length; small craft get a Froude number of up to 0.5.
    shortest = max(2.0, math.sqrt(math.pi * length / GRAVITY), PEAK_MARGIN * math.tau / response.highest)
    fastest = round(min(max(0.3 * froude_speed, min(2.5, 0.5 * froude_speed)), 13.0), 1)
    slowest, limit = (max(speed, 0.0) for speed in response.speeds)
    if shortest > 39:
        raise InputError(f"{response.vessel.name}: its table ends before the periods of any sea. Extend it.")
    return Sea(
        name="open",
        hs=(round(max(0.05, length / 200), 2), 12),
        tp=(math.ceil(10 * shortest) / 10, round(min(max(22.0, 2.5 * shortest), 40), 1)),
        distribution="log-uniform",
        max_steepness=0.06,
        systems=(1, 3),
        gamma=(1, 7),
        tail=(4.2, 5.8),
        irregularity=0.8,
        spreading=(2, 75),
        speed=(slowest, fastest if math.isinf(limit) else limit),
        share_at_rest=0.0 if slowest else 0.2,
        shortest_window=300,
        lowest_rate=0.8,
        sensor=Sensor(
            heave_noise_m=0.001, roll_noise_deg=0.005, pitch_noise_deg=0.005, relative_noise=0.15, relative_drift=0.4
        ),
        perturb_response=not response.vessel.follows_surface,
    )


def torsethaugen(response: Response) -> Sea:
    return open_sea(response).replace(name="torsethaugen", spectrum="torsethaugen", **_ONE_SHAPE)


def ochi_hubble(response: Response) -> Sea:
    return open_sea(response).replace(name="ochi-hubble", spectrum="ochi-hubble", tp=None, hs=(0.5, 12), **_ONE_SHAPE)


PRESETS: dict[str, Callable[[Response], Sea]] = {
    "usv-paper": usv_paper,
    "yukun-paper": yukun_paper,
    "open": open_sea,
    "torsethaugen": torsethaugen,
    "ochi-hubble": ochi_hubble,
}


def _default(vessel: Vessel) -> str:
    has_paper = vessel.name in ("usv", "yukun") and vessel.length == load_vessel(vessel.name).length
    return f"{vessel.name}-paper" if has_paper else "open"


def _named(name: PathLike, response: Response) -> Sea:
    path = Path(name)
    if preset := PRESETS.get(str(name).lower()):
        sea = preset(response)
    elif not path.is_file():
        raise InputError(f"{name}: no such sea. Give a sea file, a file of spectra, or one of {', '.join(PRESETS)}.")
    elif path.suffix.lower() == ".toml":
        return Sea.parse(read_toml(path)[1], path, path.parent)
    else:
        sea = open_sea(response).replace(name=path.stem, spectra=path, hs=None, tp=None, spreading=None, **_ONE_SHAPE)
    return sea.replace(speed=0) if response.vessel.moored else sea


@refuses_lists
def load_sea(sea: Sea | PathLike | None, vessel: Vessel | PathLike) -> Sea:
    """A sea whose ranges suit a vessel. `Sea.replace` changes them.

    Args:
        sea: A `Sea`, a preset, a sea file or a file of spectra. The default is the vessel's paper, or else `open`.
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
    """
    response = response_of(load_vessel(vessel))
    if not isinstance(sea, Sea):
        sea = _named(_default(response.vessel) if sea is None else sea, response)
    # Solvers are often given an enormous depth for deep water.
    return sea.replace(depth=min(response.depth, DEEPEST)) if sea.depth is None and response.depth else sea
