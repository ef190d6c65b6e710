"""A vessel's summary as a page."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from seastate_core.quantities import QUANTITIES
from seastate_core.reports.page import write_page
from seastate_core.vessels.summary import HEADINGS, Summary


def _figure(summary: Summary, motion: str) -> Figure:
    figure = Figure(figsize=(10.5, 3.0), layout="constrained")
    size, phase = figure.subplots(1, 2)
    curves, unit = summary.curves[motion], QUANTITIES[motion].units
    scale, unit = (180 / np.pi, "degree") if unit == "rad" else (1, unit)
    for (degrees, name), curve in zip(HEADINGS.items(), curves, strict=True):
        # Dashes let both show where the hull is the same fore and aft.
        size.plot(summary.omega, scale * np.abs(curve), "--" if degrees < 90 else "-", label=f"{degrees}° {name}")
        # The phase of next to nothing is noise.
        felt = np.abs(curve) > 0.01 * np.abs(curves).max()
        phase.plot(summary.omega[felt], np.angle(curve[felt], deg=True), ".", markersize=2)
    size.set(xlabel="wave frequency (rad/s)", ylabel=f"amplitude ({unit}/m)")
    phase.set(xlabel="wave frequency (rad/s)", ylabel="phase lead (degree)", yticks=range(-180, 181, 90))
    size.legend(frameon=False, fontsize="small")
    return figure


def write_report(summary: Summary, path: Path, *, overwrite: bool) -> None:
    figures = {QUANTITIES[motion].long_name.capitalize(): _figure(summary, motion) for motion in summary.curves}
    write_page("vessel.html", path, overwrite=overwrite, summary=summary, figures=figures)
