"""NMEA 0183 sentences and TSS1 lines, with or without a logger's stamp before each."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import CARRIERS, WIND, Array, ClockKind, Samples, scatter, shown, signed
from seastate_core.logs.sentences.fields import WIDEST, Sentences, cut, split_sentences
from seastate_core.logs.sentences.kinds import KINDS, find_tss1, tss1_motions
from seastate_core.logs.sentences.times import LineTimes
from seastate_core.storage.opening import Lines, blocks, open_log

_RANKS = ["HDT", "THS", "PSXN", "TSS1", *KINDS]
# PASHR's and XDR's heave has either sign, by maker.
_HEAVE_SIGNS = {"PSXN": "down", "TSS1": "up"}
_MOST_NAMES = 200


class NmeaParser:
    """Samples from lines, as they arrive. Lines that are damaged or fail their checksum are counted in `bad`.

    Times come from the first there is of: the option `rate`, the logger's stamps, the `now` given to `feed`, and the
    sentences' own times. A call costs about a millisecond, so feed a fast stream a few times a second.
    """

    def __init__(self, name: object, options: LogOptions) -> None:
        self._name, self._options = name, options
        self.seen: Counter[str] = Counter()
        self.sources: dict[str, str] = {}
        self._lines, self._line, self._bad = Lines(), 1, 0
        self._checked: set[str] = set()
        self._waiting_wind: dict[str, float] = {}
        self._clock = options.carried("nmea", LineTimes)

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

    def _wind_on(self, rows: Array, wind: dict[str, Array]) -> dict[str, Array]:
        """The wind's lines moved to the next of the `rows`. What comes after the last waits for the next call."""
        moved = {}
        for name in wind.keys() | self._waiting_wind.keys():
            values, lines = np.full(len(rows) + 1, np.nan), wind.get(name, np.empty(0))
            values[0] = self._waiting_wind.get(name, np.nan)
            known = np.flatnonzero(np.isfinite(lines))
            values[np.searchsorted(rows, known)] = lines[known]
            moved[name], self._waiting_wind[name] = values[:-1], values[-1]
        return moved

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
        others = np.flatnonzero(begins < 0)
        begins[others] = find_tss1(raw, starts[others], ends[others]) if len(others) else -1
        if len(rows := others[begins[others] >= 0]):
            self.seen["TSS1"] += len(rows)
            pieces += [("TSS1", piece) for piece in tss1_motions(raw, rows, begins[rows])]

        # Two sensors differ in place and sign, so each channel keeps to one kind of sentence.
        for kind, (name, _, values) in pieces:
            if np.isfinite(values).any():
                self.sources[name] = min(kind, self.sources.get(name, kind), key=_RANKS.index)
        used = (piece for kind, piece in pieces if piece[0] in ("clock", "day") or self.sources.get(piece[0]) == kind)
        channels = scatter(len(ends), used)
        # AIS sentences start with an exclamation mark, and are no fault.
        ais = np.searchsorted(ends, np.flatnonzero(raw == ord("!")))
        unread = (begins < 0) & (np.maximum.reduceat(raw, starts) > ord(" ")) & ~np.isin(np.arange(len(ends)), ais)
        self._bad += int(unread.sum())

        time, clock = self._times(raw, starts, begins, unread, channels, now)
        wind = {name: channels[name] for name in WIND if name in channels}
        channels = {name: values for name, values in channels.items() if name not in ("clock", "day", *WIND)}
        if unread.any():
            channels["unread"] = np.where(unread, line + np.arange(len(ends)), np.nan)
        filled = np.logical_or.reduce([np.isfinite(values) for values in channels.values()]) & np.isfinite(time)
        sign = _HEAVE_SIGNS.get(self.sources.get("heave", ""))
        # A sensor can be set to send TSS1 upside down.
        stated = {"heave": sign} if sign and not (self.sources["heave"] == "TSS1" and self._options.heave) else {}
        rows = np.flatnonzero(filled)
        channels = {name: values[rows] for name, values in channels.items()} | self._wind_on(rows, wind)
        return signed(Samples(time[rows], channels, clock), self._options, stated, self._name)

    def _times(
        self, raw: Array, starts: Array, begins: Array, unread: Array, channels: dict[str, Array],
        now: float | Array | None,
    ) -> tuple[Array, ClockKind]:  # fmt: skip
        if not self._options.rate:
            return self._clock.seconds(raw, starts, begins, channels, now)
        lead = next((name for name in CARRIERS if name in self.sources), "")
        # A damaged line in a log of one kind of sentence was a sample too.
        sampled = np.isfinite(channels.get(lead, np.nan)) | (unread & (len(self.seen) == 1))
        counts = self._clock.samples + np.cumsum(sampled)
        self._clock.samples = int(counts[-1])
        return np.maximum(counts - 1, 0) / self._options.rate, "elapsed"


def read_nmea(path: Path, options: LogOptions) -> Iterator[Samples]:
    parser, timed = NmeaParser(path, options), False
    with open_log(path) as file:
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
        raise InputError(f"{path}: has no stamps that can be read, and no sentence with the time. Pass `rate`.")
