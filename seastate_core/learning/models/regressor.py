"""A network with its scalers."""

import copy
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from seastate_core.errors import InputError
from seastate_core.learning.models.predictor import Inputs, stretches
from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.registry import Architecture
from seastate_kernels.jit import Array

# Columns that hardly varied in training must not become huge in a record where they do.
_LEAST_DEVIATION = 0.3


class Batch(NamedTuple):
    inputs: Tensor
    context: Tensor
    targets: Tensor

    @classmethod
    def of(cls, inputs: Inputs, columns: Array) -> "Batch":
        return cls(*map(torch.from_numpy, (inputs.values, inputs.context, columns)))


class _Scaler(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(1, *shape))
        self.register_buffer("deviation", torch.ones(1, *shape))

    def fit(self, values: Tensor, least: float, *, maxabs: bool) -> None:
        """Scale over every axis along which the scaler has one value."""
        if self.mean.numel():
            axes = [axis for axis, size in enumerate(self.mean.shape) if size == 1]
            deviation, mean = torch.std_mean(values, dim=axes, keepdim=True)
            self.mean.copy_(0 * mean if maxabs else mean)
            if maxabs:
                # `abs` would copy the values, which may be more than the memory holds.
                deviation = torch.maximum(values.amax(axes, keepdim=True), -values.amin(axes, keepdim=True))
            self.deviation.copy_(deviation.clamp(min=least))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean).div_(self.deviation) if self.mean.numel() else values


class Regressor(nn.Module):
    """Series may be longer than the network's input, which then sees stretches of them."""

    owners: Tensor

    def __init__(self, architecture: Architecture, shape: Shape) -> None:
        super().__init__()
        self.network = architecture.build(shape)
        self.stretch = shape.inputs[1] if architecture.convolutional else 0
        self.inputs = _Scaler(*((shape.inputs[0], 1) if self.stretch else shape.inputs))
        self.context, self.targets = _Scaler(shape.context), _Scaler(shape.outputs)
        # Averages each target's columns.
        owners = torch.block_diag(*(torch.full((width, 1), 1 / width) for width in shape.targets.values()))
        self.register_buffer("owners", owners, persistent=False)

    def fit_scalers(self, batch: Batch, *, maxabs: bool) -> None:
        self.inputs.fit(batch.inputs, 1e-9 if self.stretch else _LEAST_DEVIATION, maxabs=maxabs)
        self.context.fit(batch.context, 1e-6, maxabs=maxabs)
        self.targets.fit(batch.targets, 1e-6, maxabs=maxabs)

    def scaled(self, batch: Batch) -> Batch:
        return Batch(self.inputs(batch.inputs), self.context(batch.context), self.targets(batch.targets))

    def _outputs(self, inputs: Tensor, context: Tensor) -> tuple[Tensor, Tensor | None]:
        """The columns and, from a network that has them, the logarithms of the targets' errors. All are scaled."""
        output, columns = self.network(inputs, context), len(self.owners)
        if output.shape[-1] == columns:
            return output, None
        if output.shape[-1] != columns + self.owners.shape[1]:
            raise InputError(f"The network gives the shape {tuple(output.shape)}. Give (batch, shape.outputs).")
        return output[..., :columns], output[..., columns:].clamp(-7, 3)

    def _squares(self, columns: Tensor, targets: Tensor) -> Tensor:
        squares = nn.functional.mse_loss(columns, targets, reduction="none")
        return squares if self.owners.shape[0] == self.owners.shape[1] else squares @ self.owners

    def forward(self, inputs: Tensor, context: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """From a scaled batch: the loss to descend, and each record's and target's squared error."""
        columns, log_errors = self._outputs(inputs, context)
        loss = squares = self._squares(columns, targets)
        if log_errors is not None:
            # The Gaussian likelihood times the error: hard records still count, and no target drowns another.
            loss = (log_errors + squares / 2 * torch.exp(-2 * log_errors)) * log_errors.detach().exp()
        # The networks of a stack each get the gradient that they would alone.
        return loss.sum() / loss.shape[-2:].numel(), squares.detach()

    def mean_squares(self, batches: Iterable[Batch]) -> Tensor:
        """Each target's scaled mean squared error over whole, unscaled records."""
        squares = []
        for inputs, context, targets in map(self.scaled, batches):
            parts = stretches(inputs.shape[-1], self.stretch or inputs.shape[-1])
            columns = torch.stack([self._outputs(inputs[..., part], context)[0] for part in parts]).mean(dim=0)
            squares.append(self._squares(columns, targets))
        return torch.cat(squares, dim=-2).mean(dim=-2)

    def predict(self, inputs: Tensor, context: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Unscaled columns, each target's relative error, and the root mean square of the scaled inputs."""
        inputs = self.inputs(inputs)
        columns, log_errors = self._outputs(inputs, self.context(context))
        errors = torch.ones_like(columns @ self.owners) if log_errors is None else log_errors.exp()
        strangeness = inputs.flatten(1).square().mean(dim=1).sqrt()
        return columns * self.targets.deviation + self.targets.mean, errors, strangeness


def stacked(regressors: Sequence[Regressor]) -> Regressor:
    """One regressor whose every weight, input and output has the `regressors` along a further first axis."""
    stack, states = copy.deepcopy(regressors[0]), [regressor.state_dict() for regressor in regressors]
    for name, tensor in stack.state_dict(keep_vars=True).items():
        tensor.data = torch.stack([state[name] for state in states])
    return stack
