from pathlib import Path
from typing import Annotated

from typer import Option, echo

import seastate_core as core
from seastate_cli.options import VESSEL_HELP, Dataset, Device, Overwrite, Seed, Workdir
from seastate_cli.process import keep_freed_memory
from seastate_cli.text import printable


def train(
    dataset: Dataset = None,
    arch: Annotated[str, Option(metavar="NAME", help="spectral, mlp, rescnn, rescnn-sp or mlstm.")] = "spectral",
    attn: Annotated[str, Option(metavar="none|ca|resca", help="Attention, for the last three.")] = "none",
    motions: Annotated[
        str, Option(metavar="LIST", help="What it sees. Default: heave,roll,pitch.", show_default=False)
    ] = "",
    targets: Annotated[str, Option(metavar="LIST", help="What it gives. Default: the sea's.", show_default=False)] = "",
    recipe: Annotated[
        str, Option(metavar="default|paper", help="paper: train as the network's paper does.")
    ] = "default",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change the recipe or the layers, as in batch=64.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="K", help="Cross-validate: train a network for each fold.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Train for this many, unless it stops early.")] = None,
    max_minutes: Annotated[float | None, Option(metavar="M", help="End within this. Default: 20.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Simulate new records for every batch, with no dataset.")] = False,
    vessel: Annotated[str | None, Option(metavar="V", help=f"With --fresh: {VESSEL_HELP}")] = None,
    sea: Annotated[
        str | None, Option(metavar="S", help="With --fresh. Default: the vessel's paper, else open.")
    ] = None,
    seed: Seed = None,
    device: Device = "auto",
    output: Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="The folder to write.")] = None,
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Train a network to recover the sea state from motions.

    After a break, the same command carries on from its last checkpoint.
    """
    from seastate_cli.terminal import Terminal

    keep_freed_memory()
    with Terminal() as terminal:
        path = core.train(
            dataset, arch=arch.lower(), attn=attn.lower(), motions=motions, targets=targets,
            recipe=recipe.lower(), settings=dict(each.partition("=")[::2] for each in settings or []), folds=folds,
            epochs=epochs, max_minutes=max_minutes, seed=seed, device=device, output=output, overwrite=overwrite,
            fresh=fresh, vessel=vessel, sea=sea, workdir=workdir, observer=terminal,
        )  # fmt: skip
    echo(printable(path))
