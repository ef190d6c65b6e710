"""A box of 20 by 8 by 2 m in the formats of NEMOH and HydroStar."""

import numpy as np
import pytest

from seastate_core.errors import InputError
from seastate_core.observer import SILENT
from seastate_core.vessels.bem.mesh_file import hull_from_file
from seastate_core.vessels.vessel import Vessel

capytaine = pytest.importorskip("capytaine")

BOX = Vessel(name="box", length=20, breadth=8, draught=2, mass=328_000, gm=2)
STERN, BOW, STARBOARD, PORT, BOTTOM = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4)


def box(symmetry=0):
    """The nodes and panels of the whole, of the port half for a symmetry of 1, or of its fore part for 2."""
    nodes = [(x, y, z) for x in (0 if symmetry == 2 else -10, 10) for y in (0 if symmetry else -4, 4) for z in (-2, 0)]
    return nodes, [BOW, PORT, BOTTOM, STERN, STARBOARD][: 5 - symmetry]


def line(*cells):
    return " ".join(map(str, cells)) + "\n"


def nemoh(symmetry=0):
    nodes, panels = box(symmetry)
    text = line(2, symmetry) + "".join(line(n, *map(float, node)) for n, node in enumerate(nodes, 1)) + "0 0. 0. 0.\n"
    return text + "".join(line(*np.add(panel, 1)) for panel in panels) + "0 0 0 0\n"


def hydrostar(labels=range(8), symmetry=0, header="", triangles=False):
    nodes, panels = box(symmetry)
    if triangles:
        panels = [three for a, b, c, d in panels for three in ((a, b, c), (a, c, d))]
    text = f"PROJECT box\n\n{header}\nNBBODY 1\nCOORDINATES\n"
    text += "".join(line(label, *node) for label, node in zip(labels, nodes, strict=True))
    first, *others = ([labels[n] for n in panel] for panel in panels)
    text += f"ENDCOORDINATES\nPANEL TYPE 0\n{line(*first)}ENDPANEL\nPANEL TYPE 1\n"
    return text + "".join(line(10 * n, *panel) for n, panel in enumerate(others)) + "ENDPANEL\nENDFILE\n"


def load(tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    return hull_from_file(capytaine, tmp_path / name, BOX, SILENT)


MESHES = {
    "whole.dat": nemoh(),
    "half.DAT": nemoh(symmetry=1),
    "fortran.mar": "\n" + nemoh().replace("10.0", "1.0D+01").replace(" ", ", ").replace("\n", "\r\n\r\n"),
    "from_zero.hst": hydrostar(),
    "from_one.hst": hydrostar(range(1, 9)),
    "any_order.hst": hydrostar([70, 3, 1001, 8, 0, 12, 5, 44], triangles=True),
    "half.hst": hydrostar(symmetry=1, header="SYMMETRY 1"),
    "quarter.hst": hydrostar(symmetry=2, header="SYMMETRY_BODY 1 2"),
    "whole_but_declared.hst": hydrostar(header="SYMMETRY_BODY 1 1"),
    "lower_case.hst": hydrostar().lower().replace("\n3 ", "  # A note\n3 "),
}


@pytest.mark.parametrize("name", MESHES)
def test_a_box_has_its_size_and_displacement(tmp_path, name):
    hull = load(tmp_path, name, MESHES[name])
    assert np.ptp(hull.wetted.merged().vertices, axis=0) == pytest.approx([20, 8, 2])
    assert hull.surface.mass == pytest.approx(1025 * 20 * 8 * 2)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("box.dat", nemoh().partition("0 0. 0. 0.")[0], "cut short"),
        ("box.dat", nemoh().replace("5 7 8 6", "4 6 7 0"), "line 11: there is no node 0"),
        ("box.dat", nemoh().replace("2 -10.0", "2 ten"), "line 3 is not a node's"),
        ("box.dat", "Not a mesh\n", "cannot be read as a mesh"),
        ("box.hst", hydrostar([0, 1, 2, 3, 4, 5, 6, 6]), "line 13: node 6 is there twice"),
        ("box.hst", "1 1 0.0\n1 2 0.0\n", "holds no panels"),
    ],
    ids=["cut", "unknown node", "word", "other kind", "repeated node", "WAMIT's hydrostatics"],
)
def test_a_fault_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load(tmp_path, name, text)
