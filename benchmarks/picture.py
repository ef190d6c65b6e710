"""Draw the README's picture: python benchmarks/picture.py docs/triaxys.png, with SEASTATE_TEST_DATA set."""

import os
import sys
from pathlib import Path

from matplotlib.figure import Figure

import buoys
import seastate_core as seastate
from seastate_core.reports.page import BLUE, ORANGE, tidy

logs, reported = buoys.triaxys(Path(os.environ["SEASTATE_TEST_DATA"]))
result, figure = seastate.estimate(logs, vessel="buoy"), Figure(figsize=(9, 2.7), layout="constrained")
for axes, name, label in zip(figure.subplots(1, 2), reported, ("Hs (m)", "waves from (degrees)"), strict=True):
    value, low, high = (result[name + end].values for end in ("", "_low", "_high"))
    reach = ((value - low) % 360, (high - value) % 360)
    axes.errorbar(result.window, value, reach, fmt=".", color=BLUE, linewidth=0.7, label="seastate, with 90% interval")
    axes.plot(reported[name], "x", color=ORANGE, markersize=4, label="the buoy's own processing")
    axes.set(xlabel="hour", ylabel=label)
figure.axes[1].set(ylim=(0, 360), yticks=range(0, 361, 90))
figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
tidy(figure).savefig(sys.argv[1], dpi=110)
