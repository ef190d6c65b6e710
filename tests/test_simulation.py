import json
import os
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from scipy import signal, stats

import seastate_core as seastate
from seastate_core import InputError, Sea
from seastate_core.datasets.dataset import Dataset
from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.vessels.responses.raos import response_of


def test_usv_records_are_within_1e_5_of_the_direct_sum(tmp_path):
    usv, sea = seastate.load_vessel("usv"), seastate.load_sea(None, "usv").replace(sensor={})
    dataset = xr.open_zarr(seastate.simulate(usv, 8, sea=sea, seed=9, output=tmp_path / "a.zarr"))
    records = Records(make_source(usv, sea, 9, ()), range(8))
    waves, time = records.waves.components(slice(0, 8)), dataset.time.values
    for record, speed in enumerate(records.speed):
        own = slice(500 * record, 500 * record + 500)
        omega, cos, sin = (values[own].astype(float) for values in (waves.omega, waves.cos_heading, waves.sin_heading))
        response = response_of(usv).at(omega=omega, wave_heading=np.arctan2(sin, cos), speed=speed)
        motions = waves.amplitude[own] * np.array(list(response.values()))
        direct = (motions @ np.exp(1j * np.outer(omega - omega**2 / 9.81 * speed * cos, time))).real
        stored = dataset[["heave", "roll", "pitch"]].isel(record=record).to_array().values
        assert (np.abs(stored - direct).max(axis=1) < 1e-5 * direct.std(axis=1)).all()


@pytest.mark.parametrize("sea", ["usv-paper", "open"])
def test_a_seed_gives_the_same_records_whatever_the_threads_or_chunks(tmp_path, monkeypatch, sea):
    datasets = []
    for threads, n in ((1, 13), (3, 200)):
        with monkeypatch.context() as patch:
            patch.setattr("seastate_core.compute.parallel.threads", lambda threads=threads: threads)
            datasets.append(xr.open_zarr(seastate.simulate("usv", n, sea=sea, seed=5, output=tmp_path / f"{n}.zarr")))
    assert datasets[0].heave.encoding["chunks"] != datasets[1].heave.encoding["chunks"]
    xr.testing.assert_identical(datasets[0], datasets[1].isel(record=slice(13)))


def test_without_a_seed_a_fresh_one_is_drawn_and_stored():
    first, second = (xr.open_zarr(seastate.simulate("usv", 2)) for _ in range(2))
    assert not np.allclose(first.hs, second.hs)
    xr.testing.assert_identical(first, xr.open_zarr(seastate.simulate("usv", 2, seed=first.attrs["seed"])))


def test_a_dataset_has_the_documented_layout(usv_series):
    dataset = xr.open_zarr(usv_series)
    assert dict(dataset.pitch.sizes) == {"record": 400, "time": 8192}
    assert dataset.pitch.dtype == np.float32
    assert all("units" in variable.attrs for variable in dataset.variables.values())
    assert (dataset.attrs["vessel"]["name"], dataset.attrs["sea"]["name"], dataset.attrs["seed"]) == (
        "usv",
        "usv-paper",
        1,
    )
    for name, (low, high) in {"hs": (0.5, 2.5), "t1": (4, 13), "wave_heading": (0, 180), "speed": (0, 5)}.items():
        assert stats.kstest(dataset[name], "uniform", args=(low, high - low)).pvalue > 0.001


def test_the_noise_is_the_usv_papers(tmp_path):
    noisy = seastate.load_sea(None, "usv")
    with_noise, without = (
        xr.open_zarr(seastate.simulate("usv", 8, sea=sea, seed=1)) for sea in (noisy, noisy.replace(sensor={}))
    )
    noise = [float((with_noise[motion] - without[motion]).std()) for motion in ("heave", "roll", "pitch")]
    assert noise == pytest.approx([0.01, np.radians(0.011), np.radians(0.028)], rel=0.02)


@pytest.mark.parametrize("spreading", [None, 0.5, 75])
def test_spreading_does_not_move_hs(spreading):
    sea = Sea(name="one", hs=2, tp=8, gamma=3.3, spreading=spreading, amplitudes="fixed")
    heave = xr.open_zarr(seastate.simulate("buoy", 16, sea=sea, seed=0)).heave
    np.testing.assert_allclose(4 * heave.std("time"), 2, rtol=0.005)


def test_gaussian_amplitudes_scatter_the_variance_as_theory_says():
    variance = xr.open_zarr(seastate.simulate("buoy", 1500, sea=Sea(name="pm", hs=4, tp=10), seed=0)).heave.var("time")
    omega = np.linspace(0.2, 6, 5000)
    density = 5 * (0.2 * np.pi) ** 4 * omega**-5 * np.exp(-1.25 * (0.2 * np.pi / omega) ** 4)
    assert float(variance.mean()) == pytest.approx(1, rel=0.01)
    assert float(variance.std()) == pytest.approx(np.sqrt(2 * np.pi / 1800 * np.trapezoid(density**2, omega)), rel=0.07)


@pytest.mark.parametrize("sea", ["usv-paper", "open"])
def test_a_long_log_does_not_repeat(sea):
    heave = seastate.simulate_log("usv", sea=sea, hs=2, tp=8, duration=3 * 3600, rate=2, seed=0).heave_up_m.to_numpy()
    correlation = signal.correlate(heave, heave)[len(heave) - 1 :]
    assert np.abs(correlation[400:]).max() < 0.15 * correlation[0]


@pytest.mark.parametrize("tp", [4, 8])
def test_a_log_has_the_height_that_was_asked_for(tp):
    log = seastate.simulate_log("usv", hs=0.5, tp=tp, wave_heading=90, seed=0)
    assert 4 * log.heave_up_m.std() == pytest.approx(0.5, rel=0.03)


def test_a_log_has_a_motion_sensors_signs():
    # Waves from the starboard bow lift the bow and the starboard side before they lift the middle.
    log = seastate.simulate_log("usv", hs=2, tp=10, wave_heading=135, seed=0)
    rising = np.gradient(log.heave_up_m.rolling(9, center=True, min_periods=1).mean())
    assert np.corrcoef(rising, log.pitch_deg)[0, 1] > 0.8
    assert np.corrcoef(rising, log.roll_deg)[0, 1] < -0.8


def test_nothing_is_overwritten_unasked_and_no_other_folder_ever(tmp_path):
    path = seastate.simulate("usv", 1, output=tmp_path / "a.zarr")
    with pytest.raises(InputError, match="`overwrite"):
        seastate.simulate("usv", 1, output=path)
    with pytest.raises(InputError, match="another kind"):
        seastate.simulate("usv", 1, output=tmp_path, overwrite=True)


def test_a_dataset_too_large_for_the_disk_is_refused_at_once():
    with pytest.raises(InputError, match="GB is free"):
        seastate.simulate("usv", 2_000_000_000)


def test_a_lost_chunk_reads_as_nan_and_is_refused(tmp_path):
    path = seastate.simulate("usv", 64, output=tmp_path / "a.zarr")
    (path / "roll" / "c.1.0").unlink()
    assert xr.open_zarr(path)["roll"][8].isnull().all()
    with pytest.raises(InputError, match='"roll" is missing or damaged'):
        seastate.add_features(path)


@pytest.mark.parametrize(
    ("change", "message"), [({"complete": False}, "not finished"), ({"format_version": 99}, "Upgrade")]
)
def test_an_unfinished_or_newer_dataset_is_refused(tmp_path, change, message):
    path = seastate.simulate("usv", 1, output=tmp_path / "a.zarr")
    metadata = json.loads((path / "zarr.json").read_text())
    metadata["attributes"] |= change
    (path / "zarr.json").write_text(json.dumps(metadata))
    with pytest.raises(InputError, match=message):
        Dataset(path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_three_hours_at_20_hz_stay_under_a_gigabyte():
    script = """
import seastate_core as seastate
sea = seastate.load_sea("open", "usv").replace(duration="3h", rate=20)
seastate.simulate("usv", 64, sea=sea, series=False)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    two_cores = os.environ | {"NUMBA_NUM_THREADS": "2"}
    assert int(subprocess.check_output([sys.executable, "-c", script], env=two_cores)) < 1e6
