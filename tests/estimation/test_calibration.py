import numpy as np
import pytest
from fit_samples import fit, ship_voyage, voyage

import faults
import sea_trials
import seastate_core as seastate
import voyages
from seastate_core.estimation.fit.priors import PRIORS
from trial_records import Seaway, Ship, jonswap


@pytest.fixture(scope="module")
def boat(tmp_path_factory):
    """Her roll has a third of the gain that her dimensions give, and lags by 45°."""
    trial = sea_trials.make("boat", "small_boat", 40)
    path = tmp_path_factory.mktemp("calibrated") / "boat.toml"
    return trial.keywords["vessel"], seastate.calibrate(trial.keywords["vessel"], trial.log, output=path)


def test_the_table_holds_what_the_logs_taught(boat):
    before, after = (seastate.response(each, omega=[1.3, 1.6, 2], wave_heading=[60, 120], speed=1) for each in boat)
    roll, pitch = (after[name].values / before[name].values for name in ("roll", "pitch"))
    assert np.abs(roll) == pytest.approx(1 / 3, rel=0.25)
    assert np.angle(roll, deg=True) == pytest.approx(-45, abs=12)
    assert np.abs(pitch - 1).max() < 0.15


def test_a_calibrated_vessel_serves_every_command(boat, run):
    _, path = boat
    for line in ("vessel show", "vessel motions --hs 1 --tp 5", "simulate -n 4 --vessel"):
        assert run(line, path)[0] == 0
    log = seastate.simulate_log(
        path, sea="open", hs=0.7, tp=5, wave_heading=130, speed=1, duration=1200, rate=4, seed=0
    )
    row = fit(log, path)
    assert (row["hs"], row["wave_heading"]) == (pytest.approx(0.7, rel=0.1), pytest.approx(130, abs=4))


def test_its_uncertainty_is_less_than_before_and_is_kept(boat):
    calibration = seastate.load_vessel(boat[1]).calibration
    assert calibration.hours == pytest.approx(3, abs=0.4)
    assert 0 < dict(calibration.deviations)["angle_gain"][0] < PRIORS.sensor.angle_gain / 3


def test_the_command_finds_the_roll_period_and_the_sensor_from_two_logs(run, tmp_path):
    true = faults.COASTER.model_copy(update={"sensor": type(faults.COASTER.sensor)(position=(9, 0, 0))})
    for seed in range(2):
        random = np.random.default_rng(seed)
        track = voyages.passage(random, 3600, speeds=(2, 4), legs=(1000, 1400))
        seaway = Seaway((jonswap(hs=1.5, tp=7, direction=100 * seed),))
        log = voyages.sail(random, Ship(true), seaway, track, told=true).log
        log.rename(columns={"heave_up_m": "heave_m"}).assign(heave_m=-log.heave_up_m).to_csv(f"{seed}.csv", index=False)
    sizes = {name: getattr(true, name) for name in ("length", "breadth", "draught", "mass")}
    seastate.new_vessel("told.toml", roll_period=7.2, response={"model": "closed-form"}, **sizes)
    assert run("vessel calibrate told.toml 0.csv 1.csv -o new.toml")[0] == 0
    new = seastate.load_vessel("new.toml")
    assert (new.roll_period, new.log.heave) == (pytest.approx(true.roll_period, rel=0.02), "down")
    assert new.sensor.position == pytest.approx((9, 0, 0), abs=0.7)
    assert "exists" in run("vessel calibrate told.toml 0.csv -o new.toml")[2]


@pytest.mark.parametrize(
    ("vessel", "change", "output", "cause"),
    [
        ("buoy", lambda log: log, "new.toml", "no hull"),
        ("usv", lambda log: log.drop(columns=["roll_deg", "pitch_deg"]), "new.toml", "heave and pitch"),
        ("yukun", lambda _: ship_voyage().rename(columns={"heave_up_m": "heave_m"}), "new.toml", "which way heave"),
        (
            "usv",
            lambda log: [log, log.assign(heave_m=-log.heave_up_m).drop(columns="heave_up_m")],
            "new.toml",
            "some logs",
        ),
        ("usv", lambda log: log.assign(pitch_deg=-log.pitch_deg), "new.toml", "reversed"),
        ("usv", lambda log: log, "new.csv", "NEW.toml"),
    ],
)
def test_logs_that_cannot_teach_are_refused_and_nothing_is_written(vessel, change, output, cause, tmp_path):
    with pytest.raises(seastate.InputError, match=cause):
        seastate.calibrate(vessel, change(voyage()), output=tmp_path / output)
    assert not list(tmp_path.glob("new*"))


def test_the_table_never_replaces_a_log(tmp_path):
    voyage().to_csv(log := tmp_path / "new.response.csv", index=False)
    with pytest.raises(seastate.InputError, match="one of the logs"):
        seastate.calibrate("usv", log, output=tmp_path / "new.toml", overwrite=True)


def test_a_calibrated_vessel_takes_any_depth_and_keeps_the_signs_that_were_given(tmp_path):
    log = voyage(faults.WORKBOAT, hs=1.5, tp=10, speed=3, depth=12)
    log["pitch_deg"] *= -1
    path = seastate.calibrate(faults.WORKBOAT, log, output=tmp_path / "new.toml", depth=12, pitch="bow-down")
    told = fit(log, faults.WORKBOAT, depth=12, pitch="bow-down")
    for row in (fit(log, path, depth=12), fit(log, path)):
        assert (row["hs"], row["t1"]) == pytest.approx((told["hs"], told["t1"]), rel=0.04)


def test_a_misspelt_deviation_is_refused(boat, tmp_path):
    (tmp_path / "boat.response.csv").write_bytes(boat[1].with_suffix(".response.csv").read_bytes())
    (tmp_path / "boat.toml").write_text(boat[1].read_text().replace("roll_gain", "rol_gain"))
    with pytest.raises(seastate.InputError, match="rol_gain"):
        fit(voyage(), tmp_path / "boat.toml")
