"""From a dataset to untrained models, one a fold, and their records. Nothing is fitted on the test split."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from seastate_core.datasets.dataset import Dataset
from seastate_core.datasets.folders import is_url
from seastate_core.datasets.source import Source
from seastate_core.errors import InputError
from seastate_core.features.base import Motions
from seastate_core.features.series import Series
from seastate_core.learning.models.card import TEST, TRAINING, VALIDATION, Card, History
from seastate_core.learning.models.encoding import CONTEXT, AnyFeatures, Encoding, Targets
from seastate_core.learning.models.familiarity import Familiarity
from seastate_core.learning.models.model import Model, fold_path
from seastate_core.learning.models.predictor import Inputs
from seastate_core.learning.models.regressor import Batch
from seastate_core.learning.networks.convolution import SAMPLES_A_STEP
from seastate_core.learning.networks.mlp import ordinates_for
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.feeds import Feed, FreshFeed
from seastate_core.learning.training.loop import Fit
from seastate_core.learning.training.scratch import gathered, selected
from seastate_core.observer import Observer
from seastate_core.quantities import MOTIONS, TARGETS
from seastate_core.waves.sea import Sensor
from seastate_kernels.jit import Array

_FEWEST_SPECTRA = 30
FEWEST_RECORDS = 20
_FAMILIAR_RECORDS, _SCALER_RECORDS = 16384, 8192
# The first hides a sensor's noise, which differs from log to log. The second is for seas without any.
_FLOOR, _CLEAN_FLOOR = 1e-4, 1e-6
# The records stay on a GPU if they leave most of it free.
_RESIDENT_SHARE = 0.4


def splits(data: Dataset, seed: int, folds: int | None, observer: Observer) -> Array:
    """Each record's role, on (fold, record). A seed gives the same tenth for the test, whatever the folds.

    Records made from one measured spectrum stay together.
    """
    groups = np.arange(data.size)
    if data.source.sea.spectra:
        spectra, owners = np.unique(data.read("spectrum"), return_inverse=True)
        groups = owners if len(spectra) >= _FEWEST_SPECTRA else groups
        shared = "" if groups is owners else ": too few to hold any out, so scores and intervals will flatter the model"
        observer.note(f"The records come from {len(spectra):,} spectra{shared}")
    order = np.random.default_rng(seed).permutation(groups.max() + 1)
    test, rest = np.split(order, [len(order) // 10])
    held_out = len(rest) // folds if folds else len(test)
    if held_out < 2:
        raise InputError(f"{data.path}: has too few records for {folds} folds.")
    roles = np.full((folds or 1, len(order)), TRAINING, np.int8)
    roles[:, test] = TEST
    for fold, role in enumerate(roles):
        role[rest[fold * held_out : (fold + 1) * held_out]] = VALIDATION
    return np.ascontiguousarray(roles[:, groups])


@dataclass(frozen=True)
class Prepared:
    """`inputs` and `labels` are those of the records outside the test split, in their order."""

    fits: list[Fit]
    inputs: Inputs
    labels: dict[str, Array]


def read_labels(data: Dataset, rows: Array) -> dict[str, Array]:
    return {name: data.read(name)[rows] for name in (*TARGETS, *CONTEXT)}


def _features(choice: Choice, data: Dataset, training: Array) -> AnyFeatures:
    kind = ARCHITECTURES[choice.architecture].features
    if kind != "series":
        features: AnyFeatures = data.settings_of(kind)
        return features
    sea, rows = data.source.sea, training[: 16 * data.source.group]
    groups = [motions.series for motions in data.motions(range(rows[-1] + 1), rows)]
    rate = choice.layers.rate or Series.for_sample(Motions.whole(np.concatenate(groups, axis=1), sea.rate)).rate
    samples = min(choice.layers.samples, round(sea.samples * rate / sea.rate))
    if rate > sea.rate or samples < 3 * SAMPLES_A_STEP:
        raise InputError(
            f"{data.path}: cannot give {choice.layers.samples} samples at {rate:.3g} Hz. Set another rate."
        )
    return Series(rate=rate, length=samples // SAMPLES_A_STEP * SAMPLES_A_STEP)


def _targets(choice: Choice, data: Dataset, varying: Mapping[str, bool]) -> Targets:
    sea = data.source.sea
    # Telling every direction from every other takes all three motions.
    blind = () if sea.half_circle or choice.motions == MOTIONS else ("wave_heading", "spread")
    names = choice.targets or [name for name in sea.targets if varying[name] and name not in blind]
    if not names or not all(varying[name] for name in names):
        known = ", ".join(name for name in TARGETS if varying[name]) or "none"
        raise InputError(f"{data.path}: a target must vary between records. Those that do here: {known}.")
    relative = ARCHITECTURES[choice.architecture].scale_free
    return Targets(names=names, relative=relative, heading_range=sea.half_circle)


def _with_motions(choice: Choice, data: Dataset) -> Choice:
    if data.size < FEWEST_RECORDS:
        raise InputError(f"{data.path}: has {data.size} records. Training needs at least {FEWEST_RECORDS}.")
    data.require(choice.motions)
    motions = choice.motions or tuple(motion for motion in MOTIONS if motion in data.source.motions)
    if not motions:
        raise InputError(f"{data.path}: has none of heave, roll and pitch, which the networks take.")
    return choice.model_copy(update={"motions": motions})


def _read(
    data: Dataset, features: AnyFeatures, encode: Callable[[Mapping[str, Array]], Array], rows: Array, familiar: Array,
    near: Path, observer: Observer,
) -> tuple[Array, Array]:  # fmt: skip
    """The network's inputs for `rows`, and the packed cross-spectra of the `familiar` ones among them."""
    cross, spectra = data.settings_of("cross"), list[Array]()
    if features != cross:
        encoded = gathered(data.features(features, rows, encode, observer), len(rows), near)
        return encoded, np.concatenate(list(data.features(cross, familiar, Familiarity.pack, observer)))

    def in_one_pass() -> Iterator[Array]:
        wanted, start = np.isin(rows, familiar), 0
        for piece, packed in data.features(cross, rows, lambda each: (encode(each), Familiarity.pack(each)), observer):
            if (kept := wanted[start : (start := start + len(piece))]).any():
                spectra.append(packed[kept])
            yield piece

    return gathered(in_one_pass(), len(rows), near), np.concatenate(spectra)


def _card_and_inputs(
    choice: Choice, data: Dataset, roles: Array, labels: Mapping[str, Array], seed: int, near: Path, observer: Observer
) -> tuple[Card, Array]:
    """`labels` and the inputs are those of the records outside the test split."""
    rows, training = np.flatnonzero(roles != TEST), np.flatnonzero(roles == TRAINING)
    seen = roles[rows] == TRAINING
    ranges = {name: (float(values[seen].min()), float(values[seen].max())) for name, values in labels.items()}
    varying = {name: high - low > 1e-3 for name, (low, high) in ranges.items()}
    targets, features = _targets(choice, data, varying), _features(choice, data, training)
    if isinstance(features, Series):
        observer.note(f"The network sees {features.length} samples at {features.rate:.3g} Hz at a time")
    elif not data.holds(features):
        observer.note(f"Computing {features.kind} features. `seastate.add_features` would store them for next time.")
    floor = _CLEAN_FLOOR if data.source.sea.sensor == Sensor() else _FLOOR
    encoding = Encoding(ordinates=max(map(ordinates_for, targets.names)), floor=floor)
    encode = partial(encoding.apply, features, choice.motions)
    encoded, spectra = _read(data, features, encode, rows, training[:_FAMILIAR_RECORDS], near, observer)
    cross = data.settings_of("cross")
    card = Card(
        architecture=choice.architecture,
        attention=choice.attention,
        layers=choice.layers if isinstance(features, Series) else None,
        motions=choice.motions,
        features=features,
        encoding=encoding,
        input_shape=(),
        context=[name for name in CONTEXT if varying[name] and (name == "speed" or features.kind == "cross")],
        targets=targets,
        source=data.source,
        dataset="",
        ranges=ranges,
        familiarity=Familiarity.fit(cross, choice.motions, floor, spectra, scale_free=targets.relative),
        recipe=choice.recipe(len(choice.motions), targets.names[0]),
        records=len(training),
        fresh=False,
        folds=None,
        history=History(seed=seed),
    )
    return card.model_copy(update={"input_shape": card.encoded_shape}), encoded


def _way_to(data: Dataset, folder: Path) -> str:
    if is_url(data.location):
        # A URL may hold a password, and models are passed around.
        return ""
    return Path(os.path.relpath(data.path.resolve(), folder.resolve())).as_posix()


def _placed(records: Batch, device: torch.device) -> Batch:
    fits = device.type == "cuda" and records.inputs.nbytes < _RESIDENT_SHARE * torch.cuda.mem_get_info(device)[0]
    return Batch(*(tensor.to(device) for tensor in records)) if fits else records


def prepare(
    choice: Choice,
    data: Dataset,
    seed: int,
    path: Path,
    device: torch.device,
    observer: Observer,
    fresh: Source | None = None,
) -> Prepared:
    """With a `fresh` source, the networks train on its records beyond those of the dataset."""
    choice, roles = _with_motions(choice, data), splits(data, seed, choice.folds, observer)
    rows, indices = np.flatnonzero(roles[0] != TEST), data.indices
    labels = read_labels(data, rows)
    card, encoded = _card_and_inputs(choice, data, roles[0], labels, seed, path, observer)

    models = []
    for fold, role in enumerate(roles):
        folder, split = fold_path(path, fold), np.full(indices[-1] + 1, TEST, np.int8)
        split[indices] = role
        torch.manual_seed(seed + fold)
        own = {"dataset": _way_to(data, folder), "folds": None if fold else choice.folds, "fresh": bool(fresh)}
        models.append(Model(card.model_copy(update=own), split, folder))
    inputs = models[0].inputs(encoded, labels)
    held = Batch.of(inputs, card.targets.encode(labels, inputs.log_size))
    records, fits = _placed(held, device), []
    for fold, model in enumerate(models):
        training, validation = (np.flatnonzero(roles[fold, rows] == role) for role in (TRAINING, VALIDATION))
        sample = (torch.from_numpy(selected(each.numpy(), training[:_SCALER_RECORDS], path)) for each in held)
        model.regressor.fit_scalers(Batch(*sample), maxabs=card.recipe.scaling == "maxabs")
        parts, stretch = map(torch.from_numpy, (training, validation)), model.regressor.to(device).stretch
        fed = (records, next(parts), next(parts), stretch, (seed, fold), device)
        fits.append(Fit(model, FreshFeed(*fed, fresh, model) if fresh else Feed(*fed)))
    return Prepared(fits, inputs, labels)
