import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from seastate_cli.options import Json, Overwrite, Workdir
from seastate_cli.text import printable
from seastate_core.errors import InputError
from seastate_core.quantities import ESTIMATES, QUANTITIES

_DECIMALS = {"m": 2, "s": 1, "degree": 0}


def _cell(row: dict[str, Any], name: str) -> str:
    decimals = _DECIMALS[QUANTITIES[name].units]
    if row[name] is None:
        return "–"
    interval = (
        "" if row[f"{name}_low"] is None else f"\n{row[f'{name}_low']:.{decimals}f}–{row[f'{name}_high']:.{decimals}f}"
    )
    return f"{row[name]:.{decimals}f}{interval}"


def show_estimates(rows: list[dict[str, Any]]) -> None:
    """A table with each 90% interval under its value, and the flags as numbered notes."""
    from seastate_cli.terminal import show_table

    names = [name for name in ESTIMATES if any(row[name] is not None for row in rows)] or ["hs"]
    numbers = {flag: number for number, flag in enumerate(dict.fromkeys(f for row in rows for f in row["flags"]), 1)}
    titles = [f"{name.replace('_', ' ')}\n{QUANTITIES[name].units}" for name in names]
    table = [["window", *titles, *(["flags"] if numbers else [])]]
    for row in rows:
        span = row["start"] if isinstance(row["start"], str) else f"{row['start']:.0f}–{row['end']:.0f} s"
        flags = [" ".join(f"[{numbers[flag]}]" for flag in row["flags"])] if numbers else []
        table.append([f"{printable(Path(row['file']).name)}\n{span}", *(_cell(row, name) for name in names), *flags])
    show_table(table)
    for flag, number in numbers.items():
        echo(f"[{number}] {printable(flag)}")


def estimate(
    logs: Annotated[list[Path], Argument(metavar="LOG...", help="CSV files with columns such as time_s, heave_up_m.")],
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="A trained model. Default: the newest in the work folder."),
    ] = None,
    window: Annotated[str | None, Option(metavar="T|all", help="Default: 20min, or what the model needs.")] = None,
    heave: Annotated[str | None, Option(metavar="up|down", help="Which way heave is positive.")] = None,
    pitch: Annotated[str | None, Option(metavar="bow-up|bow-down", help="Default: bow-up. ROS has bow-down.")] = None,
    angles: Annotated[str | None, Option(metavar="deg|rad", help="The unit of angles that name none.")] = None,
    speed: Annotated[str | None, Option(metavar="U", help="As in 2.5 (m/s) or 5kn, in place of a column.")] = None,
    rate: Annotated[float | None, Option(metavar="HZ", help="Samples a second, in place of a time column.")] = None,
    as_json: Json = False,
    output: Annotated[Path | None, Option("--output", "-o", metavar="X.csv", help="Also write the results.")] = None,
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Estimate the sea state from motion logs, with 90% intervals."""
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: results are written as CSV. Name the file X.csv, or use --json.")
    if output and output.resolve() in {log.resolve() for log in logs}:
        raise InputError(f"{output}: is one of the logs. Choose another name.")

    import seastate_core as core
    from seastate_cli.terminal import Terminal
    from seastate_core.estimation.results import as_rows, write_csv
    from seastate_core.outputs import check_free

    if output:
        check_free(output, overwrite=overwrite)
    with Terminal() as terminal:
        result = core.estimate(
            logs, model=model, window=window, heave=heave, pitch=pitch, angles=angles, speed=speed, rate=rate,
            workdir=workdir, observer=terminal,
        )  # fmt: skip
        if output:
            write_csv(result, output, overwrite=overwrite)
            terminal.note(f"Wrote {output}")
    if as_json:
        echo(json.dumps(as_rows(result), indent=2))
    else:
        show_estimates(as_rows(result))
