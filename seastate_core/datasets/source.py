"""What a dataset's records are made from, and so what identifies them."""

from typing import Any

from seastate_core.settings import Settings
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.sea import Sea


class Source(Settings):
    vessel: Vessel
    sea: Sea
    seed: int
    motions: tuple[str, ...]

    @property
    def group(self) -> int:
        """How many records the kernels take at once: enough to fill the FFT's vectors, unless they are long."""
        return 8 if self.sea.samples <= 250_000 else 1

    def same_records(self, other: "Source") -> bool:
        """Whether equal indices give the same vessel in the same sea state, however it was named or recorded."""
        recording = ("duration", "rate", "band", "shortest_window", "lowest_rate", "sensor", "perturb_response")
        ignored: Any = {
            "vessel": {"name": True, "log": True, "response": {"file": {"name"}}},
            "sea": {**dict.fromkeys(("name", "targets", *recording), True), "spectra": {"name"}},
            "motions": True,
        }
        return self.model_dump(exclude=ignored) == other.model_dump(exclude=ignored)
