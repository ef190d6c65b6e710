from typing import Any

from typer import echo

import seastate_core as core
from seastate_cli.commands.estimate import show_estimates
from seastate_cli.options import Workdir
from seastate_cli.process import keep_freed_memory
from seastate_cli.text import flags_with_options, printable

_RECORDS, _EPOCHS, _MINUTES = 20_000, 25, 0.75
_SEA: dict[str, Any] = {"hs": 1.5, "tp": 7.0, "wave_heading": 140.0, "speed": 1.0}


def demo(workdir: Workdir = None) -> None:
    """Simulate, train, evaluate and estimate, in a minute."""
    from seastate_cli.terminal import Terminal, show_table
    from seastate_core.estimation.outcomes import estimate_logs
    from seastate_core.reports.evaluation import score_table, write_report
    from seastate_core.storage.outputs import fresh_path

    folder = fresh_path(workdir, "demo", "")
    log, report = folder / "voyage.csv", folder / "report.html"
    keep_freed_memory()
    with Terminal() as terminal:
        terminal.note("1/4 Simulating a 2 m boat in open seas. The first run also compiles the kernels.")
        dataset = core.simulate(
            "usv", _RECORDS, sea="open", series=False, output=folder / "usv.zarr", observer=terminal
        )
        terminal.note("2/4 Training the spectral network")
        model = core.train(
            dataset, epochs=_EPOCHS, max_minutes=_MINUTES, output=folder / "usv.model", observer=terminal
        )
        terminal.note("3/4 Evaluating it")
        evaluation = core.evaluate(model, observer=terminal)
        write_report(evaluation, report, overwrite=False)
        terminal.note("4/4 Estimating the sea state from a new, simulated log")
        core.simulate_log("usv", sea="open", output=log, duration=2400, **_SEA)
        results = estimate_logs(log, model=model).results
    echo()
    show_table(score_table(evaluation))
    echo(
        "\nThe log's true sea has hs {hs:g} m, tp {tp:g} s and wave heading {wave_heading:g} degrees.\n".format(**_SEA)
    )
    show_estimates([flags_with_options(result).row() for result in results])
    echo(f"\nOpen the report: {printable(report)}")
