"""Making a checked, evenly sampled window from the samples between two times."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from seastate_core.flags import Flag, FlagCode, Unusable
from seastate_core.logs.cleaning.gaps import made_up
from seastate_core.logs.cleaning.grid import Channel, Grid
from seastate_core.logs.cleaning.screening import SLOW, is_noise, settled_at
from seastate_core.logs.cleaning.stamps import steadied, without_rushes
from seastate_core.logs.imu.inertial import displacement, from_imu, lowest_frequency, with_gravity
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Array, ClockKind, Samples
from seastate_core.logs.windows.navigation import (
    UNSTEADY,
    Compass,
    SpeedTrack,
    find_compass,
    mean_speed,
    speed_track,
    steady_speeds,
    to_true_north,
)
from seastate_core.logs.windows.wind import mean_wind
from seastate_core.logs.windows.window import Window

# Stamps this close to a window's edge, in seconds, are on it.
EDGE = 1e-4
NO_GRAVITY = (
    "the acceleration has no gravity in it, so nothing shows which way is up; log it with gravity, "
    "or give a phone's whole export"
)
# Makes the window between two times.
Maker = Callable[[float, float], Window]
_ONE_SPEED = Flag(UNSTEADY.code, "the speed changed, so this is one steady part of the window", ())
_ANGLES = ("roll", "pitch")
# The least and the most that a motion's standard deviation can be, in metres and in radians.
_LENGTHS, _TILTS = (5e-4, 7.5), (1e-7, np.radians(25))


def _choose_lead(samples: Samples, flags: list[Flag]) -> tuple[Samples, str]:
    """The channel that carries the waves, with the samples that it needs."""
    heave = samples.track("heave")[1]
    if len(heave) and np.ptp(heave):
        return samples, "heave"
    # Some sensors fill an unused heave field with zeros, and RTK fixes come and go.
    fixes = samples.track("height")[0]
    if len(fixes) > 1 and len(fixes) > 0.9 * np.ptp(samples.time) and np.ptp(fixes) > 0.8 * np.ptp(samples.time):
        flags.append(
            Flag(FlagCode.HEAVE_FROM_RTK, "heave is the RTK height, so the sensor's position is the antenna's", ())
        )
        return samples, "height"
    if inertial := with_gravity(samples):
        return inertial, "acc_z"
    if "heave" not in samples.channels and samples.has("acc_z"):
        if not samples.channels.keys() & set(_ANGLES):
            raise Unusable(FlagCode.NO_GRAVITY, NO_GRAVITY)
        flags.append(Flag(FlagCode.NO_GRAVITY, NO_GRAVITY, ()))
    for name in ("heave", *_ANGLES, "height", "acc_z"):
        if name in samples.channels:
            return samples, name
    raise Unusable(FlagCode.GAPS, "the window holds no motion")


def _checked(name: str, channel: Channel) -> Array:
    least, most = _TILTS if name in _ANGLES else _LENGTHS
    values = made_up(*channel)
    if values.std() > most:
        raise Unusable(FlagCode.IMPLAUSIBLE, f"{name} is larger than any at sea; check its unit")
    if values.std() < least:
        raise Unusable(FlagCode.NO_WAVES, f"{name} does not move")
    return values


def _others(grid: Grid, names: list[str], flags: list[Flag]) -> dict[str, Channel]:
    """The channels that are sound. A fault in one of these does not spoil the window."""
    sound = {}
    for name in names:
        try:
            channel = grid.channel(name)
            _checked(name, channel)
            sound[name] = channel
        except Unusable as fault:
            code = FlagCode.STUCK if fault.flag.code == FlagCode.NO_WAVES else fault.flag.code
            flags.append(Flag(code, f"{fault.flag.text}; it was left out", ()))
    return sound


def _settled(samples: Samples, lead: str, flags: list[Flag]) -> Samples:
    ready = max(settled_at(*samples.track(name)) for name in (lead, *_ANGLES))
    if ready == -np.inf:
        return samples
    flags.append(
        Flag(FlagCode.SETTLING, f"the first {ready - samples.time[0]:.0f} s were left out, as the sensor settled", ())
    )
    return samples[samples.time >= ready]


def _sample(
    window: Window, samples: Samples, lead: str, track: SpeedTrack | None, options: LogOptions, *, moored: bool
) -> Window:
    """The window with its series, heading, swing and wind, and the speeds of the `track`."""
    flags, lowest = window.flags, 0.0
    grid = Grid(samples, lead, flags)
    first = grid.channel(lead)
    names = [name for name in (*_ANGLES, "north", "east") if name in samples.channels and name != lead]
    others, compass = _others(grid, names, flags), find_compass(samples, window.speed)
    yaw, level = None, np.empty((0, 0))
    if lead == "acc_z":
        logged = {name: others[name].values for name in _ANGLES} if others.keys() >= set(_ANGLES) else {}
        level, known, tilt, heading = from_imu(grid, logged, flags)
        if logged or tilt:
            others = {name: each for name, each in others.items() if name not in _ANGLES} | {
                name: others[name] if logged else Channel(values, known) for name, values in tilt.items()
            }
        lowest = lowest_frequency(level[-1], grid.rate)
        first = Channel(displacement(level[-1], known, grid.rate, lowest), known)
        if heading is not None and (compass is None or compass.source == "turn"):
            compass = Compass(grid.time, heading, "magnetometer")
        flags.append(
            Flag(
                FlagCode.HEAVE_FROM_IMU, f"heave is from acceleration, and holds no periods over {1 / lowest:.3g} s", ()
            )
        )
    name = lead if lead in _ANGLES else "heave"
    series = {name: _checked(name, first)}
    if not lowest and is_noise(series[name], grid.rate):
        cause = "or is sampled too slowly for these waves" if grid.rate < SLOW else "as in still water"
        raise Unusable(FlagCode.NO_WAVES, f"{name} is mostly noise, {cause}")
    if compass:
        compass = to_true_north(compass, samples, options, flags)
        window = replace(
            window, heading=compass.heading, swing=compass.swing, heading_is_course=compass.source == "course"
        )
    if track and len(track.speeds):
        window = replace(window, speeds=grid.follow(track.time, track.speeds))
    if compass and compass.source != "turn":
        yaw = compass.angles if compass.source == "magnetometer" else grid.follow(compass.time, compass.angles)
        if len(level) == 3 and compass.source != "course":
            north = level[0] * np.cos(yaw) + level[1] * np.sin(yaw)
            east = level[0] * np.sin(yaw) - level[1] * np.cos(yaw)
            for axis, values in (("north", north), ("east", east)):
                others.setdefault(axis, Channel(displacement(values, first.known, grid.rate, lowest), first.known))
    series |= {name: made_up(*others[name]) for name in (*_ANGLES, "north", "east") if name in others}
    window = replace(
        window, rate=grid.rate, series=series, yaw=yaw, lowest=2 * np.pi * lowest,
        heave_sign_known=samples.heave_sign_known or lead != "heave",
    )  # fmt: skip
    return replace(window, wind=mean_wind(grid, window, moored=moored))


def empty_window(name: str, start: float, end: float, clock: ClockKind, zero: float | None) -> Window:
    """If the `clock` has dates, the window's own times count from `zero`, by default its start."""
    if clock == "elapsed":
        return Window(name, start, end)
    zero = start if zero is None else zero
    origin = pd.Timestamp(round(zero * 1e6), unit="us", tz="UTC" if clock == "utc" else None)
    return Window(name, start - zero, end - zero, origin)


def make_window(
    samples: Samples,
    start: float,
    end: float,
    options: LogOptions,
    *,
    name: str,
    moored: bool,
    zero: float | None = None,
    fresh: bool = False,
) -> Window:
    """The window from `start` up to `end`, on the samples' clock.

    `zero` is as for `empty_window`. A `fresh` window is the first since the sensor started, which may have had to
    settle.
    """
    inside = (samples.time >= start - EDGE) & (samples.time < end - EDGE)
    samples = samples if inside.all() else samples[inside]
    samples = replace(samples, time=samples.time - start)
    flags = list(samples.notes)
    if len(unread := samples.track("unread")[1]):
        text = f"{len(unread)} lines from line {unread[0]:.0f} on" if len(unread) > 1 else f"line {unread[0]:.0f}"
        flags.append(Flag(FlagCode.BAD_LINES, f"{text} could not be read in full", ()))
    window = empty_window(name, start, end, samples.clock, zero)
    window = replace(window, heave_sign_known=samples.heave_sign_known, flags=flags)
    track = None if moored or options.speed is not None else speed_track(samples)
    if options.speed is not None:
        window = replace(window, speed=options.speed, speed_source="given")
    elif track and (speed := mean_speed(track, flags)) is not None:
        window = replace(window, speed=speed, speed_source=track.source)
    try:
        samples, lead = _choose_lead(samples, flags)
        samples = steadied(without_rushes(samples, lead), lead)
        samples = _settled(samples, lead, flags) if fresh else samples
        return _sample(window, samples, lead, track, options, moored=moored)
    except Unusable as fault:
        # What was mended no longer matters.
        kept = [flag for flag in flags if flag.code in (FlagCode.BAD_LINES, FlagCode.SETTLING)]
        return replace(window, flags=[fault.flag, *kept])


def at_steady_speeds(whole: Window, samples: Samples, start: float, end: float, make: Maker) -> list[Window]:
    """The `whole` window from `start` to `end` or, if its speed changes, what `make` gives for each steady part."""
    spans = steady_speeds(samples, start, end) if UNSTEADY in whole.flags else []
    parts = [make(*span) for span in spans]
    return [replace(part, flags=[*part.flags, _ONE_SPEED]) for part in parts] or [whole]
