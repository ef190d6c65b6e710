"""Self-contained HTML pages."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from seastate_core.storage.outputs import staged

BLUE, ORANGE, GREY = "#1b6ca8", "#d9730d", "#6b7280"


def tidy(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        if "top" in axes.spines:
            axes.spines[["top", "right"]].set_visible(False)
    return figure


def _image(figure: Figure) -> str:
    picture = io.BytesIO()
    tidy(figure).savefig(picture, format="png", dpi=130)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"


def write_page(
    template: str, path: Path, *, overwrite: bool, package: str = "seastate_core.reports", **values: Any
) -> None:
    """Fill a template of `package`, in which the filter `image` turns a figure into an image's source."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in (package, "seastate_core.reports")])
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["image"] = _image
    with staged(path, overwrite=overwrite) as draft:
        draft.write_text(environment.get_template(template).render(values), encoding="utf-8")
