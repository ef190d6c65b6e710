"""Any record reads back as it was written: from a file of each format, and from a live stream."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import samples, written
from log_writers import EPOCH, WRITERS

from seastate_core.live.streams.decoder import Decoder
from seastate_core.logs.formats.registry import FORMATS
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import join

HUNDREDTHS = st.integers(-4500, 4500).map(lambda count: count / 100)
RECORDS = st.lists(st.tuples(HUNDREDTHS, HUNDREDTHS, HUNDREDTHS), min_size=14, max_size=30).map(
    lambda rows: pd.DataFrame(
        [(1 + place / 2, *row) for place, row in enumerate(rows)],
        columns=["time_s", "heave_up_m", "roll_deg", "pitch_deg"],
    )
)
SEEDED = settings(max_examples=6, derandomize=True, deadline=None, database=None)


def check(log, record, writer):
    np.testing.assert_allclose(np.diff(log.time), 1 / 1.28 if writer.module == "datawell" else 0.5, atol=1e-6)
    if writer.heave:
        gravity = 9.8 * (writer.heave == "acc_z")
        np.testing.assert_allclose(log.channels[writer.heave] - gravity, record.heave_up_m, atol=1e-9)
    if writer.angles:
        np.testing.assert_allclose(np.degrees(log.channels["roll"]), record.roll_deg, atol=1e-4)
        np.testing.assert_allclose(np.degrees(log.channels["pitch"]), -record.pitch_deg, atol=1e-4)


def test_every_format_has_a_writer():
    assert {writer.module for writer in WRITERS.values()} == {*FORMATS, "delimited"}


@pytest.mark.parametrize("name", WRITERS)
@SEEDED
@given(RECORDS)
def test_a_file_reads_back_the_same(tmp_path_factory, name, record):
    check(samples(written(tmp_path_factory.getbasetemp(), WRITERS[name].write(record), name)), record, WRITERS[name])


@pytest.mark.parametrize("name", ["log.csv", "psxn.txt", "tss1.log", "flight.tlog"])
@SEEDED
@given(RECORDS, st.lists(st.floats(0, 1), max_size=6))
def test_a_stream_reads_back_the_same_wherever_it_is_split(name, record, shares):
    # A stream is not read until it has sent some lines, or as many bytes.
    record = pd.concat([record] * 4).assign(time_s=lambda frame: 1 + np.arange(len(frame)) / 2)
    data, decoder = WRITERS[name].write(record), Decoder("stream", LogOptions())
    bounds = [0, *sorted(int(share * len(data)) for share in shares), None]
    check(join([decoder.feed([(data[first:last], EPOCH)]) for first, last in pairwise(bounds)]), record, WRITERS[name])
