import json

import numpy as np
import pytest
from scipy import integrate

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.datasets.source import Source
from seastate_core.learning.models.model import load_model
from seastate_core.studies.published import YUKUN
from seastate_core.studies.yukun import bound
from seastate_core.studies.yukun.run import grid_points
from seastate_core.vessels.responses.raos import response_of


class Interrupt(seastate.Observer):
    def note(self, text):
        if text.endswith("3 of 7"):
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def usv_study(folder):
    with pytest.raises(KeyboardInterrupt):
        seastate.study("usv", quick=True, workdir=folder, observer=Interrupt())
    early = {path: path.stat().st_mtime_ns for path in folder.glob("study-usv-quick/models/*")}
    return seastate.study("usv", quick=True, workdir=folder), early


def test_a_broken_off_study_keeps_what_it_finished(usv_study):
    report, early = usv_study
    assert len(early) == 3
    assert early == {path: path.stat().st_mtime_ns for path in early}
    seeds = {load_model(path.parent).card.history.seed for path in report.path.parent.glob("models/*/*/model.json")}
    assert seeds == {json.loads((report.path.parent / "plan.json").read_text())["seed"]}


def test_the_usv_study_scores_21_networks_by_both_kinds_of_r2(usv_study):
    report = usv_study[0]
    assert sum(map(len, report.figures["jensen-2004"].values())) == 21
    test = seastate.evaluate(report.path.parent / "models/2-dof-height-and-period/jensen-2004-pitch+roll-t1")
    truth, estimates = test.truth["t1"], [fold.estimates["t1"].value for fold in test.folds]
    total, rmse = np.sum((truth - truth.mean()) ** 2), [np.sqrt(np.mean((truth - each) ** 2)) for each in estimates]
    assert report.figures["jensen-2004"]["pitch+roll"]["t1"] == pytest.approx(
        {
            "rmse": np.mean(rmse),
            "rmse_deviation": np.std(rmse, ddof=1),
            "r2": np.mean([1 - np.sum((truth - each) ** 2) / total for each in estimates]),
            "eq12": np.mean([np.sum((truth.mean() - each) ** 2) / total for each in estimates]),
        }
    )
    page = report.path.read_text()
    assert page.count("data:image/png") == 3
    assert "53.8 ± 1.2" in page
    assert 'src="http' not in page


def test_a_folder_with_another_study_or_other_files_is_left_alone(usv_study, tmp_path):
    with pytest.raises(InputError, match="holds a study with quick True"):
        seastate.study("usv", output=usv_study[0].path.parent)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="holds no study"):
        seastate.study("usv", quick=True, output=tmp_path)


def test_the_yukun_study_gives_each_family_the_best_point_on_the_validation_split():
    report = seastate.study("yukun", quick=True, search=2, seed=0)
    assert set(report.figures["networks"]) == {*YUKUN, "spectral"}
    for name, trials in report.figures["trials"].items():
        best = min(trials, key=lambda trial: trial["validation"])
        (path,) = report.path.parent.glob(f"models/{name}-resca*")
        card = load_model(path).card
        assert (card.layers.filters2, card.recipe.learning_rate) == (best["filters2"], best["learning_rate"])
    test = seastate.evaluate(report.path.parent / "models/spectral").metrics
    scaled = [test[name]["rmse"] ** 2 / top**2 for name, top in {"hs": 6, "omega_p": 0.9, "wave_heading": 180}.items()]
    assert report.figures["networks"]["spectral"]["test"]["mean"]["mse"] == pytest.approx(np.mean(scaled))


def test_the_published_table_4_gives_the_papers_table_5():
    test_mse = [0.1564, 0.1225, 0.1128, 0.2032, 0.0995, 0.0667, 0.1786, 0.0908, 0.0735]
    validation_mae = [2.7845, 2.4825, 2.2633, 3.4175, 2.2166, 1.8057, 3.1398, 2.1070, 1.7356]
    means = 100 * np.mean(list(YUKUN.values()), axis=1)
    np.testing.assert_allclose(means[:, [3, 1]].T, [test_mse, validation_mae], atol=1e-4)


def test_a_large_budget_searches_the_whole_grid_once():
    points = grid_points("rescnn", 10_000, seed=0)
    assert len({tuple(point.values()) for point in points}) == len(points) == 3 * 3 * 2 * 3 * 2 * 2 * 2 * 3


def test_the_bound_for_a_buoy_follows_from_counting_ordinates():
    """Each ordinate of three motions tells the level three times, and the peak through the spectrum's slope."""
    buoy = seastate.load_vessel("buoy")
    sea = seastate.load_sea("yukun-paper", buoy).replace(gamma=1, band={"low": 0.5, "high": 1.5, "count": 100})
    labels = {"hs": 2.0, "omega_p": 0.6, "wave_heading": 70.0, "spread": 30.0}
    source = Source(vessel=buoy, sea=sea, seed=0, motions=("heave", "roll", "pitch"))
    found = bound.variances(source, response_of(buoy), {name: np.array([x]) for name, x in labels.items()}, 1e-9)

    def slopes(omega):
        return np.array([2 / 2.0, 4 / 0.6 - 5 * 0.6**3 / omega**4])

    information = 3 * 3600 / (2 * np.pi) * integrate.quad_vec(lambda x: np.outer(slopes(x), slopes(x)), 0.5, 1.5)[0]
    # The spread, which is unknown too, takes a little of the information on the level.
    assert found["omega_p"][0] == pytest.approx(np.linalg.inv(information)[1, 1], rel=0.01)
    assert 1 <= found["hs"][0] / np.linalg.inv(information)[0, 0] < 3
