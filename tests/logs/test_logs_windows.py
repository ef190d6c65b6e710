import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import Sea, codes, error, said, samples, window, windows, written

from seastate_core import InputError
from seastate_core.logs import reading
from seastate_core.logs.options import LogOptions
from seastate_core.logs.windowing import make_window
from seastate_core.logs.windows.navigation import ALONG_THE_COURSE, NO_CURRENT, steady_legs
from seastate_core.storage import opening

SEA = Sea()
TIME = np.arange(12_000) / 10
LOG = SEA.frame(TIME)
HEAVE = LOG.heave_up_m.to_numpy()
SLOW = SEA.frame(np.arange(1536) / 1.28)
RANDOM = np.random.default_rng(1).random(len(TIME))
NOISE = np.random.default_rng(2).normal(0, 0.02, len(TIME))


def heaving(values, log=LOG):
    return log.assign(heave_up_m=values)


def test_a_clean_log_comes_out_at_5_hz_in_the_toolboxs_signs():
    clean = window(LOG.assign(heading_deg=218.0, speed_mps=1.5))
    assert (clean.start, clean.end, clean.rate, clean.lowest) == pytest.approx((0, 1200, 5, 0))
    assert (clean.speed, clean.heading, clean.flags, clean.origin) == (1.5, pytest.approx(218), [], None)
    truth = {"heave": HEAVE, "roll": np.radians(LOG.roll_deg), "pitch": -np.radians(LOG.pitch_deg)}
    assert all(error(clean.series[name], np.array(values)[::2]) < 0.02 for name, values in truth.items())
    np.testing.assert_allclose(clean.yaw, np.radians(218))


def test_a_window_says_where_its_speed_and_heading_are_from():
    water, ground = window(LOG.assign(stw_mps=2.0, heading_deg=10.0)), window(LOG.assign(sog_mps=2.0, cog_deg=10.0))
    given, unknown = window(LOG.assign(stw_mps=2.0), speed=3), window(LOG)
    assert [each.speed_source for each in (water, ground, given, unknown)] == ["water", "ground", "given", None]
    assert (water.heading_is_course, ground.heading_is_course) == (False, True)
    assert (ground.flags, given.speeds, unknown.speeds) == ([NO_CURRENT, ALONG_THE_COURSE], None, None)


def test_each_leg_has_its_own_speeds():
    later = TIME >= 600
    whole = window(LOG.assign(sog_mps=np.where(later, 4.6, 4.0), heading_deg=np.where(later, 120.0, 30.0)))
    legs = steady_legs(whole)
    assert [whole.speed, *(leg.speed for leg in legs)] == pytest.approx([4.3, 4.0, 4.6], abs=0.01)
    assert all(len(each.speeds) == len(each.series["heave"]) for each in (whole, *legs))


MENDED = {
    "dropped rows": (LOG[(RANDOM > 0.2) | (TIME < 1) | (TIME > 1199)], "gaps"),
    "short dropouts": (LOG[np.abs(TIME % 30 - 15) > 1.5], "gaps"),
    "empty cells": (heaving(np.where(np.abs(TIME - 500) < 1, np.nan, HEAVE)), "gaps"),
    "fill values": (heaving(np.where(np.abs(TIME % 10 - 5) < 0.7, -9999, HEAVE)), "gaps"),
    "jittered stamps": (LOG.assign(time_s=TIME + 0.08 * RANDOM), None),
    "whole seconds": (LOG.assign(time_s=np.floor(TIME)), None),
    "bursts": (LOG.assign(time_s=TIME // 2 * 2 + TIME % 2 / 100), None),
    "repeated rows": (pd.concat([LOG, LOG[RANDOM < 0.3]]).sort_index(), None),
    "swapped rows": (LOG.iloc[np.argsort(TIME + 0.15 * (RANDOM < 0.01))], None),
    "newest first": (LOG[::-1], None),
    "sorted by heave": (LOG.sort_values("heave_up_m"), None),
    "wild stamps": (LOG.assign(time_s=np.where(RANDOM < 0.002, 1e6, TIME)), None),
    "spikes": (heaving(HEAVE + 3 * (RANDOM < 0.002)), "spikes"),
    "clipping": (heaving(HEAVE.clip(-1, 1)), "clipping"),
    "tide": (heaving(HEAVE + 40 + 2 * np.sin(TIME / 900)), None),
}


@pytest.mark.parametrize("name", MENDED)
def test_ordinary_faults_are_mended_sample_for_sample(name):
    log, code = MENDED[name]
    mended = window(log)
    assert error(mended.series["heave"], HEAVE[::2]) < 0.05
    assert codes(mended) == ({code} if code else set())


def test_spikes_are_found_at_a_buoys_low_rate():
    heave = SLOW.heave_up_m.to_numpy()
    assert error(window(heaving(heave + 2.5 * (RANDOM[:1536] < 0.01), SLOW)).series["heave"], heave) < 0.03


@pytest.mark.parametrize("log", [LOG, SLOW], ids=["fast", "slow"])
@pytest.mark.parametrize(("period", "lost"), [(60, 10), (200, 40), (1200, 500)])
def test_long_dropouts_bias_neither_height_nor_period(log, period, lost):
    kept = log[np.abs(log.time_s % period - period / 2) > lost / 2]
    result, whole = window(kept), log.heave_up_m.to_numpy()
    heave = result.series["heave"]
    assert heave.std() == pytest.approx(kept.heave_up_m.std(), rel=0.005)
    speed = np.diff(whole).std() / np.diff(log.time_s)[0] / whole.std()
    assert np.diff(heave).std() * result.rate / heave.std() == pytest.approx(speed, rel=0.03)
    # What was never measured does not count as length.
    assert len(heave) / result.rate == pytest.approx(1200 - 1200 / period * max(lost - 20, 0), abs=8)


@pytest.mark.parametrize("jitter", [0, 0.4])
def test_vibration_does_not_fold_into_the_waves(jitter):
    time = (np.arange(12_000) + jitter * (2 * RANDOM - 1)) / 40
    time[[0, -1]] = 0, 11_999 / 40
    shaken = window(heaving(SEA.at(time) + 0.3 * np.sin(2 * np.pi * 4.9 * time), SEA.frame(time)))
    assert shaken.rate < 5.1
    assert error(shaken.series["heave"], SEA.at(np.arange(1400) / shaken.rate)) < 0.03


def test_channels_may_have_their_own_rates_and_stamps():
    angles = SEA.frame(np.arange(2400) / 2 + 0.03).drop(columns="heave_up_m")
    mixed = window(pd.concat([LOG[["time_s", "heave_up_m"]], angles]).sort_values("time_s"))
    assert error(mixed.series["roll"], np.radians(LOG.roll_deg.to_numpy()[::2])) < 0.02


def test_readings_that_a_faster_logger_repeats_count_once():
    held = window(LOG.iloc[np.arange(12_000) // 10 * 10].round(2).assign(time_s=TIME))
    assert held.rate == pytest.approx(1)
    assert error(held.series["heave"], HEAVE[10::10]) < 0.03
    assert window(heaving((HEAVE / 10).round(2))).rate == pytest.approx(5)


def test_a_sensor_that_settles_or_sticks_spoils_only_those_seconds():
    settling, stuck = (
        window(heaving(HEAVE + 8 * np.exp(-TIME / 25))),
        window(heaving(np.where(TIME // 100 == 3, 0.3, HEAVE))),
    )
    assert (codes(settling), codes(stuck)) == ({"settling"}, {"stuck"})
    assert [settling.series["heave"].std(), stuck.series["heave"].std()] == pytest.approx([HEAVE.std()] * 2, rel=0.03)


@pytest.mark.parametrize(
    ("heave", "code"),
    [
        (0 * HEAVE + 1, "no-waves"),
        (NOISE, "no-waves"),
        (NOISE + NOISE[::-1].cumsum() / 10, "no-waves"),
        (100 * HEAVE, "implausible"),
        (HEAVE.clip(-0.3, 0.3), "clipping"),
        (np.where(TIME > 100, 0.2, HEAVE), "stuck"),
        (np.where(TIME > 100, np.nan, HEAVE), "gaps"),
    ],
    ids=range(7),
)
def test_a_fault_in_the_first_motion_voids_the_window(heave, code):
    void = window(heaving(heave))
    assert (void.series, codes(void)) == ({}, {code})
    assert "hs" in void.flags[0].withholds


def test_small_waves_in_noise_are_still_waves():
    assert window(heaving(0.03 * HEAVE + NOISE)).series


@pytest.mark.parametrize("roll", [0.0, 57 * LOG.roll_deg, LOG.roll_deg.where(TIME < 300)], ids=["dead", "huge", "lost"])
def test_a_fault_in_roll_leaves_only_roll_out(roll):
    result = window(LOG.assign(roll_deg=roll))
    assert list(result.series) == ["heave", "pitch"]
    assert [flag.withholds for flag in result.flags] == [()]


def test_windows_follow_the_clock_through_gaps_and_jumps():
    def spans(*times):
        time = np.concatenate(times)
        return [(each.start, each.end, codes(each)) for each in windows(SEA.frame(np.arange(len(time)), time), 600)]

    assert spans(np.arange(1499)) == [(0, 600, set()), (600, 1200, set())]
    assert spans(np.arange(1500))[2] == (1200, 1500, set())
    assert spans(np.arange(400), 5e5 + np.arange(600)) == [(0, 400, set()), (5e5, 500_600, set())]
    assert spans(3600 + np.arange(400), np.arange(400)) == [(3600, 4000, set()), (0, 400, {"clock-jump"})]


def test_a_clock_set_back_a_little_does_not_mix_two_stretches():
    result = window(LOG.assign(time_s=TIME - 5.05 * (TIME > 600)))
    assert np.diff(result.series["heave"], 2).std() < 1.5 * np.diff(HEAVE[::2], 2).std()


def test_a_dated_log_counts_from_its_first_stamp():
    dates = pd.Timestamp("2024-05-31T15:00+02:00") + pd.to_timedelta(TIME, unit="s")
    _, second = windows(LOG.drop(columns="time_s").set_axis(dates), 600)
    assert second.origin + pd.Timedelta(seconds=second.start) == pd.Timestamp("2024-05-31T13:10Z")


@pytest.mark.parametrize(
    ("given", "options", "heading", "speed", "words"),
    [
        ({"stw_mps": 2, "sog_mps": 3, "true_heading_deg": 10, "mag_heading_deg": 20, "cog_deg": 30}, {}, 10, 2, None),
        ({"sog_mps": 3, "cog_deg": 30}, {}, 30, 3, "course over ground"),
        ({"sog_mps": 0.1, "cog_deg": 30}, {}, None, 0.1, "over ground"),
        ({"mag_heading_deg": 355}, {}, 355, None, "magnetic north"),
        ({"mag_heading_deg": 355, "speed": 7}, {"declination": 13, "speed": 1}, 8, 1, None),
        ({"heading_deg": np.where(TIME % 2 < 1, 359, 1)}, {}, 0, None, None),
        ({"yaw_deg": -100}, {}, 260, None, "yaw is the compass heading"),
        ({"yaw_deg": np.sin(TIME)}, {}, None, None, None),
        ({"speed_mps": TIME / 400}, {}, None, 1.5, "speed-changes"),
    ],
)
def test_the_best_speed_and_heading_are_used_and_any_stand_in_is_named(given, options, heading, speed, words):
    result = window(LOG.assign(**given), **options)
    assert result.speed == pytest.approx(speed, abs=0.01)
    assert (None if result.heading is None else round(result.heading) % 360) == heading
    assert (result.yaw is None) == (heading is None)
    assert words in said(result) if words else not result.flags


def test_a_turn_through_north_shows_in_the_yaw_and_the_swing():
    turning = window(LOG.assign(heading_deg=(330 + TIME / 20) % 360))
    np.testing.assert_allclose(np.degrees(turning.yaw), 330 + TIME[::2] / 20, atol=0.01)
    assert turning.swing == pytest.approx(60 / np.sqrt(12), rel=0.02)


def test_a_damaged_line_and_a_cut_off_last_row_are_passed_over(tmp_path):
    rows = SLOW.to_csv(index=False).splitlines()
    rows[500] = "\x00\x00ERR,overflow"
    result = window(written(tmp_path, "\n".join(rows) + "\n12"))
    assert error(result.series["heave"], SLOW.heave_up_m.to_numpy()) < 0.02
    assert said(result) == "bad-lines: line 501 could not be read in full"


@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(st.integers(3000, 60_000), st.sampled_from([300, 450, 600]))
def test_a_file_gives_the_windows_of_its_samples_whatever_its_batches(tmp_path_factory, block, length):
    path = written(tmp_path_factory.mktemp("log"), SLOW[RANDOM[:1536] > 0.05].to_csv(index=False))
    whole = samples(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "BLOCK", block)
        found = windows(path, length)
    assert len(found) == {300: 4, 450: 3, 600: 2}[length]
    for each in found:
        alone = make_window(whole, each.start, each.end, LogOptions(), name="", moored=False)
        np.testing.assert_allclose(each.series["pitch"], alone.series["pitch"], atol=1e-9)


def test_a_longer_log_takes_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 100_000)
    peaks = []
    for count in (5, 30):
        time = np.arange(1536 * count) / 1.28
        pd.DataFrame({"time_s": time, "heave_m": np.tile(SLOW.heave_up_m, count)}).to_csv(tmp_path / "log.csv")
        tracemalloc.start()
        assert sum(1 for _ in reading.read_windows(tmp_path / "log.csv", LogOptions(), 1200, moored=True)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_a_window_of_too_many_rows_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MOST_ROWS", 10_000)
    with pytest.raises(InputError, match="over 10,000 rows in one window"):
        window(LOG)


def test_reading_a_table_imports_no_heavy_library(tmp_path):
    LOG[RANDOM > 0.1].to_csv(tmp_path / "log.csv")
    code = (
        "import sys; from seastate_core.logs.reading import *; "
        "assert next(read_windows(sys.argv[1], LogOptions(), None, moored=False)).series; "
        "print(sorted(sys.modules.keys() & {'scipy', 'xarray', 'numba', 'torch', 'vqf', 'netCDF4'}))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "log.csv"], text=True).strip() == "[]"
