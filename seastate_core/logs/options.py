"""The options with which a log is read."""

from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar, cast

from pydantic import Field

from seastate_core.vessels.log_conventions import LogConventions

State = TypeVar("State")


class LogOptions(LogConventions):
    """What the user says of a log. `LogConventions` has the keywords."""

    def over(self, other: LogConventions) -> Self:
        """These options, with those of `other` wherever these say nothing."""
        unsaid = {name: value for name, value in other if getattr(self, name) is None}
        return self.model_copy(update=unsaid | {"columns": tuple(sorted(dict(other.columns + self.columns).items()))})

    def carried(self, key: Hashable, make: Callable[[], State]) -> State:
        """A reader's state: what it settles from a log's first rows, such as a unit, and where its clock has got to."""
        return make()


class FolderOptions(LogOptions):
    """For the files of one log. Each carries on from the state that the last one with the same `key` left."""

    states: dict[Any, Any] = Field(default_factory=dict)

    def carried(self, key: Hashable, make: Callable[[], State]) -> State:
        if key not in self.states:
            self.states[key] = make()
        return cast(State, self.states[key])
