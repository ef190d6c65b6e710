"""Whole logs, in which the windows share a vessel and a slowly changing sea."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fit_samples import voyage

import sea_trials
import seastate_core as seastate
import voyages
from seastate_core.compute import workers
from seastate_core.estimation.fit import joint
from seastate_core.estimation.fit.beliefs import Belief


def trial(part, name, data=None, **how):
    return sea_trials.make(part, name, 40, data=data, **how)


@pytest.fixture(scope="module")
def passage(public_data):
    return voyages.voyage(np.random.default_rng(40), public_data, name="yukun", hours=8)


def test_a_belief_after_a_random_step_has_the_sum_of_the_covariances():
    random = np.random.default_rng(0)
    root, ways, mean = random.normal(size=(6, 6)), random.normal(size=(6, 2)), random.normal(size=6)
    later = Belief(root @ root.T, root @ root.T @ mean).after(ways, np.array([0.5, 2.0]))
    assert np.linalg.inv(later.precision) == pytest.approx(np.linalg.inv(root @ root.T) + ways * [0.25, 4] @ ways.T)
    assert np.linalg.solve(later.precision, later.shift) == pytest.approx(mean)


def test_a_ship_known_by_her_dimensions_gives_hindcast_seas(passage):
    figures = sea_trials.summary(sea_trials.run(passage))
    assert (figures["given"], figures["hs_rms"] < 8, figures["direction_median"] < 6) == (1, True, True)
    assert min(figures[f"{name}_held"] for name in ("hs", "t1", "direction")) >= 0.8


@pytest.mark.parametrize("factor", [0.8, 1.2])
def test_a_roll_period_that_is_a_fifth_wrong_changes_nothing(passage, factor):
    told = passage.keywords["vessel"]
    wrong = told.model_copy(update={"roll_period": factor * told.roll_period})
    right, rows = sea_trials.run(passage), sea_trials.run(replace(passage, keywords={"vessel": wrong}))
    assert (rows.hs / right.hs - 1).abs().median() < 0.03
    assert rows.roll_period_error.abs().max() < 3


def test_the_results_do_not_depend_on_the_cores(passage, monkeypatch):
    assert len(passage.log) > 2400 * joint.STRETCH
    monkeypatch.setattr("seastate_core.estimation.outcomes.spare_cores", lambda: 0)
    alone = seastate.estimate(passage.log, **passage.keywords)
    monkeypatch.setattr("seastate_core.estimation.outcomes.spare_cores", lambda: 1)
    begun, sent = workers.Sharing._begun, []

    def once_ready(sharing, item, waiting, queued):
        sharing.start()
        sharing._warming[0].result()
        sent.append(begun(sharing, item, waiting, queued))
        return sent[-1]

    monkeypatch.setattr(workers.Sharing, "_begun", once_ready)
    shared = seastate.estimate(passage.log, **passage.keywords)
    assert [each.exception() for each in sent] == [None] * len(sent)
    assert shared.hs.values == pytest.approx(alone.hs.values, rel=1e-4)


@pytest.mark.parametrize("name", ["sea_doubles", "swell_arrives"])
def test_a_front_is_followed_and_not_smoothed_away(public_data, name):
    rows = sea_trials.run(trial("changes", name, public_data))
    assert rows.hs_true.max() > 1.2 * rows.hs_true.min()
    assert (rows.hs_error.abs().max() < 15, rows.wrong.any()) == (True, False)


def test_a_new_loading_is_followed(public_data):
    rows = sea_trials.run(trial("changes", "new_gm", public_data))
    assert rows.roll_period_error.abs().max() < 3
    assert rows.roll_period.max() / rows.roll_period.min() == pytest.approx(1.2, abs=0.04)


@pytest.mark.parametrize("name", ["wrong_roll_sign", "wrong_pitch_sign"])
def test_turns_show_a_wrong_sign(public_data, name):
    rows = sea_trials.run(trial("changes", name, public_data))
    assert rows["flags"].str.contains("sign-contradicted").all()
    assert rows.direction.isna().all()


def test_a_boat_whose_roll_is_weak_and_late_gives_the_direction():
    rows = sea_trials.run(trial("boat", "small_boat"))
    assert rows.direction_error.abs().max() < 10


def test_a_watch_learns_a_wrong_sign_of_roll_from_the_turns(public_data, tmp_path):
    wrong = trial("changes", "wrong_roll_sign", public_data)
    wrong.log.to_csv(tmp_path / "log.csv", index=False)
    results = list(seastate.watch(tmp_path / "log.csv", replay=0, every="20min", **wrong.keywords))
    rows = pd.concat([each.to_dataframe() for each in results])
    assert rows["flags"].str.contains("sign-contradicted").values[[0, -1]].tolist() == [False, True]


def test_a_watch_keeps_the_roll_period_that_it_learnt(passage, tmp_path):
    passage.log.to_csv(tmp_path / "log.csv", index=False)
    rows = pd.concat(
        [
            each.to_dataframe()
            for each in seastate.watch(tmp_path / "log.csv", replay=0, every="20min", **passage.keywords)
        ]
    )
    widths = (rows.roll_period_high / rows.roll_period_low).dropna()
    assert widths.iloc[-1] < widths.iloc[0]
    assert rows.roll_period.dropna().iloc[-1] == pytest.approx(passage.truth.roll_period.iloc[0], rel=0.02)


def test_without_a_compass_each_window_has_its_own_wave_heading():
    headings = [130, 90, 160, 110]
    legs = [voyage(wave_heading=each, seed=each) for each in headings]
    log = pd.concat(legs, ignore_index=True).assign(time_s=np.arange(4 * 4800) / 4).drop(columns="heading_deg")
    assert seastate.estimate(log, vessel="usv").wave_heading.values == pytest.approx(headings, abs=4)


def test_a_watch_that_began_at_rest_notices_a_wrong_sign_under_way(tmp_path):
    legs = [voyage(speed=speed, seed=seed, rate=2) for seed, speed in enumerate([0, 0, 0, 0, 1.2])]
    log = pd.concat(legs, ignore_index=True).assign(time_s=np.arange(5 * 2400) / 2)
    log.assign(heave_up_m=-log.heave_up_m).to_csv(tmp_path / "log.csv", index=False)
    *_, last = seastate.watch(tmp_path / "log.csv", vessel="usv", replay=0, every="20min")
    assert [flag.code for flag in last.flags] == ["sign-contradicted"]
