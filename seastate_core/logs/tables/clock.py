"""When each row of a table was logged: from a column of times, however they are written, or by counting."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Array, ClockKind
from seastate_core.logs.tables.cells import Unclear, coerced, from_bytes, from_cells, letters_of
from seastate_core.logs.tables.columns import Column

DAY = 86400.0
# Times between these are seconds since 1970: from 1989 to 2096.
_EPOCHS = (6e8, 4e9)
_SAMPLED, _MOST_DATES = 25, 400
_ISO = r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d.*"
_CLOCK = r"\d{1,3}:\d\d:\d\d(?:[.,]\d{1,20})?|\d{1,2}:\d\d[.,]\d{1,20}"
_TIME_OF_DAY = rf"({_CLOCK})\s*([AaPp][Mm])?\s*(Z|UTC|GMT)?\s*([+-]\d\d:?\d\d)?"
_ZONED = r"utc|gmt|\d ?z$|:[\d.,]+ ?[+-]\d\d:?\d*$"
_MEND = "Write times as 2024-05-31T13:00:00.1, or pass `rate`."
TIMING = ("time", "date", "nanoseconds", "counter")


class Rollover:
    """Undoes the wrapping of a clock or a counter, from one batch to the next."""

    def __init__(self, period: float) -> None:
        self._period, self._last = period, np.empty(0)

    def __call__(self, values: Array) -> Array:
        known, result = np.isfinite(values), np.full(len(values), np.nan)
        chain = np.concatenate([self._last, values[known]])
        if known.any():
            # Only a step of nearly a whole period is a wrap. Any other is a gap, or a clock that was set.
            turns = np.diff(np.concatenate([self._last % self._period, values[known]])) / self._period
            wraps = np.cumsum(np.concatenate([[0], (turns < -0.5).astype(int) - (turns > 0.95)]))
            if len(self._last):
                wraps = wraps + self._last[0] // self._period
                chain[0] %= self._period
            result[known] = (chain + wraps * self._period)[len(self._last) :]
            self._last = result[known][-1:]
        return result


def _since_1970(dates: "pd.Series[pd.Timestamp]") -> Array:
    naive = dates.dt.tz_convert(None) if dates.dt.tz else dates
    return np.asarray((naive.to_numpy().astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s"))


def from_iso_bytes(text: Array) -> Array:
    """Times in bytes that are written as the middle one is, such as 2024-05-31T13:00:00.1Z, and NaN for the rest.

    pandas takes 2 µs for each that has a zone, so it gets only each new minute. NumPy's cast crashes on a bad one.
    """
    letters = letters_of(text)
    model = re.fullmatch(rb"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*(Z|[+-][\d:]+|)", text[len(text) // 2])
    if not model:
        return np.full(len(text), np.nan)
    minutes, rest = (np.array(part).view(f"S{part.shape[1]}")[:, 0] for part in (letters[:, :17], letters[:, 17:]))
    alike = np.char.endswith(rest, model[1]) & (letters[:, 18] >= ord("0")) & (letters[:, 18] <= ord("9"))
    lengths = np.char.str_len(rest) - len(model[1])
    digits = letters_of(rest)[:, : max(lengths.max(), 1)]
    digits = digits * (np.arange(digits.shape[1]) < lengths[:, None])
    changes = np.concatenate([[True], minutes[1:] != minutes[:-1]])
    starts = pd.Series([(minute + b"00" + model[1]).decode("latin-1") for minute in minutes[changes]], dtype=object)
    time = _parse_iso(starts)[changes.cumsum() - 1] + from_bytes(digits.view(f"S{digits.shape[1]}")[:, 0])
    return np.where(alike, time, np.nan)


def _parse_iso(cells: "pd.Series[str]") -> Array:
    return _since_1970(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce"))


def _from_iso(cells: "pd.Series[str]") -> Array:
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _parse_iso(cells)
    try:
        time = from_iso_bytes(cells.to_numpy(object).astype("S40"))
    except UnicodeError:
        time = np.full(len(cells), np.nan)
    if (others := np.isnan(time)).any():
        time[others] = _parse_iso(_text(cells[others]))
    return time


def _text(cells: "pd.Series[str]") -> "pd.Series[str]":
    return cells.astype("string").str.strip()


def _time_of_day(parts: pd.DataFrame) -> Array:
    """Seconds from the groups of `_TIME_OF_DAY`."""
    clock, half, _, offset = (parts[name].fillna("") for name in parts.columns[-4:])
    rest, _, seconds = np.char.rpartition(
        clock.str.replace(",", ".").str.encode("ascii", "replace").to_numpy("S"), b":"
    ).T
    hours, _, minutes = np.char.rpartition(rest, b":").T
    hour, letter = np.nan_to_num(from_bytes(hours)), half.str[:1].str.lower().to_numpy(str)
    hour = np.where(letter == "", hour, hour % 12 + 12 * (letter == "p"))
    east = from_bytes(offset.str.replace(":", "").str.encode("ascii", "replace").to_numpy("S"))
    zone = np.nan_to_num(np.trunc(east / 100) * 3600 + np.fmod(east, 100) * 60)
    return np.asarray(3600 * hour + 60 * from_bytes(minutes) + from_bytes(seconds) - zone)


class Clock:
    """The first batch that holds any times settles how the rest are read.

    `scale` is the unit of plain numbers, in seconds. `title` may name the zone, or say "day first" or "month first".
    """

    def __init__(self, title: str = "", scale: float | None = None) -> None:
        self.kind: ClockKind = "elapsed"
        self._title, self._scale = title.lower(), scale
        order = re.search(r"(day|month).first|(dd).mm|(mm).dd", self._title)
        self._day_first = None if order is None else order[0].startswith("d")
        self._read: Callable[[pd.Series[str]], Array] | None = None
        self._rollover: Rollover | None = None

    def seconds(self, cells: "pd.Series[str]", dates: "pd.Series[str] | None" = None) -> Array:
        """NaN for a cell that cannot be read. `dates` is the column that holds the day, if one does."""
        if not cells.notna().any():
            return np.full(len(cells), np.nan)
        self._read = self._read or self._choose(cells, dates is not None)
        if self._read != self._of_day:
            return self._read(cells)
        time = self._of_day(cells)
        if self._rollover or dates is None:
            return self._rollover(time) if self._rollover else time
        return np.asarray(time + self._days(dates))

    def _choose(self, cells: "pd.Series[str]", dated: bool) -> "Callable[[pd.Series[str]], Array]":
        known = cells.dropna()
        some = known.iloc[:: -(-len(known) // _SAMPLED)]
        text = _text(some)
        zoned = re.search(_ZONED, f"{self._title} {text.iloc[len(text) // 2]}".lower())

        def mostly(pattern: str) -> bool:
            return sum(bool(re.fullmatch(pattern, cell[:100])) for cell in text) > len(text) / 2

        if pd.api.types.is_timedelta64_dtype(cells):
            return lambda cells: pd.to_timedelta(cells).dt.total_seconds().to_numpy()
        if mostly(_TIME_OF_DAY):
            if dated:
                self.kind = "utc" if zoned else "local"
            else:
                # A spreadsheet shows a time with decimals as minutes and seconds.
                self._rollover = Rollover(DAY if mostly(r"\d+:\d+:.*") else 3600.0)
            return self._of_day
        if mostly(r"['+-]?\d[\d,.'\u2019 \u00a0\u202f]*([eE][+-]?\d+)?") and not mostly(r"\d+\.\d+\.\d{4}"):
            return self._numbers(float(np.nanmedian(np.nan_to_num(from_cells(some)[0]))))
        self.kind = "utc" if zoned else "local"
        if mostly(_ISO) and not mostly(r".*(,\d+Z?|[Mm]|UTC|GMT)"):
            return _from_iso
        if mostly(rf".*\d.*[ T,_]{_TIME_OF_DAY}"):
            return self._date_and_time
        raise Unclear(f"is not a date and time with seconds. {_MEND}", int(cells.notna().to_numpy().argmax()))

    def _numbers(self, typical: float) -> "Callable[[pd.Series[str]], Array]":
        # A date is recent in one unit only, so its size shows the unit.
        units = [self._scale] if self._scale else [1.0, 1e-3, 1e-6, 1e-9]
        recent = [unit for unit in units if _EPOCHS[0] < typical * unit < _EPOCHS[1]]
        if not recent and not self._scale:
            raise Unclear("has no unit. Rename it time_s or time_ms, or pass `rate`.")
        self.kind, scale = "utc" if recent else "elapsed", (recent or units)[0]
        return lambda cells: from_cells(cells)[0] * scale

    def _of_day(self, cells: "pd.Series[str]") -> Array:
        return _time_of_day(_text(cells).str.extract(f"^{_TIME_OF_DAY}$"))

    def _date_and_time(self, cells: "pd.Series[str]") -> Array:
        parts = _text(cells).str.extract(rf"^(.{{6,40}}?)[ T,_]+{_TIME_OF_DAY}$")
        return np.asarray(self._days(parts[0]) + _time_of_day(parts))

    def _days(self, cells: "pd.Series[str]") -> Array:
        """The midnight that starts each date."""
        codes, found = pd.factorize(cells)
        names = [str(name).strip()[:60] for name in found[:_MOST_DATES]]
        pairs = [match for name in names if (match := re.match(r"(\d\d?)([/.-])(\d\d?)[/.-]\d\d", name))]
        if self._day_first is None and (unequal := [pair for pair in pairs if int(pair[1]) != int(pair[3])]):
            firsts, seconds = ({int(pair[group]) for pair in pairs} for group in (1, 3))
            if max(firsts | seconds) > 12:
                self._day_first = max(firsts) > 12
            elif len(firsts) != len(seconds) or pairs[0][2] == ".":
                # Days pass faster than months, and only those who put the day first write dots.
                self._day_first = pairs[0][2] == "." or len(firsts) > len(seconds)
            else:
                row = int((codes == names.index(unequal[0].string)).argmax())
                mend = 'Write it as 2024-05-31, or pass `columns={"time": "TITLE [day first]"}` or "[month first]".'
                raise Unclear(f"may have the day or the month first. {mend}", row)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            days = pd.to_datetime(
                pd.Series(names, dtype=object), format="mixed", utc=True, errors="coerce",
                dayfirst=bool(self._day_first and pairs),
            )  # fmt: skip
        midnights = np.full(len(found) + 1, np.nan)
        midnights[: len(names)] = np.floor(_since_1970(days) / DAY) * DAY
        return np.asarray(midnights[codes])


class TableTimes:
    """`found` has each channel's places among `titles`. `place` is the column last read, or to blame for `Unclear`."""

    def __init__(
        self, titles: Sequence[str], found: Mapping[str, list[tuple[int, Column]]], options: LogOptions
    ) -> None:
        self.place: int | None = None
        self.kind: ClockKind = "elapsed"
        self.rows = 0
        self._counter: Rollover | None = None
        self._rate = options.rate
        self._places = {channel: found[channel][0][0] for channel in TIMING if channel in found}
        clocks = sorted(found.get("time") or found.get("date", []), key=lambda each: each[1].rank)
        said = [given for channel, given in options.columns if channel in TIMING]
        said += [titles[place] for place, _ in found.get("date", [])]
        self._clocks = {
            place: Clock(" ".join([*said, titles[place]]), column.scale)
            for place, column in [each for each in clocks if each[1].rank < 0] or clocks
        }

    @property
    def are_known(self) -> bool:
        return bool(self._rate or self._clocks)

    def _counts(self, frame: pd.DataFrame, rows: int) -> Array:
        if "counter" in self._places:
            values = coerced(frame[self._places["counter"]])
            if not rows and (np.diff(values) == 1).sum() > len(values) / 2:
                self._counter = Rollover(256 if np.nanmax(values) == 255 else 65536)
            if self._counter:
                return self._counter(values) if np.nanmax(values, initial=0) < 65536 else values
        return rows + np.arange(len(frame), dtype=float)

    def seconds(self, frame: pd.DataFrame) -> Array:
        """The times of a frame that comes after all the `rows` so far."""
        rows, self.rows = self.rows, self.rows + len(frame)
        if self._rate:
            return self._counts(frame, rows) / self._rate
        dates = frame[self._places["date"]] if self._places.keys() >= {"date", "time"} else None
        fraction = 1e-9 * coerced(frame[self._places["nanoseconds"]]) if "nanoseconds" in self._places else 0
        readings, errors = {}, {}
        for place, clock in self._clocks.items():
            try:
                time = clock.seconds(frame[place], dates)
            except Unclear as error:
                errors[place] = error
            else:
                # Nanoseconds complete whole seconds, and another clock beside those has its own.
                readings[place] = time if np.any(fraction) and (time % 1 > 0).any() else time + fraction
        if errors and not any(np.isfinite(time).any() for time in readings.values()):
            self.place = next(iter(errors))
            raise errors[self.place]

        def demerit(place: int) -> tuple[bool, bool]:
            """Of several clocks, one that ticks in every row is best, and then one with dates."""
            ticks = int(np.count_nonzero(np.abs(np.diff(readings[place])) > 0))
            return ticks < len(frame) / 2, self._clocks[place].kind == "elapsed"

        self.place = best = min(readings, key=demerit)
        if np.isfinite(readings[best]).any():
            self._clocks, self.kind = {best: self._clocks[best]}, self._clocks[best].kind
        return readings[best]
