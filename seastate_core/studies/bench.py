"""A study's folder, in which datasets and models are made once and then found again."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from seastate_core.compute.cluster import connect
from seastate_core.compute.parallel import threads
from seastate_core.compute.workers import process_pool
from seastate_core.datasets.features import add_features
from seastate_core.datasets.writer import bytes_a_record
from seastate_core.errors import InputError
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.learning.devices import choose_device, use_threads
from seastate_core.learning.training.jobs import Job, run_jobs
from seastate_core.observer import SILENT, Observer
from seastate_core.settings import Settings
from seastate_core.simulation.dataset import simulate
from seastate_core.storage.outputs import require_room
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.sea import Sea

# A folder for models, and the jobs that train together to fill it.
Task = tuple[Path, Sequence[Job]]
# Room for a large network with its checkpoint, and for the mapped inputs of a training at full size.
_NETWORK_BYTES, _INPUT_BYTES = 5e6, 5e8


class Plan(Settings):
    """All that decides a study's results."""

    name: Literal["usv", "yukun"]
    quick: bool
    whole_records: bool
    search: int = Field(ge=0)
    seed: int = Field(ge=0, lt=2**63)


def _fit(seed: int, device: str, observer: Observer, task: Task, *, cores: int | None = None) -> Path:
    if cores:
        use_threads(cores)
    return run_jobs(task[1], task[0], seed=seed, device=choose_device(device), observer=observer)


@dataclass(frozen=True)
class Bench:
    plan: Plan
    folder: Path
    device: str
    scheduler: str | None
    observer: Observer

    def require_room(self, sea: Sea, records: int, *, series: bool, networks: int) -> None:
        """Refuse a study whose datasets and large networks, less what the folder has of them, do not fit its disk."""
        a_record = bytes_a_record(FeatureSet(list(KINDS), sea).variables) + series * 3 * 4 * sea.samples
        needed = records * a_record + networks * _NETWORK_BYTES + _INPUT_BYTES * (not self.plan.quick)
        held = sum(each.stat().st_size for each in self.folder.rglob("*") if each.is_file())
        require_room(self.folder, needed - held, "Free some, or name another disk with `output`.")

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
            # These networks are too small to keep several cores busy, so each core takes a task of its own. A worker
            # imports torch only with its first task, by when it leaves Ctrl-C to this process.
            with process_pool(workers, lambda: None) as pool:
                futures = [pool.submit(unseen, task, cores=threads() // workers) for task in tasks]
                try:
                    yield (future.result() for future in as_completed(futures))
                except BrokenExecutor:
                    raise InputError("A worker died. If memory is short, lower NUMBA_NUM_THREADS. Run again.") from None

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
