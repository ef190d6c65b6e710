"""Arrays as tensors on a GPU, and launching kernels on them."""

from functools import partial
from threading import Lock
from typing import Any, cast

import numpy as np
import torch
from numba import cuda
from numpy.typing import DTypeLike

from seastate_core.backend import Arrays, Backend, Function
from seastate_core.devices import GPU_THREADS
from seastate_core.gpu import twins
from seastate_kernels.jit import Array

# Peak memory, with the FFT's and the sort's work space. A larger batch than the most is no faster.
_BYTES_A_SAMPLE, _BYTES_A_COMPONENT, _MOST_BYTES = 120, 200, 9 << 30
_TABLES_KEPT = 8


def _tensor(array: Array) -> torch.Tensor:
    return torch.from_numpy(np.require(array, requirements=["C", "W"]))


class Gpu(Backend):
    """Torch's current GPU. Work is queued on the calling thread's stream, and only `keep` and `fetch` wait for it."""

    name = "cuda"
    # Blocks and their threads, which make 512 lanes in each of 1024 rows.
    grid = ((4, 1024), (128, 1))

    def __init__(self, device: torch.device | None = None) -> None:
        self.device = device or torch.device("cuda", torch.cuda.current_device())
        self._tables: dict[int, tuple[Array, Any]] = {}
        self._lock = Lock()
        self._copies: Any = None

    def __getitem__(self, function: Function) -> Function:
        if function in twins.KERNELS:
            return cast(Function, partial(self.launch, twins.KERNELS[function]))
        if function in twins.STEPS:
            return cast(Function, partial(twins.STEPS[function], self))
        return cast(Function, twins.LIBRARY[function])

    def empty(self, shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> Any:
        return torch.empty(shape, dtype=getattr(torch, np.dtype(dtype).name), device=self.device)

    def put(self, array: Any, dtype: DTypeLike | None = None) -> Any:
        if isinstance(array, torch.Tensor):
            return array.contiguous()
        return self._upload(_tensor(np.ascontiguousarray(array, dtype)))

    def keep(self, array: Array) -> Any:
        with self._lock:
            if id(array) not in self._tables:
                if len(self._tables) >= _TABLES_KEPT:
                    self._tables.clear()
                # Holding the array keeps its id from being used again.
                self._tables[id(array)] = array, _tensor(array).to(self.device)
            return self._tables[id(array)][1]

    def fetch(self, arrays: dict[str, Any]) -> Arrays:
        """The copies have a stream of their own, so the work of other threads goes on while this one waits."""
        self._copies = copies = self._copies or torch.cuda.Stream(self.device)  # type: ignore[no-untyped-call, unused-ignore]
        copies.wait_stream(torch.cuda.current_stream(self.device))
        with torch.cuda.stream(copies):
            pinned = {name: values.to("cpu", non_blocking=True) for name, values in arrays.items()}
        copies.record_event().synchronize()
        return {name: values.numpy() for name, values in pinned.items()}

    def whole(self, records: range, group: int) -> range:
        return records

    def batch(self, group: int, samples: int, components: int = 0) -> int:
        budget = min(self._free_bytes() // (2 * GPU_THREADS), _MOST_BYTES)
        fits = budget // (_BYTES_A_SAMPLE * samples + _BYTES_A_COMPONENT * components)
        # A power of two, since each size needs FFT plans of its own.
        return 1 << max(fits.bit_length() - 1, 0)

    def launch(self, kernel: Any, *arguments: Any) -> None:
        """Run a CUDA kernel. It may write to tensors; NumPy arrays are uploaded for it to read."""
        ready = [self._argument(argument) for argument in arguments]
        with self._lock:
            self._start(kernel, ready)

    def _argument(self, argument: Any) -> Any:
        """One type for each kind of argument, so that each kernel compiles once."""
        if isinstance(argument, np.ndarray):
            return self.put(argument)
        if isinstance(argument, torch.Tensor):
            assert argument.is_contiguous()
            return argument
        return np.float64(argument) if isinstance(argument, float | np.floating) else np.int64(argument)

    def _upload(self, tensor: torch.Tensor) -> torch.Tensor:
        # From pageable memory, a copy may wait for all the work before it.
        return tensor.pin_memory().to(self.device, non_blocking=True)

    def _free_bytes(self) -> int:
        idle = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return int(torch.cuda.mem_get_info(self.device)[0] + idle)

    def _start(self, kernel: Any, arguments: list[Any]) -> None:
        handle = torch.cuda.current_stream(self.device).cuda_stream
        with cuda.gpus[self.device.index]:
            views = [
                cuda.as_cuda_array(each, sync=False) if isinstance(each, torch.Tensor) else each for each in arguments
            ]
            kernel[(*self.grid, cuda.external_stream(handle) if handle else 0)](*views)
