"""Estimates as plain values and as CSV."""

from pathlib import Path
from typing import Any

import xarray as xr

from seastate_core.outputs import staged

_DECIMALS = 4


def as_rows(result: xr.Dataset) -> list[dict[str, Any]]:
    """One object a window, as JSON has it: None for what is withheld, and a list of flags."""
    frame = result.to_dataframe().round(_DECIMALS)
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{str(key): value for key, value in row.items()} | {"flags": row["flags"].splitlines()} for row in rows]


def write_csv(result: xr.Dataset, path: Path, *, overwrite: bool) -> None:
    frame = result.to_dataframe().round(_DECIMALS)
    # A spreadsheet would run a name that starts like a formula.
    frame["file"] = frame["file"].str.replace(r"^(?=[=+\-@\t\r])", "./", regex=True)
    frame["flags"] = frame["flags"].str.replace("\n", " | ")
    with staged(path, overwrite=overwrite) as draft:
        frame.to_csv(draft, index=False)
