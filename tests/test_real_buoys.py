import numpy as np
import pytest

import buoys


@pytest.mark.parametrize("records", [buoys.triaxys, buoys.waverider])
def test_hs_is_within_5_percent_of_the_buoys_own_and_halves_with_the_record(public_data, buoy_model, records):
    ratio, half = buoys.score(records, public_data, buoy_model)
    assert len(ratio) == 48
    assert np.sqrt(np.mean((ratio - 1) ** 2)) < 0.05
    np.testing.assert_allclose(half, 0.5, rtol=1e-4)
