"""The Yu Kun paper's cross-attention, Eqs. 1 to 4."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_CHANNELS_A_HEAD = 64


class CrossAttention(nn.Module):
    """Queries come from `x`, and keys and values from `y`, both (batch, channel, step). ResCA adds `y` back."""

    def __init__(self, channels: int, steps: int, *, residual: bool) -> None:
        super().__init__()
        self.heads, self.residual = max(channels // _CHANNELS_A_HEAD, 1), residual
        self.query, self.key, self.value, self.project = (nn.Linear(channels, channels) for _ in range(4))
        self.bias = nn.Parameter(torch.zeros(self.heads, steps, steps))

    def _split(self, features: Tensor) -> Tensor:
        return features.view(*features.shape[:2], self.heads, -1).transpose(1, 2)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        x, y = x.mT, y.mT
        query, key, value = self._split(self.query(x)), self._split(self.key(y)), self._split(self.value(y))
        attended = functional.scaled_dot_product_attention(query, key, value, attn_mask=self.bias)
        output: Tensor = self.project(attended.transpose(1, 2).flatten(2))
        return (output + y if self.residual else output).mT
