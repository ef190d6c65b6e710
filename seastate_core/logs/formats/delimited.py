"""Tables in delimited text."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Array, Samples, no_motion
from seastate_core.logs.tables.cells import parse_rows
from seastate_core.logs.tables.frames import FrameReader
from seastate_core.logs.tables.header import HEADER_ROWS, Header, find_header, first_words, is_data, with_stated_rate
from seastate_core.storage.delimited import Cells, sniff
from seastate_core.storage.opening import LONGEST_LINE, Lines, blocks, open_log


def _is_sound(header: Header, rows: Cells) -> bool:
    """Whether a header is more than a chance in noise, such as a serial port gives at a wrong baud rate."""
    below = rows[header.rows :][:5]
    return 2 * sum(map(is_data, below)) > len(below)


class CsvParser:
    """Samples from delimited text, as it arrives. Lines that cannot be read are counted in `bad`.

    `retitle` gives a format's titles their units, and `partial` is as for `FrameReader`.
    """

    def __init__(
        self, name: object, options: LogOptions, *, retitle: Callable[[str], str] = str, partial: bool = False
    ) -> None:
        self._name, self._options, self._retitle, self._partial = name, options, retitle, partial
        self._lines, self._head, self._line = Lines(), b"", 1
        self._reader: FrameReader | None = None
        self._separator, self._decimal = ",", "."

    @property
    def bad(self) -> int:
        return self._lines.overlong + (self._reader.bad if self._reader else 0)

    @property
    def has_header(self) -> bool:
        return self._reader is not None

    def _header(self, rows: Cells, *, last_chance: bool, live: bool) -> Header | None:
        header = find_header([list(map(self._retitle, cells)) for cells in rows], self._options)
        if header is None or (live and not _is_sound(header, rows)):
            return None
        # Words in a title above the table are no header, unless rows of as many numbers follow them.
        data = list(filter(is_data, rows[header.rows :]))
        followed = any(2 * len(cells) > len(header.titles) for cells in data)
        return header if followed or (last_chance and not data and header.score > 1) else None

    def _start(self, *, last_chance: bool, live: bool = False) -> bytes:
        """Look for the header, and give the lines after it once it is found."""

        def score(rows: Cells, separator: str) -> float:
            header = self._header(rows, last_chance=last_chance, live=live)
            return 2 * header.score - (separator == " ") if header else sum(map(is_data, rows)) - HEADER_ROWS

        lines = (
            line[:LONGEST_LINE].decode("utf-8-sig", "replace") for line in self._head.split(b"\n", HEADER_ROWS)[:-1]
        )
        self._separator, rows = sniff([re.sub(r'^("?)(//|[#%])+ *', r"\1", line) for line in lines], score)
        if not (header := self._header(rows, last_chance=last_chance, live=live)):
            if not last_chance:
                return b""
            if b"\0" in self._head or self._lines.overlong or self._head.find(b"\n") > LONGEST_LINE:
                raise InputError(
                    f"{self._name}: is no known kind of log, nor text in UTF-8 with lines under {LONGEST_LINE:,} "
                    "characters. Save it as CSV in UTF-8."
                )
            raise no_motion(self._name, first_words(rows))
        *above, body = self._head.split(b"\n", header.rows)
        options = with_stated_rate(self._options, header, b"\n".join(above).decode("utf-8", "replace"))
        self._reader = FrameReader(self._name, header.titles, options, partial=self._partial, live=live)
        self._decimal = "," if self._separator != "," and re.search(rb"\d,\d", body[:10_000]) else "."
        self._head, self._line = b"", header.rows + 1
        return body

    def _await_header(self) -> bytes:
        """As `_start`, for a live stream, which may be joined at any point and sends its header when it will."""
        # Searching noise for titles is slow.
        self._head = re.sub(rb"(?m)^[^\x01-\x08\x0e-\x1f\n]*+[^\n]+", b"?", self._head)
        while not (body := self._start(last_chance=False, live=True)) and (
            (count := self._head.count(b"\n")) >= HEADER_ROWS or len(self._head) > 2 * LONGEST_LINE
        ):
            self._head = self._head.split(b"\n", (min(count, HEADER_ROWS) + 1) // 2)[-1]
            # Going straight to the next line with a word gets through a flood of bare numbers.
            word = re.search(rb"[A-Za-z]{3}|\Z", self._head)
            self._head = self._head[self._head.rfind(b"\n", 0, word.start() if word else 0) + 1 :]
        return body

    def feed(self, data: bytes, now: float | Array | None = None) -> Samples:
        """`now` is when the data arrived, or each of its lines did, in seconds since 1970.

        It stands in for a time column, and makes the stream a live one.
        """
        text = self._lines.feed(data)
        if self._reader is None and text:
            self._head += text
            full = self._head.count(b"\n") >= HEADER_ROWS
            text = self._start(last_chance=full) if now is None else self._await_header()
        if self._reader is None or not text:
            return Samples()
        width, line = len(self._reader.titles), self._line
        self._line += text.count(b"\n")
        if b"#" in text:
            text = re.sub(rb"(?m)^#(?!N/A).*", b"", text)
        frame = parse_rows(
            text, width, self._reader.places, line=line, separator=self._separator, decimal=self._decimal
        )
        shifted = frame[width].notna().to_numpy()
        # The header may have taken the first lines, so they are counted from the last.
        arrivals = (
            None if now is None else np.atleast_1d(now).take(frame.index - self._line + np.size(now), mode="clip")
        )
        return self._reader.read(frame, shifted if np.any(shifted) else None, arrivals)

    def read(self, file: IO[bytes]) -> Iterator[Samples]:
        """A whole file, which is refused if much of it cannot be read."""
        for block in blocks(file):
            samples = self.feed(block)
            if self._reader is None:
                self._start(last_chance=True)
            if self._reader:
                self._reader.check()
            yield samples


def read_delimited(path: Path, options: LogOptions) -> Iterator[Samples]:
    with open_log(path) as file:
        yield from CsvParser(path, options).read(file)
