"""What a model needs of a window, and what its answer must look like."""

import math

from seastate_core.estimation import answers
from seastate_core.estimation.answers import SPEED_MARGIN, STEADY_DEGREES, Answer
from seastate_core.learning.card import Card
from seastate_core.logs.flags import DIRECTIONS, Flag
from seastate_core.logs.window import Window
from seastate_core.quantities import ANGLES, ESTIMATES

_RANGE_MARGIN = 0.1


def shortest_window(card: Card) -> float:
    """In seconds. The spectra of a shorter record are noisier than any that the model knows."""
    # Fixed amplitudes leave little noise to grow, and such a model gives no intervals.
    share = 0.25 if card.source.sea.amplitudes == "fixed" else 1.0
    known = card.source.sea.shortest_window if "window" in card.context else card.source.sea.duration
    return max(card.features.shortest, share * (known or 0))


def _assumptions(card: Card, window: Window) -> list[Flag]:
    depth = card.source.sea.depth
    steady = [answers.STEADY_COURSE] if window.swing is None and not card.source.vessel.moored else []
    return ([Flag("assumed", f"the water is {depth:g} m deep", ())] if depth else []) + steady


def before(card: Card, window: Window) -> list[Flag]:
    vessel, (slowest, fastest), speed = card.source.vessel, card.ranges["speed"], window.speed
    flags = window.flags + _assumptions(card, window)
    if window.series and (lacking := [motion for motion in card.motions if motion not in window.series]):
        flags.append(Flag("motion-missing", f"this model needs {' and '.join(lacking)}; try --vessel"))
    samples = len(next(iter(window.series.values()), ()))
    if samples and samples / window.rate < max(card.features.shortest, 0.9 * shortest_window(card)):
        minutes = math.ceil(shortest_window(card) / 60)
        flags.append(Flag("too-short", f"this model needs windows of {minutes} minutes; one for open seas needs five"))
    if speed is None and not vessel.moored and "speed" not in card.context:
        flags.append(Flag("speed-unknown", f"the model holds only at {slowest:.3g} m/s; pass --speed"))
    if speed is not None and not slowest - SPEED_MARGIN <= speed <= fastest + SPEED_MARGIN:
        text = f"{speed:.2f} m/s is outside the model's {slowest:.1f} to {fastest:.1f} m/s"
        flags.append(Flag("speed-out-of-range", text))
    if (window.swing or 0) > STEADY_DEGREES:
        unmoved = vessel.follows_surface and (vessel.moored or (speed is not None and speed < SPEED_MARGIN))
        flags.append(answers.TURNING._replace(withholds=(*DIRECTIONS, "spread") if unmoved else ESTIMATES))
    return flags


def after(card: Card, answer: Answer) -> list[Flag]:
    flags = []
    for name, (value, _, _) in answer.items():
        low, high = card.ranges[name]
        if name in ANGLES or (name == "hs" and card.targets.relative):
            continue
        if not low * (1 - _RANGE_MARGIN) <= value <= high * (1 + _RANGE_MARGIN):
            flags.append(Flag("unfamiliar", f"{name} is outside the model's {low:.3g} to {high:.3g}"))
    if "wave_heading" in answer and card.targets.one_sided and not card.familiarity.knows_side:
        flags.append(Flag("side-unknown", "this model cannot tell port from starboard", DIRECTIONS))
    return flags + answers.oddities(answer)
