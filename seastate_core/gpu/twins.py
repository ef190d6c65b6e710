"""What does the work of each CPU function on the GPU, given the same arguments."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.fft
import torch
from torch import Tensor

from seastate_core.features.peaks import highest
from seastate_core.simulation.records import deviations
from seastate_core.vessels.response import mount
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

if TYPE_CHECKING:
    from seastate_core.gpu.backend import Gpu

# So many lanes share a sum over a record.
_PARTS = 128


def _quadratic_damping(on: "Gpu", hulls: Array, quadratic: float, starts: Array, omega_e: Tensor, own: Tensor) -> None:
    hulls, starts, parts = on.put(hulls), on.put(starts), on.empty((len(hulls), _PARTS))
    totals = on.empty(len(hulls)).zero_()
    for _ in range(roll.ITERATIONS):
        on.launch(cuda_responses.sum_squared_rates, hulls, quadratic, totals, starts, omega_e, own, parts)
        totals = parts.sum(dim=1)
    on.launch(cuda_responses.redamp, hulls, quadratic, totals, starts, omega_e, own)


def _mount(on: "Gpu", matrix: Array, motions: Tensor) -> Any:
    mounted = on.empty((len(matrix), motions.shape[1]), np.complex64)
    on.launch(cuda_responses.mount, matrix, motions, mounted)
    return mounted


def _deviations(on: "Gpu", starts: Array, motions: Tensor) -> Any:
    parts = on.empty((len(starts) - 1, len(motions), _PARTS))
    on.launch(cuda_sensor.sum_squares, starts, motions, parts)
    return (parts.sum(dim=2) / 2).sqrt()


def _empty_spectra(on: "Gpu", records: int, samples: int) -> Any:
    """On (motion, record, bin) and without margins, as cuFFT takes them."""
    return on.empty((3, records, superposition.plan(samples)[0] // 2 + 1), np.complex64).zero_()


def _spread(on: "Gpu", starts: Array, omega: Tensor, motions: Tensor, rate: float, middle: int, out: Tensor) -> None:
    count, bins, starts = len(omega), 2 * (out.shape[2] - 1), on.put(starts)
    keys, offsets, amplitudes = on.empty(count, np.int64), on.empty(count), on.empty((count, 3), np.complex64)
    on.launch(cuda_superposition.place, starts, omega, motions, rate, middle, bins, keys, offsets, amplitudes)
    keys, order = keys.sort(stable=True)
    on.launch(cuda_superposition.gather, starts, keys, offsets[order], amplitudes[order], out)


def _synthesize(on: "Gpu", half_spectra: Tensor, factor: Array, series: Tensor) -> None:
    bins, samples, undo = 2 * (half_spectra.shape[2] - 1), series.shape[2], on.put(factor)
    transformed, middle = torch.fft.irfft(half_spectra, bins, norm="forward"), samples // 2
    torch.mul(transformed[..., bins - middle :], undo[:middle], out=series[..., :middle])
    torch.mul(transformed[..., : samples - middle], undo[middle:], out=series[..., middle:])


def _welch(on: "Gpu", series: Tensor, rate: float, length: int, step: int, out: Tensor) -> None:
    segments, window = series.unfold(1, length, step), on.empty(length)
    on.launch(cuda_spectra.fill_hann, window)
    transforms, totals = on.put(torch.fft.rfft(segments * window)), on.put(segments.sum(dim=2))
    power = window.square().sum(dim=0, keepdim=True)
    on.launch(cuda_spectra.average_segments, transforms, totals, power, rate, length, out)


def _band_spectra(
    on: "Gpu", series: Tensor, used: Array, rate: float, share: float, length: int, edges: Array, out: Tensor
) -> None:
    used, parts, frames = on.put(used), on.empty((len(used), 7, _PARTS)), on.empty((3, len(used), length))
    on.launch(cuda_spectra.sum_trends, series, used, share, parts)
    sums = parts.sum(dim=2)
    on.launch(cuda_spectra.taper, series, used, share, sums, frames)
    positions = spectra.bin_position(edges, rate, length)  # type: ignore[arg-type]
    on.launch(cuda_spectra.average_bands, on.put(torch.fft.rfft(frames)), sums, rate, positions, out)


KERNELS: dict[Callable[..., Any], Any] = {
    waves.draw_components: cuda_waves.draw_components,
    measured.draw_components: cuda_waves.draw_measured,
    dispersion.fill_shortening: cuda_waves.fill_shortening,
    responses.fill_encounter: cuda_responses.fill_encounter,
    responses.apply_closed_form: cuda_responses.apply_closed_form,
    responses.retune: cuda_responses.retune,
    responses.apply_model_error: cuda_responses.apply_model_error,
    roll.apply_published_roll: cuda_responses.apply_published_roll,
    tables.apply_table: cuda_responses.apply_table,
    sensor.add_noise: cuda_sensor.add_noise,
    sensor.draw_drift: cuda_sensor.draw_drift,
    upsampling.upsample: cuda_superposition.upsample,
}
STEPS: dict[Callable[..., Any], Callable[..., Any]] = {
    roll.apply_quadratic_damping: _quadratic_damping,
    mount: _mount,
    deviations: _deviations,
    superposition.empty_spectra: _empty_spectra,
    superposition.spread: _spread,
    superposition.synthesize: _synthesize,
    spectra.welch: _welch,
    spectra.band_spectra: _band_spectra,
}
LIBRARY: dict[Callable[..., Any], Callable[..., Any]] = {
    highest: torch.topk,
    np.hypot: torch.hypot,
    scipy.fft.rfft: torch.fft.rfft,
    scipy.fft.irfft: torch.fft.irfft,
}
