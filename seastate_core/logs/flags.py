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
