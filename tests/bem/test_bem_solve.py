import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import hulls
from seastate_core.errors import InputError
from seastate_core.observer import Observer
from seastate_core.vessels.bem.hull import make_hull
from seastate_core.vessels.bem.solve import default_frequencies
from seastate_core.vessels.hulls.stand_in import StandIn
from seastate_core.vessels.responses.solved import Solved
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.vessel import Vessel, load_vessel

capytaine = pytest.importorskip("capytaine")

LAUNCH = {"name": "launch", "length": 12, "breadth": 4, "draught": 1.5, "block_coefficient": 0.6}


class Recorder(Observer):
    def __init__(self):
        self.notes, self.steps = [], []

    def note(self, text):
        self.notes.append(text)

    def progress(self, task, done, total):
        self.steps.append((done, total))


def test_yukun_has_the_reference_values_and_is_solved_in_silence(
    solve_table, yukun_particulars, assert_is_yukun, assert_follows_long_waves, capfd, caplog
):
    recorder = Recorder()
    table = solve_table(yukun_particulars, omega=[0.8, 0.1, 0.3, 0.5, 0.6], flows=16, observer=recorder)
    assert_is_yukun(table, share=0.03, degrees=3)
    assert_follows_long_waves(table, 0.1)
    assert np.degrees(table.wave_heading) == pytest.approx(range(0, 360, 10))
    sway_roll_yaw_in_head_seas = table.values[0, 18, :, 1::2]
    assert abs(sway_roll_yaw_in_head_seas).max() < 1e-6
    assert recorder.steps[-1] == (16, 16)
    assert (recorder.notes, caplog.records, capfd.readouterr()) == ([], [], ("", ""))


def test_importing_capytaine_leaves_the_callers_logging_as_it_was():
    script = (
        "import logging; from seastate_core.vessels.bem.water import quiet_capytaine\n"
        "with quiet_capytaine(): pass\n"
        "assert not logging.root.handlers and not logging.getLogger('capytaine').level"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("length", "breadth", "draught", "block", "waterplane"),
    [(1, 0.4, 0.08, 0.6, 0.8), (12, 4, 2, 0.15, 0.65), (400, 60, 22, 0.85, 0.92), (60, 20, 3, 1, 1)],
)
def test_stand_in_has_the_asked_size_displacement_and_waterplane(length, breadth, draught, block, waterplane):
    sizes = {"length": length, "breadth": breadth, "draught": draught}
    vessel = Vessel(name="hull", **sizes, block_coefficient=block, waterplane_coefficient=waterplane, gm=0.1)
    mesh = make_hull(capytaine, StandIn.of(vessel).panels(), mirrored=[0, 1]).wetted
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx([length, breadth, draught], rel=0.01)
    assert mesh.volume == pytest.approx(block * length * breadth * draught, rel=0.003)
    assert mesh.waterplane_area == pytest.approx(waterplane * length * breadth, rel=0.003)


@pytest.mark.parametrize("stability", [{}, {"gm": 0.3}, {"kg": 1.6}])
def test_a_given_roll_period_is_where_roll_peaks(solve_table, stability):
    vessel = Vessel(**LAUNCH, **stability, roll_period=6, roll_damping=0.005)
    table = solve_table(vessel, omega=math.tau / 6 * np.array([0.99, 1, 1.01]))
    below, at, above = abs(table.values[0, 9, :, table.motions.index("roll")])
    assert at > 1.3 * max(below, above)


def test_a_barge_in_shallow_water_follows_the_steeper_long_wave(solve_table, assert_follows_long_waves):
    barge = Vessel(name="barge", length=20, breadth=8, draught=1.5, block_coefficient=1, gm=2.5)
    wavenumber, depth = 0.01, 20
    omega = math.sqrt(9.81 * wavenumber * math.tanh(wavenumber * depth))
    table = solve_table(barge, depth=depth, omega=[omega, 3])
    assert table.depth == depth
    assert_follows_long_waves(table, omega, wavenumber=wavenumber)


@pytest.mark.parametrize(("length", "highest", "natural"), [(1, 17, 7.1), (105, 2.05, 0.607), (400, 1, 0.25)])
@pytest.mark.parametrize("damping", [0.02, 0.1])
def test_default_frequencies_carry_a_resonance_through_interpolation(length, highest, natural, damping):
    def roll(omega):
        return omega**2 / (1 - (omega / natural) ** 2 + 2j * damping * omega / natural)

    omega = np.array(
        default_frequencies(length=length, lowest=0, highest=highest, roll_frequency=natural, roll_damping=damping)
    )
    between = (omega[1:] + omega[:-1]) / 2
    assert np.interp(between, omega, roll(omega)) == pytest.approx(roll(between), rel=0.03)
    assert omega[0] <= 0.1
    assert 0.97 * highest < omega[-1] <= highest
    assert omega.size < 130


@pytest.mark.parametrize(
    ("particulars", "arguments", "cause"),
    [
        ({"gm": 0.5}, {"depth": 1.4}, "too little water"),
        ({"kg": 1.6}, {}, "only with the hull's own lines"),
        ({"gm": 0.5, "waterplane_coefficient": 0.5}, {}, "below the block coefficient"),
        ({"gm": 0.1, "roll_period": 1}, {}, "more slowly than a roll_period of 1 s"),
        ({"kg": 4, "roll_period": 5}, {}, "capsize"),
    ],
)
def test_an_impossible_request_is_refused(solve_table, particulars, arguments, cause):
    with pytest.raises(InputError, match=f"launch: .*{cause}"):
        solve_table(Vessel(**LAUNCH, **particulars), flows=3, **arguments)


@pytest.mark.parametrize(("froude", "depth"), [(0, 5.0), (0.25, None)])
def test_a_solved_table_and_main_dimensions_give_capytaines_own_motions(solve_table, froude, depth):
    vessel = Vessel(**LAUNCH, gm=0.8)
    omega, headings, speed = np.array([1.2, 1.9]), np.radians([50, 130]), froude * math.sqrt(9.81 * 12)
    own = hulls.capytaines_own(vessel, omega=omega, wave_heading=headings, speed=speed, depth=depth or math.inf)
    table = solve_table(vessel, omega=np.arange(1, 2.1, 0.1), flows=16, depth=depth)
    for response in (Tabulated(vessel, table), Solved(vessel)):
        found = response.at(omega=omega[:, None], wave_heading=headings, speed=speed, depth=depth)
        assert max(hulls.errors(found, own)) < (10 if froude else 4)


def test_a_catamarans_dimensions_give_capytaines_own_motions():
    vessel = Vessel(name="cat", length=14, breadth=6, draught=0.8, hulls=2, hull_breadth=1.5, mass=19000)
    omega, headings = np.array([1.5, 2.4, 3.0]), np.radians([40, 90])
    own = hulls.capytaines_own(vessel, omega=omega, wave_heading=headings, speed=0)
    assert max(hulls.errors(Solved(vessel).at(omega=omega[:, None], wave_heading=headings, speed=0), own)) < 5


def test_a_buoy_has_no_hull_to_solve(solve_table):
    with pytest.raises(InputError, match="no hull"):
        solve_table(load_vessel("buoy"))


def test_memory_does_not_grow_with_the_frequencies(solve_table):
    class Held(Observer):
        def progress(self, task, done, total):
            held.append(tracemalloc.get_traced_memory()[0])

    held = []
    tracemalloc.start()
    try:
        solve_table(Vessel(**LAUNCH, gm=0.8), flows=4, observer=Held())
    finally:
        tracemalloc.stop()
    assert held[-1] - held[-3] < 10e6
