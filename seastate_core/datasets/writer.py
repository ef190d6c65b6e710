"""Writing a dataset's arrays, chunk by chunk."""

import math
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.errors import ZarrUserWarning

from seastate_core.features.base import Coordinate, Variable
from seastate_kernels.jit import Array

# Without this, Zarr compares each chunk with the fill value before it writes.
_CONFIG: Any = {"write_empty_chunks": True}


def bytes_a_record(variables: Mapping[str, Variable]) -> int:
    return sum(4 * math.prod(variable.sizes.values()) for variable in variables.values())


class Writer:
    """Arrays in float32, uncompressed since they are mostly noise. A chunk not yet written reads as NaN."""

    def __init__(self, path: Path, records: int) -> None:
        self.path = path
        self.group, self.records = zarr.open_group(path, mode="w-", zarr_format=3), records
        self._arrays: dict[str, zarr.Array[Any]] = {}

    def add_coordinates(self, coordinates: Mapping[str, Coordinate]) -> None:
        for name, (values, units, long_name) in coordinates.items():
            dtype = str if isinstance(values[0], str) else np.asarray(values[:1]).dtype
            chunk = min(len(values), 1 << 20)
            array = self._create(name, {name: len(values)}, (chunk,), units, long_name, dtype=dtype)
            for first in range(0, len(values), chunk):
                array[first : first + chunk] = np.asarray(values[first : first + chunk])

    def add_variables(self, variables: Mapping[str, Variable], chunk: int) -> None:
        for name, (sizes, units, long_name) in variables.items():
            chunks = (min(chunk, self.records), *sizes.values())
            self._arrays[name] = self._create(
                name, {"record": self.records, **sizes}, chunks, units, long_name,
                dtype=np.float32, fill_value=np.nan, compressors=None,
            )  # fmt: skip

    def write(self, records: range, values: Mapping[str, Array]) -> None:
        """Write one whole chunk of each array. Threads may write different chunks at once."""
        for name, chunk in values.items():
            array = self._arrays[name]
            array[records.start : records.stop] = chunk[: len(records)]
            place = (records.start // array.chunks[0], *[0] * (array.ndim - 1))
            # The disk then works while the next chunk is made, and a complete dataset survives a power cut.
            with (self.path / name / array.metadata.encode_chunk_key(place)).open("r+b") as file:
                os.fsync(file.fileno())

    def _create(
        self,
        name: str,
        sizes: dict[str, int],
        chunks: tuple[int, ...],
        units: str,
        long_name: str,
        **options: Any,
    ) -> "zarr.Array[Any]":
        return self.group.create_array(
            name,
            shape=tuple(sizes.values()),
            chunks=chunks,
            dimension_names=tuple(sizes),
            attributes={"units": units, "long_name": long_name},
            chunk_key_encoding={"name": "default", "separator": "."},
            config=_CONFIG,
            **options,
        )


def publish(path: Path, attributes: Mapping[str, Any]) -> None:
    """List the store's arrays for xarray, then set `attributes`. Each step replaces one file atomically."""
    with warnings.catch_warnings():
        # Zarr warns that the list is not yet in its standard; xarray warns where it is missing.
        warnings.simplefilter("ignore", ZarrUserWarning)
        zarr.consolidate_metadata(path)
    zarr.open_group(path, mode="r+").update_attributes(dict(attributes))
