"""A vessel's particulars, from a preset or a TOML file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.quantities import LARGEST, SMALLEST, listed
from seastate_core.settings import FORMAT_VERSION, AnyCase, Settings
from seastate_core.storage.outputs import PathLike
from seastate_core.storage.reading import read_toml
from seastate_core.vessels.calibration import Calibration
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import RaoFile
from seastate_core.vessels.log_conventions import LogConventions
from seastate_kernels.constants import GRAVITY

WATER_DENSITY = 1025.0
# Added inertia in roll, as a share of the dry inertia, and a usual gyradius as a share of the breadth.
_ADDED_ROLL_INERTIA = 0.15
ROLL_GYRADIUS_SHARE = 0.35
ROLL_DAMPING = 0.1
# Of a catamaran's breadth, for one of its hulls.
_WIDEST_HULL = 0.45
_PRESETS = Path(__file__).parent / "presets"

Length = Annotated[float, Field(ge=SMALLEST, le=LARGEST, strict=True)]
Share = Annotated[float, Field(ge=0.001, le=1, strict=True)]
Offset = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Angle = Annotated[float, Field(ge=-360, le=360)]


def usual_waterplane(block_coefficient: float) -> float:
    """Schneekluth's waterplane coefficient for ordinary sections. It gives a box for a block coefficient of 1."""
    return (1 + 2 * block_coefficient) / 3


class Hull(NamedTuple):
    """The box that stands for a hull, and its resonance in roll, in m and s. They are what a response may vary."""

    length: float
    effective_breadth: float
    draught: float
    roll_period: float
    roll_damping: float


class ResponseSource(TableOptions):
    """A RAO `file` with what it leaves unsaid, or else a `model`."""

    model: Annotated[Literal["solved", "closed-form", "surface"], AnyCase] = "solved"
    file: RaoFile | None = None

    @model_validator(mode="before")
    @classmethod
    def _file_wins(cls, values: Any) -> Any:
        """Datasets and models of format version 1 name the closed form beside a table."""
        if isinstance(values, Mapping) and values.get("file") and values.get("model") == "closed-form":
            return {**values, "model": "solved"}
        return values


def _turned(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (0, 0, value)


class Mounting(Settings):
    """The sensor's place (x forward, y to port, z up) and its roll, pitch and yaw in degrees, or its yaw alone."""

    position: tuple[Offset, Offset, Offset] | None = None
    rotation: Annotated[tuple[Angle, Angle, Angle], BeforeValidator(_turned)] = (0, 0, 0)

    @property
    def offset(self) -> tuple[float, float, float]:
        return self.position or (0.0, 0.0, 0.0)

    @property
    def is_symmetric(self) -> bool:
        """Whether waves from port and from starboard give mirrored readings."""
        return not (self.offset[1] or self.rotation[0] % 180 or self.rotation[2] % 180)


class Vessel(Settings):
    """The keys of a vessel file. Without a table it needs `mass` or `block_coefficient`, and `gm` or `roll_period`.

    In m: `length`, `breadth`, `draught`, `gm`, `kg`, `roll_gyradius`, `pitch_gyradius`. `mass` is in kg, `roll_period`
    in s and `quadratic_roll_damping` in 1/rad. `waterplane_coefficient` and `roll_damping`, of critical, are shares.
    A catamaran has `hulls=2`, and the `hull_breadth` of each in m.
    The manual's page on vessels has `format_version`, `name`, `roll_model`, `moored`, and the
    tables `response`, `sensor`, `log` and `calibration`.
    """

    name: str = Field(min_length=1, max_length=200, coerce_numbers_to_str=True)
    length: Length | None = None
    breadth: Length | None = None
    draught: Length | None = None
    hulls: Literal[1, 2] = 1
    hull_breadth: Length | None = None
    mass: Annotated[float, Field(gt=0, le=1e10, strict=True)] | None = None
    block_coefficient: Share | None = None
    waterplane_coefficient: Share | None = None
    gm: Length | None = None
    roll_period: Annotated[float, Field(ge=0.1, le=120, strict=True)] | None = None
    roll_gyradius: Length | None = None
    pitch_gyradius: Length | None = None
    kg: Length | None = None
    roll_damping: Share | None = None
    quadratic_roll_damping: Annotated[float, Field(ge=0, le=100)] = 0.0
    roll_model: Annotated[Literal["oscillator", "jensen-2004"], AnyCase] = "oscillator"
    moored: bool = False
    response: ResponseSource = ResponseSource()
    sensor: Mounting = Mounting()
    log: LogConventions = LogConventions()
    # Only the fit uses it, so datasets and models do not keep it.
    calibration: Calibration | None = Field(None, exclude=True, repr=False)
    format_version: int = Field(FORMAT_VERSION, exclude=True, repr=False)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.roll_model != "oscillator" and (
            self.response.file or self.follows_surface or self.quadratic_roll_damping
        ):
            raise ValueError(f'roll_model "{self.roll_model}" goes with the closed form and linear damping only')
        if self.follows_surface and self.response.file:
            raise ValueError("give the response a file or a model, not both")
        if (self.hulls == 2) != (self.hull_breadth is not None):
            raise ValueError("a catamaran needs both hulls = 2 and hull_breadth, the breadth of one hull in metres")
        if self.hull_breadth and self.breadth and self.hull_breadth > _WIDEST_HULL * self.breadth:
            raise ValueError("hull_breadth leaves no water between the hulls. Give breadth over both hulls")
        if self.hull_breadth and self.is_closed_form:
            raise ValueError('the closed form has one hull. Set model = "solved", and leave roll_model out')
        if self.length and math.hypot(*self.sensor.offset[:2]) > self.length:
            raise ValueError("the sensor's position is off the vessel. Give it in metres")
        return self

    @model_validator(mode="after")
    def _can_float(self) -> Self:
        if self.lacks and not (self.follows_surface or self.response.file):
            raise ValueError(f"give {self.lacks}")
        if not (self.length and self.breadth and self.draught):
            return self
        if max(self.breadth, self.draught) > self.length:
            raise ValueError("breadth or draught is greater than length. Give all three in metres")
        if self.mass is not None:
            implied = self.mass / self._box_mass
            if not 0.05 <= implied <= 1:
                raise ValueError(
                    f"a mass of {self.mass:g} kg makes the block coefficient {implied:.3g}, outside 0.05 to 1. "
                    "Give the mass in kilograms, and the dimensions in metres"
                )
            if self.block_coefficient and abs(implied / self.block_coefficient - 1) > 0.1:
                raise ValueError(f"mass makes block_coefficient {implied:.3g}. Correct one, or leave one out")
        return self

    @property
    def lacks(self) -> str:
        """What a response from its dimensions would still need."""
        missing = [f"{key} (m)" for key in ("length", "breadth", "draught") if getattr(self, key) is None]
        missing += [] if self.mass or self.block_coefficient else ["mass (kg) or block_coefficient"]
        stability = self.gm or self.roll_period or self.hull_breadth or (self.kg and not self.is_closed_form)
        missing += [] if stability else ["gm (m) or roll_period (s)"]
        return "; ".join(missing)

    @property
    def fullness(self) -> float | None:
        """The block coefficient, if it is given or follows from the mass."""
        return self.block_coefficient or (self.mass / self._box_mass if self.mass and self._box_mass else None)

    @property
    def follows_surface(self) -> bool:
        return self.response.model == "surface"

    @property
    def is_closed_form(self) -> bool:
        return self.response.model == "closed-form" or self.roll_model == "jensen-2004"

    @property
    def _box_mass(self) -> float:
        breadth = 2 * self.hull_breadth if self.hull_breadth else self.breadth
        return WATER_DENSITY * (self.length or 0) * (breadth or 0) * (self.draught or 0)

    @property
    def displacement(self) -> float:
        """In kilograms."""
        return self.mass or (self.block_coefficient or 0) * self._box_mass

    @property
    def hull(self) -> Hull:
        if self.follows_surface:
            return Hull(0.0, 0.0, 0.0, 0.0, 0.0)
        assert self.length and self.breadth and self.draught and self.fullness
        roll_period = self.roll_period
        if roll_period is None:
            assert self.gm
            gyradius = self.roll_gyradius or ROLL_GYRADIUS_SHARE * self.breadth
            roll_period = math.tau * gyradius * math.sqrt((1 + _ADDED_ROLL_INERTIA) / (GRAVITY * self.gm))
        damping = self.roll_damping or ROLL_DAMPING
        return Hull(self.length, self.fullness * self.breadth, self.draught, roll_period, damping)


def _read(path: Path) -> dict[str, Any]:
    """The keys of a vessel file. In format version 1, the default response is the closed form."""
    version, values = read_toml(path)
    if version == 1 and isinstance(response := values.get("response", {}), dict):
        values["response"] = {"model": "closed-form"} | response
    return values | {"format_version": version}


@refuses_lists
def load_vessel(
    vessel: Vessel | PathLike, *, roll_damping: float | None = None, position: Sequence[float] | str | None = None
) -> Vessel:
    """A vessel, with its particulars checked.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        position, roll_damping: In place of the vessel's: m forward, to port and up; and a share of critical damping.
    """
    if not isinstance(vessel, Vessel):
        presets = {path.stem: path for path in sorted(_PRESETS.glob("*.toml"))}
        path = presets.get(str(vessel).lower(), Path(vessel))
        if not path.exists():
            raise InputError(
                f"{vessel}: no such vessel. Give a vessel file, a RAO file, or one of {', '.join(presets)}."
            )
        table = {"name": path.resolve().stem, "response": {"file": path}}
        is_toml = path.suffix.lower() == ".toml"
        vessel = Vessel.parse(_read(path), path, path.parent) if is_toml else Vessel.parse(table, path)
    if position is not None:
        place = listed(position) if isinstance(position, str) else list(position)
        if len(place) != 3:
            raise InputError(f'"{position}" is not a position. Give metres forward, to port and up, as in 12,0,3.')
        sensor = Mounting.parse({**dict(vessel.sensor), "position": place}, "The sensor")
        vessel = Vessel.parse({**dict(vessel), "sensor": sensor}, vessel.name)
    if roll_damping is None:
        return vessel
    if vessel.response.file and not vessel.response.file.name.lower().endswith(".nc"):
        raise InputError(f"{vessel.name}: its table holds motions, with their damping already. Drop `roll_damping`.")
    return Vessel.parse({**dict(vessel), "roll_damping": roll_damping}, vessel.name)
