"""The Yu Kun paper's Res-CNN."""

from torch import Tensor, nn

from seastate_core.learning.networks.convolution import ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape


class ResCnn(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks, dense = ConvolutionBlocks(shape), shape.layers.dense or 64
        self.head = nn.Sequential(nn.Linear(shape.layers.filters3, dense), nn.ReLU(), nn.Linear(dense, shape.outputs))

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        output: Tensor = self.head(self.blocks(with_context(series, context)).mean(dim=1))
        return output
