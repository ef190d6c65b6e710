"""Responses interpolated from a table. Real and imaginary parts are interpolated, so phases may wrap."""

import math

from seastate_kernels.elementary import TAU
from seastate_kernels.jit import ONE, Array, f32, i32, kernel, scalar


@scalar
def locate(axis: Array, x: float, guess: int) -> tuple[int, float]:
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
def _blend(first: complex, second: complex, share: float) -> complex:
    rest = ONE - share
    return complex(rest * first.real + share * second.real, rest * first.imag + share * second.imag)


@scalar
def interpolate(values: Array, s: int, h: tuple[int, float], w: tuple[int, float], motion: int) -> complex:
    """`values` (speed, heading, omega, motion) at the speed `s`, and at a located heading and frequency."""
    below = _blend(values[s, h[0], w[0], motion], values[s, h[0], w[0] + 1, motion], w[1])
    above = _blend(values[s, h[0] + 1, w[0], motion], values[s, h[0] + 1, w[0] + 1, motion], w[1])
    return _blend(below, above, h[1])


@scalar
def locate_heading(axis: Array, heading: float) -> tuple[int, float]:
    """`locate` on an axis that goes round the circle, with a further heading at each end."""
    return locate(axis, heading, i32(heading * f32((axis.size - 2) / TAU)) + 1)


@scalar
def response_at(values: Array, s: tuple[int, float], h: tuple[int, float], w: tuple[int, float], m: int) -> complex:
    """`values` at a located speed, heading and frequency."""
    response = interpolate(values, s[0], h, w, m)
    return _blend(response, interpolate(values, s[0] + 1, h, w, m), s[1]) if s[1] > 0 else response


@kernel
def apply_table(
    values: Array, speed_axis: Array, heading_axis: Array, omega_axis: Array,
    speeds: Array, starts: Array, omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
    headings: Array, motions: Array,
) -> None:  # fmt: skip
    """Fill `motions` (motion, component) with the table's answer to each wave. `headings` is scratch space."""
    for i in range(omega.size):
        headings[i] = angle(cos_heading[i], sin_heading[i])
    w = (0, f32(0))
    for r in range(speeds.size):
        s = locate(speed_axis, speeds[r], 0)
        for i in range(starts[r], starts[r + 1]):
            h, w = locate_heading(heading_axis, headings[i]), locate(omega_axis, omega[i], w[0])
            for m in range(motions.shape[0]):
                motions[m, i] = amplitude[i] * response_at(values, s, h, w, m)
