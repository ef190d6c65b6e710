"""Time the physics fit of one window beside NetSSE's `specres`, on one core. Each starts from the series."""

import time

import numpy as np

import estimation_cases as cases
import seastate_core as seastate
from command_baselines import specres
from seastate_core.estimation.outcomes import make_estimator
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows

COUNT = 40


def _seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def _fitted(fit, windows):
    return [fit.estimate(job) for job in fit.jobs(windows)]


def _responses(omega, headings):
    table = seastate.response("yukun", omega=omega, wave_heading=headings)
    return np.hstack([table[motion].values.T for motion in ("heave", "roll", "pitch")])


if __name__ == "__main__":
    case, times = cases.known_response("yukun"), []
    fit = make_estimator(vessel=case.told)
    for series in cases.records(case, COUNT + 1, 1)[0]:
        windows = list(read_windows(cases.as_log(series, 0.0), LogOptions(), None, moored=False))
        theirs = [_seconds(specres, series, case.seas[0].rate, _responses, span) for span in (360, 190)]
        times.append([_seconds(_fitted, fit, windows), *theirs])
    ours, whole, half = 1e3 * np.mean(times[1:], axis=0)
    print(f"A window of Yu Kun: {ours:.0f} ms; specres {whole:.0f} ms over 360°, and {half:.0f} ms over 180°")
