"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba widens arithmetic to 64 bits, which halves the vector lanes. These casts narrow it again.
f32 = cast(Callable[[float], float], np.float32)
i32 = cast(Callable[[float], int], np.int32)
u32 = cast(Callable[[int], int], np.uint32)
ONE, TWO, HALF = f32(1), f32(2), f32(0.5)

# Fused multiply-adds only round less, and reassociation lets sums vectorise. NaN and infinity keep their meaning.
_FORMULA = {"error_model": "numpy", "fastmath": {"contract"}}
_LOOP = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCES).hexdigest()[:12]


def scalar(function: Function) -> Function:
    """Mark a formula, to be inlined into any CPU or CUDA kernel that calls it."""
    return cast(Function, register_jitable(forceinline=True, **_FORMULA)(function))


def loop(function: Function) -> Function:
    """Mark a loop that only other CPU kernels call."""
    return cast(Function, register_jitable(**_LOOP)(function))


def kernel(function: Function) -> Function:
    """Compile a CPU kernel on first use, and cache it on disk."""
    # Numba names its cache after the function and watches one file, so a helper elsewhere would go stale.
    function.__qualname__ += f"_{_DIGEST}"
    return cast(Function, numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_LOOP)(function))
