"""Sea trials on real records. A hull that follows the waves is held to its own heave, and a ship's two sensors to
each other.
"""

import time

import numpy as np
import pandas as pd
import xarray as xr
from scipy import signal
from scipy.spatial.transform import Rotation

import buoys
import seastate_core as seastate
from trial_records import GRAVITY

# The craft is inferred to be a Wave Glider. All but its length are assumed.
GLIDER = seastate.Vessel(name="glider", length=3.05, breadth=0.81, draught=0.15, mass=150.0, roll_period=1.2)
LOWEST_HERTZ = 0.03


def band_height(heave, rate):
    """4 sd of the heave above `LOWEST_HERTZ`."""
    hertz, variance = signal.periodogram(heave, rate, detrend="linear", scaling="spectrum")
    return 4 * np.sqrt(variance[hertz >= LOWEST_HERTZ].sum())


def _height_from_imu(path):
    """From the vertical acceleration, up to 1 Hz. Below 0.04 Hz, its double integral is mostly noise."""
    with xr.open_dataset(path) as imu:
        angles = np.column_stack([imu[name] for name in ("yaw", "pitch", "roll")])
        force = GRAVITY * imu.acceleration.transpose("time", ...).values
    down = Rotation.from_euler("ZYX", angles, degrees=True).apply(force)[:, 2]
    # The taper keeps the waves from leaking to low frequencies, and is short so that all of the record counts.
    hertz, density = signal.periodogram(down, 10.0, window=("tukey", 0.05))
    band = (hertz >= 0.04) & (hertz <= 1)
    return 4 * np.sqrt(np.sum(density[band] / (2 * np.pi * hertz[band]) ** 4) * hertz[1])


def _whole_records(logs, heights):
    """Each record is estimated alone and as one window."""
    results = [seastate.estimate(log, vessel="buoy", window="all", spectra=False) for log in logs]
    rows = [(result.hs.item(), result["flags"].item()) for result in results]
    return pd.DataFrame(rows, columns=["hs", "flags"]).assign(reference=heights)


def triaxys(data):
    logs, _ = buoys.triaxys(data)
    return _whole_records(logs, [band_height(log.heave_up_m, 1 / log.time_s[1]) for log in logs])


def waverider(data):
    logs, _ = buoys.waverider(data)
    return _whole_records(logs, [band_height(pd.read_csv(log, header=None)[1] / 100, 1.28) for log in logs])


def swift(data):
    logs = buoys.swift(data)
    return _whole_records(logs, [band_height(log.heave_down_m.dropna(), 5.0) for log in logs])


def lidar_buoys(data):
    logs, _ = buoys.lidar_buoys(data)
    return _whole_records(logs, [_height_from_imu(log) for log in logs])


def wave_glider(data):
    log = pd.read_csv(data / "wave-glider" / "ncl1.csv")
    log["time_s"] -= log.time_s[0]
    result = seastate.estimate(log, vessel=GLIDER, spectra=False)
    rows = pd.DataFrame({name: result[name].values for name in ("start", "end", "hs", "flags")})
    heaves = (log.heave_up_m[log.time_s.between(*span, "left")] for span in zip(rows.start, rows.end, strict=True))
    return rows.assign(reference=[band_height(heave.dropna(), 1.0) if len(heave) > 60 else np.nan for heave in heaves])


# Each gives a frame of windows, with the estimate `hs`, its `flags`, and the `reference` from heave.
FOLLOWERS = {each.__name__: each for each in (triaxys, waverider, swift, lidar_buoys, wave_glider)}


def palmer_records(data):
    """The two Seapaths of each record."""
    return {"nbp1406-nmea": buoys.seapaths(data), "nbp-head-seas": sorted((data / "nbp-head-seas").glob("*.csv"))}


def palmer_vessels(table=None):
    """From her dimensions and, if there is one, from a RAO file or a vessel file."""
    vessels = {"dimensions": buoys.PALMER}
    if table and table.suffix == ".toml":
        vessels["table"] = seastate.load_vessel(table)
    elif table:
        sizes = {name: getattr(buoys.PALMER, name) for name in ("length", "breadth", "draught", "block_coefficient")}
        vessels["table"] = seastate.Vessel(name="Palmer", response={"file": table}, **sizes)
    return vessels


def seapath(log, vessel):
    """The result of one sensor's whole record."""
    result = seastate.estimate(log, vessel=vessel, position=(0, 0, 0), window="all", spectra=False)
    return result.isel(window=0)


def overlap(results, name):
    """Whether each two of the results have intervals that overlap. A withheld number overlaps nothing."""
    spans = [(each[f"{name}_low"].item(), each[f"{name}_high"].item()) for each in results]

    def holds(span, value):
        low, high = span
        return (value - low) % 360 <= (high - low) % 360 if name == "direction" else low <= value <= high

    return all(holds(first, second[0]) or holds(second, first[0]) for first in spans for second in spans)


def _codes(text):
    return [line.split(":")[0] for line in text.splitlines()]


def _report_follower(name, data):
    started = time.perf_counter()
    rows = FOLLOWERS[name](data)
    ratio = (rows.hs / rows.reference).dropna()
    flags = pd.Series([code for text in rows["flags"] for code in _codes(text)]).value_counts()[:3]
    print(
        f"{name:14} {len(ratio):3} of {len(rows):3}: hs against heave {np.sqrt(((ratio - 1) ** 2).mean()):5.1%} RMS,"
        f" {ratio.mean() - 1:+6.1%} bias, ratios {ratio.min():.2f} to {ratio.max():.2f},"
        f" {time.perf_counter() - started:4.1f} s ",
        ", ".join(f"{code} {count}" for code, count in flags.items()),
        flush=True,
    )


def _report_palmer(record, logs, vessels):
    names, results = {"hs": ".2f", "t1": ".1f", "direction": ".0f"}, {}
    print(record)
    for source, vessel in vessels.items():
        results[source] = [seapath(log, vessel) for log in logs]
        for log, row in zip(logs, results[source], strict=True):
            numbers = (
                f"{name} {row[name].item():{form}} ({row[name + '_low'].item():{form}} to"
                f" {row[name + '_high'].item():{form}})"
                for name, form in names.items()
            )
            print(f"  {source:10} {log.name[:12]:14}", ", ".join(numbers), *_codes(row["flags"].item()))
    if len(results) > 1:
        results["all four"] = [row for pair in results.values() for row in pair]
    for source, rows in results.items():
        print(
            f"  {source:10} overlap:", ", ".join(f"{name} {'yes' if overlap(rows, name) else 'NO'}" for name in names)
        )


def report(data, *, table=None, only=None):
    def chosen(names):
        return [name for name in names if not only or any(word in name for word in only)]

    for name in chosen(FOLLOWERS):
        _report_follower(name, data)
    records = palmer_records(data)
    for record in chosen(records):
        _report_palmer(record, records[record], palmer_vessels(table))
