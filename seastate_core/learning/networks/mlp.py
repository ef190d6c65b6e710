"""The USV paper's branch-and-trunk perceptrons, one a target.

Every tensor may have a further first axis, along which several networks of one shape are trained together.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.shape import Shape

_BRANCH = 16
# Tables 8 and 9: the trunk for one, two and three motions.
_HEIGHT_OR_PERIOD, _HEADING = ((16, 8), (16, 8, 8), (32, 32, 16)), ((32, 16), (32, 32, 16), (32, 32, 16))


def ordinates_for(target: str) -> int:
    """How many of a spectrum's highest ordinates a target's network takes."""
    return 80 if target == "wave_heading" else 30


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, outputs)))
        self.bias = nn.Parameter(torch.zeros(1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        return (torch.baddbmm if values.ndim == 3 else torch.addmm)(self.bias, values, self.weight)


class _BranchAndTrunk(nn.Module):
    def __init__(self, shape: Shape, target: str) -> None:
        super().__init__()
        motions, columns = shape.inputs
        trunks = _HEADING if target == "wave_heading" else _HEIGHT_OR_PERIOD
        self.columns = min(2 * ordinates_for(target), columns - 1)
        self.branches = nn.ModuleList(Dense(self.columns, _BRANCH) for _ in range(motions))
        widths = (motions * (_BRANCH + 1) + shape.context, *trunks[motions - 1])
        self.trunk = nn.ModuleList(Dense(*pair) for pair in pairwise(widths))
        self.head = Dense(widths[-1], shape.targets[target])

    def forward(self, peaks: Tensor, context: Tensor) -> Tensor:
        spectra = peaks[..., : self.columns].unbind(-2)
        branches = [branch(each).relu_() for branch, each in zip(self.branches, spectra, strict=True)]
        hidden = torch.cat([*branches, peaks[..., -1], context], dim=-1)
        for layer in self.trunk:
            hidden = layer(hidden).relu_()
        output: Tensor = self.head(hidden)
        return output


class Mlp(nn.Module):
    """Takes (batch, motion, column): pairs of ordinate and frequency from the highest down, and then m0."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.networks = nn.ModuleList(_BranchAndTrunk(shape, target) for target in shape.targets)

    def forward(self, peaks: Tensor, context: Tensor) -> Tensor:
        outputs = [network(peaks, context) for network in self.networks]
        return torch.cat(outputs, dim=-1) if len(outputs) > 1 else outputs[0]
