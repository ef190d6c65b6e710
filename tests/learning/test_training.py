import json
import shutil
import time

import numpy as np
import pytest
import torch
import xarray as xr
from safetensors.numpy import load_file

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.datasets.dataset import Dataset
from seastate_core.learning.models.card import TEST, TRAINING
from seastate_core.learning.models.model import load_model
from seastate_core.learning.networks.attention import CrossAttention
from seastate_core.learning.networks.mlp import Dense, Mlp
from seastate_core.learning.networks.shape import Shape
from seastate_core.learning.training.feeds import FreshFeed


class Notes(seastate.Observer):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += text + "\n"


@pytest.mark.parametrize("attn", ["none", "ca", "resca"])
@pytest.mark.parametrize("arch", ["rescnn", "rescnn-sp", "mlstm"])
def test_each_convolutional_network_learns_the_height(usv_series, arch, attn):
    model = seastate.train(
        usv_series, arch=arch, attn=attn, targets=["hs"], epochs=6, seed=0, settings={"samples": 288, "batch": 32}
    )
    assert seastate.evaluate(model).metrics["hs"]["nse"] > 0.5


def test_the_mlp_learns_every_target(usv_features):
    metrics = seastate.evaluate(seastate.train(usv_features, arch="mlp", epochs=25, seed=0)).metrics
    assert list(metrics) == ["hs", "t1", "wave_heading"]
    assert min(scores["nse"] for scores in metrics.values()) > 0.9


def test_spectral_beats_the_usv_paper_with_an_eighth_of_its_records(paper_model):
    metrics = seastate.evaluate(paper_model).metrics
    for name, paper in {"hs": 0.0538, "t1": 0.171, "wave_heading": 7.21}.items():
        assert metrics[name]["rmse"] < paper


def test_intervals_cover_nine_in_ten_unseen_records(open_model):
    for scores in seastate.evaluate(open_model).metrics.values():
        assert 0.86 < scores["coverage"] < 0.94


def test_the_mlp_has_the_layers_of_the_papers_tables():
    mlp = Mlp(Shape((3, 161), 1, {"hs": 1, "wave_heading": 1}))
    shapes = [
        [tuple(layer.weight.T.shape) for layer in net.modules() if isinstance(layer, Dense)] for net in mlp.networks
    ]
    trunk = [(32, 3 * 16 + 3 + 1), (32, 32), (16, 32), (1, 16)]
    assert shapes == [[(16, 60)] * 3 + trunk, [(16, 160)] * 3 + trunk]


@pytest.mark.parametrize("residual", [False, True])
def test_cross_attention_agrees_with_torchs_multihead_attention(residual):
    torch.manual_seed(0)
    ours, theirs = (
        CrossAttention(128, 128, 10, residual=residual),
        torch.nn.MultiheadAttention(128, 2, batch_first=True),
    )
    x, y = torch.randn(2, 1, 10, 128)
    with torch.no_grad():
        ours.bias.normal_()
        theirs.in_proj_weight.copy_(torch.cat([ours.query.weight, ours.key.weight, ours.value.weight]))
        theirs.in_proj_bias.copy_(torch.cat([ours.query.bias, ours.key.bias, ours.value.bias]))
        theirs.out_proj.load_state_dict(ours.project.state_dict())
        expected = theirs(x, y, y, attn_mask=ours.bias[0])[0] + residual * y
        torch.testing.assert_close(ours(x, y), expected)


def test_scalers_are_fitted_on_the_training_split_alone(usv_series):
    path = seastate.train(usv_series, arch="mlp", epochs=1, seed=0)
    training = xr.open_zarr(usv_series).isel(record=load_model(path).split == TRAINING)
    weights = load_file(path / "weights.safetensors")
    np.testing.assert_allclose(
        weights["targets.mean"][0], [training[name].mean() for name in ("hs", "t1", "wave_heading")], rtol=1e-5
    )
    np.testing.assert_allclose(weights["context.mean"][0], [training.speed.mean()], rtol=1e-5)


def test_speed_is_an_input_only_where_it_varies(paper_model, buoy_model):
    assert "speed" in load_model(paper_model).card.context
    assert "speed" not in load_model(buoy_model).card.context


def test_metrics_follow_their_definitions(paper_model, usv_features):
    evaluation = seastate.evaluate(paper_model)
    truth = xr.open_zarr(usv_features).t1.values[load_model(paper_model).split == TEST]
    errors = evaluation.estimates["t1"].value - truth
    expected = {
        "rmse": np.sqrt(np.mean(errors**2)),
        "mae": np.abs(errors).mean(),
        "nse": 1 - np.mean(errors**2) / truth.var(),
    }
    assert evaluation.n == 600
    assert {key: evaluation.metrics["t1"][key] for key in expected} == pytest.approx(expected, rel=1e-5)


def test_evaluation_leaves_out_what_training_saw_in_any_dataset(paper_model):
    unseen = load_model(paper_model).split == TEST
    same_seed = seastate.simulate("usv", 100, seed=2)
    np.testing.assert_array_equal(seastate.evaluate(paper_model, same_seed).records, np.flatnonzero(unseen[:100]))
    longer = seastate.simulate("usv", 100, seed=2, sea=seastate.load_sea(None, "usv").replace(duration=2500))
    assert seastate.evaluate(paper_model, longer).n == unseen[:100].sum()
    assert seastate.evaluate(paper_model, seastate.simulate("usv", 100, seed=77)).n == 100


def test_an_interrupted_training_resumes_to_the_same_weights(usv_series, tmp_path, monkeypatch):
    class Interrupt(seastate.Observer):
        def progress(self, task, done, total):
            if task == "Training" and done > 0.65:
                raise KeyboardInterrupt

    monkeypatch.setattr("seastate_core.learning.training.loop._SECONDS_BETWEEN_CHECKPOINTS", 0)
    whole, notes = seastate.train(usv_series, epochs=8, seed=3), Notes()
    with pytest.raises(KeyboardInterrupt):
        seastate.train(usv_series, epochs=8, seed=3, output=tmp_path / "m", observer=Interrupt())
    assert not (tmp_path / "m").exists()
    resumed = seastate.train(usv_series, epochs=8, seed=3, output=tmp_path / "m", observer=notes)
    assert "Resuming after epoch 5 of 8" in notes.text
    assert (resumed / "weights.safetensors").read_bytes() == (whole / "weights.safetensors").read_bytes()
    assert not list(tmp_path.glob(".*"))


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    dataset = seastate.simulate("buoy", 40, series=False, seed=0)
    history = load_model(seastate.train(dataset, epochs=2000, seed=0)).card.history
    assert len(history.epochs) == history.best_epoch + 60 < 2000


def test_max_minutes_ends_a_training_by_the_clock(usv_series, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(
        "seastate_core.learning.training.loop.time", type("Clock", (), {"monotonic": lambda: next(ticks)})
    )
    history = load_model(seastate.train(usv_series, epochs=500, max_minutes=1, seed=0)).card.history
    assert len(history.epochs) < 25
    assert history.seconds < 65


def test_the_newest_dataset_that_fits_is_taken_and_named():
    with_series, notes = seastate.simulate("usv", 24), Notes()
    time.sleep(0.02)
    newest = seastate.simulate("usv", 24, series=False)
    seastate.train(arch="rescnn", epochs=1, observer=notes)
    assert f"Using the dataset {with_series}" in notes.text
    seastate.train(epochs=1, observer=notes)
    assert seastate.evaluate().dataset == newest


def test_a_network_that_needs_series_says_so(usv_features):
    with pytest.raises(InputError, match="has no series"):
        seastate.train(usv_features, arch="mlstm")


def test_a_damaged_or_newer_model_is_refused(paper_model, tmp_path):
    copy = shutil.copytree(paper_model, tmp_path / "m")
    (copy / "weights.safetensors").write_bytes((copy / "weights.safetensors").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        load_model(copy)
    (copy / "model.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match="Upgrade"):
        load_model(copy)


def test_inputs_mapped_from_a_file_train_the_same_network(usv_series, monkeypatch):
    held = seastate.train(usv_series, epochs=2, seed=0)
    monkeypatch.setattr("seastate_core.learning.training.scratch.MOST_IN_MEMORY", 0)
    mapped = seastate.train(usv_series, epochs=2, seed=0)
    assert (mapped / "weights.safetensors").read_bytes() == (held / "weights.safetensors").read_bytes()


@pytest.mark.parametrize("arch", ["spectral", "rescnn"])
def test_fresh_batches_are_the_records_beyond_the_held_out_ones_each_seen_once(arch, monkeypatch):
    monkeypatch.setattr("seastate_core.learning.training.feeds.HELD_OUT", {True: 40, False: 40})
    taught, original = {}, FreshFeed._taught
    monkeypatch.setattr(FreshFeed, "_taught", lambda *given: taught.setdefault(given[1], original(*given)))
    model = load_model(seastate.train(fresh=True, vessel="usv", arch=arch, epochs=2, settings={"batch": 16}, seed=0))
    longer = Dataset(seastate.simulate("usv", 120, seed=model.card.source.seed))
    pieces = longer.features(model.card.features, np.arange(40, 104), model.card.encode)
    stored = model.inputs(np.concatenate(list(pieces)), {"speed": [0] * 64})
    torch.testing.assert_close(
        torch.cat([taught[0].inputs, taught[1].inputs]), torch.from_numpy(stored.values), atol=2e-2, rtol=0
    )
    assert seastate.evaluate(model.path).n == 4
    assert seastate.evaluate(model.path, longer.path).n == 4 + 16
