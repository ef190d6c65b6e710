"""A vessel's answer to each wave."""

from numba import cuda

from seastate_kernels import responses, tables
from seastate_kernels.cuda.jit import kernel
from seastate_kernels.jit import Array, f32
from seastate_kernels.roll import equivalent_damping, published_roll, redamping, squared_rate
from seastate_kernels.tables import locate


@kernel
def fill_encounter(speeds: Array, starts: Array, omega: Array, shortening: Array, cos: Array, out: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, speeds.size, rows):
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            out[i] = responses.encounter_frequency(omega[i], shortening[i], cos[i], speeds[r])


@kernel
def apply_closed_form(
    hulls: Array, starts: Array, omega: Array, shortening: Array, omega_e: Array, cos_heading: Array,
    sin_heading: Array, amplitude: Array, heave: Array, roll: Array, pitch: Array,
) -> None:  # fmt: skip
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, hulls.shape[0], rows):
        hull = responses.hull_of(hulls[r])
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            x, y, z = responses.closed_form(
                omega[i], shortening[i], f32(omega_e[i]), cos_heading[i], sin_heading[i], hull
            )
            heave[i], roll[i], pitch[i] = amplitude[i] * x, amplitude[i] * y, amplitude[i] * z


@kernel
def apply_published_roll(
    constants: Array, omega: Array, shortening: Array, omega_e: Array, cos_heading: Array, sin_heading: Array,
    amplitude: Array, roll: Array,
) -> None:  # fmt: skip
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for i in range(row * lanes + lane, omega.size, rows * lanes):
        response = published_roll(omega[i], shortening[i], omega_e[i], cos_heading[i], sin_heading[i], constants)
        roll[i] = amplitude[i] * response


@kernel
def fill_forces(
    values: Array, speed_axis: Array, omega_axis: Array, heading_axis: Array, speeds: Array,
    starts: Array, omega: Array, cos_heading: Array, sin_heading: Array, headings: Array, forces: Array,
) -> None:  # fmt: skip
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, speeds.size, rows):
        s, w = tables.locate_speed(speed_axis, speeds[r]), (0, f32(0))
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            h = tables.locate_heading(heading_axis, tables.angle(cos_heading[i], sin_heading[i]))
            w = locate(omega_axis, omega[i], w[0])
            found = tables.forces_at(values, omega_axis.size, heading_axis.size, s, w, h)
            forces[0, i], forces[1, i], forces[2, i] = found


@kernel
def apply_oscillators(
    tuning: Array, horizontal: int, starts: Array, omega: Array, omega_e: Array, amplitude: Array,
    first: Array, second: Array, third: Array,
) -> None:  # fmt: skip
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, tuning.shape[0], rows):
        tuned = tables.tuning_of(tuning[r])
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            x, y, z = tables.compliances(omega[i], f32(omega_e[i]), tuned, horizontal)
            first[i] *= x * amplitude[i]
            second[i] *= y * amplitude[i]
            third[i] *= z * amplitude[i]


@kernel
def apply_model_error(hulls: Array, errors: Array, starts: Array, omega: Array, cos: Array, motions: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, errors.shape[0], rows):
        for m in range(3):
            z = responses.errors_of(errors[r, m])
            for i in range(starts[r] + lane, starts[r + 1], lanes):
                motions[m, i] *= responses.error_at(omega[i], cos[i], hulls[r, 0], z)


@kernel
def sum_squared_rates(
    hulls: Array, quadratic: float, totals: Array, starts: Array, omega_e: Array, roll: Array, parts: Array
) -> None:
    """Fill `parts` (record, part) with the squared roll rates, under the damping that their last `totals` give."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, hulls.shape[0], rows):
        _, _, _, period, linear = responses.hull_of(hulls[r])
        damping = equivalent_damping(period, linear, quadratic, totals[r])
        for part in range(lane, parts.shape[1], lanes):
            total = f32(0)
            for i in range(starts[r] + part, starts[r + 1], parts.shape[1]):
                total += squared_rate(roll[i], omega_e[i], period, linear, damping)
            parts[r, part] = total


@kernel
def redamp(hulls: Array, quadratic: float, totals: Array, starts: Array, omega_e: Array, roll: Array) -> None:
    """Give `roll` the damping that the `totals` of its squared rates call for."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, hulls.shape[0], rows):
        _, _, _, period, linear = responses.hull_of(hulls[r])
        damping = equivalent_damping(period, linear, quadratic, totals[r])
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            roll[i] *= redamping(omega_e[i], period, linear, damping)


@kernel
def mount(matrix: Array, motions: Array, out: Array) -> None:
    """`out = matrix @ motions`. A library's product may be set to round to TF32."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for i in range(row * lanes + lane, motions.shape[1], rows * lanes):
        for m in range(matrix.shape[0]):
            total = matrix[m, 0] * motions[0, i]
            for j in range(1, matrix.shape[1]):
                total += matrix[m, j] * motions[j, i]
            out[m, i] = total
