from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import seastate_core as core
from seastate_cli.options import Device, Scheduler, Seed, Workdir
from seastate_cli.process import keep_freed_memory
from seastate_cli.text import printable


def study(
    name: Annotated[str, Argument(metavar="usv|yukun", help="The paper to reproduce.")],
    quick: Annotated[bool, Option("--quick", help="A tiny size, which only shows that it runs.")] = False,
    whole_records: Annotated[
        bool | None, Option("--whole-records/--stretches", help="What Yu Kun's networks see. Default: whole on a GPU.")
    ] = None,
    search: Annotated[int, Option(metavar="N", help="Try N points of Yu Kun's Table 2 for each architecture.")] = 0,
    seed: Seed = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Default: runs/study-NAME.")] = None,
    workdir: Workdir = None,
) -> None:
    """Reproduce a paper from nothing, and report our figures beside its own.

    After a break, the same command carries on.
    """
    from seastate_cli.terminal import Terminal, show_table

    keep_freed_memory()
    with Terminal() as terminal:
        report = core.study(
            name.lower(), quick=quick, whole_records=whole_records, search=search, seed=seed, device=device,
            scheduler=scheduler, output=output, workdir=workdir, observer=terminal,
        )  # fmt: skip
    show_table(report.summary)
    echo(f"\nOpen the report: {printable(report.path)}")
