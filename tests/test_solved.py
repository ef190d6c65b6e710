"""The response from main dimensions, against exact results and other solvers. tests/bem compares it with Capytaine."""

import math
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy import integrate, optimize, special

import hulls
import seastate_core as seastate
from seastate_core import InputError, Vessel
from seastate_core.vessels.hulls import green, radiation
from seastate_core.vessels.hulls.hydrodynamics import Hydrodynamics
from seastate_core.vessels.hulls.panels import Surface, flatten, grid_panels, whole
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved

SHIP = {"name": "ship", "length": 105, "breadth": 18, "draught": 5.4, "mass": 5878.8e3, "gm": 1.7}
CATAMARAN = {"name": "cat", "length": 20, "breadth": 8, "draught": 1, "mass": 50000, "hulls": 2, "hull_breadth": 2}


def principal_value(function, pole, end):
    """Of the integral of function(k)/(k − pole) from 0, on a path above the pole."""
    return integrate.quad(function, 0, end, weight="cauchy", wvar=pole, limit=2000)[0] - 1j * math.pi * function(pole)


@pytest.mark.parametrize(("row", "column"), [(8, 20), (40, 12), (100, 50), (240, 30), (30, 120)])
def test_the_deep_water_green_function_is_its_defining_integral(row, column):
    x, y = (green.DEEP_STEP * row) ** 2, (green.DEEP_STEP * column) ** 2
    value = principal_value(lambda k: 2 * math.exp(-k * y) * special.j0(k * x), 1, 2 + 25 / y)
    slope = principal_value(lambda k: -2 * k * math.exp(-k * y) * special.j1(k * x), 1, 2 + 25 / y)
    assert green.deep_table()[row, column, :2] == pytest.approx([value, slope], rel=0.01)


@pytest.mark.parametrize("deep", [0.004, 0.1, 0.9])
def test_the_green_function_in_finite_depth_is_johns_series(deep):
    depth, bed = 8.0, green.Bed(depth=8.0, draught=4.0, reach=30.0)
    r, z, zeta = 7 * bed.steps[0], -1.0, -3.0
    k = optimize.brentq(lambda k: k * math.tanh(k * depth) - deep, 1e-6, 10)
    ends = np.pi * (np.arange(1, 60)[:, None] + [-0.5 + 1e-9, 0]) / depth
    m = np.array([optimize.brentq(lambda m: m * math.tan(m * depth) + deep, *each) for each in ends])
    wave = (k**2 - deep**2) / ((k**2 - deep**2) * depth + deep) * np.cosh(k * (z + depth)) * np.cosh(k * (zeta + depth))
    local = (m**2 + deep**2) / ((m**2 + deep**2) * depth - deep) * np.cos(m * (z + depth)) * np.cos(m * (zeta + depth))
    series = -2j * np.pi * wave * special.hankel2(0, k * r) + 4 * local @ special.k0(m * r)

    images = sum(1 / math.hypot(r, apart) for apart in (z - zeta, z + zeta, z + zeta + 2 * depth))
    waves = principal_value(lambda k: 2 * deep * math.exp(k * (z + zeta)) * special.j0(k * r), deep, 10)
    table = bed.table(deep, k)
    assert images + waves + table[0, 7, 4, 0] + table[1, 7, 2, 0] == pytest.approx(series, rel=2e-3)


def test_a_floating_hemisphere_has_hulmes_added_mass_and_damping():
    """From "The wave forces acting on a floating hemisphere undergoing forced periodic oscillations" (1982)."""
    around, down = np.meshgrid(np.linspace(np.pi / 2, 0, 13), np.linspace(0, np.pi / 2, 13), indexing="ij")
    points = np.stack([np.cos(down) * np.cos(around), np.cos(down) * np.sin(around), -np.sin(down)], axis=-1)
    lid = points[:, :1] * np.linspace(0, 1, 4)[:, None]
    omega = np.sqrt(9.81 * np.array([0.5, 1.0, 2.0]))
    hull, potentials = radiation.solve_quarter(*(flatten(grid_panels(each)) for each in (points, lid)), omega, None)
    water = Hydrodynamics(hull=hull, omega=omega, potentials=potentials, draught=1, depth=None)
    heave = [water.added_mass(each)[2, 2] / hull.mass for each in omega]
    assert heave == pytest.approx([0.5861 - 0.3391j, 0.4284 - 0.2484j, 0.3884 - 0.1027j], abs=0.012)


def test_the_gradient_along_the_hull_is_integrated_as_gausss_theorem_has_it():
    """With its part along the normal, ∂φ/∂x of φ = x z gives the volume when it is integrated times the normal's z."""
    shape = Solved(Vessel(**SHIP)).shape
    hull = Surface.of(whole(flatten(shape.panels())))
    (x, _, z), (along, _, up) = hull.centres.T, hull.normals.T
    found = hull.slope_pushes(slice(None))[2] @ (x * z) + hull.pushes[2] @ (along * (along * z + up * x))
    assert found == pytest.approx(SHIP["mass"] / 1025, rel=0.02)


def test_main_dimensions_give_the_table_that_capytaine_made_for_the_same_hull():
    yukun = seastate.load_vessel("yukun")
    waves = {"omega": hulls.wave_band(105, 50)[:, None], "wave_heading": np.radians(range(0, 360, 10)), "speed": 0}
    found, solved = Solved(yukun).at(**waves), response_of(yukun).at(**waves)
    for motion, values in solved.items():
        assert np.linalg.norm(found[motion] - values) < 0.03 * np.linalg.norm(values), motion


def test_s175_from_its_dimensions_has_the_heave_and_pitch_of_strip_theory_at_each_speed(public_data):
    veres = response_of(seastate.load_vessel(public_data / "rao-mss/s175/input.re1"))
    ours = Solved(Vessel(name="s175", length=175, breadth=25.4, draught=9.5, mass=24589e3, gm=0.996))
    omega = veres.table.omega[(veres.table.omega > 0.25) & (veres.table.omega < 0.9), None]
    for speed in veres.table.speed:
        found = [each.at(omega=omega, wave_heading=veres.table.wave_heading, speed=speed) for each in (ours, veres)]
        heave, _, pitch = hulls.errors(*found)
        assert max(heave, pitch) < 25


@pytest.mark.parametrize("froude", [0, 0.13, 0.28])
def test_between_the_points_of_its_grid_a_ship_moves_as_its_equation_of_motion_has_it(froude):
    ship, omega, headings = Solved(Vessel(**SHIP)), hulls.wave_band(105, 70), np.radians(np.arange(2, 360, 7.3))
    speed = froude * math.sqrt(9.81 * 105)
    exact = dict(
        zip(("heave", "roll", "pitch"), ship.solve(omega, headings, speed, None).transpose(2, 0, 1), strict=False)
    )
    assert max(hulls.errors(ship.at(omega=omega[:, None], wave_heading=headings, speed=speed), exact)) < 5


@pytest.mark.parametrize("particulars", [SHIP, CATAMARAN])
@pytest.mark.parametrize("depth", [None, 30])
def test_in_long_waves_a_hull_moves_with_the_water(particulars, depth):
    k, heading = 0.02 / particulars["length"], np.radians(125)
    tanh = math.tanh(k * depth) if depth else 1
    found = Solved(Vessel(**particulars)).at(
        omega=math.sqrt(9.81 * k * tanh), wave_heading=heading, speed=0, depth=depth
    )
    cos, sin = np.cos(heading), np.sin(heading)
    water = {
        "heave": 1,
        "roll": -1j * k * sin,
        "pitch": 1j * k * cos,
        "surge": -1j * cos / tanh,
        "sway": -1j * sin / tanh,
    }
    assert {name: complex(found[name]) for name in water} == pytest.approx(water, rel=0.04)


def test_a_hull_that_keeps_pace_with_the_waves_or_planes_stays_bounded():
    boat = Solved(Vessel(name="boat", length=8, breadth=2.6, draught=0.5, mass=4500, roll_period=2.8))
    omega, headings = np.geomspace(0.3, 12, 400), np.radians(range(0, 181, 3))[:, None]
    for speed, most in ((2.5, 2), (4.4, 3), (10, 8)):
        found = boat.at(omega=omega, wave_heading=headings, speed=speed)
        assert abs(found["heave"]).max() < most
        assert max(abs(found[name]).max() for name in ("surge", "sway")) < 20


def test_another_loading_moves_the_resonance_and_does_not_solve_the_hull_again():
    ship = Solved(Vessel(**SHIP))
    solved = radiation.hydrodynamics_of.cache_info().misses
    stiff = Solved(ship.vessel, replace(ship.loading, gm=3.4, roll_damping=0.02))
    omega = np.linspace(0.4, 1.2, 800)
    roll = abs(stiff.at(omega=omega, wave_heading=np.pi / 2, speed=0)["roll"]) / omega**2
    assert math.tau / omega[roll.argmax()] == pytest.approx(stiff.hull.roll_period, rel=0.01)
    assert stiff.hull.roll_period == pytest.approx(ship.hull.roll_period / math.sqrt(2), rel=0.06)
    assert radiation.hydrodynamics_of.cache_info().misses == solved


@pytest.mark.parametrize("depth", [None, 7])
def test_roll_peaks_at_the_given_period_in_any_depth(depth):
    vessel = Vessel(**SHIP | {"gm": None}, roll_period=12, roll_damping=0.02)
    omega = np.linspace(0.4, 0.65, 500)
    roll = abs(seastate.response(vessel, omega=omega, wave_heading=90, depth=depth)["roll"]).values
    assert math.tau / omega[roll.argmax()] == pytest.approx(12, rel=0.01)


def test_a_measured_roll_period_holds_though_the_stand_in_cannot_roll_as_quickly():
    raft = Vessel(name="raft", length=2, breadth=1, draught=0.15, mass=60, roll_period=0.6, roll_damping=0.02)
    assert Solved(raft).roll_in(None).period > 0.7
    assert Solved(raft).hull.roll_period == 0.6
    assert abs(seastate.response(raft, omega=1.0, wave_heading=90)["roll"].item()) == pytest.approx(1 / 9.81, rel=0.03)


def test_a_gm_that_no_such_hull_can_have_is_refused():
    with pytest.raises(InputError, match="under its keel"):
        Solved(Vessel(name="boat", length=10, breadth=3.4, draught=0.6, mass=7000, gm=8))


def test_a_catamaran_hardly_heaves_in_a_beam_wave_twice_as_long_as_its_hulls_are_apart():
    omega = np.linspace(1.5, 3, 300)
    heave = abs(
        seastate.response(Vessel(**CATAMARAN | {"draught": 0.3, "mass": 15000}), omega=omega, wave_heading=90).heave
    )
    assert math.tau * 9.81 / float(heave.idxmin()) ** 2 == pytest.approx(2 * 6, rel=0.15)
    assert heave.min() < 0.15


def test_a_catamarans_log_gives_its_sea_from_its_dimensions(run):
    run("vessel new cat --length 20 --breadth 8 --draught 1 --mass 50000 --hulls 2 --hull-breadth 2")
    log = seastate.simulate_log("cat.toml", hs=1.5, tp=4.5, wave_heading=110, duration=2400, rate=4, seed=0)
    found = seastate.estimate(log, vessel="cat.toml", position=(0, 0, 0), window="all")
    assert found.hs.item() == pytest.approx(1.5, rel=0.08)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hull_breadth": None}, "both hulls = 2 and hull_breadth"),
        ({"hulls": 1, "gm": 5}, "both hulls = 2 and hull_breadth"),
        ({"hulls": 3}, "hulls is 3"),
        ({"hull_breadth": 4}, "no water between"),
        ({"response": {"model": "closed-form"}}, "has one hull"),
    ],
)
def test_an_impossible_catamaran_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Vessel.parse(CATAMARAN | changes, "cat")


def test_a_simulated_record_has_the_variance_of_each_of_the_six_responses_under_way():
    vessel, names = Vessel(**SHIP), ("heave", "roll", "pitch", "surge", "sway", "yaw")
    sea = seastate.Sea(
        name="one", hs=3, tp=9, gamma=3.3, wave_heading=130, speed=4.1, amplitudes="fixed", duration=3600
    )
    records = xr.open_zarr(seastate.simulate(vessel, 1, sea=sea, motions=names, seed=0))
    expected = seastate.expected_motions(vessel, hs=3, tp=9, wave_heading=130, speed=4.1, spreading=math.inf)
    for name in names:
        unit = math.degrees(1) if name in ("roll", "pitch", "yaw") else 1
        assert unit * float(records[name].std()) == pytest.approx(expected[name].item(), rel=0.02)


def test_a_response_that_was_sent_to_a_worker_is_small_and_gives_the_same():
    ship, waves = Solved(Vessel(**SHIP)), {"omega": np.linspace(0.3, 1.5, 9), "wave_heading": 2.0, "speed": 3.3}
    before, packed = ship.at(**waves), pickle.dumps(ship)
    assert len(packed) < 200_000
    np.testing.assert_equal(pickle.loads(packed).at(**waves), before)


def test_main_dimensions_need_no_capytaine():
    script = (
        "import sys; sys.modules['capytaine'] = None; import seastate_core as seastate\n"
        f"seastate.response(seastate.Vessel(**{SHIP}), omega=0.6, wave_heading=120, speed=3, depth=20)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("first_line", "model"),
    [("", "solved"), ("format_version = 2", "solved"), ("format_version = 1", "closed-form")],
)
def test_the_default_response_is_that_of_the_files_format_version(tmp_path, first_line, model):
    (tmp_path / "ship.toml").write_text(f"{first_line}\nlength=105\nbreadth=18\ndraught=5.4\nmass=5878800\ngm=1.7")
    assert seastate.load_vessel(tmp_path / "ship.toml").response.model == model
