import numpy as np
import pandas as pd
import pytest
from fit_samples import SHIP, codes, fit, orbits, ship_voyage, tilting, voyage
from scipy import signal

import estimation as benchmark
import estimation_cases as cases
import seastate_core as seastate
from rows import as_rows
from seastate_core.estimation.fit.bands import TILT, measure
from seastate_core.waves.components import wrap_degrees


def test_the_bands_hold_scipys_cross_spectra():
    log = voyage()
    bands = measure({"heave": log.heave_up_m.values, "roll": log.roll_deg.values}, TILT, 4, 0)
    hertz, cross = signal.csd(log.roll_deg.values, log.heave_up_m.values, 4, ("tukey", 0.1), len(log))
    inside = (2 * np.pi * hertz > bands.edges[0]) & (2 * np.pi * hertz < bands.edges[-1])
    total = np.diff(bands.edges) @ (bands.terms[:, 3] + 1j * bands.terms[:, 6])
    assert total == pytest.approx(cross[inside].sum() * hertz[1], rel=0.01)


@pytest.mark.parametrize(
    ("vessel", "speed", "wave_heading"),
    [("usv", 0, 300), ("usv", 1.2, 140), ("usv", 2, 10), ("yukun", 0, 220), ("yukun", 6, 150), ("yukun", 6, 30)],
)
def test_a_log_gives_its_sea_at_any_speed_and_heading(vessel, speed, wave_heading):
    log = voyage(vessel, tp=7 if vessel == "usv" else 11, speed=speed, wave_heading=wave_heading, duration=3600)
    row = fit(log, vessel, window="all")
    for name, tolerance in {"hs": 0.08, "tp": 0.03, "t1": 0.04, "tz": 0.05, "spread": 0.15}.items():
        assert row[name] == pytest.approx(log.attrs[name], rel=tolerance)
        assert row[f"{name}_low"] < row[name] < row[f"{name}_high"]
    assert abs(wrap_degrees(row["wave_heading"] - wave_heading)) < 4
    assert abs(wrap_degrees(row["direction"] - (30 - wave_heading + 180))) < 4
    assert codes(row) == ({"speed-outside-theory"} if speed == 2 else set())


def test_a_long_crested_sea_gives_its_height_and_heading():
    log = voyage(sea="usv-paper", wave_heading=132, duration=2400)
    row = fit(log, window="all")
    assert (row["hs"], row["wave_heading"]) == (pytest.approx(2, rel=0.05), pytest.approx(132, abs=2))
    assert row["spread"] < 8


@pytest.mark.parametrize("name", ["usv", "yukun"])
def test_intervals_cover_the_truth_without_being_wide(name):
    scores = benchmark.score(cases.known_response(name), 40, seed=5)
    assert (scores["hs"][0], scores["hs"][1] < 6.5) == (40, True)
    assert scores["t1"][1] < 3
    assert scores["wave_heading"][1] < 2
    assert 0.82 < np.mean([cover for _, _, cover in scores.values()]) < 0.98


def test_main_dimensions_stand_for_a_solved_hull():
    given, error, cover = benchmark.score(cases.main_dimensions("yukun", None), 24, seed=5)["hs"]
    assert (given, error < 12, cover >= 0.8) == (24, True, True)


def test_a_ship_simulated_by_the_closed_form_is_fitted_by_it():
    vessel = seastate.Vessel(name="box", response={"model": "closed-form"}, sensor={"position": (0, 0, 0)}, **SHIP)
    assert fit(ship_voyage(vessel, tp=8.5, duration=3600), vessel, window="all")["hs"] == pytest.approx(3, rel=0.1)


def test_a_buoys_orbits_give_swell_and_wind_sea_apart():
    row = fit(orbits([(1.5, 13, 270), (1.0, 4, 20)]).drop(columns=["n", "e"]), "buoy")
    assert (row["swell_hs"], row["swell_tp"], row["wind_hs"], row["wind_tp"]) == pytest.approx(
        (1.5, 13, 1, 4), rel=0.15
    )
    assert (row["swell_direction"], row["wind_direction"]) == pytest.approx((270, 20), abs=6)
    assert row["wave_heading"] is None


def test_a_spinning_buoys_tilt_gives_the_compass_direction():
    surface = orbits([(2, 8, 350)])
    row = fit(tilting(surface, surface.time_s / 40), "buoy")
    assert (row["direction"], row["wave_heading"]) == (pytest.approx(350, abs=4), None)


def test_heave_gives_the_height_whatever_else_turns_a_small_hull():
    log, random = tilting(orbits([(2, 8, 100)]), 0.5), np.random.default_rng(1)
    for name in ("roll_rad", "pitch_rad"):
        wind = signal.lfilter([1], [1, -0.9], random.standard_normal(len(log)))
        log[name] = signal.lfilter([1.3], [1, -0.3], log[name]) + 0.7 * log[name].std() * wind / wind.std()
    row = fit(log, speed=0)
    assert row["hs"] == pytest.approx(4 * log.heave_up_m.std(), rel=0.02)
    assert row["direction"] == pytest.approx(100, abs=8)


def test_drift_and_noise_are_not_waves():
    log, random = voyage(), np.random.default_rng(0)
    drift = 0.02 * random.standard_normal(len(log)).cumsum() + 0.05 * random.standard_normal(len(log))
    assert fit(log.assign(heave_up_m=log.heave_up_m + drift))["hs"] == pytest.approx(fit(log)["hs"], rel=0.03)
    for heave in (drift, drift.cumsum() / 3000, random.normal(0, 0.05, len(log))):
        row = fit(log[["time_s"]].assign(heave_up_m=heave), "buoy")
        assert (row["hs"], "no-waves" in codes(row)) == (None, True)


@pytest.mark.parametrize("dropped", [["roll_deg", "pitch_deg"], ["heave_up_m"], ["roll_deg"], ["pitch_deg"]])
def test_fewer_motions_give_the_height_but_no_direction(dropped):
    row = fit(voyage().drop(columns=dropped))
    assert row["hs"] == pytest.approx(2, rel=0.12)
    assert (row["wave_heading"], row["spread"], "direction-ambiguous" in codes(row)) == (None, None, True)


def test_short_waves_widen_a_ships_interval():
    long, short = (fit(ship_voyage(tp=tp, wave_heading=180), "yukun") for tp in (14, 7))
    assert long["extrapolated"] < 0.05 < 0.1 < short["extrapolated"]
    assert short["hs_high"] / short["hs_low"] > long["hs_high"] / long["hs_low"]
    assert (codes(long), codes(short)) == (set(), {"waves-too-short"})
    assert short["hs_low"] < 3 < short["hs_high"]


def test_opposing_seas_have_no_mean_direction():
    row = fit(orbits([(1.4, 8, 90), (1.4, 8, 270)]).drop(columns=["n", "e"]), "buoy")
    assert (row["direction"], "direction-ambiguous" in codes(row)) == (None, True)
    assert row["hs"] == pytest.approx(2, rel=0.12)


def test_a_turn_splits_the_window_into_its_legs():
    legs = [
        ship_voyage(duration=600, heading=heading, wave_heading=heading + 130, seed=heading) for heading in (10, 100)
    ]
    log = pd.concat(legs, ignore_index=True).assign(time_s=np.arange(4800) / 4)
    rows = as_rows(seastate.estimate(log, vessel="yukun"))
    assert [row[end] for row in rows for end in ("start", "end")] == pytest.approx([0, 600, 600, 1200], abs=21)
    assert [row["direction"] for row in rows] == pytest.approx([50, 50], abs=8)


def test_the_motions_of_another_vessel_are_not_taken_for_a_sea():
    row = fit(voyage(tp=3.5, hs=1, speed=0), "yukun")
    assert row["hs"] is None
    assert codes(row) & {"poor-fit", "waves-too-short", "no-waves", "implausible"}


@pytest.mark.parametrize("factor", [np.pi / 180, 30])
def test_angles_or_heave_in_the_wrong_unit_give_no_number(factor):
    log = voyage(hs=0.2)
    row = fit(log.assign(roll_deg=factor * log.roll_deg, pitch_deg=factor * log.pitch_deg))
    assert (row["hs"], "implausible" in codes(row)) == (None, True)


def test_dead_angles_cost_a_small_hull_only_its_directions():
    log, random = voyage(speed=0), np.random.default_rng(0)
    row = fit(log.assign(roll_deg=random.normal(0, 2, len(log)), pitch_deg=random.normal(0, 2, len(log))))
    assert (row["hs"], row["direction"]) == (pytest.approx(4 * log.heave_up_m.std(), rel=0.02), None)


def test_a_speed_far_beyond_the_theory_gives_no_number():
    row = fit(ship_voyage().assign(speed_mps=22 + np.sin(np.arange(4800)) / 10), "yukun")
    assert (row["hs"], "speed-outside-theory" in codes(row)) == (None, True)


def test_a_model_in_a_basin_has_its_own_short_waves():
    log = voyage("buoy", hs=0.08, tp=1.3, speed=0, rate=20, duration=300)
    assert (fit(log, "buoy")["hs"], fit(log, "buoy")["t1"]) == pytest.approx((0.08, log.attrs["t1"]), rel=0.08)


@pytest.mark.parametrize("seed", range(3))
def test_a_simulated_log_of_short_following_seas_is_explained(seed):
    ship = seastate.Vessel(name="a", length=70, breadth=16, draught=5, block_coefficient=0.65, roll_period=10)
    log = seastate.simulate_log(ship, hs=2, tp=7, wave_heading=10, speed=6.3, duration=1200, rate=2, seed=seed)
    (row,) = as_rows(seastate.estimate(log, vessel=ship, position=(0, 0, 0)))
    assert "poor-fit" not in codes(row)
    assert row["hs"] == pytest.approx(2, rel=0.2)


def test_a_guessed_speed_is_not_said_to_be_outside_the_theory():
    log = seastate.simulate_log("usv", sea="open", hs=1, tp=5, speed=2.5, duration=1200, rate=4, seed=0)
    (known,), (guessed,) = (as_rows(seastate.estimate(each, vessel="usv")) for each in (log, log.iloc[:, :-1]))
    assert "speed-outside-theory" in codes(known)
    assert "speed-outside-theory" not in codes(guessed)


def test_a_motion_slower_than_any_swell_gives_no_height():
    (row,) = as_rows(seastate.estimate(seastate.simulate_log("buoy", hs=1, tp=28, seed=0), vessel="buoy", window="all"))
    assert (row["hs"], "no-waves" in codes(row)) == (None, True)
