"""A model that was exported to ONNX, run without torch."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.learning.models.predictor import Predictor, card_from_json, damaged
from seastate_kernels.jit import Array

CARD_KEY = "seastate_card"
MOST_BYTES = 1 << 31
# The messages of onnx.proto that lead to operators and tensors: the numbers of their fields, and what those hold.
# Importing `onnx` for its own schema would add half to the time of an estimate.
_FIELDS = {
    "model": {7: "graph", 14: "metadata", 20: "unsafe", 25: "unsafe"},  # The last two are training and functions.
    "graph": {1: "node", 5: "tensor", 15: "unsafe"},  # The last is a sparse tensor.
    "node": {5: "attribute", 7: "unsafe"},  # The last is the domain of a custom operator.
    "attribute": {5: "tensor", 10: "tensor", **dict.fromkeys((6, 11, 22, 23), "unsafe")},  # Graphs and sparse tensors.
    "tensor": {13: "unsafe", 14: "unsafe"},  # Data in other files.
}


def _fields(content: bytes) -> list[tuple[int, Any]]:
    """The number and the value of each field of a protocol buffer."""
    message = require("google.protobuf.empty_pb2", extra="onnx").Empty.FromString(content)
    fields = require("google.protobuf.unknown_fields", extra="onnx").UnknownFieldSet(message)
    return [(field.field_number, field.data) for field in fields]


def _parts(content: bytes, message: str = "model") -> Iterator[tuple[str, Any]]:
    """The file's metadata, and whatever in it is unsafe to run."""
    for number, value in _fields(content):
        if (kind := _FIELDS[message].get(number)) in _FIELDS:
            yield from _parts(value, kind)
        elif kind and (value or message in ("model", "attribute")):
            yield kind, value


@cache
def _options() -> Any:
    runtime = require("onnxruntime", extra="onnx")
    memory = runtime.OrtMemoryInfo("Cpu", runtime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, runtime.OrtMemType.DEFAULT)
    runtime.create_and_register_allocator(memory, runtime.OrtArenaCfg({"max_mem": MOST_BYTES}))
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Folding would compute outside that allocator, and so with no limit.
    options.add_session_config_entry("optimization.disable_specified_optimizers", "ConstantFolding")
    return options


class Exported(Predictor):
    """The libraries' errors share no base class of their own, so all are caught."""

    def __init__(self, path: Path) -> None:
        wrong = InputError(
            f"{path}: not a seastate model. Name a folder from `seastate.train`, or an X.onnx from `seastate.export`."
        )
        if path.suffix.lower() != ".onnx" or path.stat().st_size > MOST_BYTES:
            raise wrong
        runtime = require("onnxruntime", extra="onnx")
        content, options = path.read_bytes(), _options()
        try:
            parts = list(_parts(content))
            entries = (dict(_fields(value)) for kind, value in parts if kind == "metadata")
            text = next(entry[2] for entry in entries if entry[1] == CARD_KEY.encode())
        except Exception:
            raise wrong from None
        super().__init__(card_from_json(text, path), path)
        if any(kind == "unsafe" for kind, _ in parts):
            raise InputError(f"{path}: has loops, custom operators or data in other files, which are never run.")
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
            self.check()
        except Exception:
            raise damaged(path) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Exported, (self.path.absolute(),)

    def _run(self, values: Array, context: Array) -> list[Array]:
        given = {"inputs": values} | ({"context": context} if self.card.context else {})
        try:
            return list(self._session.run(None, given))
        except Exception:
            raise damaged(self.path) from None
