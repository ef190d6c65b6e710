"""Finding a wrong unit or sign from the limits that every free-floating hull has in long waves.

There heave → 1, roll → −ik sin μ and pitch → +ik cos μ. Many sound tables stop short of those limits, so missing
them proves nothing. A table is refused only where it shows the limits that a mistake would give, or a
value that no resonance explains.
"""

import math

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import MOTIONS
from seastate_core.vessels.tables.table import ResponseTable
from seastate_core.waves.components import shortening
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# A ratio has settled if it is this near its limit over this span of frequency, or very near at the lowest.
# One that only passes by on its way from a resonance is neither. 0.17 keeps 57.3 (degrees) from 39.5 (hertz).
_NEAR, _SPAN, _VERY_NEAR = 0.17, 1.25, 0.04
# In rad/s. Ordinary seas have energy below it.
_SWELL = 0.4
# A hull that rides the waves moves by between these shares of them. Above its resonance, a semi-submersible or a
# spar stays below the first.
_RIDING = (0.9, 2.0)
# In waves longer than it rides, these multiples of the wave and of its slope are impossible.
_MOST_HEAVE, _LEAST_HEAVE, _MOST_TILT = 2.0, 0.5, 5.0
# In metres, for a table with no dimensions.
_LARGE_LENGTH, _LARGE_BREADTH = 400.0, 80.0

# Each slip in reading the frequencies, as the true omega = factor × (the omega read) ** power.
_FREQUENCY_SLIPS = (
    (1.0, 1, ""),
    (math.tau, 1, 'the frequencies are in Hz, not rad/s: set frequency_unit = "Hz"'),
    (1 / math.tau, 1, 'the frequencies are in rad/s, not Hz: set frequency_unit = "rad/s"'),
    (math.tau, -1, 'periods and frequencies in rad/s are mixed up: swap frequency_unit between "s" and "rad/s"'),
    (math.tau**2, -1, 'periods and frequencies in Hz are mixed up: swap frequency_unit between "s" and "Hz"'),
)
# Each slip in reading the rotations, as the true one = factor × k ** power × the one read.
_ROTATION_SLIPS = (
    (1.0, 0, ""),
    (math.pi / 180, 0, 'the rotations are in deg/m, not rad/m: set rotation_unit = "deg/m"'),
    (180 / math.pi, 0, 'the rotations are in rad/m, not deg/m: set rotation_unit = "rad/m"'),
    *(
        (factor, 1, 'the rotations are per unit of wave slope: set rotation_unit = "slope"')
        for factor in (1.0, 180 / math.pi)
    ),
)
_REVERSED = (
    'the phases have the opposite sign (a conjugate time factor): swap phase_convention between "lead" and "lag". '
    'If they do not, the headings are 180° out ("from" read as "towards"): swap both heading_zero and heading_90'
)
_PITCH_REVERSED = 'swap pitch_positive between "bow down" and "bow up", or heading_zero between "following" and "head"'
_ROLL_REVERSED = (
    'swap roll_positive between "starboard down" and "starboard up", '
    'or heading_90 between "from starboard" and "from port"'
)


def wave_number(omega: Array, depth: float | None) -> Array:
    """The k, in rad/m, that solves ω² = g k tanh(k depth)."""
    return np.asarray(omega**2 / GRAVITY * shortening(omega, depth))


def check_long_waves(table: ResponseTable, place: object) -> None:
    """Raise an `InputError` that names the wrong unit or convention, or the impossible value, in the longest waves."""
    read = _Limits(table)
    if fault := _unit_fault(table, read) or _phase_fault(read) or _heave_fault(table) or _tilt_fault(table, read):
        raise InputError(
            f"{place}: {fault}. If the table is right and the body is unusual, set long_wave_check = false."
        )


def require_long_waves(table: ResponseTable, place: object) -> None:
    """Responses to longer waves are interpolated towards the limits, which fails if the hull resonates on the way."""
    heave = _Limits(table).heave[0]
    if table.omega[0] > _SWELL and heave < 0.5:
        raise InputError(
            f"{place}: its longest waves are of {math.tau / table.omega[0]:.3g} s, where heave is {heave:.2g} times "
            "the wave, so it cannot tell what swell does. It may be cut off: export it again with longer periods."
        )


def long_wave_ratios(table: ResponseTable) -> dict[str, complex]:
    """Heave, roll and pitch over their limits, at the lowest frequency and speed."""
    ratios = _Limits(table).ratio
    return {motion: complex(ratios[motion][0]) for motion in MOTIONS if motion in ratios}


class _Limits:
    """Each motion over its long-wave limit, at the lowest speed, on ascending `omega`.

    `ratio` is complex and fitted over all headings. `size` compares magnitudes alone, so no slip of phase or
    heading changes it. `overlap` fits the magnitudes to the limit's, and `crosswise` fits roll to the limit of
    pitch, and pitch to that of roll.
    """

    def __init__(self, table: ResponseTable, omega: Array | None = None) -> None:
        omega = table.omega if omega is None else omega
        order = np.argsort(omega)
        self.omega = omega[order]
        self.k = wave_number(self.omega, table.depth)
        mu = table.wave_heading[:, None]
        limits = {"heave": np.ones_like(mu), "roll": -1j * self.k * np.sin(mu), "pitch": 1j * self.k * np.cos(mu)}
        self.ratio: dict[str, Array] = {}
        self.size: dict[str, Array] = {}
        self.overlap: dict[str, Array] = {}
        self.crosswise: dict[str, Array] = {}
        for motion in limits.keys() & table.motions:
            values = table.values[abs(table.speed).argmin(), :, :, table.motions.index(motion)][:, order]
            limit = limits[motion]
            power = (abs(limit) ** 2).sum(axis=0)
            self.ratio[motion] = (values * limit.conj()).sum(axis=0) / power
            self.size[motion] = np.sqrt((abs(values) ** 2).sum(axis=0) / power)
            self.overlap[motion] = abs(values * limit).sum(axis=0) / power
            other = limits["roll" if motion == "pitch" else "pitch"]
            self.crosswise[motion] = abs((values * other.conj()).sum(axis=0)) / (abs(other) ** 2).sum(axis=0)
        # Pitch reaches its limit in far shorter waves than roll, whose resonance is usually the lowest.
        self.tilt = next((motion for motion in ("pitch", "roll") if motion in self.size), None)
        self.heave = self.size.get("heave", np.ones_like(self.k))

    def holds(self, ratio: Array, limit: complex) -> bool:
        """Whether `ratio` stays near `limit` across the longest waves."""
        count = np.searchsorted(self.omega, _SPAN * self.omega[0]) + 1
        return bool(count <= self.omega.size and abs(ratio[:count] - limit).max() < _NEAR * abs(limit))

    def settles(self, ratio: Array, limit: complex = 1) -> bool:
        return self.holds(ratio, limit) or bool(abs(ratio[0] - limit) < _VERY_NEAR)

    def is_reversed(self, ratio: Array) -> bool:
        """Above a resonance a motion is rightly reversed, but then it falls as the waves shorten."""
        opposite = bool((abs(np.angle(-ratio[:2])) < 0.5).all())
        return self.holds(ratio, -1) or (opposite and 0.8 < abs(ratio[0]) < min(2, abs(ratio[1])))


def _unit_fault(table: ResponseTable, read: _Limits) -> str | None:
    if read.heave[0] > 2 and read.holds(read.heave, read.heave[0]):
        return _heave_fault(table) or (
            f"heave tends to {read.heave[0]:.3g} times the wave in long waves, not 1. "
            "Give motions per unit of wave amplitude, not forces"
        )
    if read.tilt is None:
        return None
    riding = abs(read.heave - 1) < _NEAR
    tilt = read.size[read.tilt]
    # Towards long waves, unstated shallow water steepens the slope without bound, so look at all that the hull rides.
    if riding[0] and 0.4 < np.median(tilt[riding]) < 2.5:
        return None
    for factor, power, frequency_slip in _FREQUENCY_SLIPS:
        mended = _Limits(table, factor * table.omega**power)
        rides = abs(mended.heave - 1) < _NEAR
        for scale, k_power, rotation_slip in _ROTATION_SLIPS:
            size = mended.size[read.tilt] * scale * mended.k**k_power
            if mended.settles(mended.heave) and mended.settles(size) and 0.6 < np.median(size[rides]) < 1.6:
                slips = ", and ".join(filter(None, (frequency_slip, rotation_slip)))
                return f"{read.tilt} follows the slope of long waves only if {slips}" if slips else None
    # One large value may be a spar's resonance.
    too_steep = riding[0] and np.quantile(tilt[riding], 0.25) > 5 and tilt[1] > 2.5
    if too_steep or (riding[0] and 0 < tilt[0] < 0.1 and read.holds(tilt, tilt[0])):
        return (
            f"{read.tilt} is {tilt[0]:.3g} times the slope of the longest waves, not 1. Check rotation_unit "
            "(deg/m or rad/m), frequency_unit (Hz or rad/s) and, for WAMIT, ulen"
        )
    return None


def _phase_fault(read: _Limits) -> str | None:
    heave = read.ratio.get("heave", read.heave)
    if read.settles(heave, -1) or read.is_reversed(heave):
        return 'heave is opposite to long waves: swap heave_positive between "up" and "down", or correct axes'
    if not read.settles(read.heave):
        return None
    if read.settles(heave, 1j) or read.settles(heave, -1j):
        return "heave is a quarter of a cycle from long waves. Give phases from the crest, not a zero crossing"
    if read.tilt is None or not read.settles(read.size[read.tilt]):
        return None
    # At headings of 45°, 135° and so on, roll and pitch have the same size and differ only in sign.
    if read.overlap[read.tilt][0] < 0.75 * read.size[read.tilt][0] or (
        read.crosswise[read.tilt][0] > 0.75 * read.size[read.tilt][0]
    ):
        return (
            f"{read.tilt} is greatest at the wrong headings in long waves. "
            "Check that roll and pitch are not swapped, and that heading 0 is head or following seas"
        )
    if abs(read.ratio[read.tilt][0]) < 0.75 and abs(read.ratio[read.tilt][0].real) < 0.1:
        return (
            f"{read.tilt} is in step with the height of long waves, not with their slope. "
            'The phases are missing, or are in radians: set phase_unit = "rad"'
        )
    return _sign_fault(read)


def _sign_fault(read: _Limits) -> str | None:
    roll, pitch = (read.ratio.get(motion, np.zeros_like(read.k)) for motion in ("roll", "pitch"))
    if read.settles(pitch, -1):
        if roll[0].real < -0.7:
            return f"roll and pitch are both opposite to the slope of long waves. Most often {_REVERSED}"
        also = "" if roll[0].real > 0.7 else f". Or {_REVERSED}"
        return f"pitch is opposite to the slope of long waves: {_PITCH_REVERSED}{also}"
    if read.is_reversed(roll):
        return f"roll is opposite to the slope of long waves: {_ROLL_REVERSED}"
    return None


def _last_ridden(omega: Array, ratios: Array) -> int | None:
    """The last index from which all `ratios`, on (case, omega), stay near 1 over `_SPAN` of frequency.

    The motion's resonance lies above that frequency: beyond a resonance, a motion passes 1 only as it falls.
    """
    near = np.asarray(((ratios > _RIDING[0]) & (ratios < _RIDING[1])).all(axis=0))
    ends = np.searchsorted(omega, _SPAN * omega) + 1
    for start in np.flatnonzero(near & (ends <= omega.size))[::-1]:
        span = slice(start, ends[start])
        if near[span].all() and (ratios[:, span] > ratios[:, [start]] - (1 - _RIDING[0])).all():
            return int(start)
    return None


def _met_below(table: ResponseTable, index: int | None) -> Array:
    """Where, on (speed, heading, omega), both the wave's frequency and the encounter frequency are up to `index`'s."""
    along = np.multiply.outer(table.speed, np.cos(table.wave_heading))[..., None]
    omega_e = table.omega - along * wave_number(table.omega, table.depth)
    highest = 0 if index is None else table.omega[index] * (1 + 1e-9)
    # Towards zero encounter frequency, sway and yaw grow without bound and take other motions with them.
    return np.asarray((np.maximum(table.omega, omega_e) <= highest) & (omega_e > table.omega / 2))


def _size(table: ResponseTable, motion: str) -> Array:
    """The amplitude on (speed, heading, omega), or zero if the table lacks the motion."""
    if motion not in table.motions:
        return np.zeros(table.values.shape[:3])
    return np.asarray(abs(table.values[..., table.motions.index(motion)]))


def _heave_fault(table: ResponseTable) -> str | None:
    heave = _size(table, "heave")
    slowest = heave[abs(table.speed).argmin()]
    # In beam seas a hull rides the shortest waves, and meets them at their own frequency.
    abeam = slowest[[abs(np.cos(table.wave_heading)).argmin()]]
    # At a motion point near the hull's end or side, a real resonance in pitch or roll shows in heave.
    from_pitch = _size(table, "pitch") * (table.length or _LARGE_LENGTH) / 2
    from_roll = _size(table, "roll") * (table.breadth or _LARGE_BREADTH) / 2
    leeway = from_pitch + from_roll
    if (ridden := _last_ridden(table.omega, abeam)) is None:
        return None
    too_large = _met_below(table, ridden) & (heave > _MOST_HEAVE * max(1, abeam[0, ridden]) + leeway)
    too_small = _met_below(table, _last_ridden(table.omega, slowest)) & (heave < _LEAST_HEAVE - leeway)
    return _impossible(table, "heave", heave, too_large | too_small)


def _tilt_fault(table: ResponseTable, read: _Limits) -> str | None:
    for motion, other in (("pitch", "roll"), ("roll", "pitch")):
        if motion not in read.ratio or "heave" not in read.size:
            continue
        # A semi-submersible or a spar tilts at resonance in longer waves than it heaves in, but both are swell.
        ridden = _last_ridden(read.omega, np.stack([read.ratio[motion].real, read.heave]))
        if ridden is None or read.omega[ridden] < _SWELL:
            continue
        # In shallow water, whose depth the table may not state, the slope falls only as the frequency does.
        steepest = read.k[ridden] * read.omega / read.omega[ridden]
        tilt = _size(table, motion)
        # A lopsided hull couples roll and pitch.
        too_large = _met_below(table, ridden) & (tilt > _MOST_TILT * steepest + _size(table, other) / 4)
        if fault := _impossible(table, motion, tilt / read.k, too_large):
            return fault
    return None


def _impossible(table: ResponseTable, motion: str, ratio: Array, wrong: Array) -> str | None:
    if not wrong.any():
        return None
    speed, heading, frequency = np.argwhere(wrong)[0]
    spoilt = table.omega[wrong.any(axis=(0, 1))]
    periods = ", ".join(f"{omega:.3g} rad/s ({math.tau / omega:.3g} s)" for omega in spoilt[:6])
    return (
        f"{motion} is {ratio[speed, heading, frequency]:.3g} times the {'wave' if motion == 'heave' else 'slope'} "
        f"at {math.degrees(table.wave_heading[heading]):.4g}°, {table.speed[speed]:.3g} m/s and "
        f"{table.omega[frequency]:.3g} rad/s. That is no resonance, since the hull still follows shorter waves. "
        f"Solve again, or remove every heading's rows at {periods}"
        + (f" and {spoilt.size - 6} more up to {spoilt[-1]:.3g} rad/s" if spoilt.size > 6 else "")
    )
