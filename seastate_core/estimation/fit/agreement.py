"""What all the fits that remain for a window agree on, and the flags for what they do not."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from seastate_core.estimation import rules
from seastate_core.estimation.fit.hull import Reading
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.search import DECISIVE, Candidate, scores
from seastate_core.estimation.fit.summary import Summary, Z
from seastate_core.estimation.fit.terms import HEAVE, PITCH, ROLL
from seastate_core.estimation.results import answers
from seastate_core.estimation.results.answers import Answer
from seastate_core.flags import DIRECTIONAL, DIRECTIONS, Flag, FlagCode, assumed

# Fits are one answer with a wide interval if they differ by less than these shares and degrees.
_AGREE = {"hs": 0.3, "tp": 0.25, "t1": 0.25, "tz": 0.25, "wave_heading": 45, "direction": 45, "spread": 20}
# Seas from the sides that a missing motion hides differ more in height.
_SIDES_AGREE = _AGREE | {"hs": 0.6}
# Less is allowed for a speed, which the user can give. It moves heave between frequencies, and hardly changes its size.
_SPEEDS_AGREE = {"hs": 0.15, "tp": 0.05, "t1": 0.05, "tz": 0.05, "wave_heading": 10, "direction": 10, "spread": 10}


class Weighed(NamedTuple):
    """`score` is the logarithm of the fit's probability, less that of the best."""

    fit: Posterior
    score: float


def weighed(by_reading: Sequence[float], candidates: Sequence[Sequence[Candidate]]) -> list[Weighed]:
    """The readings' scores and their candidates for one window, as one list with the most probable first."""
    fits = [
        Weighed(candidate.fit, score + own)
        for score, each in zip(by_reading, candidates, strict=True)
        for candidate, own in zip(each, scores(each), strict=True)
    ]
    best = max((each.score for each in fits), default=0)
    return sorted((each for each in fits if each.score > best - DECISIVE), key=lambda each: -each.score)


def mistake_flag(reading: Reading, *, sign_known: bool) -> Flag | None:
    """For a reading that is not the one stated."""
    if reading.size != 1:
        size = "a third of its size; check that its file is in metres" if reading.size < 1 else "several times its size"
        return Flag(FlagCode.OTHER_VESSEL, f"these are not this vessel's motions, but those of one {size}")
    if reading.quarters:
        text = (
            "the sensor seems turned by 90°, or roll and pitch are swapped; give [sensor] rotation in the vessel file"
        )
        return Flag(FlagCode.SENSOR_TURNED, text, DIRECTIONS)
    if (reading.signs[HEAVE] < 0 and sign_known) or reading.signs[PITCH] < 0:
        text = "the motions fit far better with heave or pitch reversed; check `heave` and `pitch`"
        return Flag(FlagCode.SIGN_CONTRADICTED, text)
    if reading.signs[ROLL] < 0:
        text = "the sea turns with the vessel unless roll or pitch is reversed; check `roll` and `pitch`"
        return Flag(FlagCode.SIGN_CONTRADICTED, text, DIRECTIONS)
    return None


def _undecided(fits: Sequence[Weighed], lost: list[str]) -> Flag:
    transfers = [each.fit.transfer for each in fits]
    differences: dict[str, set[object]] = {
        "deep and shallow water; pass `depth`": {each.waters.finds_depth for each in transfers},
        "the logged speed and another; pass `speed`": {each.waters.finds_speed for each in transfers},
        "the stated vessel and one of another size": {each.hull.reading.size for each in transfers},
        "the sensor as it is stated and turned or reversed": {each.hull.reading[1:] for each in transfers},
    }
    cause = next((text for text, values in differences.items() if len(values) > 1), None)
    if not cause and set(lost) <= set(DIRECTIONAL):
        return rules.NO_CLEAR_DIRECTION
    return Flag(FlagCode.UNDECIDED, f"{', '.join(lost)} would differ, as the motions fit {cause or 'several seas'}", ())


class Agreement:
    """`best` sums up the first of the fits. `answer` holds the quantities on which all agree, and `flags` say why."""

    def __init__(self, fits: Sequence[Weighed]) -> None:
        self._fits, self._summaries = fits, [Summary(each.fit) for each in fits]
        self.best, observation = self._summaries[0], fits[0].fit.observation
        self._has_all, self._sign_known = observation.bands.present.all(), observation.window.heave_sign_known
        reading = fits[0].fit.transfer.hull.reading
        self.flags = list(filter(None, [mistake_flag(reading, sign_known=self._sign_known)]))

        by_sign = self._merged(_AGREE if self._has_all else _SIDES_AGREE)
        names = self._seen(by_sign) if observation.speed is not None else self._at_any_speed(by_sign)
        if not self._sign_known and observation.bands.has_heave_and_angle and len(by_sign) == 1:
            way = "up" if reading.signs[HEAVE] > 0 else "down"
            self.flags.append(assumed(f"heave is positive {way}, which fits the motions far better"))
        self.answer, unsaid = rules.agreed([by_sign], names, speed_known=True)
        self.flags += unsaid

    def _merged(self, limits: Mapping[str, float]) -> list[Answer]:
        """For each sign of heave that remains, or for all the fits if that is known."""
        groups: dict[int, list[tuple[Answer, float]]] = {}
        for (fit, score), summary in zip(self._fits, self._summaries, strict=True):
            sign = 1 if self._sign_known else fit.transfer.hull.reading.signs[HEAVE]
            groups.setdefault(sign, []).append((summary.answer, np.exp(score)))
        return [
            answers.merge([each for each, _ in group], limits, [each for _, each in group]) for group in groups.values()
        ]

    def _seen(self, by_sign: list[Answer]) -> set[str]:
        """The quantities that the logged motions settle."""
        names = set(self.best.answer)
        lost = rules.lacking(names, [names if self._has_all else names - set(DIRECTIONAL), *by_sign])
        if not self._has_all:
            text = f"it takes heave, roll and pitch to get {', '.join(lost)}"
            self.flags.append(Flag(FlagCode.DIRECTION_AMBIGUOUS, text, DIRECTIONAL))
        elif lost:
            self.flags.append(_undecided(self._fits, lost))
        return names - set(lost)

    def _at_any_speed(self, by_sign: list[Answer]) -> set[str]:
        """Those that also hardly change over the speeds that the motions allow."""
        names = set(self.best.answer) if self._has_all else self._seen(by_sign)
        due = {
            name: np.degrees(part) if name in DIRECTIONS else part for name, part in self.best.due_to("speed").items()
        }
        steady = {name for name in names if Z * due[name] < _SPEEDS_AGREE[name]}
        lost = rules.lacking(names, [steady, *self._merged(_SPEEDS_AGREE)])
        self.flags.append(rules.ask_speed(lost))
        return names - set(lost)
