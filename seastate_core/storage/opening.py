"""Opening files that may be packed, damaged, or far larger inside than out."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from seastate_core.errors import InputError
from seastate_core.storage.reading import readable_as

_HEAD = 1 << 14
# Logs pack to a twentieth of their size or so. Any file may unpack to this many bytes, and this many times its own.
_ALWAYS, _EXPANSION = 16e6, 200


def check_unpacked(size: float, path: Path, mend: str = "Save it as CSV.", *, packed: int = 0) -> None:
    """Refuse a file if it, or its first `packed` bytes, unpack to a `size` that is out of all proportion."""
    if size > _ALWAYS + _EXPANSION * (packed or path.stat().st_size):
        raise InputError(f"{path}: unpacks to over {_EXPANSION} times its size, which is the limit. {mend}")


class _Gunzipped(io.RawIOBase):
    """A gzip file that ends where a power cut ended it, as a plain one would."""

    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self._packed, self._file, self._path = packed, gzip.GzipFile(fileobj=packed), path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        check_unpacked(self._file.tell(), self._path, "Unpack it first.", packed=self._packed.tell())
        with readable_as("gzip", self._path), suppress(EOFError):
            return self._file.readinto1(buffer)
        return 0


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_log(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        yield io.BufferedReader(_Gunzipped(file, path)) if is_gzip(path) else file


def head_of(path: Path) -> bytes:
    with open_log(path) as file:
        return file.read(_HEAD)
