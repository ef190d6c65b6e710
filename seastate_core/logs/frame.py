"""From a table's columns to a log in the toolbox's units and signs."""

import re
import warnings
from typing import NoReturn

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from seastate_core.errors import InputError
from seastate_core.logs.log import Log, LogOptions
from seastate_core.logs.old_columns import CHANNELS, Column, recognise
from seastate_core.quantities import ANGLE_UNITS
from seastate_kernels.jit import Array

# Times between these are seconds since 1970.
_EPOCHS = (6e8, 4e9)


class _Table:
    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.frame, self.name = frame, name
        self.columns: dict[str, tuple[int, Column]] = {}
        found = [(place, column) for place, title in enumerate(frame.columns) if (column := recognise(str(title)))]
        empty = frame.isna().all().to_numpy()
        for place, column in sorted(found, key=lambda each: (empty[each[0]], each[1].scale is None, each[1].rank)):
            other, best = self.columns.setdefault(column.channel, (place, column))
            if (
                other != place
                and column.channel != "time"
                and best.rank == column.rank
                and column.scale
                and not empty[place]
            ):
                titles = f'"{frame.columns[other]}" and "{frame.columns[place]}"'
                raise InputError(f"{name}: columns {titles} both hold {column.channel}. Rename or remove one.")

    def cells(self, channel: str) -> "pd.Series[str]":
        return self.frame.iloc[:, self.columns[channel][0]]

    def refuse(self, channel: str, rows: Array, cause: str) -> NoReturn:
        cells, row = self.cells(channel), int(np.argmax(rows))
        raise InputError(
            f'{self.name}: line {cells.index[row]}: "{str(cells.iloc[row])[:40]}" in "{cells.name}" {cause}'
        )

    def numbers(self, channel: str) -> tuple[Array, Array]:
        """The column as numbers, and where it holds some other text."""
        cells = self.cells(channel)
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(float, na_value=np.nan), np.zeros(len(cells), bool)
        text = cells.astype("string").fillna("").str.strip().str.replace("−", "-")
        commas = text.str.contains(",").to_numpy(bool)
        if commas.any() and text[commas].str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
            self.refuse(channel, commas, "may be thousands or decimals. Save the numbers without commas.")
        text = text.str.replace(",", ".")
        values = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
        return values, np.isnan(values) & ~text.str.lower().isin(("", "-", "--", "nan", "n/a")).to_numpy(bool)

    def values(self, channel: str, default_scale: float | None = None) -> Array:
        scale = self.columns[channel][1].scale or default_scale
        if scale is None:
            mend = CHANNELS[channel].example + (", or pass --rate" if channel == "time" else "")
            raise InputError(f'{self.name}: column "{self.cells(channel).name}" has no unit. Rename it {mend}.')
        values, text = self.numbers(channel)
        if text.any():
            self.refuse(channel, text, "is not a number. Correct it or leave it empty.")
        return np.where(np.isfinite(values), values * scale, np.nan)

    def dates(self) -> "pd.Series[pd.Timestamp]":
        """ISO times, or others where only one order of day and month can be meant."""
        cells = self.cells("time")
        readings = [pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")]
        if readings[0].isna().all() and cells.notna().any():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                guesses = {guess_datetime_format(str(cells.dropna().iloc[0]), first) for first in (True, False)}
            readings += [pd.to_datetime(cells, format=guess, utc=True, errors="coerce") for guess in guesses if guess]
        readings.sort(key=lambda dates: dates.isna().sum())
        mend = "Write times as 2024-05-31T13:00:00.1, or pass --rate."
        if (unread := (readings[0].isna() & cells.notna()).to_numpy()).any():
            self.refuse("time", unread, f"is not a date and time. {mend}")
        if any(dates.count() == readings[0].count() and not dates.equals(readings[0]) for dates in readings[1:]):
            self.refuse("time", cells.notna().to_numpy(), f"may have the day or the month first. {mend}")
        return readings[0]

    def sign(self, channel: str, option: str | None) -> str | None:
        """Whether the channel is positive up or down, by its name or by the `option`."""
        named = self.columns[channel][1].sign if channel in self.columns else None
        if named and option and not option.endswith(named):
            raise InputError(f'{self.name}: column "{self.cells(channel).name}" contradicts --{channel} {option}.')
        return option.removeprefix("bow-") if option else named

    def times(self) -> tuple[Array, pd.Timestamp | None]:
        cells = self.cells("time")
        if not pd.api.types.is_datetime64_any_dtype(cells) and self.numbers("time")[1].mean() < 0.5:
            seconds = self.values("time")
            first = np.nanmin(seconds, initial=np.inf)
            dated = _EPOCHS[0] < first < _EPOCHS[1]
            return (seconds - first, pd.Timestamp(first, unit="s", tz="UTC")) if dated else (seconds, None)
        dates = self.dates()
        # A time with no zone may be local, so it stays without one.
        zoned = re.search(r"utc|gmt|:[\d.]+ ?(z|[+-]\d\d:?\d*)$", f"{cells.name} {cells.dropna().iloc[0]}".lower())
        origin = dates.min() if zoned else dates.min().tz_localize(None)
        return (dates - dates.min()).dt.total_seconds().to_numpy(), origin

    def in_order(self, time: Array) -> Array:
        """The rows that have a time, oldest first, without repeats."""
        rows = np.flatnonzero(np.isfinite(time))
        if len(rows) > 1 and np.median(np.diff(time[rows])) < 0:
            rows = rows[::-1]
        steps = np.diff(time[rows], prepend=-np.inf)
        every = np.arange(len(time))
        if (steps < 0).any():
            self.refuse("time", np.isin(every, rows[steps < 0]), "goes back in time. Sort the rows, or split the log.")
        if (steps == 0).sum() > 0.1 * len(rows) and (steps == 0).sum() > self.frame.duplicated().sum():
            self.refuse("time", np.isin(every, rows[steps == 0]), "repeats, as many times do. Pass --rate.")
        return rows[steps > 0]


def from_frame(
    frame: pd.DataFrame, name: str, options: LogOptions, motions: tuple[str, ...], *, moored: bool = False
) -> Log:
    """A log of the `motions`, which the frame must have, and of its heading and speed as far as they matter."""
    table = _Table(frame, name)
    for channel in (*motions, *(() if options.rate else ("time",))):
        if channel not in table.columns:
            titles = ", ".join(str(title)[:30] for title in frame.columns[:12])
            mend = CHANNELS[channel].example.split(",")[0] + (", or pass --rate" if channel == "time" else "")
            raise InputError(f"{name}: has no {channel} among its columns ({titles}). Name one {mend}.")
    if len(frame) < 2:
        raise InputError(f"{name}: has no rows of data under its header.")
    time, origin = (np.arange(len(frame)) / options.rate, None) if options.rate else table.times()
    rows = table.in_order(time)
    if len(rows) < 2:
        raise InputError(f"{name}: its time column is empty. Fill it in, or pass --rate.")

    angle_scale = ANGLE_UNITS[options.angles] if options.angles else None
    steering = [channel for channel in ("heading", "yaw", "course") if channel in table.columns][:1]
    wanted = [*motions, *(steering if len(motions) > 1 or not moored else [])]
    wanted += ["speed"] if options.speed is None and not moored and "speed" in table.columns else []
    channels = {
        channel: table.values(channel, angle_scale if CHANNELS[channel].units is ANGLE_UNITS else None)[rows]
        for channel in wanted
    }
    if options.speed is not None:
        channels["speed"] = np.full(len(rows), options.speed)
    heave = table.sign("heave", options.heave)
    # A motion sensor's pitch is positive bow up.
    for channel, flipped in (("heave", heave == "down"), ("pitch", table.sign("pitch", options.pitch) != "down")):
        if flipped and channel in channels:
            channels[channel] = -channels[channel]
    over_ground = "speed" in wanted and table.columns["speed"][1].name in ("sog", "speed over ground")
    return Log(name, time[rows], origin, channels, heave_sign_known=heave is not None, speed_over_ground=over_ground)
