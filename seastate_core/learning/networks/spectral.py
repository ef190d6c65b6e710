"""The toolbox's own network: residual perceptron blocks on cross-spectra."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.shape import Shape

_WIDTH, _BLOCKS = 192, 3


class Spectral(nn.Module):
    """Gives the targets' columns, and then the logarithm of each target's expected error."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.embed = nn.Linear(shape.inputs[0] + shape.context, _WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH))
            for _ in range(_BLOCKS)
        )
        self.head = nn.Linear(_WIDTH, shape.outputs + len(shape.targets))
        nn.init.zeros_(self.head.weight)

    def forward(self, spectra: Tensor, context: Tensor) -> Tensor:
        hidden = self.embed(torch.cat([spectra, context], dim=1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        output: Tensor = self.head(hidden)
        return output
