import numpy as np
import pytest

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.datasets.dataset import Dataset
from seastate_core.learning.models.exported import Exported
from seastate_core.learning.models.model import load_model
from seastate_core.learning.training.preparation import read_labels


@pytest.fixture(scope="module")
def at_rest(folder):
    return seastate.simulate(
        "usv", 24, sea=seastate.load_sea(None, "usv").replace(speed=0), output=folder / "rest.zarr"
    )


@pytest.mark.parametrize(
    ("arch", "attn", "moving"),
    [("spectral", "none", True), ("mlp", "none", False), ("mlstm", "resca", True), ("rescnn-sp", "ca", False)],
)
def test_an_exported_model_gives_torchs_outputs(usv_series, at_rest, arch, attn, moving):
    data, settings = Dataset(usv_series if moving else at_rest), {} if attn == "none" else {"samples": 72}
    model = load_model(seastate.train(data.path, arch=arch, attn=attn, settings=settings, epochs=2, seed=0))
    exported, rows = Exported(seastate.export(model.path)), np.arange(5)
    encoded = np.concatenate(list(data.features(exported.card.features, rows, exported.card.encode)))
    inputs = exported.inputs(encoded, read_labels(data, rows))
    for name, interval in model.predict(inputs).items():
        np.testing.assert_allclose(exported.predict(inputs)[name], interval, rtol=1e-5, atol=1e-4)
    assert exported.outputs(inputs).strangeness == pytest.approx(model.outputs(inputs).strangeness, rel=1e-4)
    assert b"seastate_core/" not in exported.path.read_bytes()


def test_a_file_that_is_no_exported_model_is_refused(tmp_path):
    (tmp_path / "x.onnx").write_text("weights")
    with pytest.raises(InputError, match="not a seastate model"):
        Exported(tmp_path / "x.onnx")
