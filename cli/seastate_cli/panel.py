"""The live panel of `watch`: the sea state, its trend and spectrum, the motions to expect, and the link's health."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from seastate_cli.text import printable, with_options
from seastate_core.estimation.forecast import HEADINGS, Withheld, predict
from seastate_core.estimation.results.result import Result
from seastate_core.estimation.results.spectrum import FREQUENCIES, Spectrum
from seastate_core.flags import FlagCode
from seastate_core.live.watch import SILENCE, Status, Watch
from seastate_core.quantities import ESTIMATES, QUANTITIES
from seastate_core.reports.estimate_table import SYMBOLS, interval, number
from seastate_core.reports.forecast import forecast_table

_BLOCKS = " ▁▂▃▄▅▆▇█"
_WIDTH, _SPECTRUM_ROWS = 48, 2


def _value(row: dict[str, Any], name: str) -> str:
    unit = "" if row[name] is None else SYMBOLS[QUANTITIES[name].units]
    return number(row[name], name) + " " * unit.isalpha() + unit


def _moment(end: float | str) -> str:
    return end if isinstance(end, str) else f"{end:.0f} s"


def result_line(result: Result) -> str:
    """A result on one line, for where there is no terminal."""
    row = result.row()
    numbers = [
        f"{name} {_value(row, name)} ({interval(row, name)})".removesuffix(" ()")
        for name in ESTIMATES
        if row[name] is not None
    ]
    return printable("  ".join([_moment(row["end"]), *numbers, *(f"[{flag}]" for flag in row["flags"])]))


def _bars(shares: Sequence[float], rows: int = 1) -> list[str]:
    """Bars of heights from 0 to 1, top row first. NaN leaves a blank."""
    eighths = np.nan_to_num(np.round(np.multiply(shares, 8 * rows))).astype(int)
    return ["".join(_BLOCKS[each] for each in (eighths - 8 * row).clip(0, 8)) for row in reversed(range(rows))]


def _trend(heights: Sequence[float]) -> str:
    low, high = np.nanmin(heights), np.nanmax(heights)
    # A scale of a fifth of the height at least keeps a steady sea flat.
    reach = max(high - low, 0.2 * high)
    (bars,) = _bars(list(0.56 + 0.87 * (np.array(heights) - (low + high) / 2) / reach))
    return f"{bars}  {low:.2f}–{high:.2f} m"


def _spectrum(spectrum: Spectrum) -> str:
    density = spectrum.density.sum(axis=1)
    first = int(np.clip(density.argmax() - _WIDTH // 3, 0, len(density) - _WIDTH))
    shown = slice(first, first + _WIDTH)
    axis = "".join(f"{f'{1 / hertz:.2g} s':<8}" for hertz in FREQUENCIES[shown][::8])
    return "\n".join([*_bars(list(density[shown] / density.max()), _SPECTRUM_ROWS), axis])


def _grid(rows: Sequence[Sequence[str]], styles: Sequence[str], gap: int) -> Table:
    grid = Table.grid(padding=(0, gap))
    for place in range(len(rows[0])):
        grid.add_column(justify="right" if place else "left", no_wrap=True)
    for place, row in enumerate(rows):
        grid.add_row(*map(Text, row), style=styles[min(place, len(styles) - 1)])
    return grid


def _health(status: Status) -> Text:
    link, silence = status.link, status.silence
    parts = [link.state, link.kind, f"{link.bad} bad" * bool(link.kind), f"{link.breaks} breaks" * bool(link.breaks)]
    if silence is None:
        return Text(printable(" · ".join(filter(None, [*parts, f"it {with_options(link.lack)}"]))), "yellow")
    last = f"silent for {silence:.0f} s" if silence > SILENCE else f"next estimate in {status.wait:.0f} s"
    return Text(printable(" · ".join(filter(None, [*parts, last]))), "red" if silence > SILENCE else "green")


class Display:
    """Holds what the panel shows. The part that changes with each result is laid out once."""

    def __init__(self, watch: Watch) -> None:
        self._watch, self._heights = watch, deque[float](maxlen=_WIDTH)
        self._body: list[RenderableType] = [Text("The first estimate comes after five minutes of motion.")]
        self._end, self._border = "", "blue"

    def _forecast(self, result: Result, tall: bool) -> RenderableType:
        try:
            forecast = predict(result, self._watch.estimator.vessel, headings=HEADINGS[::2])
        except Withheld as reason:
            return Text(f"No forecast of motions: {reason}.", "dim")
        return _grid(
            forecast_table(forecast if tall else forecast.nearest(result.details.get("speed", 0))), ["dim", ""], 1
        )

    def show(self, result: Result, height: int) -> None:
        """A terminal whose `height` in lines is too small for all speeds gets the forecast for the present one."""
        row = result.row()
        self._heights.append(row["hs"] or np.nan)
        self._end = f"to {_moment(row['end'])}"
        if stale := [flag.text for flag in result.flags if flag.code == FlagCode.STALE]:
            self._body, self._border = [Text(f"STALE: {printable(stale[0])}.", "bold red")], "red"
            return
        titles = [name.replace("_", " ") for name in ESTIMATES]
        cells = [[each(row, name) for name in ESTIMATES] for each in (_value, interval)]
        plots = Table.grid(padding=(0, 2))
        if np.isfinite(self._heights).any():
            plots.add_row(Text("hs trend", "dim"), Text(_trend(self._heights), "cyan"))
        if result.spectrum:
            plots.add_row(Text("spectrum", "dim"), Text(_spectrum(result.spectrum), "cyan"))
        self._border = "blue"
        self._body = [
            _grid([titles, *cells], ["dim", "bold", "dim"], 2),
            "",
            plots,
            "",
            self._forecast(result, height >= 34 + len(result.flags)),
            *(Text(printable(flag), "yellow") for flag in result.flags),
        ]

    def __rich__(self) -> Panel:
        title = Text(printable(f"{self._watch.estimator.vessel.name} · {self._watch.name}"))
        body = Group(_health(self._watch.status), "", *self._body)
        return Panel(body, title=title, subtitle=Text(self._end), border_style=self._border, expand=False)
