"""The Yu Kun paper's Res-CNN."""

from torch import Tensor, nn

from seastate_core.learning.networks.convolution import CHANNELS, ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape


class ResCnn(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks = ConvolutionBlocks(shape)
        self.head = nn.Sequential(nn.Linear(CHANNELS, 64), nn.ReLU(), nn.Linear(64, shape.outputs))

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        output: Tensor = self.head(self.blocks(with_context(series, context)).mean(dim=2))
        return output
