import numpy as np
import pytest

import buoys
import real_trials
import seastate_core as seastate
from seastate_core.waves.components import wrap_degrees


@pytest.mark.parametrize("records", [buoys.triaxys, buoys.waverider])
def test_a_trained_models_hs_is_within_5_percent_of_the_buoys_own(public_data, buoy_model, records):
    logs, reported = records(public_data)
    hs = seastate.estimate(logs, model=buoy_model, window="all").hs.values
    assert len(hs) == 48
    assert buoys.rms(hs / reported.hs - 1) < 0.05


def test_a_trained_models_hs_halves_with_the_record(public_data, buoy_model):
    log = buoys.triaxys(public_data)[0][0]
    whole, half = seastate.estimate([log, log.assign(heave_up_m=log.heave_up_m / 2)], model=buoy_model).hs.values
    assert half == pytest.approx(whole / 2, rel=1e-4)


def test_the_fit_gives_the_triaxys_heights_and_directions(public_data):
    logs, reported = buoys.triaxys(public_data)
    result = seastate.estimate(logs, vessel="buoy")
    assert buoys.rms(result.hs.values / reported.hs - 1) < 0.04
    # A withheld direction counts as a wrong one.
    assert np.median(np.nan_to_num(np.abs(wrap_degrees(result.direction.values - reported.direction)), nan=180)) < 5


def test_the_fit_gives_the_waveriders_heights(public_data):
    logs, reported = buoys.waverider(public_data)
    assert buoys.rms(seastate.estimate(logs, vessel="buoy", window="all").hs.values / reported.hs - 1) < 0.05


def test_the_fit_gives_the_lidar_buoys_sea_from_their_raw_imu(public_data):
    for log, reported in zip(*buoys.lidar_buoys(public_data), strict=True):
        result = seastate.estimate(log, vessel="buoy")
        assert 0.9 * reported["hs"][0] < result.hs.min() <= result.hs.max() < 1.1 * reported["hs"][1]
        assert (
            reported["direction"][0] - 20
            < result.direction.min()
            <= result.direction.max()
            < reported["direction"][1] + 20
        )


def test_the_fit_gives_one_sea_from_four_spinning_buoys(public_data):
    result = seastate.estimate(buoys.swift(public_data), vessel="buoy")
    assert list(result.hs) == pytest.approx([2.66] * 4, rel=0.08)
    assert list(result.direction[:3]) == pytest.approx([262] * 3, abs=25)


def test_a_ship_known_by_its_dimensions_is_found_in_head_seas_by_both_its_sensors(public_data):
    """Bow-up pitch leads heave there, and four deviations of heave are 2.9 to 3.0 m."""
    found = seastate.estimate(sorted(public_data.glob("nbp-head-seas/*.csv")), vessel=buoys.PALMER, position=(0, 0, 0))
    assert found.hs.values == pytest.approx([2.9, 2.9], rel=0.2)
    assert found.wave_heading.values == pytest.approx([180, 180], abs=45)


@pytest.mark.parametrize("record", ["nbp1406-nmea", "nbp-head-seas"])
def test_two_sensors_on_a_ship_under_way_give_one_sea(public_data, record):
    rows = [real_trials.seapath(log, buoys.PALMER) for log in real_trials.palmer_records(public_data)[record]]
    assert [real_trials.overlap(rows, name) for name in ("hs", "t1", "direction")] == [True] * 3
    assert rows[0].hs.item() == pytest.approx(rows[1].hs.item(), rel=0.05)


@pytest.mark.parametrize("roll_period", [9.0, 11.0, 16.0])
def test_a_ships_swell_does_not_depend_on_a_guess_at_her_roll_period(public_data, roll_period):
    """Four deviations of heave are 4.4 m at a period of 11 s, and the true wind was about 7 m/s."""
    vessel = buoys.PALMER.model_copy(update={"roll_period": roll_period})
    row = seastate.estimate(buoys.seapaths(public_data)[0], vessel=vessel, position=(0, 0, 0)).isel(window=0)
    assert float(row.hs) == pytest.approx(4.2, rel=0.1)
    assert row.swell_hs > 0.9 * row.hs


@pytest.mark.parametrize("name", ["swift", "wave_glider"])
def test_a_hull_that_follows_the_waves_gives_the_height_of_its_heave(public_data, name):
    rows = real_trials.FOLLOWERS[name](public_data)
    ratios = rows.hs / rows.reference
    assert (buoys.rms(ratios - 1) < 0.03, ratios.min() > 0.9, ratios.notna().all()) == (True, True, True)
