"""Branch-free exp, log, sine and cosine, good to float32 precision.

A call into the C maths library stops a loop from vectorising; these polynomials do not.
"""

import math

import numpy as np

from seastate_kernels.jit import f32, i32, scalar
from seastate_kernels.rounding import fma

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
    biased_exponent = i32(fma(x, f32(1 / _LN2), f32(127.5)))
    exponent = f32(i32(biased_exponent - 127))
    # The logarithm of 2 is taken off in two parts, the first of which multiplies exactly.
    r = fma(exponent, f32(355 / 512 - _LN2), fma(exponent, f32(-355 / 512), x))
    tail = fma(r, fma(r, fma(r, f32(1 / 5040), f32(1 / 720)), f32(1 / 120)), f32(1 / 24))
    series = fma(r, fma(r, fma(r, fma(r, tail, f32(1 / 6)), f32(1 / 2)), f32(1)), f32(1))
    return series * _from_bits(biased_exponent << 23)


@scalar
def log(x: float) -> float:
    """Natural logarithm of a positive number."""
    shifted = i32(_to_bits(x) - _SQRT_HALF_BITS)
    mantissa = _from_bits((shifted & 0x7FFFFF) + _SQRT_HALF_BITS)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    z = s * s
    series = fma(z, fma(z, fma(z, f32(2 / 7), f32(2 / 5)), f32(2 / 3)), f32(2))
    return fma(f32(i32(shifted >> 23)), f32(_LN2), s * series)


@scalar
def cos_sin(turns: float) -> tuple[float, float]:
    """Cosine and sine of an angle given in whole turns."""
    halves = turns + turns
    nearest = i32(halves + (f32(0.5) if halves > f32(0) else f32(-0.5)))
    x = f32(halves - f32(nearest)) * f32(math.pi)
    z = x * x
    sin_tail = fma(z, fma(z, f32(-1 / 39916800), f32(1 / 362880)), f32(-1 / 5040))
    cos_tail = fma(z, fma(z, fma(z, f32(1 / 479001600), f32(-1 / 3628800)), f32(1 / 40320)), f32(-1 / 720))
    sin = fma(x * z, fma(z, fma(z, sin_tail, f32(1 / 120)), f32(-1 / 6)), x)
    cos = fma(z, fma(z, fma(z, cos_tail, f32(1 / 24)), f32(-1 / 2)), f32(1))
    sign = _from_bits(0x3F800000 | (nearest << 31))
    return sign * cos, sign * sin


@scalar
def squared(z: complex) -> float:
    """The square of the modulus."""
    return z.real * z.real + z.imag * z.imag


@scalar
def times(factor: float, z: complex) -> complex:
    """A product that does not make the real `factor` complex first."""
    return complex(factor * z.real, factor * z.imag)


@scalar
def phasor(turns: float) -> complex:
    """exp(2πi turns)."""
    cos, sin = cos_sin(turns)
    return complex(cos, sin)
