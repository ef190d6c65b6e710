"""Several models on the same records, and datasets of odd sizes."""

import json
import os
import shutil
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import seastate_core as seastate
from seastate_cli.app import app
from seastate_core import InputError
from seastate_core.learning.models.card import TEST
from seastate_core.learning.models.model import load_model
from seastate_core.learning.scoring.evaluation import compare
from seastate_core.learning.training import scratch

THIN = {"samples": 72, "wide": 16, "filters1": 16, "filters2": 16, "filters3": 16}


@pytest.fixture(scope="module")
def rivals(folder, usv_features):
    options = {"arch": "mlp", "targets": "hs,t1", "epochs": 2}
    return [seastate.train(usv_features, seed=seed, output=folder / f"rival-{seed}", **options) for seed in (0, 1)]


def test_models_are_compared_on_the_records_that_none_saw(paper_model, rivals):
    tests = [load_model(path).split == TEST for path in (paper_model, rivals[1])]
    first, second = compare([paper_model, rivals[1]])
    np.testing.assert_array_equal(second.records, np.flatnonzero(tests[0] & tests[1]))
    alone = seastate.evaluate(rivals[1])
    np.testing.assert_allclose(
        second.errors("hs"), alone.errors("hs")[np.isin(alone.records, first.records)], atol=1e-5
    )


def test_the_range_of_a_change_in_rmse_agrees_with_a_paired_bootstrap(rivals, usv_features):
    longer = seastate.train(usv_features, arch="mlp", targets="t1", epochs=4, seed=0)
    first, second = compare([rivals[0], longer])

    def change(ours, theirs, axis=-1):
        return np.sqrt(np.mean(ours**2, axis) / np.mean(theirs**2, axis)) - 1

    errors = second.errors("t1"), first.errors("t1")
    ends = stats.bootstrap(errors, change, paired=True, confidence_level=0.9, n_resamples=2000, random_state=0)
    low, high = ends.confidence_interval
    assert second.change_from(first, "t1") == pytest.approx((change(*errors), low, high), abs=0.1 * (high - low))
    assert second.change_from(first, "hs") is None


@pytest.mark.skipif(sys.platform != "linux", reason="names files with any bytes")
def test_names_stay_text_in_the_table_the_page_and_the_json(paper_model, rivals, usv_features, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = os.fsdecode(b"<script>[red]\x1b[2J\xe9")
    shutil.copytree(rivals[0], name)
    dataset = shutil.copytree(usv_features, tmp_path / f"{name}.zarr")
    arguments = ["evaluate", str(paper_model), str(dataset), "--against", name]
    shown = CliRunner().invoke(app, [*arguments, "--report", "a.html"], catch_exceptions=False).output
    assert "\x1b" not in shown
    assert shown.count(r"<script>[red]\x1b[2J") == 3
    page = (tmp_path / "a.html").read_text()
    assert ("<script" in page, page.count("&lt;script&gt;")) == (False, 3)
    (other,) = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["against"]
    assert other == {"model": name, "n": 600, "metrics": seastate.evaluate(rivals[0]).metrics}
    assert seastate.evaluate(seastate.train(dataset, arch="mlp", epochs=1)).dataset == dataset


@pytest.mark.parametrize(
    ("n", "samples", "motions", "archs"),
    [(20, 64, "heave", ["spectral", "mlp"]), (37, 1009, "roll", ["spectral", "mlp", "rescnn-sp"])],
)
def test_the_smallest_and_oddest_datasets_give_models_that_open(n, samples, motions, archs):
    sea = seastate.load_sea("open", "buoy").replace(rate=4, duration=samples / 4, shortest_window=None)
    dataset = seastate.simulate("buoy", n, sea=sea, motions=motions, seed=0)
    for arch in archs:
        assert seastate.evaluate(seastate.train(dataset, arch=arch, epochs=1, seed=0)).n == n // 10
    with pytest.raises(InputError, match="has no pitch"):
        seastate.train(dataset, motions="pitch")


def test_training_and_scoring_never_hold_the_series_whole(monkeypatch):
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 1 << 20)
    monkeypatch.setattr("seastate_core.simulation.dataset._SERIES_CHUNK", 1 << 15)
    monkeypatch.setattr("seastate_core.compute.parallel.threads", lambda: 1)
    dataset, whole = seastate.simulate("usv", 1000, seed=9), 1000 * 3 * 8192 * 4
    options = {"arch": "rescnn", "settings": THIN | {"rate": 2.56, "samples": 2048}, "epochs": 1, "seed": 0}
    other = seastate.train(seastate.simulate("usv", 20, seed=8), **options)
    tracemalloc.start()
    try:
        seastate.train(dataset, **options)
        assert seastate.evaluate(other, dataset).n == 1000
        assert tracemalloc.get_traced_memory()[1] < 0.6 * whole
    finally:
        tracemalloc.stop()


def test_scores_on_different_records_are_not_compared(paper_model, usv_series):
    with pytest.raises(seastate.InputError, match="different records"):
        seastate.evaluate(paper_model).change_from(seastate.evaluate(paper_model, usv_series), "hs")
