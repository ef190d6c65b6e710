"""Choosing between the CPU and a GPU, without importing torch where there is plainly no GPU."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec

from seastate_core.errors import InputError, require_one_of

DEVICES = ("auto", "cpu", "cuda")
# Threads that feed one GPU, so that drawing seas, queueing kernels and copying back overlap.
GPU_THREADS = 4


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
        raise InputError(f"--device cuda: {lack}. --device cpu works without.")
    return "cpu" if lack else "cuda"
