"""Where outputs go, how they appear whole or not at all, and how the same job takes up an unfinished one."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.observer import SILENT, Observer
from seastate_core.settings import choose_seed

PathLike = str | os.PathLike[str]
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class BusyError(InputError):
    """Another command holds the name."""


def work_folder(workdir: PathLike | None) -> Path:
    return Path(workdir or os.environ.get("SEASTATE_WORKDIR") or "runs")


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "run"


def fresh_path(workdir: PathLike | None, name: str, suffix: str) -> Path:
    """An unused path in the work folder, named after `name` and the time."""
    return work_folder(workdir) / f"{slug(name)}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}{suffix}"


def newest_first(workdir: PathLike | None, marker: str) -> list[Path]:
    """The finished outputs in the work folder that hold the file `marker`, by when it was written."""
    markers = sorted(work_folder(workdir).glob(f"[!.]*/{marker}"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.parents[len(Path(marker).parts) - 1] for path in markers]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def check_free(path: Path, *, overwrite: bool, marker: str | None = None) -> None:
    """Refuse to replace anything unasked, and ever to replace a folder that lacks the file `marker`."""
    if not path.exists():
        return
    if not ((path / marker).exists() if marker else path.is_file()):
        raise InputError(f"{path}: exists and is another kind of thing. Choose another name.")
    if not overwrite:
        raise InputError(f"{path}: exists. Choose another name, or pass `overwrite=True`.")


def nearest_folder(path: Path) -> Path:
    """`path`, or else the nearest folder above it that exists."""
    return next(each for each in (path, *path.absolute().parents) if each.is_dir())


def require_room(path: Path, needed: float, mend: str) -> None:
    """Refuse a job that would write more bytes at `path` than its disk has free."""
    if needed > (free := shutil.disk_usage(nearest_folder(path)).free):
        unit, size = ("GB", 1e9) if needed > 1e9 else ("MB", 1e6)
        raise InputError(f"{path}: needs {needed / size:,.1f} {unit}, and {free / size:,.1f} {unit} is free. {mend}")


def _aside(path: Path) -> Path:
    """Where a folder waits, whole and in sight, between the two renames that replace it."""
    return path.parent / f"{path.name[:200]}.before-overwrite"


def _mend(path: Path, hidden: Path) -> None:
    """Undo or finish a replacement that was cut short."""
    shutil.rmtree(hidden / "old", ignore_errors=True)
    if _aside(path).exists():
        _aside(path).rename(hidden / "old" if path.exists() else path)
        shutil.rmtree(hidden / "old", ignore_errors=True)


def flush(path: Path) -> None:
    """Wait until a file is on the disk, so that a power cut cannot leave its name without its content."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def move_in(output: Path, path: Path, hidden: Path) -> None:
    if output.is_file():
        flush(output)
    try:
        if path.is_dir():
            path.rename(_aside(path))
        output.replace(path)
    finally:
        _mend(path, hidden)


@contextmanager
def claimed(path: Path, *, wait: bool = False) -> Iterator[Path]:
    """Hold the sole right to write `path`, and yield a hidden folder beside it, which goes if it is left empty."""
    from filelock import FileLock, Timeout

    hidden = path.parent / f".partial-{path.name[:200]}"
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(hidden.with_name(f"{hidden.name}.lock"))
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise BusyError(f"{path}: another command is writing it. Wait for that, or choose another name.") from None
    try:
        hidden.mkdir(exist_ok=True)
        _mend(path, hidden)
        yield hidden
    except OSError as error:
        if error.errno in _NO_ROOM:
            # A failed write names no file, or a hidden one.
            error.filename = str(path)
        raise
    finally:
        try:
            with suppress(OSError):
                hidden.rmdir()
            # Only its holder may remove a lock file. On Windows, releasing does it.
            with suppress(OSError):
                Path(lock.lock_file).unlink()
        finally:
            lock.release()


@contextmanager
def staged(path: Path, *, overwrite: bool, marker: str | None = None) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder at. It takes the name `path` only if all goes well."""
    check_free(path, overwrite=overwrite, marker=marker)
    with claimed(path) as hidden:
        scratch = hidden / "once"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            yield scratch / f"new{path.suffix}"
            check_free(path, overwrite=overwrite, marker=marker)
            move_in(scratch / f"new{path.suffix}", path, hidden)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@dataclass(frozen=True)
class Draft:
    """Unfinished work. `output` is where to write the file or folder that becomes `path`.

    Whatever else is put in `folder`, such as a checkpoint, lasts until then. `seed` is the one that the job began with.
    """

    path: Path
    folder: Path
    output: Path
    seed: int
    resumed: bool


def _claim_unnamed(stack: ExitStack, folder: Path, stem: str) -> Path:
    """The hidden folder of a broken-off job that no command has taken up, or else a new one."""
    left = sorted(path.name.removeprefix(".partial-") for path in folder.glob(f".partial-{stem}-*[0-9]"))
    names = (left[place] if place < len(left) else f"{stem}-{place - len(left)}" for place in count())
    while True:
        with suppress(BusyError):
            return stack.enter_context(claimed(folder / next(names)))


def _open_draft(folder: Path, path: Path, seed: int | None) -> Draft:
    output, stored = folder / f"new{path.suffix}", folder / "seed"
    if stored.exists():
        return Draft(path, folder, output, int(stored.read_text()), resumed=True)
    seed = choose_seed(seed)
    with staged(stored, overwrite=False) as file:
        file.write_text(str(seed))
    return Draft(path, folder, output, seed, resumed=False)


def _discard(folder: Path) -> None:
    # Without its seed, what is left of a draft is never resumed.
    (folder / "seed").unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def resumable(
    output: PathLike | None, *, workdir: PathLike | None, name: str, suffix: str, job: str, seed: int | None,
    overwrite: bool, marker: str | None = None, observer: Observer = SILENT,
) -> Iterator[Draft]:  # fmt: skip
    """Like `staged`, but after any break the same `job` and `seed` get the same draft again, as it was left.

    `job` is text that holds all that decides the result, except the seed. Without an `output`, the result gets a
    fresh path from `name` and `suffix`, and equal jobs that run at once get a draft each.
    """
    path, key = Path(output) if output else fresh_path(workdir, name, suffix), digest(f"{job} {seed}")
    with ExitStack() as stack:
        if output:
            hidden = stack.enter_context(claimed(path))
        else:
            hidden = _claim_unnamed(stack, path.parent, f"{slug(name)}-{key}")
        folder = hidden / key
        # A job that was killed while it tidied up has left only litter.
        spent = (folder / "finished").exists() and not (folder / f"new{path.suffix}").exists()
        if spent or not (folder / "seed").exists():
            _discard(folder)
        check_free(path, overwrite=overwrite, marker=marker)
        (folder / "finished").unlink(missing_ok=True)
        draft = _open_draft(folder, path, seed)
        try:
            yield draft
        except BaseException:
            if [each.name for each in folder.iterdir()] == ["seed"]:
                _discard(folder)
            else:
                observer.note(f"The work so far is kept in {hidden}. The same command carries on with it.")
            raise
        check_free(path, overwrite=overwrite, marker=marker)
        (draft.folder / "finished").touch()
        move_in(draft.output, path, hidden)
        # Other unfinished jobs for this name are overtaken.
        for each in hidden.iterdir():
            _discard(each)
