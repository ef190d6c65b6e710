"""The one vector operation that Numba does not find by itself."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8


def _add_scaled_row(_: Any, target: Any, to: Any, source: Any, start: Any, scale: Any) -> Any:
    """`target[to] += scale * source[start]`, for contiguous arrays whose rows are `LANES` float32 wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)

        def row(which: int) -> Any:
            data = context.make_array(signature.args[which])(context, builder, arguments[which]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[which + 1]])

        first = builder.insert_element(vector(ir.Undefined), arguments[4], ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        product = builder.fmul(builder.load(row(2), align=4), spread, flags=["contract"])
        builder.store(builder.fadd(builder.load(row(0), align=4), product, flags=["contract"]), row(0), align=4)

    return types.void(target, types.intp, source, types.intp, types.float32), generate


add_scaled_row: Any = intrinsic(_add_scaled_row)
