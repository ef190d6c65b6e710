"""Why a window's numbers are withheld or deserve care."""

from enum import StrEnum
from typing import NamedTuple

from seastate_core.quantities import ESTIMATES

DIRECTIONS = ("wave_heading", "direction")
DIRECTIONAL = (*DIRECTIONS, "spread")


class FlagCode(StrEnum):
    """The causes. Each equals its text, as in `flag.code == "no-waves"`."""

    ASSUMED = "assumed"
    BAD_LINES = "bad-lines"
    CLIPPING = "clipping"
    CLOCK_JUMP = "clock-jump"
    DIRECTION_AMBIGUOUS = "direction-ambiguous"
    GAPS = "gaps"
    HEADING_UNKNOWN = "heading-unknown"
    HEAVE_FROM_IMU = "heave-from-imu"
    HEAVE_FROM_RTK = "heave-from-rtk"
    HEAVE_SIGN_UNKNOWN = "heave-sign-unknown"
    IMPLAUSIBLE = "implausible"
    MOTION_MISSING = "motion-missing"
    NO_GRAVITY = "no-gravity"
    NO_GYRO = "no-gyro"
    NO_INTERVALS = "no-intervals"
    NO_WAVES = "no-waves"
    NOT_TRAINED = "not-trained"
    OTHER_VESSEL = "other-vessel"
    POOR_FIT = "poor-fit"
    SENSOR_ON_ITS_SIDE = "sensor-on-its-side"
    SENSOR_POSITION_UNKNOWN = "sensor-position-unknown"
    SENSOR_TURNED = "sensor-turned"
    SETTLING = "settling"
    SHALLOW = "shallow"
    SIDE_UNKNOWN = "side-unknown"
    SIGN_CONTRADICTED = "sign-contradicted"
    SPEED_CHANGES = "speed-changes"
    SPEED_OUT_OF_RANGE = "speed-out-of-range"
    SPEED_OUTSIDE_THEORY = "speed-outside-theory"
    SPEED_UNKNOWN = "speed-unknown"
    SPIKES = "spikes"
    STALE = "stale"
    STUCK = "stuck"
    TOO_SHORT = "too-short"
    TURNING = "turning"
    UNDECIDED = "undecided"
    UNFAMILIAR = "unfamiliar"
    WAVES_TOO_SHORT = "waves-too-short"


class Flag(NamedTuple):
    """A cause's `code`, a `text` that explains it, and the quantities that it `withholds`."""

    code: FlagCode
    text: str
    withholds: tuple[str, ...] = ESTIMATES

    def __str__(self) -> str:
        return f"{self.code}: {self.text}"


def assumed(text: str) -> Flag:
    return Flag(FlagCode.ASSUMED, text, ())


class Unusable(Exception):
    """A channel that cannot be used in a window, and why."""

    def __init__(self, code: FlagCode, text: str) -> None:
        super().__init__(text)
        self.flag = Flag(code, text)
