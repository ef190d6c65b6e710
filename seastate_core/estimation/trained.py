"""The sea state in one window, from a trained model. What the record cannot support is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seastate_core.estimation import answers, checks
from seastate_core.estimation.answers import STEADY_DEGREES, Answer
from seastate_core.estimation.fit.bands import TILT, measure
from seastate_core.estimation.legs import steady_legs
from seastate_core.estimation.results import WINDOW, MotionSpectra, Result
from seastate_core.estimation.second_opinion import SecondOpinion
from seastate_core.features.base import Motions
from seastate_core.learning.predictor import Predictor
from seastate_core.logs.flags import Flag
from seastate_core.logs.window import Window
from seastate_core.quantities import ESTIMATES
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


def _speeds(model: Predictor, window: Window) -> list[float]:
    """The speed, or else speeds over all that the model knows."""
    if model.card.source.vessel.moored or window.speed is not None:
        return [window.speed or 0.0]
    return list(np.linspace(*model.card.ranges["speed"], 5))


def estimate_window(model: Predictor, window: Window) -> tuple[Answer, list[Flag]]:
    """The quantities that the window supports, and the flags that explain the rest."""
    card = model.card
    flags = checks.before(card, window)
    # A motion that the model never saw must not reach it.
    motions = replace(
        window, series={name: each for name, each in window.series.items() if name in card.motions}
    ).motions
    if motions is None or any(flag.withholds == ESTIMATES for flag in flags):
        return {}, flags

    records, speeds = [motions], _speeds(model, window)
    if not window.heave_sign_known and "heave" in card.motions and len(card.motions) > 1:
        records.append(_flipped(motions, 0))
    by_record, oddities = zip(*(_predict(model, record, speeds) for record in records), strict=True)
    found = [answer for at_speeds in by_record for answer in at_speeds]
    if any(oddities) and not all(oddities):
        return {}, [*flags, Flag("heave-sign-unknown", "pass --heave up or --heave down")]
    if any(oddities):
        text = f"the record {' and '.join(max(oddities, key=len))} than the model's training"
        return {}, [*flags, Flag("unfamiliar", f"{text}; check units and signs, or train on other seas")]

    answer = answers.merge(found)
    if undecided := ", ".join(name for name in found[0] if name not in answer):
        if len(records) > 1:
            flags.append(answers.unsaid_sign(undecided))
        if len(speeds) > 1:
            flags.append(answers.unsaid_speed(undecided))
    flags += checks.after(card, answer)

    if "omega_p" in answer:
        value, low, high = (2 * np.pi / max(omega, 1e-3) for omega in answer.pop("omega_p"))
        answer.setdefault("tp", (value, high, low))
    if "wave_heading" in answer and window.heading is not None:
        answer["direction"] = answers.turned(answer["wave_heading"], window.heading)
    elif "wave_heading" in answer:
        flags.append(answers.NO_HEADING)
    if untrained := [name for name in ESTIMATES if name not in (*found[0], *answer, "direction")]:
        flags.append(Flag("not-trained", f"this model does not give {', '.join(untrained)}", ()))
    if card.source.sea.amplitudes == "fixed":
        flags.append(Flag("no-intervals", "the model's seas lack the randomness of real ones; train on open", ()))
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

    @property
    def vessel(self) -> Vessel:
        return self.model.card.source.vessel

    @property
    def window(self) -> float:
        return max(WINDOW, checks.shortest_window(self.model.card))

    @cached_property
    def _second_opinion(self) -> SecondOpinion:
        return SecondOpinion(self.model.card)

    def estimate(self, windows: Sequence[Window], *, spectra: bool = False) -> list[Result]:
        results = []
        for window in windows:
            splits = window.series and (window.swing or 0) > STEADY_DEGREES and not self.vessel.follows_surface
            for leg in (steady_legs(window) if splits else []) or [window]:
                answer, flags = estimate_window(self.model, leg)
                flags += self._second_opinion.flags(leg) if answer else []
                answer = answers.supported(answer, flags)
                results.append(Result.of(leg, flags, answer=answer, motions=_measured(leg) if spectra else None))
        return results
