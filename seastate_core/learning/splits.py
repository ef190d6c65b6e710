"""Which records train a model, which stop and calibrate it, and which test it."""

import numpy as np

from seastate_core.datasets.dataset import Dataset
from seastate_core.errors import InputError
from seastate_core.observer import Observer
from seastate_kernels.jit import Array

TRAINING, VALIDATION, TEST = range(3)
_FEWEST_SPECTRA = 30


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
