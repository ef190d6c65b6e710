from typing import Annotated

from typer import Option, echo

from seastate_cli.options import Dataset, Device, Scheduler, Workdir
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
    from seastate_cli.terminal import Terminal
    from seastate_core import add_features

    with Terminal() as terminal:
        path = add_features(dataset, kinds=kind, device=device, scheduler=scheduler, workdir=workdir, observer=terminal)
    echo(printable(path))
