import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from live_samples import as_csv, assert_same, estimated, voyage
from rich.console import Console
from typer.testing import CliRunner

import seastate_core as seastate
from seastate_cli.app import app
from seastate_cli.panel import Display
from seastate_core import InputError
from seastate_core.live.journal import Journal

COMMAND = [sys.executable, "-m", "seastate_cli", "watch", "-", "--vessel", "usv", "--json", "--every", "5min"]


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "[red]<b>\x1b[2J.csv").write_bytes(as_csv(voyage()[:2400]))
    return path


def replay(log, *options):
    result = CliRunner().invoke(
        app, ["watch", str(log), "--replay", "0", "--vessel", "usv", "--every", "5min", *options]
    )
    assert result.exit_code == 0, result.exception
    return result


@pytest.mark.parametrize("ending", ["SIGTERM", "closed stdout"])
def test_lines_come_at_once_and_it_ends_cleanly_on(ending):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, bufsize=0, **pipes) as process:
        process.stdin.write(as_csv(voyage()[:1400]))
        assert json.loads(process.stdout.readline())["end"] == 300
        if ending == "SIGTERM":
            process.send_signal(signal.SIGTERM)
        else:
            process.stdout.close()
            process.stdin.write(as_csv(voyage()[1400:2500], header=False))
        assert process.wait(60) == 0
        assert process.stderr.read().endswith(b"-: reading.\n")


def test_an_exported_model_is_run_without_torch_to_the_end_of_the_input(paper_model, tmp_path):
    pytest.importorskip("onnxscript")
    exported, path = seastate.export(paper_model, output=tmp_path / "x.onnx"), tmp_path / "log.csv"
    seastate.simulate_log("usv", hs=1.5, tp=8, wave_heading=140, speed=1, duration=1200, seed=0, output=path)
    script = f"""
import sys
from seastate_cli.app import app
for command in (["estimate", {str(path)!r}], ["watch", "-", "--every", "20min"]):
    app([*command, "--model", {str(exported)!r}, "--json"], standalone_mode=False)
assert "torch" not in sys.modules
"""
    recorded, _, live = subprocess.run(
        [sys.executable, "-c", script], input=path.read_bytes(), capture_output=True, check=True
    ).stdout.partition(b"\n]\n")
    assert_same([json.loads(live.splitlines()[-1])], json.loads(recorded + b"]"))
    assert_same(json.loads(recorded + b"]"), estimated(path, vessel=None, model=paper_model))


@pytest.mark.parametrize("name", ["results.jsonl", "results.csv"])
def test_the_results_file_is_added_to_and_a_torn_row_does_not_spoil_it(log, tmp_path, name, monkeypatch):
    path, synced = tmp_path / name, []
    monkeypatch.setattr(os, "fsync", synced.append)
    heights = [json.loads(line)["hs"] for line in replay(log, "--json", "-o", path).stdout.splitlines()]
    assert len(synced) > len(heights) == 2
    whole = path.read_bytes()
    path.write_bytes(whole + whole.splitlines()[-1][:90] + bytes(500))
    replay(log, "-o", path)
    assert path.read_bytes().startswith(whole)
    table = pd.read_csv(path) if name.endswith("csv") else pd.read_json(path, lines=True)
    assert list(table.hs) == pytest.approx(2 * heights)


RELEASED_HEADER = (
    "file,start,end,hs,hs_low,hs_high,tp,tp_low,tp_high,t1,t1_low,t1_high,tz,tz_low,tz_high,wave_heading,"
    "wave_heading_low,wave_heading_high,direction,direction_low,direction_high,spread,spread_low,spread_high,swell_hs,"
    "swell_tp,swell_wave_heading,swell_direction,wind_hs,wind_tp,wind_wave_heading,wind_direction,extrapolated,speed,"
    "flags\n"
)


def test_a_results_file_of_the_first_release_gains_the_new_columns(log, tmp_path):
    row = ",".join(['"a,\nb.csv"', *map(str, range(33)), '"gaps: one, two | spikes: ""é"""']) + "\n"
    (path := tmp_path / "results.csv").write_text(RELEASED_HEADER + 2 * row, encoding="utf-8")
    before = pd.read_csv(path)
    path.write_bytes(path.read_bytes() + b"torn,1,2" + bytes(50))
    path.chmod(0o640)
    heights = [json.loads(line)["hmax"] for line in replay(log, "--json", "-o", path).stdout.splitlines()]
    after = pd.read_csv(path)
    pd.testing.assert_frame_equal(after[before.columns][:2], before, check_dtype=False)
    assert list(after.hmax) == pytest.approx([float("nan")] * 2 + heights, nan_ok=True)
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_file_that_holds_no_results_is_left_alone(log):
    log.write_bytes(before := log.read_bytes()[:-3])
    with pytest.raises(InputError, match="other than results"):
        Journal(log)
    assert log.read_bytes() == before


def test_the_forecasts_page_says_when_the_watch_has_ended(log, tmp_path):
    result = replay(log, "--forecast", tmp_path / "motions.html")
    page = (tmp_path / "motions.html").read_text()
    assert all(text in page for text in ("has ended", "<img", "roll °"))
    assert "\x1b" not in result.output
    assert result.stdout.splitlines()[-1].startswith("600 s  hs ")


def test_the_panel_shows_the_sea_and_then_only_that_it_is_stale(log):
    with log.open("ab") as file:
        file.write(as_csv(voyage()[:40], header=False))
    console, screens = Console(width=80, record=True), []
    with seastate.watch(log, vessel="usv", replay=0, every="5min") as live:
        display = Display(live)
        for result in live:
            display.show(result, 24)
            console.print(display)
            screens.append((result.row(), console.export_text()))
    (row, current), (_, stale) = screens[0], screens[-1]
    assert all(text in current for text in (f"{row['hs']:.2f} m", "spectrum", "roll °", "330", "replaying"))
    assert len(current.splitlines()) <= 24
    assert "STALE" in stale
    assert " m " not in stale
    assert "\x1b" not in current + stale
