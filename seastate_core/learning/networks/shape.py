"""What a network is built from."""

from dataclasses import dataclass
from typing import Literal, get_args

Attention = Literal["none", "ca", "resca"]
ATTENTIONS: tuple[Attention, ...] = get_args(Attention)


@dataclass(frozen=True)
class Shape:
    """A network maps inputs (batch, *`inputs`) and a context (batch, `context`) to the targets' columns.

    `targets` gives the number of columns of each. A network that knows its errors adds one more a target.
    """

    inputs: tuple[int, ...]
    context: int
    targets: dict[str, int]
    attention: Attention = "none"

    @property
    def outputs(self) -> int:
        return sum(self.targets.values())
