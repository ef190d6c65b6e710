"""A network with its scalers."""

import math

import torch
from torch import Tensor, nn

from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.registry import Architecture

# Columns that hardly varied in training must not become huge in a record where they do.
_LEAST_DEVIATION = 0.3


class _Scaler(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(shape))

    def fit(self, values: Tensor, least: float) -> None:
        """Standardise over the first axis, and over any other along which the scaler has one value."""
        if self.mean.numel():
            axes = [0, *(axis + 1 for axis, size in enumerate(self.mean.shape) if size == 1)]
            deviation, mean = torch.std_mean(values, dim=axes, keepdim=True)
            self.mean.copy_(mean[0])
            self.deviation.copy_(deviation[0].clamp(min=least))

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.deviation


class Regressor(nn.Module):
    """Takes unscaled inputs. Series may be longer than the network's input, which then sees stretches of them."""

    owners: Tensor

    def __init__(self, architecture: Architecture, shape: Shape) -> None:
        super().__init__()
        self.network = architecture.build(shape)
        self.stretch = shape.inputs[1] if architecture.features == "series" else 0
        self.inputs = _Scaler(*((shape.inputs[0], 1) if self.stretch else shape.inputs))
        self.context, self.targets = _Scaler(shape.context), _Scaler(shape.outputs)
        # Averages each target's columns.
        owners = torch.block_diag(*(torch.full((width, 1), 1 / width) for width in shape.targets.values()))  # type: ignore[no-untyped-call]
        self.register_buffer("owners", owners, persistent=False)

    def fit_scalers(self, inputs: Tensor, context: Tensor, targets: Tensor) -> None:
        self.inputs.fit(inputs, 1e-9 if self.stretch else _LEAST_DEVIATION)
        self.context.fit(context, 1e-6)
        self.targets.fit(targets, 1e-6)

    def forward(self, inputs: Tensor, context: Tensor) -> tuple[Tensor, Tensor | None]:
        """The scaled columns and, from a network that has them, the logarithms of the targets' errors."""
        output = self.network(self.inputs(inputs), self.context(context))
        columns = len(self.owners)
        return output[:, :columns], output[:, columns:].clamp(-7, 3) if output.shape[1] > columns else None

    def losses(self, inputs: Tensor, context: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """The loss to descend, and each target's scaled mean squared error. Training sees a random stretch."""
        if self.stretch:
            stretches = inputs.unfold(2, self.stretch, 1)
            starts = torch.randint(stretches.shape[2] if self.training else 1, (len(inputs),))
            inputs = stretches[torch.arange(len(inputs)), :, starts]
        columns, log_errors = self(inputs, context)
        squares = (columns - self.targets(targets)).square() @ self.owners
        loss = squares
        if log_errors is not None:
            # The Gaussian likelihood times the error: hard records still count, and no target drowns another.
            loss = (log_errors + squares / 2 * torch.exp(-2 * log_errors)) * log_errors.detach().exp()
        return loss.mean(), squares.detach().mean(dim=0)

    def predict(self, inputs: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """Unscaled columns, averaged over stretches that cover the series, and each target's relative error."""
        pieces = [inputs]
        if self.stretch:
            spare = inputs.shape[2] - self.stretch
            starts = torch.linspace(0, spare, math.ceil(inputs.shape[2] / self.stretch)).long().tolist()
            pieces = [inputs[..., start : start + self.stretch] for start in starts]
        outputs = [self(piece, context) for piece in pieces]
        columns = torch.stack([output[0] for output in outputs]).mean(dim=0)
        log_errors = outputs[0][1]
        errors = torch.ones_like(columns @ self.owners) if log_errors is None else log_errors.exp()
        return columns * self.targets.deviation + self.targets.mean, errors
