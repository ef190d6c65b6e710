"""The Yu Kun paper's Res-CNN-SP: squeeze-and-excitation, and maximum, minimum and mean pooling."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.convolution import CHANNELS, ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape


class ResCnnSp(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks = ConvolutionBlocks(shape, excite=True)
        self.head = nn.Sequential(nn.Linear(3 * CHANNELS, 32), nn.ReLU(), nn.Linear(32, shape.outputs))

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        features = self.blocks(with_context(series, context))
        pooled = [features.amax(dim=2), features.amin(dim=2), features.mean(dim=2)]
        output: Tensor = self.head(torch.cat(pooled, dim=1))
        return output
