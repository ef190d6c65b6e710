"""Score an estimator on public records of buoys and a ship, against what their own instruments reported.

Usage: python buoys.py [MODEL], with SEASTATE_TEST_DATA set. A model of heave alone gets the first two sets.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

import seastate_core as seastate
from seastate_core.waves.components import wrap_degrees

# The dimensions and the roll period are assumed.
PALMER = seastate.Vessel(
    name="Palmer", length=85.0, breadth=18.3, draught=6.8, block_coefficient=0.58, roll_period=11.0
)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def triaxys(data):
    """Each record as a frame, and the Hm0 and the direction that the buoy gave for it."""
    sentences = {}
    for log in sorted((data / "ooi-triaxys").glob("*.log")):
        for line in log.read_text().splitlines():
            fields = line.partition("$")[2].partition("*")[0].split(",")
            sentences.setdefault(fields[0], {})["".join(fields[1:3])] = fields[7:]
    logs = []
    for fields in sentences["TSPHA"].values():
        frame = pd.DataFrame(np.array(fields[4:], float).reshape(-1, 3), columns=["heave_up_m", "north_m", "east_m"])
        logs.append(frame.assign(time_s=frame.index * float(fields[2])))
    reported = [sentences["TSPWA"][when][11:13] for when in sentences["TSPHA"]]
    return logs, pd.DataFrame(np.array(reported, float), columns=["hs", "direction"])


def waverider(data):
    """Each record's path, and the Hm0 of a window that starts 11 minutes earlier."""
    source = data / "datawell-hebtools"
    logs = sorted(source.glob("*.raw"))
    return logs, pd.DataFrame({"hs": pd.read_csv(next(source.glob("*.his")), header=None)[5][: len(logs)] / 100})


def lidar_buoys(data):
    """The raw IMU's files, and the least and the most that the wave sensor gave at the time."""
    logs = [next((data / "doe-lidar-buoy").glob(f"{site}*.nc")) for site in ("morro", "humboldt")]
    return logs, [{"hs": (2.59, 2.59), "direction": (294, 298)}, {"hs": (3.36, 3.98), "direction": (280, 284)}]


def swift(data):
    """Heave and angles of four spinning buoys in one sea, of 2.66 m from 262°. The last one's yaw is wrong."""
    logs = []
    for path in sorted((data / "swift-sbg").glob("SWIFT*.mat")):
        groups = loadmat(path, simplify_cells=True)["sbgData"]
        motion, angles = groups["ShipMotion"], groups["EkfEuler"]
        heave = pd.DataFrame({"time_us": motion["time_stamp"], "heave_down_m": motion["heave"]})[200:]
        names = {"time_us": "time_stamp", "roll_rad": "roll", "pitch_rad": "pitch", "yaw_rad": "yaw"}
        tilt = pd.DataFrame({ours: angles[its] for ours, its in names.items()})[200:]
        logs.append(pd.concat([heave, tilt]).sort_values("time_us", kind="stable", ignore_index=True))
    return logs


def seapaths(data):
    return [data / "nbp1406-nmea" / f"NBP1406_{unit}-2014-08-01" for unit in ("seap", "s330")]


def _show(title, result, *names):
    print(title)
    for window in result.window.values:
        row = result.sel(window=window)
        numbers = (
            f"{n} {row[n].item():.2f} ({row[n + '_low'].item():.2f} to {row[n + '_high'].item():.2f})" for n in names
        )
        print("   ", ", ".join(numbers), *(flag.split(":")[0] for flag in row["flags"].item().splitlines()))


def report(data, model=None):
    how = {"model": model} if model else {"vessel": "buoy"}
    for records in (triaxys, waverider):
        logs, reported = records(data)
        result = seastate.estimate(logs, window="all", **how)
        error = result.hs.values / reported.hs - 1
        text = f"{records.__name__}: {error.count()} of {len(logs)} records"
        text += f", hs {rms(error.dropna()):.1%} RMS, {error.mean():+.1%} bias"
        if "direction" in reported and not model:
            gap = pd.Series(np.abs(wrap_degrees(result.direction.values - reported.direction)))
            text += f"; direction in {gap.count()}, {gap.median():.1f}° median"
        print(text)
    if model:
        return
    logs, reported = lidar_buoys(data)
    _show(f"lidar buoys, whose sensor gave {reported}:", seastate.estimate(logs, **how), "hs", "direction")
    _show("SWIFT buoys, in 2.66 m from 262°:", seastate.estimate(swift(data), **how), "hs", "direction")
    for position in (None, (0, 0, 0)):
        result = seastate.estimate(seapaths(data), vessel=PALMER, position=position)
        _show(f"two Seapaths on one ship, with the position {position}:", result, "hs", "t1", "wave_heading")


if __name__ == "__main__":
    report(Path(os.environ["SEASTATE_TEST_DATA"]), *sys.argv[1:])
