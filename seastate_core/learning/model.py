"""A trained model, and the folder that holds it."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from seastate_core.errors import InputError, require_one_of
from seastate_core.learning.card import Card
from seastate_core.learning.predictor import Predictor, card_from_json, card_to_json
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.regressor import Regressor
from seastate_core.observer import Observer
from seastate_core.outputs import PathLike, newest_first, work_folder
from seastate_kernels.jit import Array

MARKER = "model.json"
_WEIGHTS, _SPLIT = "weights.safetensors", "split.safetensors"


class Model(Predictor):
    """`split` holds `TRAINING`, `VALIDATION` or `TEST` for each record of the dataset that it was trained on."""

    def __init__(self, card: Card, split: Array, path: Path) -> None:
        require_one_of("a network", card.architecture, ARCHITECTURES)
        super().__init__(card, path)
        self.split, self.regressor = split, Regressor(ARCHITECTURES[card.architecture], card.shape)

    @torch.inference_mode()
    def _run(self, values: Array, context: Array) -> list[Array]:
        tensors = (torch.from_numpy(each).to(self.regressor.owners.device) for each in (values, context))
        return [each.cpu().numpy() for each in self.regressor.eval().predict(*tensors)]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        weights = {name: tensor.cpu().clone() for name, tensor in self.regressor.state_dict().items()}
        (folder / _WEIGHTS).write_bytes(save(weights))
        (folder / _SPLIT).write_bytes(save({"split": torch.from_numpy(self.split)}))
        (folder / MARKER).write_text(card_to_json(self.card), encoding="utf-8")


def fold_path(path: Path, fold: int) -> Path:
    """A model's folder is its first fold's, and holds the others."""
    return path / f"fold-{fold + 1}" if fold else path


def load_model(path: PathLike) -> Model:
    folder = Path(path)
    if not (folder / MARKER).is_file():
        cause = "not a seastate model" if folder.exists() else "no such model"
        raise InputError(f"{path}: {cause}. Name a folder made by `seastate train`.")
    try:
        card = card_from_json((folder / MARKER).read_bytes(), folder / MARKER)
        model = Model(card, load_file(folder / _SPLIT)["split"].numpy(), folder)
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
