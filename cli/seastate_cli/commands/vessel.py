import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer, echo

import seastate_core as core
from seastate_cli import options as shared
from seastate_cli.options import VESSEL_HELP, Depth, Json, Overwrite, Position, Report, RollDamping, Speed, Workdir
from seastate_cli.process import start_kernels
from seastate_cli.text import printable
from seastate_core.quantities import QUANTITIES, parse_speed

app = Typer(help="Describe, inspect, solve and calibrate a vessel.", no_args_is_help=True, rich_markup_mode=None)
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
    hulls: Annotated[int | None, Option(metavar="N", help="2 for a catamaran, whose --breadth spans both.")] = None,
    hull_breadth: Annotated[float | None, Option(metavar="M", help="Of one of a catamaran's hulls.")] = None,
    raos: Annotated[
        Path | None, Option(metavar="FILE", help="A solver's RAOs. With them, the rest is optional.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a commented vessel file."""

    given = {"length": length, "breadth": breadth, "draught": draught, "mass": mass, "gm": gm, "raos": raos}
    given |= {"block_coefficient": block_coefficient, "roll_period": roll_period}
    given |= {"hulls": hulls, "hull_breadth": hull_breadth}
    echo(printable(core.new_vessel(path, overwrite=overwrite, **given)))  # type: ignore[arg-type]
    if not any(given.values()):
        echo("It holds an example's numbers. Replace them with your vessel's.", err=True)


@app.command()
def show(
    vessel: Vessel,
    roll_damping: RollDamping = None,
    report: Report = None,
    table: Annotated[Path | None, Option(metavar="X.csv", help="Also write its RAOs as they were understood.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Show particulars, periods, responses and limits."""
    start_kernels()
    from seastate_core.vessels.summary import summarise

    loaded = core.load_vessel(vessel, roll_damping=roll_damping)
    summary = summarise(loaded)
    if table:
        core.write_table(loaded, table, overwrite=overwrite)
        echo(f"Wrote {printable(table)}", err=True)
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
    position: Position = None,
    roll_damping: RollDamping = None,
    as_json: Json = False,
) -> None:
    """Give each motion's amplitude and phase in one wave."""
    start_kernels()
    import numpy as np

    from seastate_core.vessels.responses.raos import in_waves

    motions = in_waves(
        core.load_vessel(vessel, roll_damping=roll_damping, position=position), omega=np.array(omega),
        wave_heading=np.array(wave_heading), speed=parse_speed(speed or "0"), depth=depth,
    )  # fmt: skip
    polar = {name: (abs(complex(each)), float(np.angle(complex(each), deg=True))) for name, each in motions.items()}
    if as_json:
        echo(json.dumps({name: {"amplitude": size, "phase": phase} for name, (size, phase) in polar.items()}, indent=2))
        return
    from seastate_cli.terminal import show_table

    # What is left of a motion that symmetry cancels is rounding, and has no phase.
    rows = [
        [name, f"{round(size, 12):.4g} {QUANTITIES[name].units}/m", f"{phase:.1f}" if round(size, 12) else ""]
        for name, (size, phase) in polar.items()
    ]
    show_table([["Motion", "Amplitude", "Phase lead, degrees"], *rows])


@app.command()
def motions(
    vessel: Vessel,
    hs: Annotated[float, Option(metavar="M", help="Significant wave height.")],
    tp: Annotated[float | None, Option(metavar="S", help="Peak period.")] = None,
    t1: Annotated[float | None, Option(metavar="S", help="Mean period, instead of --tp.")] = None,
    wave_heading: Annotated[
        list[float] | None, Option(metavar="DEG", help="180 is head seas. Repeatable. Default: 0 to 180.")
    ] = None,
    speed: Speed = None,
    gamma: Annotated[float, Option(metavar="G", help="JONSWAP peakedness; 1 is Pierson-Moskowitz.")] = 3.3,
    spreading: Annotated[float, Option(metavar="S", help="The s of cos^2s(angle/2); inf is long-crested.")] = 10,
    depth: Depth = None,
    position: Position = None,
    roll_damping: RollDamping = None,
    as_json: Json = False,
) -> None:
    """Give the RMS motions to expect in a sea."""
    start_kernels()
    import numpy as np

    from seastate_cli.terminal import show_table
    from seastate_core.seakeeping.expected import WAVE_HEADINGS, in_sea
    from seastate_core.seakeeping.motions import RMS

    headings = np.array(wave_heading or WAVE_HEADINGS, float)
    found = in_sea(
        core.load_vessel(vessel, roll_damping=roll_damping, position=position), headings, hs=hs, tp=tp, t1=t1,
        speed=parse_speed(speed or 0), gamma=gamma, spreading=spreading, depth=depth,
    )  # fmt: skip
    rows = np.column_stack([headings, *found.values()]).tolist()
    if as_json:
        echo(json.dumps([dict(zip(["wave_heading", *found], row, strict=True)) for row in rows], indent=2))
    else:
        titles = ["wave heading\ndegree", *(f"{name}\nRMS, {RMS[name].units}" for name in found)]
        show_table([titles, *([f"{heading:g}", *(f"{size:.3f}" for size in rest)] for heading, *rest in rows)])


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
    from seastate_cli.terminal import Terminal

    with Terminal() as terminal:
        path = core.solve(
            vessel, mesh=mesh, depth=depth, output=output, overwrite=overwrite, workdir=workdir, observer=terminal
        )
    echo(printable(path))


@app.command()
def calibrate(
    vessel: Vessel,
    logs: shared.Logs,
    output: Annotated[Path, Option("--output", "-o", metavar="NEW.toml", help="Its table goes beside it.")],
    window: Annotated[str | None, Option(metavar="T", help="Default: 20min.")] = None,
    depth: Depth = None,
    position: Position = None,
    roll_damping: RollDamping = None,
    heave: shared.Heave = None,
    pitch: shared.Pitch = None,
    roll: shared.Roll = None,
    angles: shared.Angles = None,
    speed: shared.LogSpeed = None,
    rate: shared.Rate = None,
    declination: shared.Declination = None,
    column: shared.Columns = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn the responses, roll period and sensor from logs.

    Logs with turns teach the most. The path that it prints serves as a vessel in every command.
    """
    start_kernels()
    from seastate_cli.terminal import Terminal

    with Terminal() as terminal:
        path = core.calibrate(
            vessel, logs, output=output, overwrite=overwrite, window=window, depth=depth, position=position,
            roll_damping=roll_damping, heave=heave, pitch=pitch, roll=roll, angles=angles, speed=speed, rate=rate,
            declination=declination, columns=column or (), observer=terminal,
        )  # fmt: skip
    echo(printable(path))
