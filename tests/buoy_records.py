"""The public buoy records, as CSV logs, each with the Hm0 that its own buoy reported."""

import numpy as np
import pandas as pd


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
