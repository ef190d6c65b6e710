"""Wave spectra, and the sinusoids that stand for them."""

import math

from seastate_kernels.constants import GRAVITY
from seastate_kernels.counter import WAVES, uniform, words
from seastate_kernels.dispersion import tma
from seastate_kernels.elementary import cos_sin, exp, log
from seastate_kernels.jit import HALF, ONE, TWO, Array, f32, i32, kernel, loop, scalar, u32
from seastate_kernels.rounding import fma, product

# Columns of a table of wave systems. The density is LEVEL times `shape`.
# Long crests have infinite SPREADING, and deep water has infinite DEPTH.
LEVEL, OMEGA_P, GAMMA, TAIL, HEADING, SPREADING, DEPTH = range(7)
# Two ripples follow, each with its amplitude, its turns in an e-fold of frequency, and its phase in turns.
RIPPLES, COLUMNS = 7, 13
Ripple = tuple[float, float, float]
Form = tuple[float, float, float, Ripple, Ripple]
# The seed, the record and the first counter.
Key = tuple[int, int, int]
# A system's lowest frequency and its step, its level over a step, one over its peak frequency, and its form.
Comb = tuple[float, float, float, float, Form]
# The cosine and sine of a system's mean heading, its spreading, and where its quasi-random directions start.
Fan = tuple[float, float, float, int, int]

_NODES = 512
_LOG_FIRST, _LOG_STEP = math.log(0.4), math.log(1000 / 0.4) / _NODES
# Steps of the R2 sequence, which covers the unit square evenly in any few consecutive points.
_R2_U, _R2_V = round(0.7548776662466927 * 2**32), round(0.5698402909980532 * 2**32)


@scalar
def _ripple(log_x: float, ripple: Ripple) -> float:
    return ripple[0] * cos_sin(ripple[1] * log_x + ripple[2])[0]


@scalar
def shape(x: float, form: Form) -> float:
    """Unscaled JONSWAP or TMA density at x = ω/ωp, which is its peak in deep water and without ripples.

    `form` holds log γ, the power with which the tail falls, the shallowness at ωp, and ripples in the logarithm.
    """
    log_gamma, tail, shallowness, first, second = form
    offset, log_x = (x - ONE) * (f32(1 / 0.07) if x <= ONE else f32(1 / 0.09)), log(x)
    ripples = _ripple(log_x, first) + _ripple(log_x, second)
    deep = exp(ripples + log_gamma * exp(-HALF * offset * offset) - tail * (log_x + f32(0.25) / (x * x * x * x)))
    return deep if math.isinf(shallowness) else deep * tma(shallowness * x * x)


@scalar
def _form(system: Array) -> Form:
    shallowness, r = f32(system[OMEGA_P] ** 2 * system[DEPTH] / GRAVITY), system[RIPPLES:]
    first, second = (f32(r[0]), f32(r[1]), f32(r[2])), (f32(r[3]), f32(r[4]), f32(r[5]))
    return f32(math.log(system[GAMMA])), f32(system[TAIL]), shallowness, first, second


@scalar
def spread_direction(spreading: float, u: float, v: float) -> tuple[float, float]:
    """Cosine and sine of an angle θ drawn from cos^2s(θ/2), given two uniform numbers.

    tan(θ/2) is a Student variable of 2s + 1 degrees of freedom over their root, drawn by the polar method.
    """
    tangent = cos_sin(v)[0] * math.sqrt(max(exp(log(u) * f32(-2 / (2 * spreading + 1))) - ONE, f32(0)))
    square = product(tangent, tangent)
    scale = ONE / (ONE + square)
    return (ONE - square) * scale, TWO * tangent * scale


@kernel
def shape_moments(systems: Array, out: Array) -> None:
    """Fill `out` (system, 3) with the moments 0, 1 and 2 of the `shape` of `systems` (system, column)."""
    for s in range(systems.shape[0]):
        form = _form(systems[s])
        m0 = m1 = m2 = f32(0)
        for i in range(_NODES):
            x = exp(f32(_LOG_FIRST) + f32(i32(i)) * f32(_LOG_STEP))
            weight = shape(x, form) * x * f32(_LOG_STEP)
            m0, m1, m2 = m0 + weight, m1 + weight * x, m2 + weight * x * x
        out[s, 0], out[s, 1], out[s, 2] = m0, m1, m2


@kernel
def add_density(systems: Array, omega: Array, out: Array) -> None:
    """Add the density of `systems` (record, system, column) at `omega` (record, n) to `out`, in m² s/rad."""
    for r in range(systems.shape[0]):
        frequencies, row = omega[r], out[r]
        for system in systems[r]:
            level, omega_p, form = system[LEVEL], system[OMEGA_P], _form(system)
            for i in range(row.size if level > 0 else 0):
                row[i] += level * shape(f32(frequencies[i] / omega_p), form)


@scalar
def unit_amplitude(key: Key, i: int, gaussian: bool) -> complex:
    """A random phase, and a modulus whose mean square is 1."""
    phase, size, _, _ = words(key[0], key[1], WAVES, key[2] + i)
    height = math.sqrt(-log(uniform(size))) if gaussian else ONE
    cos, sin = cos_sin(uniform(phase))
    return complex(height * cos, height * sin)


@scalar
def comb_of(system: Array, low: float, high: float, count: int, even: bool) -> Comb:
    step = f32((high - low if even else math.log(high / low)) / (count - 1))
    return f32(low), step, f32(2 * step * system[LEVEL]), f32(1 / system[OMEGA_P]), _form(system)


@scalar
def frequency(comb: Comb, i: int, even: bool) -> float:
    return fma(f32(i32(i)), comb[1], comb[0]) if even else comb[0] * exp(f32(i32(i)) * comb[1])


@scalar
def scaled(unit: complex, comb: Comb, omega: float, even: bool) -> complex:
    """The amplitude that holds the variance of one step of frequency."""
    height = math.sqrt(comb[2] * shape(omega * comb[3], comb[4]) * (ONE if even else omega))
    return complex(unit.real * height, unit.imag * height)


@scalar
def fan_of(key: Key, system: Array) -> Fan:
    _, _, u, v = words(key[0], key[1], WAVES, key[2])
    return f32(math.cos(system[HEADING])), f32(math.sin(system[HEADING])), system[SPREADING], u, v


@scalar
def direction(fan: Fan, i: int) -> tuple[float, float]:
    """The cosine and sine of a wave's heading."""
    cos_mean, sin_mean, spreading, u, v = fan
    if math.isinf(spreading):
        return cos_mean, sin_mean
    cos, sin = spread_direction(spreading, uniform(u32(u + u32(i) * u32(_R2_U))), uniform(u32(v + u32(i) * u32(_R2_V))))
    return fma(cos_mean, cos, -(sin_mean * sin)), fma(cos_mean, sin, sin_mean * cos)


@loop
def unit_amplitudes(key: Key, gaussian: bool, amplitude: Array) -> None:
    for i in range(amplitude.size):
        amplitude[i] = unit_amplitude(key, i, gaussian)


@loop
def _amplitudes(key: Key, comb: Comb, even: bool, gaussian: bool, omega: Array, amplitude: Array) -> None:
    # Short loops overlap their iterations, where a long one waits on its own chain of results.
    for i in range(omega.size):
        omega[i] = frequency(comb, i, even)
    unit_amplitudes(key, gaussian, amplitude)
    for i in range(omega.size):
        amplitude[i] = scaled(amplitude[i], comb, omega[i], even)


@loop
def _directions(fan: Fan, cos_heading: Array, sin_heading: Array) -> None:
    if math.isinf(fan[2]):
        cos_heading.fill(fan[0])
        sin_heading.fill(fan[1])
        return
    for i in range(cos_heading.size):
        cos_heading[i], sin_heading[i] = direction(fan, i)


@kernel
def draw_components(
    seed: int, first_record: int, systems: Array, bands: Array, counts: Array, starts: Array, even: bool,
    gaussian: bool, omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
) -> None:  # fmt: skip
    """Fill the ragged arrays with `counts` (record, system) sinusoids for each wave system.

    Frequencies span `bands` (record, system, 2), evenly or in equal ratios. Each has a direction of its own,
    so that waves from different directions never share a frequency and stay incoherent.
    """
    for r in range(systems.shape[0]):
        stop = starts[r]
        for s in range(systems.shape[1]):
            start, stop = stop, stop + counts[r, s]
            if stop > start:
                key, system = (seed, first_record + r, start - starts[r]), systems[r, s]
                comb = comb_of(system, bands[r, s, 0], bands[r, s, 1], stop - start, even)
                _amplitudes(key, comb, even, gaussian, omega[start:stop], amplitude[start:stop])
                _directions(fan_of(key, system), cos_heading[start:stop], sin_heading[start:stop])
