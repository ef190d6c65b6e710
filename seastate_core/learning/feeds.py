"""The records that a network trains and is validated on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from seastate_core.learning import team
from seastate_core.learning.regressor import Batch


@dataclass(frozen=True)
class Feed:
    """Unscaled `records`, of which the rows `training` and `validation` are one fold's.

    Training sees a random `stretch` of each series. `key` seeds the order and the stretches.
    """

    records: Batch
    training: Tensor
    validation: Tensor
    stretch: int
    key: tuple[int, ...]
    device: torch.device

    def take(self, rows: Tensor) -> Batch:
        rows = rows.to(self.records.inputs.device)
        return Batch(*(tensor.index_select(0, rows).to(self.device) for tensor in self.records))

    def _taught(self, epoch: int, places: Tensor, order: Tensor) -> Batch:
        """The records at some `places` (step, record) in an epoch, whose rows are in `order`."""
        return self.take(order.index_select(0, places.flatten()))

    def blocks(self, epoch: int, batch: int, steps: int) -> Iterator[Batch]:
        """This process's share of an epoch's batches, `steps` of them at a time. A last, short batch is left out."""
        random, count = np.random.default_rng([*self.key, epoch]), len(self.training)
        order = self.training[random.permutation(count)]
        starts = torch.from_numpy(random.integers(self.records.inputs.shape[-1] - self.stretch + 1, size=count))
        for places in team.share(torch.arange(count // batch * batch).view(-1, batch)).split(steps):
            block = self._taught(epoch, places, order)
            if self.stretch:
                stretches = block.inputs.unfold(2, self.stretch, 1)
                block = block._replace(inputs=stretches[torch.arange(places.numel()), :, starts[places.flatten()]])
            yield block

    def held_out(self, size: int) -> Iterator[Batch]:
        return map(self.take, self.validation.split(size))
