"""Estimates as a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.figure import Figure

from seastate_core.estimation.results.result import OF_A_PART, PARTS, Estimator, MotionSpectra, Result, times
from seastate_core.estimation.results.spectrum import DIRECTIONS, FREQUENCIES, Spectrum
from seastate_core.quantities import QUANTITIES
from seastate_core.reports.estimate_table import EXTRAS, day_and_span, estimate_table, number
from seastate_core.reports.forecast import forecast_section
from seastate_core.reports.page import BLUE, GREY, ORANGE, write_page

_PANELS = (("hs",), ("tp", "t1"), ("direction", "wave_heading"), ("spread",))
_CIRCULAR = ("direction", "wave_heading")


def history_figure(results: Sequence[Result]) -> Figure | None:
    """Each quantity with its interval, against time, or against the window's number if logs overlap in time."""
    panels = [names for panel in _PANELS if (names := [n for n in panel if any(n in r.answer for r in results)])]
    if not panels or len(results) < 2:
        return None
    starts = times([result.start for result in results])
    dated, ordered = isinstance(starts, pd.DatetimeIndex), starts.is_unique and starts.is_monotonic_increasing
    x = np.arange(1, len(results) + 1) if not ordered else np.asarray(starts) if dated else np.asarray(starts) / 60
    figure = Figure(figsize=(10.5, 1.9 * len(panels) + 0.4), layout="constrained")
    size = 4 if len(results) < 100 else 1.5
    for axes, names in zip(figure.subplots(len(panels), 1, sharex=True, squeeze=False)[:, 0], panels, strict=True):
        for name, colour in zip(names, (BLUE, ORANGE), strict=False):
            value, low, high = np.array([result.answer.get(name, (np.nan,) * 3) for result in results]).T
            reach = np.array([value - low, high - value])
            reach = reach % 360 if name in _CIRCULAR else reach.clip(0)
            label = QUANTITIES[name].long_name
            axes.errorbar(x, value, reach, fmt="o", color=colour, markersize=size, elinewidth=size / 4, label=label)
        axes.set_ylabel(QUANTITIES[names[0]].units)
        axes.set_ylim(0, 360 if names[0] in _CIRCULAR else 1.1 * axes.get_ylim()[1])
        if names[0] in _CIRCULAR:
            axes.set_yticks(range(0, 361, 90))
        axes.legend(frameon=False, fontsize="small", ncols=2, loc="lower left", bbox_to_anchor=(0, 0.97))
    if ordered and dated:
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
    unit = " (UTC)" * str(results[0].start).endswith("Z") if dated else " (minutes)"
    margin = (x[-1] - x[0]) / 50
    # Windows without numbers belong to the time that is shown.
    axes.set(xlabel=f"start of the window{unit}" if ordered else "window", xlim=(x[0] - margin, x[-1] + margin))
    return figure


def spectrum_figure(spectrum: Spectrum) -> Figure:
    figure = Figure(figsize=(10.5, 4.2), layout="constrained")
    density = spectrum.density.sum(axis=1) * 10
    variance = np.cumsum(density * FREQUENCIES)
    top = 1.25 * FREQUENCIES[np.searchsorted(variance, 0.97 * variance[-1])]
    flat = figure.add_subplot(1, 2, 1) if spectrum.has_directions else figure.add_subplot()
    flat.fill_between(FREQUENCIES, density, color=BLUE, alpha=0.15)
    flat.plot(FREQUENCIES, density, color=BLUE)
    flat.set(xlabel="wave frequency (Hz)", ylabel="density (m²/Hz)", xlim=(0, 1.3 * top), ylim=(0, None))
    if not spectrum.has_directions:
        return figure
    polar = figure.add_subplot(1, 2, 2, projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    values, angles = spectrum.coming_from(spectrum.heading or 0), np.radians([*DIRECTIONS, DIRECTIONS[0] + 360])
    levels = values.max() * np.array([0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.001])
    filled = polar.contourf(angles, FREQUENCIES, np.hstack([values, values[:, :1]]), levels, cmap="viridis_r")
    names = ["bow", "stbd", "stern", "port"] if spectrum.heading is None else ["N", "E", "S", "W"]
    polar.set_xticks(np.radians([0, 90, 180, 270]), names)
    periods = [period for period in (20, 10, 5, 3, 2, 1) if top / 4 < 1 / period < top]
    polar.set_yticks([1 / period for period in periods], [f"{period} s" for period in periods], fontsize="small")
    polar.set_ylim(0, top)
    polar.set_title("where the waves come from", fontsize="medium")
    figure.colorbar(filled, ax=polar, label="m²/Hz/degree", format="%.2g", shrink=0.8)
    return figure


def motions_figure(motions: MotionSpectra) -> Figure:
    figure = Figure(figsize=(10.5, 3.0), layout="constrained")
    hertz = motions.sigma / (2 * np.pi)
    for axes, name in zip(figure.subplots(1, len(motions.measured), squeeze=False)[0], motions.measured, strict=True):
        scale, unit = (np.degrees(1) ** 2, "degree²") if name in ("roll", "pitch") else (1, "m²")
        scale *= 2 * np.pi
        axes.semilogy(hertz, scale * motions.measured[name], ".", color=BLUE, label="measured")
        if name in motions.fitted:
            axes.plot(hertz, scale * motions.fitted[name], color=ORANGE, label="fitted")
            axes.plot(hertz, scale * motions.noise[name], ":", color=GREY, label="of which noise")
        # Powers of ten as formulas, and the ticks between them, take longer to draw than all the rest.
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        peak = scale * motions.measured[name].max()
        axes.set(title=name, xlabel="encounter frequency (Hz)", ylabel=f"{unit}/Hz", ylim=(1e-4 * peak, 3 * peak))
    figure.legend(*axes.get_legend_handles_labels(), frameon=False, ncols=3, loc="outside lower center")
    return figure


def _parts(row: dict[str, Any]) -> list[list[str]]:
    names = [name for name in OF_A_PART if any(row[f"{part}_{name}"] is not None for part in PARTS)]
    if not names:
        return []
    header = ["", *(f"{name.replace('_', ' ')} ({QUANTITIES[name].units})" for name in names)]
    titles = {part: words.removeprefix("the ") for part, words in PARTS.items()}
    return [header, *([titles[part], *(number(row[f"{part}_{name}"], name) for name in names)] for part in PARTS)]


def _close_up(title: str, result: Result) -> dict[str, Any]:
    row = result.row()
    figures = {"Wave spectrum": spectrum_figure(result.spectrum)} if result.spectrum else {}
    figures |= {"Motion spectra": motions_figure(result.motions)} if result.motions else {}
    place = f"{Path(result.file).name}, {' '.join(day_and_span(row))}"
    return {"title": title, "place": place, "row": row, "parts": _parts(row), "figures": figures}


def write_report(
    results: Sequence[Result], path: Path, *, estimator: Estimator, faults: Sequence[str] = (), overwrite: bool
) -> None:
    """Every window's numbers, and the spectra of the last window and of the one with the highest sea."""
    table, notes = estimate_table([result.row() for result in results])
    answered = [result for result in results if "hs" in result.answer]
    last = (answered or results)[-1]
    shown = {"The last sea": last}
    if answered and (highest := max(answered, key=lambda each: each.answer["hs"])) is not last:
        shown["The highest sea"] = highest
    write_page(
        "estimate.html", path, overwrite=overwrite, estimator=estimator, faults=faults, table=table, notes=notes,
        answered=len(answered), history=history_figure(results), figures={}, count=len(results),
        has={name: any(name in result.details for result in results) for name in EXTRAS},
        forecast=None if estimator.vessel.moored else forecast_section(last, estimator.vessel),
        close_ups=[_close_up(*each) for each in shown.items()],
    )  # fmt: skip
