"""Finding a channel's bad samples, and telling its waves from noise and drift."""

from typing import NamedTuple

import numpy as np

from seastate_core.logs.samples import Array

_FAR_DEVIATIONS, _SHARP_DEVIATIONS = 8, 6
# A reading that stays this many seconds is stuck, if the channel's deviation is over this many steps of its resolution.
_STUCK = ((20.0, 3), (3.0, 100))
_SETTLING, _SETTLING_DEVIATIONS = 120.0, 4.5
_LEAST_BINS = 12
# Below this rate, in Hz, waves can reach the Nyquist frequency.
SLOW = 2.4


class Faults(NamedTuple):
    spikes: Array
    stuck: Array
    clipped: Array


def _spread(values: Array) -> tuple[float, float]:
    """The middle and the standard deviation, which a few wild values do not move."""
    low, middle, high = np.sort(values)[[len(values) // 20, len(values) // 2, -1 - len(values) // 20]]
    # Nine in ten of Gaussian samples lie within 1.645 deviations.
    return float(middle), float(high - low) / 3.29


def _median_of_five(values: Array) -> Array:
    padded = np.pad(values, 2, "reflect")
    a, b, centre, c, d = (padded[first : first + len(values)] for first in range(5))
    low, high = np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.asarray(np.clip(centre, np.minimum(low, high), np.maximum(low, high)))


def _sharp(time: Array, values: Array, step: float, live: Array, deviation: float) -> Array:
    """The samples that stand out from their neighbours as the `live` ones never do. A step is not one."""
    excess = np.abs(values - _median_of_five(values))
    if not (suspects := excess > deviation).any():
        return np.asarray(suspects)
    # At a low rate, waves change much from sample to sample, but a cubic through four neighbours still follows them.
    misfit = np.convolve(np.pad(values, 2, "reflect", reflect_type="odd"), [1, -4, 6, -4, 1], "valid")
    size = np.pad(np.abs(misfit), 1)
    alone = (size[1:-1] >= np.maximum(size[:-2], size[2:])) & (size[1:-1] > _FAR_DEVIATIONS * _spread(misfit)[1])
    alone &= np.pad(time[4:] - time[:-4] < 4.5 * step, 2)
    return np.asarray(suspects & (alone | (excess > _SHARP_DEVIATIONS * _spread(np.diff(live))[1])))


def _stuck(values: Array, step: float, deviation: float) -> Array:
    changes = np.abs(np.diff(values))
    if changes.all() or not changes.any():
        return np.zeros(len(values), bool)
    runs, resolution = np.concatenate([[0], np.cumsum(changes > 0)]), changes[changes > 0].min()
    lengths = np.bincount(runs)[runs]
    longest = min(
        (seconds for seconds, steps in _STUCK if max(deviation, values.std()) > steps * resolution), default=np.inf
    )
    return np.asarray((lengths * step > longest) & (lengths > 5))


def _clipped(values: Array, valid: Array) -> Array:
    """The samples piled up at either end of the range."""
    clipped, kept = np.zeros(len(values), bool), values[valid]
    for end in (kept.min(), kept.max()) if len(kept) else ():
        count = np.count_nonzero(kept == end)
        if max(5, 0.002 * len(kept)) <= count < len(kept):
            distances = np.abs(kept[kept != end] - end)
            crests = np.count_nonzero(np.diff(kept == end, prepend=False)) / 2
            if crests > 2 and count > 3 * np.count_nonzero(distances == distances.min()):
                clipped |= values == end
    return clipped


def fresh_readings(values: Array) -> Array | slice:
    """The rows with a new reading, where a logger that is faster than its sensor repeats the last one."""
    changes = np.abs(np.diff(values))
    rows = np.flatnonzero(changes)
    # A fine signal in coarse steps repeats too, but then moves a step at a time.
    if 20 < len(rows) < 0.7 * len(values) and np.median(changes[rows]) > 3.5 * changes[rows].min():
        return rows + 1 if np.mean(np.diff(rows) > 1) > 0.4 else slice(None)
    return slice(None)


def find_faults(time: Array, values: Array, step: float, *, smooth: bool) -> Faults:
    """`smooth` is for displacements and angles. An acceleration may jump, and its slams belong in its integral."""
    middle, deviation = _spread(values)
    stuck = _stuck(values, step, deviation)
    live = values[~stuck] if 0 < stuck.sum() < len(values) - 1 else values
    middle, deviation = (middle, deviation) if live is values else _spread(live)
    spikes = np.abs(values - middle) > _FAR_DEVIATIONS * (1 if smooth else 4) * deviation
    if smooth:
        spikes |= _sharp(time, values, step, live, deviation)
    spikes &= ~stuck & (deviation > 0)
    return Faults(spikes, stuck, _clipped(values, ~spikes & ~stuck))


def settled_at(time: Array, values: Array) -> float:
    """When a sensor that has just started has settled, going by how unlike the rest its first readings are."""
    early = time < time[0] + _SETTLING if len(time) else np.zeros(0, bool)
    if np.count_nonzero(~early) < 100:
        return -np.inf
    middle, deviation = _spread(values[~early])
    # A short record of a resonant roll has few wave groups, and its first may be the highest by far.
    usual = max(_SETTLING_DEVIATIONS * deviation, 1.8 * np.quantile(np.abs(values[~early] - middle), 0.995))
    wild = time[early][np.abs(values[early] - middle) > usual]
    # Lone spikes are not settling. A decaying error takes half as long again to sink into the waves.
    if not deviation or len(wild) < max(4, 2 / _SETTLING * early.sum()):
        return -np.inf
    return float(min(time[0] + 1.5 * (wild[-1] - time[0]) + 10, time[0] + _SETTLING))


def periodogram(values: Array, rate: float) -> tuple[Array, Array]:
    """Frequencies in Hz, and the power at each under a Hann window."""
    return np.fft.rfftfreq(len(values), 1 / rate), np.abs(np.fft.rfft(values * np.hanning(len(values)))) ** 2


def is_noise(values: Array, rate: float) -> bool:
    """Whether white noise and a random walk explain the whole spectrum, or it is sampled too slowly to tell."""
    frequency, power = periodogram(values, rate)
    # White noise has 15% of its variance this close to the Nyquist frequency, and resolved waves next to none.
    if rate < SLOW and power[int(0.85 * len(power)) :].sum() > 0.08 * power.sum():
        return True
    # The filter that lowered the rate may have shaped what lies above this.
    edges = [max(4, int(np.searchsorted(frequency, 0.015)))]
    while (edge := max(edges[-1] + _LEAST_BINS, int(1.2 * edges[-1]))) < 0.75 * len(power):
        edges.append(edge)
    walk = 1 / np.sin(np.pi * frequency[1:] / rate) ** 2
    bands, shape = (
        np.add.reduceat(each[: edges[-1] - 1], np.array(edges[:-1]) - 1) / np.diff(edges) for each in (power[1:], walk)
    )
    if not bands.all():
        return True
    # The two levels that fit best, each band counting by its share of error.
    levels, noise = np.ones(2), bands
    for _ in range(4):
        basis = np.array([1 / noise, shape / noise]).T
        levels = np.maximum(np.linalg.lstsq(basis, bands / noise)[0], 0)
        noise = levels[0] + levels[1] * shape
    margin = 1.2 + 7 / np.sqrt(np.diff(edges))
    return bool(((bands < margin * noise) & (bands > noise / margin**2)).all())
