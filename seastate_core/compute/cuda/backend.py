"""Arrays as tensors on a GPU, and the GPU's twin of each CPU kernel."""

from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any, cast

import numpy as np
import scipy.fft
import torch
from numba import cuda
from numpy.typing import DTypeLike
from torch import Tensor

from seastate_core.compute.backend import GPU_THREADS, Arrays, Backend, Function
from seastate_kernels import (
    dispersion,
    measured,
    responses,
    roll,
    sensor,
    spectra,
    superposition,
    tables,
    upsampling,
    waves,
)
from seastate_kernels.cuda import responses as cuda_responses
from seastate_kernels.cuda import sensor as cuda_sensor
from seastate_kernels.cuda import spectra as cuda_spectra
from seastate_kernels.cuda import superposition as cuda_superposition
from seastate_kernels.cuda import waves as cuda_waves
from seastate_kernels.jit import Array

# Peak memory, with the FFT's and the sort's work space. A larger batch than the most is no faster.
_BYTES_A_SAMPLE, _BYTES_A_COMPONENT, _MOST_BYTES = 120, 200, 9 << 30
_TABLES_KEPT = 8
# So many lanes share a sum over a record.
_PARTS = 128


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
        if function in KERNELS:
            return cast(Function, partial(self.launch, KERNELS[function]))
        if function in STEPS:
            return cast(Function, partial(STEPS[function], self))
        return cast(Function, LIBRARY[function])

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


def _quadratic_damping(on: Gpu, hulls: Array, quadratic: float, starts: Array, omega_e: Tensor, own: Tensor) -> None:
    hulls, starts, parts = on.put(hulls), on.put(starts), on.empty((len(hulls), _PARTS))
    totals = on.empty(len(hulls)).zero_()
    for _ in range(roll.ITERATIONS):
        on.launch(cuda_responses.sum_squared_rates, hulls, quadratic, totals, starts, omega_e, own, parts)
        totals = parts.sum(dim=1)
    on.launch(cuda_responses.redamp, hulls, quadratic, totals, starts, omega_e, own)


def _mount(on: Gpu, matrix: Array, motions: Tensor) -> Any:
    mounted = on.empty((len(matrix), motions.shape[1]), np.complex64)
    on.launch(cuda_responses.mount, matrix, motions, mounted)
    return mounted


def _deviations(on: Gpu, starts: Array, motions: Tensor) -> Any:
    parts = on.empty((len(starts) - 1, len(motions), _PARTS))
    on.launch(cuda_sensor.sum_squares, starts, motions, parts)
    return (parts.sum(dim=2) / 2).sqrt()


def _empty_spectra(on: Gpu, records: int, samples: int) -> Any:
    """On (motion, record, bin) and without margins, as cuFFT takes them."""
    return on.empty((3, records, superposition.plan(samples)[0] // 2 + 1), np.complex64).zero_()


def _spread(on: Gpu, starts: Array, omega: Tensor, motions: Tensor, rate: float, middle: int, out: Tensor) -> None:
    count, bins, starts = len(omega), 2 * (out.shape[2] - 1), on.put(starts)
    keys, offsets, amplitudes = on.empty(count, np.int64), on.empty(count), on.empty((count, 3), np.complex64)
    on.launch(cuda_superposition.place, starts, omega, motions, rate, middle, bins, keys, offsets, amplitudes)
    keys, order = keys.sort(stable=True)
    on.launch(cuda_superposition.gather, starts, keys, offsets[order], amplitudes[order], out)


def _synthesize(on: Gpu, half_spectra: Tensor, factor: Array, series: Tensor) -> None:
    bins, samples, undo = 2 * (half_spectra.shape[2] - 1), series.shape[2], on.put(factor)
    transformed, middle = torch.fft.irfft(half_spectra, bins, norm="forward"), samples // 2
    torch.mul(transformed[..., bins - middle :], undo[:middle], out=series[..., :middle])
    torch.mul(transformed[..., : samples - middle], undo[middle:], out=series[..., middle:])


def _welch(on: Gpu, series: Tensor, rate: float, length: int, step: int, out: Tensor) -> None:
    segments, window = series.unfold(1, length, step), on.empty(length)
    on.launch(cuda_spectra.fill_hann, window)
    transforms, totals = on.put(torch.fft.rfft(segments * window)), on.put(segments.sum(dim=2))
    power = window.square().sum(dim=0, keepdim=True)
    on.launch(cuda_spectra.average_segments, transforms, totals, power, rate, length, out)


def _band_spectra(
    on: Gpu, series: Tensor, used: Array, rate: float, share: float, length: int, edges: Array, out: Tensor
) -> None:
    used, parts, frames = on.put(used), on.empty((len(used), 7, _PARTS)), on.empty((3, len(used), length))
    on.launch(cuda_spectra.sum_trends, series, used, share, parts)
    sums = parts.sum(dim=2)
    on.launch(cuda_spectra.taper, series, used, share, sums, frames)
    positions = spectra.bin_position(edges, rate, length)  # type: ignore[arg-type]
    on.launch(cuda_spectra.average_bands, on.put(torch.fft.rfft(frames)), sums, rate, positions, out)


# What does the work of each CPU function on the GPU, given the same arguments.
KERNELS: dict[Callable[..., Any], Any] = {
    waves.draw_components: cuda_waves.draw_components,
    measured.draw_components: cuda_waves.draw_measured,
    dispersion.fill_shortening: cuda_waves.fill_shortening,
    responses.fill_encounter: cuda_responses.fill_encounter,
    responses.apply_closed_form: cuda_responses.apply_closed_form,
    responses.apply_model_error: cuda_responses.apply_model_error,
    roll.apply_published_roll: cuda_responses.apply_published_roll,
    tables.fill_forces: cuda_responses.fill_forces,
    tables.apply_oscillators: cuda_responses.apply_oscillators,
    sensor.add_noise: cuda_sensor.add_noise,
    sensor.draw_drift: cuda_sensor.draw_drift,
    upsampling.upsample: cuda_superposition.upsample,
}
STEPS: dict[Callable[..., Any], Callable[..., Any]] = {
    roll.apply_quadratic_damping: _quadratic_damping,
    responses.mount: _mount,
    sensor.deviations: _deviations,
    superposition.empty_spectra: _empty_spectra,
    superposition.spread: _spread,
    superposition.synthesize: _synthesize,
    spectra.welch: _welch,
    spectra.band_spectra: _band_spectra,
}
LIBRARY: dict[Callable[..., Any], Callable[..., Any]] = {
    spectra.highest: torch.topk,
    np.hypot: torch.hypot,
    scipy.fft.rfft: torch.fft.rfft,
    scipy.fft.irfft: torch.fft.irfft,
}
