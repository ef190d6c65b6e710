import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from seastate_kernels import (
    counter,
    elementary,
    sensor,
    superposition,
    upsampling,
    waves,
)


def superpose(omega, motions, rate, samples):
    half_spectra = superposition.empty_spectra(1, samples)
    superposition.spread(np.array([0, len(omega)]), omega, motions, rate, samples // 2, half_spectra)
    series = np.empty((3, 1, samples), np.float32)
    superposition.synthesize(half_spectra, superposition.plan(samples)[1], series)
    return series[:, 0]


@settings(deadline=None, derandomize=True, max_examples=40)
@given(samples=st.integers(64, 9000), count=st.integers(30, 700), rate=st.floats(0.5, 20), seed=st.integers(0, 99))
def test_superposition_is_within_1e_5_of_the_direct_sum_at_every_sample(samples, count, rate, seed):
    rng = np.random.default_rng(seed)
    omega = rng.uniform(-1, 1, count) * np.pi * rate
    omega[:4] = [0, 1e-4, -1e-4, 0.9999 * np.pi * rate]
    motions = (rng.normal(size=(3, count)) + 1j * rng.normal(size=(3, count))).astype(np.complex64)
    direct = (motions @ np.exp(1j * np.outer(omega, np.arange(samples) / rate))).real
    error = superpose(omega, motions, rate, samples) - direct
    assert np.abs(error).max() < 1e-5 * np.sqrt(np.mean(direct**2))


@pytest.mark.parametrize("factor", [2, 3, 10])
def test_upsampling_keeps_every_frequency_of_its_passband(factor):
    omega = np.linspace(0, upsampling.PASSBAND * np.pi, 200)[:, None]
    coarse = np.cos(omega * (np.arange(50 + upsampling.TAPS) - upsampling.LEAD) + 1).astype(np.float32)
    fine = np.empty((200, 50, factor), np.float32)
    upsampling.upsample(coarse, upsampling.taps(factor), fine)
    np.testing.assert_allclose(fine.reshape(200, -1), np.cos(omega * np.arange(50 * factor) / factor + 1), atol=4e-6)


def test_waves_above_the_nyquist_frequency_are_filtered_out_and_not_aliased():
    assert not superpose(np.array([3.2, -50.0]), np.ones((3, 2), np.complex64), 1.0, 100).any()


@pytest.mark.parametrize(
    ("ours", "reference", "x"),
    [
        (elementary.exp, np.exp, np.linspace(-70, 70, 5001, dtype=np.float32)),
        (elementary.log, np.log, np.geomspace(1e-20, 1e20, 5000, dtype=np.float32)),
        (elementary.phasor, lambda turns: np.exp(2j * np.pi * turns), np.linspace(-3000.3, 3000, 5001)),
    ],
)
def test_elementary_functions_have_float32_precision(ours, reference, x):
    values = numba.njit(lambda x: np.array([ours(each) for each in x]))(x)
    np.testing.assert_allclose(values, reference(x.astype(float)), rtol=6e-7)


def test_threefry_gives_the_published_known_answers():
    threefry = numba.njit(lambda a, b: counter.threefry(a, b))
    ones, pi = (0xFFFFFFFF,) * 4, (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344)
    key = (0xA4093822, 0x299F31D0, 0x082EFA98, 0xEC4E6C89)
    assert threefry(ones, ones) == (0xC4189358, 0x1C9CC83A, 0xD5881C67, 0x6A0A89E0)
    assert threefry(pi, key) == (0x4AA71D8F, 0x734738C2, 0x431FC6A8, 0xAE6DEBF1)


def test_noise_is_gaussian_white_and_independent_between_motions_and_records():
    series = np.zeros((3, 2, 100_001), np.float32)
    sensor.add_noise(7, 0, np.full((2, 3), 2.0), series)
    rows = series.reshape(6, -1)
    assert rows[:, -1].all()
    assert stats.kstest(rows.ravel(), "norm", args=(0, 2)).pvalue > 0.01
    lagged = np.concatenate([rows[:, 1:], rows[:, :-1]])
    assert np.abs(np.corrcoef(lagged) - np.eye(12)).max() < 0.013


@pytest.mark.parametrize("s", [0.5, 2, 15, 75])
def test_drawn_directions_follow_the_cos_2s_spreading(s):
    draw = numba.njit(lambda s, u, v: [waves.spread_direction(s, u[i], v[i]) for i in range(len(u))])
    cos, sin = np.array(draw(float(s), *np.random.default_rng(0).random((2, 20_000), np.float32))).T
    grid = np.linspace(-np.pi, np.pi, 20_001)
    cumulative = np.cumsum(np.cos(grid / 2) ** (2 * s))
    assert stats.kstest(np.arctan2(sin, cos), lambda x: np.interp(x, grid, cumulative / cumulative[-1])).pvalue > 0.01
