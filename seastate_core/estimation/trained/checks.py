"""What a model needs of a window, what its answer must look like, and what only the physics fit can notice."""

import math
from contextlib import suppress

from seastate_core.errors import InputError
from seastate_core.estimation import rules
from seastate_core.estimation.fit.estimator import PhysicsFit
from seastate_core.estimation.results.answers import Answer
from seastate_core.estimation.rules import LONG_HULL, SPEED_MARGIN
from seastate_core.flags import DIRECTIONS, Flag, FlagCode, assumed
from seastate_core.learning.models.card import Card
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ANGLES
from seastate_core.vessels.vessel import ResponseSource

_RANGE_MARGIN = 0.1
_RETRAIN = "give [sensor] position in the vessel file and train again"


def shortest_window(card: Card) -> float:
    """In seconds. The spectra of a shorter record are noisier than any that the model knows."""
    # Fixed amplitudes leave little noise to grow, and such a model gives no intervals.
    share = 0.25 if card.source.sea.amplitudes == "fixed" else 1.0
    known = card.source.sea.shortest_window if "window" in card.context else card.source.sea.duration
    return max(card.features.shortest, share * (known or 0))


def before(card: Card, window: Window) -> list[Flag]:
    flags = [assumed(f"the water is {depth:g} m deep")] if (depth := card.source.sea.depth) else []
    flags += rules.steady_course(window, card.source.vessel)
    if window.series and (lacking := [motion for motion in card.motions if motion not in window.series]):
        flags.append(Flag(FlagCode.MOTION_MISSING, f"this model needs {' and '.join(lacking)}; try `vessel`"))
    samples = len(next(iter(window.series.values()), ()))
    if samples and samples / window.rate < max(card.features.shortest, 0.9 * shortest_window(card)):
        minutes = math.ceil(shortest_window(card) / 60)
        flags.append(
            Flag(FlagCode.TOO_SHORT, f"this model needs windows of {minutes} minutes; one for open seas needs five")
        )
    return flags


def after(card: Card, answer: Answer) -> list[Flag]:
    flags = []
    for name, (value, _, _) in answer.items():
        low, high = card.ranges[name]
        if name in ANGLES or (name == "hs" and card.targets.relative):
            continue
        if not low * (1 - _RANGE_MARGIN) <= value <= high * (1 + _RANGE_MARGIN):
            flags.append(Flag(FlagCode.UNFAMILIAR, f"{name} is outside the model's {low:.3g} to {high:.3g}"))
    if "wave_heading" in answer and card.targets.one_sided and not card.familiarity.knows_side:
        flags.append(Flag(FlagCode.SIDE_UNKNOWN, "this model cannot tell port from starboard", DIRECTIONS))
    return flags + rules.oddities(answer)


class SecondOpinion:
    """A model does not hold its vessel's table, so the main dimensions stand in for one."""

    def __init__(self, card: Card) -> None:
        vessel = card.source.vessel
        self._unplaced = vessel.sensor.position is None and not vessel.follows_surface
        self._unplaced &= (vessel.length or math.inf) > LONG_HULL
        known = not (vessel.lacks or vessel.follows_surface) and vessel.roll_model == "oscillator"
        stand_in = vessel.model_copy(update={"response": ResponseSource()}) if vessel.response.file else vessel
        self._fit = None
        # Beside a table, the main dimensions may be some that no stand-in hull can have.
        with suppress(InputError):
            self._fit = PhysicsFit(stand_in, card.source.sea.depth) if known else None
        self._signs_matter = len(card.motions) > 1

    def flags(self, window: Window) -> list[Flag]:
        """For a reversed sign, which shows only under way, and for a sensor far from where the model has it."""
        flags = [assumed(f"the sensor is amidships; otherwise {_RETRAIN}")] * self._unplaced
        fit, speed = self._fit, window.speed or 0
        checks_signs = self._signs_matter and window.heave_sign_known and speed > SPEED_MARGIN
        if fit and window.series and (self._unplaced or (checks_signs and fit.may_contradict(window))):
            found = {
                flag.code: flag for job in fit.jobs([window]) for result in fit.estimate(job) for flag in result.flags
            }
            if FlagCode.SENSOR_POSITION_UNKNOWN in found:
                flags = [Flag(FlagCode.SENSOR_POSITION_UNKNOWN, f"the sensor may be far from midships; {_RETRAIN}")]
            if FlagCode.SIGN_CONTRADICTED in found and self._signs_matter:
                flags.append(found[FlagCode.SIGN_CONTRADICTED])
        return flags
