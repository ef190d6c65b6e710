"""Writing a model as one ONNX file."""

import json
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.extras import quiet, require
from seastate_core.features.cross import Cross
from seastate_core.learning.models.exported import CARD_KEY
from seastate_core.learning.models.model import find_model
from seastate_core.learning.models.predictor import card_to_json
from seastate_core.learning.models.regressor import Regressor
from seastate_core.observer import SILENT, Observer
from seastate_core.storage.outputs import PathLike, staged


class _Graph(nn.Module):
    def __init__(self, regressor: Regressor) -> None:
        super().__init__()
        self.regressor = regressor

    def forward(self, inputs: Tensor, context: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        return self.regressor.predict(inputs, inputs.flatten(1)[:, :0] if context is None else context)


@refuses_lists
def export(
    model: PathLike | None = None,
    *,
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Write a model's network, scalers and card as one ONNX file, and return its path.

    Args:
        model: Its folder. The default is the work folder's newest.
        output, overwrite: Where to write, by default X.onnx beside the model; and whether to replace what is there.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    require("onnxscript", extra="onnx")
    trained = find_model(model, workdir, observer)
    card, path = trained.card, Path(output or trained.path.resolve().with_suffix(".onnx"))
    if path.suffix.lower() != ".onnx":
        raise InputError(f"{path}: name the file X.onnx.")
    examples = {"inputs": torch.zeros(2, *card.input_shape), "context": torch.zeros(2, len(card.context))}
    examples = {name: each for name, each in examples.items() if each.numel()}
    metadata = {CARD_KEY: card_to_json(card.model_copy(update={"dataset": "", "digests": {}}))}
    if isinstance(card.features, Cross):
        metadata["band_edges"] = json.dumps(card.features.edges.tolist())
    with staged(path, overwrite=overwrite) as draft, warnings.catch_warnings(action="ignore"), quiet("torch.onnx"):
        program = torch.onnx.export(
            _Graph(trained.regressor).eval(), tuple(examples.values()), dynamo=True, verbose=False,
            input_names=list(examples), output_names=["columns", "errors", "strangeness"],
            dynamic_shapes=[{0: "record"}] * len(examples),
        )  # fmt: skip
        assert program
        # Each node would name the source file that it came from, by its path on this machine.
        for node in program.model.graph.all_nodes():
            node.metadata_props.clear()
        program.model.metadata_props.update(metadata)
        program.save(draft, external_data=False)
    return path
