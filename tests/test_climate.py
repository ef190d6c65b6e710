"""Seas from files of directional spectra."""

import shutil

import numpy as np
import pytest
import xarray as xr

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.storage.reading import DataFile
from seastate_core.waves.climate import Climate, climate_of

pytest.importorskip("wavespectra")


@pytest.fixture
def spectra(public_data):
    return public_data / "spectra-wavespectra"


@pytest.mark.parametrize(
    ("name", "hs", "tp"),
    [
        ("ww3file.nc", 0.74, 13.7),
        ("era5file.nc", 2.72, 6.9),
        ("era5file.nc", 2.50, 7.6),
        ("swanfile.spec", 1.72, 13.6),
        ("ndbc/41010.data_spec", 1.12, 5.6),
        ("datawell/buoy}2024-09-09T01h15Z.spt", 0.85, None),
        ("triaxys.DIRSPEC", 3.41, None),
        ("triaxys.NONDIRSPEC", 3.43, None),
    ],
)
def test_a_file_holds_its_known_seas(spectra, name, hs, tp):
    climate = climate_of(DataFile.model_validate(spectra / name))
    found = np.abs(4 * np.sqrt(climate.moments[:, 0]) / hs - 1) < 0.01
    assert (found & (np.abs(2 * np.pi / climate.peaks - tp) < 0.06 if tp else True)).any()


def test_the_mean_direction_is_that_of_wavespectra(spectra):
    import wavespectra

    mean = np.angle(climate_of(DataFile.model_validate(spectra / "swanfile.spec")).first_moments, deg=True)
    np.testing.assert_allclose(
        (180 - mean) % 360, wavespectra.read_swan(spectra / "swanfile.spec").spec.dm().values.ravel(), atol=0.5
    )


@pytest.mark.parametrize("name", ["era5file.nc", "ww3station.spec", "ndbc/41010.swdir"])
def test_records_have_the_height_and_period_of_their_labels(spectra, name):
    sea = seastate.load_sea(spectra / name, "buoy").replace(
        amplitudes="fixed", sensor={}, shortest_window=None, lowest_rate=None
    )
    dataset = xr.open_zarr(seastate.simulate("buoy", 40, sea=sea, seed=0, series=False))
    np.testing.assert_allclose(4 * np.sqrt(dataset.m0[:, 0]), dataset.hs, rtol=0.05)
    variance = dataset.psd[:, 0] * np.gradient(dataset.band)
    np.testing.assert_allclose(
        2 * np.pi * variance.sum("band") / (variance * dataset.band).sum("band"), dataset.t1, rtol=0.03
    )
    assert dataset.attrs["sea"]["spectra"].keys() == {"name", "sha256"}


def test_ndbc_netcdf_gives_its_height_and_direction(tmp_path):
    # 10 m²/Hz over three bands of 0.01 Hz, from the west.
    moments = {"mean_wave_dir": 270, "principal_wave_dir": 270, "wave_spectrum_r1": 0.4, "wave_spectrum_r2": 0}
    variables = {
        name: (("time", "frequency"), np.full((2, 3), value, float))
        for name, value in {"spectral_wave_density": 10, **moments}.items()
    }
    xr.Dataset(variables, {"time": [0, 1], "frequency": [0.09, 0.1, 0.11]}).to_netcdf(tmp_path / "41010w.nc")
    climate = climate_of(DataFile.model_validate(tmp_path / "41010w.nc"))
    assert climate.moments[:, 0] == pytest.approx(0.3, rel=1e-4)
    assert np.angle(climate.first_moments, deg=True) == pytest.approx(180 - 270, abs=0.1)


@pytest.mark.parametrize("directions", [1, 4, 24, 72])
def test_the_number_of_directions_does_not_move_hs(directions):
    # A coarse spectrum of 1 m², shared equally among the directions.
    omega, direction = np.array([0.5, 1.0]), np.arange(directions) * 2 * np.pi / directions
    climate = Climate(omega, direction, np.full((1, 2, directions), 1 / (2 * np.pi), np.float32), "")
    assert climate.moments[0, :2] == pytest.approx([1, 0.75], rel=1e-5)


def test_a_coarse_spectrum_does_not_give_a_repeating_log(spectra):
    heave = seastate.simulate_log("buoy", sea=spectra / "swanfile.spec", duration=3 * 3600, rate=2, seed=0).heave_up_m
    correlation = np.fft.irfft(np.abs(np.fft.rfft(heave, 2 * len(heave))) ** 2)[: len(heave)]
    assert np.abs(correlation[800:]).max() < 0.2 * correlation[0]


@pytest.mark.parametrize(
    ("name", "keep", "message"),
    [
        ("ndbc/41010.spec", None, "not a known file of spectra"),
        ("ndbc/41010.swdir", None, "also need 41010.data_spec, 41010.swdir2"),
        ("ww3file.nc", 300, "cannot be read"),
        ("ww3file.nc", 30000, "cannot be read"),
        ("era5file.nc", 50000, "cannot be read"),
        ("swanfile.spec", 9000, "cannot be read"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(spectra, tmp_path, name, keep, message):
    path = tmp_path / (spectra / name).name
    shutil.copyfile(spectra / name, path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=message):
        seastate.simulate("buoy", 1, sea=path)


def test_records_of_one_spectrum_share_a_split(spectra):
    dataset = seastate.simulate("buoy", 1000, sea=spectra / "ndbc/41010.swdir", series=False, seed=0)
    tested = seastate.evaluate(seastate.train(dataset, epochs=1, seed=0)).records
    spectrum = xr.open_zarr(dataset).spectrum.values
    assert len(set(spectrum[tested])) == 14
    assert not set(spectrum[tested]) & set(np.delete(spectrum, tested))
