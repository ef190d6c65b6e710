"""The three convolution blocks that the Yu Kun paper's networks share.

Features are (batch, step, channel). With channels last, a convolution is one matrix product and nothing is transposed.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seastate_core.learning.devices import mixed_precision
from seastate_core.learning.networks.attention import CrossAttention
from seastate_core.learning.networks.normalisation import BatchNorm
from seastate_core.learning.networks.shape import Shape

# The paper gives no strides or pooled lengths. The first block has two strides of 3, and its pooling halves that.
_STRIDE, _POOL = 3, 2
SAMPLES_A_STEP = _STRIDE**2 * _POOL


class ConvolutionModule(nn.Module):
    """Convolution, batch normalisation and ReLU. With a stride, the kernel is no longer than it."""

    def __init__(self, inputs: int, filters: int, kernel: int, stride: int = 1) -> None:
        super().__init__()
        self.kernel, self.stride = kernel, stride
        self.filters, self.norm = nn.Linear(kernel * inputs, filters, bias=False), BatchNorm(filters)

    def forward(self, features: Tensor) -> Tensor:
        if self.stride > 1 or self.kernel == 1:
            filtered = self.filters(features.unflatten(1, (-1, self.stride))[:, :, : self.kernel].flatten(2))
        else:
            weight = self.filters.weight.unflatten(1, (1, self.kernel, -1)).permute(0, 3, 1, 2)
            image = features.unsqueeze(1).permute(0, 3, 1, 2)
            filtered = functional.conv2d(image, weight, padding=(0, self.kernel // 2)).permute(0, 2, 3, 1)
        normal: Tensor = self.norm(filtered.reshape(-1, filtered.shape[-1]))
        return normal.relu_().view(features.shape[0], -1, normal.shape[1])


class _SqueezeExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = max(channels // 16, 4)
        self.gate = nn.Sequential(nn.Linear(channels, squeezed), nn.ReLU(), nn.Linear(squeezed, channels), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        gate: Tensor = self.gate(features.mean(dim=1, keepdim=True))
        return features * gate


class _AveragePooling(nn.Module):
    def forward(self, features: Tensor) -> Tensor:
        return torch.unflatten(features, 1, (-1, _POOL)).mean(dim=2)


def with_context(series: Tensor, context: Tensor) -> Tensor:
    """Series (batch, motion, sample) with channels last, and the context as further channels that do not vary."""
    return torch.cat([series.transpose(1, 2), context[:, None].expand(-1, series.shape[2], -1)], dim=2)


class ConvolutionBlocks(nn.Module):
    """With `excite`, squeeze-and-excitation follows the first and third blocks, in the place of average pooling."""

    def __init__(self, shape: Shape, *, excite: bool = False) -> None:
        super().__init__()
        (motions, samples), layers = shape.inputs, shape.layers
        first, second, third = layers.filters1, layers.filters2, layers.filters3
        self.first = nn.Sequential(
            ConvolutionModule(motions + shape.context, layers.wide, layers.kernel1, _STRIDE),
            ConvolutionModule(layers.wide, first, layers.kernel1, _STRIDE),
            _SqueezeExcitation(first) if excite else _AveragePooling(),
        )
        self.residual = nn.Sequential(*(ConvolutionModule(n, second, layers.kernel2) for n in (first, second, second)))
        self.shortcut = nn.Identity() if first == second else nn.Linear(first, second, bias=False)
        self.attention = None
        if shape.attention != "none":
            steps = samples // SAMPLES_A_STEP * (_POOL if excite else 1)
            self.attention = CrossAttention(first, second, steps, residual=shape.attention == "resca")
        self.third = nn.Sequential(
            ConvolutionModule(second, third, layers.kernel3), _SqueezeExcitation(third) if excite else nn.Identity()
        )

    def forward(self, series: Tensor) -> Tensor:
        with mixed_precision(series.device, wanted=self.training):
            x = self.first(series)
            y = self.shortcut(x) + self.residual(x)
            output: Tensor = self.third(y if self.attention is None else self.attention(x, y))
        return output.float()
