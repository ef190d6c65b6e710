"""Files written at each released format version, with the estimates that their models gave then."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import seastate_core as seastate


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").glob("*.zip")), ids=lambda path: path.stem)
def stored(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def test_each_stored_model_gives_its_old_estimates_on_its_stored_dataset(stored):
    models = json.loads((stored / "estimates.json").read_text())
    assert models.keys() == {path.stem for path in stored.glob("*.model")}
    for name, old in models.items():
        estimates = seastate.evaluate(stored / f"{name}.model").estimates
        for target, values in old.items():
            np.testing.assert_allclose(estimates[target].value, values, rtol=1e-3)


def test_stored_vessel_and_sea_files_give_their_old_records(stored):
    again = xr.open_zarr(seastate.simulate(stored / "boat.toml", 24, sea=stored / "sea.toml", seed=1))
    xr.testing.assert_allclose(again, xr.open_zarr(stored / "records.zarr")[list(again)], atol=1e-4)


def test_a_stored_table_and_result_give_their_old_forecast(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored") / "version-2.zip", tmp_path)
    found = seastate.forecast(xr.load_dataset(tmp_path / "result.nc"), vessel=tmp_path / "solved/vessel.toml")
    xr.testing.assert_allclose(found, xr.load_dataset(tmp_path / "forecast.nc"), rtol=1e-3)
