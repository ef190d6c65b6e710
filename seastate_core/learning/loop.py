"""The one training loop."""

import math
import time
from dataclasses import dataclass

import torch
from torch import Tensor

from seastate_core.errors import InputError
from seastate_core.learning.card import Epoch, History
from seastate_core.learning.checkpoint import Checkpoint, State
from seastate_core.learning.registry import Recipe
from seastate_core.learning.regressor import Regressor
from seastate_core.observer import Observer

_WARM_UP = 0.03
_PROBE_STEPS = 4
_SECONDS_BETWEEN_CHECKPOINTS = 10.0


@dataclass(frozen=True)
class Examples:
    """Inputs, context and target columns on the training device, and the rows of each split."""

    tensors: tuple[Tensor, Tensor, Tensor]
    training: Tensor
    validation: Tensor

    def take(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs, context, targets = (tensor.index_select(0, rows.to(tensor.device)) for tensor in self.tensors)
        return inputs, context, targets


class Loop:
    """AdamW under a cosine schedule that ends with the epochs or the time, whichever runs out first."""

    def __init__(self, regressor: Regressor, examples: Examples, recipe: Recipe) -> None:
        self.regressor, self.examples, self.recipe = regressor, examples, recipe
        self.steps = math.ceil(len(examples.training) / recipe.batch)
        self.optimiser = torch.optim.AdamW(regressor.parameters(), weight_decay=recipe.weight_decay, fused=True)

    def _weights(self) -> State:
        return {name: value.clone() for name, value in self.regressor.state_dict().items()}

    def _backward(self, rows: Tensor) -> Tensor:
        self.optimiser.zero_grad()
        loss, squares = self.regressor.losses(*self.examples.take(rows))
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.regressor.parameters(), 1.0, foreach=True)
        return squares

    def seconds_a_record(self) -> float:
        """The time to train on one record, measured without changing the network."""
        weights, rows, times = self._weights(), self.examples.training[: self.recipe.batch], []
        self.regressor.train()
        for _ in range(_PROBE_STEPS):
            start = time.monotonic()
            self._backward(rows).tolist()
            times.append(time.monotonic() - start)
        self.regressor.load_state_dict(weights)
        return sorted(times)[1] / len(rows)

    @torch.inference_mode()
    def _validate(self) -> Tensor:
        self.regressor.eval()
        batches = torch.split(self.examples.validation, self.recipe.batch)
        squares = [self.regressor.losses(*self.examples.take(rows))[1] * len(rows) for rows in batches]
        return torch.stack(squares).sum(dim=0) / len(self.examples.validation)

    def _states(self, best: State) -> dict[str, State]:
        moments = {f"optimiser{index}": state for index, state in self.optimiser.state_dict()["state"].items()}
        return {"weights": self.regressor.state_dict(), "best": best, **moments}

    def _restore(self, states: dict[str, State]) -> State:
        self.regressor.load_state_dict(states["weights"])
        moments = {int(key.removeprefix("optimiser")): states[key] for key in states if key.startswith("optimiser")}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        return states["best"]

    def run(
        self, history: History, seconds: float, checkpoint: Checkpoint, observer: Observer, *, tight: bool
    ) -> History:
        """Carry on from `history`, and leave the best weights in the network.

        Only a `tight` schedule follows the clock as well as the steps; any other repeats exactly for a seed.
        """
        best = self._restore(checkpoint.states) if history.epochs else self._weights()
        saved = time.monotonic()
        start, done = saved - history.seconds, 0.0
        for epoch in range(len(history.epochs), history.planned):
            torch.manual_seed(history.seed + epoch)
            self.regressor.train()
            order = self.examples.training[torch.randperm(len(self.examples.training))]
            squares: list[Tensor] = []
            for step, rows in enumerate(order.tensor_split(self.steps)):
                elapsed = (time.monotonic() - start) / seconds
                done = (epoch + (step + 0.5) / self.steps) / history.planned
                done = max(done, elapsed) if tight or elapsed >= 1 else done
                if done >= 1 and squares:
                    break
                share = min(done / _WARM_UP, (1 + math.cos(math.pi * min(done, 1))) / 2)
                self.optimiser.param_groups[0]["lr"] = share * self.recipe.learning_rate
                squares.append(self._backward(rows))
                self.optimiser.step()
                observer.progress("Training", min(done, 1), 1)

            validation = self._validate()
            # The geometric mean gives a gain of 1% the same worth on every target.
            score = float(validation.clamp(min=1e-12).log().mean().exp())
            if not math.isfinite(score):
                raise InputError("Training diverged. Train again with another --seed.")
            errors = Epoch(training=float(torch.stack(squares).mean()), validation=float(validation.mean()))
            update = {"epochs": (*history.epochs, errors), "seconds": time.monotonic() - start}
            if history.best is None or score < history.best:
                best, update = self._weights(), update | {"best": score, "best_epoch": epoch + 1}
            history = history.model_copy(update=update)
            if done >= 1 or epoch + 1 - history.best_epoch >= self.recipe.patience:
                break
            if time.monotonic() - saved >= _SECONDS_BETWEEN_CHECKPOINTS:
                checkpoint.save(history, self._states(best))
                saved = time.monotonic()
        observer.progress("Training", 1, 1)
        self.regressor.load_state_dict(best)
        return history
