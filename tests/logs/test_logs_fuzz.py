"""Damaged files give windows of finite numbers or an `InputError` that names them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import Sea, columns, windows, written
from log_writers import EPOCH, WRITERS
from test_logs_formats import DATES, LOG, TIME, dataflash, nmea, telemetry

from seastate_core import InputError
from seastate_core.live.sliding import Sliding
from seastate_core.live.streams.decoder import Decoder
from seastate_core.logs.options import LogOptions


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
    "rtk.bin": dataflash,
    "rtk.tlog": telemetry,
    "phone.csv": lambda: imu().replace("time_s,ax,ay,az", "seconds_elapsed,x,y,z"),
} | {name: lambda each=each: each.write(LOG.round(2)) for name, each in WRITERS.items()}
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
# Places crowd towards the start, where the header is. An edit that removes None overwrites, and keeps the offsets.
PLACES = st.floats(0, 1).map(lambda share: share**3)
EDITS = st.lists(
    st.tuples(
        PLACES, st.sampled_from([None, None, 0, 0, 1, 5, 300, 10**6]), st.sampled_from(PIECES) | st.binary(max_size=6)
    ),
    min_size=1,
    max_size=6,
)
SEEDED = settings(max_examples=15, derandomize=True, deadline=None, database=None)
STREAMS = ["iso.csv", "stamped.nmea", "tss1.txt", "rtk.tlog"]


@cache
def intact(name):
    content = FILES[name]()
    return content if isinstance(content, bytes) else content.encode()


def damaged(name, edits):
    data = intact(name)
    for share, removed, inserted in edits:
        place = int(share * len(data))
        data = data[:place] + inserted + data[place + (len(inserted) if removed is None else removed) :]
    return data


def check(name, read):
    try:
        found, message = read(), name
    except InputError as error:
        found, message = [], str(error)
    assert name in message
    for window in found:
        assert window.series or window.flags
        assert all(np.isfinite(values).all() for values in window.series.values())
        assert all(value is None or np.isfinite(value).all() for value in (window.speed, window.heading, window.yaw))


def streamed(data):
    decoder, sliding = Decoder("stream", LogOptions()), Sliding("stream", LogOptions(), 1200, 600, moored=False)
    pieces = [(piece.tobytes(), EPOCH + n) for n, piece in enumerate(np.array_split(np.frombuffer(data, "u1"), 3))]
    slides = [*(slide for piece in pieces for slide in sliding.add(decoder.feed([piece]))), *sliding.finish()]
    return [window for slide in slides for window in (slide.window, *slide.parts)]


@pytest.mark.parametrize("name", FILES)
@SEEDED
@given(EDITS)
def test_a_damaged_log_never_gives_a_traceback(tmp_path_factory, name, edits):
    check(name, lambda: windows(written(tmp_path_factory.getbasetemp(), damaged(name, edits), name)))


@pytest.mark.parametrize("name", STREAMS)
@SEEDED
@given(EDITS)
def test_a_damaged_stream_never_gives_a_traceback(name, edits):
    check("stream", lambda: streamed(damaged(name, edits)))


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".nc", ".zip", ".ulg", ".tlog", ".nmea", ".bin", ".raw"])
def test_noise_under_any_suffix_is_refused(tmp_path, suffix):
    for content in (b"", np.random.default_rng(0).bytes(20_000)):
        with pytest.raises(InputError):
            windows(written(tmp_path, content, f"log{suffix}"))


def test_a_ulog_that_breaks_off_in_its_definitions_does_not_hang(tmp_path):
    pytest.importorskip("pyulog")
    with pytest.raises(InputError, match="breaks off"):
        windows(written(tmp_path, b"ULog\x01\x12\x35\x01" + bytes(8) + b"\x05\0\0abcd", "log.ulg"))
