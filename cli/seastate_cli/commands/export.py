from pathlib import Path
from typing import Annotated

from typer import Option, echo

import seastate_core as core
from seastate_cli.options import Model, Overwrite, Workdir
from seastate_cli.text import printable


def export(
    model: Model = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="X.onnx", help="Default: beside the model.")
    ] = None,
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Write a model as one ONNX file, which `estimate` and `watch` run without torch."""
    from seastate_cli.terminal import Terminal

    with Terminal() as terminal:
        path = core.export(model, output=output, overwrite=overwrite, workdir=workdir, observer=terminal)
    echo(printable(path))
