"""The USV study's tables and figures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import signal

from seastate_core.datasets.dataset import Dataset
from seastate_core.features.base import Motions
from seastate_core.features.peaks import Peaks
from seastate_core.learning.scoring.evaluation import Evaluation
from seastate_core.quantities import MOTIONS, QUANTITIES
from seastate_core.reports.page import BLUE, GREY, ORANGE
from seastate_core.simulation.log import simulate_log
from seastate_core.simulation.presets import load_sea
from seastate_core.studies.published import USV, USV_PEERS
from seastate_core.studies.usv.run import ALL, OUR_ROLL, PUBLISHED_ROLL, SETS, TARGETS, Results

# Keyed by the set of motions and the target.
Networks = Mapping[tuple[str, str], Evaluation]
# Each target's title, and the factor to its unit there.
_SHOWN = {"hs": ("Hs (mm)", 1000), "t1": ("T1 (s)", 1), "wave_heading": ("Heading (°)", 1)}
_TITLES = [title for title, _ in _SHOWN.values()]
# A figure within this multiple of the paper's counts as reached.
_REACHED = 1.25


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


def _error(target: str, rmse: float, deviation: float | None = None) -> str:
    factor = _SHOWN[target][1]
    return f"{rmse * factor:.3g}" + ("" if deviation is None else f" ± {deviation * factor:.2g}")


def _ours(target: str, scores: dict[str, Any]) -> str:
    return _error(target, scores[target]["rmse"], scores[target]["rmse_deviation"])


def _by_motions(target: str, figures: dict[str, Any]) -> list[list[str]]:
    rows = [["Motions", "Paper's RMSE", "Our RMSE", "Paper's R²", "Our Eq. 12", "Our usual R²"]]
    for motions in SETS:
        (rmse, deviation, r2), scores = USV[target][motions], figures[PUBLISHED_ROLL][motions]
        shares = (f"{value:.3f}" for value in (r2, scores[target]["eq12"], scores[target]["r2"]))
        rows.append([motions, _error(target, rmse, deviation), _ours(target, scores), *shares])
    return rows


def _by_roll_model(figures: dict[str, Any]) -> list[list[str]]:
    rows = [["Motions", *_TITLES]]
    for motions, ours in figures[OUR_ROLL].items():
        published = figures[PUBLISHED_ROLL][motions]
        rows.append([motions, *(f"{_ours(target, published)} → {_ours(target, ours)}" for target in TARGETS)])
    return rows


def page(results: Results) -> dict[str, Any]:
    figures = results.figures()
    ours = {
        "Its networks, published roll model": figures[PUBLISHED_ROLL][ALL],
        "Its networks, oscillator roll model": figures[OUR_ROLL][ALL],
        "spectral, published roll model": figures["spectral"],
    }
    summary = [
        ["RMSE with all three motions", *_TITLES],
        ["The paper", *(_error(target, *USV[target][ALL][:2]) for target in TARGETS)],
        *([name, *(_ours(target, scores) for target in TARGETS)] for name, scores in ours.items()),
    ]
    peers = [[name, *map(_error, TARGETS, errors)] for name, errors in USV_PEERS.items()]
    missed = [
        f"{target} from {motions}"
        for target in TARGETS
        for motions in SETS
        if figures[PUBLISHED_ROLL][motions][target]["rmse"] > _REACHED * USV[target][motions][0]
    ]
    networks = {key[1:]: each for key, each in results.networks.items() if key[0] == PUBLISHED_ROLL}
    return {
        "summary": summary,
        "missed": missed,
        "test": networks[ALL, "hs"],
        "by_motions": {title: _by_motions(target, figures) for target, (title, _) in _SHOWN.items()},
        "peers": [["Study", *_TITLES], *summary[1:3], *peers],
        "by_roll_model": _by_roll_model(figures),
        "figures": {
            "Figure 1: a heave spectrum and its highest ordinates": spectrum_figure(),
            "Figures 3 to 5 and 9 to 11: residuals of the first fold": residual_figure(networks),
            "Figures 6 to 8: error against response power": power_figure(networks),
        },
    }
