"""What an estimator gives for a window: as an object, as plain values, as a data frame and as CSV."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import pandas as pd

from seastate_core.compute.workers import Share, alone
from seastate_core.estimation.results.answers import Answer
from seastate_core.estimation.results.spectrum import Spectrum
from seastate_core.flags import Flag
from seastate_core.logs.windows.window import Window
from seastate_core.quantities import ESTIMATES, QUANTITIES, Quantity
from seastate_core.storage.outputs import staged
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.heights import highest_wave
from seastate_kernels.jit import Array

# In seconds, unless an estimator needs longer.
WINDOW = 1200.0
SUFFIXES = ("", "_low", "_high")
PARTS = {"swell": "the swell", "wind": "the wind sea"}
OF_A_PART = ("hs", "tp", "wave_heading", "direction")
# The numbers beside the estimates of the sea. New ones go last, so that a file of earlier results can be carried on.
DETAILS = {
    **{
        f"{part}_{name}": Quantity(QUANTITIES[name].units, f"{QUANTITIES[name].long_name}, of {words}")
        for part, words in PARTS.items()
        for name in OF_A_PART
    },
    "extrapolated": Quantity("1", "share of the significant wave height in waves that the vessel does not feel"),
    "speed": QUANTITIES["speed"],
    "hmax": Quantity("m", "expected highest wave in the window's duration"),
    "true_wind_speed": Quantity("m/s", "mean true wind speed, at the anemometer's height"),
    "true_wind_direction": Quantity("degree", "compass direction that the true wind comes from"),
    **{f"roll_period{end}": Quantity("s", "natural roll period") for end in SUFFIXES},
    "gm_change": Quantity("1", "share by which GM differs from that of the vessel file's roll period"),
}
NUMBERS = {name + end: QUANTITIES[name] for name in ESTIMATES for end in SUFFIXES} | DETAILS
_DECIMALS = 4


class MotionSpectra(NamedTuple):
    """Densities per rad/s of each motion, at the encounter frequencies `sigma`. `noise` is a part of `fitted`."""

    sigma: Array
    measured: dict[str, Array]
    fitted: dict[str, Array]
    noise: dict[str, Array]


def _moment(window: Window, seconds: float) -> float | str:
    if window.origin is None:
        return round(seconds, 3)
    return (window.origin + timedelta(seconds=seconds)).round("s").isoformat().replace("+00:00", "Z")


def _plain(number: float) -> float | None:
    return None if math.isnan(number) else round(float(number), _DECIMALS)


def _common_details(window: Window, answer: Answer) -> dict[str, float]:
    """The details that are found in the same way for any estimator."""
    details = {"speed": window.speed}
    if "hs" in answer and "tz" in answer:
        details["hmax"] = highest_wave(hs=answer["hs"][0], tz=answer["tz"][0], duration=window.end - window.start)
    if window.wind:
        details |= {"true_wind_speed": window.wind.speed, "true_wind_direction": window.wind.direction}
    return {name: value for name, value in details.items() if value is not None}


@dataclass(frozen=True, repr=False)
class Result:
    """The sea state in one window of the log `file`. `start` and `end` are ISO times, or the log's own seconds.

    `answer` holds each value with its 90% interval, and `details` the other numbers, in m, s and degrees. Both hold
    only what the window supports, and `flags` say why. `spectrum` is the waves', and `motions` the vessel's spectra.
    """

    file: str
    start: float | str
    end: float | str
    flags: list[Flag]
    answer: Answer = field(default_factory=dict)
    details: dict[str, float] = field(default_factory=dict)
    spectrum: Spectrum | None = None
    motions: MotionSpectra | None = None

    @classmethod
    def of(cls, window: Window, flags: list[Flag], **found: Any) -> "Result":
        found["details"] = found.get("details", {}) | _common_details(window, found.get("answer", {}))
        moments = _moment(window, window.start), _moment(window, window.end)
        return cls(window.name, *moments, list(dict.fromkeys(flags)), **found)

    def numbers(self) -> dict[str, float]:
        """Each of `NUMBERS`, and NaN where it is withheld."""
        given = {name + end: self.answer[name][place] for name in self.answer for place, end in enumerate(SUFFIXES)}
        return {name: float(given.get(name, self.details.get(name, math.nan))) for name in NUMBERS}

    def row(self) -> dict[str, Any]:
        """As JSON has it: None for what is withheld, and a list of flags."""
        numbers = {name: _plain(number) for name, number in self.numbers().items()}
        return {"file": self.file, "start": self.start, "end": self.end, **numbers, "flags": list(map(str, self.flags))}

    def to_dataframe(self) -> pd.DataFrame:
        """One row on `time`, with NaN for what is withheld. `pandas.concat` joins those of a watch."""
        return as_frame([self])

    def __repr__(self) -> str:
        shown = [name for name in ("hs", "tp", "direction") if name in self.answer]
        sea = ", ".join(f"{name} {self.answer[name][0]:.3g} {QUANTITIES[name].units}" for name in shown) or "withheld"
        codes = ", ".join(dict.fromkeys(flag.code for flag in self.flags)) or "none"
        return f"<Result {self.start} to {self.end}: {sea}; flags: {codes}>"


class Estimator(Protocol):
    """Built once for any number of logs. `window` is the length, in seconds, that suits it."""

    @property
    def vessel(self) -> Vessel: ...

    @property
    def window(self) -> float: ...

    @property
    def method(self) -> str: ...

    @property
    def shared_above(self) -> float:
        """A job of more windows than this shares out its own work."""

    def jobs(self, windows: Iterable[Window]) -> Iterator[Sequence[Any]]:
        """One log's windows, in groups that can be estimated apart and in another process."""

    def estimate(self, job: Sequence[Any], *, spectra: bool = False, share: Share = alone) -> list[Result]:
        """A result for each of its windows, or one for each steady leg of it. They hold `spectra` only if asked."""

    def live(self) -> "Live":
        """For one stream."""


# Takes the parts of a stream's latest window, and whether that has its full length, and gives results with spectra.
Live = Callable[[Sequence[Window], bool], list[Result]]


def dates(moments: Sequence[float | str]) -> pd.DatetimeIndex:
    """In UTC, or as they stand if they have no zone. Seconds give NaT."""
    texts = [each if isinstance(each, str) else "" for each in moments]
    return pd.to_datetime(texts, format="ISO8601", utc=True).tz_localize(None)


def times(moments: Sequence[float | str]) -> "pd.Index[float] | pd.DatetimeIndex":
    """`dates` if the moments all have them, and else seconds: a log's own, or since 1970."""
    if (dated := dates(moments)).notna().all():
        return dated
    return pd.Index([pd.Timestamp(each).timestamp() if isinstance(each, str) else each for each in moments])


def as_frame(results: Sequence[Result]) -> pd.DataFrame:
    """A row for each result, on the `times` of their starts. `flags` has a line for each flag."""
    rows = [each.row() | each.numbers() | {"flags": "\n".join(map(str, each.flags))} for each in results]
    return pd.DataFrame(rows, times([each.start for each in results]).rename("time"))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue()


def csv_lines(results: Sequence[Result]) -> Iterator[str]:
    """The header, and a line for each result."""
    yield _csv_line(["file", "start", "end", *NUMBERS, "flags"])
    for row in map(Result.row, results):
        # A spreadsheet would run a name that starts like a formula.
        name = re.sub(r"^(?=[=+\-@\t\r])", "./", row["file"])
        yield _csv_line((row | {"file": name, "flags": " | ".join(row["flags"])}).values())


def write_csv(results: Sequence[Result], path: Path, *, overwrite: bool) -> None:
    with staged(path, overwrite=overwrite) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        file.writelines(csv_lines(results))
