"""An evenly sampled and checked stretch of a log."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from seastate_core.flags import Flag
from seastate_core.logs.samples import Array

# A heading that swings by more than this is a turn.
STEADY_DEGREES = 15.0
SpeedSource = Literal["given", "water", "ground"]


class Wind(NamedTuple):
    """The true wind's mean `speed` in m/s, and the compass `direction` that it comes from in degrees, if known."""

    speed: float
    direction: float | None


@dataclass(frozen=True)
class Window:
    """`start` and `end` are in seconds, from `origin` if the log has dates. An origin has no zone if the log has none.

    `series` is empty if the window cannot be used. Otherwise it holds whichever the log has of heave, roll, pitch,
    north and east, at `rate`, less their means, in SI units and the toolbox's signs. Heave may be upside down unless
    `heave_sign_known`, and holds nothing below `lowest`, in rad/s. `yaw` is the compass heading at the same times, in
    radians and unwrapped. `heading` and its `swing` are in degrees; a log may show the swing without the heading.
    `heading_is_course` if the course over ground stands in for the compass.

    `speed` is the mean in m/s. Its `speed_source` is "given" for an option or the vessel file, and otherwise says
    whether the log has it through the water or over the ground. A logged speed is also in `speeds`, at the times of
    `series`.
    """

    name: str
    start: float
    end: float
    origin: pd.Timestamp | None = None
    rate: float = 0.0
    series: dict[str, Array] = field(default_factory=dict)
    yaw: Array | None = None
    heave_sign_known: bool = False
    lowest: float = 0.0
    speed: float | None = None
    heading: float | None = None
    swing: float | None = None
    flags: list[Flag] = field(default_factory=list)
    speeds: Array | None = None
    speed_source: SpeedSource | None = None
    heading_is_course: bool = False
    wind: Wind | None = None

    @property
    def turns(self) -> bool:
        return (self.swing or 0) > STEADY_DEGREES
