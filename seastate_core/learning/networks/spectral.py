"""The toolbox's own network: residual perceptron blocks on cross-spectra."""

import math

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.shape import Shape

_WIDTH, _BLOCKS = 192, 3
_COSINES = 32
# With this many training records, cosines beyond the fourth are damped. More records let finer detail through.
_RECORDS_FOR_FOUR = 4800


def _smooth_basis(bands: int, records: int) -> Tensor:
    """Cosines over the bands, on (band, cosine). Damping the quick ones keeps a network from memorising noise."""
    order, corner = torch.arange(min(_COSINES, bands)), 4 * math.sqrt(records / _RECORDS_FOR_FOUR)
    cosines = torch.cos(math.pi * (torch.arange(bands)[:, None] + 0.5) * order / bands)
    return math.sqrt(2 / bands) * cosines / (1 + (order / corner) ** 2)


class Spectral(nn.Module):
    """Gives the targets' columns, and then the logarithm of each target's expected error."""

    basis: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.register_buffer("basis", _smooth_basis(shape.bands, shape.records))
        rows, others = divmod(shape.inputs[0], shape.bands)
        self.banded = rows * shape.bands
        self.embed = nn.Linear(rows * self.basis.shape[1] + others + shape.context, _WIDTH)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH))
            for _ in range(_BLOCKS)
        )
        self.head = nn.Linear(_WIDTH, shape.outputs + len(shape.targets))
        nn.init.zeros_(self.head.weight)

    def forward(self, spectra: Tensor, context: Tensor) -> Tensor:
        smooth = spectra[:, : self.banded].unflatten(1, (-1, len(self.basis))) @ self.basis
        hidden = self.embed(torch.cat([smooth.flatten(1), spectra[:, self.banded :], context], dim=1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        output: Tensor = self.head(hidden)
        return output
