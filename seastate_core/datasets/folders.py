"""The folder of a dataset, on a disk or at an fsspec URL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.settings import choose_seed
from seastate_core.storage.outputs import PathLike, digest

_CLAIM = "unfinished"


class Disk:
    """`location` is absolute, as workers have working folders of their own."""

    def __init__(self, path: Path) -> None:
        self.location = path.absolute()

    def exists(self) -> bool:
        return self.location.exists()

    def stamp(self, key: str) -> object:
        """Changes when the file is replaced."""
        with suppress(OSError):
            status = (self.location / key).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def make(self, name: str) -> None:
        (folder := self.location / name).mkdir(parents=True, exist_ok=True)
        if folder.is_symlink() or any(each.is_symlink() for each in folder.iterdir()):
            raise InputError(f"{folder}: is or holds a link, and writing through it could harm other files. Delete it.")

    def sizes(self, name: str) -> Iterator[tuple[str, int]]:
        """The names and sizes of the files in a subfolder."""
        with suppress(FileNotFoundError), os.scandir(self.location / name) as entries:
            yield from ((entry.name, entry.stat().st_size) for entry in entries)

    def write(self, key: str, data: memoryview) -> None:
        # Never truncated, so a worker that was given up for dead can only write the same bytes again.
        with open(
            self.location / key, "wb", opener=lambda path, flags: os.open(path, flags & ~os.O_TRUNC, 0o666)
        ) as file:
            file.write(data)
            file.flush()
            # The disk then works while the next chunk is made, and a complete dataset survives a power cut.
            os.fsync(file.fileno())

    def remove(self, key: str) -> None:
        (self.location / key).unlink(missing_ok=True)


class Url:
    """Like `Disk`, but with no renames and no locks."""

    def __init__(self, url: str) -> None:
        self.location = url.rstrip("/")
        if urlsplit(url).password:
            raise InputError("The URL holds a password, which would be shown and stored. Put it in fsspec's config.")
        fsspec = require("fsspec", extra="cluster")
        try:
            self._files, self._root = fsspec.url_to_fs(self.location)
        except (ImportError, ValueError) as error:
            raise InputError(f"{url}: {error}.") from None

    def __reduce__(self) -> tuple[Any, ...]:
        # Each worker uses its own credentials.
        return Url, (self.location,)

    def exists(self) -> bool:
        return bool(self._files.exists(self._root))

    def stamp(self, key: str) -> object:
        """Nothing, as a URL is never overwritten."""

    def make(self, name: str) -> None:
        self._files.makedirs(f"{self._root}/{name}", exist_ok=True)

    def sizes(self, name: str) -> Iterator[tuple[str, int]]:
        self._files.invalidate_cache()
        with suppress(FileNotFoundError):
            entries = self._files.ls(f"{self._root}/{name}".rstrip("/"), detail=True)
            yield from ((entry["name"].rstrip("/").rpartition("/")[2], entry["size"]) for entry in entries)

    def write(self, key: str, data: memoryview) -> None:
        self._files.pipe_file(f"{self._root}/{key}", bytes(data))

    def remove(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm_file(f"{self._root}/{key}")

    @contextmanager
    def resumable(self, *, job: str, seed: int | None) -> Iterator[int]:
        """Take an empty URL for `job`, or carry on with it there, and yield the seed that it began with."""
        key, claim, drawn = digest(f"{job} {seed}"), f"{self._root}/{_CLAIM}", choose_seed(seed)
        if not any(self.sizes("")):
            self.make("")
            with suppress(FileExistsError):
                self._files.pipe_file(claim, f"{key} {drawn}".encode(), mode="create")
        if not self._files.exists(claim):
            raise InputError(f"{self.location}: exists, and a URL is never overwritten. Delete it, or choose another.")
        found, _, began = self._files.cat_file(claim).decode(errors="replace").partition(" ")
        if found != key:
            raise InputError(f"{self.location}: holds another command's unfinished work. Delete it, or choose another.")
        try:
            yield int(began)
        except InputError:
            # A job that was refused before it began has nothing to resume.
            if len(list(self.sizes(""))) == 1:
                self.remove(_CLAIM)
            raise
        self.remove(_CLAIM)


Folder = Disk | Url


def is_url(location: PathLike | None) -> bool:
    return isinstance(location, str) and "://" in location and not location.startswith("file://")


def as_path(location: PathLike) -> Path:
    return Path(os.fspath(location).removeprefix("file://"))
