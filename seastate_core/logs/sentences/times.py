"""When each NMEA line was sent: by the logger's stamp before it, by its arrival, or by the sentences' own times."""

import re

import numpy as np
import pandas as pd

from seastate_core.logs.samples import Array, ClockKind
from seastate_core.logs.sentences.fields import cut
from seastate_core.logs.tables.cells import Unclear, from_bytes
from seastate_core.logs.tables.clock import DAY, Clock, Rollover, from_iso_bytes

_CONVINCING = 8
_STAMP = re.compile(r"(?:\\|.*,)c:(\d+)|.*?(\d[\d/.:,TZ+ _-]*[\dZ](?: [AP]M)?)")


def _carried(values: Array, before: float) -> Array:
    """Each NaN replaced by the last value before it."""
    chain = np.concatenate([[before], values])
    return np.asarray(chain[np.maximum.accumulate(np.where(np.isnan(chain), 0, np.arange(len(chain))))][1:])


class LineTimes:
    def __init__(self) -> None:
        # Counted by the parser, where a rate stands in for the times.
        self.samples = 0
        self._stamps: Clock | None = None
        self._unstamped = 0
        self._around, self._dates_unclear, self._logged = (0, 0), False, False
        self._rollover, self._last, self._midnight = Rollover(DAY), np.nan, np.nan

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

    def seconds(
        self, raw: Array, starts: Array, begins: Array, channels: dict[str, Array], now: float | Array | None
    ) -> tuple[Array, ClockKind]:
        """Each line `starts` with any stamp, up to where its sentence `begins`, which is -1 if it has none."""
        time, rows = np.full(len(starts), np.nan), np.flatnonzero(begins >= 0)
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
