"""The sea trials' record maker and scorer, against wave theory."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import signal

import sea_trials
import seastate_core as seastate
from trial_records import DIRECTIONS, OMEGA, Seaway, Ship, Track, jonswap, motions, over_ground, regridded
from voyages import Trial

FOLLOWER = Ship(seastate.Vessel(name="follower", response={"model": "surface"}))
BOTH_METHODS = pytest.mark.parametrize("weaving", [False, True], ids=["steady", "manoeuvre"])


def straight(*, heading=0.0, speed=0.0, seconds=1200, weaving=False):
    """A hundredth of a degree of yaw changes nothing but the method by which the record is made."""
    track = Track.of_legs([(seconds, heading, speed)])
    return Track(track.time, track.heading + weaving * 0.01 * np.sin(track.time / 10), track.speed)


def record(spectrum, track, depth=None):
    return motions(np.random.default_rng(1), FOLLOWER, Seaway((spectrum,)), track, depth=depth)


def swell(omega, direction):
    """Long-crested, and within 2% of one frequency."""
    return np.outer(abs(OMEGA / omega - 1) < 0.02, direction == DIRECTIONS) * 0.01


def quadrature(heave, angle):
    """The angle per metre of heave that leads it by a quarter of a period."""
    return -np.mean(signal.hilbert(heave).imag * angle) / heave.var()


def test_four_deviations_of_a_surface_follower_are_hs_through_turns_and_a_rising_sea():
    track = Track.of_legs([(2400, 70 * leg, 1 + leg % 3) for leg in range(12)])
    low, high = (jonswap(hs=hs, tp=7, direction=40, gamma=1) for hs in (2, 4))
    heave = motions(np.random.default_rng(1), FOLLOWER, Seaway((low, high), (12600, 16200)), track)[0]
    assert 4 * heave[track.time < 12600].std() == pytest.approx(2, rel=0.04)
    assert 4 * heave[track.time > 16200].std() == pytest.approx(4, rel=0.04)


def test_a_manoeuvre_has_the_height_of_its_sea():
    heave = record(jonswap(hs=2, tp=6, direction=40, gamma=1), straight(speed=2, seconds=3000, weaving=True))[0]
    assert 4 * heave.std() == pytest.approx(2, rel=0.06)


@BOTH_METHODS
@pytest.mark.parametrize(
    ("direction", "depth", "met"),
    # At 0.8 rad/s, k is 0.0652 /m in deep water and 0.0907 /m in a depth of 10 m.
    [(90, None, 0.8 + 5 * 0.0652), (270, None, 0.8 - 5 * 0.0652), (0, None, 0.8), (90, 10, 0.8 + 5 * 0.0907)],
)
def test_waves_are_met_at_their_encounter_frequency(direction, depth, met, weaving):
    heave = record(swell(0.8, direction), straight(heading=90, speed=5, weaving=weaving), depth)[0]
    hertz, density = signal.periodogram(heave, 2, window="hann")
    assert 2 * np.pi * np.average(hertz, weights=density) == pytest.approx(met, rel=0.02)


@BOTH_METHODS
@pytest.mark.parametrize(
    ("direction", "speed", "roll", "pitch"),
    # The side that a crest comes from rises first. A vessel that overtakes a crest climbs it bow first.
    [(30, 0, 0, 1), (210, 0, 0, -1), (300, 0, 1, 0), (120, 0, -1, 0), (210, 15, 0, 1)],
    ids=["head", "following", "from port", "from starboard", "overtaken"],
)
def test_the_slope_leads_heave_on_the_side_that_meets_the_wave(direction, speed, roll, pitch, weaving):
    heave, *angles = record(swell(1.0, direction), straight(heading=30, speed=speed, seconds=600, weaving=weaving))
    assert [quadrature(heave, angle) * 9.81 for angle in angles] == pytest.approx([roll, pitch], abs=0.05)


def test_the_truth_has_the_periods_of_a_pierson_moskowitz_sea():
    omega = np.linspace(0.25, 2.5, 2000)
    along = 5 / 16 * 3**2 * (2 * np.pi / 10) ** 4 * omega**-5 * np.exp(-1.25 * (omega * 10 / (2 * np.pi)) ** -4)
    degrees = np.arange(5, 360, 10)
    density = np.outer(along, np.cos(np.radians(degrees - 350) / 2) ** 2 / np.pi)
    for spectrum in (jonswap(hs=3, tp=10, direction=350, gamma=1), regridded(omega, degrees, density)):
        truth = Seaway((spectrum,)).parameters([0]).iloc[0]
        assert [*truth[["hs", "tp", "t1", "tz", "direction"]]] == pytest.approx([3, 10, 7.72, 7.10, 350], rel=0.005)


def test_a_current_sets_the_course():
    log = over_ground(pd.DataFrame({"heading_deg": [0.0], "speed_mps": 4.0}), current=3, towards=270)
    assert log.iloc[0].to_dict() == pytest.approx({"cog_deg": 323.13, "sog_mps": 5}, abs=0.01)


def test_a_window_is_wrong_only_if_it_is_both_outside_its_interval_and_far_off():
    time = np.arange(15, 500, 30)
    truth = Seaway((jonswap(hs=2, tp=8, direction=355),)).parameters(time).assign(roll_period=10)
    windows = {
        "hs": [(2.1, 2.05, 2.2), (3, 1.9, 4), (3, 2.5, 4), (2, 1.9, 2.1), (np.nan,) * 3],
        "direction": [(5, 2, 8), (20, 350, 50), (355, 350, 0), (20, 10, 30), (np.nan,) * 3],
    }
    columns = {"start": np.arange(0, 500, 100), "end": np.arange(100, 600, 100), "flags": [""] * 5}
    for name, rows in windows.items():
        columns |= dict(zip((name, f"{name}_low", f"{name}_high"), np.transpose(rows), strict=True))
    result = xr.Dataset({name: ("window", column) for name, column in columns.items()})
    rows = sea_trials.compare(Trial(pd.DataFrame({"time_s": time}), {}, truth), result).assign(seconds=0)
    figures = sea_trials.summary(rows)
    assert rows.wrong.tolist() == [False, False, True, True, False]
    assert (figures["given"], figures["hs_held"], figures["direction_held"]) == (0.8, 0.5, 0.5)
