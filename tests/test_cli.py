import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr


def test_the_chain_needs_no_paths(run, tmp_path):
    _, dataset, _ = run("simulate --vessel usv -n 600")
    assert dataset.strip() in run("features")[2]
    assert "peak_density" in xr.open_zarr(dataset.strip())
    code, model, notes = run("train --arch spectral --epochs 40")
    assert (code, "minutes" in notes) == (0, True)
    _, out, notes = run("evaluate --json --report report.html")
    assert model.strip() in notes
    assert json.loads(out)["n"] == 60
    assert json.loads(out)["metrics"]["hs"]["nse"] > 0.9
    assert (tmp_path / "report.html").read_text().count("data:image/png") == 4
    assert "RMSE" in run("evaluate")[1]


def test_a_simulated_log_is_estimated_as_json_table_and_csv(run, open_model):
    run("simulate --vessel usv --sea open --hs 2 --tp 8 --speed 2kn --duration 40min --seed 1 -o =a.csv")
    assert pd.read_csv("=a.csv").speed_mps[0] == pytest.approx(1.0289)
    rows = json.loads(run("estimate =a.csv --json -o out.csv --model", open_model)[1])
    assert [(row["file"], row["start"], row["end"]) for row in rows] == [("=a.csv", 0, 1200), ("=a.csv", 1200, 2400)]
    assert rows[0]["hs"] == pytest.approx(2, rel=0.15)
    written = pd.read_csv("out.csv")
    assert (written.hs[0], written.file[0]) == (rows[0]["hs"], "./=a.csv")
    assert f"{rows[1]['hs']:.2f}" in run("estimate =a.csv --model", open_model)[1]


def test_a_vessels_name_stays_text(run, tmp_path):
    name = "<script>[/bold]\\u001b[2J../x"
    (tmp_path / "v.toml").write_text(f'name = "{name}"\nlength=8\nbreadth=2\ndraught=0.5\nmass=4000\ngm=1')
    _, path, notes = run("simulate --vessel v.toml -n 40 --no-series")
    assert "<script>[/bold]\\x1b[2J../x" in notes
    assert (tmp_path / path.strip()).parent == tmp_path / "runs"
    run("train --epochs 1")
    run("evaluate --report r.html")
    assert "&lt;script&gt;" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate --vessel usv -n 0", "Ask for 1"),
        ("simulate --vessel usv -n many", "Invalid value for '-n'"),
        ("simulate --vessel usv", "Give -n"),
        ("simulate --vessel yacht -n 1", "no such vessel"),
        ("simulate --vessel usv --sea calm -n 1", "no such sea"),
        ("simulate --vessel usv --hs -1 -o a.csv", "hs is -1"),
        ("simulate --vessel usv --hs nan -o a.csv", "hs is nan"),
        ("simulate --vessel usv --speed fast -o a.csv", "not a speed"),
        ("simulate --vessel usv --duration 9999h -o a.csv", "duration is"),
        ("simulate --vessel usv --tp 4 --rate 0.5 -o a.csv", "misses these waves"),
        ("simulate --vessel usv -n 1 --seed -1", "seed"),
        ("simulate --vessel usv --tp 4 --rate 0.5 --sea open -n 1", "misses these waves"),
        ("simulate --vessel usv --tp 2.5 -n 1", "Pass --sea open"),
        ("simulate --vessel buoy --speed 2 -n 1", "is moored"),
        ("simulate --vessel usv -n 1 -o a.nc", "Zarr"),
        ("simulate --vessel usv -n 1 --motions sway", "has no sway"),
        ("features", "holds no dataset"),
        ("features .", "not a whole seastate dataset"),
        ("train nothing.zarr", "no such dataset"),
        ("train --arch transformer", "not a network"),
        ("train --arch mlp --attn ca", "has no attention"),
        ("train --motions heave,yaw", "not a motion"),
        ("train --max-minutes 0", "above 0"),
        ("evaluate", "holds no model"),
        ("estimate a.csv --model nothing", "no such model"),
        ("estimate a.csv --window 10s", "too short"),
        ("estimate a.csv --heave sideways", "'up' or 'down'"),
        ("estimate a.csv -o a.csv --overwrite", "one of the logs"),
        ("estimate day -o day/a.csv --overwrite", "in the folder of logs"),
    ],
)
def test_a_mistake_gives_one_message_and_no_output(run, tmp_path, line, message):
    code, out, err = run(line)
    assert (code != 0, out, err.count("Error")) == (True, "", 1)
    assert message in err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def imported_by(*arguments, cwd):
    command = [sys.executable, "-X", "importtime", "-m", "seastate_cli", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True, cwd=cwd).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_commands_import_only_what_they_need(tmp_path):
    for_help = imported_by("--help", cwd=tmp_path)
    assert "typer" in for_help
    assert not for_help & {"numpy", "numba", "torch", "pydantic"}
    assert not imported_by("simulate", "--vessel", "usv", "-n", "1", cwd=tmp_path) & {"torch", "xarray", "matplotlib"}


def test_a_new_vessel_file_serves_as_it_is_and_with_every_option_uncommented(run, tmp_path):
    run("vessel new boat --length 9 --breadth 3 --draught 0.6 --mass 7000 --roll-period 3.1")
    out = run("vessel show boat.toml --report boat.html")[1]
    assert "roll             3.1 s" in out
    assert "Speeds up to 2.82 m/s" in out
    assert (tmp_path / "boat.html").read_text().count("data:image/png") == 6
    assert "--overwrite" in run("vessel new boat")[2]
    lines = (tmp_path / "boat.toml").read_text().partition("[response]")[0].splitlines()[1:]
    (tmp_path / "all.toml").write_text("\n".join(line.removeprefix("# ") for line in lines))
    assert run("simulate --vessel all.toml -n 1")[0] == 0


def test_vessel_response_gives_amplitudes_and_phases(run):
    found = json.loads(run("vessel response usv --omega 1.2 --wave-heading 130 --speed 2 --json")[1])
    assert found["roll"] == pytest.approx({"amplitude": 0.114024, "phase": -92.3546}, rel=1e-5)
    assert "0.9591 m/m" in run("vessel response yukun --omega 0.5 --wave-heading 120")[1]


def test_a_solved_vessel_keeps_its_sensor_and_takes_its_table(run, tmp_path, monkeypatch):
    pytest.importorskip("capytaine")
    monkeypatch.setattr("seastate_core.vessels.bem.solve._SOLVED", 6)
    (tmp_path / "v.toml").write_text(
        "length=105\nbreadth=18\ndraught=5.4\nmass=5878800\ngm=1.7\n[sensor]\nposition=[30,0,0]"
    )
    solved = run("vessel solve v.toml")[1].strip()
    found = json.loads(run("vessel response --omega 0.2 --wave-heading 180 --json", solved)[1])
    assert len(found) == 6
    assert len(json.loads(run("vessel response --omega 0.5 --wave-heading 150 --speed 12 --json", solved)[1])) == 6
    assert found["heave"]["phase"] == pytest.approx(math.degrees(30 * 0.2**2 / 9.81), rel=0.03)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("es", ["estimate"]), ("vessel sh", ["show"]), ("simulate --ves", ["--vessel"]), ("estimate log", [])],
)
def test_bash_completes_commands_and_options_and_leaves_files_to_the_shell(typed, offered):
    script = f"""
    eval "$(_SEASTATE_COMPLETE=source_bash seastate)"
    COMP_WORDS=(seastate {typed}) COMP_CWORD={len(typed.split())}
    _seastate_completion seastate
    echo "${{COMPREPLY[@]}}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    assert (
        subprocess.check_output(["bash", "-c", script], text=True, env=os.environ | {"PATH": path}).split() == offered
    )


def test_the_version_is_the_same_everywhere(run):
    root, version = Path(__file__).parents[1], run("--version")[1].strip()
    assert f"\nversion: {version}\n" in (root / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (root / "CHANGELOG.md").read_text()
