import numpy as np
import pytest

import buoy_records
import seastate_core as seastate


@pytest.mark.parametrize("records", [buoy_records.triaxys, buoy_records.waverider])
def test_hs_is_within_5_percent_of_the_buoys_own_and_halves_with_the_record(public_data, buoy_model, tmp_path, records):
    logs = records(public_data, tmp_path)
    hs = seastate.estimate(list(logs), model=buoy_model, window=None).hs.values
    assert len(hs) == 48
    assert np.sqrt(np.mean((hs / list(logs.values()) - 1) ** 2)) < 0.05
    halved = seastate.estimate(list(records(public_data, tmp_path, scale=0.5)), model=buoy_model, window=None).hs.values
    np.testing.assert_allclose(halved, hs / 2, rtol=1e-4)
