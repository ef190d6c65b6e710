"""An evaluation, or several side by side, as a table and as a page."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import TYPE_CHECKING, Any

from seastate_core.learning.scoring.evaluation import Evaluation
from seastate_core.logs.sources import name_of
from seastate_core.quantities import QUANTITIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCORES = ("RMSE", "MAE", "NSE", "In 90% interval")


def summary(evaluation: Evaluation, others: Sequence[Evaluation] = ()) -> dict[str, Any]:
    """What `evaluate --json` prints."""
    values: dict[str, Any] = {"n": evaluation.n, "metrics": evaluation.metrics}
    if evaluation.other_folds:
        values["folds"] = [fold.metrics for fold in evaluation.folds]
    if others:
        values["against"] = [{"model": str(each.model), **summary(each)} for each in others]
    return values


def score_table(evaluation: Evaluation) -> list[list[str]]:
    """A header, and then a row of text for each target."""
    rows = [["Target", "Unit", *_SCORES]]
    folds = [fold.metrics for fold in evaluation.folds]
    rows[0] += [f"RMSE of {len(folds)} folds"] * (len(folds) > 1)
    for name, scores in evaluation.metrics.items():
        nse = "–" if scores["nse"] is None else f"{scores['nse']:.4f}"
        errors = [f"{scores[key]:.3g}" for key in ("rmse", "mae")]
        rows.append([name, QUANTITIES[name].units, *errors, nse, f"{scores['coverage']:.0%}"])
        if len(folds) > 1:
            rmse = [fold[name]["rmse"] or 0 for fold in folds]
            rows[-1].append(f"{mean(rmse):.3g} ± {stdev(rmse):.2g}")
    return rows


def comparison_table(evaluations: Sequence[Evaluation]) -> list[list[str]]:
    """For each target, a row for each model that gives it. The models were scored on the same records."""
    first, folded = evaluations[0], any(each.other_folds for each in evaluations)
    rows: dict[str, list[list[str]]] = {}
    for evaluation in evaluations:
        for name, unit, *scores in score_table(evaluation)[1:]:
            change = evaluation is not first and evaluation.change_from(first, name)
            against = "{:+.0%} ({:+.0%} to {:+.0%})".format(*change) if change else ""
            folds = (scores[4:] or [""]) * folded
            rows.setdefault(name, []).append([name, unit, name_of(evaluation.model), *scores[:4], against, *folds])
    titles = ["Target", "Unit", "Model", *_SCORES, "Against the first", *["RMSE of folds"] * folded]
    return [titles, *(row for each in rows.values() for row in each)]


def write_report(evaluation: Evaluation, path: Path, *, overwrite: bool, others: Sequence[Evaluation] = ()) -> None:
    from seastate_core.reports.evaluation_plots import history_figure, target_figure
    from seastate_core.reports.page import write_page

    figures: dict[str, Figure] = {
        QUANTITIES[name].long_name.capitalize(): target_figure(evaluation, name) for name in evaluation.estimates
    }
    figures["Training"] = history_figure(evaluation.card.history)
    write_page(
        "evaluation.html", path, overwrite=overwrite, card=evaluation.card, n=evaluation.n, figures=figures,
        dataset=name_of(evaluation.dataset.name), scores=score_table(evaluation),
        comparison=others and comparison_table([evaluation, *others]),
    )  # fmt: skip
