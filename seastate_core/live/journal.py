"""A file of results that is only ever added to, and that a power cut does not spoil."""

import csv
import json
import os
import shutil
from pathlib import Path
from typing import BinaryIO

from seastate_core.errors import InputError
from seastate_core.estimation.results.result import Result, csv_lines
from seastate_core.storage.outputs import staged

# No row is longer than this, nor is the run of zeros that a power cut leaves.
_TAIL = 1 << 16


class Journal:
    """JSON lines, or CSV if the `path` says so. The file is opened for each row, so it may be moved away.

    A CSV file that an earlier version began first gains the columns that it lacks.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".jsonl", ".ndjson", ".json", ".csv"):
            raise InputError(f"{path}: name the file X.jsonl or X.csv.")
        self.path, self._header = path, "".join(csv_lines([])).encode() if path.suffix.lower() == ".csv" else b""
        path.parent.mkdir(parents=True, exist_ok=True)
        if self._header and path.is_file():
            self._widen()
        self._write(b"")

    def _widen(self) -> None:
        """Give a file with the header of an earlier version the newer columns, empty, before its flags."""
        with self.path.open("a+b") as file:
            file.seek(0)
            earlier = file.readline(len(self._header))
            kept = earlier.removesuffix(b"flags\n")
            if earlier == self._header or not (earlier.endswith(b",flags\n") and self._header.startswith(kept)):
                return
            self._mend(file, earlier)
        place, titles = kept.count(b","), self._header.decode().strip().split(",")
        blanks, path = [""] * (len(titles) - place - 1), self.path.resolve()
        with (
            staged(path, overwrite=True) as draft,
            path.open(newline="", encoding="utf-8", errors="surrogateescape") as old,
            draft.open("w", newline="", encoding="utf-8", errors="surrogateescape") as new,
        ):
            shutil.copymode(path, draft)
            rows, writer = csv.reader(old), csv.writer(new, lineterminator="\n")
            next(rows)
            writer.writerow(titles)
            try:
                writer.writerows([*row[:place], *blanks, *row[place:]] for row in rows if row)
            except csv.Error:
                raise self._not_results() from None

    def _not_results(self) -> InputError:
        return InputError(f"{self.path}: holds something other than results. Choose another name.")

    def _mend(self, file: BinaryIO, start: bytes) -> None:
        """Take off a row that was cut short, whose last number could be wrong. The file must have this `start`."""
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        if not start.startswith(file.read(len(start)).rstrip(b"\0")):
            raise self._not_results()
        place = file.seek(max(size - _TAIL, 0))
        whole, end, torn = file.read().rpartition(b"\n")
        # A row that an editor left without its line end is whole.
        if torn.endswith(b"}") or (place and not end):
            file.write(b"\n")
        elif torn:
            file.truncate(place + len(whole + end))

    def _write(self, line: bytes) -> None:
        with self.path.open("a+b") as file:
            self._mend(file, self._header or b'{"')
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
