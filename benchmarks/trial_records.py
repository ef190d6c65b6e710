"""Motion records of a vessel that turns and changes speed in a Gaussian sea that changes with time.

It shares only the RAOs and the readers of spectra with the toolbox. A steady leg is one inverse FFT of components,
binned by encounter frequency. A manoeuvre is summed wave by wave along the track, with the RAO of the moment, so a
resonance has no memory there. The sea's frequencies and the vessel's speed are relative to the water.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import fft
from scipy.ndimage import binary_dilation, gaussian_filter1d

import seastate_core as seastate

GRAVITY = 9.81
# A spectrum is the variance in m² of each cell of this grid: rad/s, and the compass degrees that waves come from.
OMEGA = np.geomspace(0.2, 9.4, 1000)
DIRECTIONS = np.arange(0.0, 360.0, 3.0)
_LOG_STEP = math.log(OMEGA[1] / OMEGA[0])
_WIDTHS = OMEGA * _LOG_STEP
# The seconds over which a steady leg and a manoeuvre are faded into each other, and the waves in a manoeuvre's sum.
_FADE = 90.0
_WAVES = 4000


def wave_number(omega, depth=None):
    deep = omega**2 / GRAVITY
    if depth is None:
        return deep
    k = deep / np.sqrt(np.tanh(deep * depth))
    for _ in range(5):
        tanh = np.tanh(k * depth)
        k = k - (k * tanh - deep) / (tanh + k * depth * (1 - tanh**2))
    return k


def jonswap(*, hs, tp, direction, gamma=3.3, spreading=12.0):
    """One system, with cos^2s spreading of s = `spreading`."""
    ratio = OMEGA * tp / math.tau
    peak = np.exp(-0.5 * ((ratio - 1) / np.where(ratio < 1, 0.07, 0.09)) ** 2)
    along = ratio**-5 * np.exp(-1.25 * ratio**-4) * gamma**peak * _WIDTHS
    spectrum = np.outer(along, np.abs(np.cos(np.radians(DIRECTIONS - direction) / 2)) ** (2 * spreading))
    return spectrum * (hs / 4) ** 2 / spectrum.sum()


def regridded(omega, degrees, density):
    """A spectrum from densities per rad/s and per rad on other axes. An ω⁻⁵ tail continues the last frequency."""
    around = np.array([np.interp(DIRECTIONS, degrees, row, period=360) for row in density])
    along = np.array([np.interp(OMEGA, omega, column, left=0) for column in around.T]).T
    return along * (np.minimum(1, omega[-1] / OMEGA) ** 5 * _WIDTHS)[:, None] * math.tau / len(DIRECTIONS)


@dataclass(frozen=True)
class Seaway:
    """The `spectra` that hold at `times`, in s. In between, each cell's variance changes linearly."""

    spectra: tuple[np.ndarray, ...]
    times: tuple[float, ...] = (0.0,)

    def shares(self, time):
        """The weight of each spectrum, on (spectrum, time)."""
        return np.array([np.interp(time, self.times, row) for row in np.eye(len(self.times))])

    def parameters(self, time):
        """Those of the whole spectrum at each time. `resultant` is the length of the mean direction's vector."""
        shares, spectra = self.shares(time).T, np.array(self.spectra)
        along = shares @ spectra.sum(axis=2)
        m0, m1, m2 = (along @ OMEGA**order for order in range(3))
        vector = shares @ spectra.sum(axis=1) @ np.exp(1j * np.radians(DIRECTIONS)) / m0
        columns = {
            "hs": 4 * np.sqrt(m0),
            "t1": math.tau * m0 / m1,
            "tz": math.tau * np.sqrt(m0 / m2),
            "tp": math.tau / OMEGA[np.argmax(along / _WIDTHS, axis=1)],
            "direction": np.degrees(np.angle(vector)) % 360,
            "resultant": np.abs(vector),
        }
        return pd.DataFrame(columns, index=pd.Index(time, name="time_s"))


@dataclass(frozen=True)
class Ship:
    """The vessel that really moves: `vessel`, with its lengths multiplied by `scale` under Froude's law."""

    vessel: seastate.Vessel
    scale: float = 1.0

    def raos(self, wave_heading, speed, depth):
        """Heave, roll and pitch on (motion, OMEGA, wave heading), in m and rad per m, with the signs of a log."""
        root = math.sqrt(self.scale)
        found = seastate.response(
            self.vessel,
            omega=OMEGA * root,
            wave_heading=wave_heading % 360,
            speed=speed / root,
            depth=depth and depth / self.scale,
        )
        heave, roll, pitch = (found[name].transpose("omega", ...).values for name in ("heave", "roll", "pitch"))
        return np.array([heave, roll / self.scale, -pitch / self.scale])


@dataclass(frozen=True)
class Track:
    """At each sample: the time in s, the compass heading in degrees, unwrapped, and m/s through the water."""

    time: np.ndarray
    heading: np.ndarray
    speed: np.ndarray

    @classmethod
    def of_legs(cls, legs, *, rate=2.0, turn=90.0, start=0.0):
        """From legs of (seconds, heading, speed). Each later leg opens with a smooth change of `turn` seconds."""
        seconds, headings, speeds = np.array(legs, float).T
        time = start + np.arange(round(seconds.sum() * rate)) / rate
        heading, speed = np.full(len(time), headings[0]), np.full(len(time), speeds[0])
        changes = start + np.cumsum(seconds)[:-1], np.diff(np.unwrap(headings, period=360)), np.diff(speeds)
        for when, turned, gained in zip(*changes, strict=True):
            done = np.sin(np.pi / 2 * np.clip((time - when) / turn, 0, 1)) ** 2
            heading += turned * done
            speed += gained * done
        return cls(time, heading, speed)

    @property
    def rate(self):
        return 1 / (self.time[1] - self.time[0])

    def __getitem__(self, samples):
        return Track(self.time[samples], self.heading[samples], self.speed[samples])


def wander(random, track, seconds):
    """Smooth noise of unit variance at the track's samples, which holds for about so many seconds."""
    noise = gaussian_filter1d(random.standard_normal(len(track.time)), seconds * track.rate / 2, mode="wrap")
    return (noise - noise.mean()) / noise.std()


def _amplitudes(random, variance):
    return np.sqrt(variance) * (random.standard_normal(variance.shape) + 1j * random.standard_normal(variance.shape))


def _steady(random, ship, spectra, track, depth):
    """One record (motion, time) for each spectrum. Waves met above the Nyquist frequency are filtered out."""
    wave_heading, speed = track.heading[0] - DIRECTIONS + 180, track.speed[0]
    raos = ship.raos(wave_heading, speed, depth)
    size = fft.next_fast_len(len(track.time) + round(300 * track.rate), real=True)
    for spectrum in spectra:
        omega = OMEGA[:, None] * np.exp(_LOG_STEP * random.uniform(-0.5, 0.5, spectrum.shape))
        omega_e = omega - wave_number(omega, depth) * speed * np.cos(np.radians(wave_heading))
        bins = np.rint(np.abs(omega_e) * size / (math.tau * track.rate)).astype(int)
        kept = bins < size // 2
        parts = raos[:, kept] * _amplitudes(random, spectrum[kept])
        # An overtaken wave reaches the sensor with its phase running backwards.
        parts = np.where(omega_e[kept] < 0, parts.conj(), parts)
        lines = [
            np.bincount(bins[kept], part.real, size) + 1j * np.bincount(bins[kept], part.imag, size) for part in parts
        ]
        yield fft.ifft(lines, norm="forward").real[:, : len(track.time)]


def _manoeuvre(random, ship, spectra, track, depth):
    """As `_steady`, on any track. Each wave's phase is that at the place which the vessel has reached."""
    speeds = np.linspace(track.speed.min(), track.speed.max(), 1 + math.ceil(np.ptp(track.speed)))
    # On (speed, frequency, wave heading, motion), with the same steps of wave heading as DIRECTIONS.
    table = np.array([ship.raos(DIRECTIONS, speed, depth) for speed in speeds], np.complex64).transpose(0, 2, 3, 1)
    velocity = track.speed * np.exp(1j * np.radians(track.heading))
    place = (np.cumsum(velocity) - velocity / 2) / track.rate
    path = np.column_stack([track.time - track.time[0], place.real, place.imag])
    step = round(2 * track.rate)
    for spectrum in spectra:
        # Cells are drawn by the root of their variance, so that the tail is sampled as well as the peak.
        chance = np.sqrt(spectrum).ravel() / np.sqrt(spectrum).sum()
        cells = np.searchsorted(np.cumsum(chance), (np.arange(_WAVES) + random.random(_WAVES)) / _WAVES)
        amplitudes = _amplitudes(random, spectrum.ravel()[cells] / (_WAVES * chance[cells]))
        rows, columns = np.unravel_index(cells, spectrum.shape)
        omega = OMEGA[rows] * np.exp(_LOG_STEP * random.uniform(-0.5, 0.5, _WAVES))
        k, source = wave_number(omega, depth), np.radians(DIRECTIONS[columns])
        gradient = np.array([omega, k * np.cos(source), k * np.sin(source)])
        knots = []
        for now in (track[min(sample, len(path) - 1)] for sample in range(0, len(path) + step, step)):
            at = (now.heading - DIRECTIONS[columns] + 180) % 360 / DIRECTIONS[1]
            left, share = at.astype(int) % len(DIRECTIONS), (at % 1)[:, None]
            node = np.interp(now.speed, speeds, np.arange(len(speeds)))
            raos = sum(
                weight * ((1 - share) * each[rows, left] + share * each[rows, (left + 1) % len(DIRECTIONS)])
                for weight, each in ((1 - node % 1, table[int(node)]), (node % 1, table[math.ceil(node)]))
                if weight
            )
            omega_e = omega + k * now.speed * np.cos(source - np.radians(now.heading))
            knots.append((raos * (amplitudes * (np.abs(omega_e) < np.pi * track.rate))[:, None]).astype(np.complex64))
        pieces = []
        for first, (before, after) in zip(range(0, len(path), step), pairwise(knots), strict=True):
            phase = (path[first : first + step] @ gradient).astype(np.float32)
            waves, share = np.cos(phase) + 1j * np.sin(phase), np.arange(len(phase))[:, None] / step
            pieces.append(((1 - share) * (waves @ before) + share * (waves @ after)).real)
        yield np.concatenate(pieces).T


def motions(random, ship, seaway, track, *, depth=None):
    """Heave up in m, and roll to starboard and pitch bow up in rad, on (motion, time), without noise."""
    count, half = len(track.time), round(_FADE * track.rate / 2)
    changing = (np.gradient(track.heading) != 0) | (np.gradient(track.speed) != 0)
    changing = binary_dilation(changing, np.ones(2 * half + 1))
    # A steady part that is too short to fade in and out joins the manoeuvres around it.
    edges = [0, *(np.flatnonzero(np.diff(changing)) + 1), count]
    for first, last in pairwise(edges):
        changing[first:last] |= last - first < 2 * half and len(edges) > 2
    record, samples = np.zeros((3, count)), np.arange(count)
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(changing)) + 1), count]):
        part = slice(max(first - half, 0), last + half)
        # The squares of overlapping fades add to 1, so independent records keep their variance.
        rise = np.clip((samples[part] - first + half) / (2 * half), 0, 1) if first else 1
        fall = np.clip((last + half - samples[part]) / (2 * half), 0, 1) if last < count else 1
        fade = np.sin(np.pi / 2 * rise) * np.sin(np.pi / 2 * fall)
        shares = seaway.shares(track.time[part])
        present = np.flatnonzero(shares.any(axis=1))
        make = _manoeuvre if changing[first] else _steady
        records = make(random, ship, [seaway.spectra[index] for index in present], track[part], depth)
        for share, each in zip(shares[present], records, strict=True):
            record[:, part] += fade * np.sqrt(share) * each
    return record


def as_log(random, record, track, *, yaw=1.5, heave_noise=0.005, angle_noise=0.02):
    """With white noise in m and degrees. The heading gains `yaw` degrees RMS, which the motions do not feel."""
    heave, roll, pitch, speed = random.standard_normal((4, len(track.time)))
    columns = {
        "time_s": track.time,
        "heave_up_m": record[0] + heave_noise * heave,
        "roll_deg": np.degrees(record[1]) + angle_noise * roll,
        "pitch_deg": np.degrees(record[2]) + angle_noise * pitch,
        "heading_deg": (track.heading + yaw * wander(random, track, 10)) % 360,
        "speed_mps": track.speed * (1 + 0.01 * speed),
    }
    return pd.DataFrame(columns)


def over_ground(log, *, current, towards):
    """With course and speed over ground in place of heading and speed, in `current` m/s towards a compass direction."""
    velocity = log.speed_mps.values * np.exp(1j * np.radians(log.heading_deg.values))
    velocity += current * np.exp(1j * np.radians(towards))
    log = log.drop(columns=["heading_deg", "speed_mps"])
    return log.assign(cog_deg=np.degrees(np.angle(velocity)) % 360, sog_mps=np.abs(velocity))
