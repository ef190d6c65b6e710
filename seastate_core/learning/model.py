"""A trained model, and the folder that holds it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from seastate_core.errors import InputError, require_one_of
from seastate_core.learning.card import Card
from seastate_core.learning.inputs import encode_context
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.regressor import Regressor
from seastate_core.learning.targets import Interval
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike, newest_first, work_folder
from seastate_core.parallel import spans
from seastate_core.settings import check_format
from seastate_kernels.jit import Array

FORMAT_VERSION = 1
MARKER = "model.json"
_WEIGHTS, _SPLIT = "weights.safetensors", "split.safetensors"


class Inputs(NamedTuple):
    """What the network takes, and the logarithm of the size that a scale-free network's Hs is relative to."""

    values: torch.Tensor
    context: torch.Tensor
    log_size: Array


class Model:
    """`split` holds `TRAINING`, `VALIDATION` or `TEST` for each record of the dataset that it was trained on."""

    def __init__(self, card: Card, split: Array, path: Path) -> None:
        require_one_of("a network", card.architecture, ARCHITECTURES)
        self.card, self.split, self.path = card, split, path
        self.regressor = Regressor(ARCHITECTURES[card.architecture], card.shape)

    def encode(self, features: Mapping[str, Array]) -> Array:
        return self.card.encode(features)

    def inputs(self, encoded: Array, labels: Mapping[str, Array]) -> Inputs:
        values = torch.from_numpy(np.asarray(encoded, np.float32))
        context = torch.from_numpy(encode_context(self.card.context, labels))
        if self.card.targets.relative:
            return Inputs(values[:, :-1], context, encoded[:, -1])
        return Inputs(values, context, np.zeros(len(encoded)))

    @torch.inference_mode()
    def columns(self, inputs: Inputs, observer: Observer = SILENT) -> tuple[Array, Array]:
        """The targets' columns, and their expected errors before calibration."""
        self.regressor.eval()
        device, count, outputs = self.regressor.owners.device, len(inputs.values), []
        for span in spans(0, count, 64 if self.regressor.stretch else 4096):
            rows = slice(span.start, span.stop)
            outputs.append(self.regressor.predict(inputs.values[rows].to(device), inputs.context[rows].to(device)))
            observer.progress("Predicting", span.stop, count)
        columns, errors = (torch.cat(parts).cpu().numpy() for parts in zip(*outputs, strict=True))
        return columns, errors

    def strangeness(self, inputs: Inputs) -> float:
        """The largest root mean square of any record's standardised inputs."""
        scaled = self.regressor.inputs(inputs.values.to(self.regressor.owners.device))
        return float(scaled.flatten(1).square().mean(dim=1).max().sqrt())

    def predict(self, inputs: Inputs, observer: Observer = SILENT) -> dict[str, Interval]:
        return self.card.targets.decode(*self.columns(inputs, observer), self.card.interval_factors, inputs.log_size)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        weights = {name: tensor.cpu().clone() for name, tensor in self.regressor.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(save(weights))
        (folder / _SPLIT).write_bytes(save({"split": torch.from_numpy(self.split)}))
        card = {"format_version": FORMAT_VERSION, **self.card.model_dump(mode="json")}
        (folder / MARKER).write_text(json.dumps(card, indent=1), encoding="utf-8")


def fold_path(path: Path, fold: int) -> Path:
    """A model's folder is its first fold's, and holds the others."""
    return path / f"fold-{fold + 1}" if fold else path


def load_model(path: PathLike) -> Model:
    folder = Path(path)
    if not (folder / MARKER).is_file():
        cause = "not a seastate model" if folder.exists() else "no such model"
        raise InputError(f"{path}: {cause}. Name a folder made by `seastate train`.")
    try:
        values = dict(json.loads((folder / MARKER).read_bytes()))
        check_format(values.pop("format_version", None), FORMAT_VERSION, path)
        model = Model(Card.parse(values, folder / MARKER), load_file(folder / _SPLIT)["split"].numpy(), folder)
        model.regressor.load_state_dict(load_file(folder / _WEIGHTS))
    except InputError:
        raise
    except (KeyError, OSError, RuntimeError, SafetensorError, TypeError, ValueError):
        raise InputError(f"{path}: the model is damaged. Copy the whole folder again, or train again.") from None
    return model


def find_model(model: PathLike | None, workdir: PathLike | None, observer: Observer) -> Model:
    """The given model, or else the newest in the work folder."""
    if model is not None:
        return load_model(model)
    for path in newest_first(workdir, MARKER):
        found = load_model(path)
        observer.note(f"Using the model {path}, trained for {found.card.source.vessel.name}")
        return found
    raise InputError(f"{work_folder(workdir)}: holds no model. Name one, or make one with `seastate train`.")
