"""Score an estimator on simulated 20-minute logs, against the spectra that they were drawn from, and on real records.

Usage: python estimation.py [-n WINDOWS] [--seed K] [--model MODEL] [known] [spectra] [dimensions] [real]
All but `known` need SEASTATE_TEST_DATA. A model gets the `known` and `spectra` windows of its own vessel.
"""

import argparse
import os
from pathlib import Path

import numpy as np

import buoys
import estimation_cases as cases
import seastate_core as seastate
from seastate_core.estimation.outcomes import make_estimator
from seastate_core.waves.components import wrap_degrees

PARTS = ("known", "spectra", "dimensions", "real")
NAMES = ("hs", "t1", "tz", "tp", "wave_heading", "spread")


def score(case, count, seed, model=None):
    """For each quantity: how many windows gave it, its error, and the share of the intervals that hold the truth."""
    series, truth = cases.records(case, count, seed)
    logs = [cases.as_log(*each) for each in zip(series, truth.speed, strict=True)]
    result = seastate.estimate(logs, spectra=False, **({"model": model} if model else {"vessel": case.told}))
    scores = {}
    for name in NAMES:
        given = result[name].notnull().values
        value, low, high = (result[name + end].values[given] for end in ("", "_low", "_high"))
        true = truth[name].values[given]
        error = np.abs(wrap_degrees(value - true)) if name == "wave_heading" else 100 * np.abs(value / true - 1)
        # A peak period can jump between systems, and a mean direction is undefined in opposing ones.
        size = np.median(error) if name in ("tp", "wave_heading") else buoys.rms(error)
        scores[name] = given.sum(), size, np.mean((true - low) % 360 <= (high - low) % 360)
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("-n", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    model, data = arguments.model, Path(os.environ.get("SEASTATE_TEST_DATA", ""))
    parts = arguments.parts or (PARTS[:2] if model else PARTS)
    vessels = [make_estimator(model=model).vessel.name] if model else ["usv", "yukun"]
    chosen = {f"{name}, known response": cases.known_response(name) for name in vessels if "known" in parts}
    chosen |= {f"{name}, real spectra": cases.real_spectra(name, data) for name in vessels if "spectra" in parts}
    if "dimensions" in parts and not model:
        chosen |= {f"{name}, main dimensions": cases.main_dimensions(name, data) for name in cases.SHIPS}
    if chosen:
        print(
            "Errors are RMS in percent, but medians for tp and, in degrees, wave_heading. Then coverage, and windows."
        )
        print(f"{'':24}", *(f"{name:>15}" for name in NAMES))
    for title, case in chosen.items():
        # A case's windows depend on its title and the seed alone, so that both estimators get the same.
        scores = score(case, arguments.n, arguments.seed + sum(title.encode()) * 10, model).values()
        print(f"{title:24}", *(f"{size:5.2f} {cover:4.0%} {given:4}" for given, size, cover in scores), flush=True)
    if "real" in parts:
        buoys.report(data, model)


if __name__ == "__main__":
    main()
