"""The sea state in each window, from the vessel's response alone. What the record cannot support is withheld."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import cast

import numpy as np
from threadpoolctl import ThreadpoolController

from seastate_core.errors import InputError
from seastate_core.estimation import rules
from seastate_core.estimation.fit import quality_flags
from seastate_core.estimation.fit.agreement import agreed
from seastate_core.estimation.fit.bands import Bands
from seastate_core.estimation.fit.channels import choose_channels
from seastate_core.estimation.fit.hulls import Hulls
from seastate_core.estimation.fit.presentation import present
from seastate_core.estimation.fit.search import Readings, roughly_upright, search
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.fit.transfer import Conditions
from seastate_core.estimation.results.result import WINDOW, Result
from seastate_core.estimation.rules import LONG_HULL
from seastate_core.flags import Flag, FlagCode, assumed
from seastate_core.logs.windows.navigation import steady_legs
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ESTIMATES, SKIPPING_FROUDE, THEORY_FROUDE
from seastate_core.vessels.hulls.stand_in import LEAST_DEPTH
from seastate_core.vessels.vessel import Vessel
from seastate_kernels.constants import GRAVITY

# The Froude number at which the theory is of no use for a hull that does not follow the waves.
_PLANING = 0.6
# In log-probability: how much better than deep water a fitted depth must explain the record.
_SHALLOW_LEAD = 3.0
# The sensor's place is fitted if being at an end could change Hs by this share, on a hull over this many metres.
_PLACE_MATTERS, _TINY_HULL = 0.03, 4.0
_libraries = cache(ThreadpoolController)


def _one_thread() -> AbstractContextManager[object]:
    """The matrices are small, and further threads would only spin."""
    return cast(AbstractContextManager[object], _libraries().limit(limits=1, user_api="blas"))


@dataclass(frozen=True)
class PhysicsFit:
    """`depth` is in metres. Without it the water is deep, or as deep as the vessel's table has it."""

    vessel: Vessel
    depth: float | None = None
    window = WINDOW
    method = "the physics fit"

    def __post_init__(self) -> None:
        if self.depth is not None and not 0.2 <= self.depth <= 12_000:
            raise InputError(f"The depth is {self.depth:g}. Give 0.2 to 12000 m.")
        self._hulls.check(self.depth)

    @cached_property
    def _hulls(self) -> Hulls:
        return Hulls(self.vessel)

    def estimate(self, windows: Sequence[Window], *, spectra: bool = False) -> list[Result]:
        with _one_thread():
            return [result for window in windows for result in self._window(window, spectra)]

    def may_contradict(self, window: Window, speed: float) -> bool:
        """Whether `estimate` could find a sign reversed, in a third of the time that it takes."""
        with _one_thread():
            channels = choose_channels(window, self._hulls.own, speed)
            if channels is None:
                return True
            return not roughly_upright(self._hulls, channels.bands, self._conditions(channels.bands, speed))

    def _window(self, window: Window, spectra: bool) -> list[Result]:
        own, speed = self._hulls.own, rules.known_speed(window, self.vessel)
        usual = max(THEORY_FROUDE * math.sqrt(GRAVITY * own.length), 2.5)
        mend = "" if own.speeds[1] else "; give its breadth and draught in a vessel file"
        speeds, flags = rules.speeds_to_try(speed, own.speeds, "table", usual=usual, mend=mend)
        flags = window.flags + flags
        if not window.series or any(flag.withholds == ESTIMATES for flag in flags):
            return [Result.of(window, flags)]
        channels = choose_channels(window, own, speed)
        if window.turns and not (channels and channels.earth) and (legs := steady_legs(window)):
            return self.estimate(legs, spectra=spectra)
        if channels is None:
            lacking = Flag(FlagCode.MOTION_MISSING, f"the log has none of the table's {', '.join(own.motions)}")
            return [Result.of(window, [*flags, rules.turning(speeds, follows=False) if window.turns else lacking])]
        flags += [] if channels.earth else rules.steady_course(window, self.vessel)
        try:
            by_speed = [self._search(window, channels.bands, each, flags, guessed=speed is None) for each in speeds]
            best, answer, unsaid = agreed(by_speed, sign_known=window.heave_sign_known)
        except np.linalg.LinAlgError:
            return [Result.of(window, [*flags, Flag(FlagCode.POOR_FIT, "no sea explains these motions")])]
        if channels.turning:
            flags.append(rules.turning(speeds, follows=True, keeps=["hs"]))
            unsaid = [flag for flag in unsaid if flag.code != FlagCode.DIRECTION_AMBIGUOUS]
        flags += unsaid + quality_flags.fit_flags(best) + self._place_flags(best) + rules.oddities(answer)
        flags += [] if speed is None else self._speed_flags(best)
        return [present(window, channels, best, answer, flags, spectra=spectra)]

    def _conditions(self, bands: Bands, speed: float) -> Conditions:
        length = self._hulls.own.length
        # Pitch adds (k x)² of the variance to heave at x, in seas from ahead or astern.
        effect = (0.4 * length * (bands.weights @ bands.centres**2) / GRAVITY) ** 2 / 2
        unsaid = self.vessel.sensor.position is None and bands.present[0] and bands.phased and length > _TINY_HULL
        return Conditions(speed, self.depth or self._hulls.own.depth, bool(unsaid and effect > _PLACE_MATTERS))

    def _search(self, window: Window, bands: Bands, speed: float, flags: list[Flag], *, guessed: bool) -> Readings:
        """The fits at one speed, and at the depth that the angles show if the water looks shallow."""
        conditions, known = self._conditions(bands, speed), window.heave_sign_known
        readings = search(self._hulls, bands, conditions, sign_known=known)
        deep = (readings.upright + readings.flipped)[0]
        # A wrong speed steepens the waves too.
        depth = None if conditions.depth or guessed else quality_flags.apparent_depth(deep)
        if depth is None or depth < LEAST_DEPTH * (self.vessel.draught or self._hulls.own.hull.draught):
            return readings
        text = "the waves are steeper than in deep water"
        if self.vessel.response.file:
            withholds = () if deep.transfer.follows else ESTIMATES
            flags.append(
                Flag(FlagCode.SHALLOW, f"{text}; check the angles, or solve the hull at this depth", withholds)
            )
            return readings
        shallow = search(self._hulls, bands, replace(conditions, depth=depth), sign_known=known)
        if (shallow.upright + shallow.flipped)[0].evidence < deep.evidence + _SHALLOW_LEAD:
            return readings
        flags.append(Flag(FlagCode.SHALLOW, f"{text}, so a depth was fitted to them; pass `depth`", ()))
        return shallow

    def _place_flags(self, best: Summary) -> list[Flag]:
        transfer = best.posterior.transfer
        if transfer.conditions.find_sensor and self._hulls.own.length > LONG_HULL:
            return [quality_flags.sensor_flag(best.posterior)]
        if transfer.conditions.find_sensor and not transfer.bands.present[2]:
            return [assumed(f"the sensor is amidships; {quality_flags.ASK_POSITION}")]
        return []

    def _speed_flags(self, best: Summary) -> list[Flag]:
        transfer, length = best.posterior.transfer, self._hulls.own.length
        froude = transfer.conditions.speed / math.sqrt(GRAVITY * length) if length else 0
        if froude <= THEORY_FROUDE + 1e-9 or math.isfinite(self._hulls.own.speeds[1]):
            return []
        withholds = ESTIMATES if froude > (SKIPPING_FROUDE if transfer.follows else _PLANING) else ()
        text = (
            f"the theory of this hull's response ends at {transfer.conditions.speed * THEORY_FROUDE / froude:.2g} m/s"
        )
        return [Flag(FlagCode.SPEED_OUTSIDE_THEORY, text, withholds)]
