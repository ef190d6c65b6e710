"""The Yu Kun paper's Res-CNN-SP: squeeze-and-excitation, and maximum, minimum and mean pooling."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.convolution import ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape


class ResCnnSp(nn.Module):
    """The paper's "pooling kernel" is taken as the pooled length, since a kernel of 1 would pool nothing."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks, self.parts = ConvolutionBlocks(shape, excite=True), shape.layers.pooling
        pooled, dense = 3 * self.parts * shape.layers.filters3, shape.layers.dense or 32
        self.head = nn.Sequential(nn.Linear(pooled, dense), nn.ReLU(), nn.Linear(dense, shape.outputs))

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        parts = self.blocks(with_context(series, context)).tensor_split(self.parts, dim=1)
        pooled = [pool(part, dim=1) for part in parts for pool in (torch.amax, torch.amin, torch.mean)]
        output: Tensor = self.head(torch.cat(pooled, dim=1))
        return output
