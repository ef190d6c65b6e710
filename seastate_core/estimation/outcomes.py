"""From the keywords of `estimate` to its results: every window goes to an estimator, on these cores or a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from seastate_core.compute.cluster import connect
from seastate_core.compute.parallel import threads
from seastate_core.compute.workers import Share, Sharing, alone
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


def _jobs(setup: Setup, log: LogLike, is_long: Callable[[], None] = lambda: None) -> Iterator[Any]:
    """A log's windows as the estimator's jobs, and then the text of any fault that ended them."""
    faults = []

    def until_fault() -> Iterator[Window]:
        try:
            windows = read_windows(log, setup.options, setup.window, moored=setup.estimator.vessel.moored)
            for count, window in enumerate(windows):
                if count == 2 * setup.estimator.shared_above:
                    is_long()
                yield window
        except InputError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"{error.filename or log}: {error.strerror or error}.")

    yield from setup.estimator.jobs(until_fault())
    yield from faults


def _estimate(estimator: Estimator, spectra: bool, job: Any, share: Share = alone) -> Sequence[Result | str]:
    try:
        return [job] if isinstance(job, str) else estimator.estimate(job, spectra=spectra, share=share)
    except InputError as error:
        return [str(error)]


def spare_cores() -> int:
    return min(threads() - 1, _MOST_WORKERS)


def as_logs(logs: LogLike | Sequence[LogLike]) -> Sequence[LogLike]:
    return [logs] if isinstance(logs, str) or not isinstance(logs, Sequence) else logs


def _work(estimator: Estimator, spectra: bool, item: Any) -> Any:
    """A whole job, or a task that a large one has shared out."""
    return item() if callable(item) else _estimate(estimator, spectra, item)


def _on_these_cores(setup: Setup, spectra: bool, logs: Iterable[LogLike]) -> Iterator[Sequence[Result | str]]:
    estimator = setup.estimator
    with Sharing(partial(_work, estimator, spectra), spare_cores()) as sharing:
        jobs = (job for log in logs for job in _jobs(setup, log, sharing.start))
        share = partial(sharing.map, queued=1)
        for is_large, group in groupby(
            jobs, lambda job: not isinstance(job, str) and len(job) > estimator.shared_above
        ):
            each = partial(map, partial(_estimate, estimator, spectra, share=share)) if is_large else sharing.map
            yield from each(group)


def estimate_log(setup: Setup, spectra: bool, log: LogLike) -> list[Result | str]:
    """The results and faults of one log, on one core. Its arguments and its outcome can be sent to another process."""
    return [each for job in _jobs(setup, log) for each in _estimate(setup.estimator, spectra, job)]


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
    logs = as_logs(logs)
    if scheduler:
        # A worker has a working folder of its own.
        logs = [log if isinstance(log, pd.DataFrame) else Path(log).absolute() for log in logs]
        with connect(scheduler, observer) as cluster:
            by_log = _counted(cluster.map(partial(estimate_log, setup, spectra), logs), len(logs), observer)
            found = [each for part in by_log for each in part]
    else:
        found = [each for part in _on_these_cores(setup, spectra, _counted(logs, len(logs), observer)) for each in part]
    faults = list(dict.fromkeys(each for each in found if isinstance(each, str)))
    if not (results := [each for each in found if isinstance(each, Result)]):
        raise several(faults or ["There are no logs to estimate from."])
    return Outcome(setup.estimator, results, faults)
