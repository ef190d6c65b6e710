"""Scoring a model on records that training never saw."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from seastate_core.arguments import refuses_lists
from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.errors import InputError
from seastate_core.learning.devices import choose_device, within_memory
from seastate_core.learning.models.card import TEST, Card
from seastate_core.learning.models.encoding import Interval
from seastate_core.learning.models.model import Model, find_model
from seastate_core.learning.training.preparation import read_labels
from seastate_core.learning.training.scratch import batches
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import QUANTITIES
from seastate_core.storage.outputs import PathLike
from seastate_core.waves.components import difference
from seastate_kernels.jit import Array

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_TO_COMPARE = 30


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The scores of a `model`, which its `card` describes, on some `records` of a `dataset`.

    `truth` and `estimates` hold each target in m, s, rad/s or degrees. `other_folds` are further networks' estimates.
    """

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

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each record, with each target's estimate, 90% interval and truth, as in `hs_low` and `hs_true`."""
        import pandas as pd

        columns: dict[str, Array] = {}
        for name, (value, low, high) in self.estimates.items():
            columns |= {name: value, f"{name}_low": low, f"{name}_high": high, f"{name}_true": self.truth[name]}
        return pd.DataFrame(columns, pd.Index(self.records, name="record"))

    def __repr__(self) -> str:
        rmse = ", ".join(f"{name} {each['rmse']:.3g} {QUANTITIES[name].units}" for name, each in self.metrics.items())
        return f"<Evaluation of {self.card.title} on {self.n:,} records, RMSE: {rmse}>"

    def change_from(self, other: "Evaluation", name: str) -> tuple[float, float, float] | None:
        """The share by which the RMSE exceeds that of `other` on the same records, and the ends of its 90% range.

        None for a target that either lacks, or for too few records.
        """
        if self.dataset.resolve() != other.dataset.resolve() or not np.array_equal(self.records, other.records):
            raise InputError(f"{self.model} and {other.model} were scored on different records. Use `compare`.")
        if self.n < _FEWEST_TO_COMPARE or name not in self.estimates.keys() & other.estimates.keys():
            return None
        ours, theirs = self.errors(name) ** 2, other.errors(name) ** 2
        if not (ours.any() and theirs.any()):
            return None
        # The delta method for the ratio's logarithm, on pairs: a record that is hard for both networks adds no doubt.
        reach = 1.645 * np.std(ours / ours.mean() - theirs / theirs.mean()) / np.sqrt(self.n)
        change, low, high = np.sqrt(ours.mean() / theirs.mean() * np.exp([0, -reach, reach])) - 1
        return float(change), float(low), float(high)


def _own_dataset(model: Model, workdir: PathLike | None, observer: Observer) -> Dataset:
    def is_own(data: Dataset) -> bool:
        usable = data.has_series or data.holds(model.card.features)
        return usable and data.source == model.card.source and data.indices[-1] + 1 == len(model.split)

    with suppress(OSError, ValueError):
        if is_own(data := Dataset((model.path / model.card.dataset).resolve())):
            return data
    with suppress(InputError):
        return find_dataset(None, workdir, is_own, observer)
    raise InputError(f"{model.path}: its dataset has moved or changed, or is at a URL. Name a dataset.")


def _predict(
    models: Sequence[Model], data: Dataset, rows: Array, labels: dict[str, Array], observer: Observer
) -> list[dict[str, Interval]]:
    """For models that take the same input, which is read once and never held whole."""
    card, start = models[0].card, 0
    found = [{name: np.empty((3, len(rows))) for name in model.card.targets.widths} for model in models]
    for encoded in batches(data.features(card.features, rows, card.encode, observer), models[0].batch):
        span = slice(start, start := start + len(encoded))
        own = {name: values[span] for name, values in labels.items()}
        for model, estimates in zip(models, found, strict=True):
            for name, interval in model.predict(model.inputs(encoded, own)).items():
                if not np.isfinite(interval).all():
                    raise InputError(f"{model.path}: gives no {name} for {data.path}. One of the two is damaged.")
                estimates[name][:, span] = interval
    return [{name: Interval(*each) for name, each in estimates.items()} for estimates in found]


def score(
    models: Sequence[Model], data: Dataset, rows: Array, device: torch.device, observer: Observer = SILENT
) -> list[Evaluation]:
    """Each model and its other folds on the ascending `rows`, whether or not training saw them."""
    labels, folds = read_labels(data, rows), {model: model.folds() for model in models}
    by_input: dict[object, list[Model]] = {}
    for fold in (fold for each in folds.values() for fold in each):
        fold.regressor.to(device)
        by_input.setdefault((fold.card.features, fold.card.motions, fold.card.encoding), []).append(fold)
    found: dict[Model, dict[str, Interval]] = {}
    with within_memory("Score fewer or shorter records."), np.errstate(all="ignore"):
        for alike in by_input.values():
            found |= zip(alike, _predict(alike, data, rows, labels, observer), strict=True)
    return [
        Evaluation(
            model.path, data.path, model.card, rows, {name: labels[name].astype(float) for name in found[model]},
            found[model], tuple(found[fold] for fold in folds[model][1:]),
        )
        for model in models
    ]  # fmt: skip


def _unseen(model: Model, data: Dataset, observer: Observer) -> Array:
    """For each record, whether the model was neither trained nor stopped on it."""
    card = model.card
    data.require(card.motions)
    if not data.source.same_records(card.source):
        if data.source.vessel != card.source.vessel:
            observer.note(f"The model is for {card.source.vessel.name}, and the dataset of {data.source.vessel.name}.")
        return np.ones(data.size, bool)
    known = data.indices < len(model.split)
    unseen = data.indices >= len(model.split) + card.fresh_records
    unseen[known] = model.split[data.indices[known]] == TEST
    return unseen


@refuses_lists
def compare(
    models: Sequence[PathLike | None],
    dataset: PathLike | None = None,
    *,
    device: str = "auto",
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> list[Evaluation]:
    """Score each model on the records of a dataset that none was trained or stopped on.

    Args:
        models, dataset: The models' folders; and a path or URL, by default the first model's own dataset.
        device: "cpu", "cuda", or "auto" for a GPU if one can be used.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    if isinstance(models, str | Path) or not models:
        raise InputError("Give a list of models to compare.")
    place, trained = choose_device(device), [find_model(model, workdir, observer) for model in models]
    data = _own_dataset(trained[0], workdir, observer) if dataset is None else Dataset(dataset)
    unseen = np.array([_unseen(model, data, observer) for model in trained])
    rows = np.flatnonzero(unseen.all(axis=0))
    if not len(rows):
        raise InputError(f"{data.path}: training saw all of its records. Simulate with another `seed`.")
    observer.note(f"Evaluating on {len(rows):,} records of {data.path.name} that training never saw")
    if len(rows) < unseen.sum(axis=1).min():
        observer.note("The models have different test splits. For more records, train all with the same `seed`.")
    return score(trained, data, rows, place, observer)


@refuses_lists
def evaluate(
    model: PathLike | None = None,
    dataset: PathLike | None = None,
    *,
    device: str = "auto",
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Evaluation:
    """Score a model on the records of a dataset that it was neither trained nor stopped on.

    Args:
        model, dataset: The defaults are the work folder's newest model, and its own test split.
        device: "cpu", "cuda", or "auto" for a GPU if one can be used.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    return compare([model], dataset, device=device, workdir=workdir, observer=observer)[0]
