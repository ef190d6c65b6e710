"""Writing a dataset's arrays, chunk by chunk, from any number of threads and machines.

A chunk is plain float32, uncompressed since it is mostly noise, so its size tells whether it is whole. An array gets
its Zarr metadata only when all of its chunks are, so no reader can take a part for the whole.
"""

import math
import re
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import zarr
from zarr.codecs import BytesCodec
from zarr.errors import ZarrUserWarning

from seastate_core.compute.backend import CPU, GPU_THREADS
from seastate_core.compute.cluster import Cluster, connect
from seastate_core.compute.devices import Placed
from seastate_core.compute.parallel import run_spans, spans
from seastate_core.datasets.folders import Folder
from seastate_core.errors import InputError
from seastate_core.features.base import Coordinate, Variable
from seastate_core.observer import Observer
from seastate_core.storage.outputs import require_room
from seastate_kernels.jit import Array, source_digest

_SHARE = "Workers need a disk that they share with this machine, or a URL."
# A GPU, or a worker on a long job, takes a run of chunks at a time.
_LONGEST_RUN, _MOST_BYTES_A_RUN = 8, 128 << 20
_FEWEST_TASKS = 4000


def _bytes_a_record(variable: Variable) -> int:
    return 4 * math.prod(variable.sizes.values())


def bytes_a_record(variables: Mapping[str, Variable]) -> int:
    return sum(map(_bytes_a_record, variables.values()))


class Writer:
    """Arrays of so many `records` that are made together, in chunks of the same records."""

    def __init__(self, folder: Folder, records: int, variables: Mapping[str, Variable], chunk: int) -> None:
        self.folder, self.records, self.variables, self.chunk = folder, records, variables, min(chunk, records)
        self.chunk_bytes = self.chunk * bytes_a_record(variables)

    def missing(self) -> Array:
        """The indices of the chunks that some array lacks."""
        whole = np.zeros(-(-self.records // self.chunk), np.uint8)
        for name, variable in self.variables.items():
            pattern = re.compile(r"c\.(0|[1-9][0-9]*)" + r"\.0" * len(variable.sizes))
            for key, size in self.folder.sizes(name):
                if size == self.chunk * _bytes_a_record(variable) and (match := pattern.fullmatch(key)):
                    whole[int(match[1]) : int(match[1]) + 1] += 1
        return np.flatnonzero(whole < len(self.variables))

    def runs(self, chunks: Array, longest: int) -> Iterator[range]:
        """The records of `chunks`, in runs of at most so many consecutive chunks."""
        for run in np.split(chunks, np.flatnonzero(np.diff(chunks) > 1) + 1) if len(chunks) else []:
            stop = min((int(run[-1]) + 1) * self.chunk, self.records)
            yield from spans(int(run[0]) * self.chunk, stop, longest * self.chunk)

    def prepare(self) -> None:
        for name in self.variables:
            self.folder.make(name)

    def write(self, records: range, values: Mapping[str, Array]) -> None:
        """Write a run of whole chunks of each array."""
        for name, variable in self.variables.items():
            for first in range(0, len(records), self.chunk):
                chunk = np.ascontiguousarray(values[name][first : first + self.chunk], "<f4")
                if lacking := self.chunk - len(chunk):
                    chunk = np.concatenate([chunk, np.full((lacking, *chunk.shape[1:]), np.nan, "<f4")])
                key = f"{name}/c.{(records.start + first) // self.chunk}{'.0' * len(variable.sizes)}"
                try:
                    self.folder.write(key, chunk.data.cast("B"))
                except FileNotFoundError:
                    place = self.folder.location
                    raise InputError(f"{place}: is gone, or out of a worker's sight. {_SHARE}") from None


def _create(
    group: zarr.Group, folder: Folder, name: str, sizes: dict[str, int], about: Variable | Coordinate, **options: Any
) -> "zarr.Array[Any]":
    folder.make(name)
    _remove_litter(folder, name, "zarr.json")
    return group.create_array(
        name, shape=tuple(sizes.values()), dimension_names=tuple(sizes), config={"write_empty_chunks": True},
        attributes={"units": about.units, "long_name": about.long_name},
        chunk_key_encoding={"name": "default", "separator": "."}, **options,
    )  # fmt: skip


def _remove_litter(folder: Folder, name: str, *further: str) -> None:
    """Remove what Zarr left when it was killed."""
    for key in [key for key, _ in folder.sizes(name) if key.endswith(".partial") or key in further]:
        folder.remove(f"{name}/{key}".lstrip("/"))


def publish(writers: list[Writer], coordinates: Mapping[str, Coordinate], attributes: Mapping[str, Any]) -> None:
    """Describe the arrays, list them for xarray, and last set `attributes`. Each step replaces one file atomically."""
    folder = writers[0].folder
    if any(len(writer.missing()) for writer in writers):
        raise InputError(f"{folder.location}: lacks chunks that were written. {_SHARE}")
    _remove_litter(folder, "")
    group = zarr.open_group(folder.location, mode="a", zarr_format=3, use_consolidated=False)
    for name, coordinate in coordinates.items():
        values, chunk = coordinate.values, min(len(coordinate.values), 1 << 20)
        dtype = str if isinstance(values[0], str) else np.asarray(values[:1]).dtype
        array = _create(group, folder, name, {name: len(values)}, coordinate, chunks=(chunk,), dtype=dtype)
        for first in range(0, len(values), chunk):
            array[first : first + chunk] = np.asarray(values[first : first + chunk])
    plain = {"dtype": np.float32, "fill_value": np.nan, "serializer": BytesCodec(endian="little"), "compressors": None}
    for writer in writers:
        for name, variable in writer.variables.items():
            sizes, chunks = {"record": writer.records, **variable.sizes}, (writer.chunk, *variable.sizes.values())
            _create(group, folder, name, sizes, variable, chunks=chunks, **plain)
    with warnings.catch_warnings():
        # Zarr warns that the list is not yet in its standard, and of unfinished arrays; xarray, if the list is missing.
        warnings.simplefilter("ignore", ZarrUserWarning)
        zarr.consolidate_metadata(group.store_path)
    zarr.open_group(folder.location, mode="r+").update_attributes(dict(attributes))


class Job(NamedTuple):
    task: str
    work: Placed
    writer: Writer


def _on_worker(job: Job, version: str, records: range) -> tuple[int, list[str]]:
    if version != source_digest():
        raise InputError("A worker has another version of seastate, whose records may differ. Install the same one.")
    job.writer.write(records, job.work(records, fetch=True))
    return len(records), job.work.notes


def _finished_runs(job: Job, missing: Array, cluster: Cluster | None) -> Generator[tuple[int, list[str]], None, None]:
    _, work, writer = job
    longest = min(max(_MOST_BYTES_A_RUN // writer.chunk_bytes, 1), _LONGEST_RUN)
    if cluster:
        runs = writer.runs(missing, min(len(missing) // _FEWEST_TASKS + 1, longest))
        yield from cluster.map(partial(_on_worker, job, source_digest()), runs)
        return
    on_cpu = work.backend(range(writer.records)) is CPU
    runs, workers = writer.runs(missing, 1 if on_cpu else longest), None if on_cpu else GPU_THREADS
    for records in run_spans(partial(work, fetch=True), writer.write, runs, workers):
        yield len(records), work.notes


def _run(job: Job, missing: Array, cluster: Cluster | None, observer: Observer) -> None:
    total, shown = job.writer.records, set[str]()
    done = total - sum(map(len, job.writer.runs(missing, len(missing))))
    if done:
        observer.note(f"Resuming with {done:,} of {total:,} records done")
    job.writer.prepare()
    observer.progress(job.task, done, total)
    with closing(_finished_runs(job, missing, cluster)) as runs:
        for count, notes in runs:
            done += count
            observer.progress(job.task, done, total)
            for note in set(notes) - shown:
                shown.add(note)
                observer.note(note)


def fill(jobs: Sequence[Job], *, name: Path | str, mend: str, scheduler: str | None, observer: Observer) -> None:
    """Write what the `jobs` have not yet written. If the disk of the path `name` is too small, give a `mend`."""
    left = [(job, missing) for job in jobs if len(missing := job.writer.missing())]
    if isinstance(name, Path):
        require_room(name, sum(len(missing) * job.writer.chunk_bytes for job, missing in left), mend)
    with connect(scheduler, observer) if scheduler else nullcontext() as cluster:
        for job, missing in left:
            _run(job, missing, cluster, observer)
