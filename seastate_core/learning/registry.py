"""Every network, with its input and how it trains. A new network is one file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from torch import nn

from seastate_core.errors import InputError, require_one_of
from seastate_core.learning.networks.mlp import Mlp
from seastate_core.learning.networks.mlstm import Mlstm
from seastate_core.learning.networks.rescnn import ResCnn
from seastate_core.learning.networks.rescnn_sp import ResCnnSp
from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.networks.spectral import Spectral
from seastate_core.learning.recipe import Recipe


@dataclass(frozen=True)
class Architecture:
    """`paper` gives its paper's recipe for a number of motions and a target.

    A network that `stacks` takes tensors with a further first axis, so that several train as one.
    """

    build: Callable[[Shape], nn.Module]
    features: Literal["peaks", "cross", "series"]
    recipe: Recipe
    paper: Callable[[int, str], Recipe] | None = None
    stacks: bool = False

    @property
    def scale_free(self) -> bool:
        """Whether it sees the motions only relative to their size, and gives Hs relative to that too."""
        return self.features == "cross"

    @property
    def convolutional(self) -> bool:
        return self.features == "series"


def _usv_paper(motions: int, target: str) -> Recipe:
    """Tables 8 and 9."""
    batch = 16 if (motions == 1) == (target == "wave_heading") else 32
    return Recipe(batch=batch, learning_rate=1e-3, epochs=100, patience=100, decay=1)


def _yukun_paper(_motions: int, _target: str) -> Recipe:
    """Section 3.2."""
    return Recipe(batch=300, learning_rate=5e-4, epochs=200, patience=15, decay=0.995, scaling="maxabs")


_PERCEPTRON = Recipe(batch=128, learning_rate=4e-3, epochs=100, patience=40)
_CONVOLUTION = Recipe(batch=64, learning_rate=2e-3, epochs=200, patience=30, weight_decay=0.01)
_SPECTRAL = Recipe(batch=256, learning_rate=4e-3, epochs=60, patience=60, weight_decay=0.1)

ARCHITECTURES = {
    "mlp": Architecture(Mlp, "peaks", _PERCEPTRON, _usv_paper, stacks=True),
    "rescnn": Architecture(ResCnn, "series", _CONVOLUTION, _yukun_paper),
    "rescnn-sp": Architecture(ResCnnSp, "series", _CONVOLUTION, _yukun_paper),
    "mlstm": Architecture(Mlstm, "series", _CONVOLUTION, _yukun_paper),
    "spectral": Architecture(Spectral, "cross", _SPECTRAL),
}
_BUILT_IN = tuple(ARCHITECTURES)


def register_network(name: str, build: Callable[[Shape], nn.Module], *, like: str) -> None:
    """Let `train(arch=name)` train a network of one's own. That lasts for this process, as a model holds no code.

    Args:
        name, build, like: Its name; what makes it from a `Shape`; and the network whose input and recipes it gets.
    """
    require_one_of("a network", like, _BUILT_IN)
    if name in _BUILT_IN:
        raise InputError(f'"{name}" is one of seastate\'s networks. Choose another name.')
    ARCHITECTURES[name] = replace(ARCHITECTURES[like], build=build, stacks=False)
