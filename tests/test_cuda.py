import importlib
import json
import os
import pkgutil
import subprocess
import sys
import types
from pathlib import Path

import numba
import numpy as np
import pytest
import xarray as xr

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.compute import devices
from seastate_core.compute.backend import CPU, Backend
from seastate_core.compute.devices import disagreement
from seastate_core.features.kinds import KINDS, FeatureSet
from seastate_core.simulation.generate import generate
from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.waves.components import shortening
from seastate_kernels import dispersion, waves

TESTS = Path(__file__).parent


def source_of(sea):
    return make_source(seastate.load_vessel("usv"), seastate.load_sea(sea, "usv"), 1, ())


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    pytest.importorskip("numba_cuda")
    folder = tmp_path_factory.mktemp("simulator")
    path = os.pathsep.join([str(TESTS.parent / "benchmarks"), *sys.path])
    environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1", "PYTHONPATH": path}
    command = [sys.executable, TESTS / "cuda_simulator.py", folder]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    return folder, run.stdout


def test_in_the_simulator_every_case_and_both_commands_give_the_cpus_results(simulated):
    folder, printed = simulated
    assert printed.count("  ok\n") == 9
    assert "plain PyTorch" in printed
    for kind in ("series", "features"):
        found, expected = (xr.open_zarr(folder / f"{device}-{kind}") for device in ("cuda", "cpu"))
        assert found.attrs == expected.attrs
        assert not np.array_equal(found.psd, expected.psd)
        assert not disagreement(*({name: each[name].values for name in expected} for each in (found, expected)))


def test_every_cuda_kernel_ran_and_compiles_for_sm_90_with_the_types_that_it_was_given(simulated, monkeypatch):
    from numba import cuda

    import seastate_kernels.cuda as package

    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    kernels, launches = package.jit.KERNELS, json.loads((simulated[0] / "launches.json").read_text())
    assert sorted(launches) == sorted(kernel.__name__ for kernel in kernels)

    # With no GPU to ask, formulas need to be told which one they are compiled for.
    device = types.SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    for kernel in kernels:
        (given,) = launches[kernel.__name__]
        signature = tuple(
            getattr(numba, each) if isinstance(each, str) else numba.types.Array(getattr(numba, each[0]), *each[1:])
            for each in given
        )
        ptx, _ = cuda.compile_ptx(kernel.py_func, signature, cc=(9, 0))
        assert ".target sm_90" in ptx
        assert "st.global" in ptx
        # An approximate division would change frequencies, and nothing is linked that could allocate.
        assert not any(text in ptx for text in ("div.approx", "div.full", "sqrt.approx.f32", ".extern .func"))


@pytest.mark.filterwarnings("ignore:overflow encountered")
def test_no_frequency_or_direction_depends_on_what_a_compiler_fuses():
    # Python fuses nothing, and a GPU's compiler more than the CPU's.
    seas = Records(source_of("open"), range(8)).waves
    drawn, system, count = seas.components(slice(0, 1)), seas.table[0, 0], seas._counts[0, 0]
    comb = waves.comb_of(system, *seas._bands[0, 0], count, False)
    fan, some = waves.fan_of((1, 0, 0), system), range(250)
    assert [waves.frequency(comb, i, False) for i in some] == list(drawn.omega[some])
    assert [waves.direction(fan, i)[0] for i in some] == list(drawn.cos_heading[some])
    omega = np.geomspace(0.02, 4, 250, dtype=np.float32)
    assert [dispersion.shortening_at(each, 8.0) for each in omega] == list(shortening(omega, 8.0))


def test_the_plain_pytorch_baseline_does_the_same_work():
    import torch

    from gpu_baseline import Baseline, responses
    from seastate_core.features.base import Motions, compute_all

    source = source_of(None)
    baseline, rate = Baseline(source, "cpu"), source.sea.rate
    torch.manual_seed(0)
    omega_e, motions = baseline.waves(2)
    series, time = baseline.series(omega_e, motions), torch.arange(0, 8192, 64) / torch.tensor(rate, dtype=float)
    direct = (motions.cdouble() @ torch.exp(1j * omega_e[..., None] * time.double())).real
    assert (series[..., ::64] - direct).norm() < 1e-3 * direct.norm()
    expected = compute_all(
        FeatureSet(list(KINDS), source.sea).kinds, Motions.whole(series.numpy().swapaxes(0, 1), rate)
    )
    assert not disagreement({name: each.numpy() for name, each in baseline.features(series).items()}, expected)
    omega = torch.linspace(0.3, 2, 9)
    ours = seastate.response("usv", omega=omega.numpy(), wave_heading=120).to_array().values
    np.testing.assert_allclose(responses(source.vessel.hull, omega, omega, torch.tensor(120).deg2rad()).T, ours, 1e-4)


@pytest.mark.parametrize("features", [False, True])
def test_any_range_of_generated_records_is_the_datasets(usv_series, usv_features, features):
    stored = xr.open_zarr(usv_features if features else usv_series).isel(record=slice(13, 30))
    source = source_of(None).model_copy(update={"seed": stored.attrs["seed"]})
    made = generate(source, range(13, 30), FeatureSet(list(KINDS), source.sea).kinds if features else None)
    assert set(made) == set(stored)
    assert not disagreement(made, {name: stored[name].values for name in made})


class Faulty(Backend):
    """A GPU that is off by a share in all that it makes, and fails from some call on."""

    def __init__(self, error, calls):
        self.error, self.calls = error, calls

    def joined(self, pieces, records):
        self.calls -= 1
        if self.calls < 0:
            raise RuntimeError("CUDA out of memory")
        return {name: values * (1 + self.error) for name, values in super().joined(pieces, records).items()}


@pytest.mark.parametrize(
    ("error", "calls", "message"),
    [(3e-4, 9, "differs from the CPU's by 3.0e-04"), (np.nan, 9, "by nan"), (0, 0, "out of memory"), (0, 1, "memory")],
)
def test_auto_falls_back_from_a_wrong_or_failing_gpu_and_cuda_refuses(tmp_path, monkeypatch, error, calls, message):
    class Notes(seastate.Observer, list):
        note = list.append

    monkeypatch.setattr(devices, "driver_lacks", lambda: None)
    monkeypatch.setattr(devices, "_libraries_lack", lambda: None)
    monkeypatch.setattr("seastate_core.compute.devices.gpu", lambda: faulty)
    faulty, notes = Faulty(error, calls), Notes()
    path = seastate.simulate("usv", 16, seed=1, output=tmp_path / "a.zarr", observer=notes)
    assert [message in note for note in notes if note.endswith("Going on with the CPU.")] == [True]
    np.testing.assert_array_equal(xr.open_zarr(path).heave, generate(source_of(None), range(16), device="cpu")["heave"])
    faulty = Faulty(error, calls)
    with pytest.raises(InputError, match=message):
        seastate.simulate("usv", 16, device="cuda")


@pytest.mark.parametrize(
    ("driver", "extra", "message"),
    [("this machine has no NVIDIA driver", 1, "driver"), (None, None, r"\.\[cuda\]"), (None, 1, "built without CUDA")],
)
def test_device_cuda_says_what_is_missing(monkeypatch, driver, extra, message):
    monkeypatch.setattr(devices, "driver_lacks", lambda: driver)
    monkeypatch.setattr(devices, "find_spec", lambda _: extra)
    monkeypatch.setattr("torch.version.cuda", None)
    assert devices.resolve_device("auto") == CPU.name
    with pytest.raises(InputError, match=message):
        seastate.simulate("usv", 1, device="cuda")
