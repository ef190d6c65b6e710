import json
import os
import pickle
import resource
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from fit_samples import orbits, tilting, voyage
from typer.testing import CliRunner

import seastate_core as seastate
from seastate_cli.app import app
from seastate_cli.commands.estimate import show_estimates
from seastate_core.estimation.outcomes import estimate_log, set_up
from seastate_core.estimation.results.result import Result
from seastate_core.flags import Flag
from seastate_core.logs.windows.window import Window


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = voyage(duration=2400)
    frame.assign(time_s=frame.time_s + 1.7e9).to_csv("<b>.csv", index=False)
    return "<b>.csv"


def run(*arguments):
    return CliRunner().invoke(app, ["estimate", *map(str, arguments)], catch_exceptions=False)


def test_json_csv_netcdf_and_the_page_hold_the_same_sea(log, tmp_path):
    wavespectra = pytest.importorskip("wavespectra")
    rows = json.loads(run(log, "--vessel", "usv", "--json", "-o", "a.csv", "-o", "a.nc", "-o", "a.html").stdout)
    assert list(rows[0])[:6] == ["file", "start", "end", "hs", "hs_low", "hs_high"]
    assert (rows[1]["start"], rows[1]["flags"]) == ("2023-11-14T22:33:20Z", [])
    heights = [row["hs"] for row in rows]
    assert list(pd.read_csv("a.csv").hs) == heights
    with xr.open_dataset("a.nc") as written:
        assert written.hs.standard_name == "sea_surface_wave_significant_height"
        assert written.time[1] == np.datetime64("2023-11-14T22:33:20")
    spectra = wavespectra.read_netcdf("a.nc").efth.spec
    np.testing.assert_allclose(spectra.hs(), heights, rtol=0.005)
    np.testing.assert_allclose(spectra.tm01(), [row["t1"] for row in rows], rtol=0.005)
    np.testing.assert_allclose(spectra.dm(), [row["direction"] for row in rows], atol=0.5)
    np.testing.assert_allclose(spectra.dspr(), [row["spread"] for row in rows], atol=1)
    page = (tmp_path / "a.html").read_text()
    assert (f"{heights[0]:.2f}" in page, "&lt;b&gt;.csv" in page, "<b>" in page, "http" in page[:2000]) == (
        True,
        True,
        False,
        False,
    )
    assert page.count("data:image/png") >= 3


def test_a_trained_model_and_a_window_without_numbers_have_pages_too(log, tmp_path, open_model):
    voyage().assign(heave_up_m=0.0).to_csv("dead.csv", index=False)
    run(log, "dead.csv", "--model", open_model, "-o", "model.html", "-o", "model.nc")
    run("dead.csv", "--vessel", "usv", "-o", "dead.html", "-o", "dead.nc")
    assert "2 of 3 windows" in (tmp_path / "model.html").read_text()
    assert "0 of 1 window " in (tmp_path / "dead.html").read_text()
    assert xr.load_dataset("model.nc").hs.count() == 2


def test_a_name_stays_text_in_every_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=1+1 $\\x$ <i>[bold]\x1b[2J"
    (tmp_path / "boat.toml").write_text(
        f"name = {json.dumps(name)}\nlength = 4\nbreadth = 1.5\ndraught = 0.3\nmass = 800\nroll_period = 1.6\n"
    )
    # The last letter is a byte that is no UTF-8.
    voyage(duration=400).assign(heave_up_m=0.0).to_csv(log := f"{name}\udce5.csv", index=False)
    shown = run(log, "--vessel", "boat.toml", "-o", "a.csv", "-o", "a.nc", "-o", "a.html").stdout
    assert r"=1+1 $\x$ <i>[bold]\x1b[2J\udce5.csv" in shown
    assert pd.read_csv("a.csv").file[0] == f"./{name}\\udce5.csv"
    stored, page = xr.load_dataset("a.nc"), (tmp_path / "a.html").read_text()
    assert (stored.file.item(), stored.source.endswith(name)) == (f"{name}\\udce5.csv", True)
    assert (page.count("&lt;i&gt;[bold]"), "<i>" in page) == (3, False)


def test_a_days_table_fits_a_terminal_and_tells_each_thing_once(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "80")
    values = {"hs": 1.5, "tp": 7.5, "t1": 6, "tz": 5.5, "wave_heading": 160, "direction": 270, "spread": 20}
    answer = {name: (value, 0.9 * value, 1.1 * value) for name, value in values.items()}
    times = ["2025-06-01T23:20:07Z", "2025-06-01T23:40:07Z", "2025-06-02T00:00:07Z", "2025-06-02T00:20:07Z"]
    show_estimates(
        [
            Result("a/" + "long" * 15, *span, [Flag("gaps", f"t1 {{}} is missing for {lost} s")], answer).row()
            for span, lost in zip(pairwise(times), (12, 9, 30), strict=True)
        ]
    )
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    assert [text.count(each) for each in ("long" * 15, "06-01 UTC", "06-02 UTC", "23:40–00:00")] == [1] * 4
    assert text.count("1.35–1.65 6.8–8.2") == 3
    assert text.endswith("\n[1] gaps: t1 {} is missing for 9 to 30 s\n")


def test_the_table_has_hmax_and_the_roll_period_where_there_is_room(monkeypatch, capsys):
    answer = {"hs": (2, 1.8, 2.2), "tz": (6, 5.5, 6.5)}
    details = {"hmax": 3.21, "roll_period": 12.3, "roll_period_low": 11.9, "roll_period_high": 12.8}

    def shown(width, details):
        monkeypatch.setenv("COLUMNS", str(width))
        show_estimates([Result("a", 0, 1200, [], answer, details).row()])
        text = capsys.readouterr().out
        assert max(map(len, text.splitlines())) <= width
        return [each in text for each in ("hmax", "3.21", "roll", "11.9–12.8")]

    assert (shown(80, details), shown(35, details)) == ([True] * 4, [True, True, False, False])
    assert shown(28, details) == shown(80, {}) == [False] * 4


@pytest.mark.parametrize("duration", [300, 1200, 10800])
def test_hmax_is_the_mean_of_the_highest_of_waves_drawn_from_forristalls_distribution(duration):
    heights = 0.5 * 8.42 ** (1 / 2.126) * np.random.default_rng(0).weibull(2.126, (2000, duration // 6))
    window, answer = Window("", 100, 100 + duration), {"hs": (2, 1, 3), "tz": (6, 5, 7)}
    assert Result.of(window, [], answer=answer).row()["hmax"] == pytest.approx(heights.max(axis=1).mean(), rel=0.015)
    assert Result.of(window, [], answer={"hs": answer["hs"]}).row()["hmax"] is None


def test_hmax_is_what_a_waverider_met_on_average(public_data):
    folder = public_data / "datawell-hebtools"
    met = pd.read_csv(next(folder.glob("*.hiw")), header=None)[2].to_numpy() / 100
    spectral = pd.read_csv(next(folder.glob("*.his")), header=None)
    seas = [{"hs": (hs / 100,) * 3, "tz": (tz,) * 3} for hs, tz in zip(spectral[5], spectral[4], strict=True)]
    ratio = met / [Result.of(Window("", 0, 1800), [], answer=sea).details["hmax"] for sea in seas]
    # The buoy's highest waves are 6% lower on average. They are over 10% lower than Rayleigh's distribution gives.
    assert ratio.mean() == pytest.approx(1, abs=0.07)
    assert ratio.std() < 0.13


def test_the_wind_and_hmax_reach_every_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = voyage(duration=600)
    gusts = np.sin(2 * np.pi * frame.time_s / 60)
    frame.assign(tws_mps=9 + gusts, twd_deg=250 + gusts).to_csv("log.csv", index=False)
    (row,) = json.loads(run("log.csv", "--vessel", "usv", "--json", "-o", "a.nc", "-o", "a.html").stdout)
    assert (row["true_wind_speed"], row["true_wind_direction"]) == pytest.approx((9, 250), abs=0.1)
    stored = xr.load_dataset("a.nc")
    names = [stored[name].standard_name for name in ("hmax", "true_wind_speed", "true_wind_direction")]
    assert names == ["sea_surface_wave_maximum_height", "wind_speed", "wind_from_direction"]
    assert all(text in (tmp_path / "a.html").read_text() for text in ("hmax is", f"{row['hmax']:.2f}"))


def test_a_spectrum_in_earth_axes_is_turned_to_the_bow():
    surface = orbits([(2, 8, 100)])
    log = tilting(surface, np.radians(40)).assign(north_m=surface.north_m, east_m=surface.east_m)
    result = seastate.estimate(log, vessel="buoy").isel(window=0)
    for density, axis, expected in ((result.efth, "dir", 100), (result.efth_bow, "bearing", 60)):
        assert np.angle((density * np.exp(1j * np.radians(result[axis]))).sum().item(), deg=True) == pytest.approx(
            expected, abs=3
        )
    assert result.wave_heading == pytest.approx(120, abs=3)


def test_a_withheld_direction_is_not_left_in_the_spectrum():
    result = seastate.estimate(voyage(speed=0).rename(columns={"heave_up_m": "heave_m"}), vessel="usv")
    np.testing.assert_allclose(result.efth.min("dir"), result.efth.max("dir"), rtol=1e-5)
    assert result.efth_bow.isnull().all()


def test_an_unreadable_log_does_not_lose_the_others(log, tmp_path):
    (tmp_path / "bad.csv").write_text("a,b\n1,2\n")
    outcome = run("bad.csv", log, "--vessel", "usv", "--json", "-o", "a.csv")
    assert (outcome.exit_code, len(json.loads(outcome.stdout)), len(pd.read_csv("a.csv"))) == (1, 2, 2)
    assert "Error: bad.csv" in outcome.stderr
    with pytest.warns(UserWarning, match="bad.csv"):
        assert seastate.estimate(["bad.csv", log], vessel="usv").hs.count() == 2
    with pytest.raises(seastate.InputError, match=r"bad\.csv"):
        seastate.estimate("bad.csv", vessel="usv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vessel": "usv", "model": "a"}, "not both"),
        ({"model": "a", "depth": 10}, "go with `vessel"),
        ({}, "pass `vessel"),
        ({"vessel": "usv", "depth": float("nan")}, "The depth is"),
        ({"vessel": "yukun", "depth": 30}, "the table is for deep water"),
        ({"vessel": "usv", "position": "1,2"}, "not a position"),
        ({"vessel": "usv", "position": "a,b,c"}, "position"),
        ({"vessel": "usv", "position": (90, 0, 0)}, "off the vessel"),
    ],
)
def test_a_wrong_option_is_named_before_any_log_is_read(options, message):
    with pytest.raises(seastate.InputError, match=message):
        seastate.estimate("nothing.csv", **options)


def test_a_whole_log_can_be_done_in_another_process(log):
    setup = set_up(vessel="usv")
    here, there = (estimate_log(each, False, log) for each in (setup, pickle.loads(pickle.dumps(setup))))
    assert "hs" in here[0].answer
    assert pickle.loads(pickle.dumps(there)) == here


def test_the_fit_imports_none_of_the_slow_libraries(log):
    command = [sys.executable, "-X", "importtime", "-m", "seastate_cli", "estimate", log, "--vessel", "yukun"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "numba" in imported
    assert not imported & {"torch", "xarray", "zarr", "matplotlib", "scipy.signal"}


@pytest.mark.parametrize("output", ["a.csv", "a.nc", "a.html"])
def test_a_full_disk_is_told_in_a_line_and_keeps_the_old_output(run, tmp_path, output):
    seastate.simulate_log("usv", hs=1, tp=6, duration=300, rate=2, seed=0, output=tmp_path / "log.csv")
    assert run(f"estimate log.csv --vessel usv -o {output}")[0] == 0
    before, limits = (tmp_path / output).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        status, _, errors = run(f"estimate log.csv --vessel usv --overwrite -o {output}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, errors) == (1, f"Error: {output}: File too large.")
    assert (tmp_path / output).read_bytes() == before


def test_the_command_ends_under_a_limit_on_memory(tmp_path):
    seastate.simulate_log("usv", hs=1, tp=6, duration=3600, rate=4, seed=1, output=tmp_path / "log.csv")
    done = subprocess.run(
        [sys.executable, "-m", "seastate_cli", "estimate", tmp_path / "log.csv", "--vessel", "usv", "--json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1_400_000_000,) * 2),
        env=os.environ | {"OMP_NUM_THREADS": "2"}, capture_output=True, timeout=120, check=True,
    )  # fmt: skip
    assert b'"hs"' in done.stdout
