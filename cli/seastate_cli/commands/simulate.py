from typing import Annotated

from typer import Option, echo

import seastate_core as core
from seastate_cli.options import VESSEL_HELP, Depth, Device, Overwrite, RollDamping, Scheduler, Seed, Speed, Workdir
from seastate_cli.process import start_kernels
from seastate_cli.text import printable
from seastate_core.errors import InputError
from seastate_core.quantities import QUANTITIES

_PINS = ("hs", "tp", "t1", "wave_heading", "gamma", "spreading", "speed", "depth", "duration", "rate")


def simulate(
    vessel: Annotated[str, Option(metavar="V", help=VESSEL_HELP)],
    n: Annotated[int | None, Option("-n", metavar="N", help="Records in the dataset.")] = None,
    sea: Annotated[
        str | None,
        Option(
            metavar="S",
            help="usv-paper, yukun-paper, open, torsethaugen, ochi-hubble, a sea file or a file of spectra. "
            "Default: the vessel's paper, else open.",
        ),
    ] = None,
    seed: Seed = None,
    no_series: Annotated[bool, Option("--no-series", help="Keep only labels and features.")] = False,
    hs: Annotated[float | None, Option(metavar="M", help="Significant wave height.")] = None,
    tp: Annotated[float | None, Option(metavar="S", help="Peak period.")] = None,
    t1: Annotated[float | None, Option(metavar="S", help="Mean period, instead of --tp.")] = None,
    wave_heading: Annotated[float | None, Option(metavar="DEG", help="180 is head seas, 90 from starboard.")] = None,
    gamma: Annotated[float | None, Option(metavar="G", help="JONSWAP peakedness; 1 is Pierson-Moskowitz.")] = None,
    spreading: Annotated[float | None, Option(metavar="S", help="The s of cos^2s(angle/2) spreading.")] = None,
    speed: Speed = None,
    depth: Depth = None,
    roll_damping: RollDamping = None,
    motions: Annotated[
        str, Option(metavar="LIST", help="Any of the six. Default: heave,roll,pitch.", show_default=False)
    ] = "",
    heading: Annotated[float, Option(metavar="DEG", help="The compass heading in a CSV log.")] = 0.0,
    duration: Annotated[str | None, Option(metavar="T", help="Of a record, as in 20min or 3h.")] = None,
    rate: Annotated[float | None, Option(metavar="HZ", help="Samples a second. Default for a CSV log: 10.")] = None,
    no_perturb: Annotated[bool, Option("--no-perturb", help="Keep the response exact in open seas.")] = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="X.zarr|X.csv", help="Where to write. A dataset may go to a URL.")
    ] = None,
    overwrite: Overwrite = False,
    workdir: Workdir = None,
) -> None:
    """Simulate a dataset of motions (-n), or one log (-o X.csv).

    The sea gives a range for each quantity. An option such as --hs pins it. After a break, the same command
    carries on.
    """
    as_log = output is not None and output.lower().endswith(".csv")
    if as_log and (n not in (None, 1) or no_series):
        raise InputError("A CSV log is one record's series. Drop -n and --no-series, or write to X.zarr.")
    if as_log and (scheduler or device not in ("auto", "cpu") or "://" in str(output)):
        raise InputError("A CSV log is made on this CPU and disk. Drop --device and --scheduler, and give a path.")
    if not as_log and n is None:
        raise InputError("Give -n for a dataset, or -o X.csv for one log.")
    pins = {name: value for name, value in locals().items() if name in _PINS and value is not None}
    start_kernels()
    from seastate_cli.terminal import Terminal

    loaded = core.load_vessel(vessel, roll_damping=roll_damping)
    with Terminal() as terminal:
        if as_log:
            truth = core.simulate_log(
                loaded, sea=sea, seed=seed, motions=motions, heading=heading, output=output, overwrite=overwrite, **pins
            ).attrs
            names = ("hs", "tp", "t1", "wave_heading", "speed")
            state = ", ".join(f"{name} {truth[name]:.4g} {QUANTITIES[name].units}" for name in names)
            terminal.note(f"Simulated {state}, seed {truth['seed']}")
        else:
            assert n is not None
            seas = core.load_sea(sea, loaded).replace(**pins, **({"perturb_response": False} if no_perturb else {}))
            written = core.simulate(
                loaded, n, sea=seas, seed=seed, motions=motions, series=not no_series, device=device,
                scheduler=scheduler, output=output, overwrite=overwrite, workdir=workdir, observer=terminal,
            )  # fmt: skip
            output = str(written)
    echo(printable(output))
