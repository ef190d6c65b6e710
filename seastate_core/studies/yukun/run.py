"""The Yu Kun study's dataset, networks and scores."""

import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from seastate_core.datasets.dataset import Dataset
from seastate_core.learning.devices import choose_device
from seastate_core.learning.models.card import TEST, VALIDATION
from seastate_core.learning.models.model import Model, load_model
from seastate_core.learning.networks.attention import CrossAttention
from seastate_core.learning.networks.shape import ATTENTIONS
from seastate_core.learning.scoring.evaluation import Evaluation, score
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.jobs import Job
from seastate_core.simulation.presets import load_sea
from seastate_core.studies.bench import Bench
from seastate_core.studies.yukun import bound
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.vessel import load_vessel
from seastate_kernels.jit import Array

# The paper's grid search over its Table 2. The first value of each is the one that it settled on, in its Table 3.
_SHARED = {
    "learning_rate": (5e-4, 1e-3, 1e-4),
    "filters1": (128, 64, 32),
    "kernel1": (3, 1),
    "filters2": (128, 64, 32),
    "kernel2": (3, 1),
    "filters3": (64, 32),
    "kernel3": (3, 1),
}
_OWN: dict[str, dict[str, Any]] = {
    "rescnn": {"dense": (64, 32, 16)},
    "rescnn-sp": {"dense": (32, 64, 16), "pooling": (1, 3)},
    "mlstm": {"lstm": (128, 64, 32)},
}
# The titles of each architecture's networks: without attention, with CA and with ResCA.
FAMILIES = {name: (name, f"{name}-ca", f"{name}-resca") for name in ("rescnn", "rescnn-sp", "mlstm")}
# The paper scores each target over the top of its range.
SCALES = {"hs": 6.0, "omega_p": 0.9, "wave_heading": 180.0}
SPLITS = {"validation": VALIDATION, "test": TEST}
# How far below each motion's highest ordinate the bound may look, in decibels.
RANGES = (40, 60)
WHOLE, _STRETCHES, _QUICK = {"rate": 1, "samples": 3600}, {"rate": 0.5, "samples": 288}, {"rate": 0.4, "samples": 144}


def grid_points(architecture: str, budget: int, seed: int) -> list[dict[str, Any]]:
    """The paper's own point and then others, drawn without repeats, until the `budget` or the grid is spent."""
    axes: dict[str, Any] = _SHARED | _OWN[architecture]
    first, *others = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    random.Random(seed).shuffle(others)
    return [first, *others][: max(budget, 1)]


def scaled_errors(evaluation: Evaluation) -> Array:
    """On (target, record)."""
    return np.stack([evaluation.errors(target) / scale for target, scale in SCALES.items()])


def scores(evaluation: Evaluation) -> dict[str, dict[str, float]]:
    """The paper's Eqs. 5 to 7 for each scaled target, and their means."""
    metrics: dict[str, Any] = evaluation.metrics
    by_target = {}
    for target, scale in SCALES.items():
        own = metrics[target]
        by_target[target] = {"mse": (own["rmse"] / scale) ** 2, "mae": own["mae"] / scale, "nse": own["nse"]}
    return by_target | {"mean": {key: fmean(each[key] for each in by_target.values()) for key in by_target["hs"]}}


@dataclass(frozen=True)
class Results:
    """`networks` is keyed by title, as in "mlstm-resca" or "spectral", and then by split.

    `trials` holds each architecture's settings and validation loss at each point of the search. `bounds` holds the
    mean scaled variances on the test split, for each of `RANGES`. `evened` holds the mean scaled MSE on the
    validation split once a network's attention is made even.
    """

    networks: dict[str, dict[str, Evaluation]]
    trials: dict[str, list[dict[str, Any]]]
    bounds: dict[int, dict[str, float]]
    evened: dict[str, float]

    def figures(self) -> dict[str, Any]:
        networks = {
            title: {split: scores(evaluation) for split, evaluation in splits.items()}
            for title, splits in self.networks.items()
        }
        return {"networks": networks, "trials": self.trials, "bounds": self.bounds, "evened": self.evened}


def _bounds(data: Dataset, rows: Array) -> dict[int, dict[str, float]]:
    labels, response = {name: data.read(name)[rows] for name in bound.PARAMETERS}, response_of(load_vessel("yukun"))
    bounds = {}
    for decibels in RANGES:
        variances = bound.variances(data.source, response, labels, 10 ** (-decibels / 10))
        scaled = {target: float(variances[target].mean() / scale**2) for target, scale in SCALES.items()}
        bounds[decibels] = scaled | {"mean": sum(scaled.values()) / len(scaled)}
    return bounds


def _with_even_attention(model: Model) -> Model:
    model = deepcopy(model)
    for each in model.regressor.modules():
        if isinstance(each, CrossAttention):
            each.even_out()
    return model


def run(bench: Bench) -> Results:
    plan, vessel = bench.plan, load_vessel("yukun")
    sea = load_sea("yukun-paper", vessel)
    sea, n = (sea.replace(rate=1), 80) if plan.quick else (sea, 6000)
    size, epochs = (_QUICK, 3) if plan.quick else (WHOLE if plan.whole_records else _STRETCHES, None)
    points = {architecture: grid_points(architecture, plan.search, plan.seed) for architecture in FAMILIES}
    bench.require_room(sea, n, series=True, networks=7 + sum(map(len, points.values())))
    path = bench.dataset("yukun", vessel, sea, n, series=True)

    def train(wanted: Sequence[tuple[str, str, int]], **others: list[Job]) -> list[Path]:
        """The folder of each architecture, attention and point of the grid, and then of the `others`."""
        groups = {}
        for arch, attn, point in wanted:
            choice = Choice.checked(arch, attn=attn, recipe="paper", settings=size | points[arch][point], epochs=epochs)
            groups[f"{arch}-{attn}" + (f"-point-{point}" if point else "")] = [Job(path, choice)]
        return list(bench.train(groups | others).values())

    # As in the paper, the networks without attention are searched, on the validation split alone.
    tried = [(arch, "none", point) for arch in FAMILIES for point in range(len(points[arch])) if plan.search]
    trials: dict[str, list[dict[str, Any]]] = {}
    for (arch, _, point), folder in zip(tried, train(tried), strict=True):
        trials.setdefault(arch, []).append(points[arch][point] | {"validation": load_model(folder).card.history.best})
    best = {arch: int(np.argmin([trial["validation"] for trial in each])) for arch, each in trials.items()}

    nine = [(arch, attn, best.get(arch, 0)) for arch in FAMILIES for attn in ATTENTIONS]
    models = [load_model(each) for each in train(nine, spectral=[Job(path, Choice.checked("spectral", epochs=epochs))])]
    data, device = Dataset(path), choose_device(bench.device)
    rows = {split: np.flatnonzero(models[0].split == role) for split, role in SPLITS.items()}
    evens = [_with_even_attention(model) for model in models if model.card.attention != "none"]
    validated = score(models + evens, data, rows["validation"], device)
    tested = score(models, data, rows["test"], device)
    networks = {
        test.card.title: {"validation": each, "test": test} for each, test in zip(validated, tested, strict=False)
    }
    evened = {each.card.title: scores(each)["mean"]["mse"] for each in validated[len(models) :]}
    return Results(networks, trials, _bounds(data, rows["test"]), evened)
