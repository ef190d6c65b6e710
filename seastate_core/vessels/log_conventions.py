"""What a vessel's logs may leave unsaid: the `[log]` table of its file."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from seastate_core.settings import Settings

_AXES = ("acc", "gyro", "mag")
NAMEABLE = (
    *("time", "date", "heave", "roll", "pitch", "north", "east", "west", "heading", "yaw", "course", "speed"),
    *(f"{sensor}_{axis}" for sensor in _AXES for axis in "xyz"),
    *(f"quat_{axis}" for axis in "wxyz"),
)


class LogConventions(Settings):
    """`speed` is in m/s and `rate` in Hz; both take the place of a column. `declination` is in degrees east.

    `columns` pairs channels with titles, each with its unit in brackets if the title lacks one. It may be given as
    {"roll": "Phi [deg]"} or as ["roll=Phi [deg]"].
    """

    heave: Literal["up", "down"] | None = None
    pitch: Literal["bow-up", "bow-down"] | None = None
    roll: Literal["starboard-down", "port-down"] | None = None
    angles: Literal["deg", "rad"] | None = None
    speed: float | None = Field(None, ge=0, le=50)
    rate: float | None = Field(None, ge=0.1, le=10_000)
    declination: float | None = Field(None, ge=-180, le=180)
    columns: tuple[tuple[str, str], ...] = ()

    @field_validator("columns", mode="before")
    @classmethod
    def _pairs(cls, given: Any) -> Any:
        items = given.items() if isinstance(given, Mapping) else [given] if isinstance(given, str) else given or ()
        if not isinstance(given, Mapping | str | list | tuple | None):
            return given
        pairs = {}
        for item in items:
            pair = item.split("=", 1) if isinstance(item, str) else item
            if not isinstance(pair, list | tuple) or len(pair) != 2 or not all(isinstance(x, str) and x for x in pair):
                raise ValueError(f'has {item!r}. Write a channel and its column, as in roll="Phi [deg]"')
            channel = pair[0].strip().lower()
            if channel not in NAMEABLE:
                raise ValueError(f'has "{channel}", which is not a channel. Choose from {", ".join(NAMEABLE)}')
            pairs[channel] = pair[1].strip().strip("\"'")
        return tuple(sorted(pairs.items()))
