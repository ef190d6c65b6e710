"""A naval architect's doors: a vessel file for RAOs, their signs, and the motions in a given sea."""

import json
import math

import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

import seastate_core as seastate
from seastate_cli.app import app
from seastate_core import InputError
from seastate_core.seakeeping.expected import expected_motions
from seastate_core.vessels.summary import summarise


def test_a_buoy_heaves_by_a_quarter_of_hs_and_tilts_as_the_spreading_says():
    motions = expected_motions("buoy", hs=2, tp=8, wave_heading=180, spreading=4).squeeze()
    assert float(motions.heave) == pytest.approx(0.5, rel=1e-3)
    # The mean of cos 2θ under cos^2s(θ/2) is s(s − 1)/((s + 1)(s + 2)).
    assert float(motions["roll"] / motions.pitch) ** 2 == pytest.approx((1 - 0.4) / (1 + 0.4), rel=1e-3)
    assert float(motions.acceleration) == pytest.approx(
        9.81 * math.radians(math.hypot(motions["roll"], motions.pitch)), rel=1e-3
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_motions_are_those_of_waveresponse():
    wr = pytest.importorskip("waveresponse")
    omega, headings = np.linspace(0.2, 2.5, 461), np.arange(0.0, 360, 5)
    raos = seastate.response("yukun", omega=omega, wave_heading=headings)
    axes = {"freq_hz": False, "degrees": True, "clockwise": False, "waves_coming_from": False}
    density = wr.JONSWAP(omega)(3, 9, gamma=3.3)[1]
    sea = wr.WaveSpectrum.from_spectrum1d(omega, headings, density, wr.CosineFullSpreading(10, True), 130, **axes)
    ours = expected_motions("yukun", hs=3, tp=9, wave_heading=130)
    for motion, scale in (("heave", 1), ("roll", 180 / math.pi), ("pitch", 180 / math.pi)):
        theirs = wr.calculate_response(wr.RAO(omega, headings, raos[motion].values.T, **axes), sea, 0).std()
        assert ours[motion].item() == pytest.approx(scale * theirs, rel=0.01)


def test_under_way_the_command_gives_the_deviations_of_a_long_log():
    options = "vessel motions yukun --hs 3 --t1 8 --wave-heading 150 --speed 8kn --spreading inf --position 30,4,0"
    (row,) = json.loads(CliRunner().invoke(app, [*options.split(), "--json"]).stdout)
    sea = seastate.Sea(name="sea", hs=3, t1=8, gamma=3.3, wave_heading=150, amplitudes="fixed", duration=20000, rate=4)
    log = seastate.simulate_log(seastate.load_vessel("yukun", position="30,4,0"), sea=sea, speed="8kn", seed=0)
    measured = [*log[["heave_up_m", "roll_deg", "pitch_deg"]].std(), np.diff(log.heave_up_m, 2).std() * 4**2]
    assert [row[name] for name in ("heave", "roll", "pitch", "acceleration")] == pytest.approx(measured, rel=0.02)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tp": 8}, "closed form's motions are too small"),
        ({"tp": 20, "speed": "40kn"}, "beyond linear theory"),
        ({}, "give exactly one of tp"),
        ({"tp": 8, "wave_heading": math.nan}, "wave headings"),
    ],
)
def test_motions_that_cannot_be_given_are_refused(values, message):
    ship = seastate.Vessel(
        name="ship", length=100, breadth=16, draught=5, block_coefficient=0.6, gm=1.5, response={"model": "closed-form"}
    )
    with pytest.raises(InputError, match=message):
        expected_motions(ship, hs=2, **values)


def test_a_new_vessel_file_finds_its_raos_from_another_folder_and_shows_their_signs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not CliRunner().invoke(app, ["vessel", "show", "yukun", "--table", "raos.csv"]).exit_code
    copy, preset = (seastate.response(each, omega=0.6, wave_heading=120) for each in ("raos.csv", "yukun"))
    xr.testing.assert_allclose(copy, preset, atol=1e-7)
    assert not CliRunner().invoke(app, ["vessel", "new", "fleet/ship.toml", "--raos", "raos.csv"]).exit_code
    reversed_roll = {"roll_positive": "starboard up", "long_wave_check": False}
    seastate.new_vessel("wrong.toml", raos="raos.csv", response=reversed_roll)
    for path, phase in (("fleet/ship.toml", 0), ("wrong.toml", 180)):
        sections = summarise(seastate.load_vessel(path)).sections
        signs = next(rows for title, rows in sections.items() if "signs" in title)
        assert signs["pitch"].startswith("1.00 times the slope, +0°")
        assert abs(int(signs["roll"].split()[4][:-1])) == pytest.approx(phase, abs=3)
