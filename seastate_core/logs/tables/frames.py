"""From a table's rows to samples, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NoReturn

import numpy as np
import pandas as pd

from seastate_core.errors import InputError
from seastate_core.flags import Flag, assumed
from seastate_core.logs.imu.rotations import euler_angles, levelled
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import ACC, BATCH, CARRIERS, WIND, Array, ClockKind, Samples, no_motion, shown, signed
from seastate_core.logs.tables.cells import Unclear, coerced, from_cells, has_thousands
from seastate_core.logs.tables.clock import TIMING, TableTimes
from seastate_core.logs.tables.columns import KINDS, Column, identify
from seastate_core.quantities import ANGLE_UNITS

_QUATERNION = tuple(f"quat_{axis}" for axis in "wxyz")
MOST_COLUMNS = 2000
_COMPASS = ("true", "heading", "magnetic", "yaw", "course")
_SPEEDS = ("stw", "speed", "sog")
# What loggers write for a missing value.
_FILL_VALUES = (-99999, -9999, -999.9, -999, -99.99, 999, 999.9, 9999, 99999)
_MOST_UNREAD = 0.2
# The place and the kind of the column that each channel is read from.
_Chosen = dict[str, tuple[int, Column]]


class Orientation:
    """The first rows that show the axes settle them. `pitch` is the option, and `notes` say what was assumed."""

    def __init__(self, pitch: str | None) -> None:
        self.notes: tuple[Flag, ...] = ()
        self._pitch = pitch
        self._z_up: bool | None = None
        self._yaw_is_relative: bool | None = None

    def from_quaternion(self, channels: dict[str, Array], *, ros: bool) -> dict[str, str]:
        """Put angles in the place of a quaternion, and give the sign of its pitch if the log shows it."""
        parts = [channels.pop(name, None) for name in _QUATERNION]
        if any(part is None for part in parts) or {"roll", "pitch"} <= channels.keys():
            return {}
        roll, pitch, yaw = euler_angles(*np.array(parts))
        if self._z_up is None and set(ACC) <= channels.keys():
            upward = levelled(np.array([channels[name] for name in ACC]), roll, pitch)[2]
            # With gravity in it, the accelerometer shows which way the earth's z points.
            if max(np.mean(upward > 0), np.mean(upward < 0)) > 0.9:
                self._z_up = bool(np.mean(upward > 0) > 0.5)
        if self._z_up is None and not self._pitch:
            frame = "east, north and up, as in ROS" if ros else "north, east and down"
            self.notes = (assumed(f"the quaternion's axes are {frame}; `pitch` says otherwise"),)
        z_up = self._z_up
        if z_up is None:
            z_up = self._pitch == "bow-down" if self._pitch else ros
        channels |= {"roll": roll, "pitch": pitch, "yaw": yaw}
        return {"pitch": "bow-down" if z_up else "bow-up"} | ({"yaw": "east"} if z_up and ros else {})

    def place_yaw(self, channels: dict[str, Array], stated: dict[str, str]) -> None:
        """Yaw is a compass angle, unless its zero is unknown."""
        yaw = channels.pop("yaw")
        if self._yaw_is_relative is None and len(first := yaw[np.isfinite(yaw)][:10]):
            # A sensor with no compass starts from zero.
            self._yaw_is_relative = bool(np.median(np.cos(first)) > np.cos(np.radians(3)))
        z_up = (stated.get("pitch") or self._pitch) == "bow-down"
        if self._yaw_is_relative or (z_up and "yaw" not in stated):
            channels["turn"] = -yaw if z_up else yaw
        else:
            channels["yaw"] = np.pi / 2 - yaw if z_up else yaw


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
        self._times, self._orientation, self._chosen = options.carried(
            (*titles, options.rate, options.pitch),
            lambda: (TableTimes(titles, self._found, options), Orientation(options.pitch), _Chosen()),
        )
        if not live and not self._times.are_known:
            raise InputError(
                f"{name}: has no time among its columns ({shown(titles)}). Name one time_s, or pass `rate`."
            )
        if options.speed is not None:
            self._found = {key: each for key, each in self._found.items() if key not in _SPEEDS}
        self.places = sorted(place for each in self._found.values() for place, _ in each)
        self._wind = [each for channel in WIND for each in self._found.pop(channel, [])]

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
            if channel in (*TIMING, *self._chosen) or (inertial and "heave" in self._chosen):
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
        spare = _SPEEDS if channel in _SPEEDS else _COMPASS if channel in _COMPASS else ()
        if any(self._chosen[other][1].scale for other in spare if other in self._chosen):
            return None
        raise InputError(f'{self.name}: column "{self.titles[place]}" has no unit. Rename it {KINDS[channel].example}.')

    def _values(self, channel: str, frame: pd.DataFrame) -> tuple[Array, Array] | None:
        """A channel in SI units, and the rows that hold text instead. None if it lacks a unit and is not needed."""
        place = self._chosen[channel][0]
        try:
            values, text = from_cells(frame[place])
        except Unclear as error:
            self._refuse(place, frame, error)
        if (scale := self._scale(channel, values)) is None:
            return None
        if text.any() and not self.fault:
            self.fault = f"{self._cell(place, frame, int(text.argmax()))} is not a number. Correct or clear it."
        if channel in ("heave", "north", "east", "west") and scale <= 0.01 and has_thousands(values):
            cause = "looks like thousands. Save the numbers without separators."
            self._refuse(place, frame, Unclear(cause, int(np.argmax(values % 1 > 0))))
        if KINDS[channel].example and scale > 0.01:
            values[np.isin(values, _FILL_VALUES)] = np.nan
        return values * scale, text

    def _wind_values(self, frame: pd.DataFrame) -> dict[str, Array]:
        """Each wind channel from its first column with a unit and numbers. Nothing in these columns is a fault."""
        channels = {}
        for place, column in self._wind:
            if column.scale and column.channel not in channels and np.isfinite(values := coerced(frame[place])).any():
                channels[column.channel] = values * column.scale
        return channels

    def _seconds(self, frame: pd.DataFrame) -> tuple[Array, Array]:
        """The times, and the rows that hold something else instead."""
        try:
            time = self._times.seconds(frame)
        except Unclear as error:
            self._refuse(self._times.place or 0, frame, error)
        if (place := self._times.place) is None:
            return time, np.zeros(len(frame), bool)
        if (untimed := np.isnan(time) & frame[place].notna().to_numpy()).any() and not self.fault:
            self.fault = f"{self._cell(place, frame, int(untimed.argmax()))} is not a time like the others."
        return time, untimed

    def read(self, frame: pd.DataFrame, shifted: Array | None = None, now: Array | None = None) -> Samples:
        """`shifted` marks the rows whose cells do not line up with the titles. `now` times rows that have no time."""
        if self._wind:
            # A row with only wind would be counted as a sample.
            rows = frame.drop(columns=[place for place, _ in self._wind]).notna().to_numpy().any(axis=1)
            if not rows.all():
                frame = frame.iloc[np.flatnonzero(rows)]
                shifted, now = (None if each is None else each[rows] for each in (shifted, now))
        unread = np.zeros(len(frame), bool) if shifted is None else shifted
        if unread.any() and not self.fault:
            line = frame.index[int(unread.argmax())]
            self.fault = (
                f"line {line}: the rows do not match the {len(self.titles)} columns of the "
                "header. Check for stray quotes, and separate the columns with ; if numbers have decimal commas."
            )
        if unread.all():
            self._times.rows += len(frame)
            self.rows, self.bad = self.rows + len(frame), self.bad + len(frame)
            return Samples()
        self._choose(frame)
        channels = self._wind_values(frame)
        for channel in list(self._chosen):
            if found := self._values(channel, frame):
                channels[channel], unread = found[0], unread | found[1]
        if shifted is not None:
            channels = {name: np.where(shifted, np.nan, values) for name, values in channels.items()}
        arrived = not self._times.are_known
        time, untimed = (np.asarray(now), unread) if arrived else self._seconds(frame)
        unread = unread | untimed
        self.rows, self.bad = self.rows + len(frame), self.bad + int(unread.sum())
        if unread.any():
            lost = np.isnan(time) & unread
            channels = {name: np.where(lost, np.nan, values) for name, values in channels.items()}
            channels["unread"] = np.where(unread, frame.index, np.nan)
            time = np.where(lost, pd.Series(time).ffill().bfill(), time)
        return self._samples(time, channels, "utc" if arrived else self._times.kind)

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
