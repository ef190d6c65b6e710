"""What logs taught of a vessel beside its table of responses: the `[calibration]` table of its file."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from seastate_core.settings import Settings

Deviations = tuple[Annotated[float, Field(ge=0, le=100)], ...]


def _pairs(given: Any) -> Any:
    return tuple(given.items()) if isinstance(given, Mapping) else given


class Calibration(Settings):
    """From so many `hours` of logs. The sensor's heave leads by `heave_lead`, in rad/s, over the frequency.

    `deviations` are those that remain in each named block of the fit's parameters. `shared_error` is the one that all
    motions share in waves as long as the hull, which no log can show.
    """

    hours: float = Field(ge=0)
    heave_lead: float = Field(0.0, ge=-2, le=2)
    shared_error: float = Field(0.0, ge=0, le=1)
    deviations: Annotated[tuple[tuple[str, Deviations], ...], BeforeValidator(_pairs)] = ()
