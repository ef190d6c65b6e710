"""The rules for speed, turns and signs, which hold whichever estimator is used."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from seastate_core.estimation.results.answers import Answer, merge
from seastate_core.flags import DIRECTIONAL, DIRECTIONS, Flag, FlagCode, assumed
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ESTIMATES
from seastate_core.vessels.vessel import Vessel

# Speeds that differ by less than this many m/s are the same.
SPEED_MARGIN = 0.25
# A hull over this many metres must say where its sensor is.
LONG_HULL = 20.0
NO_HEADING = Flag(FlagCode.HEADING_UNKNOWN, "add a heading_deg column to get the compass direction", ())
NO_CLEAR_DIRECTION = Flag(FlagCode.DIRECTION_AMBIGUOUS, "the waves have no clear direction", DIRECTIONS)
ASK_SIGN = 'pass `heave="up"` or `heave="down"`'
_SPEEDS_TRIED = 5
_WIDEST_DEGREES = 150.0
_HIGHEST_HS, _STEEPEST = 25.0, 0.25


def known_speed(window: Window, vessel: Vessel) -> float | None:
    return 0.0 if vessel.moored else window.speed


def speeds_to_try(
    speed: float | None, covered: tuple[float, float], source: str, *, usual: float = 0.0, mend: str = ""
) -> tuple[list[float], list[Flag]]:
    """The speed or, if it is unknown, speeds over the range that the `source` has `covered`, and any flag.

    `usual` ends a range that has no end. `mend` says how to widen the range.
    """
    slowest, fastest = covered
    if speed is None:
        only = Flag(FlagCode.SPEED_UNKNOWN, f"the {source} holds only at {slowest:.3g} m/s; pass `speed` if that is so")
        speeds = np.linspace(slowest, usual if math.isinf(fastest) else fastest, _SPEEDS_TRIED)
        return list(speeds), [only] if fastest - slowest <= 1e-3 else []
    text = f"{speed:.2f} m/s is outside the {source}'s {slowest:.3g} to {fastest:.3g} m/s{mend}"
    outside = Flag(FlagCode.SPEED_OUT_OF_RANGE, "the vessel is going astern" if speed < 0 else text)
    within = slowest - SPEED_MARGIN <= speed <= fastest + SPEED_MARGIN
    return [min(max(speed, slowest), fastest)], [] if within else [outside]


def steady_course(window: Window, vessel: Vessel) -> list[Flag]:
    unseen = window.swing is None and not vessel.moored
    return [assumed("the course is steady, since the log has no heading")] if unseen else []


def turning(speeds: Sequence[float], *, follows: bool, keeps: Sequence[str] = ()) -> Flag:
    """For a turn with no steady leg, which spoils all but what an estimator `keeps`.

    A hull that `follows` the waves heaves alike on every heading, so at rest it loses only the directions.
    """
    lost = DIRECTIONAL if follows and max(speeds) < SPEED_MARGIN else tuple(n for n in ESTIMATES if n not in keeps)
    return Flag(FlagCode.TURNING, "the heading is not steady; try a shorter `window`", lost)


def lacking(names: Iterable[str], answers: Iterable[Container[str]]) -> list[str]:
    """Those of the `names` that any of the `answers` lacks."""
    names, answers = set(names), list(answers)
    return [name for name in (*ESTIMATES, "omega_p") if name in names and not all(name in each for each in answers)]


def ask_speed(lost: Sequence[str]) -> Flag:
    text = f"add a speed column or pass `speed` to get {', '.join(lost) or 'narrower intervals'}"
    return Flag(FlagCode.SPEED_UNKNOWN, text, ())


def agreed(
    by_speed: Sequence[Sequence[Answer]],
    names: set[str],
    *,
    speed_known: bool,
    shares: Mapping[str, float] | None = None,
    at_once: bool = False,
) -> tuple[Answer, list[Flag]]:
    """Those of the `names` that hold with each sign of heave at each speed, and flags for the others.

    The signs must agree at each speed, and then the speeds. `at_once` is stricter: all answers must agree together.
    """
    either_way = [merge(by_sign, shares) for by_sign in by_speed]
    answer = merge([each for by_sign in by_speed for each in by_sign] if at_once else either_way, shares)
    to_sign = lacking(names, either_way)
    flags = [Flag(FlagCode.HEAVE_SIGN_UNKNOWN, f"{ASK_SIGN} to get {', '.join(to_sign)}", ())] if to_sign else []
    if not speed_known:
        flags.append(ask_speed(lacking(names - set(to_sign), [answer])))
    return {name: triple for name, triple in answer.items() if name in names}, flags


def oddities(answer: Answer) -> list[Flag]:
    flags = []
    period = next((answer[name][0] for name in ("tz", "t1", "tp") if name in answer), math.inf)
    if "hs" in answer and answer["hs"][0] > min(_HIGHEST_HS, _STEEPEST * 1.56 * period**2):
        flags.append(Flag(FlagCode.IMPLAUSIBLE, "waves this high and steep would break; check the unit of heave"))
    if "wave_heading" in answer and (answer["wave_heading"][2] - answer["wave_heading"][1]) % 360 > _WIDEST_DEGREES:
        flags.append(NO_CLEAR_DIRECTION)
    return flags
