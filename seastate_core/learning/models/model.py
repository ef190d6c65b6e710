"""A trained model, and the folder that holds it."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from seastate_core.datasets.source import MAX_RECORDS
from seastate_core.errors import InputError
from seastate_core.learning.models.card import TEST, TRAINING, Card
from seastate_core.learning.models.predictor import Predictor, card_from_json, card_to_json, damaged
from seastate_core.learning.models.regressor import Regressor
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.observer import Observer
from seastate_core.storage.outputs import PathLike, flush, newest_first, work_folder
from seastate_kernels.jit import Array

MARKER = "model.json"
_WEIGHTS, _SPLIT = "weights.safetensors", "split.safetensors"
# The history of a million epochs, the largest layers and the most records all take less.
_MOST_BYTES = {MARKER: 1 << 27, _WEIGHTS: 1 << 30, _SPLIT: MAX_RECORDS + 1024}


def _digests(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def _read(folder: Path, name: str) -> bytes:
    if not (path := folder / name).is_file() or path.stat().st_size > _MOST_BYTES[name]:
        raise damaged(folder)
    return path.read_bytes()


class Model(Predictor):
    """`split` holds `TRAINING`, `VALIDATION` or `TEST` for each record of its source, up to the last of its dataset."""

    def __init__(self, card: Card, split: Array, path: Path) -> None:
        if card.architecture not in ARCHITECTURES:
            raise InputError(
                f'{path}: its network "{card.architecture}" is not one of {", ".join(ARCHITECTURES)}. '
                "Register it in Python first, and export the model there for the command line."
            )
        super().__init__(card, path)
        self.split, self.regressor = split, Regressor(ARCHITECTURES[card.architecture], card.shape)

    @torch.inference_mode()
    def _run(self, values: Array, context: Array) -> list[Array]:
        tensors = (torch.from_numpy(each).to(self.regressor.owners.device) for each in (values, context))
        return [each.cpu().numpy() for each in self.regressor.eval().predict(*tensors)]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        weights = {name: tensor.cpu().clone() for name, tensor in self.regressor.state_dict().items()}
        files = {_WEIGHTS: save(weights), _SPLIT: save({"split": torch.from_numpy(self.split)})}
        files[MARKER] = card_to_json(self.card.model_copy(update={"digests": _digests(files)})).encode()
        for name, content in files.items():
            (folder / name).write_bytes(content)
            flush(folder / name)

    def folds(self) -> list["Model"]:
        """This model, and then its other folds."""
        others = [load_model(fold_path(self.path, fold)) for fold in range(1, self.card.folds or 1)]
        for other in others:
            alike = (other.card.source, other.card.targets) == (self.card.source, self.card.targets)
            if not alike or not np.array_equal(other.split == TEST, self.split == TEST):
                raise InputError(f"{other.path}: is a fold of another training. Copy the whole model again.")
        return [self, *others]


def fold_path(path: Path, fold: int) -> Path:
    """A model's folder is its first fold's, and holds the others."""
    return path / f"fold-{fold + 1}" if fold else path


def load_model(path: PathLike) -> Model:
    folder = Path(path)
    if not (folder / MARKER).is_file():
        cause = "not a seastate model" if folder.exists() else "no such model"
        raise InputError(f"{path}: {cause}. Name a folder made by `seastate.train`.")
    card = card_from_json(_read(folder, MARKER), folder / MARKER)
    files = {name: _read(folder, name) for name in (_WEIGHTS, _SPLIT)}
    # The digests also show a model that another command has replaced meanwhile.
    if card.digests not in ({}, _digests(files)):
        raise damaged(path)
    try:
        split = load(files[_SPLIT])["split"].numpy()
        if split.dtype != np.int8 or split.ndim != 1 or not TRAINING == split.min() <= split.max() <= TEST:
            raise damaged(path)
        model = Model(card, split, folder)
        model.regressor.load_state_dict(load(files[_WEIGHTS]))
        model.check()
    except InputError:
        raise
    except (ArithmeticError, LookupError, RuntimeError, SafetensorError, TypeError, ValueError):
        raise damaged(path) from None
    return model


def find_model(model: PathLike | None, workdir: PathLike | None, observer: Observer) -> Model:
    """The given model, or else the newest in the work folder."""
    if model is not None:
        return load_model(model)
    for path in newest_first(workdir, MARKER):
        found = load_model(path)
        observer.note(f"Using the model {path}, trained for {found.card.source.vessel.name}")
        return found
    raise InputError(f"{work_folder(workdir)}: holds no model. Name one, or make one with `seastate.train`.")
