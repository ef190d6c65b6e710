"""Waves in water of finite depth. `shallowness` is ω² depth / g, the deep-water wave number times the depth."""

import math

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import exp
from seastate_kernels.jit import ONE, TWO, Array, f32, kernel, scalar
from seastate_kernels.rounding import fma


@scalar
def _tanh(x: float) -> float:
    decay, z = exp(-TWO * x), x * x
    return x * fma(z, fma(z, f32(2 / 15), f32(-1 / 3)), ONE) if x < f32(0.1) else (ONE - decay) / (ONE + decay)


@scalar
def _newton(kh: float, shallowness: float) -> float:
    tanh = _tanh(kh)
    return kh - fma(kh, tanh, -shallowness) / fma(kh, fma(-tanh, tanh, ONE), tanh)


@scalar
def shortening(shallowness: float) -> float:
    """The wave number over its deep-water value, from ω² = g k tanh(k depth)."""
    y = min(max(f32(shallowness), f32(1e-12)), f32(7))
    kh = _newton(_newton(_newton(y / math.sqrt(_tanh(y)), y), y), y)
    return kh / y if y < f32(7) else ONE


@scalar
def tma(shallowness: float) -> float:
    """Kitaigorodskii's factor, which turns a JONSWAP spectrum into a TMA one."""
    ratio = shortening(shallowness)
    tanh = ONE / ratio
    return tanh * tanh / (ONE + min(f32(shallowness), f32(7)) * (ratio * ratio - ONE))


@scalar
def shortening_at(omega: float, depth: float) -> float:
    return shortening(omega * omega * f32(depth / GRAVITY))


@kernel
def fill_shortening(omega: Array, depth: float, out: Array) -> None:
    for i in range(omega.size):
        out[i] = shortening_at(omega[i], depth)
