"""The state of an unfinished training, from which the same command carries on."""

from pathlib import Path

import torch
from pydantic import ConfigDict
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from seastate_core.learning import team
from seastate_core.learning.models.card import History
from seastate_core.settings import Settings
from seastate_core.storage.outputs import staged

State = dict[str, Tensor]


class Progress(Settings):
    """Each network's history, and the `seconds` that they have in all.

    Only a `tight` schedule follows the clock as well as the steps; any other repeats exactly for a seed.
    """

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="constants")

    histories: list[History]
    seconds: float
    tight: bool

    @property
    def spent(self) -> float:
        return max(history.seconds for history in self.histories)


class Checkpoint:
    """A file that holds named sets of tensors, and the progress, which is None at the start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.progress, self.states = team.agree(self._read() if team.leads() else (None, {}))

    def _read(self) -> tuple[Progress | None, dict[str, State]]:
        try:
            tensors = load(self.path.read_bytes())
        except (FileNotFoundError, SafetensorError):
            return None, {}
        progress, states = Progress.model_validate_json(tensors.pop("progress").numpy().tobytes()), dict[str, State]()
        for key, each in tensors.items():
            state, name = key.split("/", 1)
            states.setdefault(state, {})[name] = each
        return progress, states

    def save(self, progress: Progress, states: dict[str, State]) -> None:
        if team.leads():
            tensors = {
                f"{state}/{name}": each.cpu().clone() for state in states for name, each in states[state].items()
            }
            tensors["progress"] = torch.frombuffer(bytearray(progress.model_dump_json(), "utf-8"), dtype=torch.uint8)
            with staged(self.path, overwrite=True) as draft:
                draft.write_bytes(save(tensors))
