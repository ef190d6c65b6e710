"""NMEA 0183 sentences and TSS1 lines, with or without a logger's stamp before each."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seastate_core.errors import InputError
from seastate_core.logs.clock import DAY, Clock, Rollover, from_iso_bytes
from seastate_core.logs.formats.sentence_kinds import KINDS, Pieces
from seastate_core.logs.formats.sentences import WIDEST, Sentences, cut, split_sentences
from seastate_core.logs.frames import shown
from seastate_core.logs.lines import Lines, blocks
from seastate_core.logs.numbers import Unclear, from_bytes
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import CARRIERS, Array, ClockKind, Samples, scatter, signed

# :XXAAAA MHHHHQMRRRR MPPPP, with heave in centimetres, a status letter, and angles in hundredths of a degree.
_TSS1 = 25
_TSS1_FIELDS = {"heave": (8, 0.01), "roll": (14, np.radians(0.01)), "pitch": (20, np.radians(0.01))}
_RANKS = ["HDT", "THS", "PSXN", "TSS1", *KINDS]
# PASHR's and XDR's heave has either sign, by maker.
_HEAVE_SIGNS = {"PSXN": "down", "TSS1": "up"}
_MOST_NAMES, _CONVINCING = 200, 8
_STAMP = re.compile(r"(?:\\|.*,)c:(\d+)|.*?(\d[\d/.:,TZ+ _-]*[\dZ](?: [AP]M)?)")


def _tss1(raw: Array, rows: Array, starts: Array) -> Pieces:
    # A small letter says that the sensor is still settling.
    settled = raw[starts + 13] < ord("a")
    for name, (offset, scale) in _TSS1_FIELDS.items():
        digits = raw[starts[:, None] + offset + np.arange(1, 5)].astype(int) - ord("0")
        sign = raw[starts + offset]
        valid = settled & ((digits >= 0) & (digits <= 9)).all(axis=1) & np.isin(sign, list(b" +-"))
        values = digits @ [1000, 100, 10, 1] * np.where(sign == ord("-"), -scale, scale)
        yield name, rows, np.where(valid, values, np.nan)


def _carried(values: Array, before: float) -> Array:
    """Each NaN replaced by the last value before it."""
    chain = np.concatenate([[before], values])
    return np.asarray(chain[np.maximum.accumulate(np.where(np.isnan(chain), 0, np.arange(len(chain))))][1:])


class NmeaParser:
    """Samples from lines, as they arrive. Lines that are damaged or fail their checksum are counted in `bad`.

    Times come from the first there is of: the option `rate`, the logger's stamps, the `now` given to `feed`, and the
    sentences' own times. A call costs about a millisecond, so feed a fast stream a few times a second.
    """

    def __init__(self, name: object, options: LogOptions) -> None:
        self._name, self._options = name, options
        self.seen: Counter[str] = Counter()
        self.sources: dict[str, str] = {}
        self._lines, self._line, self._bad, self._count = Lines(), 1, 0, 0
        self._checked: set[str] = set()
        self._stamps: Clock | None = None
        self._unstamped = 0
        self._around, self._dates_unclear, self._logged = (0, 0), False, False
        self._rollover, self._last, self._midnight = Rollover(DAY), np.nan, np.nan

    @property
    def bad(self) -> int:
        return self._bad + self._lines.overlong

    def _by_kind(self, sentences: Sentences, summed: Array, right: Array) -> Iterator[tuple[str, Sentences]]:
        """The intact sentences of each kind."""
        names = cut(sentences.raw, sentences.starts + 1, sentences.starts + 6).astype("S8").view(np.uint64)
        codes, found = pd.factorize(names)
        for code in np.argsort(-np.bincount(codes))[:_MOST_NAMES]:
            name = found[code].tobytes().decode("latin-1").strip("\0").split(",")[0]
            these = codes == code
            if right[these].any():
                self._checked.add(name)
            # A sensor that sends checksums sends them always, so a line without one was cut short.
            intact = these & (right if name in self._checked else ~summed)
            if intact.any() and name.isalnum():
                yield name if name.startswith("P") else name[2:], sentences[intact]

    def _stamped(self, raw: Array, starts: Array, ends: Array) -> Array:
        """The logger's times, which stand between `starts` and `ends`."""
        if self._stamps is None:
            some = cut(raw, starts, ends)[:: len(starts) // 20 + 1]
            matches = [match for text in some if (match := _STAMP.match(text.decode("latin-1")))]
            # After lines without stamps, digits before a sentence are more likely the stump of another.
            if 2 * len(matches) <= len(some) + self._unstamped:
                self._unstamped = min(self._unstamped + len(some), _CONVINCING)
                return np.full(len(starts), np.nan)
            match = matches[len(matches) // 2]
            first, last = match.span(match.lastindex or 0)
            self._stamps, self._around = Clock(), (first, len(match.string) - last)
        text = cut(raw, starts + self._around[0], np.maximum(ends - self._around[1], starts + self._around[0]))
        if self._stamps.kind != "elapsed" and np.isfinite(time := from_iso_bytes(text)).mean() > 0.99:
            return time
        letters = np.minimum(text.view(np.uint8), 127).astype(np.uint32).view(f"U{text.itemsize}")
        cells = pd.Series(letters, dtype=str).mask(letters == "")
        try:
            return self._stamps.seconds(cells.str.extract(r"(\d\d?:\d\d:.*)")[0] if self._dates_unclear else cells)
        except Unclear as error:
            if error.row is None:
                # Plain numbers that are no date count only if their decimals show them to be seconds.
                return np.where(np.char.find(text, b".") > 0, from_bytes(text), np.nan)
            if self._dates_unclear:
                return np.full(len(starts), np.nan)
            # The day or the month may be first, and the time of day is enough.
            self._stamps, self._dates_unclear = Clock(), True
            return self._stamped(raw, starts, ends)

    def _own_times(self, channels: dict[str, Array], length: int) -> Array:
        of_day = channels.get("clock", np.full(length, np.nan))
        clock = self._rollover(of_day)
        midnights = channels.get("day", np.nan) + of_day - clock
        known = midnights[np.isfinite(midnights)]
        if len(known) and np.isnan(self._midnight):
            self._midnight = known[0]
            self._last += known[0]
        midnights = _carried(midnights, self._midnight)
        self._midnight = midnights[-1]
        return np.asarray(clock + np.nan_to_num(midnights))

    def feed(self, data: bytes, now: float | Array | None = None) -> Samples:
        """`now` is when the data arrived, or each of its lines did, in seconds since 1970."""
        text = self._lines.feed(data)
        if not text:
            return Samples()
        raw = np.frombuffer(text + bytes(2 * WIDEST), np.uint8)
        ends = np.flatnonzero(raw == ord("\n"))
        starts = np.concatenate([[0], ends[:-1] + 1])
        line, self._line = self._line, self._line + len(ends)

        begins, pieces = np.full(len(ends), -1), []
        for kind, found in self._by_kind(*split_sentences(raw, starts, ends)):
            begins[found.rows] = found.starts
            if kind in KINDS or len(self.seen) < _MOST_NAMES:
                self.seen[kind] += len(found)
            if kind in KINDS:
                pieces += [(kind, piece) for piece in KINDS[kind](found)]
        colons = np.maximum(ends - _TSS1, 0)
        rows = np.flatnonzero(
            (colons >= starts) & (raw[colons] == ord(":")) & (raw[colons + 7] == ord(" ")) & (begins < 0)
        )
        if len(rows):
            begins[rows], self.seen["TSS1"] = colons[rows], self.seen["TSS1"] + len(rows)
            pieces += [("TSS1", piece) for piece in _tss1(raw, rows, colons[rows])]

        # Two sensors differ in place and sign, so each channel keeps to one kind of sentence.
        for kind, (name, _, values) in pieces:
            if np.isfinite(values).any():
                self.sources[name] = min(kind, self.sources.get(name, kind), key=_RANKS.index)
        used = (piece for kind, piece in pieces if piece[0] in ("clock", "day") or self.sources.get(piece[0]) == kind)
        channels = scatter(len(ends), used)
        # AIS sentences start with an exclamation mark, and are no fault.
        others = np.searchsorted(ends, np.flatnonzero(raw == ord("!")))
        unread = (begins < 0) & (np.maximum.reduceat(raw, starts) > ord(" ")) & ~np.isin(np.arange(len(ends)), others)
        self._bad += int(unread.sum())

        time, clock = self._times(raw, starts, begins, unread, channels, now)
        channels = {name: values for name, values in channels.items() if name not in ("clock", "day")}
        if unread.any():
            channels["unread"] = np.where(unread, line + np.arange(len(ends)), np.nan)
        filled = np.logical_or.reduce([np.isfinite(values) for values in channels.values()]) & np.isfinite(time)
        sign = _HEAVE_SIGNS.get(self.sources.get("heave", ""))
        # A sensor can be set to send TSS1 upside down.
        stated = {"heave": sign} if sign and not (self.sources["heave"] == "TSS1" and self._options.heave) else {}
        return signed(Samples(time, channels, clock)[filled], self._options, stated, self._name)

    def _times(
        self, raw: Array, starts: Array, begins: Array, unread: Array, channels: dict[str, Array],
        now: float | Array | None,
    ) -> tuple[Array, ClockKind]:  # fmt: skip
        time = np.full(len(starts), np.nan)
        if self._options.rate:
            lead = next((name for name in CARRIERS if name in self.sources), "")
            # A damaged line in a log of one kind of sentence was a sample too.
            ticks = np.isfinite(channels.get(lead, time)) | (unread & (len(self.seen) == 1))
            counts = self._count + np.cumsum(ticks)
            self._count = int(counts[-1])
            return np.maximum(counts - 1, 0) / self._options.rate, "elapsed"
        rows = np.flatnonzero(begins >= 0)
        if len(rows):
            time[rows] = self._stamped(raw, starts[rows], begins[rows])
        self._logged |= bool(np.isfinite(time).any())
        if self._stamps and self._logged:
            kind = self._stamps.kind
            # A line whose stamp is lost must not take its neighbour's.
            for values in channels.values():
                values[np.isnan(time)] = np.nan
        elif now is not None:
            time[:], kind = now, "utc"
        else:
            time = self._own_times(channels, len(time))
            kind = "elapsed" if np.isnan(self._midnight) else "utc"
        time = _carried(time, self._last)
        self._last = time[-1]
        return time, kind


def read_nmea(path: Path, options: LogOptions) -> Iterator[Samples]:
    parser, timed = NmeaParser(path, options), False
    with path.open("rb") as file:
        for samples in map(parser.feed, blocks(file)):
            timed |= len(samples) > 0
            yield samples
    if not parser.sources.keys() & set(CARRIERS):
        found = shown(f"{count} {kind}" for kind, count in parser.seen.most_common()) or "no sentences"
        raise InputError(
            f"{path}: has no heave, roll or pitch. It has {found}, and {parser.bad} damaged lines. "
            "Log PSXN,23, PASHR, PRDID, XDR, TSS1 from a settled sensor, or GGA with an RTK fix."
        )
    if not timed:
        raise InputError(f"{path}: has no stamps that can be read, and no sentence with the time. Pass --rate.")
