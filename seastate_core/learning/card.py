"""Everything that a saved model knows, but its weights and its split."""

from pydantic import Field

from seastate_core.datasets.source import Source
from seastate_core.learning.familiarity import Familiarity
from seastate_core.learning.inputs import AnyFeatures
from seastate_core.learning.networks.shape import Attention
from seastate_core.learning.targets import Targets
from seastate_core.quantities import Motion
from seastate_core.settings import Settings


class Epoch(Settings):
    """Scaled mean squared errors, averaged over the targets."""

    training: float
    validation: float


class History(Settings):
    """How far a training has come. `best` is the score of the weights that it keeps, from `best_epoch`."""

    seed: int
    planned: int = 0
    seconds: float = 0.0
    epochs: tuple[Epoch, ...] = ()
    best: float | None = None
    best_epoch: int = 0


class Card(Settings):
    """`dataset` is a path from the model's folder. `ranges` are the labels' in training."""

    architecture: str
    attention: Attention
    motions: tuple[Motion, ...]
    features: AnyFeatures = Field(discriminator="kind")
    input_shape: tuple[int, ...]
    context: tuple[str, ...]
    targets: Targets
    source: Source
    dataset: str
    ranges: dict[str, tuple[float, float]]
    familiarity: Familiarity
    history: History
    interval_factors: dict[str, float] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.architecture + ("" if self.attention == "none" else f"-{self.attention}")
