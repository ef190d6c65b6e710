"""What a finished fit shows of the sensor, the water and itself."""

import numpy as np

from seastate_core.estimation.fit.bands import TILT
from seastate_core.estimation.fit.posterior import USUAL_MISFIT, Posterior
from seastate_core.estimation.fit.summary import Summary
from seastate_core.flags import DIRECTIONAL, Flag, FlagCode, assumed
from seastate_core.quantities import ESTIMATES
from seastate_kernels.constants import GRAVITY

ASK_POSITION = "give [sensor] position in the vessel file, or pass `position`"
# Multiples of the usual misfit at which a fit is poor, and at which it is of no use.
_POOR, _USELESS = 2.0, 5.0
# Shares of Hs that are worth a word if they are extrapolated, and that are too much.
_NOTABLE, _MOSTLY = 0.1, 0.5
# Waves lift the mean of this many bands to this multiple of what lies at lower frequencies.
_HUMP, _HUMP_BANDS = 3.0, 7
# Angles of which this share is noise say nothing.
_DEAD = 0.85
# In seconds. The longest swells peak below it, and a slower motion is drift or a seiche.
_LONGEST_PEAK = 25.0
# Of the hull's length. The fitted place stands if it is this near the origin. A heave filter's lead looks like a
# place too, so a large correction cannot rest on the motions alone.
_AMIDSHIPS = 0.2
# Angles this many times the deep-water slope may be from shallow water. Beyond the second they have the wrong unit.
_STEEP, _WRONG_UNIT = 1.15, 8.0


def tilt_gain(fit: Posterior) -> float:
    """How many times larger the angles are than the model's, in the bands that hold the waves."""
    return float(np.exp(fit.bands.weights @ np.log(np.abs(fit.state.gains[:, 1:])).mean(axis=1)))


def apparent_depth(fit: Posterior) -> float | None:
    """The depth that would steepen these waves as much as the angles say, if they say so clearly."""
    gain, variance = tilt_gain(fit), fit.state.sea.variance.sum(axis=0)
    if not _STEEP < gain < _WRONG_UNIT:
        return None
    omega = np.exp(variance @ np.log(fit.transfer.omega) / variance.sum())
    return float(np.arctanh(1 / gain) * GRAVITY / (gain * omega**2))


def sensor_flag(fit: Posterior) -> Flag:
    """For a long hull that does not say where its sensor is. Heave in step with pitch shows how far along it is."""
    x, deviation = fit.place()
    if abs(x) + deviation < _AMIDSHIPS * fit.transfer.response.length:
        return assumed(f"the sensor is where the motions suggest, near midships; {ASK_POSITION}")
    seen = f"the sensor seems to be well {'forward' if x > 0 else 'aft'}" if abs(x) > 2 * deviation else ""
    return Flag(
        FlagCode.SENSOR_POSITION_UNKNOWN, f"{seen or 'heave on a hull this long depends on the place'}; {ASK_POSITION}"
    )


def fit_flags(summary: Summary) -> list[Flag]:
    fit, flags = summary.posterior, []
    state, bands, heave_decides = fit.state, fit.bands, fit.transfer.follows and fit.bands.present[0]
    lead = [0] if bands.present[0] else [1, 2]
    waves, noise = (terms[:, lead].sum(axis=1) for terms in (state.waves, state.noise))
    # Drift only falls with frequency, and waves make a hump on it.
    level = np.convolve(bands.terms[:, lead].sum(axis=1), np.ones(_HUMP_BANDS), "valid")
    falls = noise[0] > waves[0] and (level < _HUMP * np.minimum.accumulate(level)).all()
    if falls or (waves > 3 * noise) @ bands.counts < 5 or bands.weights @ (waves / (waves + noise)) < 0.2:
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
    if fit.misfit > _POOR * USUAL_MISFIT:
        withholds = () if fit.misfit < _USELESS * USUAL_MISFIT else DIRECTIONAL if heave_decides else ESTIMATES
        text = "no sea explains these motions well; check the vessel, the speed, and the units and signs"
        flags.append(Flag(FlagCode.POOR_FIT, text, withholds))
    names = "roll and pitch" if bands.names == TILT else "north and east"
    if fit.angles_noise > _DEAD:
        # Under way, the periods rest on the direction.
        lost = ESTIMATES if not heave_decides else ESTIMATES[1:] if fit.transfer.conditions.speed else DIRECTIONAL
        flags.append(Flag(FlagCode.POOR_FIT, f"{names} do not move with the waves", lost))
    elif abs(np.log(tilt_gain(fit))) > np.log(_WRONG_UNIT):
        text = f"{names} are far too {'large' if tilt_gain(fit) > 1 else 'small'} for this heave; check the units"
        flags.append(Flag(FlagCode.IMPLAUSIBLE, text))
    return flags
