"""The integrals of a panel method: of a source and a dipole over flat panels, and of the waves that they make.

A hull is given by the panels of its port bow. Its four quarters are those panels, mirrored in x if the quarter's
number is odd, and in y from 2 on. `sources` and `dipoles` are on (quarter, point, panel).
"""

import math

import numpy as np

from seastate_kernels.elementary import TAU, exp, phasor, times
from seastate_kernels.jit import HALF, ONE, Array, f32, i32, kernel, loop, scalar, u32

Point = tuple[float, float, float]
# Beyond so many of its radii, a panel acts as a point.
_NEAR = 5.0
# The least logarithm of a wave's decay. Smaller values would make float32 arithmetic slow.
_FAINT = f32(-25)


@loop
def _exact(corners: Array, normal: Array, point: Point) -> tuple[float, float]:
    """The integrals of 1/r and of its normal derivative over one panel, as the sums of its edges' parts."""
    x, y, z = point
    height = (x - corners[0, 0]) * normal[0] + (y - corners[0, 1]) * normal[1] + (z - corners[0, 2]) * normal[2]
    logarithms, turn = 0.0, complex(1, 0)
    ax, ay, az = corners[3, 0] - x, corners[3, 1] - y, corners[3, 2] - z
    a = math.sqrt(ax * ax + ay * ay + az * az)
    for corner in range(4):
        bx, by, bz = corners[corner, 0] - x, corners[corner, 1] - y, corners[corner, 2] - z
        b = math.sqrt(bx * bx + by * by + bz * bz)
        edge = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2 + (bz - az) ** 2)
        # Twice the area between the edge and the point's foot on the panel's plane.
        swept = (ay * bz - az * by) * normal[0] + (az * bx - ax * bz) * normal[1] + (ax * by - ay * bx) * normal[2]
        if edge > 1e-9 and a + b - edge > 1e-12:
            logarithms += swept / edge * math.log((a + b + edge) / (a + b - edge))
            turn *= complex(a * b + ax * bx + ay * by + az * bz + abs(height) * (a + b), swept)
        ax, ay, az, a = bx, by, bz, b
    solid_angle = 2 * abs(math.atan2(turn.imag, turn.real)) if abs(height) > 1e-9 else 0.0
    return logarithms - abs(height) * solid_angle, math.copysign(solid_angle, height)


@kernel
def fill_rankine(
    points: Array, corners: Array, centres: Array, normals: Array, areas: Array, sources: Array, dipoles: Array
) -> None:
    """The integrals of 1/r, and of its derivative along each panel's normal, as each of the `points` sees them."""
    for j in range(areas.size):
        radius = 0.0
        for corner in range(4):
            dx, dy = corners[j, corner, 0] - centres[j, 0], corners[j, corner, 1] - centres[j, 1]
            radius = max(radius, math.sqrt(dx * dx + dy * dy + (corners[j, corner, 2] - centres[j, 2]) ** 2))
        for quarter in range(4):
            for i in range(points.shape[0]):
                point = (points[i, 0] * (1 - 2 * (quarter % 2)), points[i, 1] * (1 - 2 * (quarter // 2)), points[i, 2])
                dx, dy, dz = point[0] - centres[j, 0], point[1] - centres[j, 1], point[2] - centres[j, 2]
                r = math.sqrt(dx * dx + dy * dy + dz * dz)
                if r < _NEAR * radius:
                    source, dipole = _exact(corners[j], normals[j], point)
                else:
                    source = areas[j] / r
                    dipole = source * (dx * normals[j, 0] + dy * normals[j, 1] + dz * normals[j, 2]) / (r * r)
                sources[quarter, i, j], dipoles[quarter, i, j] = source, dipole


@scalar
def _bilinear(table: Array, i: int, j: int, down: float, right: float, part: int) -> complex:
    upper = times(ONE - right, table[i, j, part]) + times(right, table[i, u32(j + 1), part])
    lower = times(ONE - right, table[u32(i + 1), j, part]) + times(right, table[u32(i + 1), u32(j + 1), part])
    return times(ONE - down, upper) + times(down, lower)


@scalar
def _look_up(table: Array, row: float, column: float) -> tuple[complex, complex, complex]:
    """A table (row, column, 3), between its entries."""
    row, column = min(f32(row), f32(table.shape[0] - 1.001)), min(f32(column), f32(table.shape[1] - 1.001))
    i, j = u32(i32(row)), u32(i32(column))
    down, right = row - f32(i), column - f32(j)
    first, second = _bilinear(table, i, j, down, right, 0), _bilinear(table, i, j, down, right, 1)
    return first, second, _bilinear(table, i, j, down, right, 2)


@kernel
def fill_waves(
    centres: Array, normals: Array, areas: Array, blur: Array, wave_number: float, deep: Array, step: float,
    bed: Array, bed_steps: Array, sources: Array, dipoles: Array,
) -> None:  # fmt: skip
    """The waves' part of the Green function, and its derivative along each panel's normal, times the panel's area.

    Each table holds the function and its derivatives outwards and upwards. `deep` is on √(KR) and √(−K(z + ζ)), in
    one `step`. `bed` is what finite depth adds, on R and −(z + ζ), and then on R and |z − ζ|; in deep water it is
    empty. A panel's `blur` is the square that its size adds to a horizontal distance.
    """
    k, scale = f32(wave_number), f32(wave_number / step**2)
    for i in range(areas.size):
        for j in range(i + 1):
            below, apart = -centres[i, 2] - centres[j, 2], centres[i, 2] - centres[j, 2]
            column, blurred = math.sqrt(scale * below), HALF * (blur[i] + blur[j])
            for quarter in range(4):
                sign_x, sign_y = f32(1 - 2 * (quarter % 2)), f32(1 - 2 * (quarter // 2))
                dx, dy = centres[j, 0] - sign_x * centres[i, 0], centres[j, 1] - sign_y * centres[i, 1]
                distance = math.sqrt(dx * dx + dy * dy + blurred)
                value, outwards, upwards = _look_up(deep, math.sqrt(scale * distance), column)
                value, outwards, up_i = times(k, value), times(k * k, outwards), times(k * k, upwards)
                up_j = up_i
                if bed.size:
                    summed = _look_up(bed[0], distance / bed_steps[0], below / bed_steps[1])
                    differed = _look_up(bed[1], distance / bed_steps[0], abs(apart) / bed_steps[1])
                    value, outwards = value + summed[0] + differed[0], outwards + summed[1] + differed[1]
                    rising = differed[2] if apart > 0 else -differed[2]
                    up_i, up_j = up_i + summed[2] + rising, up_j + summed[2] - rising
                along_j = (dx * normals[j, 0] + dy * normals[j, 1]) / distance
                along_i = -(dx * sign_x * normals[i, 0] + dy * sign_y * normals[i, 1]) / distance
                sources[quarter, i, j], sources[quarter, j, i] = times(areas[j], value), times(areas[i], value)
                dipoles[quarter, i, j] = times(areas[j] * along_j, outwards) + times(areas[j] * normals[j, 2], up_j)
                dipoles[quarter, j, i] = times(areas[i] * along_i, outwards) + times(areas[i] * normals[i, 2], up_i)


@kernel
def combine_quarters(still: Array, rising: Array, wave_number: float, matrices: Array) -> None:
    """Add to the waves' `matrices` (2, quarter, point, panel) their `still` part, and to the dipoles K times `rising`.

    Then turn the quarters into the four kinds of symmetry, which are odd in x and in y as a quarter is mirrored.
    """
    for part in range(2):
        k, values, fixed = f32(wave_number * part), matrices[part].reshape(4, -1), still[part].reshape(4, -1)
        for quarter in range(4):
            row, first, second = values[quarter], fixed[quarter], rising[quarter].reshape(-1)
            for i in range(row.size):
                row[i] += first[i] + k * second[i]
        a, b, c, d = values[0], values[1], values[2], values[3]
        for i in range(a.size):
            port_sum, port_gap, starboard_sum, starboard_gap = a[i] + b[i], a[i] - b[i], c[i] + d[i], c[i] - d[i]
            a[i], b[i] = port_sum + starboard_sum, port_gap + starboard_gap
            c[i], d[i] = port_sum - starboard_sum, port_gap - starboard_gap


@loop
def _dot(first_real: Array, first_imag: Array, sense: float, second_real: Array, second_imag: Array) -> complex:
    """The sum of products, with the first factors conjugated if `sense` is −1."""
    real_real, real_imag, imag_real, imag_imag = f32(0), f32(0), f32(0), f32(0)
    for p in range(first_real.size):
        real_real += first_real[p] * second_real[p]
        real_imag += first_real[p] * second_imag[p]
        imag_real += first_imag[p] * second_real[p]
        imag_imag += first_imag[p] * second_imag[p]
    return complex(real_real - sense * imag_imag, real_imag + sense * imag_real)


@kernel
def integrate_waves(
    centres: Array, normals: Array, weights: Array, places: Array, wave_numbers: Array, headings: Array, depth: float,
    of_flow: bool, out: Array,
) -> None:  # fmt: skip
    """Fill `out` (wave number, heading, motion) with sums over the panels of a weight times an incident wave.

    That is the wave's pressure head, or with `of_flow` its derivative along the normal over k. `centres` and `normals`
    are (3, panel). `weights` (row, real and imaginary, motion, panel) are interpolated at each wave's row in `places`.
    They are conjugated where that is negative.
    """
    x, y, z, size = centres[0], centres[1], centres[2], centres.shape[1]
    normal_x, normal_y, normal_z = normals[0], normals[1], normals[2]
    head, rise = np.empty(size, np.float32), np.empty(size, np.float32)
    real, imag = np.empty(size, np.float32), np.empty(size, np.float32)
    for w in range(wave_numbers.size):
        k, twice_depth = f32(wave_numbers[w]), f32(2 * depth)
        scale = ONE / (ONE + exp(-k * twice_depth))
        for p in range(size):
            direct, reflected = exp(max(k * z[p], _FAINT)), exp(max(-k * (z[p] + twice_depth), _FAINT))
            head[p], rise[p] = scale * (direct + reflected), scale * (direct - reflected) * normal_z[p]
        for h in range(headings.size):
            cos, sin = f32(math.cos(headings[h])), f32(math.sin(headings[h]))
            for p in range(size):
                across = -head[p] * (normal_x[p] * cos + normal_y[p] * sin)
                amplitude = complex(rise[p], across) if of_flow else complex(head[p], f32(0))
                wave = amplitude * phasor(-k * f32(1 / TAU) * (x[p] * cos + y[p] * sin))
                real[p], imag[p] = wave.real, wave.imag
            row, sense = int(abs(places[w, h])), f32(math.copysign(1, places[w, h]))
            share = abs(places[w, h]) - row
            for m in range(out.shape[2]):
                out[w, h, m] = (1 - share) * _dot(weights[row, 0, m], weights[row, 1, m], sense, real, imag)
                if share > 0:
                    out[w, h, m] += share * _dot(weights[row + 1, 0, m], weights[row + 1, 1, m], sense, real, imag)
