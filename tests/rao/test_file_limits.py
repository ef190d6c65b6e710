"""Files past a limit are refused under a memory cap, files run no code, and names stay text."""

import json
import os
import pickle
import subprocess
import sys
import tomllib

import netCDF4
import pytest
from rao_samples import DECLARED, TITLES, aqwa, assert_is_hull, orcaflex, plain, save
from typer.testing import CliRunner

import seastate_core as seastate
from seastate_cli.app import app
from seastate_core import InputError
from seastate_core.vessels.bem.mesh_file import read_mesh
from seastate_core.vessels.formats.registry import read_table
from seastate_core.waves.spectra_files import read_spectra

# The cap leaves each file 500 MB beyond what the libraries take.
CAPPED = """
import json, pathlib, re, resource
import capytaine, netCDF4, trimesh, wavespectra
import seastate_core as seastate
from seastate_core.vessels.bem.mesh_file import read_mesh
from seastate_core.waves.spectra_files import read_spectra
seastate.response("yukun", omega=1, wave_heading=0)
used = 1024 * int(re.search(r"VmSize:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
resource.setrlimit(resource.RLIMIT_AS, (used + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
readers = {"mesh": lambda path: read_mesh(capytaine, path), "spectra": read_spectra}
said = {}
for path in pathlib.Path().glob("*.*"):
    try:
        readers.get(path.name.split("-")[0], lambda path: seastate.response(path, omega=1, wave_heading=0))(path)
    except seastate.InputError as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""


def empty_of(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def declaring_much(path):
    with netCDF4.Dataset(path, "w") as dataset:
        dataset.createDimension("omega", 10**11)
        dataset.createVariable("omega", "f8", ("omega",), chunksizes=(1000,))


def many_faces(path):
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\n" + "f 1 2 3\n" * 60_000)


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(30))
OWN_PERIODS = orcaflex(headings=range(0, 181, 2), omegas=lambda mu: [0.1 + n / 50 + mu / 1e4 for n in range(60)])
SWAN = "SWAN 1\nLONLAT\n1\n0 0\nAFREQ\n{0}\n{1}NDIR\n{0}\n{1}QUANT\n1\nVaDens\nm2/Hz/degr\n-99\n"
BOAT = "breadth = 2.6\ndraught = 0.5\nblock_coefficient = 0.5\ngm = 1\n"
TOO_MUCH = {
    "huge.csv": (empty_of(10**10), "limit for its kind is 200 MB"),
    "huge.nc": (empty_of(10**10), "limit for its kind is 200 MB"),
    "huge.toml": (empty_of(10**10), "limit for its kind is 0.1 MB"),
    "line.re1": ("1 " * 5_000_000, "line 1 has over 50,000 characters"),
    "lines.4": ("\n" * 5_000_000, "over 4,000,000 lines"),
    "lines.lis": (aqwa() + "\n" * 5_000_000, "over 4,000,000 lines"),
    "words.csv": (("word," * 9000 + "\n") * 100, "holds no table"),
    "declared.csv": (DECLARED * 300 + plain(), "over 1000 lines such as"),
    "sparse.csv": (
        f"{DECLARED}speed_kn,{TITLES}\n" + "".join(f"{n},{n},{n},1,0,1,0,1,0\n" for n in range(5000)),
        "5,000 speed by 5,000 heading by 5,000 frequency",
    ),
    "sparse.yml": (OWN_PERIODS, "91 heading by 5,"),
    "aliases.yml": (LAUGHS, "over 5,000,000 values"),
    "loop.yml": ("VesselTypes: &a [*a]\n", "no whole anchor"),
    "deep.yml": ("[\n" * 200_000, "nests over 50 deep"),
    "deep.toml": ("length = " + "[\n" * 9000, "nest too deeply"),
    "dotted.toml": ("a." * 45_000 + "a = 1\n", "over 1,000 characters"),
    "long.toml": (BOAT + "length = 1e300\n", "less than or equal to 600"),
    "thin.toml": (BOAT.replace("2.6", "1e-300") + "length = 8\n", "greater than or equal to 0.001"),
    "declared.nc": (declaring_much, "over 25,000,000 values"),
    "spectra-declared.nc": (declaring_much, "over 200,000,000 values"),
    "spectra-huge.spec": (empty_of(10**9), "limit for its kind is 200 MB"),
    "spectra-count.spec": (SWAN.format(10**10, "1\n"), "counts more than the file holds"),
    "spectra-empty.spec": (SWAN.format(3000, "1\n" * 3000) + "NODATA\n" * 3000, "over 200,000,000 values"),
    "spectra-fine.dirspec": ("NUMBER OF FREQUENCIES = 9\nDIRECTION SPACING = 1e-8\n", "counts more than"),
    "mesh-huge.stl": (empty_of(10**9), "limit for its kind is 20 MB"),
    "mesh-many.obj": (many_faces, "over 50,000 faces"),
    "mesh-many.gdf": ("0 0 0\n" * 60_000, "over 50,000 lines"),
    "mesh-count.pnl": ("a\nb\nc\n6 9000000000 0 0\n", "counts more panels"),
    "mesh-point.mar": ("2 0\n" + "".join(f"{n} 0 0 0\n" for n in range(1, 40_000)), "repeats one corner"),
    "mesh-declared.nc": (declaring_much, "over 2,000,000 values"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's")
def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path):
    for module in ("capytaine", "trimesh", "wavespectra"):
        pytest.importorskip(module)
    for name, (content, _) in TOO_MUCH.items():
        content(tmp_path / name) if callable(content) else save(tmp_path / name, content)
    done = subprocess.run([sys.executable, "-c", CAPPED], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    said = json.loads(done.stdout)
    for name, (_, cause) in TOO_MUCH.items():
        (tmp_path / name).unlink()
        assert name in said[name]
        assert cause in said[name]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="No named pipes")
@pytest.mark.parametrize("name", ["pipe.toml", "pipe.csv"])
def test_a_pipe_is_refused_instead_of_awaited(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(InputError, match=name):
        seastate.load_vessel(tmp_path / name)


def test_choices_may_be_in_capitals_and_titles_padded_with_nuls(tmp_path):
    sea = save(tmp_path / "sea.toml", "hs = 1\ntp = 8\nspectrum = 'JONSWAP'")
    assert seastate.load_sea(sea, "usv").spectrum == "jonswap"
    assert_is_hull(read_table(save(tmp_path / "ship.lis", " AQWA\0\0\0\n" + aqwa())), rel=1e-3)


def test_orcaflex_aliases_are_followed(tmp_path):
    text = orcaflex(HeavePositive="*upwards", general="UnitsSystem: SI\n  Comment: &upwards up")
    assert_is_hull(read_table(save(tmp_path / "ship.yml", text)))


def test_yaml_tags_are_not_run(tmp_path):
    tag = f"!!python/object/apply:os.mkdir ['{tmp_path / 'ran'}']"
    assert_is_hull(read_table(save(tmp_path / "ship.yml", orcaflex(general=f"UnitsSystem: SI\n  Note: {tag}"))))
    assert not (tmp_path / "ran").exists()


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("suffix", [".pkl", ".npy", ".nc", ".csv", ".toml", ".stl", ".glb", ".spec"])
def test_a_pickle_is_never_loaded(tmp_path, suffix):
    capytaine, _ = (pytest.importorskip(module) for module in ("capytaine", "wavespectra"))
    (path := tmp_path / f"trap{suffix}").write_bytes(pickle.dumps(Trap(tmp_path / "ran"), protocol=0))
    readers = (lambda: seastate.response(path, omega=1, wave_heading=0), lambda: read_spectra(path))
    for read in (*readers, lambda: read_mesh(capytaine, path)):
        with pytest.raises(InputError, match="trap"):
            read()
    assert not (tmp_path / "ran").exists()


def test_a_url_in_a_file_is_only_a_path(tmp_path):
    url = save(tmp_path / "ship.csv", plain()).as_uri()
    with pytest.raises(InputError, match="is not there"):
        seastate.load_vessel(save(tmp_path / "boat.toml", f"[response]\nfile = '{url}'\n"))
    with pytest.raises(InputError, match="is not there"):
        seastate.load_sea(save(tmp_path / "sea.toml", f"spectra = '{url}'\n"), "buoy")


NAME = '=1+1<script>"\\\x1b[2J\x7f\x9b\u202e\u2028\n[log]\né😀'


def test_a_name_stays_text_in_the_vessel_file_the_terminal_and_the_report(tmp_path):
    table = save(tmp_path / "<b>\x1b[2J.csv", plain(titles=TITLES.replace("Roll", "A").replace("Pitch", "B")))
    path = seastate.new_vessel(tmp_path / "boat.toml", name=NAME, raos=table)
    assert tomllib.loads(path.read_text(encoding="utf-8"))["name"] == NAME
    assert path.read_text(encoding="utf-8").replace("\n", "").isprintable()

    shown = CliRunner().invoke(app, ["vessel", "show", str(path), "--report", str(tmp_path / "boat.html")], color=True)
    assert r"\x1b[2J.csv" in shown.stdout
    assert shown.output.replace("\n", "").isprintable()
    page = (tmp_path / "boat.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page
