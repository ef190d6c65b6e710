"""A vessel's particulars, from a preset or a TOML file."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from seastate_core.errors import InputError
from seastate_core.outputs import PathLike
from seastate_core.settings import Settings
from seastate_kernels.constants import GRAVITY

WATER_DENSITY = 1025.0
# Added inertia in roll, as a share of the dry inertia, and a usual gyradius as a share of the breadth.
_ADDED_ROLL_INERTIA = 0.15
_GYRADIUS_SHARE = 0.35
_ROLL_DAMPING = 0.1
_PRESETS = Path(__file__).parent / "presets"

Positive = Annotated[float, Field(gt=0, strict=True)]
Length = Annotated[Positive, Field(le=600)]
Share = Annotated[Positive, Field(le=1)]


class Response(Settings):
    model: Literal["closed-form", "surface"] = "closed-form"


class Vessel(Settings):
    """Main dimensions in SI units. A hull needs `mass` or `block_coefficient`, and `gm` or `roll_period`."""

    name: str = Field(min_length=1, max_length=200, coerce_numbers_to_str=True)
    length: Length | None = None
    breadth: Length | None = None
    draught: Length | None = None
    mass: Positive | None = None
    block_coefficient: Share | None = None
    waterplane_coefficient: Share | None = None
    gm: Length | None = None
    roll_period: Annotated[Positive, Field(le=120)] | None = None
    roll_gyradius: Length | None = None
    pitch_gyradius: Length | None = None
    kg: Length | None = None
    roll_damping: Share | None = None
    moored: bool = False
    response: Response = Response()

    @model_validator(mode="after")
    def _can_float(self) -> Self:
        if self.follows_surface:
            return self
        if self.length is None or self.breadth is None or self.draught is None:
            missing = [key for key in ("length", "breadth", "draught") if getattr(self, key) is None]
            raise ValueError(f"give {' and '.join(missing)}, in metres")
        if self.mass is None and self.block_coefficient is None:
            raise ValueError("give mass (kg) or block_coefficient")
        if self.gm is None and self.roll_period is None:
            raise ValueError("give gm (m) or roll_period (s)")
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
    def follows_surface(self) -> bool:
        return self.response.model == "surface"

    @property
    def _box_mass(self) -> float:
        return WATER_DENSITY * (self.length or 0) * (self.breadth or 0) * (self.draught or 0)

    @property
    def displacement(self) -> float:
        """In kilograms."""
        return self.mass or (self.block_coefficient or 0) * self._box_mass

    @property
    def hull(self) -> tuple[float, float, float, float, float]:
        """Length, effective breadth, draught, roll period and roll damping, as the closed form takes them."""
        if self.follows_surface:
            return 0.0, 0.0, 0.0, 0.0, 0.0
        assert self.length and self.breadth and self.draught
        roll_period = self.roll_period
        if roll_period is None:
            assert self.gm
            gyradius = self.roll_gyradius or _GYRADIUS_SHARE * self.breadth
            roll_period = math.tau * gyradius * math.sqrt((1 + _ADDED_ROLL_INERTIA) / (GRAVITY * self.gm))
        effective_breadth = (self.block_coefficient or self.displacement / self._box_mass) * self.breadth
        return self.length, effective_breadth, self.draught, roll_period, self.roll_damping or _ROLL_DAMPING


def load_vessel(vessel: Vessel | PathLike) -> Vessel:
    """A vessel from a preset's name (`usv`, `buoy`) or a TOML file."""
    if isinstance(vessel, Vessel):
        return vessel
    presets = {path.stem: path for path in sorted(_PRESETS.glob("*.toml"))}
    path = presets.get(str(vessel).lower(), Path(vessel))
    if not path.is_file():
        raise InputError(f"{vessel}: no such vessel. Give a vessel file, or one of {', '.join(presets)}.")
    return Vessel.from_toml(path)
