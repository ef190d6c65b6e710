"""A forecast of motions as a table, as a polar plot, and as a page of its own."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seastate_core.estimation.forecast import FORECASTS, KNOT, Forecast, Withheld, predict
from seastate_core.estimation.results.result import Result
from seastate_core.reports.estimate_table import day_and_span, number
from seastate_core.vessels.vessel import Vessel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {"roll": "roll °", "pitch": "pitch °", "acceleration": "accel. m/s²"}


def _cell(value: float, decimals: int) -> str:
    return "–" if np.isnan(value) else f"{value:.{decimals}f}"


def forecast_table(forecast: Forecast) -> list[list[str]]:
    """A header, and a row for each motion and speed, with a column for every 30° of heading."""
    shown = forecast.headings % 30 == 0
    rows = [["RMS", "kn", *(f"{heading:03.0f}" for heading in forecast.headings[shown])]]
    for name, motion in zip(FORECASTS, forecast.motions, strict=True):
        decimals = 1 if (motion >= (10 if name == "acceleration" else 2)).any() else 2
        for place, (speed, values) in enumerate(zip(forecast.speeds, motion[:, shown], strict=True)):
            rows.append(["" if place else _TITLES[name], f"{speed / KNOT:.1f}", *(_cell(v, decimals) for v in values)])
    return rows


def forecast_figure(forecast: Forecast, result: Result) -> "Figure":
    """Each motion round the compass, with a curve for each speed."""
    # The terminal takes the table alone, and matplotlib is slow to import.
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure, answer = Figure(figsize=(10.5, 4.3), layout="constrained"), result.answer
    panels = figure.subplots(1, 3, subplot_kw={"projection": "polar", "theta_offset": np.pi / 2, "theta_direction": -1})
    angles = np.radians([*forecast.headings, forecast.headings[0] + 360])
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(forecast.speeds)))
    marks = [(answer["direction"][0], "waves come from", "o", "tab:red")]
    if "wave_heading" in answer:
        marks.append((answer["direction"][0] + answer["wave_heading"][0] - 180, "present heading", "D", "black"))
    for axes, quantity, motion in zip(panels, FORECASTS.values(), forecast.motions, strict=True):
        for speed, values, colour in zip(forecast.speeds, motion, colours, strict=True):
            axes.plot(angles, [*values, values[0]], color=colour, label=f"{speed / KNOT:.1f} kn")
        top = 1.12 * np.nan_to_num(motion).max() or 1
        for angle, label, marker, colour in marks:
            axes.plot(np.radians(angle), top, marker, color=colour, label=label, clip_on=False, zorder=5)
        axes.set_ylim(0, top)
        axes.set_xticks(np.radians([0, 90, 180, 270]), ["N", "E", "S", "W"])
        axes.set_yticks([tick for tick in MaxNLocator(4).tick_values(0, top) if 0 < tick < top])
        axes.tick_params(labelsize="small")
        axes.set_title(f"{quantity.long_name} ({quantity.units})", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), frameon=False, ncols=8, loc="outside lower center")
    return figure


def forecast_section(result: Result, vessel: Vessel) -> dict[str, Any]:
    """What the template `forecast.html` shows."""
    try:
        forecast = predict(result, vessel)
    except Withheld as reason:
        return {"withheld": str(reason)}
    return {
        "withheld": "", "table": forecast_table(forecast), "figure": forecast_figure(forecast, result),
        "extrapolated": forecast.extrapolated[np.isfinite(forecast.motions)].max(initial=0),
    }  # fmt: skip


def write_forecast(result: Result, vessel: Vessel, path: Path, *, refresh: float | None) -> None:
    """A page that a browser loads again after `refresh` seconds."""
    from seastate_core.reports.page import write_page

    row = result.row()
    sea = {name: number(row[name], name) for name in ("hs", "tp", "direction")}
    write_page(
        "watch.html", path, overwrite=True, vessel=vessel, row=row, span=day_and_span(row)[1], sea=sea, refresh=refresh,
        forecast=forecast_section(result, vessel), figures={},
    )  # fmt: skip
