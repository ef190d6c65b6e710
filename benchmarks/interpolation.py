"""Thinned tables against the rows that they lost: python benchmarks/interpolation.py [WINDOWS]

Needs SEASTATE_TEST_DATA. Errors are in percent.
"""

import math
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import estimation_cases as cases
import seastate_core as seastate
from seastate_core.quantities import MOTIONS
from seastate_core.vessels.formats.plain import write_plain
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.tables.table import make_table

UNNAMED = seastate.Vessel(name="table", response={"file": Path(seastate.__file__).parent / "vessels/presets/yukun.csv"})


def jonswap(omega, tp):
    """The shape alone, with a peakedness of 3.3."""
    ratio = omega * tp / math.tau
    peak = np.exp(-((ratio - 1) ** 2) / (2 * np.where(ratio < 1, 0.07, 0.09) ** 2))
    return ratio**-5 * np.exp(-1.25 * ratio**-4) * 3.3**peak


def thinned(table, *, degrees=None, speeds=slice(None)):
    kept = np.degrees(table.wave_heading).round() % degrees == 0 if degrees else slice(None)
    values = table.values[speeds][:, kept]
    return replace(table, speed=table.speed[speeds], wave_heading=table.wave_heading[kept], values=values)


def rms_errors(table, thin, *, spreading=None, waves=(0.45, 0.7, 1.3)):
    """For heave, roll, pitch and the acceleration a third of the length forward: the RMS and the largest error of their
    RMS, over the table's speeds and headings and seas whose peak `waves` are so many times the length.
    Motions under a third of their largest are left out.
    """
    response, length = Tabulated(UNNAMED, thin), table.length
    periods = np.sqrt(math.tau * np.array(waves) * length / 9.81)
    variance = jonswap(table.omega[:, None], periods) * np.gradient(table.omega)[:, None]
    apart = table.wave_heading[:, None] - table.wave_heading
    spread = np.abs(np.cos(apart / 2)) ** (2 * spreading) if spreading else np.eye(len(apart))
    errors = [[] for _ in range(4)]
    for speed, rows in zip(table.speed, table.values, strict=True):
        if len(thin.speed) < len(table.speed) and speed in thin.speed:
            continue
        found = response.at(omega=table.omega, wave_heading=table.wave_heading[:, None], speed=speed)
        omega_e = table.omega - table.omega**2 / 9.81 * speed * np.cos(table.wave_heading[:, None])
        both = np.array([[found[name], rows[..., table.motions.index(name)]] for name in MOTIONS])
        both = [*both, (both[0] - length / 3 * both[2]) * omega_e**2]
        dropped = ~np.isin(table.wave_heading, thin.wave_heading) | (len(thin.speed) < len(table.speed))
        for each, (ours, theirs) in zip(errors, np.sqrt(spread @ np.abs(both) ** 2 @ variance), strict=True):
            each += list(100 * (ours / theirs.clip(1e-12) - 1)[(theirs > theirs.max(axis=0) / 3) & dropped[:, None]])
    return [(float(np.sqrt(np.mean(np.square(each)))), float(np.abs(each).max())) for each in errors]


def resonance_error(period, damping, step=1.0):
    """In the RMS roll of an oscillator that is tabulated at periods one `step` apart, in a sea that peaks with it."""

    def roll(omega, heading):
        ratio = omega * period / math.tau
        return -1j * omega**2 / 9.81 * np.sin(heading) / (1 - ratio**2 + 2j * damping * ratio)

    omega, headings = math.tau / np.arange(3, 40, step), np.radians(np.arange(0, 181, 15))
    values = roll(omega, headings[:, None])[None, ..., None]
    table = make_table(speed=[0], wave_heading=headings, omega=omega, motions=("roll",), values=values, place="")
    fine = np.linspace(0.2, 2, 4000)
    found = Tabulated(UNNAMED, table).at(omega=fine, wave_heading=math.pi / 2, speed=0)["roll"]
    ours, exact = (np.abs(each) ** 2 @ jonswap(fine, period) for each in (found, roll(fine, math.pi / 2)))
    return 100 * (math.sqrt(ours / exact) - 1)


def height_errors(vessel, thin, count):
    """Hs from the `thin` table against Hs from the whole one, on the same logs: the mean, the RMS and how many."""
    case = cases.Case(vessel, (cases.ship_sea(response_of(vessel).length),), vessel)
    series, truth = cases.records(case, count, 4100)
    logs = [cases.as_log(*each) for each in zip(series, truth.speed, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        write_plain(thin, path := Path(folder, "thin.csv"))
        ours, whole = (
            seastate.estimate(logs, vessel=each, position=(0, 0, 0), spectra=False) for each in (path, vessel)
        )
    errors = 100 * (ours.hs / whole.hs - 1).dropna("window").values
    return errors.mean(), math.sqrt(np.mean(errors**2)), len(errors)


def show(title, errors):
    print(f"| {title} |", *(f"{rms:.1f} ({most:.1f}) |" for rms, most in errors), flush=True)


if __name__ == "__main__":
    data = Path(os.environ["SEASTATE_TEST_DATA"], "rao-mss")
    files = {"s175": "s175/input.re1", "supply": "supply/input.re1", "tanker": "tanker/tanker.4", "fpso": "fpso/fpso.4"}
    vessels = {"yukun": seastate.load_vessel("yukun")} | {n: seastate.load_vessel(data / f) for n, f in files.items()}
    tables = {name: response_of(vessel).table for name, vessel in vessels.items()}
    print("| RMS (largest) error | Heave | Roll | Pitch | Acceleration |")
    # WAMIT's files do not say the length, and the thinned tables are not told it.
    lengths = {"tanker": 246, "fpso": 200}
    thin = {
        f"{name}, 30° apart": (replace(table, length=table.length or lengths[name]), thinned(table, degrees=30))
        for name, table in tables.items()
    }
    thin["s175, 0 and 20 kn"] = tables["s175"], thinned(tables["s175"], speeds=[0, -1])
    for spreading, waves in ((10, (0.7, 1.3)), (None, (0.7, 1.3)), (10, (0.45,))):
        print(f"| {'Short' if spreading else 'Long'} crests, peak waves of {waves} lengths |")
        for title, both in thin.items():
            show(title, rms_errors(*both, spreading=spreading, waves=waves))
    for period, damping in ((13.5, 0.03), (8.4, 0.01), (6.5, 0.08), (21.3, 0.02)):
        print(f"Roll of {period} s damped {damping:.0%}, at whole seconds: {resonance_error(period, damping):+.2f}")
    for name in ("yukun", "s175"):
        mean, rms, given = height_errors(vessels[name], thinned(tables[name], degrees=30), int([*sys.argv, 40][1]))
        print(f"Hs from {name} 30° apart, against the whole table: mean {mean:+.1f}, RMS {rms:.1f}, in {given} windows")
