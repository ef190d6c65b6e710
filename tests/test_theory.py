"""The mean cross-spectra of simulated records, against the integral over the wave spectrum."""

import numpy as np
import pytest
import waveresponse
import xarray as xr
from scipy import optimize

import seastate_core as seastate
from seastate_core import Sea, Vessel
from seastate_core.features.cross import Cross
from seastate_core.vessels.responses.raos import response_of

RECORDS, G = 320, 9.81
OMEGA, MU = np.arange(0.1, 8, 0.002), np.radians(np.arange(0.5, 360, 1))


def wave_number(depth):
    return (
        OMEGA**2 / G
        if depth is None
        else optimize.newton(lambda k: G * k * np.tanh(k * depth) - OMEGA**2, OMEGA**2 / G + 0.1)
    )


def jonswap(hs, tp, gamma=1, depth=None):
    x = OMEGA * tp / (2 * np.pi)
    density = x**-5 * np.exp(-1.25 / x**4) * gamma ** np.exp(-((x - 1) ** 2) / (2 * np.where(x < 1, 0.07, 0.09) ** 2))
    if depth:
        kh = np.minimum(wave_number(depth) * depth, 50)
        density *= np.tanh(kh) ** 2 / (1 + 2 * kh / np.sinh(2 * kh))
    return density * hs**2 / 16 / (density.sum() * 0.002)


def spread(density, heading, s=None):
    """The variance in each cell of (heading, frequency)."""
    offset = MU - np.radians(heading)
    shares = np.abs(np.cos(offset / 2)) ** (2 * s) if s else np.abs(offset) < 1e-6
    return np.outer(shares / shares.sum(), density * 0.002)


def assert_matches_theory(vessel, sea, cells):
    dataset = xr.open_zarr(seastate.simulate(vessel, RECORDS, sea=sea, seed=1, series=False))
    edges, speed = Cross(**dataset.attrs["features"]["cross"]).edges, sea.speed[0]
    omega_e = OMEGA - wave_number(sea.depth) * speed * np.cos(MU[:, None])
    response = response_of(seastate.load_vessel(vessel)).at(
        omega=OMEGA, wave_heading=MU[:, None], speed=speed, depth=sea.depth
    )
    h = [np.where(omega_e < 0, response[motion].conj(), response[motion]) for motion in ("heave", "roll", "pitch")]
    pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]
    theory = np.array(
        [np.histogram(np.abs(omega_e), edges[::4], weights=cells * h[i] * h[j].conj())[0] for i, j in pairs]
    )
    simulated = np.concatenate([dataset.psd, dataset.cospectrum + 1j * dataset.quadspectrum], axis=1) * np.diff(edges)
    simulated = simulated.reshape(RECORDS, 6, -1, 4).sum(axis=3)
    # Four and a half standard errors, and 0.5% of the whole variance for what the taper moves between bands.
    totals = np.array([np.sqrt(theory[i].real.sum() * theory[j].real.sum()) for i, j in pairs])[:, None]
    allowed = 4.5 * simulated.std(axis=0) / np.sqrt(RECORDS) + 0.005 * totals
    assert (np.abs(simulated.mean(axis=0) - theory) < allowed).all()
    variances = simulated[:, :3].sum(axis=2).real / theory[:3].sum(axis=1).real
    assert (np.abs(variances.mean(axis=0) - 1) < 4 * variances.std(axis=0) / np.sqrt(RECORDS) + 0.005).all()


def varied(name, **changes):
    return Vessel.parse({**dict(seastate.load_vessel(name)), **changes}, name)


VESSELS = {
    "closed form": (lambda data: "usv", 4.0, 6),
    "published roll": (lambda data: varied("yukun", response={}, roll_model="jensen-2004"), 6.0, 10),
    "moved and turned sensor": (
        lambda data: varied("yukun", sensor={"position": (30, -5, 8), "rotation": (3, 5, 40)}),
        0.0,
        9,
    ),
    "table at rest": (lambda data: "yukun", 8.0, 9),
    "table with speeds": (lambda data: data() / "rao-mss/s175/input.re1", 6.0, 11),
}


@pytest.mark.parametrize(
    ("heading", "moving"), [(130.5, False), (200.5, True), (30.5, True)], ids=["rest", "head", "following"]
)
@pytest.mark.parametrize("s", [None, 6], ids=["long", "short"])
@pytest.mark.parametrize("kind", VESSELS)
def test_each_kind_of_response_matches_theory(request, kind, s, heading, moving):
    vessel, speed, tp = VESSELS[kind]
    sea = Sea(
        name="one", hs=2, tp=tp, gamma=3.3, wave_heading=heading, spreading=s, speed=(speed or 5) * moving, rate=4
    )
    assert_matches_theory(
        vessel(lambda: request.getfixturevalue("public_data")), sea, spread(jonswap(2, tp, 3.3), heading, s)
    )


def ochi_hubble(hs):
    shape = waveresponse.OchiHubble(OMEGA)
    low = shape(0.84 * hs, 2 * np.pi / (0.70 * np.exp(-0.046 * hs)), q=3.0)[1]
    return low + shape(0.54 * hs, 2 * np.pi / (1.15 * np.exp(-0.039 * hs)), q=1.54 * np.exp(-0.062 * hs))[1]


SWELL = {"hs": 1.5, "tp": 14, "gamma": 7, "wave_heading": 280, "spreading": 40}
SEAS = {
    "fixed amplitudes": ({"tp": 8, "amplitudes": "fixed"}, lambda: spread(jonswap(3, 8), 40, 8)),
    "tma": ({"tp": 9, "gamma": 2, "depth": 12}, lambda: spread(jonswap(3, 9, 2, depth=12), 40, 8)),
    "two systems": (
        {"tp": 7, "add": [SWELL]},
        lambda: spread(jonswap(3, 7), 40, 8) + spread(jonswap(1.5, 14, 7), 280, 40),
    ),
    "windy torsethaugen": (
        {"tp": 7, "spectrum": "torsethaugen"},
        lambda: spread(waveresponse.Torsethaugen(OMEGA)(3, 7)[1], 40, 8),
    ),
    "swell torsethaugen": (
        {"tp": 14, "spectrum": "torsethaugen"},
        lambda: spread(waveresponse.Torsethaugen(OMEGA)(3, 14)[1], 40, 8),
    ),
    "ochi-hubble": ({"spectrum": "ochi-hubble"}, lambda: spread(ochi_hubble(3), 40, 8)),
}


@pytest.mark.parametrize("speed", [0, 7])
@pytest.mark.parametrize("kind", SEAS)
def test_each_kind_of_sea_matches_theory(kind, speed):
    values, cells = SEAS[kind]
    sea = Sea(name="one", hs=3, wave_heading=40, spreading=8, speed=speed, **values)
    assert_matches_theory(varied("yukun", response={}), sea, cells())


@pytest.mark.parametrize("speed", [0, 7])
def test_a_sea_from_a_file_of_spectra_matches_theory(tmp_path, speed):
    pytest.importorskip("wavespectra")
    # Logarithmic frequencies in hertz, descending compass directions with both 0 and 360, and density per degree.
    cells = spread(jonswap(2, 8, 2), 20, 5) + spread(jonswap(1.5, 13, 2), 100, 20)
    hertz, compass = np.geomspace(0.035, 1.2, 150), np.arange(360, -1, -5)
    field = xr.DataArray(cells / 0.002 * 2 * np.pi, {"dir": (180 - np.degrees(MU)) % 360, "freq": OMEGA / (2 * np.pi)})
    efth = field.sortby("dir").interp(freq=hertz).sel(dir=compass % 360, method="nearest").assign_coords(dir=compass)
    efth.to_dataset(name="efth").to_netcdf(tmp_path / "sea.nc")
    mean = np.angle(cells.sum(axis=1) @ np.exp(1j * MU), deg=True)
    sea = Sea(name="file", spectra=tmp_path / "sea.nc", variation=0, wave_heading=mean, speed=speed)
    assert_matches_theory("yukun", sea, cells)


def test_the_variance_of_a_barely_damped_roll_converges():
    sea = Sea(name="beam", hs=1, tp=10, wave_heading=90.5)
    assert_matches_theory(varied("yukun", response={}, roll_damping=0.01), sea, spread(jonswap(1, 10), 90.5))
