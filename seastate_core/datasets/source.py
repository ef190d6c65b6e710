"""What a dataset's records are made from, and so what identifies them."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from seastate_core.quantities import ROWS
from seastate_core.settings import Settings
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.sea import Sea

MAX_RECORDS = 2**31


class Source(Settings):
    vessel: Vessel
    sea: Sea
    seed: int = Field(ge=0, lt=2**63)
    motions: tuple[str, ...]

    @field_validator("vessel", "sea", mode="before")
    @classmethod
    def _opens_no_file(cls, stored: Any) -> Any:
        """Given a path, the settings would read that file, and a stored source may come from anyone."""
        for holder in (stored, stored.get("response")) if isinstance(stored, Mapping) else ():
            for file in (holder.get("file"), holder.get("spectra")) if isinstance(holder, Mapping) else ():
                if file is not None and not (isinstance(file, Mapping) and "found_at" not in file):
                    raise ValueError("gives a path, where only a file's name and digest may stand")
        return stored

    @field_validator("motions")
    @classmethod
    def _known(cls, motions: tuple[str, ...]) -> tuple[str, ...]:
        if not set(motions) <= set(ROWS):
            raise ValueError(f"must be some of {', '.join(ROWS)}")
        return motions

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
