"""The state of an unfinished training, from which the same command carries on."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from seastate_core.learning.card import History
from seastate_core.outputs import staged

State = dict[str, Tensor]


class Checkpoint:
    """A hidden file in `folder`, named after the `job`. It holds named sets of tensors and the history."""

    def __init__(self, folder: Path, job: object) -> None:
        self.path = folder / f".checkpoint-{hashlib.sha256(repr(job).encode()).hexdigest()[:16]}.safetensors"
        self.history: History | None = None
        self.states: dict[str, State] = {}
        try:
            with safe_open(self.path, framework="pt") as file:
                for key in list(file.keys()):
                    state, name = key.split("/", 1)
                    self.states.setdefault(state, {})[name] = file.get_tensor(key)
                self.history = History.model_validate_json(file.metadata()["history"])
        except (FileNotFoundError, SafetensorError):
            self.states = {}

    def save(self, history: History, states: dict[str, State]) -> None:
        tensors = {f"{state}/{name}": value.cpu().clone() for state in states for name, value in states[state].items()}
        with staged(self.path, overwrite=True) as draft:
            save_file(tensors, draft, {"history": history.model_dump_json()})

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
