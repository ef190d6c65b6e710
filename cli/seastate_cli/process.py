"""Settings of the whole process, which make jobs quicker and which only a program may change."""

import ctypes
import gc
import os
import platform
import sys

# glibc's thresholds, by their numbers for `mallopt` and their names in the environment.
_MALLOC_THRESHOLDS = {-1: "MALLOC_TRIM_THRESHOLD_", -3: "MALLOC_MMAP_THRESHOLD_"}


def keep_freed_memory(megabytes: int = 512) -> None:
    """Have glibc reuse blocks up to this size, here and in workers. Faulting them in takes a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        for number, name in _MALLOC_THRESHOLDS.items():
            ctypes.CDLL(None).mallopt(number, megabytes << 20)
            os.environ[name] = str(megabytes << 20)


def tune() -> None:
    # Importing Numba or torch makes a million lasting objects, and scanning them takes longer than a small job.
    gc.set_threshold(200_000)
    # Torch's threads would spin for a millisecond after each operation, and starve a second training.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    # Arrow's own allocator reserves a gigabyte at once. Under a limit on memory, OpenBLAS would wait for ever for room.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    keep_freed_memory(32)


def start_kernels() -> None:
    """Start Numba as if SciPy were not installed. It would import it for kernels to call, and ours do not."""
    hidden = [name for name in ("scipy.linalg", "scipy.fft") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from seastate_kernels.jit import start

        start()
    finally:
        for name in hidden:
            del sys.modules[name]
