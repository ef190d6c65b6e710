"""Why a window's numbers are withheld or deserve care."""

from typing import NamedTuple

from seastate_core.quantities import ESTIMATES

DIRECTIONS = ("wave_heading", "direction")


class Flag(NamedTuple):
    code: str
    text: str
    withholds: tuple[str, ...] = ESTIMATES

    def __str__(self) -> str:
        return f"{self.code}: {self.text}"


def assumed(text: str) -> Flag:
    return Flag("assumed", text, ())


class Unusable(Exception):
    """A channel that cannot be used in a window, and why."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.flag = Flag(code, text)
