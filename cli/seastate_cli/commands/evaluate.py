import json
from typing import Annotated

from typer import Argument, echo

from seastate_cli.options import Device, Json, Model, Overwrite, Report, Workdir


def evaluate(
    model: Model = None,
    dataset: Annotated[str | None, Argument(help="A dataset. Default: the model's own test split.")] = None,
    as_json: Json = False,
    report: Report = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Score a model on records that its training never saw."""
    import seastate_core as core
    from seastate_cli.terminal import Terminal, show_table
    from seastate_core.outputs import check_free
    from seastate_core.reports.evaluation import score_table, write_report

    if report:
        check_free(report, overwrite=overwrite)
    with Terminal() as terminal:
        evaluation = core.evaluate(model, dataset, device=device, workdir=workdir, observer=terminal)
        if report:
            write_report(evaluation, report, overwrite=overwrite)
            terminal.note(f"Wrote {report}")
    if as_json:
        folds = {"folds": [fold.metrics for fold in evaluation.folds]} if evaluation.other_folds else {}
        echo(json.dumps({"n": evaluation.n, "metrics": evaluation.metrics, **folds}, indent=2))
    else:
        show_table(score_table(evaluation))
