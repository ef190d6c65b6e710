"""Simulated sea trials of many windows: voyages in hindcast seas, sudden changes, and a small boat.

Each maker takes a random generator and, but for the boat, the folder of test data, and returns a `Trial`.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import fft

import seastate_core as seastate
from seastate_core.vessels.responses.raos import response_of
from seastate_core.waves.spectra_files import read_spectra
from trial_records import GRAVITY, Seaway, Ship, Track, as_log, jonswap, motions, regridded, wander

HOUR = 3600.0
AMIDSHIPS = {"position": (0, 0, 0)}
# Each ship's solver file, its length, breadth and draught in m, and its mass in kg. The FPSO's mass is assumed.
# Roll is as each table has it: the FPSO's has 0.5% of critical damping, and the supply vessel's 28% at about 17 s.
_TABLES = {
    "yukun": (None, 105.0, 18.0, 5.4, 5878800.0),
    "s175": ("s175/input.re1", 175.0, 25.4, 9.5, 24589e3),
    "supply": ("supply/input.re1", 82.8, 19.2, 6.0, 6360e3),
    "tanker": ("tanker/tanker.4", 246.0, 46.0, 10.0, 94620e3),
    "fpso": ("fpso/fpso.4", 200.0, 44.0, 12.0, 100e6),
}
# The S175's table ends at a Froude number of 0.248.
_FROUDE = (0.1, 0.245)


@dataclass(frozen=True)
class Trial:
    """A log, the keywords that `seastate.estimate` gets with it, and the truth on an index of the log's seconds.

    The truth has hs, t1, tz, tp, direction, resultant and roll_period. Where there are no waves, hs is 0.
    """

    log: pd.DataFrame
    keywords: dict
    truth: pd.DataFrame


def natural_roll_period(ship):
    return response_of(ship.vessel).hull.roll_period * math.sqrt(ship.scale) or math.nan


def sail(random, ship, seaway, track, *, told, depth=None, **sensor):
    """The trial of a ship on a track, of which the estimator is `told` a vessel. `sensor` is as for `as_log`."""
    log = as_log(random, motions(random, ship, seaway, track, depth=depth), track, **sensor)
    truth = seaway.parameters(np.arange(track.time[0] + 15, track.time[-1], 30))
    return Trial(log, {"vessel": told}, truth.assign(roll_period=natural_roll_period(ship)))


def tabulated(name, data, *, length=None):
    """A ship that obeys a solver's table, scaled to `length`, and the vessel that has only her main dimensions."""
    file, *sizes, mass = _TABLES[name]
    sizes = dict(zip(("length", "breadth", "draught"), sizes, strict=True))
    if file:
        vessel = seastate.Vessel(name=name, mass=mass, response={"file": data / "rao-mss" / file}, **sizes)
    else:
        vessel = seastate.load_vessel(name)
    ship = Ship(vessel, length / sizes["length"] if length else 1.0)
    told = seastate.Vessel(
        name=name,
        mass=mass * ship.scale**3,
        roll_period=natural_roll_period(ship),
        sensor=AMIDSHIPS,
        **{key: size * ship.scale for key, size in sizes.items()},
    )
    return ship, told


@cache
def hindcasts(data, *, held_back):
    """Ocean spectra with an Hs of 1.5 to 7 m. Every second one is held back.

    A higher sea is Froude-scaled to 7 m. The WAVEWATCH III spectra are lower, and each file's are much alike, so two
    of each are scaled to 1.5 m.
    """
    found = []
    for file in ("era5file.nc", "swanfile.spec", "ww3file.nc", "ww3station.spec"):
        omega, radians, densities = read_spectra(data / "spectra-wavespectra" / file)
        is_low = file.startswith("ww3")
        for density in np.nan_to_num(densities[[0, 3]] if is_low else densities):
            hs = 4 * math.sqrt(regridded(omega, np.degrees(radians), density).sum())
            if is_low or hs >= 1.5:
                scale = np.clip(hs, 1.5, 7) / hs
                found.append(regridded(omega / math.sqrt(scale), np.degrees(radians), density * scale**2.5))
    return found[held_back::2]


def _from(spectrum, direction):
    """The spectrum, turned so that its mean direction is within a cell of this one."""
    own = Seaway((spectrum,)).parameters([0]).direction.item()
    return np.roll(spectrum, round((direction - own) / 360 * spectrum.shape[1]), axis=1)


def ocean(random, data, seconds, *, held_back=False):
    """A new hindcast spectrum every 6 to 12 hours, whose mean direction veers by some 50°."""
    times = [0.0]
    while times[-1] < seconds:
        times.append(times[-1] + random.uniform(6, 12) * HOUR)
    pool = hindcasts(data, held_back=held_back)
    directions = random.uniform(0, 360) + np.cumsum(random.normal(0, 50, len(times)))
    chosen = random.choice(len(pool), len(times), replace=False)
    return Seaway(tuple(_from(pool[i], way) for i, way in zip(chosen, directions, strict=True)), tuple(times))


def passage(random, seconds, *, speeds, legs=(0.5 * HOUR, 3 * HOUR), **how):
    """Legs of random length and speed, with turns of 20 to 120° to either side. `how` is as for `Track.of_legs`."""
    plan, heading = [], random.uniform(0, 360)
    while seconds > 0:
        plan.append((min(round(random.uniform(*legs)), seconds), heading, random.uniform(*speeds)))
        heading += random.choice([-1, 1]) * random.uniform(20, 120)
        seconds -= plan[-1][0]
    return Track.of_legs(plan, **({"turn": random.uniform(60, 120)} | how))


def _service_speeds(vessel):
    return np.multiply(_FROUDE, math.sqrt(GRAVITY * vessel.length))


def voyage(random, data, *, name, length=None, held_back=False, hours=24):
    ship, told = tabulated(name, data, length=length)
    seaway = ocean(random, data, hours * HOUR, held_back=held_back)
    return sail(random, ship, seaway, passage(random, hours * HOUR, speeds=_service_speeds(told)), told=told)


def _yukun_in(random, data, seaway, hours):
    ship, told = tabulated("yukun", data)
    track = passage(random, hours * HOUR, speeds=_service_speeds(told), legs=(0.5 * HOUR, 1.5 * HOUR))
    return sail(random, ship, seaway, track, told=told)


def sea_doubles(random, data):
    """A front doubles the height in an hour, lengthens the waves by a quarter, and veers them."""
    hs, direction, when = random.uniform(1.5, 2.5), random.uniform(0, 360), random.uniform(2, 3) * HOUR
    tp = random.uniform(5, 6) * math.sqrt(hs)
    before = jonswap(hs=hs, tp=tp, direction=direction, gamma=2, spreading=8)
    after = jonswap(hs=2 * hs, tp=1.25 * tp, direction=direction + random.uniform(0, 40), spreading=8)
    return _yukun_in(random, data, Seaway((before, after), (when, when + HOUR)), 6)


def swell_arrives(random, data):
    direction, when = random.uniform(0, 360), random.uniform(2, 3) * HOUR
    wind = jonswap(hs=random.uniform(1.5, 2.2), tp=random.uniform(7, 8), direction=direction, gamma=2, spreading=6)
    across = direction + random.choice([-1, 1]) * random.uniform(50, 120)
    swell = jonswap(hs=random.uniform(1.5, 3), tp=random.uniform(13, 17), direction=across, gamma=6, spreading=40)
    return _yukun_in(random, data, Seaway((wind, wind + swell), (when, when + HOUR)), 6)


def new_gm(random, data):
    """Five hours at sea, some in port with the logger off, and five more with a roll period that is 20% longer."""
    ship, told = tabulated("yukun", data)
    loaded = Ship(ship.vessel.model_copy(update={"roll_period": 1.2 * natural_roll_period(ship)}))
    seaway, departure = ocean(random, data, 18 * HOUR), random.integers(8, 13) * HOUR
    how = {"speeds": _service_speeds(told), "legs": (0.5 * HOUR, 1.5 * HOUR)}
    first, second = (
        sail(random, each, seaway, passage(random, 5 * HOUR, start=start, **how), told=told)
        for each, start in ((ship, 0.0), (loaded, departure))
    )
    log = pd.concat([first.log, second.log], ignore_index=True)
    return Trial(log, first.keywords, pd.concat([first.truth, second.truth]))


def wrong_sign(random, data, *, column):
    trial = _yukun_in(random, data, ocean(random, data, 6 * HOUR), 6)
    return replace(trial, log=trial.log.assign(**{column: -trial.log[column]}))


def small_boat(random):
    """A 5 m boat whose roll has a third of its gain and lags by 45°. Wind and steering move her angles too."""
    sizes = {"length": 5.0, "breadth": 2.0, "draught": 0.3, "mass": 1200.0, "roll_period": 1.8}
    told = seastate.Vessel(name="boat", sensor=AMIDSHIPS, **sizes)
    ship, hs, direction = Ship(told), random.uniform(0.35, 0.9), random.uniform(0, 360)
    wind_tp, swell_tp = random.uniform(4.5, 5.5) * math.sqrt(hs), random.uniform(7, 11)
    spectra = []
    for height, veer in zip(hs * random.uniform(0.88, 1.1, 2), random.normal(0, 10, 2), strict=True):
        wind = jonswap(hs=0.87 * height, tp=wind_tp, direction=direction + veer, gamma=2, spreading=6)
        spectra.append(wind + jonswap(hs=0.5 * height, tp=swell_tp, direction=direction + 30, spreading=25))
    track = passage(random, 3 * HOUR, speeds=(0.5, 2), legs=(1200, 2700), rate=5.0, turn=20.0)
    trial = sail(random, ship, Seaway(tuple(spectra), (0.0, 3 * HOUR)), track, told=told, yaw=3.0, heave_noise=0.01)
    roll = fft.irfft(fft.rfft(trial.log.roll_deg.values) * np.exp(-1j * np.pi / 4) / 3, len(track.time))
    roll += 0.5 * wander(random, track, 8) + 0.25 * wander(random, track, 1) + random.normal(0, 0.02, len(roll))
    pitch = trial.log.pitch_deg + 0.25 * wander(random, track, 8) + 0.1 * wander(random, track, 1)
    return replace(trial, log=trial.log.assign(roll_deg=roll, pitch_deg=pitch))


VOYAGES = {name: partial(voyage, name=name) for name in ("s175", "yukun")}
HELD_BACK = {name: partial(voyage, name=name, held_back=True) for name in ("supply", "tanker", "fpso")} | {
    f"s175_at_{length}m": partial(voyage, name="s175", length=length, held_back=True) for length in (60, 100)
}
CHANGES = {
    "sea_doubles": sea_doubles,
    "swell_arrives": swell_arrives,
    "new_gm": new_gm,
    "wrong_roll_sign": partial(wrong_sign, column="roll_deg"),
    "wrong_pitch_sign": partial(wrong_sign, column="pitch_deg"),
}
BOAT = {"small_boat": small_boat}
