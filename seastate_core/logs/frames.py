"""From a table's rows to samples, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

from seastate_core.errors import InputError
from seastate_core.logs.clock import Clock, Rollover
from seastate_core.logs.columns import KINDS, Column, identify
from seastate_core.logs.numbers import Unclear, coerced, from_cells, has_thousands
from seastate_core.logs.options import LogOptions
from seastate_core.logs.orientation import Orientation
from seastate_core.logs.samples import CARRIERS, Array, ClockKind, Samples, signed
from seastate_core.quantities import ANGLE_UNITS

BATCH = 100_000
MOST_COLUMNS = 2000
_COMPASS = ("true", "heading", "magnetic", "yaw", "course")
_TIMING = ("time", "date", "nanoseconds", "counter")
# What loggers write for a missing value.
_FILL_VALUES = (-99999, -9999, -999.9, -999, -99.99, 999, 999.9, 9999, 99999)
_MOST_UNREAD = 0.2


def shown(titles: Iterable[object]) -> str:
    """Titles for a message."""
    texts = ["".join(filter(str.isprintable, str(title)[:30])) for title in titles]
    return ", ".join(texts[:20]) + (", …" if len(texts) > 20 else "")


def no_motion(place: object, found: str) -> InputError:
    return InputError(
        f"{place}: has no heave, roll, pitch or acceleration. It has {found}. Name the columns as in "
        'time_s,heave_up_m,roll_deg,pitch_deg, or pass --column heave="TITLE [m]".'
    )


class FrameReader:
    """Reads frames whose columns are labelled by their place among `titles`, and whose rows by their line.

    `places` are the columns that it needs. `fault` describes the first of the `bad` rows that it could not read.
    A `partial` table is one file of several, and need not hold a motion itself. A `live` one needs no times.
    """

    def __init__(
        self, name: object, titles: Sequence[str], options: LogOptions, *, partial: bool = False, live: bool = False
    ) -> None:
        self.name, self.titles, self.options = name, titles, options
        self.rows = self.bad = 0
        self.fault = ""
        if len(titles) > MOST_COLUMNS:
            raise InputError(f"{name}: has {len(titles)} columns, and the limit is {MOST_COLUMNS}. Remove some.")
        self._found: dict[str, list[tuple[int, Column]]] = {}
        for place, title in enumerate(titles):
            if column := identify(title, options):
                self._found.setdefault(column.channel, []).append((place, column))
        for channel, given in options.columns:
            if not any(column.rank < 0 for _, column in self._found.get(channel, [])):
                raise InputError(f'{name}: has no column "{given}" for {channel}. It has {shown(titles)}.')
        if not self._found.keys() & {*CARRIERS, "quat_w"} and not partial:
            raise no_motion(name, f"the columns {shown(titles)}")
        if not options.rate and not live and not self._found.keys() & {"time", "date"}:
            raise InputError(
                f"{name}: has no time among its columns ({shown(titles)}). Name one time_s, or pass --rate."
            )
        if options.speed is not None:
            self._found = {key: each for key, each in self._found.items() if key not in ("stw", "speed", "sog")}
        self.places = sorted(place for each in self._found.values() for place, _ in each)
        self._chosen: dict[str, tuple[int, Column]] = {}
        self._clock: tuple[int, Clock] | None = None
        self._counter: Rollover | None = None
        self._orientation = Orientation(options.pitch)

    def _refuse(self, place: int, frame: pd.DataFrame, error: Unclear) -> NoReturn:
        raise InputError(f"{self.name}: {self._cell(place, frame, error.row)} {error}") from None

    def _cell(self, place: int, frame: pd.DataFrame, row: int | None) -> str:
        title = shown([self.titles[place]])
        if row is None:
            return f'column "{title}"'
        return f'line {frame.index[row]}: "{shown([frame[place].iloc[row]])}" in "{title}"'

    def _choose(self, frame: pd.DataFrame) -> None:
        """Settle on a column for each channel, once it has any values."""
        for channel, found in self._found.items():
            inertial = channel.startswith(("acc", "gyro", "mag_", "gravity"))
            if channel in (*_TIMING, *self._chosen) or (inertial and "heave" in self._chosen):
                continue
            filled = [each for each in found if frame[each[0]].notna().any()]
            filled.sort(key=lambda each: (each[1].rank >= 0, each[1].scale is None, each[1].rank))
            if len(filled) > 1 and filled[0][1].rank == filled[1][1].rank and filled[1][1].scale:
                first, second = (self.titles[place] for place, _ in filled[:2])
                if not self._agree(frame, filled[:2]):
                    raise InputError(
                        f'{self.name}: columns "{first}" and "{second}" both hold {channel}. Rename or remove one.'
                    )
            if filled:
                self._chosen[channel] = filled[0]

    @staticmethod
    def _agree(frame: pd.DataFrame, pair: list[tuple[int, Column]]) -> bool:
        """Whether two columns are the same readings, as in degrees and in radians."""
        first, second = (coerced(frame[place]) * (column.scale or 1) for place, column in pair)
        same = np.isclose(first, second, rtol=0.02, atol=2e-3, equal_nan=True)
        return bool(same.mean() > 0.9) and pair[0][1].sign == pair[1][1].sign

    def _scale(self, channel: str, values: Array) -> float | None:
        """The column's unit, or None if it lacks one and is not needed."""
        place, column = self._chosen[channel]
        scale = column.scale
        if scale is None and channel in ("roll", "pitch", *_COMPASS):
            if channel in _COMPASS and np.nanmax(np.abs(values), initial=0) > 4 * np.pi:
                scale = ANGLE_UNITS["deg"]
            elif self.options.angles:
                scale = ANGLE_UNITS[self.options.angles]
            self._chosen[channel] = (place, column._replace(scale=scale))
        if scale or not KINDS[channel].example:
            return scale or 1.0
        spare = (
            ("stw", "speed", "sog") if channel in ("stw", "speed", "sog") else _COMPASS if channel in _COMPASS else ()
        )
        if any(self._chosen[other][1].scale for other in spare if other in self._chosen):
            return None
        raise InputError(f'{self.name}: column "{self.titles[place]}" has no unit. Rename it {KINDS[channel].example}.')

    def _times(self, frame: pd.DataFrame) -> tuple[Array, int | None]:
        """Seconds, and the column that they came from."""
        if self.options.rate:
            counts = self.rows + np.arange(len(frame), dtype=float)
            for place, _ in self._found.get("counter", [])[:1]:
                values = coerced(frame[place])
                if not self.rows and (np.diff(values) == 1).sum() > len(values) / 2:
                    self._counter = Rollover(256 if np.nanmax(values) == 255 else 65536)
                if self._counter:
                    counts = self._counter(values) if np.nanmax(values, initial=0) < 65536 else values
            return counts / self.options.rate, None
        dates = frame[self._found["date"][0][0]] if "date" in self._found and "time" in self._found else None
        readings, errors = [], []
        for place, clock in [self._clock] if self._clock else self._clocks():
            try:
                time = clock.seconds(frame[place], dates)
            except Unclear as error:
                errors.append((place, error))
                continue
            if "nanoseconds" in self._found:
                time = time + 1e-9 * coerced(frame[self._found["nanoseconds"][0][0]])
            readings.append((time, place, clock))
        if errors and not any(np.isfinite(time).any() for time, _, _ in readings):
            self._refuse(errors[0][0], frame, errors[0][1])
        # Of several clocks, one that ticks in every row is best, and then one with dates.
        time, place, clock = min(
            readings,
            key=lambda each: (
                np.count_nonzero(np.abs(np.diff(each[0])) > 0) < len(frame) / 2,
                each[2].kind == "elapsed",
            ),
        )
        if np.isfinite(time).any():
            self._clock = (place, clock)
        return time, place

    def _clocks(self) -> list[tuple[int, Clock]]:
        found = sorted(self._found.get("time") or self._found["date"], key=lambda each: each[1].rank)
        found = [each for each in found if each[1].rank < 0] or found
        said = " ".join(given for channel, given in self.options.columns if channel in _TIMING)
        said += "".join(f" {self.titles[place]}" for place, _ in self._found.get("date", []))
        return [(place, Clock(f"{said} {self.titles[place]}", column.scale)) for place, column in found]

    def read(self, frame: pd.DataFrame, shifted: Array | None = None, now: Array | None = None) -> Samples:
        """`shifted` marks the rows whose cells do not line up with the titles. `now` times rows that have no time."""
        unread = np.zeros(len(frame), bool) if shifted is None else shifted.copy()
        if unread.any() and not self.fault:
            line = frame.index[int(unread.argmax())]
            self.fault = (
                f"line {line}: the rows do not match the {len(self.titles)} columns of the "
                "header. Check for stray quotes, and separate the columns with ; if numbers have decimal commas."
            )
        if unread.all():
            self.rows, self.bad = self.rows + len(frame), self.bad + len(frame)
            return Samples()
        self._choose(frame)
        channels = {}
        for channel, (place, _) in list(self._chosen.items()):
            try:
                values, text = from_cells(frame[place])
            except Unclear as error:
                self._refuse(place, frame, error)
            if (scale := self._scale(channel, values)) is None:
                continue
            if text.any() and not self.fault:
                self.fault = f"{self._cell(place, frame, int(text.argmax()))} is not a number. Correct or clear it."
            if channel in ("heave", "north", "east", "west") and scale <= 0.01 and has_thousands(values):
                cause = "looks like thousands. Save the numbers without separators."
                self._refuse(place, frame, Unclear(cause, int(np.argmax(values % 1 > 0))))
            if KINDS[channel].example and scale > 0.01:
                values[np.isin(values, _FILL_VALUES)] = np.nan
            if shifted is not None:
                values[shifted] = np.nan
            channels[channel], unread = values * scale, unread | text
        arrived = now is not None and not self.options.rate and not self._found.keys() & {"time", "date"}
        time, timed_by = (np.asarray(now), None) if arrived else self._times(frame)
        if timed_by is not None and (untimed := np.isnan(time) & frame[timed_by].notna().to_numpy()).any():
            cell = self._cell(timed_by, frame, int(untimed.argmax()))
            self.fault, unread = self.fault or f"{cell} is not a time like the others.", unread | untimed
        self.rows, self.bad = self.rows + len(frame), self.bad + int(unread.sum())
        if unread.any():
            lost = np.isnan(time) & unread
            channels = {name: np.where(lost, np.nan, values) for name, values in channels.items()}
            channels["unread"] = np.where(unread, frame.index, np.nan)
            time = np.where(lost, pd.Series(time).ffill().bfill(), time)
        return self._samples(time, channels, self._clock[1].kind if self._clock else "utc" if arrived else "elapsed")

    def _samples(self, time: Array, channels: dict[str, Array], clock: ClockKind) -> Samples:
        stated = {name: column.sign for name, (_, column) in self._chosen.items() if column.sign}
        ros = "quat_w" in self._chosen and "orientation" in self.titles[self._chosen["quat_w"][0]].lower()
        stated |= self._orientation.from_quaternion(channels, ros=ros)
        if "yaw" in channels:
            self._orientation.place_yaw(channels, stated)
        if "west" in channels:
            channels.setdefault("east", -channels.pop("west"))
        if "speed" in channels:
            channels.setdefault("stw", channels.pop("speed"))
        samples = Samples(
            time, channels, clock, notes=self._orientation.notes,
            gyro_unit_known="gyro_x" not in self._chosen or self._chosen["gyro_x"][1].scale is not None,
        )  # fmt: skip
        return signed(samples, self.options, stated, self.name)

    def check(self) -> None:
        """Refuse a table that is empty, or too full of faults for them to be accidents."""
        if self.bad > _MOST_UNREAD * self.rows:
            raise InputError(f"{self.name}: {self.fault}")
        if not self.rows:
            raise InputError(f"{self.name}: has no rows of data under its header.")


def read_frames(name: object, frames: Iterable[pd.DataFrame], options: LogOptions, line: int = 1) -> Iterator[Samples]:
    """Samples from consecutive frames with titled columns, whose first row is number `line`."""
    reader = None
    for whole in frames:
        if not isinstance(whole.index, pd.RangeIndex) or whole.index.name:
            timed = isinstance(whole.index, pd.DatetimeIndex | pd.TimedeltaIndex)
            whole = whole.reset_index(names="datetime" if timed else None, allow_duplicates=True)
        reader = reader or FrameReader(name, [str(title) for title in whole.columns], options)
        numbered = whole.set_axis(range(whole.shape[1]), axis=1).set_axis(range(line, line + len(whole)))
        line += len(whole)
        for first in range(0, len(whole), BATCH):
            samples = reader.read(numbered.iloc[first : first + BATCH][reader.places].dropna(how="all"))
            if reader.rows:
                reader.check()
            yield samples
    if reader:
        reader.check()
