import numpy as np
import pytest

from seastate_core.errors import InputError
from seastate_core.observer import SILENT
from seastate_core.vessels.bem.mesh_file import hull_from_file
from seastate_core.vessels.vessel import Vessel

capytaine = pytest.importorskip("capytaine")

BARGE = Vessel(name="barge", length=20, breadth=6, draught=2, block_coefficient=1, gm=1, roll_period=5)
CORNERS = np.array([(x, y, z) for x in (-10, 10) for y in (-3, 3) for z in (-2, 1)], float)
# A closed box with a metre of freeboard: stern, bow, starboard, port, bottom and deck.
BOX = CORNERS[[[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]]


def write_gdf(path, panels, *, half=False):
    np.savetxt(path, panels.reshape(-1, 3), header=f"box\n1 9.81\n0 {half:d}\n{len(panels)}", comments="")
    return path


def test_a_box_mesh_moves_as_the_stand_in_of_a_barge(solve_table, tmp_path, assert_follows_long_waves):
    # With its origin at the stern, as shipyards have it.
    mesh = write_gdf(tmp_path / "box.gdf", np.add(BOX, (10, 0, 0)))
    table = solve_table(BARGE, mesh=mesh, omega=[0.1, 1.0])
    assert_follows_long_waves(table, 0.1)
    stand_in = solve_table(BARGE, omega=[0.1, 1.0]).values[0, :, 1]
    assert (abs(table.values[0, :, 1] - stand_in).max(axis=0) < 0.04 * abs(stand_in).max(axis=0)).all()


def test_a_lopsided_hull_is_solved_on_both_sides(solve_table, tmp_path, entry, assert_follows_long_waves):
    skewed = BOX + 0.03 * BOX[..., [0]] * (0, 1, 0)
    table = solve_table(BARGE, mesh=write_gdf(tmp_path / "skewed.gdf", skewed), omega=[0.1, 1.0])
    assert_follows_long_waves(table, 0.1)
    # Half a turn maps this hull onto itself, and a mirror does not.
    assert entry(table, "heave", 1, 40) == pytest.approx(entry(table, "heave", 1, 220), rel=1e-3)
    assert entry(table, "heave", 1, 40) != pytest.approx(entry(table, "heave", 1, 320), rel=5e-3)


@pytest.mark.parametrize("kind", ["triangles", "declared half", "deck at the waterline"])
def test_a_box_has_its_textbook_hydrostatics_however_it_is_meshed(tmp_path, kind):
    if kind == "triangles":
        trimesh = pytest.importorskip("trimesh")
        path = tmp_path / "box.v2.STL"
        trimesh.creation.box(bounds=CORNERS[[0, -1]]).export(path, file_type="stl")
    elif kind == "declared half":
        path = write_gdf(tmp_path / "box.gdf", np.maximum(BOX[[0, 1, 3, 4, 5]], (-10, 0, -2)), half=True)
    else:
        path = write_gdf(tmp_path / "box.gdf", np.minimum(BOX, (10, 3, 0)))
    hull = hull_from_file(capytaine, path, BARGE, SILENT)
    assert hull.surface.mass == pytest.approx(1025 * 20 * 6 * 2)
    assert hull.surface.metacentre == pytest.approx(6**2 / (12 * 2) - 2 / 2, abs=0.03)
    assert hull.sides_alike
    assert hull.lid.faces_areas @ hull.lid.faces_normals[:, 2] == pytest.approx(-20 * 6, rel=0.01)


def test_a_catamarans_mesh_and_kg_give_its_stability(solve_table, tmp_path, assert_follows_long_waves):
    twins = np.concatenate([BOX * (1, 0.25, 0.5) + (0, side, 0) for side in (-3.25, 3.25)])
    vessel = Vessel(name="twins", length=20, breadth=8, draught=1, mass=1025 * 60, kg=2)
    table = solve_table(vessel, mesh=write_gdf(tmp_path / "twins.gdf", twins), omega=[0.1, 1.0])
    assert_follows_long_waves(table, 0.1)
    # KB + BM − KG, for two boxes of 20 by 1.5 m.
    gm = 0.5 + 2 * (20 * 1.5**3 / 12 + 30 * 3.25**2) / 60 - 2
    assert table.gm == pytest.approx(gm, rel=0.005)
    assert not table.beyond_last_speed


def test_a_skeg_of_no_thickness_is_left_out(tmp_path):
    skeg = np.array([[(-1, 0, -2), (1, 0, -2), (1, 0, -2.2), (-1, 0, -2.2)]])
    hull = hull_from_file(capytaine, write_gdf(tmp_path / "box.gdf", np.concatenate([BOX, skeg])), BARGE, SILENT)
    assert hull.draught == pytest.approx(2)


@pytest.mark.parametrize(
    ("panels", "cause"),
    [
        (BOX * 1000, "unit is not the metre: scale it by about 0.001"),
        (BOX / 0.3048, "scale it by about 0.305"),
        (BOX[..., [1, 0, 2]] * (-1, 1, 1), "lies along y"),
        (np.maximum(BOX[[0, 1, 3, 4, 5]], (-10, 0, -2)), "half a hull"),
        (np.add(BOX, (0, 0, 2)), "does not cut the water"),
        (np.add(BOX, (0, 0, -2)), "does not cut the water"),
        (np.add(BOX, (0, 0, 0.5)), "draught of 1.5 m.*waterline at z = 0"),
        (BOX[:, ::-1], "normals point into the hull"),
        (np.concatenate([BOX[:1, ::-1], BOX[1:]]), "normals point inwards"),
        (BOX[1:], "holes"),
    ],
)
def test_a_bad_mesh_is_refused_with_its_cause(solve_table, tmp_path, panels, cause):
    with pytest.raises(InputError, match=f"bad.gdf: .*{cause}"):
        solve_table(BARGE, mesh=write_gdf(tmp_path / "bad.gdf", panels))


@pytest.mark.parametrize("name", ["notes.gdf", "notes.docx"])
def test_a_file_that_is_no_mesh_is_refused(solve_table, tmp_path, name):
    (tmp_path / name).write_text("Not a mesh\n")
    with pytest.raises(InputError, match=f"{name}: cannot be read as a mesh"):
        solve_table(BARGE, mesh=tmp_path / name)
