"""Mending the stamps within a window: coarse, jittered, repeated or out of order."""

from dataclasses import replace

import numpy as np

from seastate_core.logs.samples import Array, Samples

LONGEST_STEP = 2.5
# Stamps are averaged over this many ticks of their clock on each side.
_TICKS = 15


def sample_step(time: Array) -> float:
    """The usual time between rising stamps. The mean of the steps undoes any rounding."""
    steps = np.diff(time)
    if not len(steps):
        return np.inf
    return float((steps if steps.max() < 1.75 * steps.min() else steps[steps <= 1.75 * np.median(steps)]).mean())


def in_order(time: Array) -> Array | slice:
    """The rows that rise strictly. A late row is kept if it fills a hole, and else repeats time already covered."""
    if (np.diff(time) > 0).all():
        return slice(None)
    late = time < np.maximum.accumulate(time)
    punctual = np.unique(time[~late])
    holes = np.diff(punctual, prepend=-np.inf, append=np.inf)[np.searchsorted(punctual, time)]
    rows = np.flatnonzero(~late | (holes > 1.5 * sample_step(punctual)))
    return np.asarray(rows[np.unique(time[rows], return_index=True)[1]])


def _evened(time: Array) -> Array:
    """When evenly spaced samples were taken, if they got these stamps. Real gaps stay."""
    steps = np.diff(time)
    ticks = np.sort(steps[(steps > 0) & (steps < LONGEST_STEP)])
    if not len(ticks):
        return time
    # Most of the time passes in the steps from one tick, or one burst of lines, to the next.
    tick = ticks[np.searchsorted(ticks.cumsum(), ticks.sum() / 2)]
    breaks = np.abs(steps) > 1.75 * max(tick, np.quantile(np.abs(steps), 0.9))
    step, index = steps[~breaks].mean(), np.arange(len(time))
    if step <= 0:
        return time
    bounds = np.concatenate([[0], np.flatnonzero(breaks) + 1, [len(time)]])
    run, reach = np.concatenate([[0], breaks.cumsum()]), round(min(_TICKS * tick / step, len(time)))
    first, last = np.maximum(index - reach, bounds[run]), np.minimum(index + reach, bounds[run + 1])
    sums = np.concatenate([[0], np.cumsum(time - step * index)])
    return np.asarray(step * index + (sums[last] - sums[first]) / np.maximum(last - first, 1))


def _roughness(time: Array, values: Array) -> float:
    rows = in_order(time)
    time, values = time[rows], values[rows]
    share = (time[1:-1] - time[:-2]) / (time[2:] - time[:-2])
    errors = values[1:-1] - values[:-2] - share * (values[2:] - values[:-2])
    return float(np.abs(errors).mean()) if len(errors) else np.inf


def without_rushes(samples: Samples, lead: str) -> Samples:
    """The samples less any backlog that was stamped all at once, as when a link or a clock had stalled."""
    rows = np.flatnonzero(np.isfinite(samples.channels[lead]))
    time = samples.time[rows]
    if len(time) < 20 or (np.diff(time) > 0.01 * np.ptp(time) / len(time)).all():
        return samples
    usual = np.median(np.unique(time // LONGEST_STEP, return_counts=True)[1])
    runs = np.cumsum(np.abs(np.diff(time, prepend=-np.inf)) > 0.01 * LONGEST_STEP / usual)
    rushed = np.bincount(runs)[runs] > 2 * usual
    return samples[~np.isin(np.arange(len(samples)), rows[rushed])] if rushed.any() else samples


def steadied(samples: Samples, lead: str) -> Samples:
    """The samples at the times that they were taken, where their stamps only say when they were logged.

    Uneven stamps may be right. They are evened out only if they repeat, or if that makes the `lead` smoother.
    """
    rows = np.flatnonzero(np.isfinite(samples.channels[lead]))
    time, values = samples.time[rows], samples.channels[lead][rows]
    steps = np.diff(time)
    if len(steps) < 10 or np.ptp(steps) < 0.05 * steps[0]:
        return samples
    repeats = steps == 0
    copies = repeats.any() and (np.diff(values)[repeats] == 0).mean() > 0.9
    coarse = repeats.mean() > 0.1 or (np.abs(steps) < 0.1 * steps.clip(0, LONGEST_STEP).mean()).mean() > 0.4
    evened = _evened(time)
    if copies or not (coarse or _roughness(evened, values) < 0.95 * _roughness(time, values)):
        return samples
    return replace(samples, time=samples.time + np.interp(np.arange(len(samples)), rows, evened - time))
