"""The windows of a log as a chain: one vessel, and a sea that changes slowly in earth axes.

Each window is fitted given what the others say, and then says its own part anew. Beliefs pass forwards and backwards
from link to link, so the work is linear in the log's length.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from seastate_core.estimation.fit.beliefs import Belief, Changes, together
from seastate_core.estimation.fit.handedness import Seen, seen_by
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.posterior import Start
from seastate_core.estimation.fit.quality_flags import is_sound
from seastate_core.estimation.fit.search import Candidate, Search, Setting, remaining
from seastate_core.estimation.fit.terms import HEAVE, PITCH
from seastate_core.estimation.fit.transfer import Transfer, Waters
from seastate_kernels.jit import Array


class Ending(NamedTuple):
    """What is kept of a candidate between sweeps."""

    waters: Waters
    headings: int
    start: Start
    odds: float


class Link(NamedTuple):
    """One window. Only a sound one has a belief of its `own`, and with it the precision of the vessel's prior."""

    observation: Observation
    endings: list[Ending]
    own: Belief | None = None
    vessel_precision: Array | None = None
    seen: Seen | None = None

    @classmethod
    def of(cls, observation: Observation, candidates: Sequence[Candidate]) -> "Link":
        endings = [Ending(fit.transfer.waters, len(fit.grid.headings), fit.end, odds) for fit, odds in candidates]
        if not (candidates and is_sound(best := candidates[0].fit)):
            return cls(observation, endings)
        if not (best.transfer.follows or best.bands.present[[HEAVE, PITCH]].all()):
            # Seas from several sides then fit, with different heights. The best one must not pass for the only one.
            return cls(observation, endings)
        return cls(observation, endings, best.belief().compact(), best.vessel_precision, seen_by(best))


def steps_between(changes: Changes, first: Link, second: Link, here: Belief | None, there: Belief | None) -> Array:
    """The deviations of the steps from one link to its neighbour, given what is believed on each side."""
    earlier, later = sorted((first.observation, second.observation), key=lambda each: each.place)
    hours = later.hours - earlier.hours
    precision = first.vessel_precision if second.vessel_precision is None else second.vessel_precision
    usual = changes.usual(hours, turns_unseen=not (earlier.has_compass and later.has_compass))
    return changes.between(here, there, precision, usual) if here and there and precision is not None else usual


def refitted(setting: Setting, link: Link, others: Belief | None, latest: Start | None = None) -> list[Candidate]:
    """The link's fits, given what `others` say. They start from what does not change of the `latest` vessel."""
    hull, changes = setting.hull, setting.changes
    # A window that is not sound takes the vessel from the others, but must not be given their sea.
    search = Search(setting, link.observation, changes.loosened(others) if others and not link.own else others)
    starts = []
    for waters, headings, start, odds in link.endings:
        if latest:
            vessel = latest.vessel.copy()
            vessel[changes.drifting] = start.vessel[changes.drifting]
            start = replace(start, vessel=vessel, scales=start.scales | hull.own_scales(latest.scales))
        starts.append((Transfer(link.observation, hull, waters, headings), start, odds))
    return remaining(search.fitted(starts))


class Stretch(NamedTuple):
    """Some `links` in a row, and the `steps` from each to the next.

    The rest of the log believes `before` at the first link and `after` at the last, and it last saw the `vessel` so.
    """

    setting: Setting
    links: list[Link]
    steps: list[Array]
    before: Belief | None = None
    after: Belief | None = None
    vessel: Start | None = None

    def reversed(self) -> "Stretch":
        return self._replace(links=self.links[::-1], steps=self.steps[::-1], before=self.after, after=self.before)

    def arriving(self) -> list[Belief | None]:
        """What all the windows before each link believe at it."""
        beliefs, changes = [self.before], self.setting.changes
        for link, steps in zip(self.links, self.steps, strict=False):
            beliefs.append(changes.carried(together(beliefs[-1], link.own), steps))
        return beliefs

    def leaving(self) -> Belief | None:
        """What all the windows up to the last believe at it."""
        return together(self.arriving()[-1], self.links[-1].own)

    def sweep(self) -> Iterator[tuple[Link, list[Candidate], Array | None]]:
        """Refit each window in turn. Gives its new link, its fits, and the steps that led to it."""
        changes, latest = self.setting.changes, self.vessel
        behind, last, steps = self.before, None, None
        for old, ahead in zip(self.links, self.reversed().arriving()[::-1], strict=True):
            if last:
                behind = together(behind, last.own)
                steps = steps_between(changes, last, old, behind, together(ahead, old.own))
                behind = changes.carried(behind, steps)
            candidates = refitted(self.setting, old, together(behind, ahead), latest)
            last = Link.of(old.observation, candidates)
            latest = last.endings[0].start if last.own else latest
            yield last, candidates, steps

    def swept_back(self) -> "Stretch":
        links, steps = zip(*((link, steps) for link, _, steps in self.reversed().sweep()), strict=True)
        return Stretch(self.setting, list(links[::-1]), list(steps[:0:-1]))


def connected(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Each of a log's `stretches`, with what all the others say."""
    changes, forwards, joints = stretches[0].setting.changes, [stretches[0]._replace(before=None)], []
    for stretch in stretches[1:]:
        belief, (last, first) = forwards[-1].leaving(), (forwards[-1].links[-1], stretch.links[0])
        joints.append(steps_between(changes, last, first, belief, first.own))
        forwards.append(stretch._replace(before=changes.carried(belief, joints[-1])))
    backwards = [forwards[-1]._replace(after=None)]
    for stretch, steps in zip(forwards[-2::-1], joints[::-1], strict=True):
        backwards.append(stretch._replace(after=changes.carried(backwards[-1].reversed().leaving(), steps)))
    return backwards[::-1]
