"""Score a heave model on public buoy records, against the Hm0 that each buoy reported.

Usage: python buoys.py MODEL, with SEASTATE_TEST_DATA set
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import seastate_core as seastate


def _write(path, heave, step):
    pd.DataFrame({"time_s": (np.arange(len(heave)) * step).round(5), "heave_up_m": heave}).to_csv(path, index=False)
    return path


def triaxys(data, folder, scale=1.0):
    sentences = {}
    for log in sorted((data / "ooi-triaxys").glob("*.log")):
        for line in log.read_text().splitlines():
            fields = line.partition("$")[2].partition("*")[0].split(",")
            sentences.setdefault(fields[0], {})["".join(fields[1:3])] = fields[7:]
    return {
        _write(folder / f"triaxys-{when}.csv", scale * np.array(fields[4::3], float), float(fields[2])): float(
            sentences["TSPWA"][when][11]
        )
        for when, fields in sentences["TSPHA"].items()
    }


def waverider(data, folder, scale=1.0):
    source = data / "datawell-hebtools"
    heights = pd.read_csv(next(source.glob("*.his")), header=None)[5] / 100
    return {
        _write(folder / f"waverider-{number}.csv", scale * np.loadtxt(raw, delimiter=",")[:, 1] / 100, 1 / 1.28): height
        for number, (raw, height) in enumerate(zip(sorted(source.glob("*.raw")), heights, strict=False))
    }


def score(records, data, model):
    """For each record, the estimate over the buoy's own Hm0, and the estimate at half scale over the estimate."""
    with tempfile.TemporaryDirectory() as folder:
        logs = records(data, Path(folder))
        hs = seastate.estimate(list(logs), model=model, window="all").hs.values
        halved = seastate.estimate(list(records(data, Path(folder), scale=0.5)), model=model, window="all").hs.values
    return hs / list(logs.values()), halved / hs


if __name__ == "__main__":
    for records in (triaxys, waverider):
        ratio, half = score(records, Path(os.environ["SEASTATE_TEST_DATA"]), sys.argv[1])
        errors = f"{np.sqrt(np.mean((ratio - 1) ** 2)):.1%} RMS, {np.mean(ratio - 1):+.1%} bias"
        print(f"{records.__name__}: {len(ratio)} records, {errors}; halved: {half.min():.5f} to {half.max():.5f}")
