"""A few plain measures of a record, whose ranges in training tell whether a model has seen its like."""

from collections.abc import Mapping, Sequence

import numpy as np

from seastate_core.features.cross import Cross
from seastate_core.quantities import MOTIONS, Motion
from seastate_core.settings import Settings
from seastate_kernels.jit import Array

# How a record is described when a measure lies below, and above, its range.
MEASURES = {
    "size": ("moves less", "moves more"),
    "frequency": ("is slower", "is quicker"),
    "width": ("has a narrower spectrum", "has a broader spectrum"),
    "tilt": ("tilts less for its heave", "tilts more for its heave"),
    "coherence": ("is less coherent", "is more coherent"),
    "crests": ("is more short-crested", "is more long-crested"),
    "side": ("has waves more from port", "has waves more from starboard"),
}
_TINY = 1e-30


def measure(cross: Cross, motions: Sequence[Motion], values: Mapping[str, Array]) -> Array:
    """The `MEASURES` on (record, measure). Those that need a motion outside `motions` do not vary."""
    present, widths = np.isin(MOTIONS, motions), np.diff(cross.edges)
    power = values["psd"] * widths * present[:, None]
    lead = power[:, MOTIONS.index(motions[0])] + _TINY
    total = lead.sum(axis=1)
    mean = lead @ cross.centres / total
    width = np.sqrt(np.maximum(lead @ cross.centres**2 / total / mean**2 - 1, 0))
    tilt = coherence = crests = side = np.zeros(len(lead))
    if present[0] and len(motions) > 1:
        angles = power[:, 1:].sum(axis=1) + _TINY
        with_heave = (values["cospectrum"] + 1j * values["quadspectrum"])[:, :2] * widths * present[1:, None]
        most = np.sqrt(lead * angles).sum(axis=1)
        tilt = np.log(most / (lead @ cross.centres**2))
        coherence = np.linalg.norm(with_heave, axis=1).sum(axis=1) / most
        side = with_heave[:, 0].imag.sum(axis=1) / most
    if present[1:].all():
        # Long crests tilt the vessel about one axis only.
        shared = np.hypot(values["cospectrum"][:, 2], values["quadspectrum"][:, 2]) * widths
        crests = np.hypot(power[:, 1] - power[:, 2], 2 * shared).sum(axis=1) / (power[:, 1:].sum(axis=(1, 2)) + _TINY)
    return np.stack([np.log(total) / 2, np.log(mean), width, tilt, coherence, crests, side], axis=1)


class Familiarity(Settings):
    cross: Cross
    ranges: dict[str, tuple[float, float]]

    @classmethod
    def fit(cls, cross: Cross, measures: Array, *, scale_free: bool) -> "Familiarity":
        low, high = measures.min(axis=0), measures.max(axis=0)
        margin = 0.05 * (high - low) + 0.02
        ranges = dict(zip(MEASURES, zip((low - margin).tolist(), (high + margin).tolist(), strict=True), strict=True))
        return cls(
            cross=cross,
            ranges={name: ends for name, ends in ranges.items() if name != "size" or not scale_free},
        )

    @property
    def side(self) -> int:
        """The sign that the measure `side` had throughout training, or 0 if it had both or none."""
        low, high = self.ranges["side"]
        return int(np.sign(low + high)) if abs(low + high) > 0.6 * (high - low) else 0

    def oddities(self, measures: Mapping[str, float]) -> list[str]:
        return [
            MEASURES[name][int(measures[name] > high)]
            for name, (low, high) in self.ranges.items()
            if not low <= measures[name] <= high
        ]
