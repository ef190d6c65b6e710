"""The sea state in one window, from a trained model. What the record cannot support is withheld."""

from dataclasses import replace
from itertools import product

import numpy as np

from seastate_core.angles import difference
from seastate_core.features.base import Motions
from seastate_core.learning.familiarity import MEASURES, measure
from seastate_core.learning.model import Model
from seastate_core.logs.flags import DIRECTIONS, Flag
from seastate_core.logs.windows import Window
from seastate_core.quantities import ESTIMATES

# A value and the ends of its 90% interval.
Triple = tuple[float, float, float]

_ANGLES = ("wave_heading", "spread")
# How far the answers for what the log leaves unsaid may differ: as a share, and in degrees.
_AGREE_SHARE, _AGREE_DEGREES = 0.05, 10.0
_SPEED_MARGIN, _RANGE_MARGIN = 0.25, 0.1
_STEADY_DEGREES, _WIDEST_DEGREES = 15.0, 150.0
_HIGHEST_HS, _STEEPEST = 25.0, 0.25


def _measures(model: Model, motions: Motions) -> dict[str, float]:
    cross = model.card.familiarity.cross
    return dict(zip(MEASURES, measure(cross, model.card.motions, cross.compute(motions))[0], strict=True))


def _flipped(motions: Motions, row: int) -> Motions:
    series = motions.series.copy()
    series[row] *= -1
    return replace(motions, series=series)


def _predict(model: Model, motions: Motions, speed: float) -> tuple[dict[str, Triple], list[str]]:
    """The model's answer, and how the record is unlike its training."""
    card = model.card
    # The hull is symmetric, so a model that knows waves from one side knows their mirror image too.
    mirrored = card.source.vessel.sensor.is_symmetric and card.familiarity.side * _measures(model, motions)["side"] < 0
    motions = _flipped(motions, 1) if mirrored else motions
    given = {"speed": speed, "window": motions.window[0], "bandwidth": motions.bandwidth[0]}
    labels = {name: np.clip([value], *card.ranges[name]) for name, value in given.items()}
    intervals = model.predict(model.inputs(model.encode(card.features.compute(motions)), labels))
    answer = {name: (float(value[0]), float(low[0]), float(high[0])) for name, (value, low, high) in intervals.items()}
    if mirrored and "wave_heading" in answer:
        value, low, high = answer["wave_heading"]
        answer["wave_heading"] = (-value % 360, -high % 360, -low % 360)
    return answer, card.familiarity.oddities(_measures(model, motions))


def _speeds(model: Model, window: Window) -> list[float]:
    """The speed, or else speeds over all that the model knows."""
    if model.card.source.vessel.moored or window.speed is not None:
        return [window.speed or 0.0]
    return list(np.linspace(*model.card.ranges["speed"], 5))


def _preconditions(model: Model, window: Window) -> list[Flag]:
    card, flags = model.card, []
    vessel, (slowest, fastest) = card.source.vessel, card.ranges["speed"]
    if window.motions and window.motions.window[0] < card.features.shortest:
        flags.append(Flag("too-short", f"this model needs a window of {card.features.shortest / 60:.1f} minutes"))
    if not vessel.moored and window.speed is None and "speed" not in card.context:
        flags.append(Flag("speed-unknown", f"the model holds only at {slowest:.3g} m/s; pass --speed"))
    if not vessel.moored and window.speed is not None:  # noqa: SIM102
        if not slowest - _SPEED_MARGIN <= window.speed <= fastest + _SPEED_MARGIN:
            text = f"{window.speed:.2f} m/s is outside the model's {slowest:.1f} to {fastest:.1f} m/s"
            flags.append(Flag("speed-out-of-range", text))
    if window.swing > _STEADY_DEGREES:
        unmoved = vessel.follows_surface and (
            vessel.moored or (window.speed is not None and window.speed < _SPEED_MARGIN)
        )
        text = "the heading is not steady; try a shorter --window"
        flags.append(Flag("turning", text, (*DIRECTIONS, "spread") if unmoved else ESTIMATES))
    return flags


def _merge(name: str, triples: list[Triple]) -> Triple | None:
    """The mean of answers that agree, with an interval that covers them all."""
    offsets = difference(name, triples, triples[0][0])
    if np.ptp(offsets[:, 0]) > (_AGREE_DEGREES if name in _ANGLES else _AGREE_SHARE * triples[0][0]):
        return None
    centre = offsets[:, 0]
    low, high = centre - (centre - offsets[:, 1]) % 360, centre + (offsets[:, 2] - centre) % 360
    value, lowest, highest = triples[0][0] + np.array([centre.mean(), low.min(), high.max()])
    return (value % 360, lowest % 360, highest % 360) if name == "wave_heading" else (value, lowest, highest)


def _plausibility(model: Model, answer: dict[str, Triple]) -> list[Flag]:
    card, flags = model.card, []
    for name, (value, _, _) in answer.items():
        low, high = card.ranges[name]
        if name in _ANGLES or (name == "hs" and card.targets.relative):
            continue
        if not low * (1 - _RANGE_MARGIN) <= value <= high * (1 + _RANGE_MARGIN):
            flags.append(Flag("unfamiliar", f"{name} is outside the model's {low:.3g} to {high:.3g}"))
    period = next((answer[name][0] for name in ("tz", "t1", "tp") if name in answer), np.inf)
    if "hs" in answer and answer["hs"][0] > min(_HIGHEST_HS, _STEEPEST * 1.56 * period**2):
        flags.append(Flag("implausible", "waves this high and steep would break; check the unit of heave"))
    if "wave_heading" in answer:
        _, low, high = answer["wave_heading"]
        if card.targets.heading_range and not card.familiarity.side:
            flags.append(Flag("side-unknown", "this model cannot tell port from starboard", DIRECTIONS))
        elif (high - low) % 360 > _WIDEST_DEGREES:
            flags.append(Flag("direction-ambiguous", "the waves have no clear direction", DIRECTIONS))
    return flags


def estimate_window(model: Model, window: Window, *, heave_sign_known: bool) -> tuple[dict[str, Triple], list[Flag]]:
    """The quantities that the window supports, and the flags that explain the rest."""
    card = model.card
    flags = [flag for flag in window.flags if flag.code != "speed-changes" or not card.source.vessel.moored]
    flags += _preconditions(model, window)
    if window.motions is None or any(flag.withholds == ESTIMATES for flag in flags):
        return {}, flags

    records, speeds = [window.motions], _speeds(model, window)
    if not heave_sign_known and "heave" in card.motions and len(card.motions) > 1:
        records.append(_flipped(window.motions, 0))
    answers, oddities = zip(*(_predict(model, *case) for case in product(records, speeds)), strict=True)
    if any(oddities):
        text = f"the record {' and '.join(max(oddities, key=len))} than the model's training"
        return {}, [*flags, Flag("unfamiliar", f"{text}; check units and signs, or train on other seas")]

    merged = {name: _merge(name, [answer[name] for answer in answers]) for name in answers[0]}
    answer = {name: triple for name, triple in merged.items() if triple}
    if undecided := ", ".join(name for name in merged if name not in answer):
        if len(records) > 1:
            flags.append(Flag("heave-sign-unknown", f"pass --heave up or --heave down to get {undecided}", ()))
        if len(speeds) > 1:
            flags.append(Flag("speed-unknown", f"add a speed column or pass --speed to get {undecided}", ()))
    flags += _plausibility(model, answer)

    if "omega_p" in answer:
        value, low, high = (2 * np.pi / max(omega, 1e-3) for omega in answer.pop("omega_p"))
        answer.setdefault("tp", (value, high, low))
    if "wave_heading" in answer and window.heading is not None:
        value, low, high = ((window.heading - angle + 180) % 360 for angle in answer["wave_heading"])
        answer["direction"] = (value, high, low)
    elif "wave_heading" in answer:
        flags.append(Flag("heading-unknown", "add a heading_deg column to get the compass direction", ()))
    if untrained := [name for name in ESTIMATES if name not in (*merged, *answer, "direction")]:
        flags.append(Flag("not-trained", f"this model does not give {', '.join(untrained)}", ()))
    if card.source.sea.amplitudes == "fixed":
        flags.append(Flag("no-intervals", "the model's seas lack the randomness of real ones; train on open", ()))
        answer = {name: (triple[0], np.nan, np.nan) for name, triple in answer.items()}
    withheld = {name for flag in flags for name in flag.withholds}
    return {name: triple for name, triple in answer.items() if name not in withheld}, flags
