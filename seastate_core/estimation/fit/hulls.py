"""The responses that a vessel may have."""

from contextlib import suppress
from functools import cached_property

from seastate_core.errors import InputError
from seastate_core.estimation.fit.bands import Bands
from seastate_core.vessels.responses.base import Response, Uncertainty
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved, solved_for
from seastate_core.vessels.vessel import Vessel


def follows(response: Response, bands: Bands) -> bool:
    """Whether the hull is small beside most of these waves."""
    return response.follows(bands.mean_frequency)


def is_stand_in(response: Response, bands: Bands) -> bool:
    """Whether the vessel is known only by its main dimensions, in waves where its own lines would matter."""
    return isinstance(response, Solved) and not follows(response, bands)


class Box(ClosedForm):
    """A hull that obeys the closed form, as a simulated one does."""

    uncertainty = Uncertainty(hull=(0, 0, 0, 0.03, 0.3), error=0.15)


class Hulls:
    """`own` is the vessel's response. A real hull is not the closed form's box, so a solved one is tried too."""

    def __init__(self, vessel: Vessel) -> None:
        self.own = response_of(vessel)
        self._is_box = isinstance(self.own, ClosedForm) and not vessel.follows_surface
        if isinstance(self.own, ClosedForm) and self.own.is_too_wide:
            self.own, self._is_box = solved_for(vessel), False
        # Whether the motions at the sensor are the same in waves from ahead and from astern.
        self.is_even = not (vessel.response.file or any(vessel.sensor.offset[:2]))

    @cached_property
    def _rivals(self) -> list[Response]:
        box = Box(self.own.vessel)
        # The closed form takes some particulars that no hull can have.
        with suppress(InputError):
            return [solved_for(self.own.vessel), box]
        return [box]

    def check(self, depth: float | None) -> None:
        self.own.check(speeds=(self.own.speeds[0],) * 2, depth=depth, motions=())

    def candidates(self, bands: Bands) -> list[Response]:
        """The likeliest first."""
        return self._rivals if self._is_box and not follows(self.own, bands) else [self.own]
