"""The kinds of feature that datasets and models store, and what their settings must keep to in a file."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from seastate_core.errors import require_one_of
from seastate_core.features.base import Coordinate, Features, Variable
from seastate_core.features.cross import Cross
from seastate_core.features.peaks import Peaks
from seastate_core.features.series import Series
from seastate_core.quantities import MOTIONS
from seastate_core.waves.sea import MAX_SAMPLES, Sea

KINDS = {"peaks": Peaks.for_sea, "cross": Cross.for_sea}


class FeatureSet:
    """Several kinds of feature, and the arrays that store them."""

    def __init__(self, kinds: Sequence[str], sea: Sea) -> None:
        for kind in kinds:
            require_one_of("a kind of feature", kind, KINDS)
        self.kinds = [KINDS[kind](sea) for kind in kinds]
        self.settings = {kind: each.model_dump(mode="json") for kind, each in zip(kinds, self.kinds, strict=True)}
        self.variables: dict[str, Variable] = {}
        self.coordinates = {"motion": Coordinate(MOTIONS, "1", "motion")} if kinds else {}
        for each in self.kinds:
            self.variables |= each.variables()
            self.coordinates |= each.coordinates()


def _computable(features: Features) -> Features:
    """The kernels do not check their indices."""
    match features:
        case Cross(top=top, knee=knee, bands=bands, taper=taper):
            fits = 1e-3 <= min(top, knee) <= max(top, knee) <= 1e4 and 8 <= bands <= 1024 and 1e-3 <= taper <= 1
        case Peaks(rate=rate, segments=segments, ordinates=ordinates):
            fits = 1e-3 <= rate <= 1000 and len(segments) == 3 and 1 <= ordinates <= 1024
            fits &= all(max(2 * ordinates, step) <= length <= min(16 * step, MAX_SAMPLES) for length, step in segments)
        case Series(rate=rate, length=length):
            fits = 1e-5 <= rate <= 1000 and 1 <= length <= MAX_SAMPLES
    if not fits:
        raise ValueError("has settings that seastate does not write")
    return features


StoredCross = Annotated[Cross, AfterValidator(_computable)]
StoredPeaks = Annotated[Peaks, AfterValidator(_computable)]
StoredSeries = Annotated[Series, AfterValidator(_computable)]
