import struct
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from log_samples import Sea, codes, error, said, samples, sentence, window, windows, written

from seastate_core import InputError
from seastate_core.logs.formats.nmea import NmeaParser
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import join
from seastate_core.logs.tables.cells import from_bytes

TIME = np.arange(640) / 2
LOG = Sea().frame(TIME)
# Midnight passes during the log.
START = pd.Timestamp("2024-05-31T23:58:00Z")
DATES = START + pd.to_timedelta(TIME, unit="s")
KNOT = 1852 / 3600


def tss1(heave, roll, pitch, status="F"):
    return f":00FFCA {round(100 * heave): 05d}{status}{round(100 * roll): 05d} {round(100 * pitch): 05d}"


MOTIONS = {
    "PSXN": lambda date, heave, roll, pitch: [sentence(f"PSXN,23,{roll:.2f},{pitch:.2f},218.0,{-heave:.2f}")],
    "PASHR": lambda date, heave, roll, pitch: [
        sentence(f"PASHR,{date:%H%M%S.%f},218.0,T,{roll:+.2f},{pitch:+.2f},{heave:+.2f},0,0,0,1,1")
    ],
    "TSS1": lambda date, *motions: [tss1(*motions)],
    "PRDID": lambda date, heave, roll, pitch: [
        sentence(f"GPGGA,{date:%H%M%S.%f},2200.1,S,01756.3,W,4,12,0.7,{heave + 12:.3f},M,4.6,M,,"),
        f"$PRDID,{pitch:.2f},{roll:.2f},218.0",
    ],
    "XDR": lambda date, heave, roll, pitch: [sentence(f"IIXDR,C,21,C,AIR,A,{pitch:.2f},D,PTCH,A,{roll:.2f},D,ROLL")],
}
STAMPS = {
    "iso": lambda date: f"{date:%Y-%m-%dT%H:%M:%S.%f}Z ",
    "bracketed": lambda date: f"[{date:%Y/%m/%d %H:%M:%S.%f}] ",
    "month first": lambda date: f"{date:%m/%d/%Y,%H:%M:%S.%f},",
    "unclear dates": lambda date: f"01/02/2024,{date:%H:%M:%S.%f},",
    "time of day": lambda date: f"{date:%H:%M:%S.%f}\t",
    "epoch": lambda date: f"{date.timestamp():.3f} ",
    "signal k": lambda date: f"{date.timestamp() * 1000:.0f};N;",
    "tag block": lambda date: f"\\s:mru1,c:{int(date.timestamp())}*00\\",
    "none": lambda date: "",
}


def nmea(motion="PSXN", stamp="iso", others=("HEHDT,218.0,T", "GPVTG,213.0,T,,M,9.0,N,,K,A"), clock=True):
    lines = []
    for date, (_, *motions) in zip(DATES, LOG.to_numpy(), strict=True):
        slow = [*[f"GPZDA,{date:%H%M%S.00,%d,%m,%Y},,"] * clock, *others] * (date.microsecond == 0)
        lines += [STAMPS[stamp](date) + line for line in [*map(sentence, slow), *MOTIONS[motion](date, *motions)]]
    return "\r\n".join(lines) + "\r\n"


def check(result, names=("heave", "roll", "pitch")):
    truth = {"heave": LOG.heave_up_m, "roll": np.radians(LOG.roll_deg), "pitch": -np.radians(LOG.pitch_deg)}
    assert tuple(result.series) == names
    assert all(error(result.series[name], truth[name].to_numpy()) < 0.05 for name in names)


@pytest.mark.parametrize("stamp", ["iso", "none"])
@pytest.mark.parametrize("motion", MOTIONS)
def test_each_motion_sentence_comes_out_in_the_toolboxs_signs(tmp_path, motion, stamp):
    result = window(written(tmp_path, nmea(motion, stamp)))
    check(result, ("roll", "pitch") if motion == "XDR" else ("heave", "roll", "pitch"))
    assert (result.heading, result.speed, result.origin) == (pytest.approx(218), pytest.approx(9 * KNOT), START)
    assert result.heave_sign_known == (motion != "PASHR")


@pytest.mark.parametrize("stamp", STAMPS)
def test_any_loggers_stamps_time_the_sentences(tmp_path, stamp):
    check(window(written(tmp_path, nmea(stamp=stamp, clock=stamp == "none"))))


def test_sentences_with_no_times_need_a_rate_and_a_damaged_one_keeps_its_place(tmp_path):
    lines = nmea("PSXN", "none", (), clock=False).splitlines()
    lines[100], lines[200] = lines[100].replace(",218", ",318"), lines[200][:-5]
    path = written(tmp_path, "\n".join(lines))
    with pytest.raises(InputError, match="Pass `rate"):
        window(path)
    result = window(path, rate=2)
    check(result)
    assert "2 lines from line 101 on" in said(result)


def test_water_speed_and_variation_come_from_their_sentences(tmp_path):
    others = ("HCHDG,101.0,1.0,W,,", "VWVHW,,T,,M,5.0,N,,K", "GPRMC,,A,,,,,9.0,213.0,,24.0,W,A")
    result = window(written(tmp_path, nmea("TSS1", others=others)))
    assert (result.heading, result.speed, result.flags) == (pytest.approx(76), pytest.approx(5 * KNOT), [])


def test_tss1_lines_may_end_in_spaces(tmp_path):
    check(window(written(tmp_path, nmea("TSS1").replace("\r\n", "  \n"))))


def test_what_a_sensor_marks_as_unfit_is_not_used(tmp_path):
    text = f"{tss1(1, 2, 3, 'u')}\n{tss1(-0.03, -3.25, 3.19)}\n"
    assert NmeaParser("", LogOptions()).feed(text.encode(), 5.0).channels["heave"].tolist() == [-0.03]
    with pytest.raises(InputError, match=r"no heave, roll or pitch\. It has 1 GGA"):
        window(written(tmp_path, sentence("GPGGA,000000.70,2200.1,S,01756.3,W,1,10,0.9,1.04,M,,M,,")))


@pytest.mark.parametrize("stamp", ["iso", "none"])
@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 40_000), max_size=12))
def test_a_stream_gives_the_same_samples_wherever_it_is_split(stamp, cuts):
    data, parser = nmea(stamp=stamp).encode(), NmeaParser("", LogOptions())
    whole, bounds = NmeaParser("", LogOptions()).feed(data), [0, *sorted(cuts), None]
    split = join([parser.feed(data[first:last]) for first, last in pairwise(bounds)])
    np.testing.assert_array_equal(split.track("heave"), whole.track("heave"))
    assert parser.bad == 0


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("0123456789.-+x", max_size=9))
def test_fields_are_the_numbers_that_python_reads(text):
    try:
        expected = float(text)
    except ValueError:
        expected = np.nan
    np.testing.assert_equal(from_bytes(np.array([text, "1.5"], "S")), [expected, 1.5])


@pytest.mark.parametrize(("unit", "count", "height"), [("seap", 714, 4.38), ("s330", 625, 4.48)])
def test_a_ships_seapath_logs_read_alike_with_and_without_stamps(public_data, tmp_path, unit, count, height):
    path = public_data / f"nbp1406-nmea/NBP1406_{unit}-2014-08-01"
    assert len(samples(path).track("heave")[0]) == count
    bare = written(tmp_path, "".join(line.partition(" ")[2] for line in path.read_text().splitlines(keepends=True)))
    for result in (window(path), window(bare)):
        assert 4 * result.series["heave"].std() == pytest.approx(height, rel=0.005)
        assert (result.heading, result.speed / KNOT) == pytest.approx((218.5, 9.5), abs=0.6)
        assert (codes(result), result.origin.round("10s")) == ({"assumed"}, pd.Timestamp("2014-08-01T00:00Z"))


def first(log, *names):
    return [log.track(name)[1][0] for name in names]


def test_datawell_and_spotter_files_give_heave_north_and_east(public_data):
    path = public_data / "datawell-hebtools/buoy}2005-07-01T00h00Z.raw"
    assert first(samples(path), "heave", "north", "east") == pytest.approx([-0.67, -0.37, 1.08])
    result = window(path)
    assert (result.rate, result.origin, result.flags) == (pytest.approx(1.28), pd.Timestamp("2005-07-01T00:00Z"), [])
    path = public_data / "spotter-sofar/0002_FLT.csv"
    log = samples(path)
    assert (len(log), len(log.track("heave")[0])) == (24_524, 24_524 - 68 - 33 - 1)
    assert [log.channels[name][-2] for name in ("east", "north", "heave")] == pytest.approx(
        [0.02946, -0.00071, -0.04711]
    )
    assert 4 * windows(path, 1800)[0].series["heave"].std() == pytest.approx(0.445, rel=0.1)


@pytest.mark.parametrize(
    ("name", "count", "degrees", "seconds"),
    [
        ("log-ardupilot/small.BIN", 237, (-0.08, 0.63, 213.93), "23.8"),
        ("log-ardupilot/small.tlog", 5245, np.degrees((-0.02430, -0.02469, -2.34800)), "264"),
        ("log-px4/sample_log_small.ulg", 1298, (1.0797, 0.1095, 13.880), "6.5"),
    ],
)
def test_autopilot_logs_are_read_and_refused_as_too_short(public_data, name, count, degrees, seconds):
    pytest.importorskip("pymavlink")
    log = samples(public_data / name)
    assert len(log.track("roll")[0]) == count
    assert np.degrees(first(log, "roll", "pitch", "true")) == pytest.approx(degrees, abs=2e-3)
    assert np.median(log.track("acc_z")[1]) == pytest.approx(-9.8, abs=0.3)
    with pytest.raises(InputError, match=f"covers {seconds} s.*five minutes"):
        windows(public_data / name)


@pytest.mark.parametrize("header", ["millis;time;outx(mm);outy(mm);outz(mm)", "millis,time,outz(mm),outy(mm),outx(mm)"])
def test_a_spotter_file_that_was_saved_another_way_is_not_misread(tmp_path, header):
    with pytest.raises(InputError, match="the buoy's own file"):
        samples(written(tmp_path, f"{header}\n1,1.7e9,1,2,3\n"))


def test_an_xsens_export_is_timed_by_its_counter(public_data):
    log = samples(public_data / "log-xsens/data_xsens.txt")
    np.testing.assert_allclose(log.time, (2552 + np.arange(953)) / 50)
    assert first(log, "acc_x", "gyro_z", "mag_y") == [4.37424, 0.05086, -1.10794]
    # Its z is up, so gravity along +x means that the bow is up.
    assert first(log, "pitch") == pytest.approx([-np.arcsin(4.374 / 9.8)], abs=0.02)
    with pytest.raises(InputError, match=r"covers 19\.1 s"):
        windows(public_data / "log-xsens/data_xsens.txt")


def test_an_xsens_counter_wraps_and_its_pitch_is_bow_down(tmp_path):
    frame = pd.DataFrame(
        {"PacketCounter": (65_300 + np.arange(640)) % 65_536, "Roll": LOG.roll_deg, "Pitch": -LOG.pitch_deg}
    )
    text = "// Update Rate: 2.0Hz\n" + frame.drop(index=400).to_csv(sep="\t", index=False)
    check(window(written(tmp_path, text)), ("roll", "pitch"))


def dataflash():
    def declare(kind, name, letters, columns, layout):
        return b"\xa3\x95\x80" + struct.pack("BB4s16s64s", kind, 3 + struct.calcsize(layout), name, letters, columns)

    data = declare(1, b"ATT", b"QccC", b"TimeUS,Roll,Pitch,Yaw", "<QhhH")
    data += declare(2, b"GPS", b"QBBIHeff", b"TimeUS,I,Status,GMS,GWk,Alt,Spd,GCrs", "<QBBIHiff")
    for time, heave, roll, pitch in LOG.to_numpy():
        # GPS week 2316 began on 26 May 2024, 18 s before midnight in UTC.
        uptime, of_week = round((time + 30) * 1e6), round((6 * 86400 - 120 + 18 + time) * 1e3)
        data += b"\xa3\x95\x01" + struct.pack("<QhhH", uptime, round(roll * 100), round(pitch * 100), 21800)
        for unit, height in enumerate((heave, 50)):
            data += b"\xa3\x95\x02" + struct.pack(
                "<QBBIHiff", uptime, unit, 6, of_week, 2316, round(height * 100), 2, 200
            )
    return data


def telemetry(version="v20"):
    dialect = pytest.importorskip(f"pymavlink.dialects.{version}.common")
    boat, gimbal, data = dialect.MAVLink(None, 1, 1), dialect.MAVLink(None, 1, 154), b""
    for date, (time, heave, roll, pitch) in zip(DATES, LOG.to_numpy(), strict=True):
        uptime = round((time + 30) * 1e3)
        for message in (
            boat.attitude_encode(uptime, *np.radians([roll, pitch, -142]), 0, 0, 0).pack(boat),
            gimbal.attitude_encode(uptime, 1, 1, 1, 0, 0, 0).pack(gimbal),
            boat.gps_raw_int_encode(uptime * 1000, 6, 0, 0, round(heave * 1e3), 0, 0, 200, 20000, 9).pack(boat),
        ):
            data += struct.pack(">Q", date.value // 1000) + message
    return data


@pytest.mark.parametrize("make", [dataflash, telemetry, lambda: telemetry("v10")], ids=["bin", "tlog", "tlog 1"])
def test_an_autopilot_with_rtk_gives_all_three_motions_despite_damage(tmp_path, make):
    data = make()
    result = window(written(tmp_path, data[:5000] + bytes(40) + data[5040:-7], "log"))
    check(result)
    assert (result.heading, result.speed, result.origin.round("ms")) == (
        pytest.approx(218, abs=0.1),
        pytest.approx(2, abs=0.01),
        START,
    )


def test_mavlink_in_pieces_gives_the_same_samples_and_counts_bad_checksums():
    data = bytearray(telemetry()[:6000])
    data[20] ^= 1
    from seastate_core.logs.formats.mavlink import MavlinkParser

    whole, parser = (MavlinkParser("", LogOptions(), stamped=True) for _ in range(2))
    split = join([parser.feed(bytes(data[first : first + 7])) for first in range(0, 6000, 7)])
    np.testing.assert_array_equal(split.track("roll"), whole.feed(bytes(data)).track("roll"))
    assert parser.bad == 1
