"""A window's numbers, and the rules for them that hold whichever estimator gave them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from seastate_core.angles import difference
from seastate_core.logs.flags import DIRECTIONS, Flag
from seastate_core.quantities import ANGLES

# A value and the ends of its 90% interval.
Triple = tuple[float, float, float]
Answer = dict[str, Triple]

# Speeds that differ by less than this many m/s are the same.
SPEED_MARGIN = 0.25
# A heading that swings by more than this is a turn.
STEADY_DEGREES = 15.0
# A hull over this many metres must say where its sensor is.
LONG_HULL = 20.0
# How far the answers for what the log leaves unsaid may differ: as a share, and in degrees.
_AGREE_SHARE, _AGREE_DEGREES = 0.05, 10.0
_WIDEST_DEGREES = 150.0
_HIGHEST_HS, _STEEPEST = 25.0, 0.25


def _merge(name: str, triples: list[Triple], share: float) -> Triple | None:
    offsets = difference(name, triples, triples[0][0])
    if np.ptp(offsets[:, 0]) > (_AGREE_DEGREES if name in ANGLES else share * triples[0][0]):
        return None
    centre = offsets[:, 0]
    low, high = centre - (centre - offsets[:, 1]) % 360, centre + (offsets[:, 2] - centre) % 360
    value, lowest, highest = triples[0][0] + np.array([centre.mean(), low.min(), high.max()])
    return (value % 360, lowest % 360, highest % 360) if name == "wave_heading" else (value, lowest, highest)


def merge(answers: Sequence[Answer], shares: Mapping[str, float] | None = None) -> Answer:
    """The means of the quantities on which the answers agree, with intervals that cover them all.

    `shares` lets some of them differ by more than is usual.
    """
    shared = [name for name in answers[0] if all(name in answer for answer in answers)]
    merged = {
        name: _merge(name, [answer[name] for answer in answers], (shares or {}).get(name, _AGREE_SHARE))
        for name in shared
    }
    return {name: triple for name, triple in merged.items() if triple}


def turned(angle: Triple, heading: float) -> Triple:
    """The compass direction of a wave heading, or the wave heading of a compass direction."""
    value, low, high = ((heading - each + 180) % 360 for each in angle)
    return value, high, low


def unsaid_sign(lost: str) -> Flag:
    return Flag("heave-sign-unknown", f"pass --heave up or --heave down to get {lost}", ())


def unsaid_speed(lost: str) -> Flag:
    return Flag("speed-unknown", f"add a speed column or pass --speed to get {lost}", ())


NO_HEADING = Flag("heading-unknown", "add a heading_deg column to get the compass direction", ())
STEADY_COURSE = Flag("assumed", "the course is steady, since the log has no heading", ())
TURNING = Flag("turning", "the heading is not steady; try a shorter --window")


def oddities(answer: Answer) -> list[Flag]:
    flags = []
    period = next((answer[name][0] for name in ("tz", "t1", "tp") if name in answer), math.inf)
    if "hs" in answer and answer["hs"][0] > min(_HIGHEST_HS, _STEEPEST * 1.56 * period**2):
        flags.append(Flag("implausible", "waves this high and steep would break; check the unit of heave"))
    if "wave_heading" in answer and (answer["wave_heading"][2] - answer["wave_heading"][1]) % 360 > _WIDEST_DEGREES:
        flags.append(Flag("direction-ambiguous", "the waves have no clear direction", DIRECTIONS))
    return flags


def supported(answer: Answer, flags: Sequence[Flag]) -> Answer:
    """The answer less what the flags withhold."""
    withheld = {name for flag in flags for name in flag.withholds}
    return {name: triple for name, triple in answer.items() if name not in withheld}
