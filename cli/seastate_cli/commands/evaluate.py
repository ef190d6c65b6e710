import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from seastate_cli.options import Device, Json, Model, Overwrite, Report, Workdir
from seastate_cli.text import printable


def evaluate(
    model: Model = None,
    dataset: Annotated[str | None, Argument(help="A dataset. Default: the model's own test split.")] = None,
    against: Annotated[
        list[Path] | None, Option(metavar="MODEL", help="Score this model too, on the same records. Repeatable.")
    ] = None,
    as_json: Json = False,
    report: Report = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Score a model on records that its training never saw."""
    from seastate_cli.terminal import Terminal, show_table
    from seastate_core.learning.scoring.evaluation import compare
    from seastate_core.reports.evaluation import comparison_table, score_table, summary, write_report
    from seastate_core.storage.outputs import check_free

    if report:
        check_free(report, overwrite=overwrite)
    with Terminal() as terminal:
        first, *others = compare([model, *(against or [])], dataset, device=device, workdir=workdir, observer=terminal)
        if report:
            write_report(first, report, overwrite=overwrite, others=others)
            terminal.note(f"Wrote {report}")
    if as_json:
        echo(json.dumps(summary(first, others), indent=2))
    else:
        table = comparison_table([first, *others]) if others else score_table(first)
        show_table([list(map(printable, row)) for row in table])
