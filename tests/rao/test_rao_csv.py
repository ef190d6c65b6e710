import cmath
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from rao_samples import DECLARED, THREE, TITLES, G, assert_is_hull, hull, matrix, plain, polar, save

import seastate_core as seastate
from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.plain import write_plain
from seastate_core.vessels.formats.registry import read_table


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_table(save(tmp_path / "ship.CSV", text), TableOptions(**options))


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


SAVED = {
    "as it is": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "decimal commas": semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "blank lines": lambda text: text.replace("\n", "\n\n,,,\n"),
    "capitals": str.upper,
    "trailing separators": lambda text: text.replace("\n", ",,\n"),
    "quotes": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "a title": lambda text: "RAOs of heave, roll and pitch\n" + text,
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    assert_is_hull(read(SAVED[saved](plain())), motions=THREE)


@pytest.mark.parametrize("titles", [re.sub(r" \(.*?\)", "", TITLES), TITLES], ids=["only", "also"])
def test_units_may_be_in_a_row_below_the_titles(read, titles):
    titles += "\ndeg,s,m/m,deg,deg/m,deg,deg/m,deg"
    assert_is_hull(read(plain(titles=titles)), motions=THREE)


def test_hertz_lags_radians_and_a_z_down_frame_are_converted(read):
    def row(heading, omega):
        values = hull(omega, 180 - heading)[2:5] * [-1, 1, -1]
        return [math.radians(heading), omega / math.tau, *(x for v in values for x in (abs(v), -cmath.phase(v)))]

    table = read(
        plain("", "beta,freq,heave,heave_phase,roll,roll_phase,pitch,pitch_phase", row=row),
        frequency_unit="hz",
        heading_unit="rad",
        heading_zero="head",
        heading_90="towards port",
        rotation_unit="rad/m",
        phase_unit="rad",
        phase_convention="lag",
        axes="forward-starboard-down",
    )
    assert_is_hull(table, motions=THREE)


def test_knots_and_rotations_per_slope_are_converted(read):
    speed = 6 * 1852 / 3600

    def row(heading, omega):
        pitch = hull(omega, heading, speed)[4] / (omega**2 / G)
        return [6, heading, omega, pitch.real, pitch.imag]

    titles = "speed_kn,heading_deg,omega_rad_s,pitch_re [deg/deg],pitch_im"
    assert_is_hull(read(plain(titles=titles, row=row)), speeds=[speed], motions=("pitch",))


def test_a_conjugate_table_is_the_same_once_declared_and_refused_until_then(read):
    titles = TITLES.replace("deg/m", "rad/m")
    text = plain(titles=titles, row=lambda mu, w: [mu, math.tau / w, *polar(hull(w, mu)[2:5], -1)])
    assert_is_hull(read(text, phase_convention="lag"), motions=THREE)
    with pytest.raises(InputError, match=r"conjugate.*phase_convention"):
        read(text)


def test_every_undeclared_convention_is_named_at_once(read):
    with pytest.raises(InputError) as error:
        read(plain("# heading_zero = following\n", TITLES.replace(" (deg/m)", "")))
    assert re.findall(r"(\w+) \(", str(error.value)) == ["heading_90", "rotation_unit", "phase_convention", "axes"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("phase_convention", "phase_convension", r'line 3: .*Write "phase_convention"'),
        ("= lead", "= early", "line 3: phase_convention is 'early'"),
        ("# axes", "# format_version = 3\n# axes", "format version 3"),
        ("# axes", "# rotation_unit = rad/m\n# axes", r'line 6: column "Roll amp \(deg/m\)" is in deg/m'),
        ("# axes", "# depth = 1,200\n# axes", r"line 4: .* 1\.200 m or 1200 m"),
        ("(m/m)", "(cm/m)", "line 5: .* unknown unit"),
        ("Period (s)", "Encounter period (s)", "no column for frequency"),
        ("Roll phase", "Remark", "no column for roll phase"),
        ("\n45,62.831853,", "\n45,n/a,", 'line 12: "n/a" is not a finite number'),
        ("\n45,62.831853,", "\n45,62,831853,", "line 12 has 9 values under 8 titles"),
        ("\n45,62.831853,", "\n#DIV/0!,62.831853,", 'line 12: "#DIV/0!" is not'),
        ("\n45,62.831853,", "\n0,62.831853,", "line 12 repeats line 6"),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(plain().replace(old, new))


def test_a_missing_row_is_named(read):
    with pytest.raises(InputError, match=r"no row for heading 180, frequency 5\.02"):
        read("".join(plain().splitlines(keepends=True)[:-1]))


def test_a_written_table_keeps_its_particulars_and_only_half_the_circle(read, tmp_path):
    table = replace(read(plain()), length=80.5, depth=4000.0, lacks_roll_damping=True)
    write_plain(table, path := tmp_path / "out.csv", ["draught = 3", "two\nlines"])
    rows = [line.split(",") for line in path.read_text().splitlines() if line[0].isdigit()]
    assert {row[1] for row in rows} == {"0", "45", "90", "135", "180"}
    assert_is_hull(again := read_table(path), motions=THREE)
    assert (again.length, again.draught, again.depth, again.lacks_roll_damping) == (80.5, None, 4000, True)


def test_an_asymmetric_table_is_written_whole(read, tmp_path):
    table = read(plain())
    table.values[0, 6, 3, 1] *= 1.01
    write_plain(table, tmp_path / "out.csv")
    np.testing.assert_allclose(read_table(tmp_path / "out.csv").values, table.values, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize("lost", [8, 10, 200])
def test_a_written_table_that_lost_its_end_is_refused(read, tmp_path, lost):
    write_plain(read(plain()), tmp_path / "out.csv")
    with pytest.raises(InputError, match="cut off at line"):
        read((tmp_path / "out.csv").read_text()[:-lost])


@pytest.fixture
def matrices(tmp_path):
    return {motion: save(tmp_path / f"Ship_{motion.title()}.csv", matrix(motion)) for motion in THREE}


def test_matrices_are_found_from_one_file_or_their_folder(matrices, tmp_path):
    save(matrices["pitch"], semicolons(matrix("pitch")).replace("j", "i"))
    assert_is_hull(read_table(matrices["roll"]), motions=THREE)
    assert_is_hull(read_table(tmp_path), motions=THREE)


def test_two_sets_of_matrices_are_never_mixed(matrices, tmp_path):
    save(tmp_path / "barge_surge.csv", matrix("surge"))
    assert read_table(matrices["roll"]).motions == THREE
    with pytest.raises(InputError, match="2 sets"):
        read_table(tmp_path)


def test_a_matrix_shorter_than_its_siblings_is_refused(matrices):
    save(matrices["roll"], "".join(matrix("roll").splitlines(keepends=True)[:-1]))
    with pytest.raises(InputError, match=r"Ship_Roll.csv: .* 5 frequencies"):
        read_table(matrices["heave"])


def test_a_matrix_of_amplitudes_alone_is_refused(tmp_path):
    path = save(tmp_path / "heave.csv", DECLARED + ",0,90,180\n0.1,1,1,1\n0.2,1,1,1\n")
    with pytest.raises(InputError, match="no complex values"):
        read_table(path)


def test_editing_one_matrix_of_a_set_changes_the_response(matrices):
    def heave():
        return abs(seastate.response(matrices["roll"], omega=0.5, wave_heading=90).heave.item())

    before, smaller = heave(), re.sub(r"\(.*?j\)", lambda cell: str(0.9 * complex(cell[0])), matrix("heave"))
    save(matrices["heave"], smaller)
    assert heave() == pytest.approx(0.9 * before, rel=1e-4)
