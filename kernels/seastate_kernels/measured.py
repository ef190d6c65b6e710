"""The sinusoids that stand for a tabulated directional spectrum."""

import math

from seastate_kernels.counter import WAVES, uniform, words
from seastate_kernels.elementary import TAU, cos_sin
from seastate_kernels.jit import Array, f32, kernel, u32
from seastate_kernels.lookup import locate
from seastate_kernels.waves import unit_amplitudes

_GOLDEN = round(0.6180339887498949 * 2**32)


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
        step, node, offset = (nodes[-1] - nodes[0]) / count, 0, words(seed, first_record + r, WAVES, 0)[2]
        for i in range(count):
            frequency = nodes[0] + (i + 0.5) * step
            node, share = locate(nodes, frequency, node)
            low, high, below = 0, edges.size - 1, 0.0
            density = above = (1 - share) * table[node, high] + share * table[node + 1, high]
            wanted = density * uniform(u32(offset + i * _GOLDEN))
            while high - low > 1:
                middle = (low + high) // 2
                level = (1 - share) * table[node, middle] + share * table[node + 1, middle]
                low, below, high, above = (
                    (middle, level, high, above) if level < wanted else (low, below, middle, level)
                )
            heading = edges[low] + (edges[high] - edges[low]) * (wanted - below) / max(above - below, 1e-30)
            cos_heading[start + i], sin_heading[start + i] = cos_sin((heading + changes[r, 2]) / TAU)
            omega[start + i] = frequency * changes[r, 1]
            amplitude[start + i] *= f32(changes[r, 0] * math.sqrt(2 * density * step))
