import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

from seastate_cli.options import VESSEL_HELP, Depth, Json, Overwrite, Report, RollDamping, Speed, Workdir
from seastate_cli.text import printable
from seastate_core.quantities import parse_speed

app = Typer(help="Describe, inspect and solve a vessel.", no_args_is_help=True, rich_markup_mode=None)
Vessel = Annotated[str, Argument(metavar="V", help=VESSEL_HELP)]
Metres = Annotated[float | None, Option(metavar="M")]
_BARS, _BAR_COUNT = " ▁▂▃▄▅▆▇█", 50


@app.command()
def new(
    path: Annotated[Path, Argument(metavar="FILE", help="Where to write.")] = Path("vessel.toml"),
    length: Metres = None,
    breadth: Metres = None,
    draught: Metres = None,
    mass: Annotated[float | None, Option(metavar="KG")] = None,
    block_coefficient: Annotated[float | None, Option(metavar="CB", help="Instead of --mass.")] = None,
    roll_period: Annotated[float | None, Option(metavar="S")] = None,
    gm: Annotated[float | None, Option(metavar="M", help="Instead of --roll-period.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a commented vessel file."""
    from seastate_core import new_vessel

    given = {"length": length, "breadth": breadth, "draught": draught, "mass": mass, "gm": gm}
    given |= {"block_coefficient": block_coefficient, "roll_period": roll_period}
    particulars = {key: value for key, value in given.items() if value is not None}
    echo(printable(new_vessel(path, overwrite=overwrite, **particulars)))
    if not particulars:
        echo("It holds an example's numbers. Replace them with your vessel's.", err=True)


@app.command()
def show(vessel: Vessel, roll_damping: RollDamping = None, report: Report = None, overwrite: Overwrite = False) -> None:
    """Show particulars, periods, responses and limits."""
    from seastate_core import load_vessel
    from seastate_core.quantities import QUANTITIES
    from seastate_core.vessels.summary import summarise

    summary = summarise(load_vessel(vessel, roll_damping=roll_damping))
    if report:
        from seastate_core.reports.vessel import write_report

        write_report(summary, report, overwrite=overwrite)
        echo(f"Wrote {printable(report)}", err=True)
    echo(printable(summary.name))
    for title, rows in summary.sections.items():
        echo(f"\n{title}")
        for key, value in rows.items():
            echo(f"  {key:<{max(map(len, rows))}}  {printable(value)}")
    echo(f"\nResponses from 0 to {summary.omega[-1]:.3g} rad/s, at the heading where each is largest")
    for motion, curves in summary.curves.items():
        sizes = abs(curves).max(axis=0).reshape(_BAR_COUNT, -1).max(axis=1)
        bars = "".join(_BARS[round(8 * size / (sizes.max() or 1))] for size in sizes)
        echo(f"  {motion:<5}  {bars}  up to {sizes.max():.3g} {QUANTITIES[motion].units}/m")
    echo("\nWhere the theory holds")
    for limit in summary.limits:
        echo(f"  {limit}")


@app.command()
def response(
    vessel: Vessel,
    omega: Annotated[float, Option(metavar="W", help="The wave's own frequency, in rad/s.")],
    wave_heading: Annotated[float, Option(metavar="DEG", help="180 is head seas, 90 from starboard.")],
    speed: Speed = None,
    depth: Depth = None,
    roll_damping: RollDamping = None,
    as_json: Json = False,
) -> None:
    """Give each motion's amplitude and phase in one wave."""
    import numpy as np

    import seastate_core as core
    from seastate_cli.terminal import show_table

    loaded, metres_a_second = core.load_vessel(vessel, roll_damping=roll_damping), parse_speed(speed or "0")
    motions = core.response(loaded, omega=omega, wave_heading=wave_heading, speed=metres_a_second, depth=depth)
    polar = {
        name: (float(np.abs(each.values)), float(np.angle(each.values, deg=True))) for name, each in motions.items()
    }
    if as_json:
        echo(json.dumps({name: {"amplitude": size, "phase": phase} for name, (size, phase) in polar.items()}, indent=2))
    else:
        rows = [
            [str(name), f"{size:.4g} {motions[name].units}", f"{phase:.1f}"] for name, (size, phase) in polar.items()
        ]
        show_table([["Motion", "Amplitude", "Phase lead, degrees"], *rows])


@app.command()
def solve(
    vessel: Vessel,
    mesh: Annotated[
        Path | None, Option(metavar="FILE", help="The hull. Default: a stand-in from its dimensions.")
    ] = None,
    depth: Depth = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="X.csv", help="Write the table alone.")] = None,
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Compute a table of responses with Capytaine.

    The path that it prints serves as a vessel in every command.
    """
    import seastate_core as core
    from seastate_cli.terminal import Terminal

    with Terminal() as terminal:
        path = core.solve(
            vessel, mesh=mesh, depth=depth, output=output, overwrite=overwrite, workdir=workdir, observer=terminal
        )
    echo(printable(path))
