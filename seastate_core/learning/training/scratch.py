"""Putting pieces of records together, into batches or into an array that may outgrow the memory."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from seastate_core.compute.parallel import spans
from seastate_core.storage.outputs import nearest_folder, require_room
from seastate_kernels.jit import Array

MOST_IN_MEMORY = 1 << 27
_BYTES_A_PIECE = 1 << 22


def batches(pieces: Iterable[Array], size: int) -> Iterator[Array]:
    """The same records, `size` at a time, and then the rest."""
    held, count = [], 0
    for piece in pieces:
        held.append(piece)
        count += len(piece)
        if count >= size:
            *full, rest = np.split(np.concatenate(held), range(size, count + 1, size))
            held, count = [rest], len(rest)
            yield from full
    if count:
        yield np.concatenate(held)


def gathered(pieces: Iterator[Array], count: int, near: Path) -> Array:
    """So many records as one array. A large one is mapped from a nameless file, on the disk of the path `near`.

    The system's temporary folder would not do, as it is often held in memory.
    """
    first = next(pieces)
    shape, needed, start = (count, *first.shape[1:]), count * first[0].nbytes, 0
    if needed <= MOST_IN_MEMORY:
        whole = np.empty(shape, first.dtype)
        for piece in chain([first], pieces):
            whole[start : (start := start + len(piece))] = piece
        return whole
    require_room(near, needed, "Training keeps its inputs there. Free some, or name a larger disk with `output`.")
    with tempfile.TemporaryFile(dir=nearest_folder(near)) as file:
        # Written through the map, a full disk would end the process with a bus error.
        file.writelines(np.ascontiguousarray(piece).data for piece in chain([first], pieces))
        file.flush()
        return np.asarray(np.memmap(file, first.dtype, "r+", shape=shape))


def selected(values: Array, rows: Array, near: Path) -> Array:
    """`values[rows]`, held as `gathered` holds it."""
    parts = spans(0, len(rows), max(_BYTES_A_PIECE // (values[0].nbytes or 1), 1))
    return gathered((values[rows[part.start : part.stop]] for part in parts), len(rows), near)
