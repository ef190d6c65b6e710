"""A window's numbers with their intervals: merging them, turning them to the compass and withholding them."""

from collections.abc import Mapping, Sequence

import numpy as np

from seastate_core.flags import DIRECTIONAL, DIRECTIONS, Flag
from seastate_core.waves.components import difference

# A value and the ends of its 90% interval.
Triple = tuple[float, float, float]
Answer = dict[str, Triple]

# How far the answers for what the log leaves unsaid may differ: as a share, and in degrees.
_AGREE_SHARE, _AGREE_DEGREES = 0.05, 10.0


def _merge(name: str, triples: list[Triple], limit: float | None, weights: Sequence[float] | None) -> Triple | None:
    offsets, is_angle = difference(name, triples, triples[0][0]), name in DIRECTIONAL
    if np.ptp(offsets[:, 0]) > (limit or _AGREE_DEGREES if is_angle else (limit or _AGREE_SHARE) * triples[0][0]):
        return None
    centre = offsets[:, 0]
    low, high = centre - (centre - offsets[:, 1]) % 360, centre + (offsets[:, 2] - centre) % 360
    value, lowest, highest = triples[0][0] + np.array([np.average(centre, weights=weights), low.min(), high.max()])
    return (value % 360, lowest % 360, highest % 360) if name in DIRECTIONS else (value, lowest, highest)


def merge(
    answers: Sequence[Answer], limits: Mapping[str, float] | None = None, weights: Sequence[float] | None = None
) -> Answer:
    """The means of the quantities on which the answers agree, with intervals that cover them all.

    `limits` are the shares, or the degrees, by which some may differ in place of the usual ones.
    """
    if len(answers) == 1:
        return dict(answers[0])
    shared = [name for name in answers[0] if all(name in answer for answer in answers)]
    merged = {
        name: _merge(name, [each[name] for each in answers], (limits or {}).get(name), weights) for name in shared
    }
    return {name: triple for name, triple in merged.items() if triple}


def turned(angle: Triple, heading: float) -> Triple:
    """The compass direction of a wave heading, or the wave heading of a compass direction."""
    value, low, high = ((heading - each + 180) % 360 for each in angle)
    return value, high, low


def with_direction(answer: Answer, heading: float | None) -> Answer:
    """The answer with the compass direction of its wave heading, if the vessel's `heading` is known."""
    known = heading is not None and "wave_heading" in answer
    return answer | ({"direction": turned(answer["wave_heading"], heading or 0)} if known else {})


def supported(answer: Answer, flags: Sequence[Flag]) -> Answer:
    """The answer less what the flags withhold."""
    withheld = {name for flag in flags for name in flag.withholds}
    return {name: triple for name, triple in answer.items() if name not in withheld}
