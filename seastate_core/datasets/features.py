"""Adding features to a dataset that has series."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from seastate_core.arguments import refuses_lists
from seastate_core.compute.backend import Arrays, Backend
from seastate_core.compute.devices import Placed, check_device
from seastate_core.compute.parallel import spans
from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.datasets.folders import Disk
from seastate_core.datasets.writer import Job, Writer, fill, publish
from seastate_core.features.base import Features, compute_all
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import listed
from seastate_core.storage.outputs import PathLike, claimed


def _compute(data: Dataset, kinds: Sequence[Features], records: range, on: Backend) -> Arrays:
    read = data.series_chunk * (1 if on.name == "cpu" else 4)
    groups = (group for span in spans(records.start, records.stop, read) for group in data.motions(span, on=on))
    return on.joined((compute_all(kinds, group) for group in groups), len(records))


@refuses_lists
def add_features(
    dataset: PathLike | None = None,
    *,
    kinds: Sequence[str] = tuple(KINDS),
    device: str = "auto",
    scheduler: str | None = None,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path | str:
    """Store features in a dataset with series, and return its path or URL. After a break, the same call carries on.

    Args:
        dataset, kinds: A path or URL, by default the work folder's newest; and "peaks", "cross" or both.
        device, scheduler: "auto", "cpu" or "cuda"; and a Dask scheduler's address, or "local", to share the work.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    check_device(device, here=not scheduler)
    found = find_dataset(dataset, workdir, lambda _: True, observer)
    locked = isinstance(found.folder, Disk) and os.access(found.path.resolve().parent, os.W_OK)
    with claimed(found.path.resolve(), wait=True) if locked else nullcontext():
        # Another command may have changed it while this one waited.
        data = Dataset(found.location)
        features = FeatureSet([kind for kind in listed(kinds) if kind not in data.stored], data.source.sea)
        if not features.variables:
            observer.note("The dataset has these features already.")
            return data.location
        data.require_series()
        writer = Writer(data.folder, data.size, features.variables, 4 * data.series_chunk)
        job = Job("Computing features", Placed(partial(_compute, data, features.kinds), device), writer)
        fill([job], name=data.location, mend="Free some, and run it again.", scheduler=scheduler, observer=observer)
        known = FeatureSet(list(data.stored), data.source.sea).coordinates
        coordinates = {name: values for name, values in features.coordinates.items() if name not in known}
        stored = {kind: each.model_dump(mode="json") for kind, each in data.stored.items()}
        publish([writer], coordinates, {"features": stored | features.settings})
    return data.location
