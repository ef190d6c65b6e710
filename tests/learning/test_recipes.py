"""The papers' recipes and layers, folds, and networks trained as a stack."""

import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
import xarray as xr
from safetensors.numpy import load_file
from torch import nn

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.learning.models.card import TEST, TRAINING, VALIDATION
from seastate_core.learning.models.model import fold_path, load_model
from seastate_core.learning.networks.convolution import ConvolutionModule
from seastate_core.learning.registry import ARCHITECTURES
from seastate_core.learning.training import jobs
from seastate_core.learning.training.loop import Descent

SMALL = {"samples": 72, "wide": 32, "filters1": 32, "filters2": 16, "filters3": 16}


def weights(model):
    return load_file(model / "weights.safetensors")


@pytest.mark.parametrize(("kernel", "stride"), [(3, 3), (3, 1), (1, 3), (1, 1)])
def test_a_convolution_module_agrees_with_torchs_layers(kernel, stride):
    ours, series = ConvolutionModule(5, 16, kernel, stride), torch.randn(4, 5, 18)
    convolution = nn.Conv1d(5, 16, kernel, stride, padding=kernel // 2 * (stride == 1), bias=False)
    convolution.weight.data = ours.filters.weight.view(16, kernel, 5).mT
    torch.testing.assert_close(ours(series.mT).mT, nn.BatchNorm1d(16)(convolution(series)).relu())


def test_the_usv_recipe_has_the_batches_of_tables_8_and_9():
    recipe = ARCHITECTURES["mlp"].paper
    batches = {target: [recipe(motions, target).batch for motions in (1, 2, 3)] for target in ("t1", "wave_heading")}
    assert batches == {"t1": [32, 16, 16], "wave_heading": [16, 32, 32]}


def test_the_yukun_recipe_scales_by_the_largest_and_decays_each_epoch(usv_series, monkeypatch):
    rates, step = [], Descent.step
    monkeypatch.setattr(
        Descent, "step", lambda self, batch: rates.append(float(self.learning_rate)) or step(self, batch)
    )
    model = seastate.train(usv_series, arch="rescnn", recipe="paper", settings=SMALL, epochs=3, seed=0)
    assert rates == pytest.approx([5e-4, 5e-4 * 0.995, 5e-4 * 0.995**2])
    training = xr.open_zarr(usv_series).isel(record=load_model(model).split == TRAINING)
    largest = [training[name].max() for name in ("hs", "t1", "wave_heading")]
    np.testing.assert_allclose(weights(model)["targets.deviation"][0], largest, rtol=1e-6)
    assert not weights(model)["inputs.mean"].any()


def test_a_step_agrees_with_torchs_adam(usv_series):
    model = load_model(seastate.train(usv_series, arch="mlp", recipe="paper", epochs=1, seed=0))
    twin, batch = load_model(model.path).regressor, (torch.randn(8, 3, 161), torch.randn(8, 1), torch.randn(8, 3))
    descent, adam = Descent(model.regressor, model.card.recipe, clip=False), torch.optim.Adam(twin.parameters())
    descent.learning_rate.fill_(1e-3)
    for _ in range(3):
        descent.step(batch)
        adam.zero_grad()
        nn.functional.mse_loss(twin.network(*batch[:2]), batch[2]).backward()
        adam.step()
    torch.testing.assert_close(model.regressor.state_dict(), twin.state_dict())


def test_folds_validate_each_record_once_and_share_the_test_split(usv_series):
    model = seastate.train(usv_series, arch="mlp", folds=5, epochs=1, seed=4)
    roles = np.array([load_model(fold_path(model, fold)).split for fold in range(5)])
    test = load_model(seastate.train(usv_series, arch="mlp", epochs=1, seed=4)).split == TEST
    assert test.sum() == 40
    assert ((roles == TEST) == test).all()
    np.testing.assert_array_equal((roles == VALIDATION).sum(axis=0), ~test)
    folds = [fold.metrics for fold in seastate.evaluate(model).folds]
    assert folds[3] == seastate.evaluate(fold_path(model, 3)).metrics != folds[0]


def test_a_stack_gives_the_networks_that_training_them_alone_gives(usv_series, monkeypatch):
    options = {"arch": "mlp", "recipe": "paper", "folds": 3, "epochs": 4, "seed": 1}
    together = seastate.train(usv_series, **options)
    monkeypatch.setattr(jobs, "_stacks", lambda fits: [[fit] for fit in fits])
    alone = seastate.train(usv_series, **options)
    for fold in range(3):
        torch.testing.assert_close(*(weights(fold_path(each, fold)) for each in (together, alone)), atol=1e-4, rtol=0)


def test_bfloat16_changes_a_networks_answers_only_by_its_rounding(usv_series, monkeypatch):
    model = seastate.train(usv_series, arch="mlstm", attn="resca", settings=SMALL, epochs=1, seed=0)
    network, outputs, series = load_model(model).regressor.network.train(), [], torch.randn(16, 3, 72)
    for has_it in (False, True):
        monkeypatch.setattr("seastate_core.learning.devices.has_bfloat16", lambda _, has_it=has_it: has_it)
        outputs.append(network(series, torch.zeros(16, 1)))
        outputs[-1].sum().backward()
    assert 0 < (outputs[1] - outputs[0]).abs().max() < 0.02


@pytest.fixture
def trained(usv_series, tmp_path, monkeypatch):
    """Gives the weights from one process or two, in either precision. A CPU without bfloat16 emulates it."""
    options = {"arch": "rescnn", "settings": SMALL | {"batch": 64}, "epochs": 2, "seed": 5}

    def train(processes, bfloat16):
        if processes == 1:
            monkeypatch.setattr("seastate_core.learning.devices.has_bfloat16", lambda _: bfloat16)
            return weights(seastate.train(usv_series, **options))
        (tmp_path / "job.py").write_text(
            "import seastate_core.learning.devices\n"
            f"seastate_core.learning.devices.has_bfloat16 = lambda _: {bfloat16}\n"
            f"seastate_core.train({str(usv_series)!r}, output='two.model', **{options})"
        )
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        launch = ["torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
        subprocess.run([sys.executable, "-m", *launch, "job.py"], cwd=tmp_path, check=True, timeout=120)
        return weights(tmp_path / "two.model")

    return train


def test_two_processes_train_what_one_does_at_the_same_total_batch(trained):
    torch.testing.assert_close(trained(2, bfloat16=False), trained(1, bfloat16=False), atol=3e-4, rtol=1e-3)


def test_two_processes_in_bfloat16_stay_as_near_to_float32_as_one_does(trained):
    # Each process rounds its own half of a gradient to eight bits, so the weights cannot be the same.
    exact = trained(1, bfloat16=False)
    one, two = (
        np.linalg.norm(np.concatenate([(found[name] - exact[name]).ravel() for name in exact]))
        for found in (trained(1, bfloat16=True), trained(2, bfloat16=True))
    )
    assert 0.5 * one < two < 1.5 * one


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "paper"}, "not from a paper"),
        ({"folds": 1}, "Give 2 to 20"),
        ({"arch": "mlp", "settings": {"filters1": 64}}, "not a setting of mlp"),
        ({"settings": {"batch": "many"}}, "batch is 'many'"),
        ({"arch": "mlstm", "settings": {"kernel1": "2"}}, "kernel1 is '2'"),
        ({"arch": "mlstm", "settings": {"rate": 50}}, "Set another rate"),
    ],
)
def test_a_wrong_setting_is_named(usv_series, options, cause):
    with pytest.raises(InputError, match=cause):
        seastate.train(usv_series, **options)
