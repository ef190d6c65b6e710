"""What the fits for all that a log leaves unsaid agree on, and the flags for what they do not."""

from collections.abc import Sequence

from seastate_core.estimation import rules
from seastate_core.estimation.fit.search import Readings
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.results import answers
from seastate_core.estimation.results.answers import Answer
from seastate_core.flags import DIRECTIONAL, Flag, FlagCode, assumed

# Seas from sides that the motions cannot tell apart are one answer with a wide interval, if they differ by less.
_SIDES_AGREE = {"hs": 0.6, "tp": 0.25, "t1": 0.25, "tz": 0.25}
# Speed moves a small hull's heave between frequencies, and hardly changes its size.
_SMALL_HULL_AGREES = {"hs": 0.15}
_CONTRADICTED = Flag(
    FlagCode.SIGN_CONTRADICTED, "the motions fit far better with heave or pitch reversed; check `heave` and `pitch`"
)


def agreed(by_speed: Sequence[Readings], *, sign_known: bool) -> tuple[Summary, Answer, list[Flag]]:
    """The best fit, the quantities that hold from every side, with either sign and at each speed, and flags."""
    if sign_known and not any(readings.upright for readings in by_speed):
        return Summary(by_speed[0].flipped[0]), {}, [_CONTRADICTED]
    remaining = [[fits for fits in (readings[:1] if sign_known else readings) if fits] for readings in by_speed]
    summaries = [[list(map(Summary, fits)) for fits in signs] for signs in remaining if signs]
    best = max((fits[0] for signs in summaries for fits in signs), key=lambda each: each.posterior.evidence)
    present, flags = best.posterior.bands.present, []
    shares = _SMALL_HULL_AGREES if best.posterior.transfer.follows else None

    sides = [[answers.merge([each.answer for each in fits], _SIDES_AGREE) for fits in signs] for signs in summaries]
    possible = {name: each for name, each in best.answer.items() if present.all() or name not in DIRECTIONAL}
    if lost := rules.lacking(best.answer, [possible, *(answer for signs in sides for answer in signs)]):
        text = f"it takes heave, roll and pitch to get {', '.join(lost)}"
        flags.append(Flag(FlagCode.DIRECTION_AMBIGUOUS, text, DIRECTIONAL))
    if not sign_known and present[0] and present[1:].any() and len(by_speed) == len(sides[0]) == 1:
        way = "up" if by_speed[0].upright else "down"
        flags.append(assumed(f"heave is positive {way}, which fits the motions far better"))
    answer, unsaid = rules.agreed(sides, best.answer.keys() - lost, speed_known=len(by_speed) == 1, shares=shares)
    return best, answer, flags + unsaid
