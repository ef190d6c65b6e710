"""A motion log, whichever format it came from."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import Field

from seastate_core.settings import Settings
from seastate_kernels.jit import Array


class LogOptions(Settings):
    """What a log may leave unsaid. `speed` is in m/s and `rate` in Hz; both take the place of a column."""

    heave: Literal["up", "down"] | None = None
    pitch: Literal["bow-up", "bow-down"] | None = None
    angles: Literal["deg", "rad"] | None = None
    speed: float | None = Field(None, ge=0, le=50)
    rate: float | None = Field(None, ge=0.1, le=10_000)


@dataclass(frozen=True)
class Log:
    """`time` rises strictly, in seconds from `origin` if the log has dates.

    `channels` holds any of heave, roll, pitch, heading, yaw, course and speed, in SI units, radians and the
    toolbox's signs, with NaN where a value is missing. Heave may be upside down unless `heave_sign_known`.
    """

    name: str
    time: Array
    origin: pd.Timestamp | None
    channels: dict[str, Array]
    heave_sign_known: bool
    speed_over_ground: bool
