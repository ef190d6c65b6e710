"""Wave spectra, and the sinusoids that stand for them."""

import math

from seastate_kernels.counter import WAVES, uniform, words
from seastate_kernels.elementary import cos_sin, exp, log
from seastate_kernels.jit import Array, f32, i32, kernel, loop, scalar

# Columns of a table of wave systems. The density is LEVEL times `shape`; long crests have infinite SPREADING.
LEVEL, OMEGA_P, GAMMA, TAIL, HEADING, SPREADING = range(6)

_NODES = 512
_LOG_FIRST, _LOG_STEP = math.log(0.4), math.log(1000 / 0.4) / _NODES
# Steps of the R2 sequence, which covers the unit square evenly in any few consecutive points.
_R2 = (0.7548776662466927, 0.5698402909980532)


@scalar
def shape(x: float, log_gamma: float, tail: float) -> float:
    """Unscaled JONSWAP density at x = ω/ωp, with a tail of x to the power −`tail`. It peaks at x = 1."""
    offset = (x - 1) * (1 / 0.07 if x <= 1 else 1 / 0.09)
    return exp(log_gamma * exp(-0.5 * offset * offset) - tail * (log(x) + 0.25 / (x * x * x * x)))


@scalar
def spread_direction(spreading: float, u: float, v: float) -> tuple[float, float]:
    """Cosine and sine of an angle θ drawn from cos^2s(θ/2), given two uniform numbers.

    tan(θ/2) is a Student variable of 2s + 1 degrees of freedom over their root, drawn by the polar method.
    """
    tangent = cos_sin(v)[0] * math.sqrt(max(exp(-2 * log(u) / (2 * spreading + 1)) - 1.0, 0.0))
    scale = 1 / (1 + tangent * tangent)
    return (1 - tangent * tangent) * scale, 2 * tangent * scale


@scalar
def _fraction(x: float) -> float:
    return max(x - i32(x), 1e-9)


@kernel
def shape_moments(gamma: Array, tail: Array, out: Array) -> None:
    """Fill `out` (spectrum, 3) with the moments 0, 1 and 2 of `shape`."""
    for s in range(gamma.size):
        log_gamma, power = math.log(gamma[s]), tail[s]
        m0 = m1 = m2 = 0.0
        for i in range(_NODES):
            x = 1.0 * exp(_LOG_FIRST + i32(i) * _LOG_STEP)
            weight = shape(x, log_gamma, power) * x * _LOG_STEP
            m0, m1, m2 = m0 + weight, m1 + weight * x, m2 + weight * x * x
        out[s, 0], out[s, 1], out[s, 2] = m0, m1, m2


@kernel
def add_density(systems: Array, omega: Array, out: Array) -> None:
    """Add the density of `systems` (record, system, 6) at `omega` (record, n) to `out`, in m² s/rad."""
    for r in range(systems.shape[0]):
        frequencies, row = omega[r], out[r]
        for system in systems[r]:
            level, omega_p, log_gamma, tail = system[LEVEL], system[OMEGA_P], math.log(system[GAMMA]), system[TAIL]
            for i in range(row.size if level > 0 else 0):
                row[i] += level * shape(frequencies[i] / omega_p, log_gamma, tail)


@loop
def _amplitudes(
    key: tuple[int, int, int], system: Array, low: float, high: float, even: bool, gaussian: bool,
    omega: Array, amplitude: Array,
) -> None:  # fmt: skip
    seed, record, first = key
    level, omega_p, log_gamma, tail = system[LEVEL], system[OMEGA_P], math.log(system[GAMMA]), system[TAIL]
    step = (high - low if even else math.log(high / low)) / (omega.size - 1)
    for i in range(omega.size):
        frequency = low + i32(i) * step if even else low * exp(i32(i) * step)
        variance = level * shape(frequency / omega_p, log_gamma, tail) * (step if even else step * frequency)
        phase, size, _, _ = words(seed, record, WAVES, first + i)
        height = f32(math.sqrt(2 * variance * (-log(uniform(size)) if gaussian else f32(1))))
        cos, sin = cos_sin(uniform(phase))
        omega[i] = frequency
        amplitude[i] = complex(height * cos, height * sin)


@loop
def _directions(key: tuple[int, int, int], system: Array, cos_heading: Array, sin_heading: Array) -> None:
    cos_mean, sin_mean, spreading = math.cos(system[HEADING]), math.sin(system[HEADING]), system[SPREADING]
    if math.isinf(spreading):
        for i in range(cos_heading.size):
            cos_heading[i], sin_heading[i] = cos_mean, sin_mean
        return
    _, _, first_u, first_v = words(key[0], key[1], WAVES, key[2])
    u, v = uniform(first_u), uniform(first_v)
    for i in range(cos_heading.size):
        cos, sin = spread_direction(spreading, _fraction(u + i32(i) * _R2[0]), _fraction(v + i32(i) * _R2[1]))
        cos_heading[i], sin_heading[i] = cos_mean * cos - sin_mean * sin, sin_mean * cos + cos_mean * sin


@kernel
def draw_components(
    seed: int, first_record: int, systems: Array, bands: Array, counts: Array, even: bool, gaussian: bool,
    omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
) -> None:  # fmt: skip
    """Fill the ragged arrays with `counts` (record, system) sinusoids for each wave system.

    Frequencies span `bands` (record, system, 2), evenly or in equal ratios. Each has a direction of its own,
    so that waves from different directions never share a frequency and stay incoherent.
    """
    stop = 0
    for r in range(systems.shape[0]):
        record_start = stop
        for s in range(systems.shape[1]):
            start, stop = stop, stop + counts[r, s]
            if stop > start:
                key, system = (seed, first_record + r, start - record_start), systems[r, s]
                low, high = bands[r, s, 0], bands[r, s, 1]
                _amplitudes(key, system, low, high, even, gaussian, omega[start:stop], amplitude[start:stop])
                _directions(key, system, cos_heading[start:stop], sin_heading[start:stop])
