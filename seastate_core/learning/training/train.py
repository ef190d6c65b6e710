"""Training a model on a dataset."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seastate_core.arguments import refuses_lists
from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.errors import InputError
from seastate_core.learning import team
from seastate_core.learning.devices import choose_device
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.feeds import held_out
from seastate_core.learning.training.jobs import Job, run_jobs
from seastate_core.observer import SILENT, Observer
from seastate_core.storage.outputs import PathLike
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.sea import Sea

DEFAULT_MINUTES = 20.0


@refuses_lists
def train(
    dataset: PathLike | None = None,
    *,
    arch: str = "spectral",
    attn: str = "none",
    motions: Sequence[str] = (),
    targets: Sequence[str] = (),
    recipe: str = "default",
    settings: Mapping[str, Any] | None = None,
    epochs: int | None = None,
    max_minutes: float | None = None,
    folds: int | None = None,
    fresh: bool = False,
    vessel: Vessel | PathLike | None = None,
    sea: Sea | PathLike | None = None,
    seed: int | None = None,
    device: str = "auto",
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Train on 80% of a dataset, stop and calibrate on 10%, and return the model's folder. The same call resumes.

    Args:
        dataset: A path or URL. The default is the work folder's newest that fits.
        arch, attn: "spectral", "mlp", "rescnn", "rescnn-sp" or "mlstm"; for the last three, "none", "ca" or "resca".
        motions, targets: What it sees and what it gives. The defaults are the dataset's.
        recipe, settings: "default" or "paper"; and changes to the recipe or the layers, as in `{"batch": 64}`.
        epochs, max_minutes: Limits on the training. With neither, it ends within about 20 minutes.
        folds: Trains so many networks, each validated on its own part of the records.
        fresh, vessel, sea: In place of a dataset, simulate this vessel in this sea anew for every batch.
        seed: Makes the run repeatable. The default is a fresh one, which is stored.
        device: "cpu", "cuda", or "auto" for a GPU if one can be used.
        output, overwrite: Where to write, by default in the work folder; and whether to replace what is there.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    if (epochs is not None and epochs < 1) or (max_minutes is not None and not max_minutes > 0):
        raise InputError("`epochs` and `max_minutes` must be above 0.")
    choice = Choice.checked(
        arch, attn=attn, motions=motions, targets=targets, recipe=recipe, settings=settings, epochs=epochs, folds=folds
    )
    if fresh and (vessel is None or dataset or folds):
        raise InputError("`fresh` needs `vessel`, and takes neither a dataset nor `folds`.")
    if not fresh and (vessel or sea):
        raise InputError("`vessel` and `sea` go with `fresh`. A dataset knows its own.")
    place = team.join(choose_device(device))
    observer = observer if team.leads() else SILENT

    def fits(data: Dataset) -> bool:
        usable = data.has_series or ARCHITECTURES[arch].features in data.stored
        return usable and {*choice.motions} <= {*data.source.motions}

    source = None
    if vessel is not None:
        source, dataset = held_out(vessel, sea, workdir, observer, series=ARCHITECTURES[arch].convolutional)
    data = find_dataset(dataset, workdir, fits, observer)
    minutes = max_minutes or (math.inf if choice.fixes_epochs else DEFAULT_MINUTES)
    return run_jobs(
        [Job(data.location, choice, fresh=source)], output, seed=seed, device=place, minutes=minutes,
        overwrite=overwrite, workdir=workdir, observer=observer,
    )  # fmt: skip
