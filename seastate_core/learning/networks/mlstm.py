"""The Yu Kun paper's MLSTM-Res-CNN: an LSTM beside the convolution blocks."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.convolution import SAMPLES_A_STEP, ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape


class Mlstm(nn.Module):
    """The LSTM takes several samples a step, so that it runs at the pace of the residual block."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks = ConvolutionBlocks(shape)
        self.lstm = nn.LSTM((shape.inputs[0] + shape.context) * SAMPLES_A_STEP, shape.layers.lstm, batch_first=True)
        self.head = nn.Linear(shape.layers.filters3 + shape.layers.lstm, shape.outputs)

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        series = with_context(series, context)
        _, (last, _) = self.lstm(series.reshape(series.shape[0], -1, self.lstm.input_size))
        output: Tensor = self.head(torch.cat([self.blocks(series).mean(dim=1), last[0]], dim=1))
        return output
