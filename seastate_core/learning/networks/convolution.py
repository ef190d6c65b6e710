"""The three convolution blocks that the Yu Kun paper's networks share.

Features are (batch, step, channel). With channels last, a convolution is one matrix product and nothing is transposed.
"""

from collections.abc import Callable

import torch
from torch import Tensor, distributed, nn
from torch.nn import functional

from seastate_core.learning.devices import mixed_precision
from seastate_core.learning.networks.attention import CrossAttention
from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.team import in_team

# The paper gives no strides or pooled lengths. The first block has two strides of 3, and its pooling halves that.
_STRIDE, _POOL = 3, 2
SAMPLES_A_STEP = _STRIDE**2 * _POOL


class _Mean(torch.autograd.Function):
    """The mean over the processes. Its gradient is the mean of theirs."""

    @staticmethod
    def forward(_: object, values: Tensor) -> Tensor:
        total = values / distributed.get_world_size()
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(context: object, *gradients: Tensor) -> Tensor:
        return _Mean.forward(context, gradients[0])


_mean: Callable[[Tensor], Tensor] = _Mean.apply


class BatchNorm(nn.BatchNorm1d):
    """Takes (row, channel). Torch's `SyncBatchNorm` works on GPUs alone."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and in_team()):
            return super().forward(input)
        assert self.running_mean is not None and self.running_var is not None and self.momentum
        centred = input.float() - (mean := _mean(input.float().mean(dim=0)))
        variance = _mean(centred.square().mean(dim=0))
        rows = len(input) * distributed.get_world_size()
        self.get_buffer("num_batches_tracked").add_(1)
        self.running_mean.lerp_(mean.detach(), self.momentum)
        self.running_var.lerp_(variance.detach() * rows / (rows - 1), self.momentum)
        return torch.addcmul(self.bias, centred, self.weight * (variance + self.eps).rsqrt()).to(input.dtype)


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
