"""A damaged RAO, mesh, vessel or sea file gives finite numbers, or a refusal that names it."""

import math
import shutil
from random import Random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mutations import RANDOM, examples, mutate, refused_or_fine
from rao_samples import THREE, aqwa, hull, matrix, orcaflex, plain, save, veres, wamit
from test_rao_round_trips import Table, capytaine

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.observer import SILENT
from seastate_core.quantities import parse_duration, parse_speed
from seastate_core.vessels.bem.mesh_file import hull_from_file
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import read_table
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.summary import summarise
from seastate_core.waves.climate import Climate
from seastate_core.waves.spectra_files import read_spectra
from seastate_core.waves.systems import Systems

FINE = range(0, 181, 10)
RAOS = {
    "ship.csv": "# length = 80\n# breadth = 16\n# draught = 5\n# depth = 900\n" + plain(),
    "ship_heave.csv": matrix("heave"),
    "ship.4": wamit(),
    "ship.gdf": "hull\n1.0 9.81\n",
    "ship.re1": veres(),
    "ship.lis": aqwa(),
    "ship.yml": orcaflex(origins="[1, 0, 0]"),
}
VESSEL = (
    "length = 8.0\nbreadth = 2.6\ndraught = 0.5\nmass = 4500\ngm = 0.8\nroll_gyradius = 0.9\nroll_damping = 0.1\n"
    "quadratic_roll_damping = 0.3\n[sensor]\nposition = [1, 0.2, 1.5]\nrotation = [0, 3, 90]\n[log]\nrate = 10\n"
)
PUBLISHED_ROLL = (
    "length = 100\nbreadth = 16\ndraught = 5\nblock_coefficient = 0.6\nwaterplane_coefficient = 0.8\ngm = 1.5\n"
    "roll_period = 11\nroll_model = 'jensen-2004'\n"
)
SEA = (
    "hs = [0.5, 4]\ntp = [5, 9]\ngamma = 3.3\ntail = 4.5\nspreading = [4, 20]\nspeed = [0, 3]\ndepth = 30\n"
    "systems = 2\nmax_steepness = 0.06\nirregularity = 0.4\nduration = 120\nrate = 2\n"
    "[[add]]\nhs = 0.7\nt1 = 12\n[sensor]\nheave_noise_m = 0.01\n"
)
BANDED = "hs = 2\nomega_p = 0.7\nduration = 120\nrate = 3\n[band]\nlow = 0.2\nhigh = 2.5\ncount = 100\n"


def assert_works(path):
    vessel = seastate.load_vessel(path)
    assert all(np.isfinite(curves).all() for curves in summarise(vessel).curves.values())
    speed = seastate.load_sea("open", vessel).speed[1]
    motions = response_of(vessel).at(omega=np.geomspace(0.05, 20, 30), wave_heading=2.0, speed=speed)
    assert all(np.isfinite(values).all() for values in motions.values())


def test_the_files_work_before_they_are_spoilt(tmp_path):
    for name, text in {**RAOS, "boat.toml": VESSEL, "old.toml": PUBLISHED_ROLL}.items():
        save(tmp_path / name, text)
    for path in set(tmp_path.glob("*.*")) - {tmp_path / "ship.gdf"}:
        assert_works(path)
    for text in (SEA, BANDED):
        assert seastate.load_sea(save(tmp_path / "swell.toml", text), "usv").duration == 120


@pytest.mark.parametrize("name", RAOS)
@examples(40)
@given(random=RANDOM)
def test_a_spoilt_rao_file(tmp_path, name, random):
    save(tmp_path / "ship.4", RAOS["ship.4"])
    save(tmp_path / "ship.gdf", RAOS["ship.gdf"])
    (tmp_path / name).write_bytes(mutate(RAOS[name].encode(), random))
    response_of.cache_clear()
    with refused_or_fine("ship"):
        assert_works(tmp_path / name.replace(".gdf", ".4"))


@examples(6)
@given(random=RANDOM)
def test_a_spoilt_capytaine_file(tmp_path, random):
    path = capytaine(Table(random), tmp_path)
    path.write_bytes(mutate(path.read_bytes(), random))
    with refused_or_fine("t.nc"):
        assert np.isfinite(read_table(path, TableOptions(long_wave_check=False)).values).all()


@pytest.mark.parametrize("text", [VESSEL, PUBLISHED_ROLL], ids=["boat", "ship"])
@examples(60)
@given(random=RANDOM)
def test_a_spoilt_vessel_file(tmp_path, text, random):
    (path := tmp_path / "boat.toml").write_bytes(mutate(text.encode(), random))
    with refused_or_fine("boat"):
        assert_works(path)


@pytest.mark.parametrize("text", [SEA, BANDED], ids=["mixed", "banded"])
@examples(60)
@given(random=RANDOM)
def test_a_spoilt_sea_file(tmp_path, text, random):
    (path := tmp_path / "swell.toml").write_bytes(mutate(text.encode(), random))
    with refused_or_fine("swell"):
        systems = Systems(seastate.load_sea(path, "usv"), 0, range(1))
        for values in (*systems.labels().values(), *systems.components(slice(0, 1)).arrays):
            assert np.isfinite(values).all()


@pytest.mark.parametrize(
    "name",
    [
        *("swanfile.spec", "ww3station.spec", "triaxys.DIRSPEC", "datawell/buoy}2024-09-09T01h15Z.spt"),
        *("ndbc/41010.swdir", "ww3file.nc", "era5file.nc"),
    ],
)
@examples(4)
@given(random=RANDOM)
def test_a_spoilt_file_of_spectra(public_data, tmp_path, name, random):
    pytest.importorskip("wavespectra")
    source = public_data / "spectra-wavespectra" / name
    for beside in source.parent.glob(f"{source.stem}.*"):
        shutil.copyfile(beside, tmp_path / beside.name)
    (path := tmp_path / source.name).write_bytes(mutate(source.read_bytes(), random))
    with refused_or_fine(path.name):
        climate = Climate(*read_spectra(path), path)
        assert all(np.isfinite(each).all() for each in (climate.moments, climate.first_moments, climate.cumulative))


def box_mesh(kind):
    corners = [f"{x} {y} {z}" for x in (-10, 10) for y in (-3, 3) for z in (-2, 1)]
    faces = [[1, 2, 4, 3], [5, 7, 8, 6], [1, 5, 6, 2], [3, 4, 8, 7], [1, 3, 7, 5], [2, 6, 8, 4]]
    numbered = [f"{n} {corner}" for n, corner in enumerate(corners, 1)]
    joined = [" ".join(map(str, face)) for face in faces]
    facets = [
        "\n".join(["facet normal 0 0 0\nouter loop", *(f"vertex {corners[n - 1]}" for n in three), "endloop\nendfacet"])
        for a, b, c, d in faces
        for three in ((a, b, c), (a, c, d))
    ]
    lines = {
        "gdf": ["box", "1 9.81", "0 0", "6", *(corners[n - 1] for face in faces for n in face)],
        "mar": ["2 0", *numbered, "0 0 0 0", *joined, "0 0 0 0"],
        "hst": ["COORDINATES", *numbered, "ENDCOORDINATES", "PANEL TYPE 0", *joined, "ENDPANEL", "ENDFILE"],
        "pnl": [*"abc", "6 8 0 0", *"de", *numbered, *"fgh", *(f"{n} 4 {face}" for n, face in enumerate(joined, 1))],
        "obj": [*(f"v {corner}" for corner in corners), *(f"f {face}" for face in joined)],
        "stl": ["solid box", *facets, "endsolid box"],
    }
    return "\n".join(lines[kind]) + "\n"


@pytest.mark.parametrize("kind", ["gdf", "mar", "hst", "pnl", "obj", "stl"])
class TestMeshes:
    def hull(self, path):
        barge = seastate.Vessel(name="barge", length=20, breadth=6, draught=2, block_coefficient=1, gm=1)
        return hull_from_file(pytest.importorskip("capytaine"), path, barge, SILENT)

    def test_a_box_displaces_its_volume(self, tmp_path, kind):
        assert self.hull(save(tmp_path / f"box.{kind}", box_mesh(kind))).surface.mass == pytest.approx(1025 * 240)

    @examples(4)
    @given(random=RANDOM)
    @example(random=Random(336))
    def test_a_spoilt_mesh(self, tmp_path, kind, random):
        (path := tmp_path / f"box.{kind}").write_bytes(mutate(box_mesh(kind).encode(), random))
        with refused_or_fine(path.name):
            assert self.hull(path).surface.mass == pytest.approx(1025 * 240, rel=0.11)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ship.csv", plain(headings=FINE)),
        ("ship.yml", orcaflex(headings=FINE)),
        *((name, RAOS[name]) for name in ("ship.4", "ship.re1", "ship.lis")),
    ],
    ids=lambda value: value[:8].partition(".")[2],
)
@examples(40)
@given(random=RANDOM)
def test_a_file_cut_anywhere_is_refused_or_right_in_what_it_keeps(tmp_path, name, text, random):
    whole = read_table(save(tmp_path / name, text), options := TableOptions(ulen=1))
    cut = text[: len(text) - random.randrange(1, random.choice([30, len(text)]))]
    with refused_or_fine(name):
        table = read_table(save(tmp_path / name, random.choice([cut, cut[: cut.rfind("\n") + 1]])), options)
        np.testing.assert_allclose(table.values, whole.values[:, :, : table.omega.size], atol=1e-4)


@pytest.mark.parametrize("last", [150, 170])
def test_a_table_that_lost_its_last_headings_is_refused(tmp_path, last):
    with pytest.raises(InputError, match=f"stops short, with no wave heading between {last}°"):
        read_table(save(tmp_path / "ship.csv", plain(headings=range(0, last + 1, 10))))


@pytest.mark.parametrize(
    "headings", [np.arange(7.5, 180, 15), (0, 45, 90, 120, 150, 165, 180), (0, 10, 20, 80, 135, 180)]
)
def test_uneven_headings_are_not_taken_for_a_cut(tmp_path, headings):
    table = read_table(save(tmp_path / "ship.csv", plain(headings=headings)))
    assert table.values[0, 1, 0] == pytest.approx(hull(0.1, headings[1])[2:5], rel=1e-5)


def test_an_enormous_depth_is_deep_water(tmp_path):
    assert seastate.load_sea("open", save(tmp_path / "ship.csv", "# depth = 1e9\n" + plain())).depth == 12_000


def test_a_table_that_lost_its_long_waves_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"longest waves are of 5\.03 s.*longer periods"):
        read_table(save(tmp_path / "ship.csv", plain(omegas=(1.25, 1.5, 2))))


def test_a_last_number_that_lost_its_exponent_is_refused(tmp_path):
    text = plain(titles="heading_deg,omega_rad_s,heave_re,heave_im", row=lambda mu, w: [mu, w, 1, 1.2345678e-12])
    assert read_table(save(tmp_path / "ship.csv", text[:-1])).motions == THREE[:1]
    for lost in range(2, 14):
        with pytest.raises(InputError, match="cut off in the last number"):
            read_table(save(tmp_path / "ship.csv", text[:-lost]))


def test_a_datawell_spectrum_that_lost_its_short_waves_is_refused(public_data, tmp_path):
    pytest.importorskip("wavespectra")
    source = public_data / "spectra-wavespectra/datawell/buoy}2024-09-09T01h15Z.spt"
    with pytest.raises(InputError, match="cut short"):
        read_spectra(save(tmp_path / source.name, "".join(source.read_text().splitlines(keepends=True)[:40])))


UNITS = [
    *((parse_speed, *each) for each in (("", 1), ("kn", 0.514444), ("KM/H", 0.277778), ("m/s", 1))),
    *((parse_duration, *each) for each in (("", 1), ("s", 1), ("min", 60), ("H", 3600))),
]


@examples(60)
@given(st.decimals(0, 10**6, places=3), st.sampled_from(UNITS), st.sampled_from(["", " "]))
def test_a_quantity_is_its_number_times_its_unit(number, case, space):
    parse, unit, size = case
    assert parse(f"{space}{number}{space}{unit}") == pytest.approx(float(number) * size, rel=1e-5)


@examples(100)
@given(st.text() | st.text("0123456789.,-e hkmnisf/") | st.just("9" * 100_000), st.sampled_from(UNITS))
def test_any_text_is_a_finite_quantity_or_refused(text, case):
    with refused_or_fine(text[:40]):
        assert 0 <= case[0](text) < math.inf
