import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from seastate_cli import options as shared
from seastate_cli.process import start_kernels
from seastate_cli.text import flags_with_options, printable, with_options
from seastate_core.errors import InputError
from seastate_core.observer import Observer

if TYPE_CHECKING:
    from seastate_core.estimation.results.result import Result
    from seastate_core.live.watch import Ticks, Watch

# In seconds. A fast replay would otherwise spend its time drawing.
_REDRAW, _RELOAD = 2.0, 15.0


class _Notes(Observer):
    """Lines on stderr, until the panel shows the same."""

    quiet = False

    def note(self, text: str) -> None:
        if not self.quiet:
            echo(printable(with_options(text)), err=True)


def _tried(write: "Callable[[Result], None]", result: "Result", path: Path) -> None:
    """A full disk must not end the watch."""
    try:
        write(result)
    except (OSError, InputError) as error:
        print(printable(f"{path}: was not written: {getattr(error, 'strerror', None) or error}"), file=sys.stderr)  # noqa: T201


def _journalled(ticks: "Ticks", path: Path) -> "Ticks":
    from seastate_core.live.journal import Journal

    journal = Journal(path)
    for result in ticks:
        if result:
            _tried(journal.add, result, path)
        yield result


def _paged(ticks: "Ticks", live: "Watch", path: Path) -> "Ticks":
    from seastate_core.reports.forecast import write_forecast

    def write(result: "Result", refresh: float | None) -> None:
        _tried(lambda each: write_forecast(each, live.estimator.vessel, path, refresh=refresh), result, path)

    latest, drawn, due = None, None, 0.0
    try:
        for result in ticks:
            latest = result or latest
            yield result
            if latest and latest is not drawn and time.monotonic() >= due:
                write(latest, _RELOAD)
                drawn, due = latest, time.monotonic() + _RELOAD / 3
    finally:
        if latest:
            write(latest, None)


def _print_lines(ticks: "Ticks", as_json: bool) -> None:
    from seastate_cli.panel import result_line

    for result in filter(None, ticks):
        echo(json.dumps(result.row()) if as_json else result_line(result))


def _draw_panel(ticks: "Ticks", live: "Watch") -> None:
    from rich.live import Live

    from seastate_cli.panel import Display

    display, due = Display(live), 0.0
    with Live(display, auto_refresh=False) as screen:
        for result in ticks:
            if result:
                display.show(result, screen.console.height)
            if result or time.monotonic() >= due:
                screen.refresh()
                due = time.monotonic() + _REDRAW


def _check_outputs(source: str, output: Path | None, forecast: Path | None, overwrite: bool) -> None:
    from seastate_core.storage.outputs import check_free

    for path in filter(None, (output, forecast)):
        if path.resolve() == Path(source).resolve():
            raise InputError(f"{path}: is the source. Choose another name.")
    if forecast:
        if forecast.suffix.lower() != ".html":
            raise InputError(f"{forecast}: name the page X.html.")
        check_free(forecast, overwrite=overwrite)


def watch(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="udp://[HOST]:PORT, tcp://HOST:PORT, a serial port, a growing file, or -.")
    ],
    vessel: shared.FittedVessel = None,
    model: shared.TrainedModel = None,
    window: Annotated[str | None, Option(metavar="T", help="Default: 20min, or what the model needs.")] = None,
    every: Annotated[str, Option(metavar="T", help="Between estimates. The first takes five minutes.")] = "1min",
    replay: Annotated[
        float | None, Option(metavar="SPEED", help="Play a recorded log at this many times its pace. 0 is the fastest.")
    ] = None,
    baud: Annotated[int | None, Option(metavar="N", help="Of a serial port. Default: 115200.")] = None,
    header: Annotated[
        str | None, Option(metavar="TITLES", help="The columns of bare numbers, as in time_s,heave_up_m,roll_deg.")
    ] = None,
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
    as_json: Annotated[bool, Option("--json", help="Print an object a line instead of the panel.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="X.jsonl|X.csv", help="Also add each result to this file.")
    ] = None,
    forecast: Annotated[
        Path | None, Option(metavar="X.html", help="Keep a page of the motions to expect at each heading and speed.")
    ] = None,
    overwrite: shared.Overwrite = False,
    workdir: shared.Workdir = None,
) -> None:
    """Estimate the sea state live, from a motion sensor's stream."""
    _check_outputs(source, output, forecast, overwrite)
    notes, before = _Notes(), signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            start_kernels()
            from seastate_core.live.watch import watch as start

            with start(
                source, vessel=vessel, model=model, window=window, every=every, replay=replay, baud=baud,
                header=header, depth=depth, position=position, roll_damping=roll_damping, workdir=workdir,
                observer=notes, heave=heave, pitch=pitch, roll=roll, angles=angles, speed=speed, rate=rate,
                declination=declination, columns=column or (),
            ) as live:  # fmt: skip
                ticks: Ticks = (result and flags_with_options(result) for result in live.ticks)
                ticks = _journalled(ticks, output) if output else ticks
                ticks = _paged(ticks, live, forecast) if forecast else ticks
                notes.quiet = sys.stdout.isatty() and not as_json and os.environ.get("TERM") != "dumb"
                with closing(ticks):
                    if notes.quiet:
                        _draw_panel(ticks, live)
                    else:
                        _print_lines(ticks, as_json)
    except BrokenPipeError:
        # Python would try to flush stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        signal.signal(signal.SIGTERM, before)
