from typing import Annotated

from typer import Option, echo

from seastate_cli.options import Dataset, Workdir
from seastate_cli.text import printable


def features(
    dataset: Dataset = None,
    kind: Annotated[str, Option(metavar="peaks|cross", help="Which to compute.")] = "peaks,cross",
    workdir: Workdir = None,
) -> None:
    """Add spectral peaks and cross-spectra to a dataset."""
    from seastate_cli.terminal import Terminal
    from seastate_core import add_features

    with Terminal() as terminal:
        path = add_features(dataset, kinds=kind, workdir=workdir, observer=terminal)
    echo(printable(path))
