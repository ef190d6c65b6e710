"""Drawing the sinusoids of a sea."""

from numba import cuda

from seastate_kernels import dispersion, measured, waves
from seastate_kernels.cuda.jit import kernel
from seastate_kernels.jit import Array


@kernel
def draw_components(
    seed: int, first_record: int, systems: Array, bands: Array, counts: Array, starts: Array, even: bool,
    gaussian: bool, omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
) -> None:  # fmt: skip
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, systems.shape[0], rows):
        start = starts[r]
        for s in range(systems.shape[1]):
            count, system, key = counts[r, s], systems[r, s], (seed, first_record + r, start - starts[r])
            if lane < count:
                comb = waves.comb_of(system, bands[r, s, 0], bands[r, s, 1], count, even)
                fan = waves.fan_of(key, system)
                for i in range(lane, count, lanes):
                    frequency = waves.frequency(comb, i, even)
                    omega[start + i] = frequency
                    amplitude[start + i] = waves.scaled(waves.unit_amplitude(key, i, gaussian), comb, frequency, even)
                    cos_heading[start + i], sin_heading[start + i] = waves.direction(fan, i)
            start += count


@kernel
def draw_measured(
    seed: int, first_record: int, nodes: Array, edges: Array, cumulative: Array, picks: Array, changes: Array,
    starts: Array, gaussian: bool, omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
) -> None:  # fmt: skip
    """The CPU's `measured.draw_components`."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, picks.size, rows):
        start, count, table = starts[r], starts[r + 1] - starts[r], cumulative[picks[r]]
        node, offset, change = 0, measured.first_draw(seed, first_record + r), changes[r]
        for i in range(lane, count, lanes):
            frequency, cos, sin, height, node = measured.component(table, nodes, edges, change, offset, i, count, node)
            omega[start + i], cos_heading[start + i], sin_heading[start + i] = frequency, cos, sin
            amplitude[start + i] = waves.unit_amplitude((seed, first_record + r, 0), i, gaussian) * height


@kernel
def fill_shortening(omega: Array, depth: float, out: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for i in range(row * lanes + lane, omega.size, rows * lanes):
        out[i] = dispersion.shortening_at(omega[i], depth)
