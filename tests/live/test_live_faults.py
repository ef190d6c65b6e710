import io
import tracemalloc
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from live_samples import EPOCH, as_csv, assert_same, codes, estimated, played, psxn, sentence, voyage

from seastate_core import InputError
from seastate_core.live import sliding
from seastate_core.live.streams.decoder import Decoder
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples

NAMES = ("hs", "t1", "wave_heading")


def close(row, other, share=0.02):
    assert [row[name] for name in NAMES] == pytest.approx([other[name] for name in NAMES], rel=share)


@pytest.fixture(scope="module")
def clean():
    (row,) = estimated(voyage())
    return row


def test_estimates_start_at_five_minutes_and_narrow_as_the_window_fills(clean):
    found = played(as_csv(voyage()), window=600, every=200)
    assert [(row["start"], row["end"]) for row in found] == [(0, 300), (0, 400), (0, 600), (200, 800), (300, 900)]
    widths = [row["hs_high"] / row["hs_low"] - 1 for row in found]
    assert widths[0] > 1.2 * widths[2]
    assert_same(played(as_csv(voyage()))[-1:], [clean])


def test_bad_checksums_garbage_and_split_and_overlong_lines_change_nothing(clean):
    random = np.random.default_rng(0)
    lines = [f"{EPOCH + place / 4:.2f} ".encode() + line for place, line in enumerate(psxn(voyage()))]
    for place in range(7, len(lines), 50):
        lines[place] = lines[place].replace(b",23,", b",23,9")
    lines[0] = random.bytes(30_000) + b"\n" + lines[0]
    lines[1000] += b"\x1b[2J" * 100_000 + b"\n"
    lines[2000] += random.bytes(5000) + b"\n"
    data = b"".join(lines)
    cuts = [0, *np.sort(random.integers(0, len(data), 3000)), None]
    row = played([(data[a:b], EPOCH + 10 + n / 5) for n, (a, b) in enumerate(pairwise(cuts))], speed=1)[-1]
    close(row, clean)
    assert "bad-lines" in codes(row)


def tss1(log):
    scaled = (100 * log[["heave_up_m", "roll_deg", "pitch_deg"]]).round().astype(int)
    return [f":000000 {heave: 05d}H{roll: 05d} {pitch: 05d}\r\n".encode() for heave, roll, pitch in scaled.values]


def bare(log):
    return log.iloc[:, 1:4].to_csv(index=False, header=False).encode().splitlines(keepends=True)


@pytest.mark.parametrize("lines", [tss1, bare])
def test_lines_without_times_are_timed_by_arrival_and_a_backlog_is_left_out(clean, lines):
    log = voyage()
    arrivals = EPOCH + log.time_s.to_numpy() + np.random.default_rng(0).exponential(0.01, len(log))
    # The link stalls for 40 s, and then delivers what it held.
    arrivals[1600:1760] = arrivals[1760] - 1e-5 * np.arange(160, 0, -1)
    header = "heave_up_m,roll_deg,pitch_deg" if lines is bare else None
    row = played(zip(lines(log), arrivals, strict=True), speed=1, header=header)[-1]
    close(row, estimated(log.drop(range(1600, 1760)))[0])
    close(row, clean, 0.04)
    assert "gaps" in codes(row)


def zda(second):
    return sentence(f"GPZDA,12{second // 60:02d}{second % 60:02d}.00,31,05,2024,,")


def test_sentences_own_times_go_before_their_arrival(tmp_path):
    data = b"".join((b"" if n % 4 else zda(n // 4)) + line for n, line in enumerate(psxn(voyage())))
    (tmp_path / "log.nmea").write_bytes(data)
    assert_same(played(data, speed=1)[-1:], estimated(tmp_path / "log.nmea", speed=1))


def test_motion_goes_on_being_used_when_the_sentences_with_the_time_stop(clean):
    lines = [(b"" if n % 4 or n > 20 else zda(n // 4)) + line for n, line in enumerate(psxn(voyage()))]
    close(played(zip(lines, EPOCH + voyage().time_s, strict=True), speed=1)[-1], clean, 0.03)


def test_noise_is_no_kind_of_stream():
    decoder = Decoder("stream", LogOptions())
    decoder.feed([(np.random.default_rng(0).bytes(100_000) + b"\nax\n5x\nq\nq\n", EPOCH)])
    assert not decoder.kind
    assert len(decoder.feed([(as_csv(voyage()[:50]), EPOCH)])) == 50


def test_the_stump_of_a_sentence_is_not_taken_for_a_stamp():
    decoder, lines = Decoder("stream", LogOptions()), psxn(voyage()[:60])
    for place in (0, 30):
        lines[place] = b"$PSXN,23,0.35" + lines[place]
    counts = [len(decoder.feed([(line, EPOCH + second)])) for second, line in enumerate(lines)]
    assert counts[10:] == [1] * 50


def test_rows_under_a_new_header_that_cannot_be_used_are_not_read_by_the_old_one():
    decoder, log = Decoder("stream", LogOptions()), voyage()[:50]
    assert len(decoder.feed([(as_csv(log), EPOCH)])) == 50
    decoder.interrupt()
    pieces = as_csv(log.rename(columns={"roll_deg": "roll"})), as_csv(log, header=False), as_csv(log)
    assert [len(decoder.feed([(data, EPOCH)])) for data in pieces] == [0, 0, 50]


def test_mavlink_keeps_the_autopilots_time_however_fast_it_comes():
    dialect = pytest.importorskip("pymavlink.dialects.v20.common")
    link, log, pieces = dialect.MAVLink(None, 1, 1), voyage()[:1400], []
    for row in log.itertuples():
        angles, stamp = np.radians([row.roll_deg, row.pitch_deg, row.heading_deg]), round(1e3 * row.time_s)
        height = link.gps_raw_int_encode(1000 * stamp, 6, 0, 0, round(1e3 * row.heave_up_m), 0, 0, 100, 3000, 9)
        data = link.attitude_encode(stamp, *angles, 0, 0, 0).pack(link) + height.pack(link)
        pieces.append((data, EPOCH + row.time_s / 50))
    close(played(pieces)[-1], estimated(log)[0], 0.01)


@pytest.mark.parametrize("start", [-5000, 100, 5000])
def test_the_sea_before_a_jump_of_the_clock_is_forgotten(start):
    calm = voyage(0.5, 320, seed=1)
    *_, before, stale, _, after = played(as_csv(voyage()[:2500]) + as_csv(calm, start=start, header=False))
    assert before["hs"] == pytest.approx(2, rel=0.2)
    assert (stale["hs"], codes(stale)) == (None, {"stale"})
    assert after["start"] == start
    close(after, estimated(calm)[0], 1e-4)


@pytest.mark.parametrize("fault", [np.nan, 0.25])
def test_a_sensor_that_dies_or_hangs_while_the_rest_goes_on_is_stale(fault):
    calm = voyage(0.5, 420, seed=1)
    log = voyage().copy()
    log.loc[log.time_s > 420, ["heave_up_m", "roll_deg", "pitch_deg"]] = fault
    found = played(as_csv(log) + as_csv(calm, start=900, header=False), every=150)
    assert ["stale" in codes(row) for row in found] == [row["hs"] is None for row in found]
    assert [row["end"] for row in found if row["hs"] is None][:4] == [600, 750, 900, 1050]
    close(found[-1], estimated(calm)[0])


def test_after_a_turn_the_old_wave_heading_is_not_shown():
    second = voyage(duration=400, seed=1, wave_heading=230, heading=120)
    found = {
        row["end"]: row for row in played(as_csv(voyage()[:2400]) + as_csv(second, start=600, header=False), every=200)
    }
    after = found[600] if 800 not in found else found[800]
    assert (after["wave_heading"], after["direction"]) == (None, pytest.approx(70, abs=8))
    assert (found[1000]["start"], found[1000]["wave_heading"]) == (600, pytest.approx(230, abs=8))


def test_a_change_of_speed_is_cut_as_estimate_cuts_it():
    still = voyage(duration=600, seed=1, speed=0)
    log = as_csv(voyage()[:2400]) + as_csv(still, start=600, header=False)
    found = played(log, every=1200)[-2:]
    assert [(row["start"], row["end"], row["speed"]) for row in found] == [(0, 600, 1), (600, 1200, 0)]
    for ours, theirs in zip(found, estimated(pd.read_csv(io.BytesIO(log))), strict=True):
        close(ours, theirs)


def test_after_a_change_of_speed_the_last_steady_part_is_given_until_it_is_stale():
    unsteady = voyage(duration=600, seed=1).assign(speed_mps=np.tile(np.repeat([0.0, 3.0], 480), 3)[:2400])
    rows = played(as_csv(voyage()[:2400]) + as_csv(unsteady, start=600, header=False), every=300)
    held, late = rows[-2:]
    assert (held["end"], held["hs"], held["wave_heading"]) == (600, pytest.approx(2, rel=0.2), None)
    assert late["flags"] == ["stale: the vessel has held no steady speed for 10 minutes"]


def test_a_header_is_waited_for_and_a_later_oddity_does_not_end_the_stream(clean):
    text = as_csv(voyage()).splitlines(keepends=True)
    pieces = [b"1,2,3\nbooting\n" * 400, *text[:2000], b'500,"1,234",1,1,30,1\n', *text[2000:]]
    close(played([(data, EPOCH + n / 4) for n, data in enumerate(pieces)])[-1], clean, 0.03)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "sent nothing"),
        (b"1,2,3\n" * 500_000, "`header"),
        (b"time_s,heave_up_m,roll\n" + b"0,1,1\n" * 20, "no unit"),
        (sentence("HEHDT,218.53,T") * 50, "HDT, but no heave"),
        (b":000000  0001H 0001  0001\r\n" * 5000, "`rate"),
        (b"time_s,heave_up_m\n" + b"".join(b"%d,1\n" % n for n in range(100)), "ended after 99 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_stream_that_gives_nothing_says_why(data, message):
    with pytest.raises(InputError, match=message):
        played(data)


def held_after(feed, count):
    tracemalloc.start()
    try:
        for step in range(count):
            feed(step)
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("junk", [b"x" * 110_000, b"y" * 90_000 + b"\n"], ids=["one line", "long lines"])
def test_junk_is_not_kept(junk):
    decoder = Decoder("stream", LogOptions())
    assert held_after(lambda _: decoder.feed([(junk, EPOCH)]), 12) < 6e5


@pytest.mark.parametrize("step", [0.1, 0], ids=["a running clock", "a stopped clock"])
def test_samples_are_not_kept(monkeypatch, step):
    monkeypatch.setattr(sliding, "MOST_ROWS", 20_000)
    window = sliding.Sliding("stream", LogOptions(), 1200, 1e6, moored=True)

    def feed(batch):
        time = step * (1000 * batch + np.arange(1000))
        list(window.add(Samples(time, {"heave": np.sin(time)})))

    assert held_after(feed, 500) < 1e6
