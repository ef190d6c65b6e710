"""The files of WAMIT, VERES, AQWA and OrcaFlex."""

import cmath
import math

import numpy as np
import pytest
from rao_samples import FOOT, OMEGAS, G, aqwa, assert_is_hull, hull, orcaflex, plain, polar, save, veres, wamit
from scipy.optimize import brentq

from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import RaoFile, read_table

SAMPLES = {".4": wamit, ".re1": veres, ".LIS": aqwa, ".yml": orcaflex, ".csv": plain}
SOLVERS = list(SAMPLES)[:4]


@pytest.fixture
def read(tmp_path):
    return lambda suffix, text, **options: read_table(save(tmp_path / f"ship{suffix}", text), TableOptions(**options))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ship.gdf", "Ship\n40.0 9.80665 ULEN GRAV\n0 1\n"),
        ("HULL.GDF", f"In feet\n{40 / FOOT}, 32.174\n"),
        ("ship.out", " Gravity:   9.81000     Length scale:    40.00000\n Water depth:   infinite\n"),
    ],
)
def test_wamit_rotations_are_divided_by_the_ulen_beside_the_file(read, tmp_path, name, text):
    save(tmp_path / name, text)
    assert_is_hull(read(".4", wamit(ulen=40)))


def test_wamit_without_ulen_is_refused_until_it_is_given(read):
    with pytest.raises(InputError, match=r"ULEN.*ship\.gdf"):
        read(".4", wamit(ulen=40))
    assert_is_hull(read(".4", wamit(ulen=40), ulen=40))
    assert_is_hull(read(".4", wamit(ulen=40), ulen=40 / FOOT, gravity=32.2))
    with pytest.raises(InputError, match="ulen"):
        read(".4", wamit(ulen=100), ulen=1)


def test_wamit_geometries_that_disagree_settle_nothing(read, tmp_path):
    save(tmp_path / "a.gdf", "A\n1 9.81\n")
    save(tmp_path / "b.gdf", "B\n2 9.81\n")
    with pytest.raises(InputError, match="do not settle"):
        read(".4", wamit())


def test_wamit_depth_comes_from_the_listing(read, tmp_path):
    save(tmp_path / "ship.out", "Gravity: 32.174  Length scale: 3.28084\nWater depth: 10000.0\n")
    assert read(".4", wamit()).depth == pytest.approx(3048)


def test_wamit_header_line_and_limit_periods_are_skipped(read):
    limits = "WAMIT Numeric Output -- Filename ship.4\n -1.0 0.0 3 1.0 0.0 1.0 0.0\n 0.0 0.0 3 0.0\n"
    assert_is_hull(read(".4", limits + wamit(), ulen=1))


@pytest.mark.parametrize(("choice", "column"), [(2, lambda omega: omega), (3, lambda omega: 40 * omega**2 / G)])
def test_wamit_first_column_follows_iperout(read, tmp_path, choice, column):
    save(tmp_path / "ship.cfg", f"IPERIN=1\n IPEROUT = {choice}\n")
    assert_is_hull(read(".4", wamit(40, column), ulen=40))


def test_one_of_several_wamit_bodies_must_be_chosen(read):
    text = wamit(ulen=3) + wamit(first_mode=7)
    with pytest.raises(InputError, match="structure = 1"):
        read(".4", text, ulen=1)
    assert_is_hull(read(".4", text, ulen=1, structure=2))


def placed(x, y, angle, headings=range(0, 360, 45), depth=math.inf, first_mode=1):
    """The .4 of a body whose origin is at x, y in metres, and whose bow is `angle` degrees from the global x axis."""
    rows = []
    for omega in OMEGAS:
        k = brentq(lambda k, omega=omega: G * k * math.tanh(k * depth) - omega**2, 1e-9, 10)
        for beta in headings:
            # The wave is cos(ωt − kX cos β − kY sin β), and the body answers the wave at its own origin.
            wave = cmath.exp(-1j * k * (x * math.cos(math.radians(beta)) + y * math.sin(math.radians(beta))))
            for mode, value in enumerate(hull(omega, beta - angle) * wave, first_mode):
                rows.append([math.tau / omega, beta, mode, *polar([value]), value.real, value.imag])
    return "".join(" ".join(f"{cell:.8g}" for cell in row) + "\n" for row in rows)


def listing(*places, gravity=G, ulen=1.0, depth="infinite"):
    bodies = (f" XBODY ={x:10.4f} YBODY ={y:10.4f} ZBODY =   -2.0000 PHIBODY ={turn:6.1f}\n" for x, y, turn in places)
    return f" Gravity: {gravity}  Length scale: {ulen}\n Water depth: {depth}\n" + "".join(bodies)


POT_7 = "Run\n{} HBOT\n1 1\n-6\n5 5\n8\n0 45 90 135\n180 225 270 315\n1 NBODY\nhull.gdf\n{} XBODY\n1 1 1 1 1 1\n"
POT_6 = "Run\n0\n0\n{} {}\n0 1 0\n1 1\n1 1 1 1 1 1\n6\n5 8 16 25 42 63\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ship.out", listing((30, -1200, 45), depth=400)),
        ("ship.out", listing((30 / FOOT, -1200 / FOOT, 45), gravity=32.174, ulen=1 / FOOT, depth=400 / FOOT)),
        ("ship.pot", POT_7.format(400, "30. -1200. -2. 45.")),
        ("RUN.POT", POT_6.format("4.0D2,", "30, -1200, 0, 45")),
    ],
    ids=["listing", "feet", "version 7", "version 6"],
)
def test_wamit_headings_and_phases_become_the_bodys_own(read, tmp_path, name, text):
    save(tmp_path / "ship.gdf", "Ship\n1 9.81\n")
    save(tmp_path / name, text)
    assert_is_hull(table := read(".4", placed(30, -1200, 45, depth=400), long_wave_check=False), rel=1e-3)
    assert table.depth == pytest.approx(400)


@pytest.mark.parametrize("angle", [30, -30, 150, 180])
def test_a_turned_wamit_body_does_not_roll_in_head_seas(read, tmp_path, angle):
    save(tmp_path / "ship.out", listing((20, 0, angle)))
    assert_is_hull(read(".4", placed(20, 0, angle, range(0, 360, 30))), step=30)
    table = read(".4", placed(20, 0, angle, range(0, 181, 30)))
    expected = [[hull(omega, mu) for omega in OMEGAS] for mu in np.degrees(table.wave_heading)]
    assert table.wave_heading.size >= 11
    np.testing.assert_allclose(table.values[0], expected, atol=1e-5)


def test_half_a_circle_of_headings_is_mirrored_about_the_turned_bodys_centreline(read, tmp_path):
    save(tmp_path / "ship.out", listing((0, 15, 25)))
    table = read(".4", placed(0, 15, 25, range(0, 181, 10)))
    assert np.degrees(table.wave_heading) == pytest.approx([*range(5, 156, 10), *range(205, 356, 10)])
    assert table.values[0, :, 3] == pytest.approx(np.array([hull(0.4, mu) for mu in np.degrees(table.wave_heading)]))


def test_each_wamit_body_has_its_own_place(read, tmp_path):
    save(tmp_path / "ship.out", listing((0, 0, 0), (0, 60, 90)))
    assert_is_hull(read(".4", placed(0, 0, 0) + placed(0, 60, 90, first_mode=7), structure=2))


def test_another_runs_control_file_is_not_used(read, tmp_path):
    save(tmp_path / "other.pot", POT_7.format(-1, "50 0 0 0"))
    save(tmp_path / "third.pot", POT_7.format(-1, "0 0 0 0"))
    with pytest.raises(InputError, match=r"differ in HBOT or XBODY.*ship\.pot"):
        read(".4", wamit(), ulen=1)
    save(tmp_path / "other.4", placed(50, 0, 0))
    assert_is_hull(read(".4", wamit(), ulen=1))


def test_only_a_control_file_that_changes_the_table_changes_its_digest(tmp_path):
    path = save(tmp_path / "ship.4", wamit())
    alone = RaoFile.model_validate(path).sha256
    save(tmp_path / "ship.pot", POT_6.format(-1, "0 0 0 0"))
    assert RaoFile.model_validate(path).sha256 == alone
    save(tmp_path / "ship.pot", POT_6.format(-1, "0 0 0 30"))
    assert RaoFile.model_validate(path).sha256 != alone


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("ship.pot", "Notes\n", "no HBOT"), ("ship.out", listing((5, 0, 0)).replace("5.0000", "******"), "line 3")],
)
def test_an_unreadable_wamit_place_is_refused(read, tmp_path, name, text, cause):
    save(tmp_path / name, text)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(".4", wamit(), ulen=1)


def test_veres_gives_every_speed_and_the_dimensions(read):
    assert_is_hull(table := read(".RE1", veres()), speeds=(0, 4))
    assert (table.length, table.breadth, table.draught) == (80, 16, 5)


@pytest.mark.parametrize("counts", ["2000000000 5000000 6000000 6", "1e300 1e300 6 6", "2 5 -6 6", "2 5 6 60"])
def test_absurd_veres_counts_are_refused(read, counts):
    with pytest.raises(InputError, match="line 10"):
        read(".re1", veres().replace("2 5 6 6", counts))


@pytest.mark.parametrize("unit", [1, FOOT])
def test_aqwa_displacements_are_gathered_across_pages_in_metres(read, unit):
    assert_is_hull(table := read(".LIS", aqwa(unit)), rel=1e-3)
    assert table.depth == pytest.approx(5000)


def test_one_of_several_aqwa_structures_must_be_chosen(read):
    with pytest.raises(InputError, match="structures 1, 2"):
        read(".lis", aqwa(structures=(1, 2)))
    assert_is_hull(read(".lis", aqwa(structures=(1, 2)), structure=2), rel=1e-3)


def test_aqwa_with_forward_speed_is_not_read_as_at_rest(read):
    assert read(".lis", "      FWDS               0.0\n" + aqwa()).speed == [0]
    with pytest.raises(InputError, match="forward speed"):
        read(".lis", "     1FWDS   20          5.14\n" + aqwa())


@pytest.mark.parametrize(
    ("symmetry", "headings", "step"),
    [
        ("xz plane", range(0, 181, 45), 45),
        ("None", range(0, 360, 45), 45),
        ("yz plane", range(-90, 91, 45), 45),
        ("xz and yz planes", (0, 45, 90), 45),
        ("xz plane", (0, 90, 180), 90),
        ("None", (0, 90, 180, 270), 90),
        ("xz and yz planes", (0, 90), 90),
    ],
)
def test_orcaflex_symmetry_fills_the_circle(read, symmetry, headings, step):
    assert_is_hull(read(".yml", orcaflex(headings=headings, Symmetry=symmetry)), step=step)


def test_a_round_orcaflex_body_rolls_in_beam_seas_as_it_pitches_in_following_seas(read):
    table = read(".yml", orcaflex(headings=[0], Symmetry="Circular"))
    surge, _, heave, _, pitch, _ = hull(0.8, 0)
    assert np.degrees(table.wave_heading[9]) == pytest.approx(90)
    assert table.values[0, 9, 4] == pytest.approx([0, surge, heave, -pitch, 0, 0], abs=1e-6)


def test_orcaflex_half_circle_is_not_mirrored_against_its_word(read):
    with pytest.raises(InputError, match="line 20: Symmetry is None"):
        read(".yml", orcaflex(Symmetry="None"))


@pytest.mark.parametrize(("event", "time"), [("trough", 0.5), ("zero down-crossing", 0.25), ("zero up-crossing", 0.75)])
def test_orcaflex_leads_are_measured_from_the_declared_part_of_the_wave(read, event, time):
    def row(heading, omega):
        # In cycles, a cosine wave has `event` at `time`, and a motion peaks at minus its phase.
        peaks = [(abs(value), -cmath.phase(value) / math.tau) for value in hull(omega, heading)]
        return [omega, *(part for size, peak in peaks for part in (size, math.tau * (time - peak)))]

    text = orcaflex(
        row,
        WavesReferredToBy="frequency (rad/s)",
        RAOResponseUnits="radians",
        RAOPhaseConvention="leads",
        RAOPhaseUnitsConvention="radians",
        RAOPhaseRelativeToConvention=event,
    )
    assert_is_hull(read(".yml", text))


@pytest.mark.parametrize(
    ("measure", "per"),
    [
        ("amplitude", lambda k: math.radians(1) / FOOT),
        ("max wave slope", lambda k: k),
        ("wave steepness", lambda k: 2 / (math.tau / k)),
    ],
)
def test_orcaflex_feet_hertz_reversed_axes_and_rotation_measures_are_converted(read, measure, per):
    def row(heading, omega):
        return [omega / math.tau, *polar(-hull(omega, heading) / ([1] * 3 + [per(omega**2 / G)] * 3), -1)]

    text = orcaflex(
        row,
        general="UnitsSystem: US",
        RAOWaveUnit=measure,
        WavesReferredToBy="frequency (Hz)",
        SurgePositive="aft",
        SwayPositive="starboard",
        HeavePositive="down",
        RollPositiveStarboard="up",
        PitchPositiveBow="up",
        YawPositiveBow="starboard",
    )
    assert_is_hull(table := read(".yml", text))
    assert table.length == pytest.approx(80 * FOOT)


def test_orcaflex_phases_move_from_the_phase_origin_to_the_rao_origin(read):
    def row(heading, omega):
        # A following wave reaches the point 30 m ahead of the phase origin later.
        delay = cmath.exp(-1j * omega**2 / G * 30 * math.cos(math.radians(heading)))
        return [math.tau / omega, *polar(hull(omega, heading) * delay, -1)]

    assert_is_hull(read(".yml", orcaflex(row, origins="[-28, ~, 0]", RAOResponseUnits="radians")))


def test_orcaflex_phases_move_to_the_rao_origin_before_a_quarter_is_mirrored(read):
    def row(heading, omega):
        delay = cmath.exp(-1j * omega**2 / G * 30 * math.cos(math.radians(heading)))
        return [math.tau / omega, *polar(hull(omega, heading) * delay, -1)]

    text = orcaflex(row, headings=(0, 45, 90), origins="[-28, ~, 0]", RAOResponseUnits="radians")
    assert_is_hull(read(".yml", text, fore_aft_symmetry=True))


@pytest.mark.parametrize(("headings", "step"), [((0, 90, 180), 90), ((0, 90), 90), ((0, 45, 90), 45), ((0,), 10)])
def test_the_symmetry_that_an_orcaflex_refusal_advises_is_read(read, headings, step):
    with pytest.raises(InputError, match="Symmetry is None") as refusal:
        read(".yml", orcaflex(headings=headings, Symmetry="None"))
    table = read(".yml", orcaflex(headings=headings, Symmetry=str(refusal.value).split('"')[1]))
    assert np.degrees(table.wave_heading) == pytest.approx(range(0, 360, step))


def test_an_orcaflex_table_without_head_seas_is_read_as_its_refusal_advises(read):
    text = orcaflex(headings=(0, 90, 270), Symmetry="None")
    with pytest.raises(InputError, match="set fore_aft_symmetry = true"):
        read(".yml", text)
    assert_is_hull(read(".yml", text, fore_aft_symmetry=True), step=90)


def test_orcaflex_directions_may_have_their_own_periods_and_limit_rows(read):
    text = orcaflex(omegas=lambda heading: (*OMEGAS, 2.0) if heading == 90 else OMEGAS)
    limits = "".join(f"                - [{period}{', 0' * 12}]\n" for period in (0, "Infinity"))
    assert_is_hull(read(".yml", text.replace("RAOYawPhase:\n", "RAOYawPhase:\n" + limits)))


def test_one_of_several_orcaflex_draughts_must_be_chosen(read):
    text = orcaflex().replace("    Draughts:\n", "    Draughts:\n      - Name: Ballast\n")
    with pytest.raises(InputError, match='draught_name to one of "Ballast", "Loaded"'):
        read(".yml", text)
    assert_is_hull(read(".yml", text, draught_name="loaded", vessel_type="Supply"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (orcaflex(RAOPhaseConvention=None), "line 6: RAOPhaseConvention is missing"),
        (orcaflex(HeavePositive="left"), 'line 16: HeavePositive is "left"'),
        (orcaflex(lambda heading, omega: [1 / omega] + [0] * 12), "all zero"),
        ("".join(orcaflex().splitlines(keepends=True)[:-3]), "line 59: the file ends in this direction"),
    ],
    ids=["missing", "unknown", "zero", "cut between rows"],
)
def test_an_orcaflex_fault_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(".yml", text)


@pytest.mark.parametrize("suffix", SOLVERS)
def test_windows_line_ends_a_bom_and_blank_lines_change_nothing(read, suffix):
    lines = SAMPLES[suffix]().splitlines()
    saved = "\ufeff" + " \r\n".join([*lines[:30], "", *lines[30:], "", ""])
    assert np.array_equal(read(suffix, saved, ulen=1).values, read(suffix, SAMPLES[suffix](), ulen=1).values)


@pytest.mark.parametrize("suffix", SOLVERS)
@pytest.mark.parametrize("share", [0.11, 0.3, 0.52])
def test_a_truncated_file_is_refused_with_its_line(read, suffix, share):
    text = SAMPLES[suffix]()
    with pytest.raises(InputError, match=rf"ship\{suffix}: .*line \d+"):
        read(suffix, text[: int(share * len(text))], ulen=1)


@pytest.mark.parametrize("suffix", [".4", ".re1"])
@pytest.mark.parametrize("lost", [2, 5, 8])
def test_a_last_number_without_its_exponent_is_refused(read, suffix, lost):
    with pytest.raises(InputError, match="cut off in the last number"):
        read(suffix, SAMPLES[suffix]()[:-lost], ulen=1)


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize("content", [*SAMPLES, "empty", "binary"])
def test_a_file_is_read_only_under_its_own_suffix(read, suffix, content):
    text = SAMPLES[content]() if content in SAMPLES else {"empty": "", "binary": "\x89HDF\0\0\1"}[content]
    if content == suffix:
        assert read(suffix, text, ulen=1).omega.size == len(OMEGAS)
    else:
        with pytest.raises(InputError, match=rf"ship\{suffix}: "):
            read(suffix, text, ulen=1)


def test_an_unknown_suffix_lists_the_known_ones(read):
    with pytest.raises(InputError, match=r"\.4, \.re1"):
        read(".3", wamit())
