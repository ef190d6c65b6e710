"""The Python interface, as a notebook meets it."""

import ast
import importlib.metadata
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
import xarray as xr

import seastate_core as seastate
from seastate_cli.app import app
from seastate_cli.text import with_options

FUNCTIONS = [name for name in seastate.__all__ if inspect.isfunction(getattr(seastate, name))]
SEA = {"sea": "open", "hs": 2, "tp": 8, "wave_heading": 140, "speed": 1, "rate": 4, "seed": 0}
UNITS = {
    r"\bm\b": "hs depth position length breadth draught gm kg roll_gyradius pitch_gyradius",
    r"\bs\b": "tp t1 window every duration roll_period",
    "m/s": "speed speeds",
    "rad/s": "omega omega_p",
    "degrees": "wave_heading heading headings declination",
    "Hz": "rate",
    "kg": "mass",
    "critical": "roll_damping",
}


@pytest.fixture(scope="module")
def dated_log():
    log = seastate.simulate_log("usv", duration=1200, **SEA)
    return log.assign(time=pd.Timestamp("2024-05-31 13:00+02:00") + pd.to_timedelta(log.pop("time_s"), "s"))


def messages():
    """Each string in the library's code, apart from docstrings."""
    for path in Path(seastate.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        yield from (str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_named_and_documented_with_its_unit(name):
    function = getattr(seastate, name)
    entries = re.findall(r"(?m)^ {4}([\w, ]+): (.*)", inspect.getdoc(function).partition("Args:")[2])
    documented = {key: text for keys, text in entries for key in keys.split(", ")}
    assert set(documented) == set(inspect.signature(function).parameters)
    for unit, keys in UNITS.items():
        assert [key for key in documented.keys() & keys.split() if not re.search(unit, documented[key])] == []


def test_the_version_is_the_distributions(run):
    assert seastate.__version__ == importlib.metadata.version("seastate-toolbox") == run("--version")[1].strip()


def test_the_librarys_messages_name_keywords_and_the_command_line_has_an_option_for_each():
    root = typer.main.get_command(app)
    commands = [*root.commands.values(), *root.commands["vessel"].commands.values()]
    options = {option for command in commands for each in command.params for option in each.opts}
    keywords = {key for name in FUNCTIONS for key in inspect.signature(getattr(seastate, name)).parameters}
    texts = list(messages())
    assert [text for text in texts if re.search(r"(^|\s)--[a-z]|\s-[no]\b", text)] == []
    named = {found[0] for text in texts for found in re.finditer(r"`(\w+)(=[^`]+)?`", text) if found[1] in keywords}
    assert len(named) > 30
    assert [each for each in named if with_options(each).split()[0] not in options] == []


def test_one_mistake_is_told_in_pythons_words_and_in_the_command_lines(run):
    seastate.simulate_log("usv", duration=330, **SEA).rename(columns={"roll_deg": "roll"}).to_csv("a `b`.csv")
    with pytest.raises(seastate.InputError, match='pass `angles="deg"`'):
        seastate.estimate("a `b`.csv", vessel="usv")
    assert re.search(r"a `b`.csv: .* pass --angles deg\.", run("estimate --vessel usv", "a `b`.csv")[2])


def test_the_command_lines_files_have_its_options_in_their_flags(run):
    seastate.simulate_log("usv", duration=330, **SEA).drop(columns="speed_mps").to_csv("a.csv")
    printed = run("estimate a.csv --vessel usv -o b.csv -o b.nc -o b.html")[1]
    watched = run("watch a.csv --vessel usv --replay 0 -o c.jsonl")[1]
    written = [Path(name).read_text(encoding="utf-8") for name in ("b.csv", "b.html", "c.jsonl")]
    for text in (printed, watched, *written, xr.load_dataset("b.nc").flags.item()):
        assert "pass --speed to get" in text


def test_a_list_of_speeds_is_an_axis_of_a_response():
    waves = {"omega": [0.5, 0.7, 0.9], "wave_heading": [90, 150]}
    both = seastate.response("yukun", speed=[0, "4kn"], **waves)
    assert both.heave.dims == ("speed", "wave_heading", "omega")
    assert list(both.speed) == pytest.approx([0, 4 * 1852 / 3600])
    for place, speed in enumerate((0, "4kn")):
        np.testing.assert_array_equal(both.pitch[place], seastate.response("yukun", speed=speed, **waves).pitch)


def test_lists_of_heights_and_periods_are_axes_of_the_expected_motions():
    found = seastate.expected_motions("yukun", hs=[1, 4], tp=[7, 9, 12], wave_heading=120)
    assert found.heave.dims == ("hs", "tp", "wave_heading")
    np.testing.assert_allclose(found.heave.sel(hs=4), 4 * found.heave.sel(hs=1), rtol=1e-5)
    one = seastate.expected_motions("yukun", hs=4, tp=9, wave_heading=120)
    np.testing.assert_array_equal(found["roll"].sel(hs=4, tp=9), one["roll"])


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("response", {"omega": 1, "wave_heading": 0, "depth": [10, 20]}, "`depth` takes one value"),
        ("response", {"omega": [[1, 2]], "wave_heading": 0}, "`omega` as a number, or as a flat list"),
        ("response", {"omega": "long", "wave_heading": 0}, "`omega` takes numbers"),
        ("response", {"omega": 1, "wave_heading": 0, "speed": []}, "`speed` as a number"),
        ("expected_motions", {"hs": 1, "tp": 9, "gamma": (1, 3)}, "`gamma` takes one value"),
        ("expected_motions", {"hs": [1] * 101, "tp": [9] * 100}, "up to 10,000 combinations"),
        ("simulate_log", {"hs": [1, 4]}, "`hs` takes one value"),
        ("simulate", {"n": np.array([1, 2])}, "`n` takes one value"),
        ("estimate", {"logs": "a.csv", "speed": pd.Series([1.0, 2.0])}, "`speed` takes one value"),
        ("train", {"epochs": [1, 2]}, "`epochs` takes one value"),
    ],
)
def test_any_other_list_is_a_clear_error(name, given, message):
    with pytest.raises(seastate.InputError, match=message):
        getattr(seastate, name)(vessel="yukun", **given)


def test_dated_results_have_a_time_in_utc(dated_log):
    found = seastate.estimate(dated_log, vessel="usv", window=600, spectra=False)
    assert list(found.time) == list(pd.to_datetime(["2024-05-31 11:00", "2024-05-31 11:10"]))
    assert found.hs.resample(time="1h").mean().item() == pytest.approx(found.hs.mean())
    assert found.to_dataframe().set_index("time").hs["2024-05-31 11:10"] == found.hs[1]
    undated = seastate.simulate_log("usv", duration=330, **SEA)
    assert "time" not in seastate.estimate(undated, vessel="usv").coords
    assert list(seastate.estimate([dated_log, undated], vessel="usv").time.isnull()) == [False, True]


def test_a_watchs_results_are_short_to_read_and_join_into_a_frame(dated_log, tmp_path):
    dated_log.to_csv(tmp_path / "a.csv", index=False)
    results = list(seastate.watch(tmp_path / "a.csv", vessel="usv", replay=0, window=300, every=300))
    assert isinstance(results[0], seastate.Result)
    assert re.fullmatch(r"<Result 2024-05-31T11:00:00Z to \S+: hs [\d.]+ m, tp .{10,70}>", repr(results[0]))
    frame = pd.concat(result.to_dataframe() for result in results)
    assert list(frame.index) == list(pd.date_range("2024-05-31 11:00", periods=4, freq="5min"))
    assert list(frame.hs_low) == pytest.approx([result.row()["hs_low"] for result in results], abs=1e-4)


def test_an_evaluation_is_short_to_read_and_its_frame_gives_its_scores(paper_model):
    evaluation = seastate.evaluate(paper_model)
    assert isinstance(evaluation, seastate.Evaluation)
    assert re.fullmatch(r"<Evaluation of spectral on 600 records, RMSE: hs [\d.]+ m, .{10,60}>", repr(evaluation))
    frame, scores = evaluation.to_dataframe(), evaluation.metrics["hs"]
    assert (frame.hs - frame.hs_true).abs().mean() == pytest.approx(scores["mae"])
    assert frame.hs_true.between(frame.hs_low, frame.hs_high).mean() == pytest.approx(scores["coverage"])
    np.testing.assert_array_equal(frame.hs_true, xr.open_zarr(evaluation.dataset).hs[frame.index])


def test_the_manual_lists_every_flag():
    manual = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].glob("docs/*.md"))
    assert [code for code in seastate.FlagCode if f"`{code}`" not in manual] == []


UNCHANGED = """
import ctypes, gc, logging, os, signal, torch, zarr, numba, pandas

def state():
    levels = logging.getLogger("torch.onnx").level, logging.root.level
    return dict(os.environ), gc.get_threshold(), signal.getsignal(signal.SIGINT), torch.get_num_threads(), levels

def look_up(library, name, real=ctypes.CDLL.__getitem__):
    assert name != "mallopt"
    return real(library, name)

import torch._dynamo, torch.onnx
before, ctypes.CDLL.__getitem__ = state(), look_up
import seastate_core as seastate
seastate.export(seastate.train(seastate.simulate("usv", 24, series=False), epochs=1))
assert state() == before, [(old, new) for old, new in zip(before, state()) if old != new]
"""


def test_the_library_leaves_its_callers_process_as_it_was():
    pytest.importorskip("onnxscript")
    # The command line, which other tests run in this process, sets these.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GOMP_", "MALLOC_"))}
    subprocess.run([sys.executable, "-c", UNCHANGED], check=True, env=environment)
