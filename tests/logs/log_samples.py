"""Seas with known motions, and logs written from them."""

from functools import reduce
from operator import xor

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from seastate_core.logs.formats.registry import read_samples
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows
from seastate_core.logs.samples import join

G = 9.81


class Sea:
    """A sum of sines in a Pierson–Moskowitz spectrum, which travel towards `towards` degrees, give or take 25."""

    def __init__(self, hs=2.0, tp=8.0, towards=60.0, seed=0, count=120):
        rng = np.random.default_rng(seed)
        ratio = np.linspace(0.6, 3, count) + rng.uniform(0, 2.4 / count, count)
        amplitude = np.sqrt(ratio**-5 * np.exp(-1.25 * ratio**-4))
        amplitude *= hs / 4 * np.sqrt(2 / np.sum(amplitude**2))
        self.omega, self.amplitude = ratio * 2 * np.pi / tp, amplitude * np.exp(2j * np.pi * rng.random(count))
        self.direction = np.radians(towards + 25 * rng.standard_normal(count))

    def at(self, time, *gains):
        """Heave, or one series for each of the complex `gains`."""
        phase = np.outer(time, self.omega)
        weights = np.array([self.amplitude * gain for gain in gains or [1]]).T
        series = (np.cos(phase) @ weights.real - np.sin(phase) @ weights.imag).T
        return series if gains else series[0]

    def frame(self, time, stamps=None):
        """A log in a motion sensor's signs."""
        heave, roll, pitch = self.at(time, 1, 3j * self.omega**2, -2j * self.omega**2)
        stamps = time if stamps is None else stamps
        return pd.DataFrame({"time_s": stamps, "heave_up_m": heave, "roll_deg": roll, "pitch_deg": pitch})

    def buoy(self, time, heading=30.0, spin=0.0):
        """The motions of a body that follows the water, and its IMU in axes forward, starboard and down."""
        north, east, square = np.cos(self.direction), np.sin(self.direction), self.omega**2
        yaw = np.radians(heading) + spin * np.sin(time / 40)

        def attitude(time, yaw):
            to_north, to_east = self.at(time, -1j * square / G * north, -1j * square / G * east)
            pitch = to_north * np.cos(yaw) + to_east * np.sin(yaw)
            roll = to_north * np.sin(yaw) - to_east * np.cos(yaw)
            return Rotation.from_euler("ZYX", np.array([yaw, pitch, roll]).T)

        moves = (1, -1j * north, -1j * east)
        *motions, up, to_north, to_east = self.at(time, *moves, *(-square * gain for gain in moves))
        now, tick = attitude(time, yaw), 1e-4
        soon = attitude(time + tick, np.radians(heading) + spin * np.sin((time + tick) / 40))
        _, pitch, roll = now.as_euler("ZYX").T
        return {
            **dict(zip(("heave", "north", "east"), motions, strict=True)),
            **{"roll": roll, "pitch": pitch, "yaw": yaw, "attitude": now},
            "acc": now.inv().apply(np.array([to_north, to_east, -up - G]).T),
            "gyro": (now.inv() * soon).as_rotvec() / tick,
            "mag": now.inv().apply([20.0, 0, 44]),
        }


def columns(pattern, vectors):
    return {pattern.format(axis): values for axis, values in zip("xyz", vectors.T, strict=True)}


def windows(source, length=1200, moored=False, **options):
    return list(read_windows(source, LogOptions(**options), length, moored=moored))


def window(source, **options):
    (only,) = windows(source, None, **options)
    return only


def samples(path, **options):
    return join(list(read_samples(path, LogOptions(**options))))


def written(folder, content, name="log.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def codes(window):
    return {flag.code for flag in window.flags}


def said(window):
    return " ".join(map(str, window.flags))


def error(series, truth):
    """The RMS error of a series that starts with the truth, as a share of the truth's deviation."""
    truth = truth[: len(series)]
    return np.std(series[: len(truth)] - truth) / np.std(truth)


def sentence(body):
    return f"${body}*{reduce(xor, body.encode(), 0):02X}"
