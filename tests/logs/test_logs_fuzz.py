"""Damaged files give windows of finite numbers or an `InputError`."""

from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import Sea, columns, windows, written
from test_logs_formats import DATES, LOG, TIME, dataflash, nmea, telemetry

from seastate_core import InputError


def imu():
    buoy = Sea().buoy(TIME)
    parts = columns("a{}", buoy["acc"]) | columns("g{}", buoy["gyro"]) | columns("m{}", buoy["mag"])
    return pd.DataFrame({"time_s": TIME} | parts).round(4).to_csv(index=False)


def table(**given):
    return LOG.round(3).assign(**given, heading_deg=20, sog_kn=3).to_csv(index=False)


FILES = {
    "elapsed.csv": table,
    "iso.csv": lambda: table(time_s=DATES).replace("time_s", "time"),
    "dates.csv": lambda: (
        table(time_s=DATES.strftime("%d/%m/%Y,%H:%M:%S.%f")).replace("time_s", "date,time").replace('"', "")
    ),
    "imu.csv": imu,
    "stamped.nmea": lambda: nmea("PRDID"),
    "bare.nmea": lambda: nmea("XDR", "none"),
    "tss1.txt": lambda: nmea("TSS1", "month first"),
    "log.bin": dataflash,
    "log.tlog": telemetry,
    "buoy.raw": lambda: "".join(f" 0, {round(100 * heave)}, 3, -4\n" for heave in LOG.heave_up_m),
    "flt.csv": lambda: (
        "millis,GPS_Epoch_Time(s),outx(mm),outy(mm),outz(mm)\n"
        + (LOG * [1, 1e3, 1e3, 1e3] + [1.7e9, 0, 0, 0]).to_csv(header=False)
    ),
    "xsens.txt": lambda: "// Sample rate: 2Hz\nCounter\tRoll\tPitch\n" + LOG.iloc[:, 2:].to_csv(sep="\t", header=False),
    "phone.csv": lambda: imu().replace("time_s,ax,ay,az", "seconds_elapsed,x,y,z"),
}
PIECES = [
    b",",
    b'"',
    b"\n",
    b"\r",
    b"\0" * 50,
    b"$",
    b"*",
    b":",
    b"-",
    b"9" * 30,
    b"e300",
    b"e3000000000",
    b"inf",
    b"\xff\xfd",
    b"\xa3\x95\x80",
]
# Places crowd towards the start, where the header is.
PLACES = st.floats(0, 1).map(lambda share: share**3)
EDITS = st.lists(
    st.tuples(PLACES, st.sampled_from([0, 0, 1, 5, 300, 10**6]), st.sampled_from(PIECES) | st.binary(max_size=6)),
    min_size=1,
    max_size=6,
)


@cache
def intact(name):
    content = FILES[name]()
    return content if isinstance(content, bytes) else content.encode()


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(EDITS)
def test_a_damaged_log_never_gives_a_traceback(tmp_path_factory, name, edits):
    data = intact(name)
    for share, removed, inserted in edits:
        place = int(share * len(data))
        data = data[:place] + inserted + data[place + removed :]
    with suppress(InputError):
        for window in windows(written(tmp_path_factory.getbasetemp(), data, name)):
            assert window.series or window.flags
            assert all(np.isfinite(values).all() for values in window.series.values())
            assert all(
                value is None or np.isfinite(value).all() for value in (window.speed, window.heading, window.yaw)
            )


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".nc", ".zip", ".ulg", ".tlog", ".nmea", ".bin", ".raw"])
def test_noise_under_any_suffix_is_refused(tmp_path, suffix):
    for content in (b"", np.random.default_rng(0).bytes(20_000)):
        with pytest.raises(InputError):
            windows(written(tmp_path, content, f"log{suffix}"))


def test_a_ulog_that_breaks_off_in_its_definitions_does_not_hang(tmp_path):
    pytest.importorskip("pyulog")
    with pytest.raises(InputError, match="breaks off"):
        windows(written(tmp_path, b"ULog\x01\x12\x35\x01" + bytes(8) + b"\x05\0\0abcd", "log.ulg"))
