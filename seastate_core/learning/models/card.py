"""Everything that a saved model knows, but its weights and its split."""

from collections.abc import Callable, Mapping
from pathlib import PureWindowsPath

import numpy as np
from pydantic import Field

from seastate_core.datasets.source import MAX_RECORDS, Source
from seastate_core.features.cross import Cross
from seastate_core.features.series import Series
from seastate_core.learning.models.encoding import CONTEXT, AnyFeatures, Encoding, Targets
from seastate_core.learning.models.familiarity import MEASURES, Familiarity
from seastate_core.learning.networks.shape import Attention, Layers, Shape
from seastate_core.learning.recipe import MOST_FOLDS, Recipe
from seastate_core.quantities import MOTIONS, TARGETS, Motion
from seastate_core.settings import Settings
from seastate_kernels.jit import Array

# A record's role in a model's split.
TRAINING, VALIDATION, TEST = range(3)


class Epoch(Settings):
    """Scaled mean squared errors, averaged over the targets."""

    training: float
    validation: float


class History(Settings):
    """How far a training has come. `best` is the score of the weights that it keeps, from `best_epoch`."""

    seed: int
    hardware: str = ""
    planned: int = 0
    seconds: float = 0.0
    epochs: tuple[Epoch, ...] = ()
    best: float | None = None
    best_epoch: int = 0
    ended: bool = False


class Card(Settings):
    """`dataset` is a path from the model's folder. `ranges` are the labels' in training, over that many `records`.

    `digests` holds the SHA-256 of each of the model's other files.
    """

    architecture: str
    attention: Attention
    layers: Layers | None
    motions: tuple[Motion, ...]
    features: AnyFeatures = Field(discriminator="kind")
    encoding: Encoding
    input_shape: tuple[int, ...]
    context: tuple[str, ...]
    targets: Targets
    source: Source
    dataset: str
    ranges: dict[str, tuple[float, float]]
    familiarity: Familiarity
    recipe: Recipe
    records: int = Field(ge=1, le=MAX_RECORDS)
    fresh: bool
    folds: int | None = Field(ge=2, le=MOST_FOLDS)
    history: History
    interval_factors: dict[str, float] = Field(default_factory=dict)
    digests: dict[str, str] = Field(default_factory=dict)

    def encode(self, features: Mapping[str, Array]) -> Array:
        return self.encoding.apply(self.features, self.motions, features)

    @property
    def encoded_shape(self) -> tuple[int, ...]:
        """The `input_shape` that follows from the features."""
        if isinstance(self.features, Series):
            return len(self.motions), self.features.length
        blank = {name: np.zeros((1, *each.sizes.values())) for name, each in self.features.variables().items()}
        with np.errstate(all="ignore"):
            *rows, columns = self.encode(blank).shape[1:]
        return *rows, columns - self.targets.relative

    def misfit(self) -> str | None:
        """The first entry of a finished card that does not go with the others."""
        names, familiar, factors = self.targets.names, self.familiarity, self.interval_factors
        series = isinstance(self.features, Series)
        fits: dict[str, Callable[[], object]] = {
            "motions": lambda: self.motions and self.motions == tuple(each for each in MOTIONS if each in self.motions),
            "targets": lambda: 0 < len(names) == len(set(names)),
            "features": lambda: (
                self.targets.relative == isinstance(self.features, Cross)
                and getattr(self.features, "rate", 0) <= self.source.sea.rate
            ),
            "layers": lambda: (self.layers and self.input_shape[-1:] <= (self.layers.samples,)) or not series,
            "input_shape": lambda: self.input_shape == self.encoded_shape,
            "context": lambda: self.context == tuple(name for name in CONTEXT if name in self.context),
            "ranges": lambda: set(self.ranges) == {*TARGETS, *CONTEXT} and all(a <= b for a, b in self.ranges.values()),
            "familiarity": lambda: (
                (familiar.motions, len(familiar.phases)) == (self.motions, familiar.cross.bands)
                and set(MEASURES) - {"size"} <= set(familiar.ranges) <= set(MEASURES)
            ),
            "interval_factors": lambda: set(factors) == set(names) and min(factors.values()) >= 0,
            "history": lambda: 0 < self.history.best_epoch <= len(self.history.epochs),
            # Windows would take //host/share to that host.
            "dataset": lambda: not PureWindowsPath(self.dataset).anchor,
        }
        return next((name for name, fit in fits.items() if not fit()), None)

    @property
    def shape(self) -> Shape:
        bands = self.features.bands if isinstance(self.features, Cross) else 0
        records = self.records * (self.recipe.epochs if self.fresh else 1)
        layers = self.layers or Layers()
        return Shape(self.input_shape, len(self.context), self.targets.widths, self.attention, layers, bands, records)

    @property
    def fresh_records(self) -> int:
        """How many records training saw beyond the end of its dataset."""
        return self.fresh * self.records * len(self.history.epochs)

    @property
    def title(self) -> str:
        return self.architecture + ("" if self.attention == "none" else f"-{self.attention}")
