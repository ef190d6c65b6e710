"""How kernels are compiled and cached."""

import hashlib
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba widens arithmetic to 64 bits, which halves the vector lanes. These casts narrow it again.
f32 = cast(Callable[[float], float], np.float32)
f64 = cast(Callable[[float], float], np.float64)
i32 = cast(Callable[[float], int], np.int32)
u32 = cast(Callable[[int], int], np.uint32)
ONE, TWO, HALF = f32(1), f32(2), f32(0.5)

# Fused multiply-adds only round less, and reassociation lets sums vectorise. NaN and infinity keep their meaning.
_FORMULA = {"error_model": "numpy", "fastmath": {"contract"}}
_LOOP = {"error_model": "numpy", "fastmath": {"contract", "reassoc"}}

# With less room than this, kernels are not kept: a full disk must not stop a job that writes elsewhere.
_CACHE_BYTES = 10_000_000
# What the `cuda` package compiles too, with options of its own: any fast maths there makes division approximate.
SHARED: list[Callable[..., Any]] = []


@cache
def source_digest(folder: Path = Path(__file__).parent) -> str:
    """A digest of the code in `folder`, and of this package's."""
    paths = sorted({*Path(__file__).parent.glob("*.py"), *folder.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


@cache
def announce() -> None:
    """Say, once, why nothing seems to happen. Python shows a warning even where logging is not set up."""
    logging.getLogger("seastate").warning("Compiling the kernels, which takes some seconds on a first run.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("seastate"):
            announce()

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())


def on_cpu(function: Callable[..., Any], body: Callable[..., Any], **options: Any) -> None:
    """Let CPU kernels call `function`, for which `body` is compiled."""
    overload(function, jit_options=options, strict=False, target="cpu")(lambda *args, **kwargs: body)


def scalar(function: Function) -> Function:
    """Mark a formula, to be inlined into any CPU or CUDA kernel that calls it."""
    on_cpu(function, function, forceinline=True, **_FORMULA)
    SHARED.append(function)
    return function


def loop(function: Function) -> Function:
    """Mark a loop that only kernels call."""
    on_cpu(function, function, **_LOOP)
    SHARED.append(function)
    return function


def cached(compiler: Callable[..., Any], function: Function) -> Function:
    """Compile `function` on first use, and keep the result beside it or else in the user's cache folder."""
    # Numba names its cache after the function and watches one file, so a helper elsewhere would go stale.
    function.__qualname__ += f"_{source_digest(Path(function.__code__.co_filename).parent)}"
    # Numba raises if neither folder can be written.
    with suppress(RuntimeError):
        dispatcher = compiler(function, cache=True)
        if not (stats := getattr(dispatcher, "stats", None)) or shutil.disk_usage(stats.cache_path).free > _CACHE_BYTES:
            return cast(Function, dispatcher)
    return cast(Function, compiler(function))


def kernel(function: Function) -> Function:
    """Mark a CPU kernel."""
    return cached(partial(numba.njit, nogil=True, **_LOOP), function)


@kernel
def start() -> None:
    """Nothing, but Numba imports all of itself and its extensions to run a first kernel."""
