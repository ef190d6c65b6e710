"""A window that turns or changes speed, as a few legs that each gather its stretches on like courses."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seastate_core.logs.windows.window import Window
from seastate_kernels.jit import Array

_MOST_LEGS = 4
# The course is followed at steps of this many seconds, in means that leave out the yaw and surge in each wave.
_STEP, _MEAN_STEPS = 2.0, 9
# In seconds. A shorter stretch blurs the spectrum more than the headings within a leg do.
_SHORTEST_STRETCH = 70.0
# A leg may scatter by this much in heading, in radians. In speed it may by this many m/s, and this share.
_SWING, _SPEED_SCATTER = 0.35, (0.2, 0.1)


class Leg(NamedTuple):
    """`turn` is its mean heading less the window's, and `yaws` are its headings less that mean, both in radians.

    `speed` is as it was logged.
    """

    stretches: tuple[slice, ...] = (slice(None),)
    speed: float | None = 0.0
    turn: float = 0.0
    yaws: Array = np.zeros(1)


def _running_mean(values: Array) -> Array:
    padded = np.pad(values, _MEAN_STEPS // 2, "edge")
    return np.convolve(padded, np.ones(_MEAN_STEPS) / _MEAN_STEPS, "valid")


def _runs(labels: Array) -> list[tuple[int, int]]:
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return list(pairwise(edges))


def _gathered(courses: Array, count: int) -> Array:
    """A label for each of the `courses` (step, 3), by k-means. Short stretches go to the one before or after."""
    centres = courses[[np.linalg.norm(courses - courses.mean(axis=0), axis=1).argmax()]]
    while len(centres) < count:
        centres = np.vstack([centres, courses[np.linalg.norm(courses[:, None] - centres, axis=2).min(axis=1).argmax()]])
    for _ in range(6):
        labels = np.linalg.norm(courses[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array([courses[labels == label].mean(axis=0) for label in np.unique(labels)])
    while True:
        first, stop = min(_runs(labels), key=lambda run: run[1] - run[0])
        if (stop - first) * _STEP >= _SHORTEST_STRETCH or stop - first == len(labels):
            return np.asarray(labels)
        labels[first:stop] = labels[first - 1 if first else stop]


def _scatter(courses: Array, labels: Array) -> float:
    squares = sum(courses[labels == label].var(axis=0).sum() * np.mean(labels == label) for label in np.unique(labels))
    return float(np.sqrt(squares))


def legs_of(window: Window) -> tuple[tuple[Leg, ...], bool]:
    """The fewest legs that are each on nearly one course, and whether each is then at nearly one speed."""
    step = max(round(_STEP * window.rate), 1)
    steps = len(next(iter(window.series.values()))[::step])
    yaw = np.zeros(steps) if window.yaw is None else window.yaw[::step] - np.radians(window.heading or 0)
    speeds = np.full(steps, window.speed or 0.0) if window.speeds is None else _running_mean(window.speeds[::step])
    allowed = _SPEED_SCATTER[0] + _SPEED_SCATTER[1] * abs(speeds.mean())
    yaw = _running_mean(yaw)
    courses = np.column_stack([np.cos(yaw) / _SWING, np.sin(yaw) / _SWING, speeds / allowed])
    labels = np.zeros(steps, int)
    for count in range(2, _MOST_LEGS + 1):
        if (scatter := _scatter(courses, labels)) < 1:
            break
        if _scatter(courses, more := _gathered(courses, count)) < 0.9 * scatter:
            labels = more

    legs = []
    for label in np.unique(labels):
        stretches = tuple(slice(first * step, stop * step) for first, stop in _runs(labels) if labels[first] == label)
        own = labels == label
        turn = float(np.angle(np.exp(1j * yaw[own]).mean()))
        speed = None if window.speed is None else float(speeds[own].mean())
        legs.append(Leg(stretches, speed, turn, (yaw[own][::5] - turn + np.pi) % (2 * np.pi) - np.pi))
    return tuple(legs), _scatter(courses[:, 2:], labels) < 1
