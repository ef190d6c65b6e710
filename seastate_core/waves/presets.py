"""The seas that ship with the toolbox."""

import math
from collections.abc import Callable
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.outputs import PathLike
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Band, Sea, Sensor
from seastate_kernels.constants import GRAVITY


def usv_paper(_: Vessel) -> Sea:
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


def open_sea(vessel: Vessel) -> Sea:
    """The sea as met at sea, with the periods that this hull feels and the speeds that theory covers."""
    length = vessel.hull[0]
    froude_speed = math.sqrt(GRAVITY * length)
    # Peak waves are at least half the hull's length; small craft get a Froude number of up to 0.5.
    shortest = max(2.0, math.sqrt(math.pi * length / GRAVITY))
    fastest = min(max(0.3 * froude_speed, min(2.5, 0.5 * froude_speed)), 13.0)
    return Sea(
        name="open",
        hs=(round(max(0.05, length / 200), 2), 12),
        tp=(round(shortest, 1), round(max(22.0, 2.5 * shortest), 1)),
        distribution="log-uniform",
        max_steepness=0.06,
        systems=(1, 3),
        gamma=(1, 7),
        tail=(4.2, 6),
        spreading=(2, 75),
        speed=(0, round(fastest, 1)),
        share_at_rest=0.2,
        shortest_window=300,
        lowest_rate=0.8,
        sensor=Sensor(
            heave_noise_m=0.001,
            roll_noise_deg=0.005,
            pitch_noise_deg=0.005,
            relative_noise=0.15,
            relative_drift=0.4,
        ),
        perturb_response=not vessel.follows_surface,
    )


PRESETS: dict[str, Callable[[Vessel], Sea]] = {"usv-paper": usv_paper, "open": open_sea}


def load_sea(sea: Sea | PathLike | None, vessel: Vessel | PathLike) -> Sea:
    """A sea for `vessel`, from a preset's name or a TOML file. None is the vessel's paper, or else `open`."""
    if isinstance(sea, Sea):
        return sea
    vessel = load_vessel(vessel)
    if sea is None:
        sea = "usv-paper" if vessel == load_vessel("usv") else "open"
    if preset := PRESETS.get(str(sea).lower()):
        return preset(vessel).replace(speed=0) if vessel.moored else preset(vessel)
    if not Path(sea).is_file():
        raise InputError(f"{sea}: no such sea. Give a sea file, or one of {', '.join(PRESETS)}.")
    return Sea.from_toml(Path(sea))
