"""The Yu Kun paper's MLSTM-Res-CNN: an LSTM beside the convolution blocks."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.convolution import CHANNELS, ConvolutionBlocks, with_context
from seastate_core.learning.networks.shape import Shape

_HIDDEN = 128
# The LSTM takes this many samples a step, so it runs at the pace of the residual block.
_SAMPLES_A_STEP = 8


class Mlstm(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.blocks = ConvolutionBlocks(shape)
        self.lstm = nn.LSTM((shape.inputs[0] + shape.context) * _SAMPLES_A_STEP, _HIDDEN, batch_first=True)
        self.head = nn.Linear(CHANNELS + _HIDDEN, shape.outputs)

    def forward(self, series: Tensor, context: Tensor) -> Tensor:
        series = with_context(series, context)
        _, (last, _) = self.lstm(series.mT.reshape(len(series), -1, self.lstm.input_size))
        output: Tensor = self.head(torch.cat([self.blocks(series).mean(dim=2), last[0]], dim=1))
        return output
