"""The samples of a log, which may be a data frame, a file or a folder of files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seastate_core.errors import InputError, several
from seastate_core.logs.cleaning.stamps import LONGEST_STEP
from seastate_core.logs.formats.phone import is_export
from seastate_core.logs.formats.registry import read_samples
from seastate_core.logs.options import FolderOptions, LogOptions
from seastate_core.logs.samples import Samples
from seastate_core.logs.tables.frames import read_frames
from seastate_core.logs.timeline import oldest_first
from seastate_core.storage.opening import head_of, is_gzip
from seastate_core.storage.outputs import PathLike

# Batches, each with the name of its file.
Named = Iterator[tuple[str, Samples]]


def name_of(source: PathLike | pd.DataFrame) -> str:
    """Text that can be written to any file, though a path need not be."""
    return "data frame" if isinstance(source, pd.DataFrame) else str(source).encode(errors="backslashreplace").decode()


def _check_rate(first: Samples, name: str) -> None:
    steps = np.diff(first.time)
    if len(ticks := steps[steps > 0]) and (step := np.median(ticks)) > LONGEST_STEP:
        mend = "Pass `rate`." if len(ticks) < len(steps) / 2 else "Check the time's unit."
        raise InputError(f"{name}: has a new time every {step:.3g} s, too seldom for waves. {mend}")
    if len(steps) > 10 and not steps.any():
        raise InputError(f"{name}: its rows all have the same time. Pass `rate`.")


def _checked(name: str, batches: Iterator[Samples]) -> Named:
    for number, batch in enumerate(oldest_first(batches)):
        if not number:
            _check_rate(batch, name)
        yield name, batch


def _as_people_sort(path: Path) -> list[str]:
    """A key by which log_9 comes before log_10."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _from_folder(folder: Path, options: LogOptions) -> Named:
    """One file after another. Those that cannot be read are told of at the end, so that they cost only themselves."""
    files = {path for path in folder.glob("[!.]*") if path.is_file() and path.stat().st_size}
    options = FolderOptions(**dict(options))
    faults = [] if files else [f"{folder}: has no logs. Give the folder that holds the files."]
    for path in sorted(files, key=_as_people_sort):
        try:
            if is_gzip(path) and (plain := path.with_suffix("")) in files and head_of(plain) == head_of(path):
                continue
            yield from _checked(name_of(path), read_samples(path, options))
        except InputError as error:
            faults.append(str(error) if path.name in str(error) else f"{name_of(path)}: {error}")
    if faults:
        raise several(faults)


def read_log(source: PathLike | pd.DataFrame, options: LogOptions) -> Named:
    name = name_of(source)
    if isinstance(source, pd.DataFrame):
        return _checked(name, read_frames(name, [source], options))
    if (path := Path(source)).is_dir() and not is_export(path):
        return _from_folder(path, options)
    return _checked(name, read_samples(path, options))
