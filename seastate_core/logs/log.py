"""A motion log, whichever format it came from."""

from dataclasses import dataclass

import pandas as pd

from seastate_core.logs.options import LogOptions as LogOptions
from seastate_kernels.jit import Array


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
