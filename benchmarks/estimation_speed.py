"""Time the physics fit: as a whole process on short and long logs, and for each window beside NetSSE's `specres`.

Usage: python estimation_speed.py [--days 1 10]
The comparison needs netsse 2.2.0 and geopy on the path: pip install --no-deps --target DIR --python-version 3.12 ...
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.signal import csd

import estimation_cases as cases
import seastate_core as seastate
from seastate_core.estimation.estimate import make_estimator
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows

_PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))


def write_log(path, windows):
    """At 10 Hz, with another sea and another speed in each 20 minutes."""
    case = cases.known_response("usv")
    sea = case.seas[0].replace(rate=10)
    series, truth = cases.records(cases.Case(case.true, (sea,), case.told), min(windows, 72), 1)
    for window in range(windows):
        log = cases.as_log(series[window % 72], truth.speed[window % 72], sea.rate)
        log["time_s"] += 1200 * window
        log.round(5).to_csv(path, mode="a", header=not window, index=False)


# A child inherits its parent's peak memory, so a small process must start the one that is measured.
_LAUNCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
)


def whole_process(path):
    """Seconds on the clock and of the processor, and megabytes."""
    command = [sys.executable, "-m", "seastate_cli", "estimate", os.fspath(path), "--vessel", "usv", "--json"]
    start = time.perf_counter()
    used = subprocess.check_output([sys.executable, "-c", _LAUNCH, *command], text=True)
    return time.perf_counter() - start, *map(float, used.split())


def _seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def side_by_side(count=40):
    """Both take the same windows of Yu Kun at rest. `specres` is handed its spectra, and the fit makes its own."""
    specres = importlib.import_module("netsse.analys.sawb").specres
    case, headings = cases.known_response("yukun"), np.arange(0.0, 360, 10)
    fit, times = make_estimator(vessel=case.told), []
    for series in cases.records(case, count + 1, 1)[0]:
        windows = list(read_windows(cases.as_log(series, 0.0), LogOptions(), None, moored=False))
        hertz, spectra = csd(
            series[[b for _, b in _PAIRS]], series[[a for a, _ in _PAIRS]], case.seas[0].rate, nperseg=1024
        )
        felt = (hertz > 0.03) & (hertz < 0.32)
        omega, cross = 2 * np.pi * hertz[felt], spectra.T[felt] / (2 * np.pi)
        table = seastate.response(case.told, omega=omega, wave_heading=headings)
        times.append([_seconds(fit.estimate, windows)])
        for kept in (36, 19):
            responses = np.hstack([table[motion].values.T[:, :kept] for motion in ("heave", "roll", "pitch")])
            times[-1].append(_seconds(specres, cross, responses, omega, headings[:kept], {"maxiter": 500}))
    ours, whole, half = 1e3 * np.mean(times[1:], axis=0)
    print(f"A window: {ours:.0f} ms; specres {whole:.0f} ms over 360°, and {half:.0f} ms over 180°")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, nargs="*", default=[1, 10])
    for windows in [1, *(72 * days for days in parser.parse_args().days)]:
        with tempfile.TemporaryDirectory() as folder:
            write_log(path := Path(folder) / "log.csv", windows)
            clock, processor, memory = min(whole_process(path) for _ in range(3 if windows == 1 else 1))
        print(
            f"{windows / 3:.3g} hours: {clock:.2f} s, {processor:.2f} s of the processor, {memory:.0f} MB", flush=True
        )
    try:
        side_by_side()
    except ModuleNotFoundError as error:
        print(f"No comparison: {error}")
