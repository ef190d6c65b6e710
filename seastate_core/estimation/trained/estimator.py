"""The sea state in one window, from a trained model. What the record cannot support is withheld."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seastate_core.compute.workers import Share, alone
from seastate_core.estimation import rules
from seastate_core.estimation.fit.bands import TILT, measure
from seastate_core.estimation.results import answers
from seastate_core.estimation.results.answers import Answer
from seastate_core.estimation.results.result import WINDOW, Live, MotionSpectra, Result
from seastate_core.estimation.trained import checks
from seastate_core.estimation.trained.checks import SecondOpinion
from seastate_core.features.base import Motions
from seastate_core.flags import Flag, FlagCode
from seastate_core.learning.models.predictor import Predictor
from seastate_core.logs.windows.navigation import steady_legs
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ESTIMATES, MOTIONS
from seastate_core.vessels.vessel import Vessel


def _flipped(motions: Motions, row: int) -> Motions:
    series = motions.series.copy()
    series[row] *= -1
    return replace(motions, series=series)


def _predict(model: Predictor, motions: Motions, speeds: list[float]) -> tuple[list[Answer], list[str]]:
    """The model's answer at each speed, and how the record is unlike its training."""
    card, familiarity = model.card, model.card.familiarity
    spectra = familiarity.cross.compute(motions)
    # The hull is symmetric, so a model that knows waves from one side knows their mirror image too.
    can_mirror = card.source.vessel.sensor.is_symmetric and card.targets.one_sided and familiarity.knows_side
    mirrored = can_mirror and familiarity.measure(spectra)["side"] < 0
    if mirrored:
        motions = _flipped(motions, 1)
        spectra = familiarity.cross.compute(motions)
    encoded = card.encode(spectra if card.features == familiarity.cross else card.features.compute(motions))
    found = []
    for speed in speeds:
        given = {"speed": speed, "window": motions.window[0], "bandwidth": motions.bandwidth[0]}
        inputs = model.inputs(encoded, {name: np.clip([value], *card.ranges[name]) for name, value in given.items()})
        outputs = model.outputs(inputs)
        intervals = model.intervals(outputs, inputs.log_size).items()
        answer = {name: (float(value[0]), float(low[0]), float(high[0])) for name, (value, low, high) in intervals}
        if mirrored and "wave_heading" in answer:
            value, low, high = answer["wave_heading"]
            answer["wave_heading"] = (-value % 360, -high % 360, -low % 360)
        found.append(answer)
    return found, familiarity.oddities(familiarity.measure(spectra), outputs.strangeness)


def estimate_window(model: Predictor, window: Window) -> tuple[Answer, list[Flag]]:
    """The quantities that the window supports, and the flags that explain the rest."""
    card, vessel = model.card, model.card.source.vessel
    speeds, flags = rules.speeds_to_try(rules.known_speed(window, vessel), card.ranges["speed"], "model")
    flags = window.flags + checks.before(card, window) + flags
    if window.turns:
        flags.append(rules.turning(speeds, follows=vessel.follows_surface))
    if not window.series or any(flag.withholds == ESTIMATES for flag in flags):
        return {}, flags
    # A motion that the model never saw must not reach it.
    unseen = np.zeros_like(window.series[card.motions[0]])
    series = [[window.series[name] if name in card.motions else unseen] for name in MOTIONS]
    records = [Motions.whole(np.array(series), window.rate)]

    if not window.heave_sign_known and "heave" in card.motions and len(card.motions) > 1:
        records.append(_flipped(records[0], 0))
    by_sign, oddities = zip(*(_predict(model, record, speeds) for record in records), strict=True)
    if any(oddities) and not all(oddities):
        return {}, [*flags, Flag(FlagCode.HEAVE_SIGN_UNKNOWN, rules.ASK_SIGN)]
    if any(oddities):
        text = f"the record {' and '.join(max(oddities, key=len))} than the model's training"
        return {}, [*flags, Flag(FlagCode.UNFAMILIAR, f"{text}; check units and signs, or train on other seas")]

    names = set(by_sign[0][0])
    answer, unsaid = rules.agreed(list(zip(*by_sign, strict=True)), names, speed_known=len(speeds) == 1, at_once=True)
    flags += unsaid + checks.after(card, answer)
    if "omega_p" in answer:
        value, low, high = (2 * np.pi / max(omega, 1e-3) for omega in answer.pop("omega_p"))
        answer.setdefault("tp", (value, high, low))
    answer = answers.with_direction(answer, window.heading)
    if "wave_heading" in answer and window.heading is None:
        flags.append(rules.NO_HEADING)
    if untrained := [name for name in ESTIMATES if name not in (*names, *answer, "direction")]:
        flags.append(Flag(FlagCode.NOT_TRAINED, f"this model does not give {', '.join(untrained)}", ()))
    if card.source.sea.amplitudes == "fixed":
        flags.append(
            Flag(FlagCode.NO_INTERVALS, "the model's seas lack the randomness of real ones; train on open", ())
        )
        answer = {name: (triple[0], np.nan, np.nan) for name, triple in answer.items()}
    return answers.supported(answer, flags), flags


def _measured(window: Window) -> MotionSpectra | None:
    if not (series := {name: window.series[name] for name in TILT if name in window.series}):
        return None
    bands = measure(series, TILT, window.rate, window.lowest)
    return MotionSpectra(bands.centres, {name: bands.terms[:, TILT.index(name)].copy() for name in series}, {}, {})


@dataclass(frozen=True)
class Trained:
    model: Predictor
    method = "a trained model"
    shared_above = np.inf

    @property
    def vessel(self) -> Vessel:
        return self.model.card.source.vessel

    @property
    def window(self) -> float:
        return max(WINDOW, checks.shortest_window(self.model.card))

    @cached_property
    def _second_opinion(self) -> SecondOpinion:
        return SecondOpinion(self.model.card)

    def jobs(self, windows: Iterable[Window]) -> Iterator[Sequence[Window]]:
        return ([window] for window in windows)

    def live(self) -> Live:
        return lambda windows, _: self.estimate(windows, spectra=True)

    def estimate(self, job: Sequence[Window], *, spectra: bool = False, share: Share = alone) -> list[Result]:
        results = []
        for window in job:
            splits = window.series and window.turns and not self.vessel.follows_surface
            for leg in (steady_legs(window) if splits else []) or [window]:
                answer, flags = estimate_window(self.model, leg)
                flags += self._second_opinion.flags(leg) if answer else []
                answer = answers.supported(answer, flags)
                results.append(Result.of(leg, flags, answer=answer, motions=_measured(leg) if spectra else None))
        return results
