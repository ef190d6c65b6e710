"""Estimates as a table of text, for a terminal or a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seastate_core.quantities import ESTIMATES, QUANTITIES

_DECIMALS = {"m": 2, "s": 1, "degree": 0}


def number(value: float | None, name: str) -> str:
    return "–" if value is None else f"{value:.{_DECIMALS[QUANTITIES[name].units]}f}"


def span(row: dict[str, Any]) -> str:
    return row["start"] if isinstance(row["start"], str) else f"{row['start']:.0f}–{row['end']:.0f} s"


def _cell(row: dict[str, Any], name: str) -> list[str]:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return [number(row[name], name), *([] if low is None else [f"{number(low, name)}–{number(high, name)}"])]


def estimate_table(rows: Sequence[dict[str, Any]]) -> tuple[list[list[list[str]]], dict[str, int]]:
    """The lines of each cell, with the header first and each interval under its value; and each flag's number."""
    names = [name for name in ESTIMATES if any(row[name] is not None for row in rows)] or ["hs"]
    numbers = {flag: place for place, flag in enumerate(dict.fromkeys(f for row in rows for f in row["flags"]), 1)}
    titles = [[name.replace("_", " "), QUANTITIES[name].units] for name in names]
    table = [[["window"], *titles, *([["flags"]] if numbers else [])]]
    for row in rows:
        flags = [[" ".join(f"[{numbers[flag]}]" for flag in row["flags"])]] if numbers else []
        table.append([[Path(row["file"]).name, span(row)], *(_cell(row, name) for name in names), *flags])
    return table, numbers
