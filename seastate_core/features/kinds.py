"""The kinds of feature that a dataset can store."""

from collections.abc import Sequence

from seastate_core.errors import require_one_of
from seastate_core.features.base import Coordinate, Variable
from seastate_core.features.cross import Cross
from seastate_core.features.peaks import Peaks
from seastate_core.quantities import MOTIONS
from seastate_core.waves.sea import Sea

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
