"""Taking in the text of a file of spectra."""

import gzip
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from seastate_core.errors import InputError
from seastate_core.storage.opening import is_gzip
from seastate_core.storage.reading import MEGABYTE, read_lines, readable_as
from seastate_kernels.jit import Array

_MOST_BYTES = 200 * MEGABYTE


def plain_name(path: Path) -> str:
    """The file's name in lower case, without a last `.gz`."""
    return path.name.lower().removesuffix(".gz")


@contextmanager
def scratch_file(content: bytes) -> Iterator[Path]:
    """A temporary file, for a reader that takes only paths."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "spectra")).write_bytes(content)
        yield path


def _lines(path: Path) -> list[str]:
    return read_lines(path, most_bytes=_MOST_BYTES, most_lines=4_000_000, longest_line=50_000)


def _unpacked_lines(path: Path) -> list[str]:
    with readable_as("gzip", path, "Copy it again."), gzip.open(path) as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise InputError(f"{path}: unpacks to over {_MOST_BYTES // MEGABYTE} MB, which is the limit. Export less.")
    with scratch_file(content) as unpacked:
        try:
            return _lines(unpacked)
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(path))) from None


def filled_lines(path: Path) -> list[str]:
    """The lines of a text that are not blank. The file may be in gzip."""
    lines = [line for line in (_unpacked_lines if is_gzip(path) else _lines)(path) if line and not line.isspace()]
    if not lines:
        raise InputError(f"{path}: is empty. Copy it again.")
    return lines


def _is_row(line: str, width: int) -> bool:
    try:
        return len([float(word) for word in line.split()]) == width
    except ValueError:
        return False


def numbers(path: Path, lines: Sequence[str], width: int) -> Array:
    """The table on (line, `width`) of lines that hold numbers between spaces."""
    if not lines:
        raise InputError(f"{path}: has a header and no spectra. Copy it again.")
    try:
        return np.loadtxt(lines, ndmin=2, comments=None).reshape(len(lines), width)
    except ValueError:
        start = " ".join(next((line for line in lines if not _is_row(line, width)), lines[0]).split())[:40]
        raise InputError(
            f"{path}: the line that starts {start!r} is not {width} numbers. It is cut short or edited. Copy it again."
        ) from None


def require_counts(path: Path, counts: Sequence[float], most: int) -> None:
    """A reader makes room for whatever a header declares."""
    if not all(0 <= count <= most for count in counts):
        raise InputError(f"{path}: its header counts more than the file holds. It is cut short or edited.")


def require_last_exponent(path: Path, lines: Sequence[str]) -> None:
    """A last number that is cut off before the end of its exponent is still a number, and a much larger one."""
    has_exponent = [bool(re.search(r"E[-+]\d\d\d?\s*$", line)) for line in lines[-2:]]
    if has_exponent == [True, False]:
        raise InputError(f"{path}: is cut short, in its last number. Copy it again.")
