"""Opening a dataset and reading its records."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from seastate_core.backend import CPU, Backend
from seastate_core.datasets.folders import Disk, Folder, Url, as_path, is_url
from seastate_core.datasets.source import Source
from seastate_core.errors import InputError
from seastate_core.features.base import Features, Motions
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike, newest_first, work_folder
from seastate_core.parallel import run_chunks, spans
from seastate_core.quantities import MOTIONS
from seastate_core.settings import check_format
from seastate_kernels.jit import Array

FORMAT_VERSION = 1
# Every dataset has this file, and adding features leaves its date alone.
MARKER = "hs/zarr.json"
LABEL_CHUNK = 16384
MOST_IN_MEMORY = 1 << 30


def _roomy(shape: tuple[int, ...]) -> Array:
    """An empty array. A large one is mapped from a temporary file, so that it may outgrow the memory."""
    needed = 4 * math.prod(shape)
    if needed <= MOST_IN_MEMORY:
        return np.empty(shape, np.float32)
    if needed > shutil.disk_usage(folder := tempfile.gettempdir()).free:
        raise InputError(f"{folder}: has no room for {needed / 1e9:,.1f} GB of inputs. Set TMPDIR to a larger disk.")
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, np.float32, "w+", shape=shape))


class Dataset:
    """A complete dataset. `location` is its path or URL. `path` names it, but does not open one at a URL."""

    def __init__(self, path: PathLike) -> None:
        self.folder: Folder = Url(str(path)) if is_url(path) else Disk(as_path(path))
        self.location = self.folder.location if is_url(path) else as_path(path)
        self.path = Path(self.location)
        self._array, self._extent = cache(self._open), lru_cache(maxsize=4)(self._read_extent)
        if not self.folder.exists():
            raise InputError(f"{path}: no such dataset. Make one with `seastate simulate`.")
        try:
            self._group = zarr.open_group(self.folder.location, mode="r")
            attributes: dict[str, Any] = dict(self._group.attrs)
            version = attributes["format_version"]
        except (KeyError, OSError, ValueError):
            raise InputError(f"{path}: not a whole seastate dataset. Make one with `seastate simulate`.") from None
        check_format(version, FORMAT_VERSION, path)
        if not attributes.get("complete"):
            raise InputError(f"{path}: was not finished. Run `seastate simulate` again.")
        self.source = Source.parse({key: attributes.get(key) for key in Source.model_fields}, path)
        self.stored: dict[str, dict[str, Any]] = attributes["features"]
        self.size = self._array("hs").shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.folder.location,)

    @cached_property
    def has_series(self) -> bool:
        return "time" in self._group

    @property
    def series_chunk(self) -> int:
        return self._array(self.source.motions[0]).chunks[0]

    def holds(self, features: Features) -> bool:
        return features.model_dump(mode="json") in self.stored.values()

    def require(self, motions: Sequence[str]) -> None:
        if missing := [motion for motion in motions if motion not in self.source.motions]:
            raise InputError(f"{self.path}: has no {', '.join(missing)}, only {', '.join(self.source.motions)}.")

    def require_series(self) -> None:
        if not self.has_series:
            raise InputError(f"{self.path}: has no series, which this needs. Simulate without --no-series.")

    def _open(self, name: str) -> "zarr.Array[Any]":
        array = self._group[name]
        assert isinstance(array, zarr.Array)
        return array

    def read(self, name: str, records: range | None = None) -> Array:
        records = range(self.size) if records is None else records
        try:
            values = np.asarray(self._array(name)[records.start : records.stop])
        except (KeyError, ValueError):
            values = None
        # A missing chunk is NaN throughout, so one value a record shows it.
        if values is None or np.isnan(values.reshape(len(values), -1)[:, 0]).any():
            raise InputError(f'{self.path}: "{name}" is missing or damaged. Copy or simulate the dataset again.')
        return values

    def motions(self, records: range, rows: Array | None = None, on: Backend = CPU) -> Iterator[Motions]:
        """The series of `records`, or of some `rows` counted from their start, in groups that suit the device."""
        self.require_series()
        absent = np.broadcast_to(np.float32(0), (len(records), self.source.sea.samples))
        series = [self.read(motion, records) if motion in self.source.motions else absent for motion in MOTIONS]
        first, stop = records.start // LABEL_CHUNK * LABEL_CHUNK, -(-records.stop // LABEL_CHUNK) * LABEL_CHUNK
        window, bandwidth = (values[records.start - first :] for values in self._extent(range(first, stop)))
        rows = np.arange(len(records)) if rows is None else rows
        for span in spans(0, len(rows), on.batch(self.source.group, self.source.sea.samples)):
            group = rows[span.start : span.stop]
            stacked = on.put(np.stack([motion[group] for motion in series]))
            yield Motions(stacked, self.source.sea.rate, window[group], bandwidth[group], on)

    def _read_extent(self, records: range) -> tuple[Array, Array]:
        return self.read("window", records), self.read("bandwidth", records)

    def features(
        self,
        features: Features,
        rows: Array,
        encode: Callable[[dict[str, Array]], Array],
        observer: Observer = SILENT,
    ) -> Array:
        """`encode` applied to the features of the ascending `rows`: stored ones, or else computed from the series."""
        stored = self.holds(features)
        if not stored and self.has_series and self.source.sea.duration < features.shortest:
            raise InputError(f"{self.path}: its records are shorter than the {features.shortest:.0f} s needed.")
        names = list(features.variables()) if stored else []

        def pieces(records: range, own: Array) -> Iterator[dict[str, Array]]:
            if stored:
                yield {name: self.read(name, records)[own] for name in names}
            else:
                yield from map(features.compute, self.motions(records, own))

        example = encode(next(pieces(range(1), np.arange(1))))
        result = _roomy((len(rows), *example.shape[1:]))

        def work(records: range) -> list[Array]:
            own = rows[slice(*np.searchsorted(rows, [records.start, records.stop]))] - records.start
            return list(map(encode, pieces(records, own))) if len(own) else []

        def store(records: range, encoded: list[Array]) -> None:
            if encoded:
                np.concatenate(encoded, out=result[slice(*np.searchsorted(rows, [records.start, records.stop]))])

        chunk = self._array(names[0]).chunks[0] if stored else self.series_chunk
        run_chunks(work, store, int(rows[-1]) + 1, chunk, task="Reading records", observer=observer)
        return result


def find_dataset(
    dataset: PathLike | None, workdir: PathLike | None, fits: Callable[[Dataset], bool], observer: Observer
) -> Dataset:
    """The given dataset, or else the newest in the work folder that `fits`."""
    if dataset is not None:
        return Dataset(dataset)
    for path in newest_first(workdir, MARKER):
        with suppress(InputError):
            if fits(found := Dataset(path)):
                observer.note(f"Using the dataset {path}")
                return found
    raise InputError(
        f"{work_folder(workdir)}: holds no dataset that fits. Name one, or make one with `seastate simulate`."
    )
