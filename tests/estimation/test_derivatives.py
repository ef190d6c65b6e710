"""Every derivative that the fit uses, against central differences."""

import numpy as np
import pytest
from fit_samples import SHIP, voyage

import seastate_core as seastate
from seastate_core.estimation.fit.estimator import PhysicsFit
from seastate_core.estimation.fit.hull import Reading, hull_for
from seastate_core.estimation.fit.model import Model
from seastate_core.estimation.fit.noise import Noise
from seastate_core.estimation.fit.transfer import Transfer, Waters
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows

SYSTEMS = [[0.3, np.log(0.7), 1.0, 0.2, 2.4, 2.5], [-0.4, np.log(1.1), 0.5, -0.3, 0.5, 2.0]]
STEP = 0.005


@pytest.fixture(scope="module", params=["current", "speed"])
def state(request):
    """A ship that yaws and turns in shallow water, away from the prior's mean in every parameter."""
    vessel = seastate.Vessel(name="ship", sensor={"rotation": 20}, **SHIP)
    log = voyage(vessel, speed=4).rename(columns={"speed_mps": "sog_mps", "heading_deg": "cog_deg"})
    log["cog_deg"] = 30 + 80 * (log.time_s // 200 % 2) + 12 * np.sin(log.time_s / 15)
    (window,) = read_windows(log, LogOptions(), None, moored=False)
    (observation,) = PhysicsFit(vessel).observed([window])
    assert len(observation.legs) == 2
    waters = Waters(finds_depth=True, finds_speed=request.param == "speed")
    transfer = Transfer(observation, hull_for(Reading(vessel, signs=(-1, 1, 1))), waters)
    model = Model(transfer, Noise(observation.bands), len(SYSTEMS))
    parameters = 0.3 * np.random.default_rng(0).standard_normal(model.layout.size)
    parameters[model.layout["systems"]] = np.ravel(SYSTEMS)
    return model.at(parameters)


def differences(state, function):
    def along(steps):
        return np.array([function(state.model.at(state.parameters + each)) for each in steps])

    steps = STEP * np.eye(len(state.parameters))
    return (along(steps) - along(-steps)).T / (2 * STEP)


def errors(found, expected):
    """For each parameter, beside its own size. Float32 blurs those that do next to nothing."""
    sizes = np.linalg.norm(expected, axis=0)
    return np.linalg.norm(found - expected, axis=0) / (sizes + 5e-4 * sizes.max())


def test_the_jacobian_is_that_of_the_expected_spectra(state):
    expected = differences(state, lambda each: (state.whitening @ (each.waves + each.noise)[..., None]).ravel())
    found = errors(state.jacobian(of_vessel=True), expected)
    # These are one-sided differences themselves, across the kinks of binning.
    moving = state.model.layout["vessel"].start + state.model.transfer.moving
    assert np.delete(found, moving).max() < 0.02
    assert found[moving].max() < 0.1
    assert np.count_nonzero(np.abs(expected).max(axis=0)) >= len(found) - 2


def test_the_residuals_give_the_gradient_of_the_likelihood(state):
    gradient = -state.residual.ravel() @ state.jacobian(of_vessel=False)
    own = slice(0, state.model.layout["vessel"].start)
    expected = differences(state, lambda each: each.cost)
    assert gradient == pytest.approx(expected[own], rel=0.02, abs=1e-3 * np.abs(expected).max())


def test_the_shared_seas_jacobian_is_that_of_its_values(state):
    found = state.shared_jacobian()
    assert errors(found, differences(state, lambda each: each.shared[: len(found)])).max() < 0.02
