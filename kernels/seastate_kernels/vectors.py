"""Sums of short rows, in the CPU's vector registers. Numba vectorises loops alone, and these are too short for that."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from seastate_kernels.jit import Array, f32, on_cpu

Six = tuple[float, float, float, float, float, float]
# The CPU reads eight numbers for each row, so an array needs this many after its last one.
PADDING = 2


def weighted_rows(values: Array, starts: tuple[int, ...], weights: tuple[float, ...]) -> Six:
    """The sum of the rows of six float32 `values` that begin at `starts`, each times its weight."""
    a = b = c = d = e = f = f32(0)
    for row in range(len(starts)):
        at, weight = starts[row], weights[row]
        a, b, c = a + weight * values[at], b + weight * values[at + 1], c + weight * values[at + 2]
        d, e, f = d + weight * values[at + 3], e + weight * values[at + 4], f + weight * values[at + 5]
    return a, b, c, d, e, f


def _type_weighted_rows(_: Any, values: Any, starts: Any, weights: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector, lane = ir.VectorType(ir.FloatType(), 8), ir.IntType(32)
        total, everywhere = vector(None), ir.VectorType(lane, 8)(None)
        for row in range(len(starts)):
            start = builder.gep(data, [builder.extract_value(arguments[1], row)])
            loaded = builder.load(builder.bitcast(start, vector.as_pointer()), align=4)
            weight = builder.insert_element(vector(None), builder.extract_value(arguments[2], row), lane(0))
            term = builder.fmul(loaded, builder.shuffle_vector(weight, weight, everywhere), flags=["contract"])
            total = builder.fadd(total, term, flags=["contract"])
        parts = [builder.extract_element(total, lane(part)) for part in range(6)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.float32, 6)(values, starts, weights), generate


_weighted_rows: Any = intrinsic(_type_weighted_rows)
on_cpu(weighted_rows, lambda values, starts, weights: _weighted_rows(values, starts, weights), forceinline=True)
