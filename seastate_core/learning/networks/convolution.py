"""The three convolution blocks that the Yu Kun paper's networks share."""

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.attention import CrossAttention
from seastate_core.learning.networks.shape import Shape

CHANNELS = 64
_WIDE, _MIDDLE = 256, 128


def _module(inputs: int, filters: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv1d(inputs, filters, 3, stride=stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm1d(filters), nn.ReLU(inplace=True))


class _SqueezeExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = channels // 16
        self.gate = nn.Sequential(nn.Linear(channels, squeezed), nn.ReLU(), nn.Linear(squeezed, channels), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        gate: Tensor = self.gate(features.mean(dim=2))
        return features * gate[..., None]


def with_context(series: Tensor, context: Tensor) -> Tensor:
    """The series, and the context as further channels that do not vary."""
    return torch.cat([series, context[..., None].expand(-1, -1, series.shape[2])], dim=1)


class ConvolutionBlocks(nn.Module):
    """From (batch, channel, step) to (batch, `CHANNELS`, fewer steps).

    The paper gives no strides or pooled lengths. The first block has two strides of 2 and its pooling halves
    the length again. With `excite`, squeeze-and-excitation takes the place of that pooling.
    """

    def __init__(self, shape: Shape, *, excite: bool = False) -> None:
        super().__init__()
        motions, samples = shape.inputs
        steps = samples // (4 if excite else 8)
        self.first = nn.Sequential(
            _module(motions + shape.context, _WIDE, stride=2),
            _module(_WIDE, _MIDDLE, stride=2),
            _SqueezeExcitation(_MIDDLE) if excite else nn.AvgPool1d(2),
        )
        self.residual = nn.Sequential(*(_module(_MIDDLE, _MIDDLE) for _ in range(3)))
        self.attention = None
        if shape.attention != "none":
            self.attention = CrossAttention(_MIDDLE, steps, residual=shape.attention == "resca")
        self.third = nn.Sequential(_module(_MIDDLE, CHANNELS), *([_SqueezeExcitation(CHANNELS)] if excite else []))

    def forward(self, series: Tensor) -> Tensor:
        x = self.first(series)
        y = x + self.residual(x)
        output: Tensor = self.third(y if self.attention is None else self.attention(x, y))
        return output
