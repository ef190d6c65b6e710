import numpy as np
import pandas as pd
import pytest

from seastate_core import InputError
from seastate_core.logs.frame import from_frame
from seastate_core.logs.log import LogOptions
from seastate_core.logs.table import read_table

CLEAN = "time_s,heave_up_m,pitch_deg,speed_mps\n0.0,0.25,1.5,2.0\n0.5,-0.5,-3.0,2.0\n1.0,1.0,0.0,2.0\n"


def read(tmp_path, text, **options):
    path = tmp_path / "log.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return from_frame(read_table(path), "log.csv", LogOptions(**options), ("heave", "pitch"))


def table(header, *columns, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in zip(*columns, strict=True))])


TIME, HEAVE, PITCH, SPEED = np.array([[0, 0.5, 1], [0.25, -0.5, 1], [1.5, -3, 0], [2, 2, 2]])
ISO = ["2024-05-31T13:00:00Z", "2024-05-31 13:00:00.5Z", "2024-05-31T15:00:01+02:00"]
VARIANTS = {
    "clean": CLEAN,
    "bom and crlf": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.split()),
    "title rows": "Heave and pitch, run 4\n\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "blank and empty rows": CLEAN.replace("\n", "\n\n") + ",,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "repeated row": CLEAN + "1.0,1.0,0.0,2.0\n",
    "capitals": CLEAN.upper(),
    "newest first": table(CLEAN.split()[0], TIME[::-1], HEAVE[::-1], PITCH[::-1], SPEED),
    "units in brackets": table("Time (s),Heave up [m],Pitch (°),Speed (m/s)", TIME, HEAVE, PITCH, SPEED),
    "units in a second row": table("Time,HeaveUp,Pitch,Speed\ns,m,deg,m/s", TIME, HEAVE, PITCH, SPEED),
    "other units": table(
        "t_ms,heave_down_cm,pitch_rad,SOG (kn)", TIME * 1e3, -HEAVE * 100, np.radians(PITCH), SPEED * 3600 / 1852
    ),
    "iso times": table("timestamp,heave_up_m,pitch_deg,speed_mps", ISO, HEAVE, PITCH, SPEED),
    "day-first times": table(
        "time,heave_up_m,pitch_deg,speed_mps", [f"31/05/2024 13:00:0{t}" for t in TIME], HEAVE, PITCH, SPEED
    ),
    "pitch bow down": table("time_s,heave_up_m,pitch_bow_down_deg,speed_mps", TIME, HEAVE, -PITCH, SPEED),
    "an empty column": table("time_s,heave_up_m,pitch_deg,stw_kn,sog_mps", TIME, HEAVE, PITCH, [""] * 3, SPEED),
    "epoch times": table("time_s,heave_up_m,pitch_deg,speed_mps", TIME + 1717160400, HEAVE, PITCH, SPEED),
    "rates are other columns": table(
        "pitch_rate_deg_s,sog_kn,time_s,heave_up_m,pitch_deg,stw_mps", TIME, TIME, TIME, HEAVE, PITCH, SPEED
    ),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_log_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    log = read(tmp_path, VARIANTS[name])
    np.testing.assert_allclose(log.time, TIME)
    np.testing.assert_allclose(
        [log.channels[key] for key in ("heave", "pitch", "speed")], [HEAVE, -np.radians(PITCH), SPEED]
    )
    assert log.heave_sign_known
    origins = {
        "iso times": "2024-05-31T13:00Z",
        "epoch times": "2024-05-31T13:00Z",
        "day-first times": "2024-05-31T13:00",
    }
    assert log.origin == (pd.Timestamp(origins[name]) if name in origins else None)


def test_options_stand_in_for_what_the_log_leaves_unsaid(tmp_path):
    log = read(tmp_path, table("heave_m,pitch", -HEAVE, PITCH), rate=2, angles="deg", heave="down", speed=2)
    np.testing.assert_allclose([log.time, log.channels["heave"], log.channels["speed"]], [TIME, HEAVE, SPEED])
    assert not read(tmp_path, CLEAN.replace("_up", "")).heave_sign_known


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no line names a heave"),
        (bytes(range(256)) * 50, "no line names a heave"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.split()[0], "no rows"),
        (CLEAN.replace("pitch_deg", "pitch"), 'column "pitch" has no unit.*--angles'),
        (CLEAN.replace("heave_up_m", "heave"), 'column "heave" has no unit'),
        (CLEAN.replace("time_s", "time"), 'column "time" has no unit.*--rate'),
        (CLEAN.replace("pitch_deg", "trim_deg"), "has no pitch among"),
        (CLEAN.replace("speed_mps", "heave_cm"), "both hold heave"),
        (CLEAN.replace("-0.5", "oops"), 'line 3: "oops"'),
        (CLEAN.replace("\n1.0,", "\n0.2,"), "line 4: .*goes back in time"),
        (CLEAN.replace("-0.5", "-0,5"), "line 3: the rows do not match"),
        (CLEAN.replace(".", ","), "the rows do not match"),
        (table("time,heave_m,pitch_deg", ["01/02/2024 10:00"] * 3, HEAVE, PITCH), "line 2: .*day or the month first"),
        (table("time,heave_m,pitch_deg", [*ISO[:2], "Total"], HEAVE, PITCH), "line 4: .*not a date"),
        (table("time_s,heave_mm,pitch_deg", TIME, [250, '"1,500"', 0], PITCH), "line 3: .*thousands or decimals"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unclear_log_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"log.csv: .*{message}"):
        read(tmp_path, text)
