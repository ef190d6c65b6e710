"""Batch normalisation over the whole batch, however many processes share it."""

from collections.abc import Callable

import torch
from torch import Tensor, distributed, nn

from seastate_core.learning.team import in_team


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
