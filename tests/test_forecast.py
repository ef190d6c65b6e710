from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

import estimation_cases as cases
import forecasts as benchmark
import seastate_core as seastate
from seastate_cli.app import app
from seastate_core import InputError


def voyage(vessel="usv", **changes):
    values = {"hs": 2, "tp": 8, "wave_heading": 140, "speed": 1.0, "heading": 30, "duration": 1200, "rate": 4}
    return seastate.simulate_log(vessel, sea="open", **({"seed": 0} | values | changes))


@pytest.fixture(scope="module")
def estimate():
    return seastate.estimate(voyage(), vessel="usv")


def rms_of(log, rate):
    heave = log.heave_up_m.to_numpy()
    acceleration = np.diff(heave, 2) * rate**2
    return [log.roll_deg.std(), log.pitch_deg.std(), acceleration.std()]


def test_a_ships_forecast_is_what_a_log_on_the_new_course_shows():
    sea = {"hs": 3, "tp": 10, "sensor": {}}
    estimate = seastate.estimate(voyage("yukun", speed=3, duration=28800, **sea), vessel="yukun", window="all")
    bow = seastate.load_vessel("yukun", position=(45, 0, 0))
    # The waves come from 70°.
    for heading, wave_heading in ((100, 210), (220, 330), (340, 90)):
        later = voyage(bow, speed=6, wave_heading=wave_heading, duration=28800, seed=1, **sea)
        told = seastate.forecast(estimate, vessel="yukun", speeds=[6], headings=[heading], position=(45, 0, 0))
        assert [float(told[name][0, 0]) for name in benchmark.FORECASTS] == pytest.approx(rms_of(later, 4), rel=0.1)


@pytest.mark.parametrize(("name", "fastest"), [("usv", 1.3), ("yukun", 7)])
def test_over_many_seas_the_motions_after_a_change_of_course_are_within_10_percent(name, fastest):
    case = cases.known_response(name)
    case = replace(case, seas=(case.seas[0].replace(speed=(0, fastest)),))
    errors = benchmark.errors(case, 12, 5, [])[..., 1:]
    assert np.isfinite(errors).mean() > 0.9
    assert np.sqrt(np.nanmean(errors**2)) < 0.1


def test_a_live_result_a_dataset_and_its_file_give_one_forecast(estimate, tmp_path):
    voyage().to_csv(log := tmp_path / "log.csv", index=False)
    *_, result = seastate.watch(log, vessel="usv", replay=0, every="20min")
    outputs = ["-o", tmp_path / "x.nc", "-o", tmp_path / "x.html"]
    assert CliRunner().invoke(app, ["estimate", str(log), "--vessel", "usv", *outputs]).exit_code == 0
    told = seastate.forecast(result, vessel="usv")
    assert told["roll"].dims == ("speed", "heading")
    assert 1 in told.speed
    for other in (estimate, estimate.isel(window=0), xr.load_dataset(tmp_path / "x.nc")):
        xr.testing.assert_allclose(seastate.forecast(other, vessel="usv"), told, rtol=0.01, atol=0.005)
    assert f"<td>{float(told.pitch[0, 0]):.1f}</td>" in (tmp_path / "x.html").read_text()


def test_the_roll_that_was_measured_corrects_the_response(estimate):
    log = voyage()
    lively = seastate.estimate(
        log.assign(roll_deg=1.5 * log.roll_deg, pitch_deg=1.5 * log.pitch_deg), vessel="usv", depth=1000
    )
    told = seastate.forecast(lively, vessel="usv", speeds=[1], headings=[30])
    assert float(told["roll"][0, 0]) == pytest.approx(1.5 * log.roll_deg.std(), rel=0.07)


def test_a_motion_that_would_come_from_waves_that_were_not_felt_is_withheld(estimate):
    blind = estimate.assign(unfelt=estimate.unfelt.where(estimate.freq < 0.17, 1))
    told = seastate.forecast(blind, vessel="usv")
    assert (told["roll"].isnull() == (told.roll_extrapolated > 0.5)).all()
    assert told["roll"].isnull().any()
    # A ship hardly feels waves that are much shorter than itself.
    short = seastate.estimate(voyage("yukun", tp=6.5, wave_heading=170, speed=3), vessel="yukun")
    assert (
        float(short.unfelt[0].sel(freq=0.3, method="nearest"))
        > 0.8
        > 0.1
        > float(short.unfelt[0].sel(freq=0.12, method="nearest"))
    )


@pytest.mark.parametrize(
    ("columns", "message"), [(["heading_deg"], "direction"), (["roll_deg", "pitch_deg"], "no forecast")]
)
def test_there_is_none_without_the_direction(columns, message):
    with pytest.raises(InputError, match=message):
        seastate.forecast(seastate.estimate(voyage().drop(columns=columns), vessel="usv"), vessel="usv")


def test_a_speed_that_the_response_does_not_cover_is_refused(estimate):
    with pytest.raises(InputError, match="covers speeds"):
        seastate.forecast(estimate, vessel="usv", speeds=["20kn"])


def test_a_ship_known_by_its_main_dimensions_gets_the_pitch_of_its_table_and_no_roll():
    told = seastate.Vessel(name="ship", length=105, breadth=18, draught=5.4, mass=5878800.0, gm=1.7)
    log = seastate.simulate_log("yukun", hs=3, tp=9, wave_heading=130, duration=1200, rate=2, seed=0)
    motions = seastate.forecast(seastate.estimate(log, vessel=told, position=(0, 0, 0)), vessel=told)
    of_table = seastate.forecast(seastate.estimate(log, vessel="yukun"), vessel="yukun")
    assert motions["roll"].isnull().all()
    np.testing.assert_allclose(motions["pitch"].sel(speed=0), of_table["pitch"].sel(speed=0), rtol=0.1)


def test_a_boat_that_follows_the_waves_gets_its_roll_from_its_main_dimensions():
    boat = seastate.Vessel(name="boat", length=5, breadth=2, draught=0.3, mass=1400, roll_period=2)
    log = seastate.simulate_log(boat, hs=1.5, tp=9, wave_heading=130, duration=1200, rate=4, seed=0)
    motions = seastate.forecast(seastate.estimate(log, vessel=boat), vessel=boat)
    assert motions["roll"].sel(speed=0, heading=0).item() == pytest.approx(log.roll_deg.std(), rel=0.1)


def test_a_result_of_format_version_1_gives_a_forecast_without_the_gains_of_its_formula():
    told = seastate.Vessel(name="ship", length=105, breadth=18, draught=5.4, mass=5878800.0, gm=1.7)
    log = seastate.simulate_log("yukun", hs=3, tp=9, wave_heading=130, duration=600, rate=2, seed=0)
    result = seastate.estimate(log, vessel=told, position=(0, 0, 0))
    old = result.rename(solved_hull="shaped_hull").assign(pitch_gain=2 * result.pitch_gain)
    ours, theirs = (seastate.forecast(each, vessel=told)["pitch"] for each in (result, old))
    np.testing.assert_allclose(theirs * result.pitch_gain.item(), ours, rtol=1e-5)
