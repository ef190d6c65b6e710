"""From the keywords of `estimate` to its results: every window goes to an estimator, on these cores or a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from seastate_core.compute.cluster import connect
from seastate_core.compute.parallel import threads
from seastate_core.compute.workers import shared_map
from seastate_core.errors import InputError, several
from seastate_core.estimation.results.result import Estimator, Result
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows
from seastate_core.logs.windows.window import Window
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import SHORTEST_WINDOW, parse_duration, parse_speed
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.vessel import Vessel, load_vessel

LogLike = PathLike | pd.DataFrame
Item = TypeVar("Item")
# One process reads the windows, and cannot feed more than these.
_MOST_WORKERS = 5


class Setup(NamedTuple):
    """`options` include the vessel file's. `window` is in seconds, and infinite for a whole log."""

    estimator: Estimator
    options: LogOptions
    window: float


def make_estimator(
    *,
    vessel: Vessel | PathLike | None = None,
    model: PathLike | None = None,
    depth: float | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Estimator:
    """The physics fit for a `vessel`, or a trained `model`: by default the newest in the work folder."""
    if vessel is not None and model is not None:
        raise InputError("Give `vessel` for the physics fit or `model` for a trained model, not both.")
    if vessel is not None:
        from seastate_core.estimation.fit.estimator import PhysicsFit

        return PhysicsFit(load_vessel(vessel, roll_damping=roll_damping, position=position), depth)
    if (depth, position, roll_damping) != (None, None, None):
        raise InputError("`depth`, `position` and `roll_damping` go with `vessel`. A model has those of its training.")
    from seastate_core.estimation.trained.estimator import Trained

    if model is not None and Path(model).is_file():
        from seastate_core.learning.models.exported import Exported

        return Trained(Exported(Path(model)))
    from seastate_core.learning.models.model import find_model

    try:
        return Trained(find_model(model, workdir, observer))
    except InputError as error:
        if model is not None:
            raise
        raise InputError(f"{error} Or pass `vessel`, which needs no model.") from None


def set_up(*, window: float | str | None = None, speed: float | str | None = None, **keywords: Any) -> Setup:
    """The other `keywords` are those of `LogOptions` and of `make_estimator`."""
    log = {name: keywords.pop(name) for name in LogOptions.model_fields if name in keywords}
    options = LogOptions.parse(log | {"speed": None if speed is None else parse_speed(speed)}, "Options")
    seconds = None if window is None else inf if str(window).lower() == "all" else parse_duration(window)
    if seconds is not None and not seconds >= SHORTEST_WINDOW:
        raise InputError(f'A window of {seconds:g} s is too short. Give five minutes or more, as in `window="20min"`.')
    estimator = make_estimator(**keywords)
    return Setup(estimator, options.over(estimator.vessel.log), seconds or estimator.window)


class Outcome(NamedTuple):
    """The results of the windows that could be read, and a message for each log that could not be read to its end."""

    estimator: Estimator
    results: list[Result]
    faults: list[str]


def _read(setup: Setup, log: LogLike) -> Iterator[Window | str]:
    """A log's windows, and then any fault that ended them."""
    try:
        yield from read_windows(log, setup.options, setup.window, moored=setup.estimator.vessel.moored)
    except InputError as error:
        yield str(error)
    except OSError as error:
        yield f"{error.filename or log}: {error.strerror or error}."


def _estimate(estimator: Estimator, spectra: bool, window: Window | str) -> Sequence[Result | str]:
    try:
        return [window] if isinstance(window, str) else estimator.estimate([window], spectra=spectra)
    except InputError as error:
        return [str(error)]


def estimate_log(setup: Setup, spectra: bool, log: LogLike) -> list[Result | str]:
    """The results and faults of one log, on one core. Its arguments and its outcome can be sent to another process."""
    return [each for window in _read(setup, log) for each in _estimate(setup.estimator, spectra, window)]


def _counted(logs: Iterable[Item], total: int, observer: Observer) -> Iterator[Item]:
    for done, log in enumerate(logs, 1):
        yield log
        observer.progress("Estimating", done, total)


def estimate_logs(
    logs: LogLike | Sequence[LogLike], *, spectra: bool = False, scheduler: str | None = None,
    observer: Observer = SILENT, **keywords: Any,
) -> Outcome:  # fmt: skip
    """What `estimate` gives, as objects. It raises only if none of the logs gives a result."""
    setup = set_up(observer=observer, **keywords)
    logs = [logs] if isinstance(logs, str) or not isinstance(logs, Sequence) else logs
    if scheduler:
        # A worker has a working folder of its own.
        logs = [log if isinstance(log, pd.DataFrame) else Path(log).absolute() for log in logs]
        with connect(scheduler, observer) as cluster:
            by_log = _counted(cluster.map(partial(estimate_log, setup, spectra), logs), len(logs), observer)
            found = [each for part in by_log for each in part]
    else:
        windows = (window for log in _counted(logs, len(logs), observer) for window in _read(setup, log))
        by_window = shared_map(partial(_estimate, setup.estimator, spectra), windows, min(threads() - 1, _MOST_WORKERS))
        found = [each for part in by_window for each in part]
    faults = list(dict.fromkeys(each for each in found if isinstance(each, str)))
    if not (results := [each for each in found if isinstance(each, Result)]):
        raise several(faults or ["There are no logs to estimate from."])
    return Outcome(setup.estimator, results, faults)
