"""A window's fits as a result: less what is withheld, and with its parts and its spectra."""

from collections.abc import Sequence

import numpy as np

from seastate_core.estimation import rules
from seastate_core.estimation.fit.agreement import Agreement, Weighed
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.quality_flags import fit_flags
from seastate_core.estimation.fit.sensed import sensed_by, with_gains
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.results import answers
from seastate_core.estimation.results.answers import Answer
from seastate_core.estimation.results.result import OF_A_PART, SUFFIXES, MotionSpectra, Result
from seastate_core.estimation.results.spectrum import Spectrum
from seastate_core.flags import Flag, FlagCode

_TITLES = {"west": "east", "south": "north"}
# A vessel whose heading swings by more than this many degrees has no one wave heading.
_WIDEST_SWING = 25.0


def _oriented(answer: Answer, observation: Observation) -> Answer:
    """With a compass direction only if there is a compass, and a wave heading only on one course."""
    answer, window = dict(answer), observation.window
    if window.heading is None and not observation.earth:
        answer.pop("direction", None)
    if observation.earth:
        answer.pop("wave_heading", None)
    if observation.earth and window.heading is not None and "direction" in answer:
        answer["wave_heading"] = answers.turned(answer["direction"], window.heading)
    if (window.swing or 0) > _WIDEST_SWING:
        answer.pop("wave_heading", None)
    return answer


def _motion_spectra(fit: Posterior) -> MotionSpectra:
    bands, state = fit.bands, fit.state
    rows = {_TITLES.get(name, name): row for row, name in enumerate(bands.names) if bands.present[row]}
    curves = (bands.over_legs(each) for each in (bands.terms, state.waves + state.noise, state.noise))
    return MotionSpectra(
        bands.over_legs(bands.centres),
        *({name: each[:, row].astype(np.float32) for name, row in rows.items()} for each in curves),
    )


def _parts(best: Summary, answer: Answer, share: float) -> dict[str, float]:
    details, heading = dict[str, float](), np.degrees(best.fit.state.heading)
    for part, labels in best.parts().items():
        own = {name: (value, value, value) for name, value in (labels | {"hs": share * labels["hs"]}).items()}
        shown = _oriented(answers.with_direction(own, heading), best.fit.observation)
        details |= {f"{part}_{name}": shown[name][0] for name in OF_A_PART if name in shown and name in (*answer, "tp")}
    return details


def _spectrum(best: Summary, answer: Answer, share: float) -> Spectrum:
    fit, observation = best.fit, best.fit.observation
    has_compass = observation.earth or observation.window.heading is not None
    heading = float(np.degrees(fit.state.heading)) if has_compass else None
    directed = bool({"wave_heading", "direction"} & answer.keys())
    spectrum = Spectrum.of_cells(fit.grid.edges, best.cells * share**2, heading, sensed_by(best), directed=directed)
    if not observation.earth:
        return with_gains(spectrum, fit) if directed else spectrum
    return spectrum.seen_from(observation.window.heading or 0) if "wave_heading" in answer else spectrum


def _roll_details(best: Summary) -> dict[str, float]:
    if not (period := best.roll_period()):
        return {}
    # The roll period goes as one over the square root of GM.
    change = (best.fit.transfer.hull.response.natural_roll_period / period[0]) ** 2 - 1
    return {f"roll_period{end}": value for end, value in zip(SUFFIXES, period, strict=True)} | {"gm_change": change}


def present(observation: Observation, fits: Sequence[Weighed], *, spectra: bool) -> Result:
    """The most probable of the `fits` is first."""
    window = observation.window
    if not fits:
        return Result.of(window, [*window.flags, Flag(FlagCode.POOR_FIT, "no sea explains these motions")])
    agreement = Agreement(fits)
    best, fitted, found = agreement.best, agreement.answer, fit_flags(agreement.best)
    # Where there are no waves, nothing else that the fit found means anything.
    no_waves = [flag for flag in found if flag.code == FlagCode.NO_WAVES]
    flags = window.flags + (no_waves or agreement.flags + found + rules.oddities(fitted))
    answer = answers.supported(_oriented(fitted, observation), flags)
    if "wave_heading" in answer and "direction" not in answer and window.heading is None:
        flags.append(rules.NO_HEADING)
    elif "direction" in answer and "wave_heading" not in answer:
        flags.append(Flag(FlagCode.HEADING_UNKNOWN, "the hull has no steady heading, so there is no wave_heading", ()))
    details, spectrum = {"extrapolated": best.extrapolated} | _roll_details(best) if "hs" in answer else {}, None
    # The spectrum and its parts mean something only if the periods do.
    if "hs" in answer and "t1" in answer:
        # Where several fits remain, the answer's height is their mean.
        share = answer["hs"][0] / best.answer["hs"][0]
        details |= _parts(best, answer, share)
        spectrum = _spectrum(best, answer, share) if spectra else None
    motions = _motion_spectra(best.fit) if spectra else None
    return Result.of(window, flags, answer=answer, details=details, spectrum=spectrum, motions=motions)
