"""Finding a table's header among its first rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import WIND, shown
from seastate_core.logs.tables.columns import identify
from seastate_core.logs.tables.frames import MOST_COLUMNS

HEADER_ROWS = 200
_NUMBER = re.compile(r"['+-]?[\d.,]*\d")
_RATE = re.compile(r"(?:rate|frequency|\bfs)[^\w\n]{0,6}(\d+(?:[.,]\d+)?)[ ,;\t]{0,3}Hz", re.IGNORECASE)


class Header(NamedTuple):
    """`rows` come before the data, and `score` is how many channels the titles name."""

    titles: list[str]
    rows: int
    score: int


def is_data(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and 2 * sum(bool(_NUMBER.match(cell)) for cell in filled) >= len(filled)


def _score(titles: Sequence[str], options: LogOptions) -> int:
    channels = {column.channel for title in titles[:MOST_COLUMNS] if (column := identify(title, options))}
    return len(channels.difference(WIND))


def find_header(rows: Sequence[Sequence[str]], options: LogOptions) -> Header | None:
    """The row that names the most channels before the data start, with any units from the row below."""
    best = None
    for number, cells in enumerate(rows):
        if is_data(cells):
            # Titles above the header may hold numbers too, but seldom in as many cells as the table has.
            if best and best.score > 1 and len(cells) >= len(best.titles):
                break
        elif (score := _score(cells, options)) and (best is None or score >= best.score):
            best = Header(list(cells), number + 1, score)
    if best is None or best.rows == len(rows) or is_data(below := rows[best.rows]):
        return best
    titles = list(best.titles)
    for place, (title, unit) in enumerate(zip(best.titles, below, strict=False)):
        plain, merged = identify(title, options), identify(f"{title} [{unit}]", options)
        if unit and merged and (plain is None or plain.rank >= 0):
            titles[place] = f"{title} [{unit}]"
    return Header(titles, best.rows + 1, best.score)


def stated_rate(text: str) -> float | None:
    """The rate in a title such as "Sample rate: 50 Hz"."""
    rate = float(match[1].replace(",", ".")) if (match := _RATE.search(text)) else 0.0
    return rate if 0.1 <= rate <= 10_000 else None


def with_stated_rate(options: LogOptions, header: Header, above: str) -> LogOptions:
    """The options, with the rate from the text `above` a table that has no times."""
    timed = any(
        column and column.channel in ("time", "date") for column in (identify(t, options) for t in header.titles)
    )
    return options if timed or options.rate else options.model_copy(update={"rate": stated_rate(above)})


def first_words(rows: Sequence[Sequence[str]]) -> str:
    """What a table with no known header has instead."""
    widest = max((cells for cells in rows if not is_data(cells)), key=len, default=[])
    return f"the columns {shown(widest)}" if any(widest) else "no header"
