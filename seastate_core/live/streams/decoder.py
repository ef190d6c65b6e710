"""From a stream's bytes to samples, whichever kind of stream it turns out to be."""

import re
from collections.abc import Sequence

import numpy as np

from seastate_core.errors import InputError
from seastate_core.logs.formats.delimited import CsvParser
from seastate_core.logs.formats.mavlink import MavlinkParser
from seastate_core.logs.formats.nmea import NmeaParser
from seastate_core.logs.formats.registry import FORMATS
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import CARRIERS, Array, Samples, shown
from seastate_core.storage.opening import Lines

# Bytes, and when they arrived: in seconds since 1970, or NaN if that is not known.
Piece = tuple[bytes, float]

# The header of ATTITUDE in either version, after a .tlog file's stamp if there is one.
_ATTITUDE = re.compile(rb"(?s)(\x00[\x03-\x0e].{6})?(?:\xfd[\x01-\x1c][\x00\x01]\x00...\x1e\x00\x00|\xfe\x1c...\x1e)")
_SENTENCE = re.compile(FORMATS["nmea"][1])
_REMEMBERED = 1 << 14
# A parser settles on a clock and on units by the first that it is given, so that is this much.
_FIRST_LINES, _FIRST_BYTES = 10, 2000
# Sentences that flow for this many seconds with no new time of their own are timed by their arrival from then on.
_STALLED = 3.0


def has_motion(samples: Samples) -> bool:
    return any(map(samples.has, CARRIERS))


class Decoder:
    """`header` is the first line of a table whose stream lacks it. `kind` is empty until the stream is recognised."""

    def __init__(self, name: str, options: LogOptions, header: str | None = None) -> None:
        self._name, self._options = name, options
        self.kind, self.by_arrival = "", False
        self._parser: NmeaParser | CsvParser | MavlinkParser | None = None
        # It looks for a header at the start, and again after a break, when the columns may be others.
        self._table: CsvParser | None = CsvParser(name, options)
        if header:
            self._table.feed(header.encode() + b"\n", np.nan)
        self._lines, self._recent, self._bad, self._trusted = Lines(), b"", 0, False
        self._first: list[Piece] | None = []
        self._latest, self._stalled, self._arrived = -np.inf, 0.0, np.nan

    @property
    def bad(self) -> int:
        """How many lines or messages could not be read."""
        return self._bad + self._lines.overlong + (self._parser.bad if self._parser else 0)

    @property
    def lack(self) -> str:
        """Why what has come gives no motion, and the mend."""
        if isinstance(self._parser, NmeaParser):
            if self._parser.sources.keys() & set(CARRIERS):
                return "has no stamps, and no sentence with the time. Pass `rate`"
            found = shown(self._parser.seen) or "no intact sentences"
            return f"has {found}, but no heave, roll or pitch. Send PSXN,23, PASHR, PRDID, XDR or TSS1"
        if self._parser:
            return "has no rows with a motion and a time that advances. Check the time's unit, or pass `rate`"
        if not self._recent:
            return "has sent nothing, or only a few lines"
        return (
            "is not NMEA, TSS1, MAVLink with ATTITUDE, or lines under a header. Check `baud` for a serial port, "
            'pass `header="time_s,heave_up_m,roll_deg,pitch_deg"` for bare numbers, or `replay` for a recorded log'
        )

    def interrupt(self) -> None:
        """Forget an unfinished line, which the next bytes would not continue."""
        self._bad, self._lines = self._bad + self._lines.overlong, Lines()
        if self._first:
            self._first.append((b"?\n", np.nan))
        if isinstance(self._parser, CsvParser):
            self._table = CsvParser(self._name, self._options)

    def _recognise(self, data: bytes) -> None:
        stamps = _ATTITUDE.findall(data)
        # One match could be chance.
        if len(stamps) > 1 and len(stamps) > len(data) / 1e5:
            stamped = 2 * sum(map(bool, stamps)) > len(stamps)
            self._parser, self.kind = MavlinkParser(self._name, self._options, stamped=stamped), "MAVLink"
        elif _SENTENCE.search(data):
            self._parser, self.kind = NmeaParser(self._name, self._options), "NMEA"

    def _sentences(self, parser: NmeaParser, text: bytes, arrivals: Array) -> Samples:
        samples = parser.feed(text, arrivals if self.by_arrival else None)
        if len(samples) and samples.time[-1] != self._latest:
            self._latest, self._stalled = samples.time[-1], 0.0
        else:
            # A silence says nothing of the clock, so it counts for little.
            self._stalled += np.nansum(np.diff(arrivals, prepend=self._arrived).clip(0, 1))
        self._arrived, self.by_arrival = arrivals[-1], self.by_arrival or self._stalled > _STALLED
        return samples

    def _rows(self, text: bytes, arrivals: Array) -> Samples:
        if self._table:
            try:
                samples = self._table.feed(text, arrivals)
            except InputError:
                # Rows under a new header that cannot be used must not be read by the old one.
                self._parser, self._table = None, CsvParser(self._name, self._options)
                raise
            if self._table.has_header:
                self._bad += self._parser.bad if self._parser else 0
                self._parser, self._table, self.kind = self._table, None, "CSV"
            if not (self._table and self._parser):
                return samples
            # The stream was joined again, perhaps in the middle of a row.
            text = text.partition(b"\n")[2]
        assert isinstance(self._parser, CsvParser)
        samples = self._parser.feed(text, arrivals)
        self._table = None if has_motion(samples) else self._table
        return samples

    def _parse(self, pieces: Sequence[Piece]) -> Samples:
        if self._first is not None:
            self._first += pieces
            data = b"".join(data for data, _ in self._first)
            if max(map(data.count, b"\r\n")) < _FIRST_LINES and len(data) < _FIRST_BYTES:
                return Samples()
            pieces, self._first = self._first, None
        if self._parser is None:
            data = self._recent + b"".join(data for data, _ in pieces)
            self._recognise(data)
            self._recent = data[-_REMEMBERED:]
            if self._parser:
                # What came before is read again, now that its kind is known.
                earlier = data[: len(data) - sum(len(data) for data, _ in pieces)]
                pieces, self._lines = [(earlier, np.nan), *pieces], Lines()
        if isinstance(self._parser, MavlinkParser):
            now = pieces[-1][1]
            return self._parser.feed(b"".join(data for data, _ in pieces), None if np.isnan(now) else now)
        texts = [self._lines.feed(data) for data, _ in pieces]
        arrivals = np.repeat([now for _, now in pieces], [text.count(b"\n") for text in texts])
        if not len(arrivals):
            return Samples()
        if isinstance(self._parser, NmeaParser):
            return self._sentences(self._parser, b"".join(texts), arrivals)
        return self._rows(b"".join(texts), arrivals)

    def feed(self, pieces: Sequence[Piece]) -> Samples:
        """A stream that is wrong from its start is refused. Once it has given motion, nothing in it is."""
        try:
            samples = self._parse(pieces) if pieces else Samples()
        except InputError:
            if not self._trusted:
                raise
            self._bad += 1
            return Samples()
        self._trusted = self._trusted or has_motion(samples)
        return samples
