"""Plots of a model's errors and of its training."""

from matplotlib.figure import Figure

from seastate_core.learning.models.card import History
from seastate_core.learning.scoring.evaluation import Evaluation
from seastate_core.quantities import QUANTITIES
from seastate_core.reports.page import BLUE, GREY, ORANGE

_MOST_POINTS = 5000


def target_figure(evaluation: Evaluation, name: str) -> Figure:
    """Estimate against truth, error against truth, and the errors' histogram."""
    truth, errors, unit = evaluation.truth[name], evaluation.errors(name), QUANTITIES[name].units
    figure = Figure(figsize=(10.5, 3.2), layout="constrained")
    against, residual, histogram = figure.subplots(1, 3)
    shown = slice(_MOST_POINTS)
    for axes, values, slope, label in ((against, truth + errors, 1, "estimate"), (residual, errors, 0, "error")):
        axes.plot(truth[shown], values[shown], ".", color=BLUE, markersize=3, alpha=0.35)
        axes.axline((truth[0], slope * truth[0]), slope=slope, color=GREY, linewidth=0.8)
        axes.set(xlabel=f"true {name} ({unit})", ylabel=f"{label} ({unit})")
    histogram.hist(errors, bins=50, color=BLUE)
    histogram.set(xlabel=f"error ({unit})", ylabel="records")
    return figure


def history_figure(history: History) -> Figure:
    figure = Figure(figsize=(10.5, 3.0), layout="constrained")
    axes, epochs = figure.subplots(), range(1, len(history.epochs) + 1)
    axes.semilogy(epochs, [epoch.training for epoch in history.epochs], ".-", color=BLUE, label="training")
    axes.semilogy(epochs, [epoch.validation for epoch in history.epochs], ".-", color=ORANGE, label="validation")
    axes.axvline(history.best_epoch, color=GREY, linewidth=0.8, label="kept")
    axes.set(xlabel="epoch", ylabel="scaled mean squared error")
    axes.legend(frameon=False)
    return figure
