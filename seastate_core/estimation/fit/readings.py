"""Which readings of a log remain: its signs, the sensor's turn and the hull that it obeys."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from seastate_core.errors import InputError
from seastate_core.estimation.fit.hull import Reading
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.quality_flags import has_waves
from seastate_core.estimation.fit.search import DECISIVE, PROMISING, Candidate, Search, Setting, scores
from seastate_core.estimation.fit.terms import HEAVE
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import solved_for
from seastate_core.vessels.vessel import Vessel

_UPSIDE_DOWN, _ROLL_REVERSED, _PITCH_REVERSED = (-1, 1, 1), (1, -1, 1), (1, 1, -1)
# For a vessel file in feet, and for that of a much smaller vessel.
_SIZES = (0.3048, 3.0)
_MOST_SURVEYED = 3
# In m/s. At such a speed, heave's sign shows.
_UNDER_WAY = 1.0


class Finding(NamedTuple):
    """A `reading`'s log-probability less the best one's, and its fits of the last window that was surveyed."""

    reading: Reading
    score: float
    candidates: list[Candidate]


def stated_reading(vessel: Vessel) -> Reading:
    response = response_of(vessel)
    return Reading(solved_for(vessel).vessel if isinstance(response, ClosedForm) and response.is_too_wide else vessel)


def mirrored(reading: Reading) -> Reading:
    heave, roll, pitch = reading.signs
    return reading._replace(signs=(heave, -roll, pitch))


def _mistakes(best: Posterior) -> dict[Reading, float]:
    """The readings with one thing other than it is stated that could better this fit, and their log odds."""
    observation, reading, odds, found = best.observation, best.transfer.hull.reading, PRIORS.odds, {}
    if observation.bands.has_heave_and_angle and observation.window.heave_sign_known:
        found[reading._replace(signs=_UPSIDE_DOWN)] = odds.reversed_sign
    if not observation.bands.present.all():
        return found
    if len(observation.legs) > 1:
        found |= {reading._replace(signs=signs): odds.reversed_sign for signs in (_ROLL_REVERSED, _PITCH_REVERSED)}
    if best.is_strained and observation.bands.is_phased:
        found |= {reading._replace(quarters=quarters): odds.turned_sensor for quarters in (1, -1)}
        found |= {reading._replace(size=size): odds.other_size for size in _SIZES if best.transfer.hull.is_large}
    return found


def _rank(observation: Observation) -> tuple[int, bool]:
    """A window of a higher rank can show what none of a lower one can."""
    return int(observation.bands.present.sum()), observation.speed is None or observation.speed > _UNDER_WAY


def _telling(observations: Sequence[Observation]) -> list[Observation]:
    """The windows that best tell the readings apart: with all motions, under way, lively, and far apart in the log."""

    def worth(each: Observation) -> tuple[int, bool, float]:
        variances = each.bands.widths @ each.bands.terms[:, :3]
        return *_rank(each), float(variances[HEAVE] or variances.sum())

    size = -(-len(observations) // _MOST_SURVEYED)
    best = (max(observations[first : first + size], key=worth) for first in range(0, len(observations), size))
    return sorted(best, key=worth, reverse=True)


class Survey:
    """Weighs the readings on a few windows, each fitted alone. `findings` are those that remain, the best first."""

    def __init__(self, vessel: Vessel, depth: float | None) -> None:
        self._stated, self._depth = stated_reading(vessel), depth
        self.findings = [Finding(self._stated, 0.0, [])]
        self._count, self._rank, self._in_ocean = 0, (0, False), False

    def setting(self, reading: Reading) -> Setting:
        return Setting(reading, self._depth, self._in_ocean)

    def _search(self, reading: Reading, observation: Observation) -> Search:
        return Search(Setting(reading, self._depth), observation)

    def _explored(self, reading: Reading, observation: Observation) -> tuple[float, list[Candidate]]:
        """The least cost of its mixtures, and its fits."""
        search = self._search(reading, observation)
        candidates = search.challenged(search.candidates(search.first_guesses(search.plain), scan=True))
        return search.least_cost, candidates

    def _real_hull(self, observation: Observation) -> list[Reading]:
        """A real hull is not the closed form's box, so where that matters a solved one is tried too."""
        response = self.setting(self._stated).hull.response
        if isinstance(response, ClosedForm) and not response.follows(observation.bands.mean_frequency):
            # The closed form takes some particulars that no hull can have.
            with suppress(InputError):
                return [Reading(solved_for(self._stated.vessel).vessel)]
        return []

    def _if_promising(self, reading: Reading, best: Posterior, cost: float) -> list[Candidate]:
        """Its fit at the speed of the `best`, if its mixture costs less than this."""
        search = self._search(reading, best.observation)
        guess = search.first_guesses(search.plain)[0]
        guess = search.at(guess, "speed", best.state.coupling.values["speed"][0])
        return search.fitted(each[1:] for each in search.openings([guess], scan=True)[:1] if each.cost < cost)

    def _first_look(self, observation: Observation) -> list[Finding]:
        """Each reading that is worth a fit, with its log odds as its score."""
        explored = {self._stated: self._explored(self._stated, observation)}
        if not (stated := explored[self._stated][1]):
            return []
        is_doubted = stated[0].fit.realism and has_waves(stated[0].fit)
        explored |= {
            each: self._explored(each, observation) for each in (is_doubted and self._real_hull(observation)) or []
        }
        found = [Finding(reading, 0.0, candidates) for reading, (_, candidates) in explored.items() if candidates]
        likeliest = found[int(scores([each.candidates[0] for each in found]).argmax())]
        least_cost, best = explored[likeliest.reading][0], likeliest.candidates[0].fit
        if observation.bands.has_heave_and_angle and not observation.window.heave_sign_known:
            flipped = (reading._replace(signs=_UPSIDE_DOWN) for reading in explored)
            found += [Finding(reading, 0.0, self._explored(reading, observation)[1]) for reading in flipped]
        for reading, odds in _mistakes(best).items() if is_doubted else ():
            # A mistake may also have been all that spoke for the likeliest hull.
            for each in dict.fromkeys([reading, reading._replace(vessel=self._stated.vessel)]):
                if not (candidates := self._if_promising(each, best, least_cost + PROMISING + 2 * odds)):
                    break
                found.append(Finding(each, odds, candidates))
        return found

    def weighed(self, observation: Observation) -> list[Finding]:
        """The readings that would remain after this window too, with its fits."""
        again = (each._replace(candidates=self._explored(each.reading, observation)[1]) for each in self.findings)
        if not (
            found := [
                each
                for each in (self._first_look(observation) if _rank(observation) > self._rank else again)
                if each.candidates
            ]
        ):
            return [each._replace(candidates=[]) for each in self.findings]
        candidates = [Candidate(fit, each.score) for each in found for fit, _ in each.candidates]
        totals = iter(scores(candidates, [odds for each in found for _, odds in each.candidates]))
        found = [each._replace(score=max(islice(totals, len(each.candidates)))) for each in found]
        # A reading that this window all but rules out may yet be saved by the next.
        return sorted((each for each in found if each.score > -2 * DECISIVE), key=lambda each: -each.score)

    def wants(self, observation: Observation) -> bool:
        """Whether to weigh this window too. A mistake, or a textbook sea, is believed only once several show it."""
        (reading, *_), *rivals = self.findings
        is_plain = self._in_ocean and not rivals and reading == Reading(reading.vessel)
        return _rank(observation) > self._rank or not (is_plain or self._count >= _MOST_SURVEYED)

    def add(self, observation: Observation, findings: list[Finding]) -> None:
        """Keep what `weighed` gave, if it was wanted. A window without waves shows nothing."""
        candidates = findings[0].candidates
        if not (self.wants(observation) and candidates and has_waves(candidates[0].fit)):
            return
        self._count = 1 if _rank(observation) > self._rank else self._count + 1
        self.findings, self._rank = findings, max(self._rank, _rank(observation))
        self._in_ocean |= candidates[0].fit.realism > 0.5

    def of_log(self, observations: Sequence[Observation]) -> list[Finding]:
        """The readings that the whole log cannot rule out."""
        findings = self.findings
        for observation in filter(self.wants, _telling(observations)):
            self.add(observation, findings := self.weighed(observation))
        return [each for each in (self.findings if self._count else findings) if each.score > -DECISIVE]

    def is_roughly_upright(self, observation: Observation) -> bool:
        """Whether the mixture alone prefers heave as it is logged."""
        costs = []
        for reading in (self._stated, self._stated._replace(signs=_UPSIDE_DOWN)):
            search = self._search(reading, observation)
            search.openings(search.first_guesses(search.plain), scan=False)
            costs.append(search.least_cost)
        return costs[0] < costs[1]
