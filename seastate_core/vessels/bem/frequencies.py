"""The frequencies at which a hull is solved."""

import math
from collections.abc import Iterator
from itertools import pairwise

_STEPS = 80
_LARGE_SHIP = 150
_ROUND_STEPS = (1, 2, 2.5, 5, 10)


def default_frequencies(
    *, length: float, lowest: float, highest: float, roll_frequency: float, roll_damping: float
) -> list[float]:
    """Round frequencies in rad/s, from long swell up to `highest`, close enough for linear interpolation.

    They are even, except in long waves, where slopes grow as ω², and round the resonance in roll.
    """
    decade = 10.0 ** math.floor(math.log10(highest / _STEPS))
    step = min((decade * each for each in _ROUND_STEPS), key=lambda s: abs(math.log(s * _STEPS / highest)))
    # No swell is longer than 0.1 rad/s, but a large ship needs longer waves still to show its limits.
    start = max(0.1 if length < _LARGE_SHIP else 0.05, math.ceil(lowest * 100) / 100)
    even = [start, *(n * step for n in range(int(start / step + 1.5), int(highest / step) + 1))]
    half_width = max(roll_damping, 0.01) * roll_frequency

    def after(low: float, high: float) -> Iterator[float]:
        middle = (low + high) / 2
        if high - low <= 0.3 * min(low, math.hypot(half_width, middle - roll_frequency)):
            yield round(high, 6)
        else:
            yield from after(low, middle)
            yield from after(middle, high)

    return [start, *(omega for low, high in pairwise(even) for omega in after(low, high))]
