"""The sinusoids that stand for a tabulated directional spectrum."""

import math

from seastate_kernels.counter import WAVES, uniform, words
from seastate_kernels.elementary import TAU, cos_sin
from seastate_kernels.jit import Array, f32, f64, kernel, scalar, u32
from seastate_kernels.rounding import product
from seastate_kernels.tables import locate
from seastate_kernels.waves import unit_amplitudes

_GOLDEN = round(0.6180339887498949 * 2**32)


@scalar
def first_draw(seed: int, record: int) -> int:
    """Where a record's quasi-random directions start."""
    return words(seed, record, WAVES, 0)[2]


@scalar
def _between(table: Array, node: int, share: float, edge: int) -> float:
    return (1 - f64(share)) * f64(table[node, edge]) + f64(product(share, table[node + 1, edge]))


@scalar
def component(
    table: Array, nodes: Array, edges: Array, change: Array, offset: int, i: int, count: int, node: int
) -> tuple[float, float, float, float, int]:
    """The frequency, heading's cosine and sine, and height of sinusoid `i` of `count`, and the `node` below it."""
    step = (nodes[len(nodes) - 1] - nodes[0]) / count
    frequency = nodes[0] + (i + 0.5) * step
    node, share = locate(nodes, frequency, node)
    low, high, below = 0, edges.size - 1, 0.0
    density = above = _between(table, node, share, high)
    wanted = density * uniform(u32(offset + u32(i) * u32(_GOLDEN)))
    while high - low > 1:
        middle = (low + high) // 2
        level = _between(table, node, share, middle)
        low, below, high, above = (middle, level, high, above) if level < wanted else (low, below, middle, level)
    heading = edges[low] + (edges[high] - edges[low]) * (wanted - below) / max(above - below, 1e-30)
    cos, sin = cos_sin((heading + change[2]) / TAU)
    return f32(frequency * change[1]), cos, sin, f32(change[0] * math.sqrt(2 * density * step)), node


@kernel
def draw_components(
    seed: int, first_record: int, nodes: Array, edges: Array, cumulative: Array, picks: Array, changes: Array,
    starts: Array, gaussian: bool, omega: Array, cos_heading: Array, sin_heading: Array, amplitude: Array,
) -> None:  # fmt: skip
    """Fill the ragged arrays with evenly spaced sinusoids, each with a direction of its own.

    `cumulative` (spectrum, node, edge) is the density at the frequencies `nodes`, summed up to the headings
    `edges`. Record `r` takes spectrum `picks[r]`, and `changes[r]` scales its heights, scales its
    frequencies and turns it.
    """
    for r in range(picks.size):
        start, count, table = starts[r], starts[r + 1] - starts[r], cumulative[picks[r]]
        unit_amplitudes((seed, first_record + r, 0), gaussian, amplitude[start : start + count])
        node, offset, change = 0, first_draw(seed, first_record + r), changes[r]
        for i in range(count):
            frequency, cos, sin, height, node = component(table, nodes, edges, change, offset, i, count, node)
            omega[start + i], cos_heading[start + i], sin_heading[start + i] = frequency, cos, sin
            amplitude[start + i] *= height
