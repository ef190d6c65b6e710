"""A distribution of seas, and of the speeds and sensors that meet them."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from seastate_core.quantities import FASTEST, Target, parse_duration, parse_speed
from seastate_core.settings import AnyCase, Settings
from seastate_core.waves.spectra_files import SpectraFile
from seastate_kernels.constants import GRAVITY
from seastate_kernels.upsampling import PASSBAND

DEEPEST = 12_000
MAX_SAMPLES = 20_000_000
# A table that ends while the vessel still moves must reach this multiple of the peak frequency.
PEAK_MARGIN = 1.5
# Above this height in metres, its tail falls too slowly for the spectrum to have a zero-crossing period.
_HIGHEST_OCHI_HUBBLE = 15.0
_T1_OVER_TP = 0.8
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
_LongCrested = BeforeValidator(lambda value: None if isinstance(value, float) and value == math.inf else value)
Period = Annotated[float, Field(ge=0.5, le=40)]
Share = Annotated[float, Field(ge=0, le=1)]
Deviation = Annotated[float, Field(ge=0, le=10)]


class Band(Settings):
    """Evenly spaced wave frequencies, in rad/s. What the spectrum holds outside them is left out."""

    low: float = Field(ge=0.001)
    high: float = Field(le=100)
    count: int = Field(ge=2, le=4_000_000)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.high < 1.001 * self.low:
            raise ValueError("is a range: give a low below its high")
        return self


class Sensor(Settings):
    """White noise in m and degrees, and further noise and drift as shares of each motion's deviation."""

    heave_noise_m: Deviation = 0.0
    roll_noise_deg: Deviation = 0.0
    pitch_noise_deg: Deviation = 0.0
    relative_noise: Share = 0.0
    relative_drift: Share = 0.0


class WaveSystem(Settings):
    """Ranges for one JONSWAP system, in SI units and degrees. Give one of `tp`, `t1` and `omega_p`."""

    hs: Range[Annotated[float, Field(ge=0.001, le=30)]] | None = None
    tp: Range[Period] | None = None
    t1: Range[Period] | None = None
    omega_p: Range[Annotated[float, Field(ge=0.15, le=12)]] | None = None
    gamma: Range[Annotated[float, Field(ge=1, le=20)]] = (1, 1)
    tail: Range[Annotated[float, Field(ge=3.5, le=50)]] = (5, 5)
    wave_heading: Range[Annotated[float, Field(ge=-360, le=360)]] = (0, 360)
    spreading: Annotated[Range[Annotated[float, Field(ge=0.1, le=1000)]] | None, _LongCrested] = None

    def _needs(self) -> tuple[bool, bool]:
        """Whether it takes a height, and a period."""
        return True, True

    @model_validator(mode="after")
    def _complete(self) -> Self:
        height, period = self._needs()
        if (self.hs is not None) != height:
            raise ValueError("give hs" if height else "the spectra set the height: drop hs")
        if sum(getattr(self, name) is not None for name in PERIODS) != period:
            raise ValueError(
                "give exactly one of tp, t1 and omega_p" if period else "this sea sets the period: drop it"
            )
        if self.wave_heading[1] - self.wave_heading[0] > 360:
            raise ValueError("wave_heading spans more than 360 degrees")
        return self

    @property
    def highest_peak(self) -> float:
        """The highest peak frequency in rad/s, or a usual one where no period is given."""
        period = self.tp[0] if self.tp else self.t1[0] / _T1_OVER_TP if self.t1 else None
        return math.tau / period if period else self.omega_p[1] if self.omega_p else 1.2


class Sea(WaveSystem):
    """The keys of a sea file: ranges (low, high) to draw each record's sea from. `add` has further systems on top.

    In m: `hs`, `depth`. In s: `tp`, `t1`, `duration`, `shortest_window`. In Hz: `rate`, `lowest_rate`. `omega_p` is in
    rad/s, `wave_heading` in degrees and `speed` in m/s. The manual's page on simulating has the keys with no unit.
    """

    name: str = Field(min_length=1, max_length=200, coerce_numbers_to_str=True)
    spectrum: Annotated[Literal["jonswap", "torsethaugen", "ochi-hubble"], AnyCase] = "jonswap"
    spectra: SpectraFile | None = None
    irregularity: Share = 0.0
    variation: Share = 0.1
    add: tuple[WaveSystem, ...] = Field((), max_length=8)
    depth: float | None = Field(None, ge=0.2, le=DEEPEST)
    distribution: Annotated[Literal["uniform", "log-uniform"], AnyCase] = "uniform"
    max_steepness: float | None = Field(None, ge=0.001, le=1)
    systems: Range[Annotated[int, Field(ge=1, le=3)]] = (1, 1)
    amplitudes: Annotated[Literal["fixed", "gaussian"], AnyCase] = "gaussian"
    band: Band | None = None
    speed: Range[Annotated[float, Field(ge=0, le=FASTEST)]] = (0, 0)
    share_at_rest: Share = 0.0
    duration: float = Field(1800, ge=10, le=31 * 86400)
    rate: float = Field(2.56, ge=0.1, le=1000)
    shortest_window: float | None = Field(None, ge=10)
    lowest_rate: float | None = Field(None, ge=0.1)
    sensor: Sensor = Sensor()
    perturb_response: bool = False
    targets: tuple[Target, ...] = ("hs", "tp", "t1", "tz", "wave_heading", "spread")

    def _needs(self) -> tuple[bool, bool]:
        return self.spectra is None, self.spectra is None and self.spectrum != "ochi-hubble"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        unused = ["gamma", "tail", "systems"] if self.spectra or self.spectrum != "jonswap" else []
        unused += ["spectrum", "spreading", "add", "band", "irregularity"] if self.spectra else []
        unused += ["t1"] if self.spectrum == "torsethaugen" else []
        if given := [name for name in unused if getattr(self, name) != Sea.model_fields[name].default]:
            raise ValueError(f"this kind of sea does not take {' or '.join(given)}")
        if self.spectrum == "ochi-hubble" and self.hs and self.hs[1] > _HIGHEST_OCHI_HUBBLE:
            raise ValueError(f"hs is over {_HIGHEST_OCHI_HUBBLE:g} m, where this spectrum ends. Choose another")
        if not 64 <= self.samples <= MAX_SAMPLES:
            raise ValueError(f"duration times rate is {self.samples:,} samples. A record holds 64 to {MAX_SAMPLES:,}")
        return self

    @property
    def samples(self) -> int:
        return round(self.duration * self.rate)

    @property
    def even_frequencies(self) -> bool:
        return self.band is not None or self.amplitudes == "fixed"

    @property
    def half_circle(self) -> tuple[float, float] | None:
        """The range of the mean wave heading, if it is at most half the circle."""
        ends = [end for system in (self, *self.add) for end in system.wave_heading]
        return (min(ends), max(ends)) if max(ends) - min(ends) <= 180 else None

    @property
    def highest_peak_of_all(self) -> float:
        return max(system.highest_peak for system in (self, *self.add))

    @property
    def highest_encounter(self) -> float:
        """The highest frequency, in rad/s, at which the vessel meets waves of any weight."""
        omega = self.band.high if self.band else 5 * self.highest_peak_of_all
        shallow = omega / math.sqrt(GRAVITY * self.depth) if self.depth else 0
        return omega + math.hypot(omega**2 / GRAVITY, shallow) * self.speed[1]

    @property
    def share_in_band(self) -> float:
        """Roughly the least share of Hs that lies below the top of the band."""
        return math.exp(-0.625 * (self.highest_peak_of_all / self.band.high) ** 4) if self.band else 1.0

    @property
    def decimation(self) -> int:
        """The largest whole factor by which the rate could fall and still hold all of the band's waves."""
        most = min(PASSBAND * math.pi * self.rate / self.highest_encounter, self.samples // 1280) if self.band else 1
        return next((whole for whole in range(int(most), 1, -1) if self.samples % whole == 0), 1)

    def at_own_bandwidth(self) -> "Sea":
        """The same records at the lowest rate that loses nothing of them. A sensor's noise needs the full rate."""
        quiet = self.sensor == Sensor() and not self.lowest_rate
        return self.model_copy(update={"rate": self.rate / self.decimation}) if quiet else self

    def replace(self, **changes: Any) -> "Sea":
        """A validated copy with other values, as in `sea.replace(speed=0, hs=(1, 3))`."""
        values = dict(self)
        if any(period in changes for period in PERIODS):
            values |= dict.fromkeys(PERIODS)
        if "hs" in changes:
            values["max_steepness"] = None
        for name, parse in (("speed", parse_speed), ("duration", parse_duration)):
            if name in changes:
                changes[name] = parse(changes[name])
        if "speed" in changes:
            values["share_at_rest"] = 0.0
        sea = Sea.parse(values | changes, f"Sea {self.name}")
        if "duration" in changes and "band" not in changes and sea.band:
            # Evenly spaced frequencies repeat after 2π over their spacing.
            enough = math.ceil((sea.band.high - sea.band.low) * sea.duration / math.tau) + 1
            return sea.replace(band={**sea.band.model_dump(), "count": max(sea.band.count, enough)})
        return sea
