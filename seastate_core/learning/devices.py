"""Choosing where a network runs, and making the most of it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from seastate_core.compute.devices import DEVICES
from seastate_core.errors import InputError, require_one_of


def choose_device(name: str) -> torch.device:
    require_one_of("a device", name, DEVICES)
    if name == "cuda" and not torch.cuda.is_available():
        cause = "finds no NVIDIA GPU and driver" if torch.version.cuda else "was built without CUDA"
        raise InputError(f'`device="cuda"`: torch {torch.__version__} {cause}. Pass `device="cpu"`.')
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@cache
def has_bfloat16(kind: str) -> bool:
    """Whether this kind of device computes in bfloat16, rather than emulating it slowly."""
    if kind == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    from llvmlite.binding import get_host_cpu_features

    return bool(get_host_cpu_features().get("avx512bf16"))


def mixed_precision(device: torch.device, *, wanted: bool) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if wanted and has_bfloat16(device.type) else nullcontext()


@contextmanager
def within_memory(mend: str) -> Iterator[None]:
    """Turn a failed allocation into a message. On the CPU, torch gives it no class of its own."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise InputError(f"There is too little memory for this. {mend}") from None
        raise


def use_threads(count: int) -> None:
    torch.set_num_threads(count)


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cores = torch.get_num_threads()
    return f"{cores} CPU core{'s' * (cores > 1)} {'with' if has_bfloat16('cpu') else 'without'} bfloat16"
