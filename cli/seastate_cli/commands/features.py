from typing import Annotated

from typer import Option, echo

import seastate_core as core
from seastate_cli.options import Dataset, Device, Scheduler, Workdir
from seastate_cli.process import start_kernels
from seastate_cli.text import printable


def features(
    dataset: Dataset = None,
    kind: Annotated[str, Option(metavar="peaks|cross", help="Which to compute.")] = "peaks,cross",
    device: Device = "auto",
    scheduler: Scheduler = None,
    workdir: Workdir = None,
) -> None:
    """Add spectral peaks and cross-spectra to a dataset.

    After a break, the same command carries on.
    """
    start_kernels()
    from seastate_cli.terminal import Terminal

    with Terminal() as terminal:
        path = core.add_features(
            dataset, kinds=kind, device=device, scheduler=scheduler, workdir=workdir, observer=terminal
        )
    echo(printable(path))
