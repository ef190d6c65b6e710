"""How CUDA kernels are compiled and cached."""

from collections.abc import Callable
from typing import Any

from numba import cuda
from numba.cuda.extending import overload

from seastate_kernels import jit, rounding, vectors

KERNELS: list[Any] = []
_registered: set[Callable[..., Any]] = set()


def _on_gpu(function: Callable[..., Any], body: Callable[..., Any]) -> None:
    def choose(*args: Any, **kwargs: Any) -> Callable[..., Any]:
        jit.announce()
        return body

    overload(function, jit_options={"forceinline": True}, strict=False, target="cuda")(choose)
    _registered.add(function)


def kernel(function: Callable[..., None]) -> Any:
    """Mark a CUDA kernel, which may call any formula that has been imported."""
    for formula in set(jit.SHARED) - _registered:
        _on_gpu(formula, formula)
    KERNELS.append(jit.cached(cuda.jit, function))
    return KERNELS[-1]


_on_gpu(vectors.trilinear, vectors.trilinear)
_on_gpu(rounding.fma, lambda a, b, c: cuda.libdevice.fmaf_rn(a, b, c))
_on_gpu(rounding.product, lambda a, b: cuda.libdevice.fmul_rn(a, b))
