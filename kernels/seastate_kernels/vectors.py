"""Sums of short rows in the CPU's vector registers. Numba vectorises loops alone, and these are too short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from seastate_kernels.jit import ONE, Array, f32, on_cpu

Six = tuple[float, float, float, float, float, float]
# The CPU reads eight numbers for each row, so an array needs this many after its last one.
PADDING = 2
# The length of the rows that `add_scaled` takes.
LANES = 16


def trilinear(values: Array, start: int, strides: tuple[int, int, int], shares: tuple[float, float, float]) -> Six:
    """Between the eight rows of six float32 `values` that lie from `start` on, a stride apart along each axis."""
    a = b = c = d = e = f = f32(0)
    for corner in range(8):
        at, weight = start, ONE
        for axis in range(3):
            is_far = (corner >> axis) & 1
            at += is_far * strides[axis]
            weight *= shares[axis] if is_far else ONE - shares[axis]
        a, b, c = a + weight * values[at], b + weight * values[at + 1], c + weight * values[at + 2]
        d, e, f = d + weight * values[at + 3], e + weight * values[at + 4], f + weight * values[at + 5]
    return a, b, c, d, e, f


def _type_trilinear(_: Any, values: Any, start: Any, strides: Any, shares: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector, lane = ir.VectorType(ir.FloatType(), 8), ir.IntType(32)

        def along(axis: int, at: Any) -> Any:
            if axis < 0:
                return builder.load(builder.bitcast(builder.gep(data, [at]), vector.as_pointer()), align=4)
            near, far = along(axis - 1, at), along(axis - 1, builder.add(at, builder.extract_value(arguments[2], axis)))
            share = builder.insert_element(vector(None), builder.extract_value(arguments[3], axis), lane(0))
            share = builder.shuffle_vector(share, share, ir.VectorType(lane, 8)(None))
            step = builder.fmul(builder.fsub(far, near), share, flags=["contract"])
            return builder.fadd(near, step, flags=["contract"])

        row = along(2, arguments[1])
        parts = [builder.extract_element(row, lane(part)) for part in range(6)]
        return context.make_tuple(builder, signature.return_type, parts)

    inputs = (values, types.intp, types.UniTuple(types.intp, 3), types.UniTuple(types.float32, 3))
    return types.UniTuple(types.float32, 6)(*inputs), generate


_trilinear: Any = intrinsic(_type_trilinear)
on_cpu(trilinear, lambda values, start, strides, shares: _trilinear(values, start, strides, shares), forceinline=True)


def add_scaled(out: Array, at: int, weight: float, values: Array, start: int) -> None:
    """Add `weight` times `LANES` of the float32 `values` from `start` on to `out` from `at` on. Both are flat."""
    out[at : at + LANES] += weight * values[start : start + LANES]


def _type_add_scaled(_: Any, out: Any, at: Any, weight: Any, values: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, lane = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)

        def row(array: int, offset: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.bitcast(builder.gep(data, [arguments[offset]]), vector.as_pointer())

        weights = builder.insert_element(vector(None), arguments[2], lane(0))
        weights = builder.shuffle_vector(weights, weights, ir.VectorType(lane, LANES)(None))
        product = builder.fmul(builder.load(row(3, 4), align=4), weights, flags=["contract"])
        builder.store(builder.fadd(builder.load(row(0, 1), align=4), product, flags=["contract"]), row(0, 1), align=4)
        return context.get_dummy_value()

    return types.void(out, types.intp, types.float32, values, types.intp), generate


_add_scaled: Any = intrinsic(_type_add_scaled)
on_cpu(add_scaled, lambda out, at, weight, values, start: _add_scaled(out, at, weight, values, start), forceinline=True)
