"""Responses from tables, and what acts on any response: the sensor's place, depth and quadratic damping."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy import integrate, interpolate, optimize

import seastate_core as seastate
from seastate_core import InputError, Sea, Vessel
from seastate_core.vessels.formats.plain import write_plain
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.tabulated import Tabulated

YUKUN = seastate.load_vessel("yukun")
SHIP = {"name": "ship", "length": 105, "breadth": 18, "draught": 5.4, "mass": 5878.8e3, "gm": 1.7, "roll_gyradius": 6.3}


def stored(tmp_path, table):
    write_plain(table, tmp_path / "table.csv")
    return tmp_path / "table.csv"


def part_of_yukun(motions=("heave", "roll", "pitch"), frequencies=slice(None)):
    table = response_of(YUKUN).table
    values = table.values[:, :, frequencies][..., [table.motions.index(motion) for motion in motions]]
    return replace(table, omega=table.omega[frequencies], motions=motions, values=values)


@pytest.mark.parametrize(
    ("omega", "heading", "expected"),
    [
        (0.3, 150, {"heave": (0.9830, 0.0), "roll": (0.005578, -97.5), "pitch": (0.007900, -90.0)}),
        (0.5, 120, {"heave": (0.9593, 0.0), "roll": (0.04982, -117.0), "pitch": (0.01269, -90.0)}),
        (0.5, 240, {"heave": (0.9593, 0.0), "roll": (0.04982, 63.0), "pitch": (0.01269, -90.0)}),
        (0.6, 90, {"heave": (1.017, -0.2), "roll": (0.1216, -172.6)}),
        (0.8, 150, {"heave": (0.3331, 14.0), "roll": (0.04344, 109.1), "pitch": (0.03225, -92.5)}),
    ],
)
def test_yukun_is_within_3_percent_and_3_degrees_of_the_reference(omega, heading, expected):
    response = seastate.response("yukun", omega=omega, wave_heading=heading)
    for motion, (amplitude, phase) in expected.items():
        ratio = complex(response[motion]) / (amplitude * np.exp(1j * np.radians(phase)))
        assert abs(ratio) == pytest.approx(1, abs=0.03)
        assert abs(np.angle(ratio, deg=True)) < 3


def test_below_its_first_frequency_a_table_tends_to_the_long_wave_limits():
    found, k = seastate.response("yukun", omega=0.03, wave_heading=120), 0.03**2 / 9.81
    limits = [1, -1j * k * np.sin(np.radians(120)), 1j * k * np.cos(np.radians(120))]
    np.testing.assert_allclose([complex(found[motion]) for motion in ("heave", "roll", "pitch")], limits, rtol=0.05)


def test_beyond_its_last_frequency_a_table_dies_away_smoothly():
    last = response_of(YUKUN).table.omega[-1]
    heave = np.abs(seastate.response("yukun", omega=last * np.array([1, 1.001, 1.2, 2]), wave_heading=90).heave.values)
    assert heave[1] == pytest.approx(heave[0], rel=0.02)
    assert heave[0] > heave[2] > heave[3] > 0


def test_a_table_that_ends_while_the_vessel_still_moves_refuses_shorter_waves(tmp_path):
    path = stored(tmp_path, part_of_yukun(frequencies=response_of(YUKUN).table.omega < 0.76))
    with pytest.raises(InputError, match=r"the table ends at 0\.7"):
        seastate.response(path, omega=0.9, wave_heading=90)
    with pytest.raises(InputError, match="peak periods of 12"):
        seastate.simulate(path, 1, sea="yukun-paper")
    assert xr.open_zarr(seastate.simulate(path, 50, seed=0)).tp.min() > 12


def test_a_table_at_rest_is_carried_under_way_closer_to_strip_theory_than_if_left_alone(public_data):
    vessel = Vessel(name="s175", block_coefficient=0.572, response={"file": public_data / "rao-mss/s175/input.re1"})
    full = response_of(vessel)
    rest = Tabulated(vessel, replace(full.table, speed=full.table.speed[:1], values=full.table.values[:1]))
    waves = {
        "omega": full.table.omega[(full.table.omega > 0.25) & (full.table.omega < 0.9)],
        "wave_heading": full.table.wave_heading[:, None],
    }
    truth, carried, alone = full.at(**waves, speed=5.144), rest.at(**waves, speed=5.144), rest.at(**waves, speed=0)
    for motion in ("heave", "roll", "pitch"):
        error, otherwise = (np.linalg.norm(each[motion] - truth[motion]) for each in (carried, alone))
        assert error < min(0.2 * np.linalg.norm(truth[motion]), 0.75 * otherwise)


@pytest.mark.parametrize(
    ("path", "changes", "message"),
    [
        ("rao-mss/s175/input.re1", {"speed": 12}, "speeds from 0 to 10.3"),
        ("rao-mss/tanker/tanker.4", {"speed": 3}, "at rest.*`breadth` and `draught`"),
        ("rao-mss/tanker/tanker.4", {"depth": 30}, "for deep water, not 30 m"),
        ("rao-capytaine/yukun_capytaine.nc", {}, "no viscous roll damping"),
    ],
)
def test_what_a_table_does_not_cover_is_refused(public_data, path, changes, message):
    with pytest.raises(InputError, match=message):
        seastate.simulate_log(public_data / path, hs=2, tp=10, **changes)


def test_every_public_table_simulates_by_its_path(public_data):
    paths = [*public_data.glob("rao-mss/*/*.4"), *public_data.glob("rao-mss/*/*.re1")]
    damped = seastate.load_vessel(public_data / "rao-capytaine/yukun_capytaine.nc", roll_damping=0.1)
    assert len(paths) == 5
    for vessel in [*paths, damped]:
        dataset = xr.open_zarr(seastate.simulate(vessel, 24, seed=0))
        assert 0.2 < (4 * dataset.heave.std("time") / dataset.hs).mean() < 1.1


def test_a_vessel_file_declares_a_tables_conventions(public_data, tmp_path):
    declared = (
        'frequency_unit = "rad/s"\nheading_unit = "rad"\nheading_zero = "following"\nheading_90 = "from starboard"\n'
        'rotation_unit = "deg/m"\nphase_convention = "lead"\naxes = "forward-port-up"'
    )
    (tmp_path / "v.toml").write_text(f"[response]\nfile = '{public_data / 'rao-4subsea'}'\n{declared}")
    omega = response_of(seastate.load_vessel(tmp_path / "v.toml")).table.omega
    roll = seastate.response(tmp_path / "v.toml", omega=omega, wave_heading=90)["roll"]
    assert np.degrees(float(np.abs(roll).max())) == pytest.approx(0.474, abs=1e-3)


def test_a_table_of_heave_alone_simulates_and_trains(tmp_path):
    path = stored(tmp_path, part_of_yukun(motions=("heave",)))
    dataset = seastate.simulate(path, 400, sea="yukun-paper", seed=0)
    assert "roll" not in xr.open_zarr(dataset)
    assert seastate.evaluate(seastate.train(dataset, targets=["hs"], epochs=40, seed=0)).metrics["hs"]["nse"] > 0.7
    with pytest.raises(InputError, match="has no roll"):
        seastate.train(dataset, motions=["roll"])


def test_all_six_motions_have_the_variance_of_their_responses():
    sea, six = (
        Sea(name="one", hs=4, tp=10, wave_heading=130, amplitudes="fixed"),
        ("surge", "sway", "heave", "roll", "pitch", "yaw"),
    )
    dataset, omega = xr.open_zarr(seastate.simulate("yukun", 8, sea=sea, motions=six, seed=0)), np.linspace(0.3, 2, 800)
    density = 5 * (0.2 * np.pi) ** 4 * omega**-5 * np.exp(-1.25 * (0.2 * np.pi / omega) ** 4)
    expected = (np.abs(seastate.response("yukun", omega=omega, wave_heading=130)) ** 2 * density).integrate("omega")
    for motion in six:
        assert float(dataset[motion].var()) == pytest.approx(float(expected[motion]), rel=0.01)


@pytest.mark.parametrize(
    ("vessel", "omega", "heading", "speed", "expected"),
    [
        ("usv", 1.2, 130, 2, 2.52737),
        ("usv", 2, 60, 0, 2.77136),
        ("yukun", 0.6, 120, 0, 0.385069),
        ("yukun", 0.5, 150, 6, 0.193683),
    ],
)
def test_the_published_roll_model_gives_its_reference_values(vessel, omega, heading, speed, expected):
    published = Vessel.parse(
        {**dict(seastate.load_vessel(vessel)), "response": {}, "roll_model": "jensen-2004"}, vessel
    )
    roll = seastate.response(published, omega=omega, wave_heading=[heading, -heading], speed=speed)["roll"].values
    assert np.abs(roll) == pytest.approx(expected, rel=2e-5)
    assert roll[0] == pytest.approx(-roll[1], rel=1e-5)


def test_a_sensor_off_the_centre_reads_the_surface_where_it_is():
    buoy = Vessel(name="raft", response={"model": "surface"}, sensor={"position": (3, -2, 0)})
    k, heading = 0.3**2 / 9.81, np.radians(140)
    there = np.exp(-1j * k * (3 * np.cos(heading) - 2 * np.sin(heading)))
    assert complex(seastate.response(buoy, omega=0.3, wave_heading=140).heave) == pytest.approx(there, abs=1e-3)


def test_a_turned_sensor_on_a_round_buoy_sees_the_waves_turned_the_other_way():
    turned = Vessel(name="buoy", response={"model": "surface"}, sensor={"rotation": 30})
    found, expected = (
        seastate.response(turned, omega=1, wave_heading=100),
        seastate.response("buoy", omega=1, wave_heading=70),
    )
    np.testing.assert_allclose(found.to_array(), expected.to_array(), rtol=1e-5)


@pytest.mark.parametrize("depth", [0.5, 10, 80])
def test_slopes_in_finite_depth_follow_the_dispersion_relation(depth):
    omega = np.geomspace(0.02, 8, 60)
    k = [optimize.brentq(lambda k, w=w: 9.81 * k * np.tanh(k * depth) - w * w, 1e-9, 100) for w in omega]
    np.testing.assert_allclose(
        np.abs(seastate.response("buoy", omega=omega, wave_heading=0, depth=depth).pitch), k, rtol=1e-5
    )


def test_quadratic_damping_gives_the_roll_of_the_nonlinear_equation():
    wave = {"hs": 6, "tp": 10, "wave_heading": 90, "duration": 5400, "rate": 4, "seed": 2, "sensor": {}}
    linear = seastate.simulate_log(Vessel(**SHIP, roll_damping=0.03), **wave)
    damped = seastate.simulate_log(Vessel(**SHIP, roll_damping=0.03, quadratic_roll_damping=0.6), **wave)
    natural, roll = (
        2 * np.pi / 10.39466,
        interpolate.make_interp_spline(linear.time_s, np.radians(linear.roll_deg), k=5),
    )

    def rates(t, state):
        moment = roll(t, 2) + 0.06 * natural * roll(t, 1) + natural**2 * roll(t)
        return state[1], moment - (0.06 * natural + 0.6 * abs(state[1])) * state[1] - natural**2 * state[0]

    solved = integrate.solve_ivp(rates, (0, 5390), (0, 0), t_eval=np.arange(100, 5390), rtol=1e-5).y[0]
    assert np.radians(damped.roll_deg.std()) == pytest.approx(solved.std(), rel=0.05)
    assert damped.roll_deg.std() < 0.7 * linear.roll_deg.std()


def test_open_seas_perturb_main_dimensions_much_and_a_table_little():
    sea = Sea(name="short", hs=2, tp=7, wave_heading=150, amplitudes="fixed")

    def scatter(vessel, perturb):
        dataset = xr.open_zarr(seastate.simulate(vessel, 200, sea=sea.replace(perturb_response=perturb), seed=0))
        return float(np.log(dataset.heave.std("time")).std())

    assert scatter("yukun", False) < 0.005 < scatter("yukun", True) < 0.05 < 0.1 < scatter(Vessel(**SHIP), True)


def test_a_barge_is_refused_by_the_closed_form_and_one_just_narrow_enough_stays_bounded():
    barge = {"name": "barge", "length": 20, "breadth": 7, "block_coefficient": 0.9, "gm": 5}
    barge["response"] = {"model": "closed-form"}
    with pytest.raises(InputError, match="solved"):
        seastate.simulate(Vessel(**barge, draught=0.5), 1)
    dataset = xr.open_zarr(seastate.simulate(Vessel(**barge, draught=0.71), 400, seed=0))
    assert (4 * dataset.heave.std("time") / dataset.hs).max() < 3


def test_a_deep_water_table_serves_at_ocean_depths():
    at_depth, deep = (seastate.response("yukun", omega=0.5, wave_heading=120, depth=depth) for depth in (3000, None))
    xr.testing.assert_allclose(at_depth, deep)
