"""The USV study's datasets, networks and scores."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from seastate_core.learning.scoring.evaluation import Evaluation, evaluate
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.jobs import Job
from seastate_core.simulation.presets import load_sea
from seastate_core.studies.bench import Bench
from seastate_core.vessels.vessel import Vessel, load_vessel

TARGETS = ("hs", "t1", "wave_heading")
ALL = "heave+pitch+roll"
SETS = ("heave", "pitch", "roll", "heave+pitch", "heave+roll", "pitch+roll", ALL)
PUBLISHED_ROLL, OUR_ROLL = ROLL_MODELS = ("jensen-2004", "oscillator")
# Records, folds and epochs.
_FULL, _QUICK = (48_000, 5, None), (400, 2, 2)

# A roll model, a set of motions and a target.
Key = tuple[str, str, str]


def over_folds(evaluation: Evaluation, target: str) -> dict[str, float]:
    """The RMSE's mean and deviation over the folds, and the means of the usual R² and of the paper's Eq. 12."""
    truth = evaluation.truth[target]
    errors = np.stack([fold.errors(target) for fold in evaluation.folds])
    squares = np.mean(errors**2, axis=1)
    return {
        "rmse": float(np.sqrt(squares).mean()),
        "rmse_deviation": float(np.sqrt(squares).std(ddof=1)),
        "r2": float(1 - squares.mean() / truth.var()),
        "eq12": float(np.mean((truth + errors - truth.mean()) ** 2) / truth.var()),
    }


@dataclass(frozen=True)
class Results:
    """All on the one test split. Networks that do not see roll are the same under both roll models."""

    networks: dict[Key, Evaluation]
    spectral: Evaluation

    def figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"spectral": {target: over_folds(self.spectral, target) for target in TARGETS}}
        for (roll, motions, target), evaluation in self.networks.items():
            figures.setdefault(roll, {}).setdefault(motions, {})[target] = over_folds(evaluation, target)
        return figures


def _group(motions: str, target: str) -> str:
    """Names the networks of one shape, which train as a stack."""
    return f"{motions.count('+') + 1}-dof-{'heading' if target == 'wave_heading' else 'height-and-period'}"


def run(bench: Bench) -> Results:
    (n, folds, epochs), usv = _QUICK if bench.plan.quick else _FULL, load_vessel("usv")
    vessels = {roll: Vessel(**dict(usv) | {"roll_model": roll}) for roll in ROLL_MODELS}
    bench.require_room(load_sea("usv-paper", usv), len(vessels) * n, series=False, networks=2 * folds)
    data = {
        roll: bench.dataset(roll, each, load_sea("usv-paper", each), n, series=False) for roll, each in vessels.items()
    }

    groups: dict[str, list[Job]] = {}
    keys = [key for key in product(ROLL_MODELS, SETS, TARGETS) if key[0] == PUBLISHED_ROLL or "roll" in key[1]]
    for roll, motions, target in keys:
        choice = Choice.checked(
            "mlp", motions=motions.split("+"), targets=[target], recipe="paper", epochs=epochs, folds=folds
        )
        groups.setdefault(_group(motions, target), []).append(Job(data[roll], choice, f"{roll}-{motions}-{target}"))
    groups["spectral"] = [Job(data[PUBLISHED_ROLL], Choice.checked("spectral", epochs=epochs, folds=folds))]
    longest_first = ("2-dof-height-and-period", "3-dof-height-and-period", "spectral", "2-dof-heading", "1-dof-heading")
    folders = bench.train({name: groups[name] for name in (*longest_first, *groups)})

    networks = {key: evaluate(folders[_group(*key[1:])] / "-".join(key), device=bench.device) for key in keys}
    return Results(networks, evaluate(folders["spectral"], device=bench.device))
