"""An evenly sampled and checked stretch of a log."""

from dataclasses import dataclass, field

import pandas as pd

from seastate_core.flags import Flag
from seastate_core.logs.samples import Array

# A heading that swings by more than this is a turn.
STEADY_DEGREES = 15.0


@dataclass(frozen=True)
class Window:
    """`start` and `end` are in seconds, from `origin` if the log has dates. An origin has no zone if the log has none.

    `series` is empty if the window cannot be used. Otherwise it holds whichever the log has of heave, roll, pitch,
    north and east, at `rate`, less their means, in SI units and the toolbox's signs. Heave may be upside down unless
    `heave_sign_known`, and holds nothing below `lowest`, in rad/s. `yaw` is the compass heading at the same times, in
    radians and unwrapped. `heading` and its `swing` are in degrees; a log may show the swing without the heading.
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

    @property
    def turns(self) -> bool:
        return (self.swing or 0) > STEADY_DEGREES
