"""Reading a mesh file within limits. Capytaine reads most formats, and those of NEMOH and HydroStar are read here."""

import io
import re
import warnings
from collections import Counter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from seastate_core.errors import InputError
from seastate_core.extras import require
from seastate_core.storage.reading import MEGABYTE, read_lines, read_netcdf, readable_as, require_file
from seastate_kernels.jit import Array

_TRIMESH_FORMATS = ("stl", "obj", "ply", "off", "glb", "gltf")
_CAPYTAINE_FORMATS = ("gdf", "wamit", "pnl", "hams")
_MOST_BYTES = 20 * MEGABYTE
# Of faces, and of lines in a panel format. Several times what the solver takes, as most may be above water.
_MOST_FACES = 50_000
_MOST_REPEATS = 1000
_NEMOH_HEADER = re.compile(r"\s*2[\s,]+[01](\s|$)")

# A line's number and its cells.
_Row = tuple[int, list[str]]


class _Panels(NamedTuple):
    """`faces` (n, 4) index `vertices` (m, 3). The file holds one side of each `mirrored` axis, 0 for x and 1 for y."""

    vertices: Array
    faces: Array
    mirrored: tuple[int, ...]


def read_mesh(capytaine: ModuleType, path: Path) -> Any:
    """The whole of a mesh, with any declared symmetry filled in, as a Capytaine mesh."""
    require_file(path, most_bytes=_MOST_BYTES)
    mend = (
        "Give a complete .stl, .obj, .gdf, .hst or .pnl file or NEMOH's .dat or .mar, "
        "or install meshio for other formats."
    )
    # The readers warn of faults that are refused by name afterwards.
    with readable_as("a mesh", path, mend), warnings.catch_warnings(action="ignore"):
        mesh = _load(capytaine, path, path.suffix.lower().lstrip(".")).merged()
    if not (mesh.nb_faces and mesh.vertices.shape[1:] == (3,) and np.abs(mesh.vertices).max() < 1e9):
        raise InputError(f"{path}: holds no panels, or a corner that is not a sound x, y, z. Export the mesh again.")
    return mesh


def _load(capytaine: ModuleType, path: Path, kind: str) -> Any:
    if kind in ("hst", "hydrostar"):
        vertices, faces, mirrored = _read_hydrostar(path, _rows(path))
    elif kind in ("mar", "nemoh") or (kind == "dat" and _has_nemoh_header(path)):
        vertices, faces, mirrored = _read_nemoh(path, _rows(path))
    else:
        return capytaine.load_mesh(_source(path, kind), file_format=kind)
    mesh = capytaine.Mesh(vertices, faces)
    for axis in mirrored:
        mesh = capytaine.ReflectionSymmetricMesh(mesh, plane=("yOz", "xOz")[axis])
    return mesh


def _source(path: Path, kind: str) -> Any:
    """What Capytaine is to load, once it is known to be small enough."""
    if kind in _TRIMESH_FORMATS:
        scene = require("trimesh", extra="bem").load_scene(path.resolve(), file_type=kind, skip_materials=True)
        if sum(len(scene.geometry[scene.graph[node][1]].faces) for node in scene.graph.nodes_geometry) > _MOST_FACES:
            raise InputError(f"{path}: has over {_MOST_FACES:,} faces. Mesh the hull again with 1000 to 2000 panels.")
        return scene.to_mesh()
    if kind in ("nc", "netcdf"):
        return read_netcdf(path, most_values=40 * _MOST_FACES)
    if kind not in _CAPYTAINE_FORMATS:
        return path.resolve()
    lines = _lines(path)
    counts = re.findall(r"\d[\d_]*", "".join(lines[3:4])) if kind in ("pnl", "hams") else []
    if any(int(count) > len(lines) for count in counts):
        raise InputError(f"{path}: line 4 counts more panels or corners than there are lines. Export it again.")
    return io.StringIO("\n".join(lines))


def _lines(path: Path) -> list[str]:
    lines = read_lines(path, most_bytes=_MOST_BYTES, most_lines=_MOST_FACES, longest_line=1000)
    # Capytaine compares each repeat of a corner with every other.
    corners = Counter(tuple(cells[-3:]) for line in lines if (cells := line.replace(",", " ").split()))
    if max(corners.values(), default=0) > _MOST_REPEATS:
        raise InputError(f"{path}: repeats one corner over {_MOST_REPEATS} times. Export it again with more digits.")
    return lines


def _rows(path: Path) -> list[_Row]:
    """The lines that hold more than a comment, in capitals."""
    cells = (re.split("[#!]", line.upper())[0].replace(",", " ").split() for line in _lines(path))
    return [(number, row) for number, row in enumerate(cells, 1) if row]


def _has_nemoh_header(path: Path) -> bool:
    """Tecplot's and other programs' meshes have the suffix .dat too."""
    lines = read_lines(path, most_bytes=_MOST_BYTES, most_lines=_MOST_BYTES, longest_line=_MOST_BYTES)
    return bool(_NEMOH_HEADER.match(next(filter(str.strip, lines), "")))


def _read_nemoh(path: Path, rows: list[_Row]) -> _Panels:
    """A header, the nodes and the panels. A row of zeros ends each list, and panels count the nodes from 1."""
    ends = [index for index, (_, cells) in enumerate(rows) if index and cells[0] == "0"]
    if not ends:
        raise InputError(f"{path}: has no row of zeros after its nodes, so it is cut short. Export it again.")
    nodes, panels = rows[1 : ends[0]], rows[ends[0] + 1 : ends[1] if ends[1:] else None]
    vertices = [_numbers(path, row, float, (4,), "a node's number, x, y and z")[1:] for row in nodes]
    faces = _faces(path, panels, {index + 1: index for index in range(len(nodes))})
    return _Panels(np.array(vertices), faces, (1,) if rows[0][1][1:2] == ["1"] else ())


def _read_hydrostar(path: Path, rows: list[_Row]) -> _Panels:
    """Blocks of nodes and of panels. Nodes may be numbered from anywhere, with gaps and in any order."""
    vertices: list[list[float]] = []
    indices: dict[int, int] = {}
    panels: list[_Row] = []
    block, numbered, symmetry = "", False, "0"
    for row in rows:
        line, cells = row
        keyword = cells[0].rstrip(":")
        if keyword == "ENDFILE":
            break
        if keyword.startswith(("COORDINATES", "PANEL", "END")):
            block, numbered = keyword, cells[-1] == "1"
        elif block.startswith("COORDINATES"):
            *label, x, y, z = _numbers(path, row, float, (3, 4), "a node's number, x, y and z")
            node = int(label[0]) if label else len(vertices) + 1
            if indices.setdefault(node, len(vertices)) != len(vertices):
                raise InputError(f"{path}: line {line}: node {node} is there twice. Give each node its own number.")
            vertices.append([x, y, z])
        elif block.startswith("PANEL"):
            # A panel of type 1 starts with its own number.
            panels.append((line, cells[1:] if numbered else cells))
        elif keyword == "SYMMETRY" or cells[:2] == ["SYMMETRY_BODY", "1"]:
            symmetry = cells[-1]
    points = np.array(vertices).reshape(-1, 3)
    faces = _faces(path, panels, indices)
    # Some exporters declare a symmetry and still write the whole hull.
    low, high = points[faces].min(axis=(0, 1)), points[faces].max(axis=(0, 1))
    one_sided = np.minimum(-low, high) < 0.01 * (high - low)
    return _Panels(points, faces, tuple(axis for axis in {"1": [1], "2": [0, 1]}.get(symmetry, []) if one_sided[axis]))


def _numbers(path: Path, row: _Row, kind: type, counts: tuple[int, ...], what: str) -> list[Any]:
    line, cells = row
    try:
        # Fortran may write D for an exponent.
        numbers = [kind(cell.replace("D", "E")) for cell in cells]
    except ValueError:
        numbers = []
    if len(numbers) not in counts:
        raise InputError(f"{path}: line {line} is not {what}. Correct it, or export the mesh again.")
    return numbers


def _faces(path: Path, panels: list[_Row], indices: dict[int, int]) -> Array:
    """Each panel's four vertices, from the `indices` of the nodes' numbers. A triangle repeats its last."""
    if not panels:
        raise InputError(f"{path}: holds no panels. Give the whole mesh, with its nodes and panels.")
    faces = []
    for row in panels:
        nodes = _numbers(path, row, int, (3, 4), "a panel of three or four nodes")
        if unknown := [node for node in nodes if node not in indices]:
            raise InputError(f"{path}: line {row[0]}: there is no node {unknown[0]}. Export the mesh again.")
        faces.append([indices[node] for node in [*nodes, nodes[-1]][:4]])
    return np.array(faces)
