"""Simulating a dataset."""

import shutil
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

import numpy as np

from seastate_core.datasets.dataset import FORMAT_VERSION, MARKER
from seastate_core.datasets.writer import Writer, bytes_a_record, publish
from seastate_core.errors import InputError
from seastate_core.features.base import Coordinate, Motions, Variable
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.observer import SILENT, Observer
from seastate_core.outputs import PathLike, fresh_path, staged
from seastate_core.parallel import run_chunks
from seastate_core.quantities import QUANTITIES, ROWS
from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.presets import load_sea
from seastate_core.waves.sea import Sea
from seastate_kernels.jit import Array

MAX_RECORDS = 2**31
_OTHER_FORMATS = (".csv", ".txt", ".json", ".nc", ".h5", ".npz", ".mat", ".parquet", ".xlsx")
_LABEL_CHUNK = 16384
# Samples of one motion that a thread takes at a time, when it writes them and when it only keeps features.
_SERIES_CHUNK, _FEATURE_CHUNK = 1 << 20, 1 << 23


def simulate(
    vessel: Vessel | PathLike,
    n: int,
    *,
    sea: Sea | PathLike | None = None,
    seed: int | None = None,
    motions: Sequence[str] = (),
    series: bool = True,
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Write `n` records to a Zarr dataset, and return its path. Without `series` it holds features instead."""
    if not isinstance(n, Integral) or not 1 <= n <= MAX_RECORDS:
        raise InputError(f"-n is {n}. Ask for 1 to {MAX_RECORDS:,} records, as a whole number.")
    vessel = load_vessel(vessel)
    sea = load_sea(sea, vessel)
    source = make_source(vessel, sea, seed, motions)
    path = Path(output) if output else fresh_path(workdir, f"{vessel.name}-{sea.name}", ".zarr")
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path}: a dataset is a Zarr store. Name it X.zarr; xarray converts it.")

    label_variables = {name: Variable({}, *QUANTITIES[name]) for name in Records(source, range(1)).labels()}
    features = FeatureSet([] if series else list(KINDS), sea)
    variables, coordinates = features.variables, features.coordinates
    if series:
        variables = {motion: Variable({"time": sea.samples}, *QUANTITIES[motion]) for motion in source.motions}
        coordinates = {"time": Coordinate(np.arange(sea.samples) / sea.rate, *QUANTITIES["time"])}
    made = source if series else source.model_copy(update={"sea": sea.at_own_bandwidth()})
    chunk = min((_SERIES_CHUNK if series else _FEATURE_CHUNK) // made.sea.samples, 1024, n // 8)
    chunk = max(chunk // made.group, 1) * made.group

    def labels(records: range) -> dict[str, Array]:
        return Records(source, records).labels()

    def series_of(records: range) -> dict[str, Array]:
        series = {motion: np.empty((chunk, sea.samples), np.float32) for motion in source.motions}
        for rows, group in Records(source, records).groups():
            for motion, values in series.items():
                values[rows] = group[ROWS.index(motion)]
        return series

    def features_of(records: range) -> dict[str, Array]:
        drawn = Records(made, records)
        # The stored labels are in float32, and features computed later from the series must agree.
        window, bandwidth = drawn.window.astype(np.float32), drawn.bandwidth.astype(np.float32)
        groups = (Motions(group[:3], made.sea.rate, window[rows], bandwidth[rows]) for rows, group in drawn.groups())
        return features.compute(groups)

    with staged(path, overwrite=overwrite, marker=MARKER) as draft:
        needed, free = n * bytes_a_record(variables | label_variables), shutil.disk_usage(draft.parent).free
        if needed > free:
            mend = "Ask for fewer records" + (", or pass --no-series." if series else ".")
            raise InputError(f"{path}: needs {needed / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free. {mend}")
        observer.note(f"{n:,} records of {vessel.name} in {sea.name} seas, seed {source.seed}, {needed / 1e9:.2f} GB")
        writer = Writer(draft, n)
        writer.add_coordinates({"record": Coordinate(range(n), *QUANTITIES["record"]), **coordinates})
        writer.add_variables(label_variables, _LABEL_CHUNK)
        writer.add_variables(variables, chunk)
        run_chunks(series_of if series else features_of, writer.write, n, chunk, task="Simulating", observer=observer)
        run_chunks(labels, writer.write, n, _LABEL_CHUNK, task="Labelling", observer=SILENT)
        attributes = {**source.model_dump(mode="json"), "features": features.settings}
        publish(draft, attributes | {"format_version": FORMAT_VERSION, "complete": True})
    return path
