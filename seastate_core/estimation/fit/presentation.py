"""A finished fit as a result: turned to the compass, less what is withheld, and with its spectra."""

import numpy as np

from seastate_core.estimation import rules
from seastate_core.estimation.fit.channels import Channels
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.sensed import sensed_by, with_gains
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.results import answers
from seastate_core.estimation.results.answers import Answer
from seastate_core.estimation.results.result import OF_A_PART, MotionSpectra, Result
from seastate_core.estimation.results.spectrum import Spectrum
from seastate_core.flags import Flag, FlagCode
from seastate_core.logs.windows.window import Window

_TITLES = {"west": "east", "south": "north"}


def _oriented(answer: Answer, window: Window, *, earth: bool) -> Answer:
    """The fit's heading is that of a vessel heading north if it is in `earth` axes."""
    answer = dict(answer)
    if (fitted := answer.pop("wave_heading", None)) is None:
        return answer
    if not earth:
        return answers.with_direction(answer | {"wave_heading": fitted}, window.heading)
    answer["direction"] = answers.turned(fitted, 0)
    if window.heading is not None and not window.turns:
        answer["wave_heading"] = answers.turned(answer["direction"], window.heading)
    return answer


def _motion_spectra(fit: Posterior) -> MotionSpectra:
    bands, state = fit.bands, fit.state
    rows = {_TITLES.get(name, name): row for row, name in enumerate(bands.names) if bands.present[row]}
    gains = np.abs(state.gains) ** 2
    curves = (bands.terms, gains * (state.waves + state.noise)[:, :3], gains * state.noise[:, :3])
    return MotionSpectra(
        bands.centres, *({name: each[:, row].astype(np.float32) for name, row in rows.items()} for each in curves)
    )


def present(
    window: Window, channels: Channels, best: Summary, fitted: Answer, flags: list[Flag], *, spectra: bool
) -> Result:
    answer = answers.supported(_oriented(fitted, window, earth=channels.earth), flags)
    if "wave_heading" in answer and "direction" not in answer:
        flags = [*flags, rules.NO_HEADING]
    elif "direction" in answer and "wave_heading" not in answer:
        flags = [
            *flags,
            Flag(FlagCode.HEADING_UNKNOWN, "the hull has no steady heading, so there is no wave_heading", ()),
        ]
    details, spectrum = {"extrapolated": best.extrapolated} if "hs" in answer else {}, None
    # The spectrum and its parts mean something only if the periods do.
    if "hs" in answer and "t1" in answer:
        # Where several fits remain, the answer's height is their mean.
        share = answer["hs"][0] / best.answer["hs"][0]
        for part, labels in best.parts().items():
            own = {name: (value, value, value) for name, value in (labels | {"hs": share * labels["hs"]}).items()}
            shown = _oriented(own, window, earth=channels.earth)
            known = (*answer, "tp")
            details |= {f"{part}_{name}": shown[name][0] for name in OF_A_PART if name in shown and name in known}
        if spectra:
            cells = best.cells * share**2
            heading = 0 if channels.earth else window.heading
            directed = bool({"wave_heading", "direction"} & answer.keys())
            spectrum = Spectrum.of_cells(
                best.posterior.transfer.edges, cells, heading, sensed_by(best), directed=directed
            )
            if directed and not channels.earth:
                spectrum = with_gains(spectrum, best.posterior, window)
            if channels.earth and "wave_heading" in answer and window.heading is not None:
                spectrum = spectrum.seen_from(window.heading)
    motions = _motion_spectra(best.posterior) if spectra else None
    return Result.of(window, flags, answer=answer, details=details, spectrum=spectrum, motions=motions)
