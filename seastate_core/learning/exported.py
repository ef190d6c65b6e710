"""A model that was exported to ONNX, run without torch."""

from pathlib import Path
from typing import Any

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.learning.predictor import Predictor, card_from_json
from seastate_kernels.jit import Array

CARD_KEY = "seastate_card"


class Exported(Predictor):
    def __init__(self, path: Path) -> None:
        wrong = InputError(f"{path}: not a seastate model. Name a folder from `train`, or an X.onnx from `export`.")
        if path.suffix.lower() != ".onnx":
            raise wrong
        runtime = require("onnxruntime", extra="onnx")
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = runtime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
            text = self._session.get_modelmeta().custom_metadata_map[CARD_KEY]
        except OSError:
            raise
        # The runtime's errors share no base class of their own.
        except Exception:
            raise wrong from None
        super().__init__(card_from_json(text, path), path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Exported, (self.path.absolute(),)

    def _run(self, values: Array, context: Array) -> list[Array]:
        return list(self._session.run(None, {"inputs": values} | ({"context": context} if self.card.context else {})))
