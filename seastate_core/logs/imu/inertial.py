"""Attitude, acceleration and displacement from a raw IMU, whose units and axes gravity shows."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seastate_core.flags import DIRECTIONS, Flag, FlagCode, Unusable, assumed
from seastate_core.logs.cleaning.gaps import bridged, drift
from seastate_core.logs.cleaning.grid import Grid
from seastate_core.logs.cleaning.screening import periodogram
from seastate_core.logs.imu.rotations import euler_angles, levelled
from seastate_core.logs.samples import ACC, GRAVITY_PART, GYRO, MAG, Array, Samples
from seastate_kernels.constants import GRAVITY

# What gravity reads in each unit.
_UNITS = {"m/s²": GRAVITY, "g": 1.0, "mg": 1000.0, "ft/s²": GRAVITY / 0.3048}
_UNIT_MARGIN = 0.12
# The filter takes down from the accelerometer over this many seconds. Its default, 3, would follow the waves.
_GRAVITY_SECONDS = 15.0
# The tilt, in radians, is about as large as the acceleration in g, as both follow the waves' slope.
_TILT_RATIOS = {"rad/s": (0.1, 4.0, 1.0), "deg/s": (8.0, 250.0, np.pi / 180)}
_WAVE_BAND = (0.05, 1.0)
_UPRIGHT = np.cos(np.radians(45))
_NO_TILT = "so roll and pitch are unknown, and heave is from the size of the acceleration"
# In Hz. No sea has waves in this band, so it shows the noise. Nothing is kept from below its top.
_QUIET = (0.01, 0.033)
_HIGHEST_CUT = 1.0
_CLEAR = 5.0
_RAMP = 0.8
# Seconds that join the record's end to its start, so that the transform meets no step.
_JOIN = 60.0


class Inertial(NamedTuple):
    """`level` is the acceleration forward, to port and up, or only up. `heading` is magnetic and unwrapped."""

    level: Array
    known: Array
    tilt: dict[str, Array]
    heading: Array | None


def with_gravity(samples: Samples) -> Samples | None:
    """The samples with gravity in their accelerations, or None if they have no such accelerations."""
    if not samples.has("acc_z"):
        return None
    tracks = [samples.track(name)[1] for name in ACC if samples.has(name)]
    size = np.linalg.norm([np.median(values) for values in tracks])
    scatter = np.linalg.norm([np.median(np.abs(values - np.median(values))) for values in tracks])
    if size > 3 * scatter and (size > 20 or any(abs(size / unit - 1) < 0.2 for unit in _UNITS.values())):
        return samples
    if not samples.has(*ACC, *GRAVITY_PART):
        return None
    summed = {
        name: samples.channels[name] + np.interp(samples.time, *samples.track(part))
        for name, part in zip(ACC, GRAVITY_PART, strict=True)
    }
    rest = {name: values for name, values in samples.channels.items() if name not in GRAVITY_PART}
    return with_gravity(replace(samples, channels=rest | summed))


def _in_si(acc: Array, flags: list[Flag]) -> Array:
    size = float(np.median(np.linalg.norm(acc, axis=0)))
    unit = next((name for name, unit in _UNITS.items() if abs(size / unit - 1) < _UNIT_MARGIN), None)
    if unit != "m/s²":
        text = f"the accelerometer reads in {unit}" if unit else f"{size:.4g} on the accelerometer is 1 g"
        flags.append(assumed(f"{text}, as gravity shows"))
    return np.asarray(acc * GRAVITY / (_UNITS[unit] if unit else size or 1))


def _upright(acc: Array) -> tuple[Array, bool]:
    """The rotation from the sensor's axes to ones with z up, and whether its x can be taken to point forward."""
    up = acc.mean(axis=1) / (np.linalg.norm(acc.mean(axis=1)) or 1)
    if abs(up[2]) > _UPRIGHT:
        return np.diag([1, np.sign(up[2]), np.sign(up[2])]), True
    side = np.cross(up, [0, 0, 1.0]) / (np.hypot(up[0], up[1]) or 1)
    return np.array([np.cross(side, up), side, up]), False


def _vectors(grid: Grid, names: tuple[str, ...], axes: Array) -> Array | None:
    with suppress(Unusable):
        if grid.samples.has(*names):
            vectors = np.array([grid.channel(name).values for name in names])
            return axes @ vectors if np.ptp(vectors, axis=1).any() else None
    return None


def _in_radians(gyro: Array, acc: Array, grid: Grid, flags: list[Flag]) -> Array | None:
    """The gyro in rad/s, if its stated unit or just one other agrees with the accelerometer."""
    frequency = np.fft.rfftfreq(acc.shape[1], 1 / grid.rate)
    band = (frequency > _WAVE_BAND[0]) & (frequency < _WAVE_BAND[1])
    tilt = np.linalg.norm(np.fft.rfft(gyro[:2])[:, band] / (2 * np.pi * frequency[band]))
    ratio = tilt / (np.linalg.norm(np.fft.rfft(acc)[:, band]) / GRAVITY or np.inf)
    if grid.samples.gyro_unit_known and _TILT_RATIOS["rad/s"][0] / 2 < ratio < _TILT_RATIOS["deg/s"][0]:
        return gyro
    for unit, (low, high, scale) in _TILT_RATIOS.items():
        if low < ratio < high:
            flags.append(assumed(f"the gyro reads in {unit}, as the accelerometer shows"))
            return gyro * scale
    flags.append(Flag(FlagCode.IMPLAUSIBLE, "the gyro fits neither rad/s nor deg/s; name it as in gyro_x_dps", ()))
    return None


def _filtered(acc: Array, gyro: Array, mag: Array | None, rate: float) -> tuple[Array, Array, Array]:
    """Roll, pitch and the compass heading, which means nothing without a magnetometer."""
    from vqf import offlineVQF  # type: ignore[import-untyped]

    # A hull does not keep turning about a level axis, so a mean rate about one is the gyro's bias.
    up, mean = acc.mean(axis=1) / np.linalg.norm(acc.mean(axis=1)), gyro.mean(axis=1)
    padded = np.pad(gyro - (mean - (mean @ up) * up)[:, None], ((0, 0), (2, 1)), "edge")
    # The filter wants the mean rate over the step that ends at each sample.
    rates = (13 * (padded[:, 1:-2] + padded[:, 2:-1]) - padded[:, :-3] - padded[:, 3:]) / 24
    # Gentle waves would pass for rest, and their accelerations for a bias.
    settings = {"tauAcc": _GRAVITY_SECONDS, "restBiasEstEnabled": False, "motionBiasEstEnabled": False}
    gyros, accs, mags = (None if each is None else np.ascontiguousarray(each.T) for each in (rates, acc, mag))
    result = offlineVQF(gyros, accs, mags, 1 / rate, settings)
    roll, pitch, yaw = euler_angles(*result["quat6D" if mag is None else "quat9D"].T)
    return np.nan_to_num(roll), np.nan_to_num(pitch), np.unwrap(np.pi / 2 - np.nan_to_num(yaw))


def _contradicted(logged: dict[str, Array], gyro: Array) -> list[str]:
    """The logged angles that turn against the gyro."""
    turns = {
        name: (np.gradient(logged[name]), rates - rates.mean())
        for name, rates in zip(("roll", "pitch"), gyro, strict=False)
    }
    return [
        name for name, (its, ours) in turns.items() if its @ ours < -0.5 * np.linalg.norm(its) * np.linalg.norm(ours)
    ]


def from_imu(grid: Grid, logged: dict[str, Array], flags: list[Flag]) -> Inertial:
    """`logged` has the log's own roll and pitch, if it has both. They are used in place of the filter's."""
    vertical = grid.channel("acc_z")
    if not grid.samples.has(*ACC):
        flags.append(assumed("the accelerometer's one axis stays vertical"))
        return Inertial(
            _in_si(vertical.values[None], flags) * np.sign(vertical.values.mean()), vertical.known, logged, None
        )
    acc = _in_si(np.array([grid.channel("acc_x").values, grid.channel("acc_y").values, vertical.values]), flags)
    axes, forward = _upright(acc)
    acc, gyro, mag = axes @ acc, _vectors(grid, GYRO, axes), _vectors(grid, MAG, axes)
    if mag is not None and np.std(strength := np.linalg.norm(mag, axis=0)) > 0.1 * strength.mean():
        # A calibrated magnetometer reads one strength at every attitude.
        mag = None
    if logged and forward:
        wrong = [] if gyro is None else _contradicted(logged, gyro)
        roll, pitch = (-logged[name] if name in wrong else logged[name] for name in ("roll", "pitch"))
        for name in wrong:
            mend = {
                "roll": '`roll="starboard-down"` or `roll="port-down"`',
                "pitch": '`pitch="bow-up"` or `pitch="bow-down"`',
            }[name]
            flags.append(Flag(FlagCode.SIGN_CONTRADICTED, f"{name} turns against the gyro; pass {mend}", DIRECTIONS))
        tilt = {name: values for name, values in logged.items() if name not in wrong}
        field = None if mag is None else levelled(mag, roll, pitch)
        heading = None if field is None else np.unwrap(np.arctan2(field[1], field[0]))
        return Inertial(levelled(acc, roll, pitch)[2 if wrong else 0 :], vertical.known, tilt, heading)
    gyro = None if gyro is None else _in_radians(gyro, acc, grid, flags)
    if gyro is None:
        flags.append(Flag(FlagCode.NO_GYRO, f"there is no usable gyro, {_NO_TILT}", ()))
        return Inertial(np.linalg.norm(acc, axis=0)[None], vertical.known, {}, None)
    roll, pitch, compass = _filtered(acc, gyro, mag, grid.rate)
    if not forward:
        flags.append(Flag(FlagCode.SENSOR_ON_ITS_SIDE, "its z is not vertical, so only heave is known", ()))
        return Inertial(levelled(acc, roll, pitch)[2:], vertical.known, {}, None)
    if not grid.samples.notes:
        flags.append(assumed("the sensor's x points to the bow"))
    return Inertial(
        levelled(acc, roll, pitch), vertical.known, {"roll": roll, "pitch": pitch}, None if mag is None else compass
    )


def _smoothed(values: Array, widths: Array) -> Array:
    """The mean of `widths` values from each one up."""
    first, sums = np.arange(len(values)), np.concatenate([[0], values.cumsum()])
    last = np.minimum(first + widths, len(values))
    return np.asarray((sums[last] - sums[first]) / (last - first))


def lowest_frequency(acceleration: Array, rate: float) -> float:
    """In Hz: the trough of the displacement's spectrum, below where the waves first stand clear of the noise."""
    frequency, power = (each[1:] for each in periodogram(acceleration - acceleration.mean(), rate))
    # The median of an exponential distribution is ln 2 of its mean.
    noise = np.median(power[(frequency > _QUIET[0]) & (frequency < _QUIET[1])]) / np.log(2)
    index = np.arange(len(power))
    widths = np.maximum(max(4, round(0.006 / frequency[0])), index // 8)
    below, further = _smoothed(power, widths), _smoothed(power, 4 * widths)
    centres = frequency + (widths - 1) / 2 * frequency[0]
    searched = (centres >= _QUIET[1]) & (centres < _HIGHEST_CUT)
    clear = searched & (below > _CLEAR * noise) & (further > _CLEAR * noise)
    if not clear.any():
        raise Unusable(FlagCode.NO_WAVES, "the acceleration is only noise")
    searched &= index <= clear.argmax()
    return float(centres[searched][(below / centres**4)[searched].argmin()])


def displacement(acceleration: Array, known: Array, rate: float, lowest: float) -> Array:
    """The double integral, whole from `lowest` Hz up."""
    join = round(_JOIN * rate)
    values = np.pad(acceleration - drift(acceleration, known), (0, join))
    missing = np.pad(~known, (0, join), constant_values=True)
    frequency = np.fft.rfftfreq(len(values), 1 / rate).clip(1e-9)
    gain = np.sin(np.pi / 2 * np.clip((frequency / lowest - _RAMP) / (1 - _RAMP), 0, 1)) ** 2
    spectrum = np.fft.rfft(bridged(values, missing, rate)) * gain / -((2 * np.pi * frequency) ** 2)
    return np.fft.irfft(spectrum, len(values))[:-join]
