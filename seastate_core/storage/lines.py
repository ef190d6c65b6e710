"""Whole lines from bytes that arrive in pieces."""

from collections.abc import Iterator
from typing import IO

BLOCK = 1 << 21
LONGEST_LINE = 100_000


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
