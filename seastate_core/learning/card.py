"""Everything that a saved model knows, but its weights and its split."""

from collections.abc import Mapping

from pydantic import Field

from seastate_core.datasets.source import Source
from seastate_core.features.cross import Cross
from seastate_core.learning.familiarity import Familiarity
from seastate_core.learning.inputs import AnyFeatures, Encoding
from seastate_core.learning.networks.shape import Attention, Layers, Shape
from seastate_core.learning.recipe import Recipe
from seastate_core.learning.targets import Targets
from seastate_core.quantities import Motion
from seastate_core.settings import Settings
from seastate_kernels.jit import Array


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
    """`dataset` is a path from the model's folder. `ranges` are the labels' in training, over that many `records`."""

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
    records: int
    fresh: bool
    folds: int | None
    history: History
    interval_factors: dict[str, float] = Field(default_factory=dict)

    def encode(self, features: Mapping[str, Array]) -> Array:
        return self.encoding.apply(self.features, self.motions, features)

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
