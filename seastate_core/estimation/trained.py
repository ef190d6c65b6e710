"""The sea state in one window, from a trained model. What the record cannot support is withheld."""

from dataclasses import replace

import numpy as np

from seastate_core.angles import difference
from seastate_core.estimation import checks
from seastate_core.estimation.checks import Triple
from seastate_core.features.base import Motions
from seastate_core.learning.model import Model
from seastate_core.logs.flags import Flag
from seastate_core.logs.windows import Window
from seastate_core.quantities import ANGLES, ESTIMATES

# How far the answers for what the log leaves unsaid may differ: as a share, and in degrees.
_AGREE_SHARE, _AGREE_DEGREES = 0.05, 10.0


def _flipped(motions: Motions, row: int) -> Motions:
    series = motions.series.copy()
    series[row] *= -1
    return replace(motions, series=series)


def _predict(model: Model, motions: Motions, speeds: list[float]) -> tuple[list[dict[str, Triple]], list[str]]:
    """The model's answer at each speed, and how the record is unlike its training."""
    card, familiarity = model.card, model.card.familiarity
    spectra = familiarity.cross.compute(motions)
    # The hull is symmetric, so a model that knows waves from one side knows their mirror image too.
    can_mirror = card.source.vessel.sensor.is_symmetric and card.targets.one_sided and familiarity.knows_side
    mirrored = can_mirror and familiarity.measure(spectra)["side"] < 0
    if mirrored:
        motions = _flipped(motions, 1)
        spectra = familiarity.cross.compute(motions)
    encoded = model.encode(spectra if card.features == familiarity.cross else card.features.compute(motions))
    answers = []
    for speed in speeds:
        given = {"speed": speed, "window": motions.window[0], "bandwidth": motions.bandwidth[0]}
        inputs = model.inputs(encoded, {name: np.clip([value], *card.ranges[name]) for name, value in given.items()})
        intervals = model.predict(inputs).items()
        answer = {name: (float(value[0]), float(low[0]), float(high[0])) for name, (value, low, high) in intervals}
        if mirrored and "wave_heading" in answer:
            value, low, high = answer["wave_heading"]
            answer["wave_heading"] = (-value % 360, -high % 360, -low % 360)
        answers.append(answer)
    return answers, familiarity.oddities(familiarity.measure(spectra), model.strangeness(inputs))


def _speeds(model: Model, window: Window) -> list[float]:
    """The speed, or else speeds over all that the model knows."""
    if model.card.source.vessel.moored or window.speed is not None:
        return [window.speed or 0.0]
    return list(np.linspace(*model.card.ranges["speed"], 5))


def _merge(name: str, triples: list[Triple]) -> Triple | None:
    """The mean of answers that agree, with an interval that covers them all."""
    offsets = difference(name, triples, triples[0][0])
    if np.ptp(offsets[:, 0]) > (_AGREE_DEGREES if name in ANGLES else _AGREE_SHARE * triples[0][0]):
        return None
    centre = offsets[:, 0]
    low, high = centre - (centre - offsets[:, 1]) % 360, centre + (offsets[:, 2] - centre) % 360
    value, lowest, highest = triples[0][0] + np.array([centre.mean(), low.min(), high.max()])
    return (value % 360, lowest % 360, highest % 360) if name == "wave_heading" else (value, lowest, highest)


def estimate_window(model: Model, window: Window, *, heave_sign_known: bool) -> tuple[dict[str, Triple], list[Flag]]:
    """The quantities that the window supports, and the flags that explain the rest."""
    card = model.card
    flags = checks.before(card, window)
    if window.motions is None or any(flag.withholds == ESTIMATES for flag in flags):
        return {}, flags

    records, speeds = [window.motions], _speeds(model, window)
    if not heave_sign_known and "heave" in card.motions and len(card.motions) > 1:
        records.append(_flipped(window.motions, 0))
    by_record, oddities = zip(*(_predict(model, record, speeds) for record in records), strict=True)
    answers = [answer for at_speeds in by_record for answer in at_speeds]
    if any(oddities) and not all(oddities):
        return {}, [*flags, Flag("heave-sign-unknown", "pass --heave up or --heave down")]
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
    flags += checks.after(card, answer)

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
