"""The joint fit of a whole log, under each reading that remains. Its stretches are fitted side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from seastate_core.compute.workers import Share
from seastate_core.estimation.fit.agreement import weighed
from seastate_core.estimation.fit.beliefs import Belief
from seastate_core.estimation.fit.chain import Stretch, connected
from seastate_core.estimation.fit.forwards import Forwards
from seastate_core.estimation.fit.handedness import Handedness
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.presentation import present
from seastate_core.estimation.fit.readings import Survey, mirrored
from seastate_core.estimation.fit.search import Guess, Setting
from seastate_core.estimation.fit.threads import one_thread
from seastate_core.estimation.results.result import Result

# A stretch has this many windows at most. The stretches do not depend on the cores, so nor do the results.
STRETCH = 12
# The vessel is first learnt roughly from windows spread over the log: from one in so many, and from so many at most.
_PILOT_STEP, _MOST_PILOTS = 4, 6


@one_thread
def _found(setting: Setting, belief: Belief | None, guesses: Sequence[Guess], part: Sequence[Observation]) -> Stretch:
    return Stretch(setting, *Forwards(setting, belief, guesses).along(part))


@one_thread
def _swept_back(stretch: Stretch) -> Stretch:
    return stretch.swept_back()


@one_thread
def _results(stretches: Sequence[Stretch], scores: Sequence[float], *, spectra: bool) -> list[Result]:
    """For the same stretch under each reading."""
    results = []
    for swept in zip(*(stretch.sweep() for stretch in stretches), strict=True):
        fits = weighed(scores, [candidates for _, candidates, _ in swept])
        results.append(present(swept[0][0].observation, fits, spectra=spectra))
    return results


def _first_sweep(setting: Setting, observations: Sequence[Observation], share: Share) -> list[Stretch]:
    count, pilot = len(observations), Forwards(setting)
    step = max(_PILOT_STEP, -(-count // _MOST_PILOTS))
    pilot.along(observations[step - 1 :: step])
    # The pilot only shows where to start. Each window's belief is its own, so none counts twice.
    belief = pilot.belief and setting.changes.loosened(pilot.belief)
    guesses = [guess._replace(waters=setting.waters, odds=0.0) for guess in pilot.guesses[:1]]
    seconds, size = sum(each.seconds for each in observations), -(-count // -(-count // STRETCH))
    parts = ([each.among(seconds) for each in observations[first : first + size]] for first in range(0, count, size))
    return list(share(partial(_found, setting, belief, guesses, part) for part in parts))


def _is_far_from_stated(stretch: Stretch) -> bool:
    scales = [link.endings[0].start.scales for link in stretch.links if link.own][-1:]
    groups = stretch.setting.hull.groups
    return any(each["hull"] > groups["hull"].prior.stated for each in scales)


def smoothed(setting: Setting, observations: Sequence[Observation], share: Share) -> list[Stretch]:
    """The log's stretches, once each window has been fitted given all the others."""
    observations = [replace(each, place=place) for place, each in enumerate(observations)]
    stretches, handedness = _first_sweep(setting, observations, share), Handedness()
    for link in (link for stretch in stretches for link in stretch.links):
        handedness.add(link.seen)
    if handedness.is_mirrored:
        stretches = _first_sweep(setting._replace(reading=mirrored(setting.reading)), observations, share)
    # A vessel that is far from the stated one takes longer to settle.
    for _ in range(2 if _is_far_from_stated(stretches[-1]) else 1):
        stretches = list(share(partial(_swept_back, stretch) for stretch in connected(stretches)))
    return connected(stretches)


def fit_log(survey: Survey, observations: Sequence[Observation], share: Share, *, spectra: bool) -> Iterator[Result]:
    """A result for each of the `observations`."""
    findings = survey.of_log(observations)
    scores = [finding.score for finding in findings]
    if len(observations) == 1:
        yield present(observations[0], weighed(scores, [each.candidates for each in findings]), spectra=spectra)
        return
    by_reading = [smoothed(survey.setting(finding.reading), observations, share) for finding in findings]
    for results in share(partial(_results, each, scores, spectra=spectra) for each in zip(*by_reading, strict=True)):
        yield from results
