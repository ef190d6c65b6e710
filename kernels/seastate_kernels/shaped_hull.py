"""Heave, roll and pitch of a ship-shaped hull, from its main dimensions.

It is strip theory on a box, as the closed form is, but a section's added mass and damping go with its breadth, and
the broad middle of the hull takes most of the rolling moment. The constants are a least-squares fit to solvers'
tables for five hulls, with block coefficients from 0.48 to 0.93.
"""

from seastate_kernels.constants import GRAVITY
from seastate_kernels.elementary import exp
from seastate_kernels.jit import HALF, ONE, Array, f32, kernel
from seastate_kernels.responses import bessel, over, roll_impedance

_ADDED_MASS, _DAMPING, _DAMPING_DECAY, _DIFFRACTION = f32(0.26), f32(0.24), f32(0.19), f32(1.09)
# The hull's length to a wave. Its imaginary part fills the zeros that a box has and a real hull has not.
_LENGTH, _SHELTER = f32(0.97), f32(0.09)
_ROLL_LENGTH, _ROLL_DECAY = f32(0.68), f32(0.83)


@kernel
def apply_shaped_hull(
    hull: Array, omega: Array, shortening: Array, omega_e: Array, cos_heading: Array, sin_heading: Array,
    heave: Array, roll: Array, pitch: Array,
) -> None:  # fmt: skip
    """Fill the motions with the answer to waves of unit amplitude. `hull` is as the closed form takes it."""
    length, breadth, draught, period, ratio = f32(hull[0]), f32(hull[1]), f32(hull[2]), f32(hull[3]), f32(hull[4])
    for i in range(omega.size):
        met, cos, sin = f32(omega_e[i]), cos_heading[i], sin_heading[i]
        deep, k_encounter = omega[i] * omega[i] * f32(1 / GRAVITY), met * met * f32(1 / GRAVITY)
        k, added = deep * shortening[i], _ADDED_MASS * breadth
        damping = _DAMPING * breadth * exp(-_DAMPING_DECAY * k_encounter * breadth) * abs(met) * f32(1 / GRAVITY)
        impedance = complex(ONE - k_encounter * (draught + added), damping * met)
        force = complex(ONE - _DIFFRACTION * deep * added, damping * omega[i])
        section, x = force * over(exp(-deep * draught), impedance), HALF * _LENGTH * k * length * cos
        j0, j1_over_x = bessel(x)
        slope, j2 = f32(3) * k * cos, f32(3) * j1_over_x - j0
        heave[i] = section * complex(j0, _SHELTER * x * x * j1_over_x)
        pitch[i] = section * complex(-slope * _SHELTER * j2, slope * j1_over_x)
        moment = k * sin * exp(-_ROLL_DECAY * k * breadth * sin * sin) * bessel(_ROLL_LENGTH * x)[0]
        rolling = over(moment, roll_impedance(met, period, ratio))
        roll[i] = complex(rolling.imag, -rolling.real)
