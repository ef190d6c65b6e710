"""Logs with a known sea, and what the physics fit makes of them."""

import numpy as np
import pandas as pd

import seastate_core as seastate
from rows import as_rows

SHIP = {"length": 105.0, "breadth": 18.0, "draught": 5.4, "mass": 5878800.0, "gm": 1.7}


def voyage(vessel="usv", **changes):
    values = {"hs": 2, "tp": 8, "wave_heading": 140, "speed": 1.2, "duration": 1200, "rate": 4, "seed": 0}
    return seastate.simulate_log(vessel, **({"sea": "open", "heading": 30} | values | changes))


def ship_voyage(vessel="yukun", **changes):
    return voyage(vessel, **({"hs": 3, "tp": 10, "speed": 0} | changes))


def fit(log, vessel="usv", **options):
    (row,) = as_rows(seastate.estimate(log, vessel=vessel, spectra=False, **options))
    return row


def codes(row):
    return {flag.split(":")[0] for flag in row["flags"]}


def orbits(systems, seed=0, rate=2.0, duration=1200):
    """The surface of narrow seas (hs, period, compass direction that it comes from), straight from linear theory.

    Its columns are displacements, and the slopes upwards to the north and to the east.
    """
    random, time = np.random.default_rng(seed), np.arange(0, duration, 1 / rate)
    total = np.zeros((5, len(time)))
    for hs, period, direction in systems:
        omega = 2 * np.pi / period * np.exp(0.12 * random.standard_normal(600))
        towards = np.radians(direction + 180 + 15 * random.standard_normal(600))
        waves = (
            hs / 4 * np.sqrt(2 / 600) * np.exp(1j * (np.outer(omega, time) + random.uniform(0, 2 * np.pi, (600, 1))))
        )
        along = np.array([np.cos(towards), np.sin(towards)])
        total += np.vstack([waves.real.sum(axis=0), along @ waves.imag, along * omega**2 / 9.81 @ waves.imag])
    return pd.DataFrame({"time_s": time} | dict(zip(["heave_up_m", "north_m", "east_m", "n", "e"], total, strict=True)))


def tilting(surface, heading):
    """What a sensor on the `surface` logs, on a compass `heading` in radians."""
    ahead = surface.n * np.cos(heading) + surface.e * np.sin(heading)
    to_port = surface.n * np.sin(heading) - surface.e * np.cos(heading)
    return surface[["time_s", "heave_up_m"]].assign(
        roll_rad=to_port, pitch_rad=ahead, heading_deg=np.degrees(heading) % 360
    )
