"""The Yu Kun paper's figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from seastate_core.reports.page import BLUE, GREY, ORANGE
from seastate_core.studies.yukun import FAMILIES, SCALES, SPLITS, Results
from seastate_kernels.jit import Array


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


def figures(results: Results) -> dict[str, Figure]:
    scatters = {
        f"Figure {number}: {name} and spectral on the {split} split": _scatter_figure(
            results, [*family, "spectral"], split
        )
        for name, family in FAMILIES.items()
        for number, split in enumerate(SPLITS, 10)
    }
    return {"Training": _history_figure(results), **scatters}
