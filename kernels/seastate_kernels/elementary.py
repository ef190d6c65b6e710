"""Branch-free exp, log, sine and cosine, good to float32 precision.

A call into the C maths library stops a loop from vectorising; these polynomials do not.
"""

import math

import numpy as np

from seastate_kernels.jit import f32, i32, scalar

TAU = 2 * math.pi
_LN2 = math.log(2)
_SQRT_HALF_BITS = 0x3F3504F3


@scalar
def _from_bits(bits: int) -> float:
    return np.int32(bits).view(np.float32)  # type: ignore[return-value]


@scalar
def _to_bits(value: float) -> int:
    return np.float32(value).view(np.int32)  # type: ignore[return-value]


@scalar
def exp(x: float) -> float:
    """e to the power x, with x held within ±80."""
    x = min(max(f32(x), f32(-80)), f32(80))
    biased_exponent = i32(x * f32(1 / _LN2) + f32(127.5))
    exponent = f32(i32(biased_exponent - 127))
    # The logarithm of 2 is taken off in two parts, the first of which multiplies exactly.
    r = (x - exponent * f32(355 / 512)) - exponent * f32(_LN2 - 355 / 512)
    tail = f32(1 / 24) + r * (f32(1 / 120) + r * (f32(1 / 720) + r * f32(1 / 5040)))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * tail)))
    return series * _from_bits(biased_exponent << 23)


@scalar
def log(x: float) -> float:
    """Natural logarithm of a positive number."""
    shifted = i32(_to_bits(x) - _SQRT_HALF_BITS)
    mantissa = _from_bits((shifted & 0x7FFFFF) + _SQRT_HALF_BITS)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    z = s * s
    series = s * (f32(2) + z * (f32(2 / 3) + z * (f32(2 / 5) + z * f32(2 / 7))))
    return series + f32(i32(shifted >> 23)) * f32(_LN2)


@scalar
def cos_sin(turns: float) -> tuple[float, float]:
    """Cosine and sine of an angle given in whole turns."""
    halves = turns + turns
    nearest = i32(halves + (f32(0.5) if halves > f32(0) else f32(-0.5)))
    x = f32(halves - f32(nearest)) * f32(math.pi)
    z = x * x
    sin_tail = f32(-1 / 5040) + z * (f32(1 / 362880) + z * f32(-1 / 39916800))
    cos_tail = f32(-1 / 720) + z * (f32(1 / 40320) + z * (f32(-1 / 3628800) + z * f32(1 / 479001600)))
    sin = x + x * z * (f32(-1 / 6) + z * (f32(1 / 120) + z * sin_tail))
    cos = f32(1) + z * (f32(-1 / 2) + z * (f32(1 / 24) + z * cos_tail))
    sign = _from_bits(0x3F800000 | (nearest << 31))
    return sign * cos, sign * sin


@scalar
def squared(z: complex) -> float:
    """The square of the modulus."""
    return z.real * z.real + z.imag * z.imag


@scalar
def phasor(turns: float) -> complex:
    """exp(2πi turns)."""
    cos, sin = cos_sin(turns)
    return complex(cos, sin)
