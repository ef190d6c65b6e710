"""The joint fit of a stream: each window given those before it."""

from dataclasses import replace

import numpy as np

from seastate_core.estimation.fit.agreement import Weighed, weighed
from seastate_core.estimation.fit.chain import Link
from seastate_core.estimation.fit.forwards import Forwards
from seastate_core.estimation.fit.handedness import Handedness
from seastate_core.estimation.fit.hull import Reading
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.readings import Finding, Survey, mirrored
from seastate_core.estimation.fit.search import Candidate


class StreamFit:
    """A stream's windows overlap. It learns only from those that do not, so that no sample counts twice."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._chains: dict[Reading, tuple[Forwards, Handedness]] = {}
        # How many windows and seconds it has learnt from, and the span of the last.
        self._count, self._seconds = 0, 0.0
        self._learnt = (-np.inf, -np.inf)

    def _chain(self, reading: Reading) -> tuple[Forwards, Handedness]:
        forwards, handedness = self._chains.get(reading) or (Forwards(self._survey.setting(reading)), Handedness())
        if handedness.is_mirrored:
            forwards, handedness = Forwards(self._survey.setting(mirrored(forwards.setting.reading))), Handedness()
        forwards.setting = self._survey.setting(forwards.setting.reading)
        self._chains[reading] = forwards, handedness
        return forwards, handedness

    def _candidates(self, finding: Finding, observation: Observation, *, learns: bool) -> list[Candidate]:
        forwards, handedness = self._chain(finding.reading)
        looked = forwards.look(observation) if self._count else finding.candidates
        link = Link.of(observation, looked)
        candidates = forwards.now(link) if forwards.belief and link.own else looked
        if learns:
            forwards.add(link, looked)
            handedness.add(link.seen)
        return candidates

    def fit(self, observation: Observation, *, is_whole: bool) -> list[Weighed]:
        """A window that `is_whole` will grow no longer."""
        window, survey = observation.window, self._survey
        # After a clock that went back, no window overlaps the last.
        learns = is_whole and not (window.end > self._learnt[0] and window.start < self._learnt[1] - 1)
        findings = survey.weighed(observation) if survey.wants(observation) else survey.findings
        observation = replace(observation.among(self._seconds + observation.seconds), place=self._count)
        by_reading = [self._candidates(finding, observation, learns=learns) for finding in findings]
        if learns and any(by_reading):
            self._count, self._seconds = self._count + 1, self._seconds + observation.seconds
            self._learnt = (window.start, window.end)
            survey.add(observation, findings)
        return weighed([finding.score for finding in findings], by_reading)
