import json
import shutil
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option, echo

from seastate_cli import options as shared
from seastate_cli.process import start_kernels
from seastate_cli.text import flags_with_options, printable, with_options
from seastate_core.errors import InputError

if TYPE_CHECKING:
    from seastate_core.estimation.outcomes import Outcome

_SUFFIXES = (".csv", ".nc", ".html")


def show_estimates(rows: list[dict[str, Any]]) -> None:
    """A table with each 90% interval under its value, and the flags as numbered notes.

    Rich would break the numbers of its nine main columns at a width of 80. Any others are shown if they fit.
    """
    from seastate_core.reports.estimate_table import EXTRAS, estimate_table

    for count in range(len(EXTRAS), -1, -1):
        table, notes = estimate_table(rows, EXTRAS[:count])
        header, *body = ([[printable(line) for line in cell.split("\n")] for cell in row] for row in table)
        # A name may be of any length, and has its row to itself.
        numbered = [row for row in (header, *body) if row[1] != [""]]
        widths = [max(len(line) for cell in column for line in cell) for column in zip(*numbered, strict=True)]
        room = (shutil.get_terminal_size((120, 0)).columns - sum(widths)) // (len(widths) - 1)
        if room >= 1:
            break
    gap = min(max(room, 1), 3)

    def lines(row: list[list[str]]) -> list[str]:
        return [
            (" " * gap).join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
            for first, *rest in zip_longest(*row, fillvalue="")
        ]

    titles = lines([[""] * (max(map(len, header)) - len(cell)) + cell for cell in header])
    echo("\n".join([*titles, "-" * len(titles[-1]), *(line for row in body for line in lines(row))]))
    for number, note in enumerate(notes, 1):
        echo(f"[{number}] {printable(note.text)}")


def _check_outputs(outputs: list[Path], logs: list[Path], overwrite: bool) -> None:
    from seastate_core.storage.outputs import check_free

    places = {log.resolve() for log in logs}
    for output in outputs:
        if output.suffix.lower() not in _SUFFIXES:
            raise InputError(f"{output}: name the file X.csv, X.nc or X.html, or use --json.")
        if output.resolve() in places:
            raise InputError(f"{output}: is one of the logs. Choose another name.")
        if output.resolve().parent in places:
            raise InputError(f"{output}: is in the folder of logs, where it would pass for one. Write it elsewhere.")
        check_free(output, overwrite=overwrite)


def _write(outcome: "Outcome", output: Path, overwrite: bool) -> None:
    estimator, results, faults = outcome
    # Each writer's libraries take longer to import than a log takes to fit.
    if output.suffix.lower() == ".csv":
        from seastate_core.estimation.results.result import write_csv

        write_csv(results, output, overwrite=overwrite)
    elif output.suffix.lower() == ".nc":
        from seastate_core.estimation.results.dataset import write_netcdf

        source = f"seastate, by {estimator.method} for {estimator.vessel.name}"
        write_netcdf(results, output, overwrite=overwrite, source=source)
    else:
        from seastate_core.reports.estimate import write_report

        write_report(results, output, estimator=estimator, faults=faults, overwrite=overwrite)


def estimate(
    logs: shared.Logs,
    vessel: shared.FittedVessel = None,
    model: shared.TrainedModel = None,
    window: Annotated[str | None, Option(metavar="T|all", help="Default: 20min, or what the model needs.")] = None,
    depth: shared.Depth = None,
    position: shared.Position = None,
    roll_damping: shared.RollDamping = None,
    heave: shared.Heave = None,
    pitch: shared.Pitch = None,
    roll: shared.Roll = None,
    angles: shared.Angles = None,
    speed: shared.LogSpeed = None,
    rate: shared.Rate = None,
    declination: shared.Declination = None,
    column: shared.Columns = None,
    scheduler: shared.Scheduler = None,
    as_json: shared.Json = False,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="X.csv|X.nc|X.html", help="Also write this. Repeatable.")
    ] = None,
    overwrite: shared.Overwrite = False,
    workdir: shared.Workdir = None,
) -> None:
    """Estimate the sea state from motion logs, with 90% intervals."""
    outputs = list(dict.fromkeys(output or ()))
    _check_outputs(outputs, logs, overwrite)
    start_kernels()

    from seastate_cli.terminal import Terminal
    from seastate_core.estimation.outcomes import Outcome, estimate_logs

    with Terminal() as terminal:
        estimator, results, faults = estimate_logs(
            logs, vessel=vessel, model=model, window=window, depth=depth, position=position, roll_damping=roll_damping,
            heave=heave, pitch=pitch, roll=roll, angles=angles, speed=speed, rate=rate, declination=declination,
            columns=column, spectra=any(path.suffix.lower() != ".csv" for path in outputs), scheduler=scheduler,
            workdir=workdir, observer=terminal,
        )  # fmt: skip
    outcome = Outcome(estimator, list(map(flags_with_options, results)), list(map(with_options, faults)))
    rows = [result.row() for result in outcome.results]
    if as_json:
        echo(json.dumps(rows, indent=2))
    else:
        show_estimates(rows)
    for fault in outcome.faults:
        echo(f"Error: {printable(fault)}", err=True)
    for path in outputs:
        _write(outcome, path, overwrite)
        echo(f"Wrote {printable(path)}", err=True)
    if outcome.faults:
        raise Exit(1)
