"""What a finished fit shows of the sensor, the water and itself."""

import math

import numpy as np

from seastate_core.estimation.fit.bands import TILT
from seastate_core.estimation.fit.observation import WRONG_UNIT
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.fit.terms import HEAVE, PITCH
from seastate_core.estimation.rules import LONG_HULL
from seastate_core.flags import DIRECTIONAL, Flag, FlagCode, assumed
from seastate_core.quantities import ESTIMATES, SKIPPING_FROUDE, THEORY_FROUDE
from seastate_kernels.constants import GRAVITY

ASK_POSITION = "give [sensor] position in the vessel file, or pass `position`"
# Multiples of the usual misfit at which a fit is poor, and at which it is of no use.
_POOR, _USELESS = 2.0, 5.0
# Shares of Hs that are worth a word if they are extrapolated, and that are too much.
_NOTABLE, _MOSTLY = 0.1, 0.5
# Waves lift the mean of this many bands to this multiple of what lies at lower frequencies.
_HUMP, _HUMP_BANDS = 3.0, 5
# They stand well above the noise in this many periodogram terms at least.
_FEWEST_TERMS = 3.0
# Angles of which this share is noise say nothing.
_DEAD = 0.85
# In seconds. The longest swells peak below it, and a slower motion is drift or a seiche.
_LONGEST_PEAK = 25.0
# Of the hull's length: how far a sensor near midships may be from it.
_AMIDSHIPS = 0.2
# The Froude number at which the theory is of no use for a hull that does not follow the waves.
_PLANING = 0.6


def _has_hump(fit: Posterior, rows: list[int]) -> bool:
    """Drift only falls with frequency, and waves make a hump on it."""
    level = np.convolve(fit.bands.over_legs(fit.bands.terms[:, rows].sum(axis=1)), np.ones(_HUMP_BANDS), "valid")
    return bool((level > _HUMP * np.minimum.accumulate(level)).any())


def _shows_waves(fit: Posterior, row: int) -> bool:
    bands, waves, noise = fit.bands, fit.state.waves[:, row], fit.state.noise[:, row]
    # In following seas, waves may be met down to the lowest band. Drift would not move the angles with the heave.
    is_drift = noise[0] > waves[0] and not (_has_hump(fit, [row]) or (bands.present.all() and fit.angles_noise < 0.5))
    stands_out = (waves > 3 * noise) @ bands.counts > _FEWEST_TERMS
    return bool(stands_out and not is_drift and bands.weights @ (waves / (waves + noise)) > 0.2)


def _is_noise(fit: Posterior) -> bool:
    """Without heave, one angle may show the waves while wind and steering hide them in the other."""
    present = fit.bands.present
    return not any(_shows_waves(fit, row) for row in ([HEAVE] if present[HEAVE] else np.flatnonzero(present).tolist()))


def _tilt_gain(fit: Posterior) -> float:
    """How many times larger the angles are than the response gives, in the bands that hold the waves."""
    bands, state = fit.bands, fit.state
    if not bands.has_heave_and_angle:
        return 1.0
    nominal = (state.waves[:, 1:3] / np.abs(state.coupling.gains[:, 1:]) ** 2).sum(axis=1)
    return math.exp(bands.weights @ np.log((bands.smooth[:, 1:].sum(axis=1) + 1e-30) / (nominal + 1e-30)) / 2)


def has_waves(fit: Posterior) -> bool:
    return not _is_noise(fit) and abs(math.log(_tilt_gain(fit))) < math.log(WRONG_UNIT)


def is_sound(fit: Posterior) -> bool:
    """Whether other windows may learn from it."""
    return fit.poorness < _USELESS and has_waves(fit)


def _angle_flags(fit: Posterior) -> list[Flag]:
    bands, gain = fit.bands, _tilt_gain(fit)
    names = "roll and pitch" if bands.names == TILT else "north and east"
    if gain < 1 / WRONG_UNIT and not _has_hump(fit, [1, 2]):
        return [Flag(FlagCode.NO_WAVES, f"{names} lie still, so this heave is vibration or drift")]
    if bands.present[HEAVE] and fit.angles_noise > _DEAD and gain > 1 / WRONG_UNIT:
        # Under way, the periods rest on the direction.
        heave_decides, is_under_way = fit.transfer.follows, fit.state.passage.courses[0].speed
        lost = ESTIMATES if not heave_decides else ESTIMATES[1:] if is_under_way else DIRECTIONAL
        return [Flag(FlagCode.POOR_FIT, f"{names} do not move with the waves", lost)]
    if abs(math.log(gain)) > math.log(WRONG_UNIT):
        text = f"{names} are far too {'large' if gain > 1 else 'small'} for this heave; check the units"
        return [Flag(FlagCode.IMPLAUSIBLE, text)]
    return []


def _place_flags(fit: Posterior) -> list[Flag]:
    """For a hull that does not say where its sensor is. Heave in step with pitch shows how far along it is."""
    hull, bands = fit.transfer.hull, fit.bands
    if not (hull.is_unplaced and bands.present[HEAVE]) or fit.transfer.follows:
        return []
    (x, _), errors = fit.vessel("place")
    deviation = np.linalg.norm(errors[:, 0])
    if hull.length <= LONG_HULL:
        return [] if bands.present[PITCH] else [assumed(f"the sensor is near midships; {ASK_POSITION}")]
    if not bands.present[PITCH]:
        return [
            Flag(FlagCode.SENSOR_POSITION_UNKNOWN, f"heave on a hull this long depends on the place; {ASK_POSITION}")
        ]
    if abs(x) + deviation < _AMIDSHIPS * hull.length:
        return [assumed(f"the sensor is where the motions suggest, near midships; {ASK_POSITION}")]
    seen = (
        f"seems to be about {abs(x):.0f} m {'forward' if x > 0 else 'aft'}"
        if abs(x) > 2 * deviation
        else "could be anywhere"
    )
    return [
        Flag(FlagCode.SENSOR_POSITION_UNKNOWN, f"the sensor {seen}, which widens the intervals; {ASK_POSITION}", ())
    ]


def _water_flags(fit: Posterior) -> list[Flag]:
    transfer, flags = fit.transfer, []
    speed = max(course.speed for course in fit.state.passage.courses)
    if transfer.waters.finds_depth:
        depth = transfer.depth(fit.state.coupling.values)
        is_fixed = transfer.hull.reading.vessel.response.file and not transfer.hull.takes_any_depth
        mend = "a table for that depth would do better" if is_fixed else "pass `depth`"
        flags.append(Flag(FlagCode.SHALLOW, f"the waves seem to be in about {depth:.0f} m of water; {mend}", ()))
    if transfer.waters.finds_speed:
        text = f"the logged speed never changes, and the motions show about {speed:.1f} m/s; check it, or pass `speed`"
        return flags + [Flag(FlagCode.SPEED_UNKNOWN, text, ())] * (transfer.observation.speed is not None)
    length, speed = transfer.hull.length, transfer.observation.speed or 0
    froude = speed / math.sqrt(GRAVITY * length) if length else 0
    if froude > THEORY_FROUDE + 1e-9 and math.isinf(transfer.hull.response.speeds[1]):
        withholds = ESTIMATES if froude > (SKIPPING_FROUDE if transfer.follows else _PLANING) else ()
        text = f"the theory of this hull's response ends at {speed * THEORY_FROUDE / froude:.2g} m/s"
        flags.append(Flag(FlagCode.SPEED_OUTSIDE_THEORY, text, withholds))
    return flags


def fit_flags(summary: Summary) -> list[Flag]:
    fit, flags = summary.fit, []
    if _is_noise(fit):
        return [Flag(FlagCode.NO_WAVES, "the motion is mostly drift and noise")]
    if summary.answer["tp"][0] > _LONGEST_PEAK:
        return [Flag(FlagCode.NO_WAVES, "the motion is slower than any waves")]
    if summary.extrapolated > _MOSTLY:
        flags.append(
            Flag(FlagCode.WAVES_TOO_SHORT, "most of the waves are too short for this hull or this sample rate")
        )
    elif summary.extrapolated > _NOTABLE:
        text = "over a tenth of hs is extrapolated to waves too short for this hull or this sample rate"
        flags.append(Flag(FlagCode.WAVES_TOO_SHORT, text, ()))
    if fit.poorness > _POOR:
        heave_decides = fit.transfer.follows and fit.bands.present[HEAVE]
        withholds = () if fit.poorness < _USELESS else DIRECTIONAL if heave_decides else ESTIMATES
        text = "no sea explains these motions well; check the vessel, the speed, and the units and signs"
        flags.append(Flag(FlagCode.POOR_FIT, text, withholds))
    return flags + _angle_flags(fit) + _place_flags(fit) + _water_flags(fit)
