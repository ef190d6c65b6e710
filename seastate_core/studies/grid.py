"""The Yu Kun paper's grid search over its Table 2."""

import random
from itertools import product
from typing import Any

# The first value of each is the one that the paper settled on, in its Table 3.
_SHARED = {
    "learning_rate": (5e-4, 1e-3, 1e-4),
    "filters1": (128, 64, 32),
    "kernel1": (3, 1),
    "filters2": (128, 64, 32),
    "kernel2": (3, 1),
    "filters3": (64, 32),
    "kernel3": (3, 1),
}
_OWN: dict[str, dict[str, Any]] = {
    "rescnn": {"dense": (64, 32, 16)},
    "rescnn-sp": {"dense": (32, 64, 16), "pooling": (1, 3)},
    "mlstm": {"lstm": (128, 64, 32)},
}


def points(architecture: str, budget: int, seed: int) -> list[dict[str, Any]]:
    """The paper's own point and then others, drawn without repeats, until the `budget` or the grid is spent."""
    axes: dict[str, Any] = _SHARED | _OWN[architecture]
    first, *others = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    random.Random(seed).shuffle(others)
    return [first, *others][: max(budget, 1)]
