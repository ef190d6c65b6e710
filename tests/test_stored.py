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


@pytest.mark.parametrize("name", ["spectral", "mlp", "mlstm"])
def test_a_stored_model_gives_its_old_estimates_on_its_stored_dataset(stored, name):
    estimates = seastate.evaluate(stored / f"{name}.model").estimates
    for target, values in json.loads((stored / "estimates.json").read_text())[name].items():
        np.testing.assert_allclose(estimates[target].value, values, rtol=1e-3)


def test_stored_vessel_and_sea_files_give_their_old_records(stored):
    again = xr.open_zarr(seastate.simulate(stored / "boat.toml", 24, sea=stored / "sea.toml", seed=1))
    xr.testing.assert_allclose(again, xr.open_zarr(stored / "records.zarr")[list(again)], atol=1e-4)
