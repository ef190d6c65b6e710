"""Where arrays live and kernels run. This is the CPU, and `cuda.backend.Gpu` is the other one."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from seastate_kernels.jit import Array

Function = TypeVar("Function", bound=Callable[..., Any])
Arrays = dict[str, Array]
# Threads that feed one GPU, so that drawing seas, queueing kernels and copying back overlap.
GPU_THREADS = 4


class Backend:
    """Code that takes one as `on` serves both devices, if it keeps to what NumPy arrays and tensors both do."""

    name = "cpu"

    def __getitem__(self, function: Function) -> Function:
        """What does the work of a CPU kernel or NumPy function here."""
        return function

    def empty(self, shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
        return np.empty(shape, dtype)

    def put(self, array: Array, dtype: DTypeLike | None = None) -> Array:
        """`array` on this device, and contiguous."""
        return np.ascontiguousarray(array, dtype)

    def keep(self, array: Array) -> Array:
        """`put` for a large table that never changes."""
        return array

    def fetch(self, arrays: Arrays) -> Arrays:
        """The arrays in the host's memory."""
        return arrays

    def whole(self, records: range, group: int) -> range:
        """The records to compute for `records`. The CPU's FFT rounds differently for a row outside a full group."""
        return range(records.start // group * group, -(-records.stop // group) * group)

    def batch(self, group: int, samples: int, components: int = 0) -> int:
        """How many records of this size to take at once. On the CPU, a `group` stays in cache."""
        return group

    def joined(self, pieces: Iterable[Arrays], records: int) -> Arrays:
        """Pieces that hold so many `records` between them, end to end in float32."""
        joined: Arrays = {}
        start = 0
        for piece in pieces:
            joined = joined or {name: self.empty((records, *values.shape[1:])) for name, values in piece.items()}
            for name, values in piece.items():
                joined[name][start : start + len(values)] = values
            start += len(values)
        return joined


CPU = Backend()
