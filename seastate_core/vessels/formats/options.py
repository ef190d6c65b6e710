"""What a RAO file may leave unsaid."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from seastate_core.quantities import SMALLEST
from seastate_core.settings import AnyCase, Settings
from seastate_core.storage.reading import MEGABYTE

MOST_BYTES = 200 * MEGABYTE
_HERTZ = BeforeValidator(lambda value: "Hz" if value == "hz" else value)
Positive = Annotated[float, Field(gt=0)]
AngleUnit = Annotated[Literal["deg", "rad"], AnyCase]
Axes = Literal["forward-port-up", "forward-starboard-down", "aft-starboard-up", "aft-port-down"]
BeamSeas = Literal["from starboard", "towards port", "from port", "towards starboard"]


class TableOptions(Settings):
    """Each option that is set takes the place of what the file or its format says."""

    # "s" is the wave's period.
    frequency_unit: Annotated[Literal["rad/s", "Hz", "s"], _HERTZ, AnyCase] | None = None
    speed_unit: Annotated[Literal["m/s", "kn", "km/h"], AnyCase] | None = None
    heading_unit: AngleUnit | None = None
    # The seas at headings of 0° and 90°. "Towards" or "from" alone leaves the sense of rotation open.
    heading_zero: Annotated[Literal["following", "head"], AnyCase] | None = None
    heading_90: Annotated[BeamSeas, AnyCase] | None = None
    # "slope" is rotation over the deep-water wave slope, both in the same unit.
    rotation_unit: Annotated[Literal["rad/m", "deg/m", "slope"], AnyCase] | None = None
    phase_unit: AngleUnit | None = None
    # What a positive phase or imaginary part is: "lead" goes with exp(+iωt), "lag" with exp(−iωt).
    phase_convention: Annotated[Literal["lead", "lag"], AnyCase] | None = None
    # Where x, y and z point, with right-handed rotations. The keys below override it for one motion.
    axes: Annotated[Axes, AnyCase] | None = None
    surge_positive: Annotated[Literal["forward", "aft"], AnyCase] | None = None
    sway_positive: Annotated[Literal["port", "starboard"], AnyCase] | None = None
    heave_positive: Annotated[Literal["up", "down"], AnyCase] | None = None
    roll_positive: Annotated[Literal["starboard down", "starboard up"], AnyCase] | None = None
    pitch_positive: Annotated[Literal["bow down", "bow up"], AnyCase] | None = None
    yaw_positive: Annotated[Literal["bow to port", "bow to starboard"], AnyCase] | None = None
    fore_aft_symmetry: bool | None = None
    # Of the water that the responses were computed for, in metres.
    depth: Annotated[float, Field(ge=SMALLEST)] | None = None
    long_wave_check: bool | None = None
    # WAMIT's length scale. It is in metres, unless the run's gravity shows another unit.
    ulen: Positive | None = None
    gravity: Positive | None = None
    # Which one to read, where a file holds several: by name in OrcaFlex, by number in AQWA and WAMIT.
    vessel_type: str | None = Field(default=None, coerce_numbers_to_str=True)
    draught_name: str | None = Field(default=None, coerce_numbers_to_str=True)
    structure: Annotated[int, Field(ge=1, le=1000)] | None = None

    def overridden_by(self, options: "TableOptions") -> Self:
        given = {key: value for key in TableOptions.model_fields if (value := getattr(options, key)) is not None}
        if options.axes:
            given = {key: None for key in TableOptions.model_fields if key.endswith("_positive")} | given
        return self.model_copy(update=given)
