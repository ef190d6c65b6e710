import numpy as np
import pandas as pd
import pytest
from log_samples import samples, windows, written

from seastate_core import InputError
from seastate_core.logs.formats.delimited import CsvParser
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import join
from seastate_core.logs.tables.columns import recognise

TIME, HEAVE, PITCH, SPEED = np.array([[0, 0.5, 1], [0.25, -0.5, 1], [1.5, -3, 0], [2, 2, 2]])
REST = "heave_up_m,pitch_deg,speed_mps"
EPOCH = 1717160400
ISO = ["2024-05-31T13:00:00Z", "2024-05-31 13:00:00.5Z", "2024-05-31T15:00:01+02:00"]


def table(header, *columns, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"


def timed(title, *times):
    return table(f"{title},{REST}", *times, HEAVE, PITCH, SPEED)


def check(log, start=0):
    np.testing.assert_allclose(log.time - start, TIME, atol=1e-6)
    speed = log.channels["stw" if "stw" in log.channels else "sog"]
    np.testing.assert_allclose(
        [log.channels["heave"], log.channels["pitch"], speed], [HEAVE, -np.radians(PITCH), SPEED]
    )
    assert log.heave_sign_known
    assert "unread" not in log.channels


CLEAN = timed("time_s", TIME)
VARIANTS = {
    "clean": CLEAN,
    "no last line end": CLEAN.strip(),
    "bom and crlf": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and brackets": table(
        "Time [s] HeaveUp [m] Pitch [deg] Speed [m/s]", TIME, HEAVE, PITCH, SPEED, separator=" "
    ),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split()),
    "title rows": "Heave and pitch, run 4\n2024,5\n\n" + CLEAN,
    "comments": "# " + CLEAN.replace("\n0.5", "\n# turned, at last\n0.5"),
    "blank and empty rows": CLEAN.replace("\n", "\n\n") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "a stray quote": table(f"time_s,{REST},note", TIME, HEAVE, PITCH, SPEED, ['"5 inch', "", ""]),
    "capitals": CLEAN.upper(),
    "units in brackets": table("Time (s),Heave up [m],Pitch (°),Speed (m/s)", TIME, HEAVE, PITCH, SPEED),
    "units in a second row": table("Time,HeaveUp,Pitch,Speed\ns,m,deg,m/s", TIME, HEAVE, PITCH, SPEED),
    "other units": table(
        "t_ms,heave_down_cm,pitch_rad,SOG (kn)", TIME * 1e3, -HEAVE * 100, np.radians(PITCH), SPEED * 3600 / 1852
    ),
    "pitch bow down": table("time_s,heave_up_m,pitch_bow_down_deg,speed_mps", TIME, HEAVE, -PITCH, SPEED),
    "an empty column": table("time_s,heave_up_m,pitch_deg,stw_kn,sog_mps", TIME, HEAVE, PITCH, [""] * 3, SPEED),
    "one angle in two units": table(f"time_s,{REST},pitch_rad", TIME, HEAVE, PITCH, SPEED, np.radians(PITCH)),
    "rates are other columns": timed("pitch_rate_deg_s,time_s", TIME, TIME),
    "a counter and a stated rate": "Sample rate: 2 Hz\n" + timed("counter", [0, 1, 2]),
}
CLOCKS = {
    "iso": (timed("timestamp", ISO), "utc", EPOCH),
    "iso with no zone": (timed("time", [f"2024-05-31 13:00:0{t}" for t in TIME]), "local", EPOCH),
    "iso with an offset": (timed("time", [f"2024-05-31T08:00:0{t}-05:00" for t in TIME]), "utc", EPOCH),
    "day first": (timed("time", [f"31/05/2024 13:00:0{t}" for t in TIME]), "local", EPOCH),
    "dots": (timed("time", [f"01.06.2024 13:00:0{t}" for t in TIME]), "local", EPOCH + 86400),
    "afternoon": (timed("time", [f"5/31/2024 1:00:0{t} PM" for t in TIME]), "local", EPOCH),
    "two columns": (timed("Date,Time (UTC)", ["2024-05-31"] * 3, [f"13:00:0{t}" for t in TIME]), "utc", EPOCH),
    "through midnight": (timed("time", ["23:59:59.5", "00:00:00", "00:00:00.5"]), "elapsed", 86399.5),
    "epoch": (timed("time_s", TIME + EPOCH), "utc", EPOCH),
    "epoch with no unit": (timed("%time", [int(1e3 * (t + EPOCH)) * 10**6 for t in TIME]), "utc", EPOCH),
    "ros 2": (
        timed("header.stamp.sec,header.stamp.nanosec", [EPOCH, EPOCH, EPOCH + 1], [0, 5 * 10**8, 0]),
        "utc",
        EPOCH,
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_log_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    check(samples(written(tmp_path, VARIANTS[name])))


@pytest.mark.parametrize("name", CLOCKS)
def test_times_are_read_however_they_are_written(tmp_path, name):
    text, clock, start = CLOCKS[name]
    log = samples(written(tmp_path, text))
    check(log, start)
    assert log.clock == clock


@pytest.mark.parametrize("name", ["clean", "bom and crlf", "title rows", "units in a second row"])
def test_lines_that_arrive_byte_by_byte_give_the_same_samples(name):
    text, parser = VARIANTS[name], CsvParser("stream", LogOptions())
    check(join([parser.feed(bytes([byte])) for byte in (text if isinstance(text, bytes) else text.encode())]))
    assert len(parser.feed(b"1.5,oops,0,2\n" + b"9" * 200_000)) == 1
    assert parser.feed(b"9\n2.0,0.125,0,2\n").channels["heave"].tolist() == [0.125]
    assert parser.bad == 2


def test_lines_with_no_time_column_are_timed_by_their_arrival():
    parser = CsvParser("stream", LogOptions())
    lines = table(REST, HEAVE, PITCH, SPEED).encode().splitlines(keepends=True)
    check(join([parser.feed(line, EPOCH + number / 2 - 0.5) for number, line in enumerate(lines)]), EPOCH)


def test_options_stand_in_for_what_the_log_leaves_unsaid(tmp_path):
    path = written(tmp_path, table("heave_m,pitch,speed_mps", -HEAVE, -PITCH, SPEED))
    check(samples(path, rate=2, angles="deg", heave="down", pitch="bow-down"))
    assert not samples(written(tmp_path, CLEAN.replace("_up", ""))).heave_sign_known
    with pytest.raises(InputError, match='positive up, which contradicts `heave="down"`'):
        samples(written(tmp_path, CLEAN), heave="down")


def test_columns_can_be_named_with_their_units(tmp_path):
    path = written(tmp_path, table("Clk,Z1,Nick (deg),V,heave_m", TIME * 1e3, HEAVE * -100, PITCH, SPEED, TIME))
    named = {"time": "clk [ms]", "heave": "Z1 [cm down]", "pitch": "Nick (deg)", "speed": "V (m/s)"}
    check(samples(path, columns=named))
    with pytest.raises(InputError, match=r'no column "Rl" for roll\. It has Clk, Z1'):
        samples(path, columns=named | {"roll": "Rl"})
    unclear = written(tmp_path, timed("time", [f"01/06/2024 13:00:0{t}" for t in TIME]))
    check(samples(unclear, columns=["time=time [day first]"]), EPOCH + 86400)


def test_explicit_options_lie_over_the_vessel_files():
    own = LogOptions(heave="down", angles="deg", columns={"roll": "A", "pitch": "B"})
    options = LogOptions(heave="up", columns=['roll="Phi [deg]"']).over(own)
    assert options == LogOptions(heave="up", angles="deg", columns={"pitch": "B", "roll": "Phi [deg]"})
    assert {LogOptions.model_validate_json(options.model_dump_json())} == {options}
    with pytest.raises(InputError, match='"rol", which is not a channel'):
        LogOptions.parse({"columns": ["rol=A"]}, "Options")


DEGREE = np.pi / 180
TITLES = {
    ("acc_x", None): ["ax", "acc_x", "AccX", "accelX", "xacc", "field.linear_acceleration.x", "imu_accel_x"],
    ("acc_x", 9.81): ["accel_x_g", "aX [g]", "x_g"],
    ("acc_x", 1.0): ["Acceleration x (m/s^2)", "ax_mps2", "acc_x_m_s2", "Accel X (m/s²)", "acc_x [m s-2]"],
    ("gyro_z", None): ["gz", "gyro_z", "Gyr_Z", "angular_velocity.z", "wz"],
    ("gyro_z", DEGREE): ["gyro_z_dps", "gz (deg/s)", "Gyro Z [°/s]", "gyro_z_deg_s"],
    ("gyro_z", 1.0): ["Gyroscope z (rad/s)", "gz_rads", "gyro_z_rad_s"],
    ("mag_z", None): ["mz", "m_z", "MagZ"],
    ("mag_z", 1.0): ["Magnetic field z (µT)", "mag_z_gauss"],
    ("quat_w", None): ["qw", "q0", "Quat_q0", "field.orientation.w", "quaternion_w"],
    ("north", 1.0): ["north_m", "North displacement (m)"],
    ("west", 0.01): ["west_cm"],
    ("heave", 1.0): ["z_m", "up_m", "MRU heave [m]"],
    ("true", DEGREE): ["heading_true_deg", "HDT (°)"],
    ("time", 1e-3): ["millis", "time_boot_ms", "Timestamp (ms)"],
    ("time", 1.0): ["seconds_elapsed", "seconds", "GPS_Epoch_Time(s)"],
    None: ["x_m", "z", "m", "s", "roll_rate_dps", "wind_speed_kn", "DesRoll", "heave_velocity_mps", "north", ""],
}


@pytest.mark.parametrize("meaning", TITLES, ids=str)
def test_columns_are_known_by_the_names_that_people_give_them(meaning):
    found = {title: column and column[:2] for title in TITLES[meaning] for column in [recognise(title)]}
    assert found == dict.fromkeys(TITLES[meaning], meaning)


def test_workbooks_parquet_and_netcdf_read_like_text(tmp_path):
    pytest.importorskip("python_calamine")
    dates = pd.to_datetime(TIME + EPOCH, unit="s")
    frame = pd.DataFrame({"heave_up_m": HEAVE, "pitch_deg": PITCH, "speed_mps": SPEED}, dates.rename("time"))
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame({"notes": ["heave and pitch"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Log", startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "log.parquet")
    dataset = frame.set_axis(["heave", "pitch", "speed"], axis=1).to_xarray()
    dataset.heave.attrs, dataset.pitch.attrs = {"units": "m", "positive": "up"}, {"units": "degree"}
    dataset.speed.attrs = {"units": "m s-1"}
    dataset.to_netcdf(tmp_path / "log.nc")
    for name in ("log.xlsx", "log.parquet", "log.nc"):
        check(samples(tmp_path / name), EPOCH)
        check(samples((tmp_path / name).rename(tmp_path / "no-suffix")), EPOCH)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no heave, roll, pitch or acceleration"),
        ("depth_m,temperature\n1,2\n", "It has the columns depth_m, temperature"),
        (bytes(range(256)) * 50, "no known kind of log"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("x" * 300_000, "lines under 100,000"),
        (table("time_s,heave_m" + ",x" * 2000, ["0,1" + ",0" * 2000]), "limit is 2000"),
        (CLEAN.split()[0], "no rows"),
        (CLEAN.replace("pitch_deg", "pitch"), 'column "pitch" has no unit.*`angles'),
        (CLEAN.replace("heave_up_m", "heave"), 'column "heave" has no unit'),
        (CLEAN.replace("speed_mps", "speed"), 'column "speed" has no unit.*`speed'),
        (CLEAN.replace("time_s", "time"), 'column "time" has no unit.*`rate'),
        (CLEAN.replace("time_s", "depth"), "has no time.*`rate"),
        (CLEAN.replace("speed_mps", "heave_cm"), "both hold heave"),
        (CLEAN.replace("-0.5", "oops"), 'line 3: "oops"'),
        (CLEAN.replace("-0.5", "5e3000000000"), "line 3: .*not a number"),
        (CLEAN.replace("-0.5", "-0,5"), "line 3: the rows do not match"),
        (CLEAN.replace(".", ","), "the rows do not match"),
        (timed("time", ["01/02/2024 10:00:00"] * 3), "line 2: .*day or the month first"),
        (timed("time", ["31/01/2024 10:00"] * 3), "line 2: .*with seconds"),
        (timed("time", [*ISO[:2], "Total"]), "line 4: .*not a time"),
        (timed("time_s", TIME * 1000), "every 500 s.*unit"),
        (table("time_s,heave_mm,pitch_deg", TIME, [250, '"1,500"', 0], PITCH), "line 3: .*thousands or decimals"),
        (table("time_s,heave_mm", range(30), [*range(970, 999), "1.002"]), 'line 31: "1.002".*thousands'),
        (table("time_s,heave_m", range(20), [""] * 20), "has no heave"),
        (table("time_s,heave_m", range(20), range(20)), "covers 20 s.*five minutes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unclear_log_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"log.csv: .*{message}"):
        windows(written(tmp_path, text))
