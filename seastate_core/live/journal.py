"""A file of results that is only ever added to, and that a power cut does not spoil."""

import json
import os
from pathlib import Path
from typing import BinaryIO

from seastate_core.errors import InputError
from seastate_core.estimation.results.result import Result, csv_lines

# No row is longer than this, nor is the run of zeros that a power cut leaves.
_TAIL = 1 << 16


class Journal:
    """JSON lines, or CSV if the `path` says so. The file is opened for each row, so it may be moved away."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".jsonl", ".ndjson", ".json", ".csv"):
            raise InputError(f"{path}: name the file X.jsonl or X.csv.")
        self.path, self._header = path, "".join(csv_lines([])).encode() if path.suffix.lower() == ".csv" else b""
        path.parent.mkdir(parents=True, exist_ok=True)
        self._write(b"")

    def _mend(self, file: BinaryIO) -> None:
        """Take off a row that was cut short, whose last number could be wrong."""
        size, start = file.seek(0, os.SEEK_END), self._header or b'{"'
        file.seek(0)
        if not start.startswith(file.read(len(start)).rstrip(b"\0")):
            raise InputError(f"{self.path}: holds something other than results. Choose another name.")
        place = file.seek(max(size - _TAIL, 0))
        whole, end, torn = file.read().rpartition(b"\n")
        # A row that an editor left without its line end is whole.
        if torn.endswith(b"}") or (place and not end):
            file.write(b"\n")
        elif torn:
            file.truncate(place + len(whole + end))

    def _write(self, line: bytes) -> None:
        with self.path.open("a+b") as file:
            self._mend(file)
            new = not file.seek(0, os.SEEK_END)
            file.write((self._header if new else b"") + line)
            file.flush()
            os.fsync(file.fileno())
        if new and os.name == "posix":
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def add(self, result: Result) -> None:
        line = list(csv_lines([result]))[-1] if self._header else json.dumps(result.row()) + "\n"
        self._write(line.encode(errors="backslashreplace"))
