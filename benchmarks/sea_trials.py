"""Sea trials of the physics fit: simulated voyages, changes, a small boat and faults, and every real record.

Usage: python sea_trials.py [voyages] [changes] [boat] [faults] [real] [--seed K] [-n N] [--held-back] [--only NAME]
All but `boat` and `faults` need SEASTATE_TEST_DATA. Do not tune on what --held-back gives.

A line has the windows and the share that give a height. Then come the RMS error and the bias of hs and t1 in percent,
and the median error of the direction, each with the share of its 90% intervals that hold the truth. A window is wrong
if one of the three is outside its interval and off by 12% or 15°, or if it gives a height where there are no waves.
Last come the median error of the roll period, the estimator's seconds, and the commonest flags.
"""

import argparse
import hashlib
import os
import pickle
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import faults
import real_trials
import seastate_core as seastate
import trial_records
import voyages

MAKERS = {"voyages": voyages.VOYAGES, "changes": voyages.CHANGES, "boat": voyages.BOAT, "faults": faults.FAULTS}
PARTS = (*MAKERS, "real")
# Trials of each kind, unless -n is given.
COUNTS = {"voyages": 2, "changes": 1, "boat": 3, "faults": 10}
# The errors that matter outside an interval: in percent, and for the direction in degrees.
LIMITS = {"hs": 12.0, "t1": 12.0, "direction": 15.0}
HEADER = (
    f"{'':20} {'n':>4} {'given':>5} | {'hs':>5} {'bias':>5} {'in':>4} | {'t1':>5} {'bias':>5} {'in':>4} |"
    f" {'dir':>5} {'in':>4} | {'wrong':>6} {'roll':>5} {'s':>6}"
)


def makers(part, *, held_back=False):
    return voyages.HELD_BACK if held_back and part == "voyages" else MAKERS[part]


def make(part, name, seed=0, *, data=None, held_back=False, roll_error=0.0, true_response=False, cache=None):
    """One trial, which depends on its name, the seed and `held_back` alone. `cache` is a folder to keep it in.

    `roll_error` is the share by which the roll period that the estimator is told is too long.
    """
    source = b"".join(Path(module.__file__).read_bytes() for module in (trial_records, voyages, faults))
    path = cache and Path(cache) / f"{name}-{seed}-{held_back:d}-{hashlib.sha256(source).hexdigest()[:8]}.pickle"
    if path and path.exists():
        trial = pickle.loads(path.read_bytes())
    else:
        random = np.random.default_rng([seed, held_back, zlib.crc32(name.encode())])
        needs = (Path(data or os.environ["SEASTATE_TEST_DATA"]),) if part in ("voyages", "changes") else ()
        trial = makers(part, held_back=held_back)[name](random, *needs)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(pickle.dumps(trial))
            draft.replace(path)
    if true_response:
        ship, _ = voyages.tabulated(name, Path(data or os.environ["SEASTATE_TEST_DATA"]))
        trial.keywords.update(vessel=ship.vessel, position=(0, 0, 0))
    told = trial.keywords["vessel"]
    if roll_error and told.roll_period:
        trial.keywords["vessel"] = told.model_copy(update={"roll_period": told.roll_period * (1 + roll_error)})
    return trial


def truth_between(truth, start, end):
    """The parameters of the mean spectrum from `start` to `end`, in s."""
    rows = truth[(truth.index >= start) & (truth.index <= end)]
    if rows.empty:
        rows = truth.iloc[[np.abs(truth.index - (start + end) / 2).argmin()]]
    variance = rows.hs.values**2
    vector = np.sum(variance * rows.resultant.values * np.exp(1j * np.radians(rows.direction.values)))
    return {
        "hs": np.sqrt(variance.mean()),
        "t1": variance.sum() / np.sum(variance / rows.t1.values),
        "direction": np.degrees(np.angle(vector)) % 360,
        "roll_period": rows.roll_period.mean(),
    }


def compare(trial, result):
    """A frame with a row for each of the result's windows that has samples in the log.

    Each NAME of hs, t1, direction and roll_period has NAME, NAME_low, NAME_high, NAME_true, NAME_error and NAME_held.
    Errors are in percent or degrees. Where a number is withheld, its error and NAME_held are NaN.
    """
    rows = pd.DataFrame({name: result[name].values for name in ("start", "end", "flags")})
    first, last = (np.searchsorted(trial.log.time_s, rows[edge]) for edge in ("start", "end"))
    true = pd.DataFrame([truth_between(trial.truth, *span) for span in zip(rows.start, rows.end, strict=True)])
    for name in true:
        for column in (name, f"{name}_low", f"{name}_high"):
            rows[column] = result[column].values if column in result else np.nan
        value, low, high = rows[name], rows[f"{name}_low"], rows[f"{name}_high"]
        if name == "direction":
            error = (value - true[name] + 180) % 360 - 180
            held = ((true[name] - low) % 360 <= (high - low) % 360) | (high - low >= 360)
        else:
            error = 100 * (value / true[name].where(true[name] > 0) - 1)
            held = (low <= true[name]) & (true[name] <= high)
        rows[f"{name}_true"], rows[f"{name}_error"] = true[name], error
        rows[f"{name}_held"] = held.astype(float).where(error.notna())
    missed = [(rows[f"{name}_held"] == 0) & (rows[f"{name}_error"].abs() > limit) for name, limit in LIMITS.items()]
    rows["wrong"] = np.any(missed, axis=0) | ((rows.hs_true == 0) & rows.hs.notna())
    return rows[last > first].reset_index(drop=True)


def run(trial):
    """What `compare` gives for the estimator's result, with each window's share of the `seconds` that it took."""
    started = time.perf_counter()
    result = seastate.estimate(trial.log, spectra=False, **trial.keywords)
    seconds = time.perf_counter() - started
    rows = compare(trial, result)
    return rows.assign(seconds=seconds / len(rows))


def flag_codes(texts):
    """How many windows have each flag."""
    return Counter(code for text in texts for code in sorted({line.split(":")[0] for line in text.splitlines()}))


def summary(rows):
    """The figures of a line. `given` is a share of the windows that have waves."""
    figures = {"windows": len(rows), "given": rows.hs[rows.hs_true > 0].notna().mean(), "wrong": rows.wrong.mean()}
    for name in ("hs", "t1", "direction", "roll_period"):
        error = rows[f"{name}_error"].dropna()
        figures |= {
            f"{name}_rms": np.sqrt((error**2).mean()),
            f"{name}_bias": error.mean(),
            f"{name}_median": error.abs().median(),
            f"{name}_held": rows[f"{name}_held"].mean(),
        }
    return figures | {"seconds": rows.seconds.sum(), "flags": flag_codes(rows["flags"])}


def line(title, rows):
    figures = summary(rows)
    numbers = (
        "{windows:4} {given:5.0%} | {hs_rms:5.1f} {hs_bias:+5.1f} {hs_held:4.0%} | {t1_rms:5.1f} {t1_bias:+5.1f}"
        " {t1_held:4.0%} | {direction_median:5.1f} {direction_held:4.0%} | {wrong:6.1%} {roll_period_median:5.1f}"
        " {seconds:6.1f}"
    ).format(**figures)
    for blank in ("+nan", "nan%", "nan"):
        numbers = numbers.replace(blank, "-".rjust(len(blank)))
    flags = ", ".join(f"{code} {count}" for code, count in figures["flags"].most_common(3))
    return f"{title:20} {numbers}  {flags}"


def report(part, *, seed=0, count=None, only=None, held_back=False, **how):
    """Print a line for each voyage, or for each kind of the other parts, and their total. `how` is as for `make`."""
    names = [name for name in makers(part, held_back=held_back) if not only or any(word in name for word in only)]
    seeds, scored = range(seed, seed + (count or COUNTS[part])), []
    for name in names:
        groups = {f"{name} {each}": [each] for each in seeds} if part in ("voyages", "boat") else {name: seeds}
        for title, group in groups.items():
            scored.append(pd.concat([run(make(part, name, each, held_back=held_back, **how)) for each in group]))
            print(line(title, scored[-1]), flush=True)
    if scored:
        print(line(f"ALL {part}", pd.concat(scored)), end="\n\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=0, help="the first trial's")
    parser.add_argument("-n", type=int, dest="count", help="trials of each kind")
    parser.add_argument("--held-back", action="store_true", help="other ships, spectra and seeds")
    parser.add_argument("--only", action="append", metavar="NAME", help="kinds whose names hold this; may be repeated")
    parser.add_argument(
        "--roll-error", type=float, default=0.0, help="tell a roll period this much off, as 0.2 or -0.2"
    )
    parser.add_argument("--true-response", action="store_true", help="tell the tuning voyages' own tables")
    parser.add_argument("--cache", type=Path, metavar="DIR", help="keep the trials here, as pickles")
    parser.add_argument("--table", type=Path, metavar="FILE", help="the Palmer's solved table, or her vessel file")
    options = vars(parser.parse_args())
    parts, table = options.pop("parts") or PARTS, options.pop("table")
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}")
    if set(parts) - {"boat", "faults"} and "SEASTATE_TEST_DATA" not in os.environ:
        parser.error("set SEASTATE_TEST_DATA to the folder of test data")
    if simulated := [part for part in parts if part in MAKERS]:
        print(HEADER)
    for part in simulated:
        report(part, **options)
    if "real" in parts:
        real_trials.report(Path(os.environ["SEASTATE_TEST_DATA"]), table=table, only=options["only"])


if __name__ == "__main__":
    main()
