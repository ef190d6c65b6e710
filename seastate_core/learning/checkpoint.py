"""The state of an unfinished training, from which the same command carries on."""

from pathlib import Path

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from seastate_core.learning import team
from seastate_core.learning.card import History
from seastate_core.outputs import staged

State = dict[str, Tensor]
_HISTORIES = TypeAdapter(list[History])


class Checkpoint:
    """A file that holds named sets of tensors, and each network's history."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.histories, self.states = team.agree(self._read() if team.leads() else ([], {}))

    def _read(self) -> tuple[list[History], dict[str, State]]:
        states: dict[str, State] = {}
        try:
            with safe_open(self.path, framework="pt") as file:
                for key in list(file.keys()):
                    state, name = key.split("/", 1)
                    states.setdefault(state, {})[name] = file.get_tensor(key).clone()
                return _HISTORIES.validate_json(file.metadata()["histories"]), states
        except (FileNotFoundError, SafetensorError):
            return [], {}

    def save(self, histories: list[History], states: dict[str, State]) -> None:
        if team.leads():
            tensors = {
                f"{state}/{name}": each.cpu().clone() for state in states for name, each in states[state].items()
            }
            with staged(self.path, overwrite=True) as draft:
                draft.write_bytes(save(tensors, {"histories": _HISTORIES.dump_json(histories).decode()}))
