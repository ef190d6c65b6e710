"""Opening a dataset and reading its records, within limits, since datasets are passed around."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import zarr
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ZstdCodec

from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.parallel import run_spans, spans
from seastate_core.datasets.folders import Disk, Folder, Url, as_path, is_url
from seastate_core.datasets.source import MAX_RECORDS, Source
from seastate_core.errors import InputError
from seastate_core.features.base import Features, Motions
from seastate_core.features.cross import Cross
from seastate_core.features.kinds import KINDS, StoredCross, StoredPeaks
from seastate_core.features.peaks import Peaks
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import MOTIONS
from seastate_core.settings import Settings, check_format
from seastate_core.storage.outputs import PathLike, newest_first, work_folder
from seastate_kernels.jit import Array

MOST_BYTES_A_CHUNK, _MOST_CHUNKS_A_RECORD = 1 << 30, 256
_CODECS = (BytesCodec, ZstdCodec, GzipCodec, BloscCodec, Crc32cCodec)
Encoded = TypeVar("Encoded")

# Every dataset has this file, and adding features leaves its date alone.
MARKER = "hs/zarr.json"
LABEL_CHUNK = 16384
_MOST_NUMBERS_A_READ = 1 << 23
_AGAIN = "Copy or simulate the dataset again."


def fault_of(array: "zarr.Array[Any]", shape: tuple[int, ...]) -> str | None:
    """Why `array` is not to be read as numbers of this `shape`, if there is a reason."""
    if array.shape != shape:
        return f"has the shape {array.shape}, where {shape} is needed"
    if array.dtype.kind not in "fi" or not all(isinstance(each, _CODECS) for each in array.metadata.codecs):  # type: ignore[union-attr]
        return "is not plain numbers, uncompressed or in zstd, gzip or blosc"
    if array.dtype.kind == "f" and not np.isnan(array.fill_value):
        return "has a fill value other than NaN, which would hide a missing chunk"
    if not 0 < math.prod(array.chunks) * array.dtype.itemsize <= MOST_BYTES_A_CHUNK:
        return f"has chunks of more than {MOST_BYTES_A_CHUNK >> 30} GB, or empty ones"
    if math.prod(array.cdata_shape[1:]) > _MOST_CHUNKS_A_RECORD:
        return f"has more than {_MOST_CHUNKS_A_RECORD} chunks to a record"
    return None


class _Stored(Settings):
    peaks: StoredPeaks | None = None
    cross: StoredCross | None = None


class Dataset:
    """A complete dataset. `location` is its path or URL. `path` names it, but does not open one at a URL."""

    def __init__(self, path: PathLike) -> None:
        self.folder: Folder = Url(str(path)) if is_url(path) else Disk(as_path(path))
        self.location = self.folder.location if is_url(path) else as_path(path)
        self.path = Path(self.location)
        self._array, self._extent = cache(self._open), lru_cache(maxsize=4)(self._read_extent)
        if not self.folder.exists():
            raise InputError(f"{path}: no such dataset. Make one with `seastate.simulate`.")
        self._stamp = self.folder.stamp(MARKER)
        try:
            # Format 2 can hold pickles.
            self._group = zarr.open_group(self.folder.location, mode="r", zarr_format=3)
            attributes: dict[str, Any] = dict(self._group.attrs)
            version = attributes["format_version"]
        except PermissionError:
            raise
        # Here and below: Zarr and its codecs meet damage with errors of every kind.
        except Exception:
            raise InputError(f"{path}: not a whole seastate dataset. Make one with `seastate.simulate`.") from None
        check_format(version, path)
        if not attributes.get("complete"):
            raise InputError(f"{path}: was not finished. Run `seastate.simulate` again.")
        self.source = Source.parse({key: attributes.get(key) for key in Source.model_fields}, path)
        stored = _Stored.parse(attributes.get("features", {}), path)
        self.stored: dict[str, Peaks | Cross] = {kind: each for kind, each in stored if each}
        self.size = next(iter(self._member("hs").shape), 0)
        if not 1 <= self.size <= MAX_RECORDS:
            raise InputError(f"{path}: declares {self.size:,} records. A dataset holds 1 to {MAX_RECORDS:,}.")
        # This refuses a size that the files do not bear out, before anything is made that large.
        self.read("hs", range(self.size - 1, self.size))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.folder.location,)

    @cached_property
    def has_series(self) -> bool:
        try:
            return "time" in self._group
        except Exception:
            raise self._damaged("time") from None

    @cached_property
    def indices(self) -> Array:
        """Which of its source's records these are. A part that was saved from xarray has only some."""
        parts = [np.full(1, -1)]
        for span in spans(0, self.size, 64 * LABEL_CHUNK):
            parts.append(part := self.read("record", span).astype(np.int64))
            if (np.diff(part, prepend=parts[-2][-1]) <= 0).any() or part[-1] >= MAX_RECORDS:
                raise InputError(
                    f'{self.path}: "record" does not ascend, so the records that a model saw cannot be told. '
                    "Keep one simulation's records, in their order."
                )
        return np.concatenate(parts[1:])

    def _chunk(self, name: str) -> int:
        """How many records to read at a time."""
        array = self._array(name)
        return min(array.chunks[0], max(_MOST_NUMBERS_A_READ * self.size // array.size, 1))

    @property
    def series_chunk(self) -> int:
        return self._chunk(self.source.motions[0])

    def settings_of(self, kind: str) -> Any:
        """A kind of feature as the dataset stores it, or else as it would."""
        return self.stored.get(kind) or KINDS[kind](self.source.sea)

    def holds(self, features: Features) -> bool:
        return features in self.stored.values()

    def require(self, motions: Sequence[str]) -> None:
        if missing := [motion for motion in motions if motion not in self.source.motions]:
            raise InputError(f"{self.path}: has no {', '.join(missing)}, only {', '.join(self.source.motions)}.")

    def require_series(self) -> None:
        if not (self.has_series and self.source.motions):
            raise InputError(f"{self.path}: has no series, which this needs. Simulate without `series=False`.")

    def _damaged(self, name: str) -> InputError:
        return InputError(f'{self.path}: "{name}" is missing or damaged. {_AGAIN}')

    def _member(self, name: str) -> "zarr.Array[Any]":
        with suppress(Exception):
            if isinstance(array := self._group[name], zarr.Array):
                return array
        raise self._damaged(name)

    def _open(self, name: str) -> "zarr.Array[Any]":
        shapes = dict.fromkeys(self.source.motions, (self.source.sea.samples,))
        for features in self.stored.values():
            shapes |= {key: tuple(each.sizes.values()) for key, each in features.variables().items()}  # type: ignore[misc]
        if fault := fault_of(array := self._member(name), (self.size, *shapes.get(name, ()))):
            raise InputError(f'{self.path}: "{name}" {fault}. {_AGAIN}')
        return array

    def read(self, name: str, records: range | None = None) -> Array:
        records, array, values = range(self.size) if records is None else records, self._array(name), None
        with suppress(Exception):
            values = np.asarray(array[records.start : records.stop], None if name == "record" else np.float32)
        if self.folder.stamp(MARKER) != self._stamp:
            raise InputError(f"{self.path}: was replaced or removed while this command read it. Run it again.")
        # A missing chunk reads as NaN.
        if values is None or not np.isfinite(values).all():
            raise self._damaged(name)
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
        self, features: Features, rows: Array, encode: Callable[[dict[str, Array]], Encoded],
        observer: Observer = SILENT,
    ) -> Iterator[Encoded]:  # fmt: skip
        """`encode` of the features of the ascending `rows`, piece by piece: stored ones, or else from the series."""
        names, sea = list(features.variables()) if self.holds(features) else [], self.source.sea
        if not names:
            self.require_series()
            if sea.duration < features.shortest:
                raise InputError(f"{self.path}: its records are shorter than the {features.shortest:.0f} s needed.")

        def work(records: range) -> list[Encoded]:
            own = rows[slice(*np.searchsorted(rows, [records.start, records.stop]))] - records.start
            if names:
                return [encode({name: self.read(name, records)[own] for name in names})]
            return [encode(features.compute(motions)) for motions in self.motions(records, own)]

        chunk = self._chunk(names[0]) if names else self.series_chunk
        chunks = (range(first, min(first + chunk, self.size)) for first in (np.unique(rows // chunk) * chunk).tolist())
        ready: dict[range, list[Encoded]] = {}
        with closing(run_spans(work, ready.__setitem__, chunks)) as finished:
            for records in finished:
                observer.progress("Reading records", int(np.searchsorted(rows, records.stop)), len(rows))
                yield from ready.pop(records)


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
        f"{work_folder(workdir)}: holds no dataset that fits. Name one, or make one with `seastate.simulate`."
    )
