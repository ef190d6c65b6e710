"""From a dataset to an untrained model and its examples. Nothing is fitted on any split but training."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from seastate_core.datasets.dataset import Dataset
from seastate_core.errors import InputError, require_one_of
from seastate_core.features.base import Motions
from seastate_core.features.cross import Cross
from seastate_core.features.peaks import Peaks
from seastate_core.features.series import Series
from seastate_core.learning.card import Card, History
from seastate_core.learning.familiarity import Familiarity
from seastate_core.learning.inputs import AnyFeatures, encode
from seastate_core.learning.model import TEST, TRAINING, VALIDATION, Inputs, Model
from seastate_core.learning.networks.shape import ATTENTIONS
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.targets import Targets
from seastate_core.observer import Observer
from seastate_core.quantities import MOTIONS, TARGETS, Motion
from seastate_core.settings import Settings
from seastate_kernels.jit import Array

FEWEST_RECORDS = 20
_FEWEST_SPECTRA = 30
_CONTEXT = ("speed", "window", "bandwidth")
_FAMILIAR_RECORDS = 16384


class Choice(Settings):
    """The network that the user asks for. No `motions` are all that the dataset has, and no `targets` the sea's."""

    architecture: str
    attention: str
    motions: tuple[Motion, ...]
    targets: tuple[str, ...]

    @classmethod
    def checked(cls, arch: str, attn: str, motions: Sequence[str], targets: Sequence[str]) -> "Choice":
        require_one_of("a network", arch, ARCHITECTURES)
        require_one_of("a kind of attention", attn, ATTENTIONS)
        if attn != "none" and not ARCHITECTURES[arch].has_attention:
            takers = [name for name, architecture in ARCHITECTURES.items() if architecture.has_attention]
            raise InputError(f"{arch} has no attention. --attn goes with {', '.join(takers)}.")
        for motion in motions:
            require_one_of("a motion", motion, MOTIONS)
        for target in targets:
            require_one_of("a target", target, TARGETS)
        ordered = tuple(motion for motion in MOTIONS if motion in motions)
        names = tuple(dict.fromkeys(targets))
        return cls(architecture=arch, attention=attn, motions=ordered, targets=names)


def read_labels(data: Dataset, rows: Array) -> dict[str, Array]:
    return {name: data.read(name)[rows] for name in (*TARGETS, *_CONTEXT)}


def _split(data: Dataset, seed: int, observer: Observer) -> Array:
    """Each record's split. Records made from one measured spectrum stay together."""
    groups = np.arange(data.size)
    if data.source.sea.spectra:
        spectra, owners = np.unique(data.read("spectrum"), return_inverse=True)
        groups = owners if len(spectra) >= _FEWEST_SPECTRA else groups
        shared = "" if groups is owners else ": too few to hold any out, so scores and intervals will flatter the model"
        observer.note(f"The records come from {len(spectra):,} spectra{shared}")
    order = np.random.default_rng(seed).permutation(groups.max() + 1)
    split, held_out = np.full(len(order), TRAINING, np.int8), len(order) // 10
    split[order[:held_out]], split[order[held_out : 2 * held_out]] = TEST, VALIDATION
    return split[groups]


def _cross(data: Dataset) -> Cross:
    return Cross(**data.stored["cross"]) if "cross" in data.stored else Cross.for_sea(data.source.sea)


def _features(kind: str, data: Dataset, training: Array) -> AnyFeatures:
    if kind == "cross":
        return _cross(data)
    if kind == "peaks":
        return Peaks(**data.stored["peaks"]) if "peaks" in data.stored else Peaks.for_sea(data.source.sea)
    rows = training[: 16 * data.source.group]
    groups = [motions.series for motions in data.motions(range(rows[-1] + 1), rows)]
    return Series.for_sample(Motions.whole(np.concatenate(groups, axis=1), data.source.sea.rate))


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


def prepare(
    choice: Choice, data: Dataset, history: History, path: Path, observer: Observer
) -> tuple[Model, Inputs, dict[str, Array]]:
    """An untrained model, and the inputs and labels of its training and validation records, in their order."""
    if data.size < FEWEST_RECORDS:
        raise InputError(f"{data.path}: has {data.size} records. Training needs at least {FEWEST_RECORDS}.")
    data.require(choice.motions)
    motions = choice.motions or tuple(motion for motion in MOTIONS if motion in data.source.motions)
    if not motions:
        raise InputError(f"{data.path}: has none of heave, roll and pitch, which the networks take.")
    choice = choice.model_copy(update={"motions": motions})
    architecture, split = ARCHITECTURES[choice.architecture], _split(data, history.seed, observer)
    rows, training = np.flatnonzero(split != TEST), np.flatnonzero(split == TRAINING)
    labels = read_labels(data, rows)
    seen = {name: values[split[rows] == TRAINING] for name, values in labels.items()}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in seen.items()}
    varying = {name: high - low > 1e-3 for name, (low, high) in ranges.items()}
    targets = _targets(choice, data, varying)

    features, cross = _features(architecture.features, data, training), _cross(data)
    if isinstance(features, Series):
        observer.note(f"The network sees {features.length} samples at {features.rate:.3g} Hz at a time")
    elif not data.holds(features):
        observer.note(f"Computing {features.kind} features. `seastate features` would store them for next time.")
    encoded = data.features(features, rows, partial(encode, features, choice.motions), observer)
    over_training = partial(data.features, cross, training[:_FAMILIAR_RECORDS])
    last = features.length if isinstance(features, Series) else encoded.shape[-1] - targets.relative
    card = Card(
        architecture=choice.architecture,
        attention=choice.attention,
        motions=choice.motions,
        features=features,
        input_shape=(*encoded.shape[1:-1], last),
        context=[name for name in _CONTEXT if varying[name] and (name == "speed" or features.kind == "cross")],
        targets=targets,
        source=data.source,
        dataset=Path(os.path.relpath(data.path.resolve(), path.resolve())).as_posix(),
        ranges=ranges,
        familiarity=Familiarity.fit(cross, motions, over_training, scale_free=targets.relative),
        history=history,
    )
    model = Model(card, split, path)
    return model, model.inputs(encoded, labels), labels
