"""Fitting one window under each hypothesis of the water, and from each side, that its record cannot rule out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from seastate_core.estimation.fit.beliefs import Belief, Changes, changes_of
from seastate_core.estimation.fit.hull import Hull, Reading, hull_for
from seastate_core.estimation.fit.noise import Noise
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.posterior import ALONE, HELD, SHARED, Posterior, Start
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.start import HEADINGS, Mixture
from seastate_core.estimation.fit.terms import HEAVE, PITCH
from seastate_core.estimation.fit.transfer import Transfer, Waters
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array
from seastate_kernels.systems import HEADING

# No model is exact, so a lead in log-probability counts for less, by this factor times how poorly the leader fits.
_CAUTION = 2.5
# Between these scales of a spectrum's departures, the lead depends ever more on where the search happened to end.
_RAGGED = ((0.5, 0.7), (1, 16))
# A hypothesis is ruled out when it trails by this much.
DECISIVE = 2.5
# The mixture is a rough fit. A rival that trails in it by less than the first is worth a full one. So is a start from
# another side or speed that trails by less than the second.
PROMISING, _POSSIBLE = 15.0, 60.0
_FINE_HEADINGS = 108
# Where the search starts: as shares of the vessel's usual speed, and of the prior's depth.
_UNKNOWN_SPEEDS, _OTHER_SPEEDS, _DEPTHS = (0.0, 0.25, 0.5, 0.75, 1.0), (0.0, 0.4, 0.8), (2.1, 1.4, 0.93, 0.62)
# Water is deep for a wave whose deep-water wave number times the depth is over this.
_DEEP = 1.8
# Roll whose gain and phase need a larger scale than this is far from the response.
_WEAK_ROLL = 0.8


class Setting(NamedTuple):
    """What holds for a whole log: its reading, the `depth` if that is given, and whether its seas are irregular."""

    reading: Reading
    depth: float | None
    in_ocean: bool = False

    @property
    def hull(self) -> Hull:
        return hull_for(self.reading)

    @property
    def changes(self) -> Changes:
        return changes_of(self.hull)

    @property
    def waters(self) -> Waters:
        """As they are stated."""
        return Waters(self.depth or self.hull.response.depth)


class Guess(NamedTuple):
    """A hypothesis of the water, its log `odds`, and the vessel's parameters and scales to start from."""

    waters: Waters
    odds: float
    vessel: Array
    scales: dict[str, float]

    def finding(self, odds: float, **finds: bool) -> "Guess":
        return self._replace(waters=self.waters._replace(**finds), odds=self.odds + odds)


class Opening(NamedTuple):
    """Where a mixture ended, and its negative log-likelihood."""

    cost: float
    transfer: Transfer
    start: Start
    odds: float


class Candidate(NamedTuple):
    fit: Posterior
    odds: float


def scores(candidates: Sequence[Candidate], overcome: Sequence[float] = (0.0,)) -> Array:
    """The logarithm of each one's probability, less that of the best.

    `overcome` are further odds that a candidate's evidence has already outweighed, and which are doubted as that is.
    """
    if len(candidates) < 2:
        return np.zeros(len(candidates))
    evidence, odds = np.array([(each.fit.evidence, each.odds) for each in candidates]).T
    leader = candidates[int(evidence.argmax())].fit
    # A rival that had to bend the vessel to keep its sea smooth has not just ended elsewhere.
    is_bent = [each.fit.is_strained and each.fit.raggedness < _RAGGED[0][0] for each in candidates]
    ragged = np.where(is_bent, 1, np.interp(leader.raggedness, *_RAGGED))
    found = ((evidence - evidence.max()) / (_CAUTION * leader.poorness) + overcome) / ragged + odds
    return np.asarray(found - found.max())


def remaining(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that are not ruled out, the most probable first."""
    found = scores(candidates)
    return [candidates[place] for place in np.argsort(-found, kind="stable") if found[place] > -DECISIVE]


def _sides(transfer: Transfer) -> list[Array]:
    """A missing motion leaves seas from several sides alike to the sensor, but not alike in height or period."""
    present, cos = transfer.bands.present, np.cos(HEADINGS)
    if present[[HEAVE, PITCH]].all():
        return [np.ones(len(HEADINGS), bool)]
    if transfer.follows and transfer.observation.speed == 0 and not transfer.waters.finds_speed:
        return [cos > 0 if present[1:].any() else np.arange(len(HEADINGS)) == 0]
    if present.sum() == 1:
        return [np.abs(cos - each) < 0.1 for each in (0.97, 0.7, -0.26, -0.7, -0.97)]
    return [cos > 0, cos < 0]


class Search:
    """For one window. `others` is what the other windows say. `least_cost` is that of the best mixture so far."""

    def __init__(self, setting: Setting, observation: Observation, others: Belief | None = None) -> None:
        self._setting, self._hull, self._observation, self._others = setting, setting.hull, observation, others
        self._noise, self.least_cost = Noise(observation.bands), np.inf

    @property
    def plain(self) -> Guess:
        """The vessel and the water as they are stated."""
        return Guess(self._setting.waters, 0.0, np.zeros(self._hull.layout.size), {})

    def at(self, guess: Guess, name: str, value: float) -> Guess:
        """The `guess`, with one of the vessel's blocks at a value in its own units."""
        vessel = guess.vessel.copy()
        vessel[self._hull.layout[name]] = self._hull.parameter(name, value)
        return guess._replace(vessel=vessel)

    def first_guesses(self, like: Guess) -> list[Guess]:
        """With the depth and the vessel of a guess that they are `like`, and the speed that this window allows."""
        if self._observation.speed is not None:
            return [like.finding(0, finds_speed=like.waters.finds_speed and self._observation.frozen)]
        speeds = np.multiply(_UNKNOWN_SPEEDS, self._hull.usual_speed)
        return [self.at(like.finding(0, finds_speed=True), "speed", speed) for speed in speeds]

    def _other_depths(self, guess: Guess) -> list[Guess]:
        if guess.waters.finds_depth:
            return [guess.finding(-PRIORS.odds.shallow, finds_depth=False)]
        if guess.waters.depth:
            return []
        depths = np.exp(self._hull.means[self._hull.layout["depth"]]) * _DEPTHS
        felt = depths[depths * self._observation.bands.mean_frequency**2 / GRAVITY < _DEEP]
        return [self.at(guess.finding(PRIORS.odds.shallow, finds_depth=True), "depth", np.log(each)) for each in felt]

    def _other_speeds(self, guess: Guess) -> list[Guess]:
        if not self._observation.frozen:
            return []
        odds = PRIORS.odds.speed_stuck if self._observation.speed else PRIORS.odds.speed_stuck_at_zero
        if guess.waters.finds_speed:
            return [guess.finding(-odds, finds_speed=False)]
        speeds = [share * self._hull.usual_speed for share in _OTHER_SPEEDS if share or self._observation.speed]
        return [self.at(guess.finding(odds, finds_speed=True), "speed", each) for each in speeds]

    def openings(self, guesses: Iterable[Guess], *, scan: bool) -> list[Opening]:
        """From each side. With `scan`, the roll period and the sensor's place are sought afresh."""
        found = []
        for guess in guesses:
            transfer = Transfer(self._observation, self._hull, guess.waters)
            mixture = Mixture(transfer, self._noise, guess.vessel)
            for cost, start in filter(None, (mixture.fit(side, scan=scan) for side in _sides(transfer))):
                found.append(Opening(cost, transfer, replace(start, scales=guess.scales), guess.odds))
                self.least_cost = min(self.least_cost, cost)
        return sorted(found, key=lambda each: each.cost)

    def _polished(self, transfer: Transfer, start: Start) -> Posterior:
        last = SHARED if self._others else ALONE
        stages = [HELD, last] if start.shapes is None else [last]
        fit = Posterior(transfer, self._noise, start, stages.pop(0), self._others, in_ocean=self._setting.in_ocean)
        # Long crests need their finer headings before the vessel is freed, or its gains would make up for them.
        while len(transfer.grid.headings) == _FINE_HEADINGS or not fit.state.sea.is_narrow:
            if not stages:
                return fit
            fit.go_on(stages.pop(0))
        finer = Transfer(self._observation, self._hull, transfer.waters, _FINE_HEADINGS)
        return self._polished(finer, replace(fit.end, shapes=None) if stages else fit.end)

    def fitted(self, starts: Iterable[tuple[Transfer, Start, float]]) -> list[Candidate]:
        """Each start with its odds, less any that leads to no fit."""
        found = []
        for transfer, start, odds in starts:
            with suppress(np.linalg.LinAlgError):
                found.append(Candidate(self._polished(transfer, start), odds))
        return found

    def candidates(self, guesses: Sequence[Guess], *, scan: bool) -> list[Candidate]:
        """Those that remain of the `guesses`."""
        openings = self.openings(guesses, scan=scan)
        return remaining(self.fitted(each[1:] for each in openings if each.cost < self.least_cost + _POSSIBLE))

    def _rivals(self, candidates: list[Candidate]) -> Iterator[tuple[Transfer, Start, float]]:
        """The best start in each of the waters that differ from the best candidate's in one thing."""
        (best, odds), tried = candidates[0], {each.fit.transfer.waters for each in candidates}
        vessel = best.end.vessel
        if not self._others:
            # What this window taught of the vessel may only have made up for the water.
            vessel = vessel * np.isin(np.arange(len(vessel)), best.transfer.moving)
        guess = Guess(best.transfer.waters, odds, vessel, {})
        for guesses in (self._other_depths(guess), self._other_speeds(guess)):
            openings = self.openings((each for each in guesses if each.waters not in tried), scan=not self._others)
            yield from (each[1:] for each in openings[:1] if each.cost < self.least_cost + PROMISING)

    def _mirror_image(self, best: Candidate) -> list[Candidate]:
        """Only roll's phase tells port from starboard, so a roll that is far from the response may not."""
        fit, odds = best
        if self._others or not (fit.bands.is_phased and fit.scales["roll"] > _WEAK_ROLL):
            return []
        vessel, systems = fit.end.vessel.copy(), fit.end.systems.copy()
        vessel[self._hull.layout["roll_phase"]] = 0
        systems[:, HEADING] *= -1
        return self.fitted([(fit.transfer, replace(fit.end, systems=systems, vessel=vessel, shapes=None), odds)])

    def challenged(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those that remain when other waters are tried too. A textbook record needs no other explanation."""
        # Only one motion against another shows how long the waves are.
        if not (candidates and candidates[0].fit.realism and self._observation.bands.has_heave_and_angle):
            return candidates
        candidates = remaining(candidates + self.fitted(self._rivals(candidates)))
        return remaining(candidates + self._mirror_image(candidates[0]))
