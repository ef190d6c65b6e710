"""Training models from start to finish. Those of one shape train as a stack."""

import math
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from seastate_core.datasets.dataset import Dataset
from seastate_core.datasets.source import Source
from seastate_core.learning import team
from seastate_core.learning.devices import describe, within_memory
from seastate_core.learning.models.model import MARKER, fold_path
from seastate_core.learning.models.predictor import Inputs
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.training.checkpoint import Checkpoint, Progress
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.loop import Fit, Loop
from seastate_core.learning.training.preparation import Prepared, prepare
from seastate_core.learning.training.scratch import selected
from seastate_core.observer import Observer
from seastate_core.storage.outputs import Draft, PathLike, digest, require_room, resumable

# A small dataset gets more epochs, up to this many steps.
_FEWEST_STEPS = 3000
_CALIBRATION_RECORDS = 2000
# A forward pass, as a share of a training step.
_FORWARD = 0.35
_STRANGER = 1.2
# A checkpoint holds the weights four times over. It is there twice while it is replaced, and the model is one more.
_COPIES_ON_DISK = 9


@dataclass(frozen=True)
class Job:
    """A model to train, with all its folds. With a `name`, it gets a folder of its own within the output."""

    dataset: PathLike
    choice: Choice
    name: str = ""
    fresh: Source | None = None


def _stacks(fits: Sequence[Fit]) -> list[list[Fit]]:
    stacks: dict[object, list[Fit]] = {}
    for place, fit in enumerate(fits):
        card, weights = fit.model.card, fit.model.regressor.state_dict()
        shapes = (*(each.shape for each in weights.values()), fit.feed.training.shape, fit.feed.validation.shape)
        alike = (card.architecture, card.recipe, shapes) if ARCHITECTURES[card.architecture].stacks else place
        stacks.setdefault(alike, []).append(fit)
    return list(stacks.values())


def _plan(loop: Loop, seconds: float, observer: Observer, *, fixed: bool) -> Progress:
    """Plan as many epochs as are worth running and fit in `seconds`, and say so."""
    feed, a_record = loop.feed, loop.seconds_a_step() / loop.batch
    stretches = math.ceil(feed.records.inputs.shape[-1] / feed.stretch) if feed.stretch else 1
    validation = a_record * _FORWARD * stretches * len(feed.validation)
    an_epoch = a_record * len(feed.training) + validation
    calibration = a_record * _FORWARD * stretches * min(len(feed.validation), _CALIBRATION_RECORDS)
    # The last validation and the calibration come after the time is up.
    seconds = max(seconds - validation - calibration, 0.25 * seconds, 1.0)
    worth = max(loop.recipe.epochs, min(_FEWEST_STEPS // loop.steps, 4 * loop.recipe.epochs))
    planned = loop.recipe.epochs if fixed else team.agree(max(int(min(worth, seconds / an_epoch + 0.5)), 1))
    start = {"planned": planned, "hardware": describe(feed.device)}
    histories = [fit.model.card.history.model_copy(update=start) for fit in loop.fits]
    minutes, several = (min(planned * an_epoch, seconds) + calibration) / 60, f" {len(histories)} networks"
    observer.note(
        f"Training{several * (len(histories) > 1)} for up to {planned} epochs of {len(feed.training):,} records "
        f"on {start['hardware']}, seed {histories[0].seed}: about {max(minutes, 0.1):.1f} minutes"
    )
    return Progress(histories=histories, seconds=seconds, tight=team.agree(planned * an_epoch > 0.6 * seconds))


def _calibrate(fit: Fit, prepared: Prepared) -> None:
    """Complete the model's card from its validation records."""
    model, inputs, rows = fit.model, prepared.inputs, np.asarray(fit.feed.validation[:_CALIBRATION_RECORDS])
    card, held_out = model.card, Inputs(*(selected(each, rows, model.path) for each in inputs))
    truth = {name: values[rows] for name, values in prepared.labels.items()}
    columns, errors, strangeness = model.outputs(held_out)
    factors = card.targets.calibrate(columns, errors, truth, held_out.log_size)
    # Of series, the strangeness is only the size, which has a range of its own.
    strangest = None if model.regressor.stretch else _STRANGER * strangeness
    familiarity = card.familiarity.model_copy(update={"strangest": strangest})
    model.card = card.model_copy(update={"interval_factors": factors, "familiarity": familiarity})


def _train(prepared: Sequence[Prepared], draft: Draft, deadline: float, observer: Observer, *, fixed: bool) -> None:
    every = [fit for each in prepared for fit in each.fits]
    if team.leads() and not any(draft.folder.glob("checkpoint-*")):
        weights = sum(each.nbytes for fit in every for each in fit.model.regressor.state_dict().values())
        splits = sum(fit.model.split.nbytes for fit in every)
        require_room(draft.path, _COPIES_ON_DISK * weights + splits, "Free some, or name another disk with `output`.")
    stacks = _stacks(every)
    for place, fits in enumerate(stacks):
        loop, seconds = Loop(fits), team.agree(deadline - time.monotonic()) / (len(stacks) - place)
        # A network or recipe that has been rewritten since a break starts afresh.
        shapes = {name: each.shape for name, each in loop.regressor.state_dict().items()}
        checkpoint = Checkpoint(draft.folder / f"checkpoint-{place}-{digest(f'{shapes} {loop.recipe}')}")
        if progress := checkpoint.progress:
            done = max(len(history.epochs) for history in progress.histories)
            observer.note(f"Resuming after epoch {done} of {progress.histories[0].planned}")
            deadline -= progress.spent
        histories = loop.run(progress or _plan(loop, seconds, observer, fixed=fixed), checkpoint, observer)
        for fit, history in zip(fits, histories, strict=True):
            fit.model.card = fit.model.card.model_copy(update={"history": history})
        kept = ", ".join(f"{history.best_epoch} of {len(history.epochs)}" for history in histories)
        observer.note(f"Kept epoch {kept}, after {max(history.seconds for history in histories) / 60:.1f} minutes")


def _save(jobs: Sequence[Job], prepared: Sequence[Prepared], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for job, each in zip(jobs, prepared, strict=True):
        for fold, fit in enumerate(each.fits):
            _calibrate(fit, each)
            fit.model.save(fold_path(folder / job.name, fold))


def run_jobs(
    jobs: Sequence[Job], output: PathLike | None, *, seed: int | None, device: torch.device, minutes: float = math.inf,
    overwrite: bool = False, workdir: PathLike | None = None, observer: Observer,
) -> Path:  # fmt: skip
    """Train every job's model within `minutes`, and return their folder. After a break, the same call carries on."""
    deadline, datasets = time.monotonic() + 60 * minutes, [Dataset(job.dataset) for job in jobs]
    pairs, choice = list(zip(jobs, datasets, strict=True)), jobs[0].choice
    work = resumable(
        output, workdir=workdir, name=f"{datasets[0].source.vessel.name}-{choice.architecture}", suffix=".model",
        job=repr(([(data.source, data.size, job.choice, bool(job.fresh)) for job, data in pairs], minutes)), seed=seed,
        overwrite=overwrite, marker=MARKER, observer=observer,
    )  # fmt: skip
    with ExitStack() as stack, torch.random.fork_rng(devices=[]), within_memory("Set a smaller batch or network."):
        draft = team.agree(stack.enter_context(work) if team.leads() else None)
        assert draft
        prepared = [
            prepare(job.choice, data, draft.seed, draft.path / job.name, device, observer, job.fresh)
            for job, data in pairs
        ]
        _train(prepared, draft, deadline, observer, fixed=choice.fixes_epochs)
        if team.leads():
            _save(jobs, prepared, draft.output)
    # This also keeps any process from returning before the models are there.
    return team.agree(draft.path)
