"""A day as a logger leaves it: in many files, packed, cut short, and with changes of speed."""

import gzip

import numpy as np
import pandas as pd
import pytest
from log_samples import Sea, codes, error, samples, window, windows, written

from seastate_core import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows
from seastate_core.logs.tables.columns import recognise

TIME = np.arange(2400) / 2
LOG = Sea().frame(TIME).round(3)
TEXT = LOG.to_csv(index=False).encode()


@pytest.fixture
def folder(tmp_path):
    for number, part in LOG.groupby(TIME // 100):
        part.to_csv(tmp_path / f"log_{number:.0f}.csv{'.gz' * (number < 3)}", index=False)
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    (tmp_path / "log_12.csv").touch()
    return tmp_path


def test_a_folder_of_short_files_is_one_log_and_a_window_is_named_by_its_first(folder):
    found = windows(folder, 600)
    assert [each.name for each in found] == [str(folder / "log_0.csv.gz"), str(folder / "log_6.csv")]
    for part, whole in zip(found, windows(LOG, 600), strict=True):
        assert (part.start, part.flags) == (whole.start, [])
        np.testing.assert_allclose(part.series["heave"], whole.series["heave"], atol=1e-9)


def test_a_file_that_cannot_be_read_costs_only_itself_and_is_named(folder):
    written(folder, "time_s,battery_v\n0,25\n", "log_4.csv")
    found = []
    with pytest.raises(InputError, match=r"log_4\.csv: has no heave"):
        found.extend(read_windows(folder, LogOptions(), 800, moored=False))
    assert [(each.start, each.end, codes(each)) for each in found] == [(0, 800, {"gaps"}), (800, 1200, set())]


def test_a_fault_that_all_files_share_is_told_briefly(folder, tmp_path_factory):
    with pytest.raises(InputError, match=r"^([^ ]+: its heave[^.]+\. ){3}Another 9 cannot"):
        windows(folder, heave="down")
    with pytest.raises(InputError, match="has no logs"):
        windows(tmp_path_factory.mktemp("empty"))


def test_a_gzip_file_that_a_power_cut_ended_gives_what_it_holds(tmp_path):
    packed = gzip.compress(TEXT)
    result = window(written(tmp_path, packed[: len(packed) // 2], "log.csv.gz"))
    assert result.end == pytest.approx(600, abs=20)
    assert error(result.series["heave"], LOG.heave_up_m.to_numpy()) < 0.05
    with pytest.raises(InputError, match="Unpack it first"):
        window(written(tmp_path, packed, "log.parquet.gz"))


def test_a_window_with_several_speeds_is_cut_into_its_steady_parts():
    speed = np.interp(TIME, [0, 400, 420, 600, 620], [1.6, 1.6, 0.8, 0.8, 0]) + 0.3 * np.sin(0.8 * TIME)
    found = windows(LOG.assign(speed_mps=speed))
    np.testing.assert_allclose([(each.start, each.end) for each in found], [(0, 410), (610, 1200)], atol=30)
    assert [each.speed for each in found] == pytest.approx([1.6, 0], abs=0.03)
    assert [[(flag.code, flag.withholds) for flag in each.flags] for each in found] == [[("speed-changes", ())]] * 2
    assert error(found[1].series["heave"], LOG.heave_up_m[found[1].start <= TIME].to_numpy()) < 0.05


def test_nanoseconds_are_not_added_to_a_clock_that_has_its_own_fraction(tmp_path):
    time = 1.7e9 + TIME
    ros = pd.DataFrame({"Time": time, "header.stamp.secs": time // 1, "header.stamp.nsecs": time % 1 * 1e9})
    log = samples(written(tmp_path, ros.assign(heave_m=LOG.heave_up_m).to_csv(index=False)))
    np.testing.assert_array_equal(log.time, time)


def test_a_python_loggers_names_are_known():
    names = {"asctime": "time", "ts_ms": "time", "gps_course_deg": "course", "GNSS_SOG_kn": "sog"}
    assert {title: recognise(title).channel for title in names} == names


@pytest.mark.parametrize(
    ("log", "options"),
    [
        (LOG.drop(columns="heading_deg", errors="ignore").assign(yaw_deg=90.0 * (TIME >= 600)), {}),
        (LOG.drop(columns="heading_deg", errors="ignore").assign(heading=np.where(TIME < 600, 90, 8)), {}),
        (LOG.assign(time_s=pd.to_datetime(86_000 + TIME, unit="s").strftime("%H:%M:%S.%f")), {}),
        (LOG.drop(columns="time_s"), {"rate": 2}),
        (LOG.assign(time_s=TIME % 100), {"rate": 2}),
    ],
    ids=["yaw from any zero", "heading with no unit", "through midnight", "no times", "each from zero"],
)
def test_a_folder_reads_as_its_rows_would_in_one_file(tmp_path, log, options):
    (tmp_path / "parts").mkdir()
    for number, part in log.groupby(TIME // 100):
        part.to_csv(tmp_path / f"parts/{number:.0f}.csv", index=False)
    log.to_csv(tmp_path / "whole.csv", index=False)
    parts, whole = (windows(tmp_path / name, 600, **options) for name in ("parts", "whole.csv"))
    assert len(whole) == 2
    assert [(each.start, each.heading, each.flags) for each in parts] == [(w.start, w.heading, w.flags) for w in whole]


@pytest.mark.parametrize("names", [("raw_data.csv", "raw_data_1.csv"), ("accelerometer.csv", "morning.csv")])
def test_a_name_alone_does_not_make_a_folder_a_phones_export(tmp_path, names):
    for name, (_, part) in zip(names, LOG.groupby(TIME // 600), strict=True):
        part.to_csv(tmp_path / name, index=False)
    assert len(windows(tmp_path, 600)) == 2


def test_a_packed_copy_is_not_read_twice(folder):
    written(folder, gzip.compress((folder / "log_5.csv").read_bytes()), "log_5.csv.gz")
    assert [(each.start, each.flags) for each in windows(folder, 600)] == [(0, []), (600, [])]


def test_much_of_a_log_is_not_dropped_in_silence():
    found, restarts = [], LOG.assign(time_s=np.where(TIME < 600, TIME, TIME % 200))
    with pytest.raises(InputError, match="10 minutes of it give no estimate"):
        found.extend(read_windows(restarts, LogOptions(), 600, moored=False))
    assert len(found) == 1


def test_a_packed_file_of_the_same_name_and_other_rows_is_read(tmp_path):
    for name, (_, part) in zip(("log.csv", "log.csv.gz"), LOG.groupby(TIME // 600), strict=True):
        part.to_csv(tmp_path / name, index=False)
    assert len(windows(tmp_path, 600)) == 2
