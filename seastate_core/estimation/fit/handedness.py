"""Whether port and starboard are swapped. One heading cannot show that, but the sea would turn with every turn."""

from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.posterior import Posterior

# Windows are compared if they are within so many hours, and differ in heading by more than so many radians.
_NEAR_HOURS, _LEAST_TURN = 2.0, 0.35
# The first moment in heading differs by about this between two windows in one sea.
_SCATTER = 0.2
# In the logarithm of the ratio of the squared differences. One clear turn comes close to it, and two pass it.
_DECISIVE = 3.0


class Seen(NamedTuple):
    """A window's time, its compass heading in radians, and its sea's first moment in wave heading."""

    hours: float
    heading: float
    moment: complex


def seen_by(fit: Posterior) -> Seen | None:
    observation = fit.observation
    if observation.earth or observation.window.heading is None or not fit.bands.present.all():
        return None
    total, cos, sin = fit.state.sea.octaves.sum(axis=1)
    return Seen(observation.hours, observation.heading, complex(cos, sin) / total)


class Handedness:
    def __init__(self) -> None:
        self._last: Seen | None = None
        self._lead = 0.0

    @property
    def is_mirrored(self) -> bool:
        return self._lead > _DECISIVE

    def add(self, now: Seen | None) -> None:
        if not (now and (last := self._last)):
            self._last = now or self._last
            return
        hours, turn = abs(now.hours - last.hours), np.exp(1j * (now.heading - last.heading))
        # A slow turn counts once it adds up.
        if hours < _NEAR_HOURS / 2 and abs(np.angle(turn)) < _LEAST_TURN:
            return
        self._last = now
        if hours < _NEAR_HOURS:
            as_logged, swapped = (abs(now.moment - last.moment * each) ** 2 + _SCATTER**2 for each in (turn, 1 / turn))
            self._lead += np.log(as_logged / swapped)
