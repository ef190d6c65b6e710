"""The one training loop. It trains a network, or a stack of networks of one shape."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from seastate_core.errors import InputError
from seastate_core.learning import team
from seastate_core.learning.models.card import Epoch, History
from seastate_core.learning.models.model import Model
from seastate_core.learning.models.regressor import Batch, Regressor, stacked
from seastate_core.learning.recipe import Recipe
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.training.checkpoint import Checkpoint, Progress, State
from seastate_core.learning.training.feeds import Feed
from seastate_core.observer import Observer

# A graph may be captured only after the optimiser and the libraries have made their buffers.
_STEPS_BEFORE_CAPTURE = 3
_WARM_UP = 0.03
_PROBE_STEPS = 4
_SECONDS_BETWEEN_CHECKPOINTS = 10.0
# Batches are gathered and scaled in blocks of about this many numbers.
_BLOCK = 1 << 21


class Descent:
    """Adam with decoupled weight decay. In a team, the processes average their gradients."""

    def __init__(self, regressor: Regressor, recipe: Recipe, *, clip: bool) -> None:
        self._parameters: list[Tensor] = [each for each in regressor.parameters() if each.requires_grad]
        self._clip = clip
        self._module: nn.Module = regressor
        if team.in_team():
            self._module = nn.parallel.DistributedDataParallel(regressor)
        device = self._parameters[0].device
        self.learning_rate = torch.zeros((), device=device)
        self._weight_decay = recipe.weight_decay
        self._means, self._squares = ([torch.zeros_like(each) for each in self._parameters] for _ in range(2))
        self._counts = [torch.zeros((), device=device) for _ in self._parameters]

    def gradients(self, batch: Batch) -> Tensor:
        """Leave the gradients of a scaled batch in the network, and return its squared errors."""
        for parameter in self._parameters:
            parameter.grad = None
        loss, squares = self._module(*batch)
        loss.backward()
        if self._clip:
            nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        assert isinstance(squares, Tensor)
        return squares

    def step(self, batch: Batch) -> Tensor:
        squares = self.gradients(batch)
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in self._parameters]
        # An `Optimizer`'s bookkeeping would take a fifth of a small network's step.
        with torch.no_grad():
            adamw(
                self._parameters, gradients, self._means, self._squares, [], self._counts, fused=True, amsgrad=False,
                beta1=0.9, beta2=0.999, lr=self.learning_rate, weight_decay=self._weight_decay, eps=1e-8,
                maximize=False,
            )  # fmt: skip
        return squares

    @property
    def state(self) -> State:
        """The optimiser's own tensors, to save or to copy into."""
        return {str(place): each for place, each in enumerate([*self._means, *self._squares, *self._counts])}


class CapturedDescent(Descent):
    """Replays the step as a CUDA graph, since a small network's kernels take less time than launching them."""

    def __init__(self, regressor: Regressor, recipe: Recipe, *, clip: bool) -> None:
        super().__init__(regressor, recipe, clip=clip)
        self._graph, self._stream, self._taken = torch.cuda.CUDAGraph(), torch.cuda.Stream(), 0

    def step(self, batch: Batch) -> Tensor:
        self._taken += 1
        if self._taken <= _STEPS_BEFORE_CAPTURE:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                squares = super().step(batch)
            torch.cuda.synchronize()
            return squares
        if self._taken == _STEPS_BEFORE_CAPTURE + 1:
            self._batch = Batch(*(tensor.clone() for tensor in batch))
            with torch.cuda.graph(self._graph, stream=self._stream):
                self._errors = super().step(self._batch)
        for held, tensor in zip(self._batch, batch, strict=True):
            held.copy_(tensor)
        self._graph.replay()
        return self._errors.clone()


@dataclass(frozen=True)
class Fit:
    """A model in training, and its records."""

    model: Model
    feed: Feed


class Loop:
    """Each network of a stack has its own records, order and best epoch, and ends as it would have alone."""

    def __init__(self, fits: Sequence[Fit]) -> None:
        self.fits, self.feed, card = fits, fits[0].feed, fits[0].model.card
        self.recipe, architecture = card.recipe, ARCHITECTURES[card.architecture]
        self.batch = max(min(self.recipe.batch, len(self.feed.training)) // team.size(), 1) * team.size()
        self.steps = len(self.feed.training) // self.batch
        regressors = [fit.model.regressor for fit in fits]
        self.regressor = stacked(regressors) if len(fits) > 1 else regressors[0]
        captured = self.feed.device.type == "cuda" and not (architecture.convolutional or team.in_team())
        # The papers do not clip gradients, and clipping would tie a stack's networks together.
        clip = self.recipe.decay is None and not architecture.stacks
        self.descent = (CapturedDescent if captured else Descent)(self.regressor, self.recipe, clip=clip)
        numbers = self.batch * len(fits) * self.feed.records.inputs[0].numel()
        self._steps_a_block = max(_BLOCK // numbers, 1)

    def _together(self, blocks: Iterable[Iterator[Batch]]) -> Iterator[Batch]:
        for each in zip(*blocks, strict=True):
            yield Batch(*map(torch.stack, zip(*each, strict=True))) if len(each) > 1 else each[0]

    def _blocks(self, epoch: int) -> Iterator[Iterator[Batch]]:
        """The scaled batches of an epoch, block by block."""
        size, axis = self.batch // team.size(), int(len(self.fits) > 1)
        for block in self._together(fit.feed.blocks(epoch, self.batch, self._steps_a_block) for fit in self.fits):
            yield map(Batch, *(tensor.split(size, axis) for tensor in self.regressor.scaled(block)))

    def _weights(self) -> State:
        """Views of the weights, with the networks along the first axis."""
        return {name: each if len(self.fits) > 1 else each[None] for name, each in self.regressor.state_dict().items()}

    def _copy(self) -> State:
        return {name: each.clone() for name, each in self._weights().items()}

    def _load(self, weights: State) -> None:
        for name, each in self._weights().items():
            each.copy_(weights[name])

    def seconds_a_step(self) -> float:
        """Measured without changing the network."""
        weights, times = self._copy(), []
        self.regressor.train()
        for _ in range(_PROBE_STEPS):
            start = time.monotonic()
            block = next(self._blocks(0))
            fed = time.monotonic()
            self.descent.gradients(next(block)).sum().item()
            times.append(time.monotonic() - fed + (fed - start) / min(self._steps_a_block, self.steps))
        self._load(weights)
        return team.agree(sorted(times)[1])

    def _share(self, epoch: int, done: float) -> float:
        """Of the recipe's learning rate."""
        if self.recipe.decay:
            return self.recipe.decay**epoch
        return min(done / _WARM_UP, (1 + math.cos(math.pi * min(done, 1))) / 2)

    def train_epoch(
        self, epoch: int, planned: int, start: float, seconds: float, observer: Observer, *, tight: bool
    ) -> tuple[list[float], bool]:
        """Run an epoch. Return each network's mean squared error, and whether the time is up."""
        self.regressor.train()
        step, total = 0, torch.zeros(len(self.fits), device=self.feed.device)
        for block in self._blocks(epoch):
            elapsed = team.agree((time.monotonic() - start) / seconds)
            if elapsed >= 1 and step:
                break
            squares = []
            for batch in block:
                done = max((epoch + (step + 0.5) / self.steps) / planned, elapsed if tight else 0)
                self.descent.learning_rate.fill_(self._share(epoch, done) * self.recipe.learning_rate)
                squares.append(self.descent.step(batch))
                step += 1
            total += torch.cat(squares, dim=-2).mean(dim=(-2, -1)) * len(squares)
            observer.progress("Training", min(done, 0.999), 1)
        return (total / step).tolist(), elapsed >= 1

    @torch.inference_mode()
    def validate(self) -> Tensor:
        """Scaled mean squared errors on (network, target)."""
        self.regressor.eval()
        held_out = self._together(fit.feed.held_out(self.batch * self._steps_a_block) for fit in self.fits)
        return team.agree(self.regressor.mean_squares(held_out).view(len(self.fits), -1).cpu())

    def _after_epoch(self, history: History, training: float, validation: Tensor, seconds: float) -> History:
        # Of standardised targets, the geometric mean gives a gain of 1% the same worth on each.
        plain = self.recipe.scaling == "maxabs"
        score = float(validation.mean() if plain else validation.clamp(min=1e-12).log().mean().exp())
        if not math.isfinite(score + training):
            raise InputError("Training diverged. Train again with another `seed`, or a lower learning_rate.")
        epochs = (*history.epochs, Epoch(training=training, validation=float(validation.mean())))
        best = {"best": score, "best_epoch": len(epochs)} if history.best is None or score < history.best else {}
        history = history.model_copy(update={"epochs": epochs, "seconds": seconds, **best})
        ended = len(epochs) >= min(history.planned, history.best_epoch + self.recipe.patience)
        return history.model_copy(update={"ended": ended})

    def run(self, progress: Progress, checkpoint: Checkpoint, observer: Observer) -> list[History]:
        """Carry on until the epochs or the seconds run out, and leave each model its best weights."""
        best = self._copy()
        if checkpoint.states:
            self._load(checkpoint.states["weights"])
            for name, each in self.descent.state.items():
                each.copy_(checkpoint.states["optimiser"][name])
            best = {name: each.to(self.feed.device) for name, each in checkpoint.states["best"].items()}
        saved, histories = time.monotonic(), list(progress.histories)
        start = saved - progress.spent
        while going := [member for member, history in enumerate(histories) if not history.ended]:
            epoch, planned = len(histories[going[0]].epochs), histories[0].planned
            # A network with dropout then draws the same numbers after a break.
            torch.default_generator.manual_seed(hash((*self.feed.key, epoch)))
            training, late = self.train_epoch(epoch, planned, start, progress.seconds, observer, tight=progress.tight)
            validation, weights = self.validate(), self._weights()
            for member in going:
                took = time.monotonic() - start
                history = self._after_epoch(histories[member], training[member], validation[member], took)
                histories[member] = history.model_copy(update={"ended": history.ended or late})
                if history.best_epoch == epoch + 1:
                    for name, each in weights.items():
                        best[name][member] = each[member]
            if time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS or all(each.ended for each in histories):
                progress = progress.model_copy(update={"histories": histories})
                checkpoint.save(progress, {"weights": weights, "best": best, "optimiser": self.descent.state})
                saved = time.monotonic()
        observer.progress("Training", 1, 1)
        for member, fit in enumerate(self.fits):
            fit.model.regressor.load_state_dict({name: each[member] for name, each in best.items()})
        return histories
