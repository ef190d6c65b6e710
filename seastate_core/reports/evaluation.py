"""An evaluation as a table and as a page."""

from pathlib import Path
from statistics import mean, stdev
from typing import TYPE_CHECKING

from seastate_core.learning.evaluation import Evaluation
from seastate_core.quantities import QUANTITIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def score_table(evaluation: Evaluation) -> list[list[str]]:
    """A header, and then a row of text for each target."""
    rows = [["Target", "Unit", "RMSE", "MAE", "NSE", "In 90% interval"]]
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


def write_report(evaluation: Evaluation, path: Path, *, overwrite: bool) -> None:
    from seastate_core.reports.evaluation_plots import history_figure, target_figure
    from seastate_core.reports.page import write_page

    figures: dict[str, Figure] = {
        QUANTITIES[name].long_name.capitalize(): target_figure(evaluation, name) for name in evaluation.estimates
    }
    figures["Training"] = history_figure(evaluation.card.history)
    values = {
        "evaluation": evaluation,
        "card": evaluation.card,
        "scores": score_table(evaluation),
        "figures": figures,
    }
    write_page("evaluation.html", path, overwrite=overwrite, **values)
