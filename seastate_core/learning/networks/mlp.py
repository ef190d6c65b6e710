"""The USV paper's branch-and-trunk perceptrons, one a target."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.shape import Shape

_BRANCH = 16
# Tables 8 and 9: the ordinates that a branch takes, and the trunk for one, two and three motions.
_HEIGHT_OR_PERIOD = (30, ((16, 8), (16, 8, 8), (32, 32, 16)))
_HEADING = (80, ((32, 16), (32, 32, 16), (32, 32, 16)))


class _BranchAndTrunk(nn.Module):
    def __init__(self, shape: Shape, target: str) -> None:
        super().__init__()
        motions, columns = shape.inputs
        ordinates, trunks = _HEADING if target == "wave_heading" else _HEIGHT_OR_PERIOD
        self.columns = min(2 * ordinates, columns - 1)
        self.branches = nn.ModuleList(nn.Linear(self.columns, _BRANCH) for _ in range(motions))
        widths = (motions * (_BRANCH + 1) + shape.context, *trunks[motions - 1])
        hidden = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
        self.trunk = nn.Sequential(*hidden, nn.Linear(widths[-1], shape.targets[target]))

    def forward(self, peaks: Tensor, context: Tensor) -> Tensor:
        branches = [branch(peaks[:, m, : self.columns]).relu() for m, branch in enumerate(self.branches)]
        output: Tensor = self.trunk(torch.cat([*branches, peaks[:, :, -1], context], dim=1))
        return output


class Mlp(nn.Module):
    """Takes (batch, motion, column): pairs of ordinate and frequency from the highest down, and then m0."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.networks = nn.ModuleList(_BranchAndTrunk(shape, target) for target in shape.targets)

    def forward(self, peaks: Tensor, context: Tensor) -> Tensor:
        return torch.cat([network(peaks, context) for network in self.networks], dim=1)
