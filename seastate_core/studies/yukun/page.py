"""The Yu Kun study's tables and figures."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from seastate_core.reports.page import BLUE, GREY, ORANGE
from seastate_core.studies.published import YUKUN
from seastate_core.studies.yukun.run import FAMILIES, SCALES, SPLITS, Results, scaled_errors
from seastate_kernels.jit import Array

_MEASURES = ("mse", "mae", "nse")
_FORMATS = (".2e", ".4f", ".4f") * len(SPLITS)
_COLUMNS = [f"{split} {measure.upper()}" for split, measure in product(SPLITS, _MEASURES)]


def _scatter(axes: Axes, truth: Array, estimate: Array) -> None:
    """With the least-squares line's 95% confidence interval, and the wider one for a new record."""
    line, x, n = stats.linregress(truth, estimate), np.linspace(truth.min(), truth.max(), 50), len(truth)
    deviation = np.std(estimate - line.slope * truth, ddof=2) * stats.t.ppf(0.975, n - 2)
    centre, leverage = line.intercept + line.slope * x, (1 + (x - truth.mean()) ** 2 / truth.var()) / n
    for reach, alpha in ((deviation * np.sqrt(1 + leverage), 0.2), (deviation * np.sqrt(leverage), 0.9)):
        axes.fill_between(x, centre - reach, centre + reach, color=ORANGE, alpha=alpha, linewidth=0)
    axes.plot(truth, estimate, ".", color=BLUE, markersize=2.5, alpha=0.5)
    axes.plot(x, x, color=GREY, linewidth=0.8)


def _scatter_figure(results: Results, titles: Sequence[str], split: str) -> Figure:
    figure = Figure(figsize=(10.5, 7), layout="constrained")
    grid = figure.subplots(len(SCALES), len(titles), sharey="row")
    for column, title in zip(grid.T, titles, strict=True):
        evaluation = results.networks[title][split]
        column[0].set_title(title)
        for axes, (target, scale) in zip(column, SCALES.items(), strict=True):
            truth = evaluation.truth[target]
            _scatter(axes, truth / scale, (truth + evaluation.errors(target)) / scale)
            axes.set(xlabel=f"scaled {target}", ylabel="estimate" if title == titles[0] else "")
    return figure


def _history_figure(results: Results) -> Figure:
    figure = Figure(figsize=(10.5, 3.2), layout="constrained")
    for axes, family in zip(figure.subplots(1, len(FAMILIES), sharey=True), FAMILIES.values(), strict=True):
        for title, colour in zip(family, (GREY, BLUE, ORANGE), strict=True):
            errors = [epoch.validation for epoch in results.networks[title]["test"].card.history.epochs]
            axes.semilogy(range(1, len(errors) + 1), errors, color=colour, linewidth=1, label=title)
        axes.set(xlabel="epoch", ylabel="validation MSE")
        axes.legend(frameon=False)
    return figure


def _figures(results: Results) -> dict[str, Figure]:
    scatters = {
        f"Figure {number}: {name} and spectral on the {split} split": _scatter_figure(
            results, [*family, "spectral"], split
        )
        for name, family in FAMILIES.items()
        for number, split in enumerate(SPLITS, 10)
    }
    return {"Training": _history_figure(results), **scatters}


def _row(splits: dict[str, Any], target: str) -> Array:
    return np.array([splits[split][target][measure] for split, measure in product(SPLITS, _MEASURES)])


def _beside(ours: Array, theirs: Array | None, formats: tuple[str, ...] = _FORMATS) -> list[str]:
    """Our figures, each with the paper's below it."""
    papers = [""] * len(ours) if theirs is None else [f"\n{x:{form}}" for x, form in zip(theirs, formats, strict=True)]
    return [f"{x:{form}}{paper}" for x, form, paper in zip(ours, formats, papers, strict=True)]


def _attention(results: Results) -> list[list[str]]:
    """Whether each step of attention changes the test error by more than chance would."""
    rows = [["Change", "Test MSE", "90% range over records", "Swing between epochs", "Verdict"]]
    for before, after in (pair for family in FAMILIES.values() for pair in (*pairwise(family), family[::2])):
        tests = [results.networks[title]["test"] for title in (before, after)]
        squares = np.array([np.mean(scaled_errors(test) ** 2, axis=0) for test in tests])
        drawn = squares[:, np.random.default_rng(0).integers(tests[0].n, size=(2000, tests[0].n))].mean(axis=2)
        change = squares[1].mean() / squares[0].mean() - 1
        (low, high) = np.quantile(drawn[1] / drawn[0] - 1, [0.05, 0.95])
        late = [
            [epoch.validation for epoch in test.card.history.epochs[-test.card.recipe.patience :]] for test in tests
        ]
        swing = np.mean([np.median(each) / np.min(each) - 1 for each in late])
        verdict = "no clear change" if low < 0 < high or abs(change) < swing else "better" if change < 0 else "worse"
        rows.append([f"{before} → {after}", f"{change:+.0%}", f"{low:+.0%} to {high:+.0%}", f"{swing:.0%}", verdict])
    return rows


def page(results: Results) -> dict[str, Any]:
    networks = results.figures()["networks"]
    means = {title: _row(splits, "mean") for title, splits in networks.items()}
    papers = {title: np.mean(rows, axis=0) for title, rows in YUKUN.items()}
    summary = [["Mean scaled MSE on the test split", "Ours", "The paper's", "Epoch kept", "Minutes"]]
    for title, splits in results.networks.items():
        history, paper = splits["test"].card.history, f"{papers[title][3]:.2e}" if title in papers else ""
        kept = f"{history.best_epoch} of {len(history.epochs)}"
        summary.append([title, f"{means[title][3]:.2e}", paper, kept, f"{history.seconds / 60:.1f}"])
    by_target = [
        [f"{title}, {target}", *_beside(_row(splits, target), np.array(YUKUN[title][row]) if title in YUKUN else None)]
        for title, splits in networks.items()
        for row, target in enumerate(SCALES)
    ]
    changes = [
        [f"{a} → {b}", *_beside(means[b] / means[a] - 1, papers[b] / papers[a] - 1, ("+.2%",) * len(_COLUMNS))]
        for family in FAMILIES.values()
        for a, b in pairwise(family)
    ]
    limits = {"spectral": {target: scores["mse"] for target, scores in networks["spectral"]["test"].items()}}
    limits |= {f"Bound, within {decibels} dB of the peak": bound for decibels, bound in results.bounds.items()}
    trials = {
        name: [[*each[0]], *([f"{x:.3g}" for x in one.values()] for one in each)]
        for name, each in results.trials.items()
    }
    best = min((family[2] for family in FAMILIES.values()), key=lambda title: means[title][0])
    return {
        "summary": summary,
        "best": {"title": best, "mse": means[best][3], "paper": min(each[3] for each in papers.values())},
        "test": results.networks[best]["test"],
        "by_target": [["Network, target", *_COLUMNS], *by_target],
        "means": [["Network", *_COLUMNS], *([title, *_beside(row, papers.get(title))] for title, row in means.items())],
        "changes": [["Change", *_COLUMNS], *changes],
        "attention": _attention(results),
        "evened": [
            ["Validation MSE", "As trained", "With even attention"],
            *([title, f"{means[title][0]:.2e}", f"{mse:.2e}"] for title, mse in results.evened.items()),
        ],
        "limits": [
            ["Scaled MSE", *SCALES, "mean"],
            *([name, *(f"{x:.2e}" for x in row.values())] for name, row in limits.items()),
        ],
        "trials": trials,
        "figures": _figures(results),
    }
