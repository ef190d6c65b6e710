"""Forecast motions against those simulated after a change of course: python benchmarks/forecasts.py [SEAS]

Needs SEASTATE_TEST_DATA.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import estimation_cases as cases
import seastate_core as seastate
from seastate_core.estimation.forecast import FORECASTS, Withheld
from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.vessels.responses.raos import response_of

TURNS = (0, 45, 90, 135, 180, 270)


def motions_after(vessel, waves, turn, speed):
    """The RMS motions in the very `waves` of a record, once the vessel has turned to starboard by `turn` degrees."""
    heading = (waves.cos_heading + 1j * waves.sin_heading) * np.complex64(np.exp(1j * np.radians(turn)))
    turned = replace(waves, cos_heading=heading.real.copy(), sin_heading=heading.imag.copy())
    response = response_of(vessel)
    omega_e, (heave, roll, pitch) = response.evaluate(
        turned, speed=np.array([speed]), depth=None, hulls=np.array([response.hull])
    )
    rms = np.linalg.norm([roll, pitch, omega_e**2 * heave], axis=1) / np.sqrt(2)
    return np.array([*np.degrees(rms[:2]), rms[2]])


def errors(case, count, seed, speeds):
    """Relative errors (sea, motion, speed, turn), NaN where withheld. The first speed is the one before the turn.

    The forecast is from 20 minutes. The truth is from three hours of other waves that have the same spectrum.
    """
    (sea,), found = case.seas, np.full((count, 3, 1 + len(speeds), len(TURNS)), np.nan)
    series, truths = cases.records(case, count, seed)
    later = Records(make_source(case.true, sea.replace(duration=10800, rate=10), seed, ()), range(count))
    assert np.allclose(later.labels()["tp"], truths.tp, rtol=0.02)
    for place, speed in enumerate(truths.speed):
        estimate = seastate.estimate(cases.as_log(series[place], speed), vessel=case.told)
        tried = [float(estimate.speed[0]), *speeds]
        try:
            told = seastate.forecast(estimate, vessel=case.told, speeds=tried, headings=TURNS)
        except Withheld:
            continue
        waves = later.waves.components(slice(place, place + 1))
        true = [[motions_after(case.true, waves, turn, each) for turn in TURNS] for each in tried]
        found[place] = told[list(FORECASTS)].to_array().values / np.moveaxis(true, 2, 0) - 1
    return found


def report(title, found):
    print(f"{title}: {np.isnan(found).all(axis=(1, 2, 3)).sum()} of {len(found)} seas withheld")
    parts = {"no change": found[:, :, :1, :1], "new course": found[:, :, :1, 1:], "and speed": found[:, :, 1:, 1:]}
    for change, part in parts.items():
        for name, each in zip(FORECASTS, np.moveaxis(part, 1, 0), strict=True):
            if not (given := each[np.isfinite(each)]).size:
                continue
            print(
                f"  {change:<11}{name:<13} RMS {np.sqrt(np.mean(given**2)):6.1%}  median {np.median(abs(given)):5.1%}"
                f"  bias {given.mean():+6.1%}  within 10% {np.mean(abs(given) < 0.1):4.0%}"
                f"  given {given.size / each.size:4.0%}"
            )


if __name__ == "__main__":
    count, seed = (int(text) for text in [*sys.argv[1:], *("100", "11")[len(sys.argv) - 1 :]])
    report("USV", errors(cases.known_response("usv"), count, seed, [0.0, 1.3]))
    ship = cases.known_response("yukun")
    report("Yu Kun", errors(replace(ship, seas=(ship.seas[0].replace(speed=(0, 7)),)), count, seed, [0.0, 7.0]))
    data = Path(os.environ["SEASTATE_TEST_DATA"])
    for name in cases.SHIPS:
        speeds = [7.0] if name in ("yukun", "s175") else []
        report(f"{name} from its main dimensions", errors(cases.main_dimensions(name, data), count, seed, speeds))
