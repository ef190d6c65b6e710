"""Logs that real vessels give, from a record maker that shares no code with the fit."""

import numpy as np
import pandas as pd
import pytest
from fit_samples import codes, fit, ship_voyage, voyage

import faults
import sea_trials
import seastate_core as seastate
import voyages
from trial_records import Seaway, Ship, Track, jonswap, wander

# The flag that names each fault that the fit cannot mend in full.
NAMED = {
    "shallow_following": "shallow",
    "shallow_work": "shallow",
    "sensor_turned": "sensor-turned",
    "speed_stuck": "speed-unknown",
    "harbour_engine": "no-waves",
    "vessel_in_feet": "other-vessel",
}


@pytest.mark.parametrize("kind", faults.FAULTS)
def test_no_fault_gives_a_number_that_is_wrong_with_confidence(kind):
    rows = pd.concat([sea_trials.run(sea_trials.make("faults", kind, seed)) for seed in (40, 41, 42)])
    assert not rows.wrong.any()
    assert rows.hs.notna().all() == (kind not in ("harbour_engine", "vessel_in_feet"))
    assert kind not in NAMED or all(NAMED[kind] in flags for flags in rows["flags"])


@pytest.mark.parametrize("kind", ["three_systems", "chop_on_swell"])
def test_all_of_a_buoys_heave_is_waves(kind):
    log = sea_trials.make("faults", kind, 40).log
    assert fit(log, "buoy")["hs"] == pytest.approx(4 * log.heave_up_m.std(), rel=0.03)


@pytest.mark.parametrize("vessel", [faults.YUKUN, faults.BOAT])
def test_a_vessel_that_circles_gives_the_sea_in_earth_axes(vessel):
    track = Track.of_legs([(1200, 0, 2.0)], rate=4.0)
    track = Track(track.time, track.time * 360 / 1200, track.speed)
    seaway = Seaway((jonswap(hs=3, tp=10, direction=250),))
    row = fit(voyages.sail(np.random.default_rng(0), Ship(vessel), seaway, track, told=vessel).log, vessel)
    assert (row["hs"], row["tp"], row["direction"]) == pytest.approx((3, 10, 250), rel=0.1)
    assert (abs(row["direction"] - 250) < 6, row["wave_heading"]) == (True, None)


def test_a_speed_that_never_settles_is_part_of_the_model():
    track = Track.of_legs([(100, 40, 1 + 2 * (leg % 2)) for leg in range(12)], rate=4.0, turn=10)
    seaway = Seaway((jonswap(hs=1.5, tp=6, direction=50),))
    trial = voyages.sail(np.random.default_rng(0), Ship(faults.BOAT), seaway, track, told=faults.BOAT)
    (row,) = sea_trials.run(trial).itertuples()
    assert (abs(row.hs_error) < 10, abs(row.t1_error) < 4, "speed-changes" in row.flags) == (True, True, False)


def test_a_roll_period_that_is_a_fifth_wrong_is_found_and_gives_the_change_in_gm():
    right = faults.COASTER
    log = voyage(right, hs=1, tp=7, wave_heading=110, speed=3)
    told, wrong = fit(log, right), fit(log, right.model_copy(update={"roll_period": 1.2 * right.roll_period}))
    assert wrong["roll_period_low"] < right.roll_period < wrong["roll_period_high"] < 1.05 * right.roll_period
    assert (told["gm_change"], wrong["gm_change"]) == pytest.approx((0, 1.2**2 - 1), abs=0.06)
    assert (wrong["hs"], wrong["t1"]) == pytest.approx((told["hs"], told["t1"]), rel=0.02)


def test_a_resonance_that_the_log_cannot_show_gives_no_period():
    assert fit(voyage(rate=1))["roll_period"] is None


def with_wind(log, speed, direction):
    gusts = wander(np.random.default_rng(0), Track(log.time_s.values, log.heading_deg.values, None), 20)
    return log.assign(true_wind_speed_mps=speed + 0.2 * gusts, true_wind_direction_deg=direction + 3 * gusts)


@pytest.mark.parametrize(("speed", "direction", "is_wind_sea"), [(16, 70, True), (16, 250, False), (3, 70, False)])
def test_waves_are_wind_sea_if_the_wind_outruns_them(speed, direction, is_wind_sea):
    """The waves come from 70°, and those of the peak make 12.5 m/s."""
    row = fit(with_wind(voyage(), speed, direction))
    assert row["wind_hs" if is_wind_sea else "swell_hs"] > 0.9 * row["hs"]


def test_the_wind_bounds_the_sea_that_a_ship_cannot_feel():
    log = ship_voyage(hs=1, tp=12)
    unknown, calm, fresh = fit(log, "yukun"), *(fit(with_wind(log, speed, 70), "yukun") for speed in (2, 8))
    assert calm["hs_high"] < 1.2 < unknown["hs_high"]
    assert calm["hs"] + 0.15 < fresh["hs"]
    assert "waves-too-short" in codes(fresh)


def test_a_log_of_angles_alone_with_a_wandering_heel_has_waves():
    log, random = voyage(faults.BOAT, hs=1, speed=0).drop(columns="heave_up_m"), np.random.default_rng(0)
    heel = 2 * wander(random, Track(log.time_s.values, None, None), 3)
    assert seastate.estimate(log.assign(roll_deg=log.roll_deg + heel), vessel=faults.BOAT).hs.item() == pytest.approx(
        1, rel=0.3
    )


@pytest.mark.parametrize("seed", [0, 4, 5, 6])
def test_one_heading_shows_nothing_of_a_current_across_it(seed):
    trial = sea_trials.make("faults", "cross_current", seed)
    (row,) = sea_trials.run(trial).itertuples()
    # The prior's 0.85 m/s, at 90%, against the speed over ground.
    leeway = np.degrees(1.645 * 0.85 / trial.log.sog_mps.mean())
    assert (row.direction_high - row.direction_low) % 360 / 2 == pytest.approx(leeway, rel=0.1)


def test_a_vessel_file_in_feet_gives_no_wrong_height_at_rest():
    boat = seastate.Vessel(name="boat", length=20, breadth=6, draught=1.8, block_coefficient=0.5, roll_period=6)
    in_feet = boat.model_copy(update={key: getattr(boat, key) / 0.3048 for key in ("length", "breadth", "draught")})
    row = fit(voyage(boat, hs=2.3, tp=11, wave_heading=160, speed=0), in_feet)
    assert "other-vessel" in codes(row) or row["hs_low"] < 2.3 < row["hs_high"]
