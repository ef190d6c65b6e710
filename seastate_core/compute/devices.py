"""Choosing between the CPU and a GPU, which is used only once it has given the CPU's results.

Torch is not imported where there is plainly no GPU.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

import numba
import numpy as np

from seastate_core.compute.backend import CPU, Arrays, Backend
from seastate_core.errors import InputError, require_one_of
from seastate_core.quantities import ROWS

DEVICES = ("auto", "cpu", "cuda")
Work = Callable[[range, Backend], Arrays]

# RMS differences as shares of the RMS. The slack lets pass a motion that is only rounding, as roll is in head seas.
_SERIES_TOLERANCE, _FEATURE_TOLERANCE, _SLACK = 1e-4, 1e-3, 1e-3
CHECKED = 2


@cache
def driver_lacks() -> str | None:
    """What keeps the NVIDIA driver from offering a GPU, if anything."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "this machine has no NVIDIA driver"
    status = driver.cuInit(0)
    return f"the NVIDIA driver finds no usable GPU (CUDA error {status})" if status else None


def _libraries_lack() -> str | None:
    if not find_spec("numba_cuda"):
        return 'numba-cuda is missing; in the seastate checkout, run: pip install ".[cuda]"'
    import torch

    if not torch.version.cuda:
        return f"torch {torch.__version__} was built without CUDA; install a CUDA build from pytorch.org"
    if not torch.cuda.is_available():
        return f"torch {torch.__version__} needs a driver for CUDA {torch.version.cuda}"
    return None


def check_device(name: str, *, here: bool) -> None:
    """Refuse an unknown device and, if the work is done `here` and not by workers, one that this machine lacks."""
    require_one_of("a device", name, DEVICES)
    if here and name == "cuda":
        resolve_device(name)


def resolve_device(name: str) -> str:
    """Where to simulate: "cpu" or "cuda". For "auto", that is a GPU if one can be used."""
    require_one_of("a device", name, DEVICES)
    if name == "cpu":
        return name
    if os.environ.get("NUMBA_ENABLE_CUDASIM") == "1":
        return "cuda" if name == "cuda" else "cpu"
    lack = driver_lacks() or _libraries_lack()
    if lack and name == "cuda":
        raise InputError(f'`device="cuda"`: {lack}. `device="cpu"` works without.')
    return "cpu" if lack else "cuda"


@cache
def gpu() -> Backend:
    if numba.config.ENABLE_CUDASIM:
        from seastate_core.compute.cuda.simulated import SimulatedGpu

        return SimulatedGpu()
    from seastate_core.compute.cuda.backend import Gpu

    return Gpu()


def _comparable(arrays: Arrays) -> Arrays:
    # Two nearly equal ordinates may swap places, and either part of a cross-spectrum may be only rounding.
    kept = {name: values for name, values in arrays.items() if name not in ("peak_omega", "quadspectrum")}
    if "quadspectrum" in arrays:
        kept["cospectrum"] = arrays["cospectrum"] + 1j * arrays["quadspectrum"]
    return kept


def differences(found: Arrays, expected: Arrays) -> dict[str, float]:
    """For each array, the largest RMS difference of a record's motion, as a share of that motion's RMS."""
    shares, found = {}, _comparable(found)
    for name, values in _comparable(expected).items():
        shape = (len(values), 1 if name in ROWS or values.ndim == 1 else 3, -1)
        both = (np.abs(each).astype(float).reshape(shape) for each in (found[name] - values, values))
        error, size = (np.sqrt(np.square(each).mean(axis=2)) for each in both)
        least = _SLACK * (1 if name in ROWS else size.max(axis=1, keepdims=True)) + 1e-30
        shares[name] = float(np.max(error / np.maximum(size, least)))
    return shares


def disagreement(found: Arrays, expected: Arrays) -> str | None:
    for name, share in differences(found, expected).items():
        if not share <= (_SERIES_TOLERANCE if name in ROWS else _FEATURE_TOLERANCE):
            return f"gave {name} that differs from the CPU's by {share:.1e} of its RMS"
    return None


class Placed:
    """`work` on a device, which is chosen and checked at the first call, in the process that makes it.

    Where "auto" gives up on the GPU, it leaves the reason in `notes` and goes on with the CPU.
    """

    def __init__(self, work: Work, device: str) -> None:
        self._work, self._device = work, device
        self._on: Backend | None = None
        self.notes: list[str] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Placed, (self._work, self._device)

    def backend(self, records: range) -> Backend:
        """The device, checked on the first of `records`."""
        if self._on is None:
            self._on = CPU if resolve_device(self._device) == "cpu" else self._checked(records[:CHECKED])
        return self._on

    def __call__(self, records: range, *, fetch: bool) -> Arrays:
        if (on := self.backend(records)) is not CPU:
            try:
                arrays = self._work(records, on)
                return on.fetch(arrays) if fetch else arrays
            except InputError:
                raise
            except Exception as error:
                self._on = self._give_up(_failure(error), error)
        return self._work(records, CPU)

    def _checked(self, records: range) -> Backend:
        expected = self._work(records, CPU)
        try:
            fault = disagreement(gpu().fetch(self._work(records, gpu())), expected)
        except Exception as error:
            # Drivers, compilers and torch each fail in ways of their own.
            return self._give_up(_failure(error), error)
        return self._give_up(fault, None) if fault else gpu()

    def _give_up(self, fault: str, cause: Exception | None) -> Backend:
        if self._device == "cuda":
            raise InputError(f'`device="cuda"`: the GPU {fault}. Pass `device="cpu"`.') from cause
        self.notes.append(f"The GPU {fault}. Going on with the CPU.")
        return CPU


def _failure(error: Exception) -> str:
    return f"failed with {type(error).__name__}: {' '.join(str(error).split())[:300]}"
