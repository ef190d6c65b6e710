"""Simulating a dataset."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from pathlib import Path

import numpy as np

from seastate_core.arguments import refuses_lists
from seastate_core.compute.backend import Arrays, Backend
from seastate_core.compute.devices import Placed, check_device
from seastate_core.compute.parallel import spans
from seastate_core.datasets.dataset import LABEL_CHUNK, MARKER
from seastate_core.datasets.folders import Disk, Folder, Url, as_path, is_url
from seastate_core.datasets.source import MAX_RECORDS, Source
from seastate_core.datasets.writer import Job, Writer, fill, publish
from seastate_core.errors import InputError
from seastate_core.features.base import Coordinate, Variable
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import QUANTITIES
from seastate_core.settings import FORMAT_VERSION
from seastate_core.simulation.generate import Generator
from seastate_core.simulation.presets import load_sea
from seastate_core.simulation.records import Loaded, Records
from seastate_core.simulation.sources import make_source
from seastate_core.storage.outputs import PathLike, resumable
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Sea
from seastate_kernels.jit import source_digest

_OTHER_FORMATS = (".csv", ".txt", ".json", ".nc", ".h5", ".npz", ".mat", ".parquet", ".xlsx")
# Samples of one motion that a thread takes at a time, when it writes them and when it only keeps features.
_SERIES_CHUNK, _FEATURE_CHUNK = 1 << 20, 1 << 23
# The search for a peak takes 7 kB a record.
_LABELLED_AT_ONCE = 4096


def _labels(source: Source, loaded: Loaded, records: range, on: Backend) -> Arrays:
    pieces = spans(records.start, records.stop, _LABELLED_AT_ONCE)
    return on.joined((Records(source, piece, on, loaded).labels() for piece in pieces), len(records))


def _write(
    source: Source, n: int, series: bool, folder: Folder, name: Path | str, device: str, scheduler: str | None,
    observer: Observer,
) -> None:  # fmt: skip
    sea, features = source.sea, FeatureSet([] if series else list(KINDS), source.sea)
    variables, coordinates = features.variables, features.coordinates
    if series:
        variables = {motion: Variable({"time": sea.samples}, *QUANTITIES[motion]) for motion in source.motions}
        coordinates = {"time": Coordinate(np.arange(sea.samples) / sea.rate, *QUANTITIES["time"])}
    generator = Generator(source, None if series else features.kinds)
    made = generator.source
    chunk = min((_SERIES_CHUNK if series else _FEATURE_CHUNK) // made.sea.samples, 1024, n // 8)
    writer = Writer(folder, n, variables, max(chunk // made.group, 1) * made.group)
    labels = {label: Variable({}, *QUANTITIES[label]) for label in Records(source, range(1)).labels()}
    labeller = Writer(folder, n, labels, LABEL_CHUNK)

    size = n * sum(each.chunk_bytes // each.chunk for each in (writer, labeller))
    observer.note(f"{n:,} records of {source.vessel.name} in {sea.name} seas, seed {source.seed}, {size / 1e9:.2f} GB")
    jobs = [
        Job("Simulating", Placed(generator, device), writer),
        Job("Labelling", Placed(partial(_labels, source, Loaded.of(source)), "cpu"), labeller),
    ]
    mend = "Ask for fewer records" + (", or pass `series=False`." if series else ".")
    fill(jobs, name=name, mend=mend, scheduler=scheduler, observer=observer)
    attributes = {**source.model_dump(mode="json"), "features": features.settings, "format_version": FORMAT_VERSION}
    coordinates = {"record": Coordinate(range(n), *QUANTITIES["record"]), **coordinates}
    publish([writer, labeller], coordinates, attributes | {"complete": True})


@refuses_lists
def simulate(
    vessel: Vessel | PathLike,
    n: int,
    *,
    sea: Sea | PathLike | None = None,
    seed: int | None = None,
    motions: Sequence[str] = (),
    series: bool = True,
    device: str = "auto",
    scheduler: str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path | str:
    """Write a Zarr dataset, and return its path or URL. After a break, the same call carries on.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        n, motions: How many records, and which of the six motions. The default is heave, roll and pitch.
        sea: A `Sea`, a preset, a sea file or a file of spectra. The default is the vessel's paper, or else `open`.
        seed: Makes the run repeatable. The default is a fresh one, which is stored.
        series: Whether to keep the series. Without them, the dataset holds their features.
        device, scheduler: "auto", "cpu" or "cuda"; and a Dask scheduler's address, or "local", to share the work.
        output, overwrite: Where to write, by default in the work folder; and whether to replace what is there.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    if not isinstance(n, Integral) or not 1 <= n <= MAX_RECORDS:
        raise InputError(f"`n` is {n}. Ask for 1 to {MAX_RECORDS:,} records, as a whole number.")
    if output and Path(output).suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{output}: a dataset is a Zarr store. Name it X.zarr; xarray converts it.")
    check_device(device, here=not scheduler)
    vessel = load_vessel(vessel)
    source = make_source(vessel, load_sea(sea, vessel), seed, motions)
    job = f"{source.model_dump_json(exclude={'seed'})} {n} {series} {FORMAT_VERSION} {source_digest()}"

    def write(folder: Folder, name: Path | str, seed: int) -> None:
        _write(source.model_copy(update={"seed": seed}), int(n), series, folder, name, device, scheduler, observer)

    if is_url(output):
        url = Url(str(output))
        with url.resumable(job=job, seed=seed) as began_with:
            write(url, url.location, began_with)
        return url.location
    with resumable(
        output and as_path(output), workdir=workdir, name=f"{vessel.name}-{source.sea.name}", suffix=".zarr", job=job,
        seed=seed, overwrite=overwrite, marker=MARKER, observer=observer,
    ) as draft:  # fmt: skip
        write(Disk(draft.output), draft.path, draft.seed)
    return draft.path
