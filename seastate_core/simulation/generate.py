"""Any records of a source as arrays, on either device, with no dataset in between."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from seastate_core.compute.backend import Arrays, Backend
from seastate_core.compute.devices import Placed
from seastate_core.compute.parallel import spans
from seastate_core.datasets.source import Source
from seastate_core.features.base import Features, Motions, compute_all
from seastate_core.observer import SILENT, Observer
from seastate_core.quantities import ROWS
from seastate_core.simulation.records import Loaded, Records

# The host draws the seas of so many records while a GPU works on those before.
_DRAWN_AT_ONCE = 8192


class Generator:
    """Makes series or else `features`, and `labels`. It holds what files gave it, so a worker needs none of them."""

    def __init__(
        self, source: Source, features: Sequence[Features] | None, *, labels: bool = False, loaded: Loaded | None = None
    ) -> None:
        self._features, self._labels, self._rate = features, labels, source.sea.rate
        self._loaded = loaded or Loaded.of(source)
        self.source = source if features is None else source.model_copy(update={"sea": source.sea.at_own_bandwidth()})

    def __call__(self, records: range, on: Backend) -> Arrays:
        whole = on.whole(records, self.source.group)
        first = records.start - whole.start
        arrays = on.joined(self._pieces(whole, on), len(whole))
        return {name: values[first : first + len(records)] for name, values in arrays.items()}

    def _pieces(self, records: range, on: Backend) -> Iterator[Arrays]:
        for span in spans(records.start, records.stop, _DRAWN_AT_ONCE):
            drawn = Records(self.source, span, on, self._loaded)
            labels = drawn.labels() if self._labels else {}
            if self._labels:
                labels["bandwidth"] = drawn.bandwidth * (self._rate / self.source.sea.rate)
            # Stored labels are in float32, and features computed later from stored series must agree with these.
            window, bandwidth = drawn.window.astype(np.float32), drawn.bandwidth.astype(np.float32)
            for rows, series in drawn.groups():
                if self._features is None:
                    piece = {motion: series[ROWS.index(motion)] for motion in self.source.motions}
                else:
                    motions = Motions(series[:3], self.source.sea.rate, window[rows], bandwidth[rows], on)
                    piece = compute_all(self._features, motions)
                yield piece | {name: on.put(values[rows]) for name, values in labels.items()}


@lru_cache(maxsize=4)
def _placed(source: Source, features: tuple[Features, ...] | None, device: str) -> Placed:
    return Placed(Generator(source, features, labels=True), device)


def generate(
    source: Source, records: range, features: Sequence[Features] | None = None, *, device: str = "auto",
    observer: Observer = SILENT,
) -> Arrays:  # fmt: skip
    """The labels of consecutive `records` with their `features`, or else their series, by their names in a dataset.

    They are float32 with `record` as their first axis: NumPy arrays from the CPU, and tensors on a GPU. The CPU's
    kernels use one core and release the GIL, so several threads may call this at once.
    """
    placed = _placed(source, None if features is None else tuple(features), device)
    arrays = placed(records, fetch=False)
    while placed.notes:
        observer.note(placed.notes.pop())
    return arrays
