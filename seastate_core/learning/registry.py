"""Every network, with its input and how it trains. A new network is one file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from torch import nn

from seastate_core.learning.networks.mlp import Mlp
from seastate_core.learning.networks.mlstm import Mlstm
from seastate_core.learning.networks.rescnn import ResCnn
from seastate_core.learning.networks.rescnn_sp import ResCnnSp
from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.networks.spectral import Spectral


@dataclass(frozen=True)
class Recipe:
    """`epochs` is the most that are worth running, and `patience` how many may pass with no gain."""

    batch: int
    learning_rate: float
    epochs: int
    patience: int
    weight_decay: float = 0.0


@dataclass(frozen=True)
class Architecture:
    build: Callable[[Shape], nn.Module]
    features: Literal["peaks", "cross", "series"]
    recipe: Recipe
    has_attention: bool = False

    @property
    def scale_free(self) -> bool:
        """Whether it sees the motions only relative to their size, and gives Hs relative to that too."""
        return self.features == "cross"


_CONVOLUTION = Recipe(batch=64, learning_rate=2e-3, epochs=200, patience=30, weight_decay=0.01)

ARCHITECTURES = {
    "mlp": Architecture(Mlp, "peaks", Recipe(batch=128, learning_rate=4e-3, epochs=100, patience=40)),
    "rescnn": Architecture(ResCnn, "series", _CONVOLUTION, has_attention=True),
    "rescnn-sp": Architecture(ResCnnSp, "series", _CONVOLUTION, has_attention=True),
    "mlstm": Architecture(Mlstm, "series", _CONVOLUTION, has_attention=True),
    "spectral": Architecture(
        Spectral, "cross", Recipe(batch=256, learning_rate=2e-3, epochs=60, patience=30, weight_decay=0.1)
    ),
}
