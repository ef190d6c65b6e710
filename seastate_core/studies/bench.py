"""A study's folder, in which datasets and models are made once and then found again."""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from seastate_core.cluster import connect
from seastate_core.datasets.features import add_features
from seastate_core.learning.devices import choose_device, use_threads
from seastate_core.learning.jobs import Job, run_jobs
from seastate_core.observer import SILENT, Observer
from seastate_core.parallel import threads
from seastate_core.settings import Settings
from seastate_core.simulation.dataset import simulate
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.sea import Sea

# A folder for models, and the jobs that train together to fill it.
Task = tuple[Path, Sequence[Job]]


class Plan(Settings):
    """All that decides a study's results."""

    name: Literal["usv", "yukun"]
    quick: bool
    whole_records: bool
    search: int = Field(ge=0)
    seed: int


def _fit(seed: int, device: str, observer: Observer, task: Task) -> Path:
    return run_jobs(task[1], task[0], seed=seed, device=choose_device(device), observer=observer)


def _start_worker(cores: int, parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    use_threads(cores)
    # A worker that outlived a killed study would keep its models locked against the next run.
    threading.Thread(target=end_with_parent, daemon=True).start()


@dataclass(frozen=True)
class Bench:
    plan: Plan
    folder: Path
    device: str
    scheduler: str | None
    observer: Observer

    def dataset(self, name: str, vessel: Vessel, sea: Sea, n: int, *, series: bool) -> Path:
        path = self.folder / f"{name}.zarr"
        if not path.exists():
            simulate(
                vessel,
                n,
                sea=sea,
                seed=self.plan.seed,
                series=series,
                output=path,
                device=self.device,
                observer=self.observer,
            )
        add_features(path, kinds=["cross"], device=self.device)
        return path

    @contextmanager
    def _finished(self, tasks: Sequence[Task]) -> Iterator[Iterator[Path]]:
        workers, unseen = min(threads(), len(tasks)), partial(_fit, self.plan.seed, self.device, SILENT)
        if self.scheduler:
            with connect(self.scheduler, self.observer) as cluster:
                yield cluster.map(unseen, tasks)
        elif workers < 2 or self.plan.quick or choose_device(self.device).type == "cuda":
            yield map(partial(_fit, self.plan.seed, self.device, self.observer), tasks)
        else:
            from loky import ProcessPoolExecutor

            # These networks are too small to keep several cores busy, so each core takes a task of its own.
            pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(threads() // workers, os.getpid()))
            try:
                yield (future.result() for future in as_completed([pool.submit(unseen, task) for task in tasks]))
            finally:
                pool.shutdown(kill_workers=True)

    def train(self, groups: Mapping[str, Sequence[Job]]) -> dict[str, Path]:
        """The folder of each group of jobs. Those that are not there yet are trained, starting in this order."""
        folders = {name: self.folder / "models" / name for name in groups}
        if tasks := [(folders[name], jobs) for name, jobs in groups.items() if not folders[name].exists()]:
            self.observer.note(f"Training {', '.join(folder.name for folder, _ in tasks)}")
            self.observer.progress("The study", 0, len(tasks))
            with self._finished(tasks) as finished:
                for done, folder in enumerate(finished, 1):
                    self.observer.note(f"Trained {folder.name}, {done} of {len(tasks)}")
                    self.observer.progress("The study", done, len(tasks))
        return folders
