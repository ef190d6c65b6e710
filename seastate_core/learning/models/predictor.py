"""What a trained model does, whether torch or ONNX Runtime runs its network. Nothing here imports torch."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seastate_core.compute.parallel import spans
from seastate_core.errors import InputError
from seastate_core.learning.models.card import Card
from seastate_core.learning.models.encoding import Interval, encode_context
from seastate_core.settings import FORMAT_VERSION, check_format
from seastate_core.storage.outputs import PathLike
from seastate_kernels.jit import Array


class Inputs(NamedTuple):
    """What the network takes, and the logarithm of the size that a scale-free network's Hs is relative to."""

    values: Array
    context: Array
    log_size: Array


class Outputs(NamedTuple):
    """The targets' columns, their errors before calibration, and the largest RMS of any record's scaled inputs."""

    columns: Array
    errors: Array
    strangeness: float


def stretches(samples: int, length: int) -> list[slice]:
    """The fewest evenly spaced stretches of `length` that cover a series."""
    starts = np.linspace(0, samples - length, math.ceil(samples / length)).astype(int).tolist()
    return [slice(start, start + length) for start in starts]


def card_to_json(card: Card) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **card.model_dump(mode="json")}, indent=1)


def card_from_json(text: str | bytes, place: Path) -> Card:
    try:
        values = dict(json.loads(text))
    except (RecursionError, TypeError, ValueError):
        raise damaged(place) from None
    check_format(values.pop("format_version", None), place)
    if entry := (card := Card.parse(values, place)).misfit():
        raise InputError(f'{place}: "{entry}" does not fit the rest of the model. Copy it again, or train again.')
    return card


def damaged(place: PathLike) -> InputError:
    return InputError(f"{place}: the model is damaged. Copy the whole of it again, or train again.")


class Predictor(ABC):
    def __init__(self, card: Card, path: Path) -> None:
        self.card, self.path = card, path

    @abstractmethod
    def _run(self, values: Array, context: Array) -> list[Array]:
        """From inputs of the network's own shape: its columns, its relative errors and the inputs' strangeness."""

    @property
    def batch(self) -> int:
        """How many records the network takes at a time."""
        return 64 if self.card.layers else 4096

    def check(self) -> None:
        """Refuse a network that does not answer as its card says."""
        card = self.card
        found = self._run(np.zeros((2, *card.input_shape), np.float32), np.zeros((2, len(card.context)), np.float32))
        shapes = [(2, sum(card.targets.widths.values())), (2, len(card.targets.names)), (2,)]
        if [each.shape for each in found] != shapes or not all(np.isfinite(each).all() for each in found):
            raise damaged(self.path)

    def inputs(self, encoded: Array, labels: Mapping[str, Array]) -> Inputs:
        values, context = np.asarray(encoded, np.float32), encode_context(self.card.context, labels)
        if self.card.targets.relative:
            return Inputs(values[:, :-1], context, encoded[:, -1])
        return Inputs(values, context, np.zeros(len(encoded)))

    def outputs(self, inputs: Inputs) -> Outputs:
        """`_run` for any number of records, averaged over the stretches of a series."""
        batches = []
        for span in spans(0, len(inputs.values), self.batch):
            values, context = inputs.values[span.start : span.stop], inputs.context[span.start : span.stop]
            parts = stretches(values.shape[-1], self.card.input_shape[-1])
            outputs = [self._run(np.ascontiguousarray(values[..., part]), context) for part in parts]
            batches.append([np.mean(each, axis=0) for each in zip(*outputs, strict=True)])
        columns, errors, strangeness = (np.concatenate(each) for each in zip(*batches, strict=True))
        return Outputs(columns, errors, float(strangeness.max()))

    def intervals(self, outputs: Outputs, log_size: Array) -> dict[str, Interval]:
        return self.card.targets.decode(outputs.columns, outputs.errors, self.card.interval_factors, log_size)

    def predict(self, inputs: Inputs) -> dict[str, Interval]:
        return self.intervals(self.outputs(inputs), inputs.log_size)
