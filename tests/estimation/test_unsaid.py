"""What a log leaves unsaid is never silently assumed."""

import re

import pytest
from fit_samples import SHIP, codes, fit, ship_voyage, voyage

import seastate_core as seastate
from seastate_core.datasets.source import Source


def unsigned(log, sign=1):
    return log.assign(heave_m=sign * log.heave_up_m).drop(columns="heave_up_m")


def said(row):
    return " ".join(row["flags"])


@pytest.mark.parametrize(("sign", "word"), [(1, "up"), (-1, "down")])
def test_under_way_the_motions_show_the_sign_of_heave(sign, word):
    row, known = fit(unsigned(voyage(), sign)), fit(voyage())
    assert (row["hs"], row["t1"], row["direction"]) == pytest.approx(
        (known["hs"], known["t1"], known["direction"]), rel=0.01
    )
    assert f"heave is positive {word}" in said(row)


def test_at_rest_an_unsaid_sign_withholds_only_the_directions():
    log = voyage(speed=0)
    row, known = fit(unsigned(log, -1)), fit(log)
    assert (row["hs"], row["t1"], row["spread"]) == pytest.approx((known["hs"], known["t1"], known["spread"]), rel=0.01)
    assert (row["wave_heading"], row["direction"], row["wind_direction"]) == (None, None, None)
    assert "`heave" in said(row)
    assert fit(unsigned(log, -1), heave="down") == known


@pytest.mark.parametrize("column", ["heave_up_m", "pitch_deg"])
def test_a_declared_sign_that_the_motions_contradict_withholds_all(column):
    log = voyage()
    row = fit(log.assign(**{column: -log[column]}))
    assert (row["hs"], row["direction"], codes(row)) == (None, None, {"sign-contradicted"})


def test_an_unsaid_speed_withholds_what_the_motions_cannot_settle_but_not_a_small_hulls_height():
    log = voyage(wave_heading=170, tp=6).drop(columns="speed_mps")
    row = fit(log[["time_s", "heave_up_m"]])
    assert (row["hs"], row["t1"], row["swell_hs"]) == (pytest.approx(2, rel=0.1), None, None)
    assert "`speed" in said(row)
    # The angles show how long the waves are, and so how fast they are met.
    for row in (fit(log), fit(log, speed=1.2)):
        assert row["t1"] == pytest.approx(log.attrs["t1"], rel=0.05)


def ship(position=None):
    return seastate.load_vessel("yukun").model_copy(
        update={"sensor": type(seastate.load_vessel("yukun").sensor)(position=position)}
    )


@pytest.mark.parametrize("x", [30.0, -30.0])
def test_a_sensor_far_from_midships_is_found(x):
    log = ship_voyage(ship((x, 0.0, 0.0)), wave_heading=160)
    row = fit(log, ship())
    assert (row["hs"], "[sensor] position" in said(row)) == (pytest.approx(3, rel=0.15), True)
    distance, way = re.search(r"about (\d+) m (\w+)", said(row)).groups()
    assert (int(distance), way) == (pytest.approx(30, abs=4), "forward" if x > 0 else "aft")
    assert fit(log, ship(), position=f"{x},0,0")["hs"] == pytest.approx(3, rel=0.15)


def test_main_dimensions_and_a_midships_log_are_enough():
    row, told = fit(ship_voyage(), seastate.Vessel(name="ship", **SHIP)), fit(ship_voyage(), "yukun")
    assert (row["hs"], "[sensor] position" in said(row)) == (pytest.approx(told["hs"], rel=0.08), True)


def test_heave_alone_cannot_show_where_a_ships_sensor_is():
    row = fit(ship_voyage().drop(columns=["roll_deg", "pitch_deg"]), ship())
    assert (row["hs"], "sensor-position-unknown" in codes(row)) == (None, True)


def boat(**sensor):
    return seastate.Vessel(
        name="boat", length=14.0, breadth=4.0, draught=1.0, block_coefficient=0.5, gm=1.0, sensor=sensor
    )


def test_a_boats_sensor_is_found_or_turned_back():
    amidships = fit(voyage(boat(), tp=5, hs=1), boat(position=(0, 0, 0)))
    assert fit(voyage(boat(position=(5, 0, 0)), tp=5, hs=1), boat())["hs"] == pytest.approx(amidships["hs"], rel=0.06)
    assert fit(voyage(boat(rotation=90), tp=5, hs=1), boat(rotation=90))["wave_heading"] == pytest.approx(140, abs=5)


@pytest.mark.parametrize(("vessel", "speed"), [("usv", 0), ("usv", 1.2), (boat(position=(0, 0, 0)), 0)])
def test_shallow_water_is_flagged_and_does_not_bias_the_height(vessel, speed):
    log = voyage(vessel, depth=10, hs=1, tp=10, speed=speed)
    told, untold = fit(log, vessel, depth=10), fit(log, vessel)
    assert (codes(told), codes(untold)) == (set(), {"shallow"})
    assert told["hs"] == pytest.approx(1, rel=0.1)
    assert (untold["hs"], untold["t1"]) == pytest.approx((told["hs"], told["t1"]), rel=0.03)


def test_a_table_made_at_rest_takes_no_speed(tmp_path):
    table = seastate.load_vessel("yukun").response.file.path.read_text().splitlines()
    (tmp_path / "ship.csv").write_text("\n".join(line for line in table if "breadth" not in line))
    log, bare = ship_voyage(), {"vessel": tmp_path / "ship.csv", "position": (0, 0, 0)}
    assert fit(log.assign(speed_mps=0.1), **bare)["hs"] == pytest.approx(3, rel=0.15)
    assert codes(fit(log.assign(speed_mps=4.0), **bare)) == {"speed-out-of-range"}
    assert codes(fit(log.drop(columns="speed_mps"), **bare)) == {"speed-unknown"}


def test_a_vessel_file_may_hold_the_logs_signs_and_columns(tmp_path):
    path = seastate.new_vessel(tmp_path / "boat.toml")
    plain, log = seastate.load_vessel(path), voyage(path)
    path.write_text(path.read_text().replace("[log]", '[log]\nheave = "down"\ncolumns = {roll = "Phi [deg]"}'))
    assert fit(unsigned(log, -1).rename(columns={"roll_deg": "Phi"}), path) == fit(log, plain)
    assert fit(unsigned(log).rename(columns={"roll_deg": "Phi"}), path, heave="up") == fit(log, plain)
    before, after = (
        Source(vessel=each, sea=seastate.load_sea("open", plain), seed=0, motions=())
        for each in (plain, seastate.load_vessel(path))
    )
    assert before.same_records(after)


@pytest.mark.parametrize(("seed", "sea"), [(8, (0.77, 10.49, 94.6, 1.55)), (35, (1.605, 9.345, 152.7, 0.727))])
def test_a_sea_unlike_the_textbook_does_not_pass_for_a_reversed_sign(seed, sea):
    values = dict(zip(("hs", "t1", "wave_heading", "speed"), sea, strict=True))
    log = seastate.simulate_log("usv", sea="usv-paper", seed=seed, rate=4, **values)
    assert fit(log, window="all")["wave_heading"] == pytest.approx(values["wave_heading"], abs=10)
    unsigned = fit(log.rename(columns={"heave_up_m": "heave_m"}), window="all")
    assert unsigned["wave_heading"] in (None, pytest.approx(values["wave_heading"], abs=10))


def test_a_table_at_rest_with_no_dimensions_takes_a_log_that_is_unlike_it(public_data):
    table = public_data / "rao-mss" / "fpso" / "fpso.4"
    log = ship_voyage(table, tp=12)
    assert fit(log.assign(roll_deg=log.roll_deg / 2), table, position=(0, 0, 0))["hs"] == pytest.approx(3, rel=0.2)
