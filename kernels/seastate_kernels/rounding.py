"""Products in float32 whose rounding is not left to the compiler.

A last-digit change in a wave's frequency or direction shifts its phase by 1e-3 rad within an hour. So that a seed
gives the same record on every device, each product on the way to them that is then added is one of these two.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from seastate_kernels.jit import f32, on_cpu


def fma(a: float, b: float, c: float) -> float:
    """a × b + c, rounded once."""
    return f32(float(a) * float(b) + float(c))


def product(a: float, b: float) -> float:
    """a × b, rounded before it is added to anything."""
    return f32(a) * f32(b)


def _type_fmuladd(_: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType()] * 3)
        # On a CPU without the instruction this rounds twice, where llvm.fma would call a slow library.
        return builder.call(builder.module.declare_intrinsic("llvm.fmuladd", [ir.FloatType()], kind), arguments)

    return types.float32(types.float32, types.float32, types.float32), generate


_fmuladd: Any = intrinsic(_type_fmuladd)
on_cpu(fma, lambda a, b, c: _fmuladd(a, b, c), forceinline=True)
on_cpu(product, product, forceinline=True, fastmath=False)
