"""A distribution of seas, and of the speeds and sensors that meet them."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from seastate_core.quantities import Target
from seastate_core.settings import Settings

MAX_SAMPLES = 20_000_000
PERIODS = ("tp", "t1", "omega_p")

Number = TypeVar("Number", bound=float)


def _pair(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("is a range: give its lower end first")
    return pair


# The two ends of a range to draw from, or one number.
Range = Annotated[tuple[Number, Number], BeforeValidator(_pair), AfterValidator(_ascending)]
Period = Annotated[float, Field(ge=0.5, le=40)]
Share = Annotated[float, Field(ge=0, le=1)]
Deviation = Annotated[float, Field(ge=0, le=10)]


class Band(Settings):
    """Evenly spaced wave frequencies, in rad/s. What the spectrum holds outside them is left out."""

    low: float = Field(gt=0)
    high: float = Field(le=100)
    count: int = Field(ge=2, le=4_000_000)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _ascending((self.low, self.high))
        return self


class Sensor(Settings):
    """White noise in m and degrees, and further noise and drift as shares of each motion's deviation."""

    heave_noise_m: Deviation = 0.0
    roll_noise_deg: Deviation = 0.0
    pitch_noise_deg: Deviation = 0.0
    relative_noise: Share = 0.0
    relative_drift: Share = 0.0


class Sea(Settings):
    """Ranges to draw each record's sea from, in SI units and degrees. Give one of `tp`, `t1` and `omega_p`."""

    name: str = Field(min_length=1, max_length=200, coerce_numbers_to_str=True)
    hs: Range[Annotated[float, Field(gt=0, le=30)]]
    tp: Range[Period] | None = None
    t1: Range[Period] | None = None
    omega_p: Range[Annotated[float, Field(ge=0.15, le=12)]] | None = None
    distribution: Literal["uniform", "log-uniform"] = "uniform"
    max_steepness: float | None = Field(None, gt=0)
    systems: Range[Annotated[int, Field(ge=1, le=3)]] = (1, 1)
    gamma: Range[Annotated[float, Field(ge=1, le=20)]] = (1, 1)
    tail: Range[Annotated[float, Field(ge=4, le=10)]] = (5, 5)
    wave_heading: Range[Annotated[float, Field(ge=-360, le=360)]] = (0, 360)
    spreading: Range[Annotated[float, Field(ge=0.1, le=1000)]] | None = None
    amplitudes: Literal["fixed", "gaussian"] = "gaussian"
    band: Band | None = None
    speed: Range[Annotated[float, Field(ge=0, le=30)]] = (0, 0)
    share_at_rest: Share = 0.0
    duration: float = Field(1800, ge=10, le=31 * 86400)
    rate: float = Field(2.56, ge=0.1, le=1000)
    shortest_window: float | None = Field(None, ge=10)
    lowest_rate: float | None = Field(None, ge=0.1)
    sensor: Sensor = Sensor()
    perturb_response: bool = False
    targets: tuple[Target, ...] = ("hs", "tp", "t1", "tz", "wave_heading", "spread")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(getattr(self, period) is not None for period in PERIODS) != 1:
            raise ValueError("give exactly one of tp, t1 and omega_p")
        if not 64 <= self.samples <= MAX_SAMPLES:
            raise ValueError(f"duration times rate is {self.samples:,} samples. A record holds 64 to {MAX_SAMPLES:,}")
        if self.wave_heading[1] - self.wave_heading[0] > 360:
            raise ValueError("wave_heading spans more than 360 degrees")
        return self

    @property
    def samples(self) -> int:
        return round(self.duration * self.rate)

    @property
    def even_frequencies(self) -> bool:
        return self.band is not None or self.amplitudes == "fixed"

    @property
    def period(self) -> tuple[str, tuple[float, float]]:
        """The name and the range of the one period that is given."""
        return next((name, getattr(self, name)) for name in PERIODS if getattr(self, name) is not None)

    def replace(self, **changes: Any) -> "Sea":
        """A validated copy with other values, as in `sea.replace(speed=0, hs=(1, 3))`."""
        values = self.model_dump()
        if any(period in changes for period in PERIODS):
            values |= dict.fromkeys(PERIODS)
        if "hs" in changes:
            values["max_steepness"] = None
        if "speed" in changes:
            values["share_at_rest"] = 0.0
        sea = Sea.parse(values | changes, f"Sea {self.name}")
        if "duration" in changes and "band" not in changes and sea.band:
            # Evenly spaced frequencies repeat after 2π over their spacing.
            enough = math.ceil((sea.band.high - sea.band.low) * sea.duration / math.tau) + 1
            return sea.replace(band={**sea.band.model_dump(), "count": max(sea.band.count, enough)})
        return sea
