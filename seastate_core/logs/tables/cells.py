"""From the text of a log to a frame of cells, and from cells to numbers."""

import io
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from seastate_core.logs.samples import Array

# pandas crashes on a number whose exponent overflows an integer. This is what follows its e.
HUGE_EXPONENT = r"[-+]?\d{6,}"
_EMPTY = ("", "-", "--", "—", "nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf")
# pandas pads each row to the widest before it. A text may fill this many cells a byte, and this many in any case.
_CELLS_A_BYTE, _ALWAYS = 4, 1_000_000


class Unclear(ValueError):
    """Cells that can be read in more than one way. `row` is the first, if one is to blame."""

    def __init__(self, cause: str, row: int | None = None) -> None:
        super().__init__(cause)
        self.row = row


def letters_of(text: Array) -> Array:
    """An array of byte strings as bytes, (string, place)."""
    return np.ascontiguousarray(text).view(np.uint8).reshape(len(text), text.itemsize)


def from_bytes(text: Array) -> Array:
    """An array of byte strings as plain decimal numbers, with NaN for any that is none.

    Working down the strings' places is several times as fast as NumPy's cast, which also stops at the first fault.
    """
    whole, divisor = np.zeros(len(text)), np.ones(len(text))
    begun, pointed, negative, wrong = np.zeros((4, len(text)), bool)
    for letters in np.ascontiguousarray(letters_of(text).T):
        digits, point, minus = letters - np.uint8(ord("0")), letters == ord("."), letters == ord("-")
        is_digit, blank = digits < 10, (letters == 0) | (letters == ord(" "))
        wrong |= ~(is_digit | blank | (point & ~pointed) | ((minus | (letters == ord("+"))) & ~begun))
        whole *= is_digit * np.uint8(9) + np.uint8(1)
        whole += digits * is_digit
        divisor *= (is_digit & pointed) * np.uint8(9) + np.uint8(1)
        begun, pointed, negative = begun | is_digit, pointed | point, negative | minus
    return np.where(begun & ~wrong, np.where(negative, -whole, whole) / divisor, np.nan)


def has_thousands(values: Array) -> bool:
    """Whether whole numbers, such as millimetres, had their thousands marked and were read as decimals."""
    sizes = np.abs(values[np.isfinite(values)])
    broken = sizes[sizes % 1 != 0]
    return bool(len(broken) and broken.min() > 1 and broken.max() < 30 and np.count_nonzero(sizes > 100) > 20)


def coerced(cells: "pd.Series[str]") -> Array:
    """A column as numbers, with NaN for any cell that is not plainly one."""
    with suppress(Unclear):
        return from_cells(cells)[0]
    return from_cells(cells.mask(cells.astype("string").str.contains(",", na=False)))[0]


def from_cells(cells: "pd.Series[str]") -> tuple[Array, Array]:
    """A column as numbers, with NaN for any that is none, and where it holds some other text."""
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan)
        return np.where(np.abs(values) < 1e30, values, np.nan), np.zeros(len(cells), bool)
    text = cells.astype("string").fillna("").str.strip().str.replace("−", "-")
    text = text.str.replace(f"[eE]{HUGE_EXPONENT}", "e?", regex=True)
    text = text.str.replace("[ '\u2019\u00a0\u202f](\\d{3})", r"\1", regex=True).str.lstrip("'")
    commas = text.str.contains(",").to_numpy(bool)
    if text.str.contains(r",\d{3}\.").any():
        text = text.str.replace(",", "")
    elif text.str.contains(r"\.\d{3},").any():
        text = text.str.replace(".", "")
    elif commas.any() and text[commas].str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+").all():
        raise Unclear("may be thousands or decimals. Save the numbers without commas.", int(commas.argmax()))
    values = pd.to_numeric(text.str.replace(",", "."), errors="coerce").to_numpy(float, na_value=np.nan)
    values = np.where(np.abs(values) < 1e30, values, np.nan)
    return values, np.isnan(values) & ~text.str.lower().isin(_EMPTY).to_numpy(bool)


def _without_wide_lines(text: bytes, ends: Array, width: int, separator: str) -> bytes:
    """With a row of question marks for any that has far more cells than the usual line has bytes."""
    room = max(width + 1, _CELLS_A_BYTE * len(text) // max(len(ends), 1))
    if np.diff(ends, prepend=0).max(initial=0) <= room:
        return text
    mark, between = separator.join("?" * (width + 1)).encode(), separator.encode().strip(b" ") or None
    return b"\n".join(
        mark if len(line) > room and len(line.split(between, room)) > room else line for line in text.split(b"\n")
    )


def parse_rows(
    text: bytes, width: int, places: Sequence[int], *, line: int = 1, separator: str = ",", decimal: str = "."
) -> pd.DataFrame:
    """The columns at `places` of whole lines, indexed by line number from `line`. Empty rows are left out.

    The column `width` is one past the last, so rows may end with a separator. Anything in it has been shifted there.
    """
    header, columns = separator.join(map(str, range(width + 1))).encode() + b"\n", [*places, width]
    ends = np.flatnonzero(np.frombuffer(text := text.replace(b"\0", b""), np.uint8) == ord("\n"))
    text = _without_wide_lines(text, ends, width, separator)
    for letter in (b"e", b"E"):
        # A pattern that starts with a plain letter is found many times as fast as one with a choice.
        text = re.sub(letter + HUGE_EXPONENT.encode(), b"e?", text)

    def parse(text: bytes) -> pd.DataFrame | None:
        if width * len(ends) > _ALWAYS + _CELLS_A_BYTE * len(text):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                return pd.read_csv(
                    io.BytesIO(header + text), sep=r"\s+" if separator == " " else separator, decimal=decimal,
                    usecols=columns, index_col=False, skip_blank_lines=False, skipinitialspace=True,
                    encoding_errors="replace", low_memory=False,
                )  # fmt: skip
        except (pd.errors.ParserError, OverflowError) as error:
            # This is all that pandas leaves of a Ctrl-C while it reads from memory.
            if "Calling read(nbytes) on source failed" in str(error):
                raise KeyboardInterrupt from None
            return None

    frame = parse(text)
    # A stray quote swallows the lines after it.
    if b'"' in text and (frame is None or len(frame) < 0.99 * len(ends)):
        frame = parse(text.replace(b'"', b""))
    if frame is None:
        frame = pd.DataFrame("?", range(len(ends)), columns)
    return frame.set_axis(columns, axis=1).set_axis(range(line, line + len(frame))).dropna(how="all")
