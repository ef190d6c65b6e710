import numpy as np
import pytest
import xarray as xr
from scipy import signal

import seastate_core as seastate
from seastate_core.features.base import Motions
from seastate_core.features.cross import Cross
from seastate_core.features.peaks import Peaks

RATE = 8192 / 2400
SEA = seastate.load_sea("usv-paper", "usv")


@pytest.fixture(scope="module")
def series(usv_series):
    dataset = xr.open_zarr(usv_series).isel(record=slice(5))
    return np.stack([dataset[motion].values for motion in ("heave", "roll", "pitch")])


@pytest.mark.parametrize(
    ("motion", "length", "overlap", "windows"), [(0, 1024, 0.5, 15), (1, 1024, 0.5, 15), (2, 2400, 0.8, 13)]
)
def test_peaks_are_the_highest_ordinates_of_scipys_welch_spectrum(series, motion, length, overlap, windows):
    assert (8192 - length) // round(length * (1 - overlap)) + 1 == windows
    shifted = series + np.float32(0.01)
    hertz, density = signal.welch(shifted[motion].astype(float), RATE, "hann", length, round(length * overlap))
    order = np.argsort(-density)[:, :80]
    peaks = Peaks.for_sea(SEA).compute(Motions.whole(shifted, RATE))
    np.testing.assert_allclose(
        peaks["peak_density"][:, motion], np.take_along_axis(density, order, 1) / (2 * np.pi), rtol=1e-3
    )
    np.testing.assert_allclose(peaks["peak_omega"][:, motion, :30], 2 * np.pi * hertz[order[:, :30]], rtol=1e-6)
    np.testing.assert_allclose(peaks["m0"][:, motion], density.sum(1) * hertz[1], rtol=1e-5)


@pytest.mark.parametrize("samples", [2000, 4608, 9999, 36000])
def test_other_lengths_keep_the_papers_window_counts(samples):
    segments = Peaks.for_sea(SEA.replace(duration=samples, rate=1)).segments
    assert [(samples - length) // step + 1 for length, step in segments] == [15, 15, 13]


def test_a_motionless_record_has_peaks_of_zero():
    assert not Peaks.for_sea(SEA).compute(Motions.whole(np.zeros((3, 1, 8192)), RATE))["peak_density"].any()


@pytest.mark.parametrize("used", [8192, 3001])
def test_cross_spectra_are_band_means_of_scipys(series, used):
    cross, drifting = Cross.for_sea(SEA), series + np.linspace(0, 0.1, 8192, dtype=np.float32)
    found = cross.compute(Motions(drifting, RATE, np.full(5, used / RATE), np.full(5, np.pi * RATE)))
    pairs = {(0, 1): 0, (0, 2): 1, (1, 2): 2}
    for i, j in [(0, 0), (1, 1), (2, 2), *pairs]:
        x, y = drifting[[j, i], :, :used].astype(float)
        hertz, density = signal.csd(x, y, RATE, ("tukey", 0.1), used, nfft=8192, detrend="linear")
        # SciPy halves the density at zero, where only half of a bin lies above zero.
        tops = 2 * np.pi * np.concatenate([[0], hertz + hertz[1] / 2])
        areas = np.pad(np.cumsum(density, axis=1), ((0, 0), (1, 0))) * hertz[1]
        expected = np.array([np.diff(np.interp(cross.edges, tops, area)) for area in areas]) / np.diff(cross.edges)
        ours = found["psd"][:, i] if i == j else (found["cospectrum"] + 1j * found["quadspectrum"])[:, pairs[i, j]]
        np.testing.assert_allclose(ours, expected, rtol=1e-3, atol=1e-6 * np.abs(expected).max())


def test_features_from_stored_series_equal_those_made_in_one_pass(tmp_path):
    later = seastate.simulate("usv", 48, sea="open", seed=5, output=tmp_path / "a.zarr")
    seastate.add_features(later, kinds=["cross"])
    assert "peak_density" not in xr.open_zarr(later)
    seastate.add_features(later)
    at_once = xr.open_zarr(seastate.simulate("usv", 48, sea="open", seed=5, series=False, output=tmp_path / "b.zarr"))
    assert {"psd", "peak_density"} < set(at_once)
    xr.testing.assert_identical(xr.open_zarr(later).drop_dims("time"), at_once)
