"""The kinds of feature that a dataset can store."""

from collections.abc import Iterable, Sequence

import numpy as np

from seastate_core.errors import require_one_of
from seastate_core.features.base import Coordinate, Motions, Variable
from seastate_core.features.cross import Cross
from seastate_core.features.peaks import Peaks
from seastate_core.quantities import MOTIONS
from seastate_core.waves.sea import Sea
from seastate_kernels.jit import Array

KINDS = {"peaks": Peaks.for_sea, "cross": Cross.for_sea}


class FeatureSet:
    """Several kinds of feature, computed in one pass over the records."""

    def __init__(self, kinds: Sequence[str], sea: Sea) -> None:
        for kind in kinds:
            require_one_of("a kind of feature", kind, KINDS)
        self._kinds = [KINDS[kind](sea) for kind in kinds]
        self.settings = {kind: each.model_dump(mode="json") for kind, each in zip(kinds, self._kinds, strict=True)}
        self.variables: dict[str, Variable] = {}
        self.coordinates = {"motion": Coordinate(MOTIONS, "1", "motion")} if kinds else {}
        for each in self._kinds:
            self.variables |= each.variables()
            self.coordinates |= each.coordinates()

    def compute(self, groups: Iterable[Motions]) -> dict[str, Array]:
        pieces: dict[str, list[Array]] = {name: [] for name in self.variables}
        for motions in groups:
            for each in self._kinds:
                for name, values in each.compute(motions).items():
                    pieces[name].append(values)
        return {name: np.concatenate(values) for name, values in pieces.items()}
