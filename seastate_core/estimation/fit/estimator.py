"""The sea state in each window of a log, from the vessel's response alone. What the log cannot support is withheld."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from seastate_core.compute.workers import Share, alone
from seastate_core.errors import InputError
from seastate_core.estimation import rules
from seastate_core.estimation.fit.hull import Hull, hull_for
from seastate_core.estimation.fit.joint import STRETCH, fit_log
from seastate_core.estimation.fit.observation import Observation, observe
from seastate_core.estimation.fit.presentation import present
from seastate_core.estimation.fit.readings import Survey, stated_reading
from seastate_core.estimation.fit.stream import StreamFit
from seastate_core.estimation.fit.threads import one_thread
from seastate_core.estimation.results.result import WINDOW, Live, Result
from seastate_core.flags import Flag, FlagCode
from seastate_core.logs.windows.navigation import ALONG_THE_COURSE, NO_CURRENT, steady_legs
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ESTIMATES
from seastate_core.vessels.vessel import Vessel

# So many windows are fitted together: a little over a week of the usual length. Memory sets this limit.
_MOST_WINDOWS = 540
# A window that turns gives a result for each steady leg, if those hold this share of it.
_IN_LEGS = 0.7
# What the fit takes as an unknown need not be assumed.
_MODELLED = (NO_CURRENT, ALONG_THE_COURSE)
# What is kept of each window: an observation to fit, or else its result.
Job = Sequence[Observation | Result]


@dataclass(frozen=True)
class PhysicsFit:
    """`depth` is in metres. Without it the water is likely deep, or as deep as the vessel's table has it."""

    vessel: Vessel
    depth: float | None = None
    window = WINDOW
    method = "the physics fit"
    shared_above = STRETCH

    def __post_init__(self) -> None:
        if self.depth is not None and not 0.2 <= self.depth <= 12_000:
            raise InputError(f"The depth is {self.depth:g}. Give 0.2 to 12000 m.")
        hull = self._hull
        is_carried = hull.takes_any_depth and (self.depth or 0) > hull.response.hull.draught
        hull.response.check(speeds=(hull.response.speeds[0],) * 2, depth=None if is_carried else self.depth, motions=())

    @property
    def _hull(self) -> Hull:
        return hull_for(stated_reading(self.vessel))

    @one_thread
    def _observed(self, window: Window) -> Observation | Result:
        hull = self._hull
        mend = "" if hull.response.speeds[1] else "; give its breadth and draught in a vessel file"
        if self.vessel.moored:
            window = replace(window, speed=0.0, speed_source="given", speeds=None)
        flags = rules.speeds_to_try(window.speed, hull.response.speeds, "table", usual=hull.usual_speed, mend=mend)[1]
        window = replace(window, flags=[flag for flag in window.flags if flag not in _MODELLED] + flags)
        if not window.series:
            return Result.of(window, window.flags)
        if not (observation := observe(window, self.vessel, hull.response)):
            text = f"the log has none of the table's {', '.join(hull.response.motions)}"
            return Result.of(window, [*window.flags, Flag(FlagCode.MOTION_MISSING, text)])
        if any(flag.withholds == ESTIMATES for flag in observation.window.flags):
            return Result.of(window, observation.window.flags)
        return observation

    def observed(self, windows: Iterable[Window]) -> Iterator[Observation | Result]:
        for window in windows:
            whole = self._observed(window)
            legs = steady_legs(window) if window.turns and isinstance(whole, Observation) and not whole.earth else []
            is_in_legs = sum(leg.end - leg.start for leg in legs) > _IN_LEGS * (window.end - window.start)
            yield from map(self._observed, legs) if is_in_legs else [whole]

    def jobs(self, windows: Iterable[Window]) -> Iterator[Job]:
        observed = self.observed(windows)
        while job := list(islice(observed, _MOST_WINDOWS)):
            yield job

    @one_thread
    def estimate(self, job: Job, *, spectra: bool = False, share: Share = alone) -> list[Result]:
        observations = [each for each in job if isinstance(each, Observation)]
        fitted = fit_log(Survey(self.vessel, self.depth), observations, share, spectra=spectra)
        return [each if isinstance(each, Result) else next(fitted) for each in job]

    @one_thread
    def _latest(self, stream: StreamFit, windows: Sequence[Window], is_whole: bool) -> list[Result]:
        return [
            each if isinstance(each, Result) else present(each, stream.fit(each, is_whole=is_whole), spectra=True)
            for each in self.observed(windows)
        ]

    def live(self) -> Live:
        return partial(self._latest, StreamFit(Survey(self.vessel, self.depth)))

    @one_thread
    def may_contradict(self, window: Window) -> bool:
        """Whether `estimate` could find a sign reversed, in a small part of the time that it takes."""
        observation, survey = self._observed(window), Survey(self.vessel, self.depth)
        return isinstance(observation, Observation) and not survey.is_roughly_upright(observation)
