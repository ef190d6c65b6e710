"""Scoring a model on records that training never saw."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from seastate_core.angles import difference
from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.errors import InputError
from seastate_core.learning.card import Card
from seastate_core.learning.devices import choose_device
from seastate_core.learning.model import Model, find_model, fold_path, load_model
from seastate_core.learning.preparation import read_labels
from seastate_core.learning.splits import TEST
from seastate_core.learning.targets import Interval
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike
from seastate_kernels.jit import Array


@dataclass(frozen=True)
class Evaluation:
    """`truth` and `estimates` hold each target for the dataset's `records`, in physical units and degrees."""

    model: Path
    dataset: Path
    card: Card
    records: Array
    truth: dict[str, Array]
    estimates: dict[str, Interval]
    other_folds: tuple[dict[str, Interval], ...] = ()

    @property
    def n(self) -> int:
        return len(self.records)

    @property
    def folds(self) -> list["Evaluation"]:
        """Each fold's network on the same records. The first is the model itself."""
        return [replace(self, estimates=each, other_folds=()) for each in (self.estimates, *self.other_folds)]

    def errors(self, name: str) -> Array:
        return difference(name, self.estimates[name].value, self.truth[name])

    def _scores(self, name: str) -> dict[str, float | None]:
        errors, truth, (_, low, high) = self.errors(name), self.truth[name], self.estimates[name]
        covered = (
            (truth - low) % 360 <= (high - low) % 360 if name == "wave_heading" else (low <= truth) & (truth <= high)
        )
        ends = self.card.targets.heading_range
        variance = np.var(difference(name, truth, sum(ends) / 2) if ends else truth)
        return {
            "rmse": float(np.sqrt(np.mean(errors**2))),
            "mae": float(np.mean(np.abs(errors))),
            "nse": float(1 - np.mean(errors**2) / variance) if variance > 1e-9 else None,
            "coverage": float(covered.mean()),
        }

    @property
    def metrics(self) -> dict[str, dict[str, float | None]]:
        """RMSE, MAE, Nash–Sutcliffe efficiency (None if the truth is constant) and the 90% interval's coverage."""
        return {name: self._scores(name) for name in self.estimates}


def _own_dataset(model: Model, workdir: PathLike | None, observer: Observer) -> Dataset:
    def is_own(data: Dataset) -> bool:
        usable = data.has_series or data.holds(model.card.features)
        return usable and data.size == len(model.split) and data.source == model.card.source

    with suppress(InputError):
        if is_own(data := Dataset((model.path / model.card.dataset).resolve())):
            return data
    with suppress(InputError):
        return find_dataset(None, workdir, is_own, observer)
    raise InputError(f"{model.path}: its dataset has moved or changed, or is at a URL. Name a dataset.")


def score(model: Model, data: Dataset, rows: Array, device: torch.device, observer: Observer = SILENT) -> Evaluation:
    """The model and its other folds on the ascending `rows`, whether or not training saw them."""
    card, labels = model.card, read_labels(data, rows)
    inputs, estimates = model.inputs(data.features(card.features, rows, card.encode, observer), labels), []
    for fold in range(card.folds or 1):
        each = load_model(fold_path(model.path, fold)) if fold else model
        each.regressor.to(device)
        estimates.append(each.predict(inputs, observer))
    truth: dict[str, Array] = {name: labels[name].astype(float) for name in card.targets.names}
    return Evaluation(model.path, data.path, card, rows, truth, estimates[0], tuple(estimates[1:]))


def evaluate(
    model: PathLike | None = None,
    dataset: PathLike | None = None,
    *,
    device: str = "auto",
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Evaluation:
    """Score a model on a dataset, less any record used to train or stop it. The default is its own test split."""
    place, trained = choose_device(device), find_model(model, workdir, observer)
    card = trained.card
    data = _own_dataset(trained, workdir, observer) if dataset is None else Dataset(dataset)
    data.require(card.motions)
    rows = np.arange(data.size)
    if data.source.same_records(card.source):
        known = len(trained.split)
        rows = np.concatenate([np.flatnonzero(trained.split[: data.size] == TEST), rows[known + card.fresh_records :]])
        if not len(rows):
            raise InputError(f"{data.path}: training saw all of its records. Simulate with another --seed.")
    elif data.source.vessel != card.source.vessel:
        observer.note(f"The model is for {card.source.vessel.name}, and the dataset of {data.source.vessel.name}.")
    observer.note(f"Evaluating on {len(rows):,} records of {data.path.name} that training never saw")
    return score(trained, data, rows, place, observer)
