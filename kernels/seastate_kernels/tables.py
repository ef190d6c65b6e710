"""Responses from a grid of forces, each over its oscillator's impedance at the encounter frequency."""

import math

from seastate_kernels.elementary import TAU
from seastate_kernels.jit import ONE, Array, f32, i32, kernel, loop, scalar, u32
from seastate_kernels.responses import oscillator, over
from seastate_kernels.vectors import trilinear

# Nothing but inertia resists surge, sway and yaw, so they would grow without bound where a vessel keeps pace with a
# wave. Their inertia is taken at no less than this share of the wave's own frequency.
HELD = 0.25
# An interval of an axis, and a share of it.
Place = tuple[int, float]
# The period and damping ratio of the oscillators of heave, roll and pitch, and of one that heave and pitch share.
Pair = tuple[float, float]
Tuning = tuple[Pair, Pair, Pair, Pair]
Forces = tuple[complex, complex, complex]


@scalar
def locate(axis: Array, x: float, guess: int) -> Place:
    """The interval that holds `x`, and how far along it `x` lies. Beyond an end, it is at that end."""
    i = min(max(guess, 0), len(axis) - 2)
    while i > 0 and x < axis[i]:
        i -= 1
    while i < len(axis) - 2 and x >= axis[i + 1]:
        i += 1
    return i, min(max(f32((x - axis[i]) / (axis[i + 1] - axis[i])), f32(0)), f32(1))


@scalar
def angle(cos: float, sin: float) -> float:
    """The angle from 0 to 2π, within 2e-7, without the branches and the call of atan2."""
    x, y = abs(cos), abs(sin)
    # Turning by an eighth or three eighths of a half turn leaves a tangent under 0.42.
    c, s = (f32(0.9238795325), f32(0.3826834324)) if y < x else (f32(0.3826834324), f32(0.9238795325))
    t = (y * c - x * s) / (x * c + y * s)
    z = t * t
    tail = f32(-1 / 7) + z * (f32(1 / 9) + z * (f32(-1 / 11) + z * f32(1 / 13)))
    first = t + t * z * (f32(-1 / 3) + z * (f32(1 / 5) + z * tail)) + f32(math.pi / 8 if y < x else 3 * math.pi / 8)
    half = first if cos >= 0 else f32(math.pi) - first
    return half if sin >= 0 else f32(TAU) - half


@scalar
def locate_heading(axis: Array, heading: float) -> Place:
    """`locate` on an axis that goes round the circle, with a further heading at each end."""
    return locate(axis, heading, i32(heading * f32((axis.size - 2) / TAU)) + 1)


@scalar
def locate_speed(axis: Array, speed: float) -> Place:
    """`locate`, where the axis may have one speed. On a row, the share is 0."""
    if axis.size == 1 or speed >= axis[axis.size - 1]:
        return axis.size - 1, f32(0)
    return locate(axis, speed, 0)


@scalar
def forces_at(values: Array, frequencies: int, headings: int, s: Place, w: Place, h: Place) -> Forces:
    """Three forces at a located speed, frequency and heading. `values` is flat, with six numbers for each point."""
    row = 6 * headings
    start = (s[0] * frequencies + w[0]) * row + 6 * h[0]
    # On a row, the next speed may not have been filled.
    sums = trilinear(values, start, (6, row, frequencies * row if s[1] > 0 else 0), (h[1], w[1], s[1]))
    return complex(sums[0], sums[1]), complex(sums[2], sums[3]), complex(sums[4], sums[5])


@scalar
def tuning_of(row: Array) -> Tuning:
    return (row[0], row[1]), (row[2], row[3]), (row[4], row[5]), (row[6], row[7])


@scalar
def compliances(omega: float, omega_e: float, tuning: Tuning, horizontal: int) -> Forces:
    """Motion over force: in heave, roll and pitch, or if `horizontal` in surge, sway and yaw."""
    if horizontal:
        ratio = max(abs(omega_e) / omega, f32(HELD))
        free = complex(ONE / (ratio * ratio), f32(0))
        return free, free, free
    heave, roll, pitch, both = tuning
    shared = over(ONE, oscillator(omega_e, both[0], both[1]))
    return (
        shared * over(ONE, oscillator(omega_e, heave[0], heave[1])),
        over(ONE, oscillator(omega_e, roll[0], roll[1])),
        shared * over(ONE, oscillator(omega_e, pitch[0], pitch[1])),
    )


@loop
def _place_headings(axis: Array, cos_heading: Array, sin_heading: Array, places: Array) -> None:
    """Each heading's interval of `axis` plus its share of that. On an even axis, the loop vectorises."""
    step = (axis[axis.size - 1] - axis[0]) / f32(axis.size - 1)
    is_even = True
    for i in range(axis.size):
        is_even &= abs(axis[i] - axis[0] - f32(i) * step) < f32(1e-4) * step
    first, inverse, last = axis[0], ONE / step, f32(axis.size - 1.0001)
    for i in range(places.size):
        heading = angle(cos_heading[i], sin_heading[i])
        places[i] = min(max((heading - first) * inverse, f32(0)), last) if is_even else heading
    for i in range(0 if is_even else places.size):
        interval, share = locate_heading(axis, places[i])
        places[i] = min(f32(interval) + share, last)


@kernel
def fill_forces(
    values: Array, speed_axis: Array, omega_axis: Array, heading_axis: Array, speeds: Array,
    starts: Array, omega: Array, cos_heading: Array, sin_heading: Array, headings: Array, forces: Array,
) -> None:  # fmt: skip
    """Fill `forces` (3, component) with those of a wave of 1 m. `headings` is scratch space."""
    _place_headings(heading_axis, cos_heading, sin_heading, headings)
    first, second, third = forces[0], forces[1], forces[2]
    row, low, high, inverse = 0, ONE, ONE, ONE
    for r in range(speeds.size):
        s = locate_speed(speed_axis, speeds[r])
        for i in range(u32(starts[r]), u32(starts[r + 1])):
            # Frequencies come in order, so most lie in the interval of the one before.
            if not low <= omega[i] < high:
                row = locate(omega_axis, omega[i], row)[0]
                low, high = omega_axis[row], omega_axis[row + 1]
                inverse = ONE / (high - low)
            w, column = (row, min(max((omega[i] - low) * inverse, f32(0)), ONE)), i32(headings[i])
            h = (column, headings[i] - f32(column))
            first[i], second[i], third[i] = forces_at(values, omega_axis.size, heading_axis.size, s, w, h)


@kernel
def apply_oscillators(
    tuning: Array, horizontal: int, starts: Array, omega: Array, omega_e: Array, amplitude: Array,
    first: Array, second: Array, third: Array,
) -> None:  # fmt: skip
    """Turn three rows of forces into the motions in waves of that `amplitude`."""
    for r in range(tuning.shape[0]):
        own, tuned = slice(starts[r], starts[r + 1]), tuning_of(tuning[r])
        frequency, met, wave, x, y, z = omega[own], omega_e[own], amplitude[own], first[own], second[own], third[own]
        for i in range(frequency.size):
            height, each = wave[i], compliances(frequency[i], f32(met[i]), tuned, horizontal)
            x[i], y[i], z[i] = x[i] * each[0] * height, y[i] * each[1] * height, z[i] * each[2] * height
