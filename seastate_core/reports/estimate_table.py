"""Estimates as a table of text, for a terminal or a page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seastate_core.estimation.results.result import NUMBERS
from seastate_core.quantities import ESTIMATES

# The details that a table shows if it has room, the most wanted first.
EXTRAS = ("hmax", "roll_period")
_DECIMALS = {"m": 2, "s": 1, "degree": 0}
SYMBOLS = {"m": "m", "s": "s", "degree": "°"}
_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


def number(value: float | None, name: str) -> str:
    return "–" if value is None else f"{value:.{_DECIMALS[NUMBERS[name].units]}f}"


def interval(row: dict[str, Any], name: str) -> str:
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return "" if low is None else f"{number(low, name)}–{number(high, name)}"


def day_and_span(row: dict[str, Any]) -> tuple[str, str]:
    """A window's date, if it has one, and from when to when it runs."""
    start, end = row["start"], row["end"]
    if isinstance(start, str):
        return start[:10] + " UTC" * start.endswith("Z"), f"{start[11:16]}–{end[11:16]}"
    return "", f"{start:.0f}–{end:.0f} s"


class Note(NamedTuple):
    """Flags that differ only in their figures, as one `text` with the range of each, and how many `rows` have it."""

    text: str
    rows: int


def _pattern(flag: str) -> str:
    return _FIGURE.sub("{}", flag.replace("{", "{{").replace("}", "}}"))


def _range(figures: Iterable[str]) -> str:
    ordered = sorted(figures, key=float)
    return " to ".join(dict.fromkeys([ordered[0], ordered[-1]]))


def _notes(rows: Sequence[dict[str, Any]]) -> dict[str, Note]:
    figures: dict[str, list[list[str]]] = {}
    for flag in (flag for row in rows for flag in row["flags"]):
        figures.setdefault(_pattern(flag), []).append(_FIGURE.findall(flag))
    return {
        pattern: Note(pattern.format(*map(_range, zip(*found, strict=True))), len(found))
        for pattern, found in figures.items()
    }


def estimate_table(
    rows: Sequence[dict[str, Any]], extras: Sequence[str] = EXTRAS
) -> tuple[list[list[str]], list[Note]]:
    """The cells, with the header first and each interval under its value, and the notes that they number from 1.

    A file or a date gets a row of its own where it changes. A quantity that no row has gets no column.
    """
    names = [name for name in (*ESTIMATES, *extras) if any(row[name] is not None for row in rows)] or ["hs"]
    notes = _notes(rows)
    places = {pattern: place for place, pattern in enumerate(notes, 1)}
    titles = ["\n".join([*name.split("_"), f"({SYMBOLS[NUMBERS[name].units]})"]) for name in names]
    table, before = [["window", *titles, "flags"]], ("", "")
    for row in rows:
        day, span = day_and_span(row)
        headings = (Path(row["file"]).name, day)
        if news := [new for new, old in zip(headings, before, strict=True) if new and new != old]:
            table.append(["\n".join(news), *[""] * (len(names) + 1)])
        cells = [f"{number(row[name], name)}\n{interval(row, name)}".strip() for name in names]
        marks = sorted({places[_pattern(flag)] for flag in row["flags"]})
        table.append([span, *cells, " ".join(map(str, marks))])
        before = headings
    return [row if notes else row[:-1] for row in table], list(notes.values())
