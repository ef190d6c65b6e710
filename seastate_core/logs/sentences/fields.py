"""Splitting many NMEA lines into fields at once."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from seastate_core.logs.samples import Array
from seastate_core.logs.tables.cells import from_bytes

WIDEST = 48
_HEX = np.full(256, -256)
_HEX[list(b"0123456789ABCDEFabcdef")] = [*range(16), *range(10, 16)]


def cut(raw: Array, starts: Array, ends: Array) -> Array:
    """Byte strings from the padded bytes `raw`. One that is wider than `WIDEST` comes out empty."""
    lengths = np.where(ends - starts > WIDEST, 0, ends - starts)
    width = max(int(lengths.max(initial=0)), 1)
    letters = sliding_window_view(raw, width)[starts]
    letters *= np.arange(width) < lengths[:, None]
    return letters.view(f"S{width}")[:, 0]


def last_before(places: Array, starts: Array, ends: Array) -> Array:
    """The last of the sorted `places` in each span, or -1."""
    found = np.concatenate([[-1], places])[np.searchsorted(places, ends)]
    return np.where(found >= starts, found, -1)


@dataclass(frozen=True)
class Sentences:
    """Some lines' sentences: each runs from the $ at `starts` to `ends`, and its first comma is number `first`."""

    raw: Array
    commas: Array
    rows: Array
    starts: Array
    ends: Array
    first: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array) -> "Sentences":
        return replace(
            self, rows=self.rows[which], starts=self.starts[which], ends=self.ends[which], first=self.first[which]
        )

    def text(self, field: int) -> Array:
        """A field of every sentence, with the name as field 0. It is empty where a sentence is too short."""
        after = np.minimum(self.commas.take(self.first + field, mode="clip"), self.ends)
        before = self.commas.take(self.first + field - 1, mode="clip") if field else self.starts
        return cut(self.raw, np.minimum(before + 1, after), after)

    def number(self, field: int) -> Array:
        return from_bytes(self.text(field))

    def angle(self, field: int) -> Array:
        return np.asarray(np.radians(self.number(field)))

    def where(self, field: int, *texts: bytes) -> "Sentences":
        return self[np.isin(self.text(field), texts)]


def split_sentences(raw: Array, starts: Array, ends: Array) -> tuple[Sentences, Array, Array]:
    """The sentences in the lines from `starts` to `ends`, which have a checksum, and which of those are right."""
    dollars = last_before(np.flatnonzero(raw == ord("$")), starts, ends)
    rows = np.flatnonzero(dollars >= 0)
    dollars, ends = dollars[rows], ends[rows]
    stars = last_before(np.flatnonzero(raw == ord("*")), dollars, ends)
    running = np.bitwise_xor.accumulate(raw)
    right = (stars >= 0) & ((running[stars - 1] ^ running[dollars]) == 16 * _HEX[raw[stars + 1]] + _HEX[raw[stars + 2]])
    commas = np.append(np.flatnonzero(raw == ord(",")), len(raw))
    sentences = Sentences(
        raw, commas, rows, dollars, np.where(stars < 0, ends, stars), np.searchsorted(commas, dollars)
    )
    return sentences, stars >= 0, right
