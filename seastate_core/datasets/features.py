"""Adding features to a dataset that has series."""

import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from seastate_core.datasets.dataset import Dataset, find_dataset
from seastate_core.datasets.writer import Writer, publish
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike, claimed
from seastate_core.parallel import run_chunks, spans
from seastate_core.quantities import listed
from seastate_kernels.jit import Array


def add_features(
    dataset: PathLike | None = None,
    *,
    kinds: Sequence[str] = tuple(KINDS),
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Store the `kinds` of feature that a dataset lacks in it, and return its path. None is the newest dataset."""
    data = find_dataset(dataset, workdir, lambda _: True, observer)
    features = FeatureSet([kind for kind in listed(kinds) if kind not in data.stored], data.source.sea)
    if not features.variables:
        observer.note("The dataset has these features already.")
        return data.path

    read = data.series_chunk
    chunk = 4 * read
    with claimed(data.path.resolve(), wait=True) as scratch:
        shutil.rmtree(scratch / "new", ignore_errors=True)
        writer = Writer(scratch / "new", data.size)
        writer.add_coordinates(features.coordinates)
        writer.add_variables(features.variables, chunk)

        def work(records: range) -> dict[str, Array]:
            groups = chain.from_iterable(map(data.motions, spans(records.start, records.stop, read)))
            return features.compute(groups)

        run_chunks(work, writer.write, data.size, chunk, task="Computing features", observer=observer)
        # Each array arrives whole. One that is there already, from another run, is the same.
        for name in [*features.coordinates, *features.variables]:
            if not (data.path / name).exists():
                shutil.move(scratch / "new" / name, data.path / name)
        shutil.rmtree(scratch / "new")
    publish(data.path, {"features": Dataset(data.path).stored | features.settings})
    return data.path
