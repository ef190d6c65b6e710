"""The commands, and how a mistake reaches the user."""

import gc
import sys
from typing import Annotated

import typer

from seastate_cli.commands import vessel
from seastate_cli.commands.demo import demo
from seastate_cli.commands.estimate import estimate
from seastate_cli.commands.evaluate import evaluate
from seastate_cli.commands.export import export
from seastate_cli.commands.features import features
from seastate_cli.commands.simulate import simulate
from seastate_cli.commands.study import study
from seastate_cli.commands.train import train
from seastate_cli.commands.watch import watch
from seastate_cli.process import tune
from seastate_cli.text import printable, with_options
from seastate_core import __version__
from seastate_core.errors import InputError

app = typer.Typer(
    help="Turn any vessel into a wave buoy: simulate its motions, train a network, estimate the sea state.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in (demo, simulate, features, train, evaluate, estimate, watch, export, study):
    app.command()(command)
app.add_typer(vessel.app, name="vessel")


def main() -> None:
    tune()
    try:
        app(prog_name="seastate")
    except InputError as error:
        sys.exit(f"Error: {printable(with_options(error))}")
    except OSError as error:
        sys.exit(f"Error: {printable(f'{error.filename}: {error.strerror}' if error.filename else error)}.")
    finally:
        gc.freeze()
