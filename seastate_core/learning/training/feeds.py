"""The records that a network trains and is validated on: a dataset's, or new ones for each batch."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from seastate_core.compute.parallel import threads
from seastate_core.datasets.source import Source
from seastate_core.features.base import Motions
from seastate_core.learning import team
from seastate_core.learning.models.model import Model
from seastate_core.learning.models.regressor import Batch
from seastate_core.observer import Observer
from seastate_core.quantities import MOTIONS
from seastate_core.simulation.dataset import simulate
from seastate_core.simulation.generate import generate
from seastate_core.simulation.presets import load_sea
from seastate_core.simulation.sources import make_source
from seastate_core.storage.outputs import PathLike, claimed, digest, work_folder
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Sea

# Records that fit the scalers, validate and test: with series, and with features alone.
HELD_OUT = {True: 3000, False: 20_000}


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


def held_out(
    vessel: Vessel | PathLike, sea: Sea | PathLike | None, workdir: PathLike | None, observer: Observer, *, series: bool
) -> tuple[Source, Path]:
    """The source of fresh records, and a dataset of its first ones, which is made once for a vessel and a sea."""
    vessel = load_vessel(vessel)
    sea = load_sea(sea, vessel)
    key = digest(vessel.model_dump_json() + sea.model_dump_json() + str(series))[:10]
    source, path = make_source(vessel, sea, int(key, 16), ()), work_folder(workdir) / "held-out" / f"{key}.zarr"
    if team.leads() and not path.exists():
        # Another training may be making it.
        with claimed(path.with_suffix(""), wait=True):
            if not path.exists():
                n, seed = HELD_OUT[series], source.seed
                simulate(vessel, n, sea=sea, seed=seed, series=series, output=path, observer=observer)
    return source, team.agree(path)


@dataclass(frozen=True)
class FreshFeed(Feed):
    """An epoch is as many new records as the dataset has for training. They follow the dataset's, in order."""

    source: Source
    model: Model

    def _simulated(self, records: range) -> Batch:
        card, device = self.model.card, "auto" if self.device.type == "cuda" else "cpu"
        made = generate(self.source, records, None if self.stretch else [card.features], device=device)
        values = {name: torch.as_tensor(each).cpu().numpy() for name, each in made.items()}
        if self.stretch:
            absent = np.zeros_like(values[card.motions[0]])
            series = np.stack([values.get(motion, absent) for motion in MOTIONS])
            values |= card.features.compute(Motions.whole(series, self.source.sea.rate))
        inputs = self.model.inputs(card.encode(values), values)
        return Batch.of(inputs, card.targets.encode(values, inputs.log_size))

    def _taught(self, epoch: int, places: Tensor, order: Tensor) -> Batch:
        first, on_gpu = len(self.model.split) + epoch * len(self.training), self.device.type == "cuda"
        runs = places.reshape(1, -1) if on_gpu and not team.in_team() else places
        spans = [range(first + int(run[0]), first + int(run[-1]) + 1) for run in runs]
        with ThreadPoolExecutor(threads()) as pool:
            batches = list((map if on_gpu else pool.map)(self._simulated, spans))
        return Batch(*(torch.cat(parts).to(self.device) for parts in zip(*batches, strict=True)))
