"""Tables between their rows: thinned ones against what they lost, and what a vessel file may change in one."""

import math
from dataclasses import replace

import numpy as np
import pytest

import interpolation
import seastate_core as seastate
from interpolation import UNNAMED, thinned
from seastate_core import InputError, Vessel
from seastate_core.vessels.formats.plain import write_plain
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.tables.table import make_table

YUKUN = seastate.load_vessel("yukun")


@pytest.fixture
def yukun():
    return response_of(YUKUN).table


@pytest.fixture
def s175(public_data):
    return response_of(seastate.load_vessel(public_data / "rao-mss/s175/input.re1")).table


def stored(tmp_path, table):
    write_plain(table, tmp_path / "table.csv")
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "degrees", [[5, 40, 90, 130, 185, 240, 290, 330], [0, 90, 180, 270], [*range(0, 360, 12), 3, 7]]
)
def test_any_table_gives_its_own_rows(degrees):
    rng, omega, speeds = np.random.default_rng(0), np.geomspace(0.2, 2, 9), [0, 2, 7]
    values = rng.normal(size=(3, len(degrees), 9, 3)) + 1j * rng.normal(size=(3, len(degrees), 9, 3))
    motions = ("sway", "heave", "roll")
    table = make_table(
        speed=speeds, wave_heading=np.radians(degrees), omega=omega, motions=motions, values=values, place=""
    )
    for speed, rows in zip(speeds, values, strict=True):
        found = Tabulated(UNNAMED, table).at(omega=omega, wave_heading=np.radians(degrees)[:, None], speed=speed)
        np.testing.assert_allclose(np.stack([found[name] for name in motions], axis=-1), rows, atol=3e-3)


def test_between_phases_of_179_and_minus_179_degrees_lies_180():
    values = np.tile(np.exp(1j * np.radians([179, -179]))[:, None], (1, 36, 1, 1))
    headings = np.radians(np.arange(0, 360, 10))
    table = make_table(speed=[0], wave_heading=headings, omega=[1, 2], motions=("heave",), values=values, place="")
    assert Tabulated(UNNAMED, table).at(omega=1.5, wave_heading=1.0, speed=0)["heave"] == pytest.approx(-1, abs=1e-3)


def test_headings_30_degrees_apart_give_the_motions_between_them(yukun):
    errors = interpolation.rms_errors(yukun, thinned(yukun, degrees=30), waves=(0.7, 1.3))
    assert max(most for _, most in errors) < 5


def test_that_holds_for_a_table_with_no_length_whose_origin_is_at_the_stern(yukun):
    k = yukun.omega**2 / 9.81
    aft = replace(yukun, values=yukun.values * np.exp(-52j * np.outer(np.cos(yukun.wave_heading), k))[..., None])
    errors = interpolation.rms_errors(aft, thinned(replace(aft, length=None), degrees=30), waves=(0.7, 1.3))
    assert max(most for _, most in errors) < 5


def test_headings_30_degrees_apart_give_the_height_that_the_whole_table_does(yukun):
    mean, rms, given = interpolation.height_errors(YUKUN, thinned(yukun, degrees=30), 8)
    assert given == 8
    assert abs(mean) <= rms < 3


def test_the_first_and_last_speed_give_the_motions_between_them(s175):
    errors = interpolation.rms_errors(s175, thinned(s175, speeds=[0, -1]), spreading=10, waves=(0.7, 1.3))
    assert max(rms for rms, _ in errors) < 8


@pytest.mark.parametrize(("period", "damping"), [(13.5, 0.03), (8.4, 0.01), (21.3, 0.1)])
def test_a_resonance_between_two_rows_keeps_its_size(period, damping):
    assert abs(interpolation.resonance_error(period, damping)) < 1


def test_a_coarse_table_knows_about_how_far_off_it_is(yukun):
    coarse, omega = Tabulated(UNNAMED, thinned(yukun, degrees=90)), np.array([0.45, 0.6, 0.75, 0.9])
    found, true = (
        each.at(omega=omega, wave_heading=yukun.wave_heading[:, None], speed=0) for each in (coarse, response_of(YUKUN))
    )
    errors = np.max(
        [
            np.linalg.norm(found[m] - true[m], axis=0) / np.linalg.norm(true[m], axis=0)
            for m in ("heave", "roll", "pitch")
        ],
        axis=0,
    )
    assert (abs(np.log(coarse.coarseness(omega, 0) / errors)) < math.log(3)).all()
    assert response_of(YUKUN).coarseness(omega, 0).max() < 0.01


def test_the_fit_widens_its_interval_for_a_coarse_table(yukun, tmp_path):
    log = seastate.simulate_log("yukun", sea="open", hs=3, tp=8, wave_heading=135, duration=1200, rate=2, seed=0)
    coarse, whole = (
        seastate.estimate(log, vessel=each, position=(0, 0, 0))
        for each in (stored(tmp_path, thinned(yukun, degrees=90)), "yukun")
    )
    assert coarse.hs_low.item() < 3 < coarse.hs_high.item()
    assert np.log(coarse.hs_high / coarse.hs_low).item() > 1.5 * np.log(whole.hs_high / whole.hs_low).item()


def test_motions_between_headings_that_cannot_tell_them_are_refused_and_those_on_a_row_are_given(yukun, tmp_path):
    path, sea = stored(tmp_path, thinned(yukun, degrees=90)), {"hs": 3, "tp": 7}
    with pytest.raises(InputError, match="rows are too far apart"):
        seastate.expected_motions(path, wave_heading=135, **sea)
    on_row, whole = (
        seastate.expected_motions(each, wave_heading=90, spreading=math.inf, **sea) for each in (path, "yukun")
    )
    assert on_row["roll"].item() == pytest.approx(whole["roll"].item(), rel=0.01)


def test_a_roll_period_beside_a_table_moves_its_resonance():
    omega = np.linspace(0.3, 0.9, 600)
    for given, expected in ((14, 14), (None, 10.37)):
        vessel = Vessel.parse(dict(YUKUN) | {"roll_period": given}, "ship")
        roll = abs(seastate.response(vessel, omega=omega, wave_heading=90)["roll"]).values / omega**2
        assert math.tau / omega[roll.argmax()] == pytest.approx(expected, rel=0.03)


def test_a_gm_that_the_table_was_not_made_for_is_refused():
    with pytest.raises(InputError, match=r"gm cannot change a table.*roll period of 10\.4 s"):
        seastate.response(Vessel.parse(dict(YUKUN) | {"gm": 0.9}, "ship"), omega=0.5, wave_heading=90)


def test_a_gm_moves_the_roll_of_a_table_that_says_its_own(yukun, tmp_path):
    path = stored(tmp_path, replace(yukun, gm=1.7))
    tender = response_of(Vessel(name="ship", gm=1.7 / 4, response={"file": path}))
    assert tender.hull.roll_period == pytest.approx(2 * response_of(YUKUN).hull.roll_period)


def test_a_file_of_format_version_1_keeps_its_table_beside_any_gm(yukun, tmp_path):
    (tmp_path / "old.toml").write_text(
        f'format_version = 1\ngm = 0.5\n[response]\nfile = "{stored(tmp_path, yukun).name}"'
    )
    old, preset = (seastate.response(each, omega=0.6, wave_heading=90) for each in (tmp_path / "old.toml", "yukun"))
    assert old["roll"].item() == pytest.approx(preset["roll"].item())
