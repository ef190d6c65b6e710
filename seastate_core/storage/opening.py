"""Taking a log's bytes in: from files that may be packed or damaged, and as whole lines from pieces."""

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
BLOCK = 1 << 21
LONGEST_LINE = 100_000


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


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """A file in pieces, with its last line ended."""
    block = file.read(BLOCK)
    while following := file.read(BLOCK):
        yield block
        block = following
    yield block + b"\n"


class Lines:
    """Holds back an unfinished line, and drops one that outgrows `LONGEST_LINE` while it waits."""

    def __init__(self) -> None:
        self.overlong = 0
        self._rest, self._skipping, self._after_return = b"", False, False

    def feed(self, data: bytes) -> bytes:
        """The lines that `data` completes, each ending in a line feed alone."""
        if data:
            data, self._after_return = data.removeprefix(b"\n") if self._after_return else data, data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self._skipping:
            self._skipping, data = b"\n" not in data, data[data.find(b"\n") :] if b"\n" in data else b""
        whole, end, self._rest = (self._rest + data).rpartition(b"\n")
        if len(self._rest) > LONGEST_LINE:
            self._rest, self._skipping, self.overlong = b"", True, self.overlong + 1
        return whole + end
