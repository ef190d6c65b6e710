import numpy as np
import pandas as pd
import pytest
import xarray as xr
from log_samples import Sea, samples, sentence, window, windows, written

from seastate_core.live.sliding import Sliding
from seastate_core.live.streams.decoder import Decoder
from seastate_core.logs.options import LogOptions
from seastate_core.logs.tables.columns import recognise

KNOT = 1852 / 3600
TIME = np.arange(2400) / 4
STILL = Sea().frame(TIME)
# A full circle while speeding up, in a gusty wind of 8 m/s from 350°.
HEADING, SPEED = 0.6 * TIME, 5 + TIME / 600
TWS, TWD = 8 + np.sin(2 * np.pi * TIME / 50), 350 + 15 * np.sin(2 * np.pi * TIME / 75)
LOG = STILL.assign(heading_deg=HEADING, speed_mps=SPEED)
TRUTH = pytest.approx((8, 350), abs=0.25)


def apparent(heading, speed):
    """The air's velocity past the vessel, north and east, as a speed and the angle from the bow that it comes from."""
    north = -TWS * np.cos(np.radians(TWD)) - speed * np.cos(np.radians(heading))
    east = -TWS * np.sin(np.radians(TWD)) - speed * np.sin(np.radians(heading))
    return np.hypot(north, east), (np.degrees(np.arctan2(-east, -north)) - heading) % 360


AWS, AWA = apparent(HEADING, SPEED)
TWA = (TWD - HEADING) % 360


@pytest.mark.parametrize(
    "columns",
    [
        {"true_wind_speed_mps": TWS, "twd_deg": TWD % 360},
        {"TWS (kn)": TWS / KNOT, "True Wind Angle [°]": (TWA + 180) % 360 - 180},
        {"aws_kn": AWS / KNOT, "awa_deg": AWA},
        {"RelativeWindSpeed [km/h]": AWS * 3.6, "rel_wind_dir_rad": np.radians(AWA)},
        {"aws_mps": np.where(TIME % 60 == 20, AWS, np.nan), "awa_deg": np.where(TIME % 1 == 0.25, AWA, np.nan)},
        {"tws_mps": TWS, "twd_deg": 0.0, "aws_mps": AWS, "awa_deg": AWA},
        {"tws_kn": np.where(TIME % 9 == 0, 99.9, TWS / KNOT), "twd_deg": np.where(TIME % 7 == 0, 999, TWD % 360)},
        {"tws_mps": np.where(TIME < 300, TWS, 20), "twd_deg": TWD % 360},
    ],
)
def test_the_true_wind_is_found_through_a_turn(columns):
    speed, direction = window(LOG.assign(**columns)).wind
    assert (speed, direction) == (pytest.approx(8, abs=0.1), pytest.approx(350, abs=1))


def test_a_wind_on_the_beam_is_the_hypotenuse_of_a_right_triangle():
    jitter = 1e-3 * np.sin(TIME)
    log = STILL.assign(heading_deg=90.0, aws_mps=4 + jitter, awa_deg=90 + jitter)
    assert window(log, speed=3).wind == pytest.approx((5, 180 + 36.87), abs=0.01)
    assert window(log, moored=True).wind == pytest.approx((4, 180), abs=0.01)
    assert window(log.drop(columns="heading_deg"), speed=3).wind == (pytest.approx(5, abs=0.01), None)
    assert window(log).wind is None


def test_a_long_gap_does_not_put_the_wind_out_of_step_with_the_heading():
    log = LOG.assign(aws_mps=AWS, awa_deg=AWA)[(TIME < 150) | (TIME >= 300)]
    assert window(log).wind == TRUTH


def test_a_true_speed_with_no_direction_is_given_alone():
    assert window(LOG.assign(tws_mps=TWS, twd=TWD)).wind == (pytest.approx(8), None)


@pytest.mark.parametrize(
    "title",
    ["wind_speed_kn", "wind_direction_deg", "apparent_wind_direction_deg", "true_wind_deg", "true_wind_dir_bow_deg"],
)
def test_an_ambiguous_title_is_not_read(title):
    assert recognise(title) is None


def assert_same_but_for_wind(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_equal(vars(one) | {"wind": None}, vars(other))


@pytest.mark.parametrize(
    "columns",
    [
        {"tws": TWS, "twd": TWD},
        {"tws_kn": 0.0, "twd_deg": 0.0},
        {"aws_kn": 12.3, "awa_deg": AWA},
        {"aws_kn": AWS, "awa_deg": np.nan},
        {"tws_kn": "ERR", "twd_deg": "NNW"},
        {"tws_kn": "1,234", "twa_deg": -9999},
        {"tws_kn": np.where(TIME < 100, TWS, np.nan)},
        {"awa_deg": AWA, "AWA [deg]": -AWA},
    ],
)
def test_wind_that_cannot_be_used_changes_nothing(tmp_path, columns):
    expected = windows(written(tmp_path, LOG.to_csv(index=False)))
    found = windows(written(tmp_path, LOG.assign(**columns).to_csv(index=False)))
    assert found[0].wind is None
    assert_same_but_for_wind(found, expected)


def test_a_row_with_only_wind_is_not_counted_as_a_sample(tmp_path):
    log = LOG.drop(columns="time_s")
    expected = windows(written(tmp_path, log.to_csv(index=False)), rate=4)
    mixed = pd.concat([log, pd.DataFrame({"tws_mps": TWS})[::4]]).sort_index(kind="stable")
    assert_same_but_for_wind(windows(written(tmp_path, mixed.to_csv(index=False)), rate=4), expected)


def test_wind_in_netcdf_is_read_only_on_the_motions_own_axis(tmp_path):
    motions = {"time_s": ("t", TIME), "heave_up_m": ("t", LOG.heave_up_m)}
    wind = {"tws": (TWS, "m s-1"), "twd": (TWD % 360, "degree"), "aws": (AWS, "m s-1")}
    for axis, expected in (("t", TRUTH), ("other", None)):
        variables = {name: (axis, values, {"units": units}) for name, (values, units) in wind.items()}
        xr.Dataset(motions | variables).to_netcdf(path := tmp_path / f"{axis}.nc")
        assert window(path).wind == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("WIMWV,041.1,R,01.0,N,A", {"awa": 41.1, "aws": 0.5144}),
        ("WIMWV,39,R,1.3,M,A", {"awa": 39, "aws": 1.3}),
        ("WIMWV,270,T,36,K,A", {"twa": 270, "tws": 10}),
        ("WIMWV,270,T,10,S,A", {"twa": 270, "tws": 4.4704}),
        ("WIMWV,39,R,1.3,M,V", {}),
        ("WIMWV,39,R,1.3,M", {}),
        ("WIMWV,39,R,1.3,,A", {"awa": 39}),
        ("WIMWD,184.5,T,190.0,M,19.6,N,10.1,M", {"twd": 184.5, "tws": 10.083}),
        ("WIMWD,,T,190.0,M,,N,10.1,M", {"tws": 10.1}),
        ("IIVWT,045.,L,19.6,N,10.1,M,036.3,K", {"twa": -45, "tws": 10.083}),
        ("IIVWR,120,R,,N,,M,36,K", {"awa": 120, "aws": 10}),
    ],
)
def test_each_wind_sentence_is_read_in_its_own_units(tmp_path, body, expected):
    found = samples(written(tmp_path, f"{sentence(body)}\n{sentence('PSXN,23,1,2,3,0.4')}\n", "log.nmea"), rate=1)
    wind = {name: values[0] for name, values in found.channels.items() if name[1] == "w"}
    assert wind == pytest.approx(
        {name: value if name.endswith("s") else np.radians(value) for name, value in expected.items()}, abs=1e-3
    )


def stamped(*, wind):
    """Lines with a logger's stamps. The anemometer starts a minute before the other sensors."""
    bodies = [(second, "WIMWV,10,R,5,M,A") for second in range(-60, 0) if wind]
    for n, row in enumerate(LOG.itertuples()):
        bodies += [
            (row.time_s, f"PSXN,23,{row.roll_deg:.2f},{row.pitch_deg:.2f},{HEADING[n]:.2f},{row.heave_up_m:.3f}")
        ]
        bodies += [(row.time_s, f"VWVHW,,T,,M,{SPEED[n] / KNOT:.2f},N,,K")] * (n % 4 == 0)
        bodies += [(row.time_s + 0.1, f"WIMWV,{AWA[n]:.1f},R,{AWS[n]:.1f},M,A")] * (wind and n % 4 == 0)
    return [f"{1.7e9 + time:.2f} {sentence(body)}\n".encode() for time, body in bodies]


def test_wind_sentences_give_the_wind_and_change_nothing_else(tmp_path):
    found, expected = (windows(written(tmp_path, b"".join(stamped(wind=wind)), "log.nmea")) for wind in (True, False))
    assert found[0].wind == TRUTH
    assert_same_but_for_wind(found, expected)


@pytest.mark.parametrize("kind", ["nmea", "csv"])
def test_a_stream_gives_the_wind_wherever_it_is_cut(kind):
    if kind == "nmea":
        # Each piece ends with a wind sentence, which has to wait for the next.
        lines = stamped(wind=True)[60:]
        pieces = [b"".join(lines[first : first + 6]) for first in range(3, len(lines), 6)]
    else:
        lines = LOG.assign(aws_mps=AWS, awa_deg=AWA).to_csv(index=False).encode().splitlines(keepends=True)
        pieces = [b"".join(lines[first : first + 50]) for first in range(0, len(lines), 50)]
    decoder, sliding = Decoder("", LogOptions()), Sliding("", LogOptions(), 600, 600, moored=False)
    slides = [slide for piece in pieces for slide in sliding.add(decoder.feed([(piece, 1.7e9)]))]
    assert [*slides, *sliding.finish()][-1].window.wind == TRUTH
