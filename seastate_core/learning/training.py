"""Training a model on a dataset."""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.errors import InputError
from seastate_core.learning.card import History
from seastate_core.learning.checkpoint import Checkpoint
from seastate_core.learning.devices import choose_device
from seastate_core.learning.loop import Examples, Loop
from seastate_core.learning.model import MARKER, TEST, TRAINING, VALIDATION, Inputs, Model
from seastate_core.learning.preparation import Choice, prepare
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike, fresh_path, staged
from seastate_core.quantities import listed
from seastate_core.settings import choose_seed
from seastate_kernels.jit import Array

DEFAULT_MINUTES = 20.0
# A small dataset gets more epochs, up to this many steps.
_FEWEST_STEPS = 3000
_SCALER_RECORDS, _CALIBRATION_RECORDS = 8192, 2000
# A forward pass, as a share of a training step.
_FORWARD = 0.35
_STRANGER = 1.2


def _examples(model: Model, inputs: Inputs, labels: Mapping[str, Array], device: torch.device) -> Examples:
    roles = torch.from_numpy(model.split[model.split != TEST])
    columns = torch.from_numpy(model.card.targets.encode(labels, inputs.log_size))
    tensors = inputs.values.to(device), inputs.context.to(device), columns.to(device)
    return Examples(tensors, torch.where(roles == TRAINING)[0], torch.where(roles == VALIDATION)[0])


def _fit(
    loop: Loop,
    history: History,
    epochs: int | None,
    seconds: float,
    checkpoint: Checkpoint,
    observer: Observer,
) -> History:
    """Plan as many epochs as are worth running and fit in `seconds`, say so, and run them."""
    examples, a_record = loop.examples, loop.seconds_a_record()
    an_epoch = a_record * (len(examples.training) + _FORWARD * len(examples.validation))
    stretches = math.ceil(examples.tensors[0].shape[-1] / loop.regressor.stretch) if loop.regressor.stretch else 1
    calibration = a_record * _FORWARD * stretches * min(len(examples.validation), _CALIBRATION_RECORDS)
    seconds = max(seconds - calibration, 0.25 * seconds, 1.0)
    if history.epochs:
        observer.note(f"Resuming after epoch {len(history.epochs)} of {history.planned}")
    else:
        worth = max(loop.recipe.epochs, min(_FEWEST_STEPS // loop.steps, 4 * loop.recipe.epochs))
        planned = epochs or max(int(min(worth, seconds / an_epoch + 0.5)), 1)
        history = history.model_copy(update={"planned": planned})
        minutes = (min(planned * an_epoch, seconds) + calibration) / 60
        observer.note(
            f"Training for up to {planned} epochs of {len(examples.training):,} records on the "
            f"{examples.tensors[0].device.type.upper()}, seed {history.seed}: about {max(minutes, 0.1):.1f} minutes"
        )
    return loop.run(history, seconds, checkpoint, observer, tight=history.planned * an_epoch > 0.6 * seconds)


def _calibrate(model: Model, inputs: Inputs, labels: Mapping[str, Array], rows: Array, history: History) -> None:
    """Complete the model's card from the validation records `rows`."""
    card, held_out = model.card, Inputs(inputs.values[rows], inputs.context[rows], inputs.log_size[rows])
    truth = {name: values[rows] for name, values in labels.items()}
    factors = card.targets.calibrate(*model.columns(held_out), truth, held_out.log_size)
    # Of series, the strangeness is only the size, which has a range of its own.
    strangest = None if model.regressor.stretch else _STRANGER * model.strangeness(held_out)
    familiarity = card.familiarity.model_copy(update={"strangest": strangest})
    model.card = card.model_copy(update={"history": history, "interval_factors": factors, "familiarity": familiarity})


def train(
    dataset: PathLike | None = None,
    *,
    arch: str = "spectral",
    attn: str = "none",
    motions: Sequence[str] = (),
    targets: Sequence[str] = (),
    epochs: int | None = None,
    max_minutes: float | None = None,
    seed: int | None = None,
    device: str = "auto",
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Train on 80% of a dataset, stop early and calibrate on 10%, and return the saved model's folder.

    With neither `epochs` nor `max_minutes`, it ends within about 20 minutes. The same call resumes after a break.
    """
    started = time.monotonic()
    choice, place = Choice.checked(arch, attn, listed(motions), listed(targets)), choose_device(device)
    if (epochs is not None and epochs < 1) or (max_minutes is not None and not max_minutes > 0):
        raise InputError("--epochs and --max-minutes must be above 0.")
    architecture = ARCHITECTURES[arch]

    def fits(data: Dataset) -> bool:
        return (data.has_series or architecture.features in data.stored) and {*choice.motions} <= {*data.source.motions}

    data = find_dataset(dataset, workdir, fits, observer)
    path = Path(output) if output else fresh_path(workdir, f"{data.source.vessel.name}-{arch}", ".model")
    checkpoint = Checkpoint(path.parent, (data.source, data.size, choice, epochs, max_minutes, seed))
    history = checkpoint.history or History(seed=choose_seed(seed))
    minutes = max_minutes or (math.inf if epochs else DEFAULT_MINUTES)

    with staged(path, overwrite=overwrite, marker=MARKER) as draft, torch.random.fork_rng(devices=[]):
        torch.manual_seed(history.seed)
        model, inputs, labels = prepare(choice, data, history, path, observer)
        examples = _examples(model, inputs, labels, place)
        model.regressor.to(place).fit_scalers(*examples.take(examples.training[:_SCALER_RECORDS]))
        loop = Loop(model.regressor, examples, architecture.recipe)
        history = _fit(loop, history, epochs, 60 * minutes - (time.monotonic() - started), checkpoint, observer)
        _calibrate(model, inputs, labels, np.asarray(examples.validation[:_CALIBRATION_RECORDS]), history)
        model.save(draft)
    checkpoint.remove()
    observer.note(f"Kept epoch {history.best_epoch} of {len(history.epochs)}, after {history.seconds / 60:.1f} minutes")
    return path
