"""The CUDA path without a GPU: Numba's simulator runs the kernels, on tensors in the host's memory."""

from typing import Any

import numpy as np
import torch

from seastate_core.compute.backend import Arrays
from seastate_core.compute.cuda.backend import Gpu


class SimulatedGpu(Gpu):
    """Used where NUMBA_ENABLE_CUDASIM=1. Each GPU thread is a Python thread, so this suits tiny jobs only."""

    grid = ((1, 2), (3, 1))
    memory = 1 << 30

    def __init__(self) -> None:
        super().__init__(torch.device("cpu"))

    def empty(self, shape: Any, dtype: Any = np.float32) -> Any:
        """Poisoned, so that an element that no thread writes shows."""
        tensor = super().empty(shape, dtype)
        return tensor.fill_(-1 if tensor.dtype == torch.int64 else torch.nan)

    def fetch(self, arrays: dict[str, Any]) -> Arrays:
        return {name: values.numpy() for name, values in arrays.items()}

    def _upload(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.clone()

    def _free_bytes(self) -> int:
        return self.memory

    def _start(self, kernel: Any, arguments: list[Any]) -> None:
        kernel[self.grid](*(each.numpy() if isinstance(each, torch.Tensor) else each for each in arguments))
