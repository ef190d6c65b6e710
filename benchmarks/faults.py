"""Short simulated logs, each with one thing that a textbook window lacks or that the estimator is not told.

Each maker takes a random generator, which varies the sea, the headings and the fault's size, and returns a `Trial`.
Apart from the fault, the vessel moves as the estimator is told that it does.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

import seastate_core as seastate
from trial_records import GRAVITY, Seaway, Ship, Track, jonswap, over_ground, wander
from voyages import AMIDSHIPS, Trial, sail

WINDOW = 1200.0
_FOOT = 0.3048


def _vessel(name, length, breadth, draught, mass, roll_period, **rest):
    sizes = {"length": length, "breadth": breadth, "draught": draught, "mass": mass, "roll_period": roll_period}
    return seastate.Vessel(name=name, response={"model": "closed-form"}, **sizes, **rest)


BUOY, YUKUN = seastate.load_vessel("buoy"), seastate.load_vessel("yukun")
BOAT = _vessel("boat", 8.0, 2.6, 0.5, 4500.0, 2.8)
YACHT = _vessel("yacht", 10.0, 3.3, 0.6, 7000.0, 3.8, sensor=AMIDSHIPS)
WORKBOAT = _vessel("workboat", 24.0, 7.0, 2.2, 180e3, 6.0, sensor=AMIDSHIPS)
COASTER = _vessel("coaster", 34.0, 9.0, 2.8, 480e3, 6.1, sensor=AMIDSHIPS)
SHIP = _vessel("ship", 105.0, 18.0, 5.4, 5879e3, 10.5, sensor=AMIDSHIPS)


def _system(random, hs, tp, direction=None, spreading=(6, 20)):
    """One JONSWAP system, with each number drawn from its range."""
    return jonswap(
        hs=random.uniform(*hs),
        tp=random.uniform(*tp),
        direction=random.uniform(0, 360) if direction is None else direction,
        gamma=random.uniform(1.5, 4),
        spreading=random.uniform(*spreading),
    )


def _boat_sea(random):
    return _system(random, (0.9, 1.8), (5.5, 8))


def _one_leg(random, vessel, spectrum, *, speed, heading=None, told=None, rate=4.0, **rest):
    track = Track.of_legs([(WINDOW, random.uniform(0, 360) if heading is None else heading, speed)], rate=rate)
    return sail(random, Ship(vessel), Seaway((spectrum,)), track, told=told or vessel, **rest)


def _heave_alone(trial):
    return replace(trial, log=trial.log[["time_s", "heave_up_m"]])


def three_systems(random):
    """Two swells and a wind sea of like heights, in a buoy's heave at 1 Hz."""
    spectrum = sum(_system(random, (0.35, 0.65), tp) for tp in ((14, 18), (7.5, 10), (3.8, 4.8)))
    return _heave_alone(_one_leg(random, BUOY, spectrum, speed=0, rate=1.0))


def chop_on_swell(random):
    spectrum = _system(random, (0.1, 0.2), (8, 13)) + _system(random, (0.1, 0.18), (1.6, 2.3))
    return _heave_alone(_one_leg(random, BUOY, spectrum, speed=0, rate=5.0))


def shallow_following(random):
    heading = random.uniform(0, 360)
    spectrum = _system(random, (0.9, 1.8), (8, 12), heading + 180 + random.uniform(-30, 30))
    return _one_leg(random, SHIP, spectrum, heading=heading, speed=random.uniform(4, 6), depth=random.uniform(12, 20))


def shallow_work(random):
    spectrum = _system(random, (1, 2), (8, 12))
    return _one_leg(random, WORKBOAT, spectrum, speed=random.uniform(3, 5), depth=random.uniform(8, 14))


def hidden_wind_sea(random):
    """A wind sea as high as the swell, and too short for the ship to feel much of it."""
    spectrum = _system(random, (0.8, 1.3), (10, 14), spreading=(15, 40)) + _system(random, (0.7, 1.1), (3.9, 4.8))
    return _one_leg(random, YUKUN, spectrum, speed=0)


def steering(random):
    """10 to 20° RMS of yaw, which the motions feel."""
    track = Track.of_legs([(WINDOW, random.uniform(0, 360), random.uniform(4, 6))], rate=4.0)
    yaw = random.uniform(10, 20) * wander(random, track, random.uniform(20, 50))
    seaway = Seaway((_system(random, (2, 4), (9, 12)),))
    return sail(random, Ship(YUKUN), seaway, replace(track, heading=track.heading + yaw), told=YUKUN, yaw=0)


def tacking(random):
    """A yacht beats into the wind sea for 40 minutes, heeled to leeward, and tacks about every four."""
    wind, off, speed = random.uniform(0, 360), random.uniform(40, 50), random.uniform(2.3, 3.2)
    board = random.uniform(200, 300)
    legs = [(board, wind + off * (-1) ** tack, speed) for tack in range(13)]
    track = Track.of_legs(legs, rate=4.0, turn=random.uniform(10, 20))[: round(2 * WINDOW * 4)]
    seaway = Seaway((_system(random, (1, 2), (6, 8), wind + random.uniform(-15, 15)),))
    trial = sail(random, Ship(YACHT), seaway, track, told=YACHT)
    # With the bow to the right of the wind, the wind is on the port side and she heels to starboard.
    heel = random.uniform(12, 22) * ((track.heading - wind + 180) % 360 - 180) / off
    return replace(trial, log=trial.log.assign(roll_deg=trial.log.roll_deg + heel))


def _in_current(random, bearing):
    heading = random.uniform(0, 360)
    trial = _one_leg(random, BOAT, _boat_sea(random), heading=heading, speed=random.uniform(1.8, 3))
    ground = over_ground(trial.log, current=random.uniform(0.6, 1.2), towards=heading + bearing)
    return trial, ground


def cross_current(random):
    """The log has course and speed over ground, and no heading."""
    trial, ground = _in_current(random, random.choice([-90, 90]))
    return replace(trial, log=ground)


def along_current(random):
    """The log has a heading, and only the speed over ground."""
    trial, ground = _in_current(random, random.choice([0, 180]))
    return replace(trial, log=ground.drop(columns="cog_deg").assign(heading_deg=trial.log.heading_deg))


def sensor_turned(random):
    """The sensor faces to port or to starboard, while the heading is the bow's."""
    trial, side = _one_leg(random, BOAT, _boat_sea(random), speed=random.uniform(1.5, 3)), random.choice([-1, 1])
    log = trial.log
    return replace(trial, log=log.assign(roll_deg=side * log.pitch_deg, pitch_deg=-side * log.roll_deg))


def speed_stuck(random):
    trial = _one_leg(random, BOAT, _boat_sea(random), speed=random.uniform(1.5, 3))
    return replace(trial, log=trial.log.assign(speed_mps=0.0))


def harbour_engine(random):
    """No waves. An idling engine's vibration is aliased into the wave band of an accelerometer sampled at 10 Hz."""
    track = Track.of_legs([(WINDOW, random.uniform(0, 360), 0)], rate=10.0)
    hertz = random.uniform(0.08, 0.25) + random.uniform(0, 0.004) * wander(random, track, 60)
    shake = random.uniform(0.05, 0.2) * np.sin(math.tau * np.cumsum(hertz) / track.rate)
    columns = {"time_s": track.time}
    for axis, share, mean in (("x", 0.3, 0), ("y", 0.5, 0), ("z", 1, -GRAVITY)):
        columns[f"accel_{axis}"] = mean + share * shake + random.normal(0, 0.02, len(shake))
    columns |= {name: random.normal(0, 0.02, len(shake)) for name in ("roll_deg", "pitch_deg")}
    columns |= {"heading_deg": (track.heading + 0.2 * wander(random, track, 30)) % 360, "speed_mps": 0.0}
    truth = pd.DataFrame(np.nan, track.time[::300], ["t1", "tz", "tp", "direction", "resultant", "roll_period"])
    return Trial(pd.DataFrame(columns), {"vessel": BOAT}, truth.assign(hs=0.0))


def vessel_in_feet(random):
    sizes = {name: getattr(WORKBOAT, name) / _FOOT for name in ("length", "breadth", "draught")}
    told = WORKBOAT.model_copy(update=sizes | {"mass": None, "block_coefficient": WORKBOAT.fullness})
    return _one_leg(random, WORKBOAT, _system(random, (1.5, 2.6), (6.5, 9)), speed=0, told=told)


def roll_period_off(random):
    """The roll period that is told is 10 to 16% off, either way, in a low sea that excites the resonance."""
    period = COASTER.roll_period * (1 + random.choice([-1, 1]) * random.uniform(0.1, 0.16))
    told = COASTER.model_copy(update={"roll_period": period})
    return _one_leg(random, COASTER, _system(random, (0.5, 1.2), (6, 9)), speed=random.uniform(0, 5), told=told)


def angles_alone(random):
    trial = _one_leg(random, BOAT, _system(random, (0.8, 1.8), (6, 9)), speed=random.uniform(0, 3))
    return replace(trial, log=trial.log.drop(columns="heave_up_m"))


FAULTS = {
    maker.__name__: maker
    for maker in (
        three_systems,
        chop_on_swell,
        shallow_following,
        shallow_work,
        hidden_wind_sea,
        steering,
        tacking,
        cross_current,
        along_current,
        sensor_turned,
        speed_stuck,
        harbour_engine,
        vessel_in_feet,
        roll_period_off,
        angles_alone,
    )
}
