"""Where outputs go, and how they appear whole or not at all."""

import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seastate_core.errors import InputError

PathLike = str | os.PathLike[str]


def work_folder(workdir: PathLike | None) -> Path:
    return Path(workdir or os.environ.get("SEASTATE_WORKDIR") or "runs")


def fresh_path(workdir: PathLike | None, name: str, suffix: str) -> Path:
    """An unused path in the work folder, named after `name` and the time."""
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "run"
    return work_folder(workdir) / f"{slug}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}{suffix}"


def newest_first(workdir: PathLike | None, marker: str) -> list[Path]:
    """The finished outputs in the work folder that hold the file `marker`, by when it was written."""
    markers = sorted(work_folder(workdir).glob(f"[!.]*/{marker}"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.parents[len(Path(marker).parts) - 1] for path in markers]


def check_free(path: Path, *, overwrite: bool, marker: str | None = None) -> None:
    """Refuse to replace anything unasked, and ever to replace a folder that lacks the file `marker`."""
    if not path.exists():
        return
    if not ((path / marker).exists() if marker else path.is_file()):
        raise InputError(f"{path}: exists and is another kind of thing. Choose another name.")
    if not overwrite:
        raise InputError(f"{path}: exists. Choose another name, or pass --overwrite.")


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden folder whose contents can be renamed into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=folder))
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def staged(path: Path, *, overwrite: bool, marker: str | None = None) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder at. It takes the name `path` only if all goes well."""
    check_free(path, overwrite=overwrite, marker=marker)
    with scratch_in(path.parent) as scratch:
        draft = scratch / f"new{path.suffix}"
        yield draft
        check_free(path, overwrite=overwrite, marker=marker)
        if path.is_dir():
            path.rename(scratch / "old")
        draft.replace(path)
