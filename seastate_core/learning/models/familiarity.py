"""A few plain measures of a record, whose ranges in training tell whether a model has seen its like."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field

from seastate_core.features.cross import Cross
from seastate_core.features.kinds import StoredCross
from seastate_core.quantities import MOTIONS, Motion
from seastate_core.settings import Settings
from seastate_kernels.jit import Array

Values = Mapping[str, Array]
# How a record is described when a measure lies below, and above, its range.
MEASURES = {
    "size": ("moves less", "moves more"),
    "frequency": ("is slower", "is quicker"),
    "width": ("has a narrower spectrum", "has a broader spectrum"),
    "noise": ("has less noise", "has more noise"),
    "tilt": ("tilts less for its heave", "tilts more for its heave"),
    "coherence": ("is less coherent", "is more coherent"),
    "crests": ("is more short-crested", "is more long-crested"),
    "side": ("has waves more from one side", "has waves more from one side"),
}
_TERMS = ("psd", "cospectrum", "quadspectrum")
_TINY = 1e-30


def _heave_with_roll(values: Values) -> Array:
    """The cross-spectrum as a share of its own size, on (record, real or imaginary, band)."""
    parts = np.stack([values["cospectrum"][:, 0], values["quadspectrum"][:, 0]], axis=1)
    return np.asarray(parts / (np.abs(parts).sum(axis=(1, 2), keepdims=True) + _TINY))


class Familiarity(Settings):
    """`phases` are those of heave against roll in training, band by band. Waves from the other side reverse them.

    `strangest` is the largest root mean square of the network's standardised inputs that still counts as known.
    """

    cross: StoredCross
    motions: tuple[Motion, ...]
    floor: float = Field(gt=0, lt=1)
    phases: tuple[float, ...]
    ranges: dict[str, tuple[float, float]]
    strangest: float | None = None

    @staticmethod
    def pack(values: Values) -> Array:
        """Cross-spectra as one array, on (record, term, motion or pair, band)."""
        return np.stack([values[name] for name in _TERMS], axis=1)

    @classmethod
    def fit(
        cls, cross: Cross, motions: tuple[Motion, ...], floor: float, packed: Array, *, scale_free: bool
    ) -> "Familiarity":
        values = dict(zip(_TERMS, packed.swapaxes(0, 1), strict=True))
        real, imag = _heave_with_roll(values).mean(axis=0)
        blank = cls(
            cross=cross, motions=motions, floor=floor, phases=np.arctan2(imag, real).round(3).tolist(), ranges={}
        )
        parts = (
            {name: each[first : first + 512] for name, each in values.items()} for first in range(0, len(packed), 512)
        )
        measures = np.concatenate([blank._measures(part) for part in parts])
        low, high = measures.min(axis=0), measures.max(axis=0)
        margin = 0.05 * (high - low) + 0.02
        ranges = dict(zip(MEASURES, zip((low - margin).tolist(), (high + margin).tolist(), strict=True), strict=True))
        ranges["noise"] = (0.0, ranges["noise"][1])
        if scale_free:
            del ranges["size"]
        return blank.model_copy(update={"ranges": ranges})

    def _measures(self, values: Values) -> Array:
        """The `MEASURES` on (record, measure). Those that need a motion outside `motions` do not vary."""
        present, widths, omega = np.isin(MOTIONS, self.motions), np.diff(self.cross.edges), self.cross.centres
        power = values["psd"] * widths * present[:, None]
        lead = power[:, MOTIONS.index(self.motions[0])] + _TINY
        total = lead.sum(axis=1)
        mean = lead @ omega / total
        width = np.sqrt(np.maximum(lead @ omega**2 / total / mean**2 - 1, 0))
        # The quietest bands show the sensor's noise. Those above the record's bandwidth are empty, and do not count.
        groups = np.stack([power[:, 0], power[:, 1:].sum(axis=1)], axis=1)[:, [present[0], present[1:].any()]]
        shares = np.sort(np.where(groups > 0, groups / (groups.sum(axis=2, keepdims=True) + _TINY), 1), axis=2)
        noise = np.log1p(shares[..., : self.cross.bands // 8].mean(axis=2).max(axis=1) / self.floor)
        tilt = coherence = crests = side = np.zeros(len(lead))
        products = (values["cospectrum"] + 1j * values["quadspectrum"]) * widths
        if present[0] and len(self.motions) > 1:
            with_heave = products[:, :2] * present[1:, None]
            most = np.sqrt(lead * (power[:, 1:].sum(axis=1) + _TINY)).sum(axis=1)
            tilt = np.log(most / (lead @ omega**2))
            coherence = np.linalg.norm(with_heave, axis=1).sum(axis=1) / most
            side = (with_heave[:, 0] * np.exp(-1j * np.array(self.phases))).real.sum(axis=1) / most
        if present[1:].all():
            # Long crests tilt the vessel about one axis only.
            axial = np.hypot(power[:, 1] - power[:, 2], 2 * np.abs(products[:, 2]))
            crests = axial.sum(axis=1) / (power[:, 1:].sum(axis=(1, 2)) + _TINY)
        return np.stack([np.log(total) / 2, np.log(mean), width, noise, tilt, coherence, crests, side], axis=1)

    def measure(self, values: Values) -> dict[str, float]:
        """Of one record's cross-spectra."""
        return dict(zip(MEASURES, self._measures(values)[0].tolist(), strict=True))

    @property
    def knows_side(self) -> bool:
        """Whether `side` was positive throughout training, but for noise in head and following seas."""
        low, high = self.ranges["side"]
        return low > -0.4 * high

    def oddities(self, measures: Mapping[str, float], strangeness: float) -> list[str]:
        found = [
            MEASURES[name][measures[name] > high]
            for name, (low, high) in self.ranges.items()
            if not low <= measures[name] <= high
        ]
        return found or (["has stranger spectra or noise"] if self.strangest and strangeness > self.strangest else [])
