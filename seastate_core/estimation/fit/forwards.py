"""Finding each window's sea in turn, with the vessel as the windows before it show it."""

from collections.abc import Sequence

import numpy as np

from seastate_core.estimation.fit.beliefs import Belief, together
from seastate_core.estimation.fit.chain import Link, refitted, steps_between
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.search import Candidate, Guess, Search, Setting, remaining, scores
from seastate_core.estimation.fit.transfer import Waters
from seastate_kernels.jit import Array

# Other waters and roll periods are tried after this many hours, and where a fit is this much poorer than the last.
_CHALLENGE_HOURS, _SURPRISE = 4.0, 1.4


class Forwards:
    """`belief` is what the windows that were added say at the `last` of them. `guesses` are where that one ended."""

    def __init__(self, setting: Setting, belief: Belief | None = None, guesses: Sequence[Guess] = ()) -> None:
        self.setting, self.belief, self.guesses = setting, belief, guesses
        self.last: Link | None = None
        self._poorness, self._challenged = 1.0, -np.inf

    def _is_due(self, observation: Observation) -> bool:
        return not 0 <= observation.hours - self._challenged < _CHALLENGE_HOURS

    def look(self, observation: Observation) -> list[Candidate]:
        """Fit the next window with a sea of its own, so that it cannot inherit a wrong one."""
        search = Search(self.setting, observation, self.belief and self.setting.changes.loosened(self.belief))
        guesses = [each for guess in self.guesses or [search.plain] for each in search.first_guesses(guess)]
        if self._is_due(observation):
            return search.challenged(search.candidates(guesses, scan=True))
        candidates = search.candidates(guesses, scan=False)
        if candidates and candidates[0].fit.poorness < _SURPRISE * self._poorness:
            return candidates
        return search.challenged(remaining(candidates + search.candidates(guesses, scan=True)))

    def _arriving(self, link: Link) -> tuple[Belief | None, Array | None]:
        """What is believed at the next `link`, and the steps to it."""
        if not self.last:
            return self.belief, None
        steps = steps_between(self.setting.changes, self.last, link, self.belief, link.own)
        return self.setting.changes.carried(self.belief, steps), steps

    def now(self, link: Link) -> list[Candidate]:
        """The fits of the next `link`, given also the sea of the windows before. Nothing is added."""
        return refitted(self.setting, link, self._arriving(link)[0])

    def add(self, link: Link, candidates: Sequence[Candidate]) -> Array | None:
        """Learn from the next `link` and its fits, and return the steps to it."""
        arriving, steps = self._arriving(link)
        self.belief, self.last = together(arriving, link.own), link
        if not link.own:
            return steps
        if self._is_due(link.observation):
            self._challenged = link.observation.hours
        self._poorness, guesses = candidates[0].fit.poorness, dict[Waters, Guess]()
        for (fit, _), score in zip(candidates, scores(candidates), strict=True):
            guess = Guess(fit.transfer.waters, score, fit.end.vessel, self.setting.hull.own_scales(fit.scales))
            guesses.setdefault(guess.waters, guess)
        self.guesses = list(guesses.values())
        return steps

    def along(self, observations: Sequence[Observation]) -> tuple[list[Link], list[Array]]:
        """Add each in turn. Gives their links, and the steps between those."""
        links, between = [], []
        for observation in observations:
            candidates = self.look(observation)
            links.append(Link.of(observation, candidates))
            between.append(self.add(links[-1], candidates))
        return links, [steps for steps in between if steps is not None]
