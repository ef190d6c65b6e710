import numpy as np
import pandas as pd
import pytest

import seastate_core as seastate
from rows import as_rows


def voyage(**changes):
    values = {"sea": "open", "hs": 2, "tp": 8, "wave_heading": 140, "speed": 1.5, "duration": 1200, "seed": 0}
    return seastate.simulate_log("usv", heading=30, **(values | changes))


def estimate(log, model, **options):
    return as_rows(seastate.estimate(log, model=model, **options))


def codes(row):
    return {flag.split(":")[0] for flag in row["flags"]}


@pytest.mark.parametrize("rate", [1, 3.7, 20])
@pytest.mark.parametrize("wave_heading", [140, 290])
def test_a_log_at_any_rate_gives_its_sea(open_model, rate, wave_heading):
    log = voyage(rate=rate, wave_heading=wave_heading)
    (row,) = estimate(log, open_model)
    assert row["hs"] == pytest.approx(4 * log.heave_up_m.std(), rel=0.08)
    assert row["hs_low"] < row["hs"] < row["hs_high"]
    assert row["t1"] == pytest.approx(log.attrs["t1"], rel=0.1)
    assert row["wave_heading"] == pytest.approx(wave_heading, abs=15)
    assert row["direction"] == pytest.approx((30 - wave_heading + 180) % 360, abs=15)
    assert not row["flags"]


@pytest.mark.parametrize("wave_heading", [140, 220])
def test_a_half_circle_model_tells_port_from_starboard(paper_model, wave_heading):
    (row,) = estimate(voyage(sea="usv-paper", wave_heading=wave_heading, duration=2400), paper_model, window="all")
    assert (row["hs"], row["t1"], row["wave_heading"]) == pytest.approx((2, 8 / 1.29572, wave_heading), rel=0.05)
    assert (row["hs_low"], row["tp"]) == (None, None)


@pytest.mark.parametrize("arch", ["mlp", "rescnn"])
def test_the_papers_networks_take_a_log_at_another_rate(usv_series, usv_features, arch):
    dataset, epochs = (usv_features, 20) if arch == "mlp" else (usv_series, 12)
    model = seastate.train(dataset, arch=arch, motions=["heave"], targets=["hs"], epochs=epochs, seed=0)
    log = voyage(sea="usv-paper", hs=1.8, rate=7)
    assert estimate(log, model)[0]["hs"] == pytest.approx(1.8, rel=0.1)
    assert codes(estimate(log[: 7 * 301], model)[0]) == {"too-short"}


def test_a_long_crested_model_withholds_on_a_short_crested_sea(paper_model):
    (row,) = estimate(voyage(), paper_model)
    assert (row["hs"], codes(row)) == (None, {"unfamiliar"})


def test_what_depends_on_an_unsaid_speed_or_sign_is_withheld(open_model):
    log = voyage(wave_heading=180, tp=5, hs=1)
    (row,) = estimate(log.drop(columns="speed_mps"), open_model)
    assert (row["t1"], "speed-unknown" in codes(row)) == (None, True)
    unsigned = log.rename(columns={"heave_up_m": "heave_m"})
    (row,) = estimate(unsigned, open_model)
    assert (row["direction"], "heave-sign-unknown" in codes(row)) == (None, True)
    assert estimate(unsigned.assign(heave_m=-unsigned.heave_m), open_model, heave="down") == estimate(log, open_model)


def noise(log):
    return np.random.default_rng(0).normal(0, 0.01, len(log))


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda log: log.assign(speed_mps=6.0), "speed-out-of-range"),
        (lambda log: log.assign(speed_mps=np.linspace(0, 2, len(log))), "speed-changes"),
        (lambda log: log.assign(heading_deg=np.linspace(0, 120, len(log))), "turning"),
        (lambda log: log.assign(heave_up_m=log.heave_up_m.mask(log.time_s > 200, 0.3)), "stuck"),
        (lambda log: log.assign(heave_up_m=0.0), "no-waves"),
        (lambda log: log.drop(columns="roll_deg"), "motion-missing"),
        (lambda log: log.assign(heave_up_m=noise(log)), "no-waves"),
        (lambda log: log.assign(heave_up_m=100 * log.heave_up_m), "implausible"),
        (lambda log: log.assign(roll_deg=np.radians(log.roll_deg), pitch_deg=np.radians(log.pitch_deg)), "unfamiliar"),
    ],
)
def test_a_window_that_cannot_support_a_number_gives_none(open_model, spoil, code):
    (row,) = estimate(spoil(voyage()), open_model)
    assert row["hs"] is None
    assert code in codes(row)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda log: log.drop(index=np.random.default_rng(0).choice(len(log), 300, replace=False)),
        lambda log: log.assign(time_s=log.time_s + noise(log)),
        lambda log: log.assign(heave_up_m=log.heave_up_m.mask(log.index % 1000 == 7, -9999)),
        lambda log: log.assign(heave_up_m=log.heave_up_m.mask((log.time_s - 500).abs() < 3)),
        lambda log: log.assign(heave_up_m=log.heave_up_m + 40 + log.time_s / 1000, roll_deg=log.roll_deg + 3),
        lambda log: log.assign(heading_deg=(100 * noise(log)) % 360),
    ],
)
def test_small_faults_do_not_move_the_estimate(open_model, spoil):
    (clean,), (spoilt,) = estimate(voyage(), open_model), estimate(spoil(voyage()), open_model)
    for name in ("hs", "t1", "wave_heading"):
        assert spoilt[name] == pytest.approx(clean[name], rel=0.02)


@pytest.mark.parametrize(("minutes", "ends"), [(5, [300]), (24, [1200]), (25, [1200, 1500]), (40, [1200, 2400])])
def test_a_leftover_of_five_minutes_is_a_window(buoy_model, minutes, ends):
    rows = estimate(voyage(duration=60 * minutes), buoy_model)
    assert [row["end"] for row in rows] == ends
    assert all(row["hs"] for row in rows)


def test_a_log_under_five_minutes_is_refused(buoy_model):
    with pytest.raises(seastate.InputError, match="five minutes"):
        estimate(voyage(duration=200), buoy_model)


def test_a_frame_indexed_by_date_keeps_its_dates(buoy_model):
    log = voyage()
    dated = log.set_index(pd.Timestamp("2024-05-31") + pd.to_timedelta(log.pop("time_s").rename(None), "s"))
    assert estimate(dated, buoy_model)[0]["end"] == "2024-05-31T00:20:00"


@pytest.fixture(scope="module")
def ship_model(folder):
    dataset = seastate.simulate("yukun", 4000, series=False, seed=0, output=folder / "yukun.zarr")
    return seastate.train(dataset, epochs=40, seed=0, output=folder / "yukun.model")


def ship_log(**changes):
    return seastate.simulate_log("yukun", **({"hs": 3, "tp": 9, "rate": 2, "seed": 0} | changes))


@pytest.mark.parametrize("wave_heading", [40, 130, 250])
def test_a_ships_half_circle_model_gives_the_heading_from_either_side(ship_model, wave_heading):
    (row,) = estimate(ship_log(wave_heading=wave_heading), ship_model)
    assert (row["hs"], row["tp"]) == pytest.approx((3, 9), rel=0.1)
    assert row["wave_heading"] == pytest.approx(wave_heading, abs=8)


def test_a_model_withholds_on_windows_shorter_than_its_training(ship_model):
    whole, leftover = estimate(ship_log(duration="70min"), ship_model)
    assert (whole["end"], whole["hs"]) == (3600, pytest.approx(3, rel=0.1))
    assert (leftover["hs"], codes(leftover)) == (None, {"too-short"})


def test_a_model_that_never_saw_noise_is_not_misled_by_it(ship_model):
    log = ship_log(wave_heading=130)
    (clean,) = estimate(log, ship_model)
    for level in (1, 3, 10):
        (row,) = estimate(log.assign(heave_up_m=log.heave_up_m + level * noise(log)), ship_model)
        assert row["hs"] is None or row["hs"] == pytest.approx(clean["hs"], rel=0.05)
    assert codes(row) == {"unfamiliar"}


def test_intervals_from_logs_cover_the_truth(open_model):
    logs = [voyage(seed=seed, rate=2, tp=5 + seed % 9, wave_heading=seed * 37 % 360) for seed in range(60)]
    result = seastate.estimate(logs, model=open_model)
    for name in ("hs", "t1"):
        truth = np.array([log.attrs[name] for log in logs])
        assert ((result[f"{name}_low"] < truth) & (truth < result[f"{name}_high"])).mean() > 0.8


@pytest.mark.parametrize("column", ["cog_deg", "yaw_deg"])
def test_a_course_or_a_yaw_stands_in_for_the_heading(open_model, column):
    log = voyage().drop(columns="heading_deg")
    (row,) = estimate(log.assign(**{column: 30.0}), open_model)
    assert (row["direction"], codes(row)) == (estimate(voyage(), open_model)[0]["direction"], {"assumed"})
    assert codes(estimate(log, open_model)[0]) == {"heading-unknown", "assumed"}


def test_a_turn_splits_the_window(open_model):
    log = voyage()
    rows = estimate(log.assign(heading_deg=180.0 * (log.time_s > 600)), open_model)
    assert [(row["hs"], codes(row)) for row in rows] == [(pytest.approx(2, rel=0.2), {"turning"})] * 2


def test_a_ros_log_needs_only_its_option(open_model):
    log = voyage()
    assert estimate(log.assign(pitch_deg=-log.pitch_deg), open_model, pitch="bow-down") == estimate(log, open_model)


def test_a_window_says_how_far_its_data_reach(buoy_model):
    log = voyage(duration=2400)
    first, _ = estimate(log[(log.time_s < 400) | (log.time_s >= 1200)], buoy_model)
    assert first["end"] == pytest.approx(400, abs=0.2)


def test_a_reversed_pitch_is_noticed_under_way(open_model):
    log = voyage()
    (row,) = estimate(log.assign(pitch_deg=-log.pitch_deg), open_model)
    assert (row["t1"], row["direction"], codes(row)) == (None, None, {"sign-contradicted"})


def test_a_sensor_far_from_where_a_ships_model_has_it_is_noticed():
    particulars = {"length": 100, "breadth": 17, "draught": 5.5, "block_coefficient": 0.6, "roll_period": 11}
    ship, sea = seastate.Vessel(name="ship", **particulars), {"hs": 3, "tp": 10, "wave_heading": 150, "seed": 0}
    model = seastate.train(seastate.simulate(ship, 3000, series=False, seed=0), epochs=8, seed=0)
    forward = seastate.Vessel(name="ship", sensor={"position": (35, 0, 0)}, **particulars)
    rows = [estimate(seastate.simulate_log(each, **sea), model)[0] for each in (ship, forward)]
    assert [row["hs"] for row in rows] == [pytest.approx(3, rel=0.3), None]
    assert codes(rows[1]) & {"sensor-position-unknown", "unfamiliar"}
