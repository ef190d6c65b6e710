"""The USV paper's figures."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from scipy import signal

from seastate_core.datasets.dataset import Dataset
from seastate_core.features.base import Motions
from seastate_core.features.peaks import Peaks
from seastate_core.learning.evaluation import Evaluation
from seastate_core.quantities import MOTIONS, QUANTITIES
from seastate_core.reports.page import BLUE, GREY, ORANGE
from seastate_core.simulation.log import simulate_log
from seastate_core.studies.usv import ALL, SETS, TARGETS
from seastate_core.waves.presets import load_sea

# Keyed by the set of motions and the target.
Networks = Mapping[tuple[str, str], Evaluation]


def spectrum_figure() -> Figure:
    sea = load_sea("usv-paper", "usv")
    log = simulate_log("usv", sea=sea, seed=0, hs=1.2, t1=8.5, wave_heading=130, speed=2)
    heave, peaks = log["heave_up_m"].to_numpy(), Peaks.for_sea(sea)
    highest = peaks.compute(Motions.whole(np.tile(heave, (3, 1, 1)), sea.rate))
    length, step = peaks.segments[0]
    curves = {
        "raw": (signal.periodogram(heave, sea.rate), GREY, 0.4),
        "Welch": (signal.welch(heave, sea.rate, nperseg=length, noverlap=length - step), BLUE, 1.6),
    }
    figure = Figure(figsize=(10.5, 3.2), layout="constrained")
    for axes, count in zip(figure.subplots(1, 2, sharey=True), (30, 80), strict=True):
        for label, ((frequency, density), colour, width) in curves.items():
            axes.plot(2 * np.pi * frequency, density / (2 * np.pi), color=colour, linewidth=width, label=label)
        chosen = (highest[name][0, 0, :count] for name in ("peak_omega", "peak_density"))
        axes.plot(*chosen, ".", color=ORANGE, label=f"highest {count}")
        axes.set(xlim=(0, 2), xlabel="encounter frequency (rad/s)", ylabel="heave (m² s/rad)")
        axes.legend(frameon=False)
    return figure


def residual_figure(networks: Networks) -> Figure:
    figure = Figure(figsize=(10.5, 14), layout="constrained")
    for row, motions in zip(figure.subplots(len(SETS), len(TARGETS)), SETS, strict=True):
        for axes, target in zip(row, TARGETS, strict=True):
            test, unit = networks[motions, target], QUANTITIES[target].units
            axes.plot(test.estimates[target].value, test.errors(target), ".", color=BLUE, markersize=2, alpha=0.25)
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.set(xlabel=f"estimated {target} ({unit})", ylabel=f"residual ({unit})")
            axes.set_title(motions, fontsize=10)
    return figure


def power_figure(networks: Networks) -> Figure:
    """For the networks that see all three motions. The line joins the mean errors of tenths of the records."""
    first = networks[ALL, TARGETS[0]]
    powers = Dataset(first.dataset).read("m0")[first.records].T
    figure = Figure(figsize=(10.5, 7.5), layout="constrained")
    for row, target in zip(figure.subplots(len(TARGETS), len(MOTIONS), sharey="row"), TARGETS, strict=True):
        errors = np.abs(networks[ALL, target].errors(target))
        row[0].set_ylabel(f"error of {target} ({QUANTITIES[target].units})")
        for axes, motion, power in zip(row, MOTIONS, powers, strict=True):
            tenths = np.array_split(np.argsort(power), 10)
            axes.semilogx(power, errors, ".", color=BLUE, markersize=2, alpha=0.25)
            axes.plot(
                [np.median(power[part]) for part in tenths], [errors[part].mean() for part in tenths], color=ORANGE
            )
            axes.set_xlabel(f"m0 of {motion} ({QUANTITIES[motion].units}²)")
    return figure
