"""What a forecast must know of how the vessel sensed a fitted sea."""

from dataclasses import replace

import numpy as np

from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.summary import Summary
from seastate_core.estimation.results.spectrum import Sensed, Spectrum, rebinned
from seastate_core.quantities import MOTIONS
from seastate_core.seakeeping.motions import variances
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved

# An angle with less than this share of both angles' variance, as roll in head seas, says little of its gain.
_STILL = 0.02
# The logarithm of a gain scatters by about this much from one record to the next.
_SCATTER = 0.04


def sensed_by(summary: Summary) -> Sensed:
    transfer, state = summary.fit.transfer, summary.fit.state
    unfelt, whole = (rebinned(transfer.grid.edges, each.sum(axis=1)) for each in (summary.unfelt, summary.cells))
    solved = isinstance(transfer.hull.response, Solved) and not transfer.follows
    # A table holds only at its own depth.
    depth = (
        transfer.hull.response.depth
        if transfer.hull.reading.vessel.response.file
        else transfer.depth(state.coupling.values)
    )
    return Sensed((unfelt / (whole + 1e-30)).astype(np.float32), np.ones(3), solved, depth)


def with_gains(spectrum: Spectrum, fit: Posterior) -> Spectrum:
    """The spectrum, with the factors that make the stated response give the motions that were measured."""
    bands, observation = fit.bands, fit.observation
    response, band = response_of(fit.transfer.hull.reading.vessel), (bands.edges[0], np.pi * observation.window.rate)
    nominal = np.zeros(3)
    for leg, course, share in zip(observation.legs, fit.state.passage.courses, bands.shares, strict=True):
        speed = float(np.clip(course.speed, *response.speeds))
        found = variances(response, spectrum.cells(), MOTIONS, speed=speed, turns=np.array([leg.turn]), band=band)
        nominal += share * np.array([found[name].sum() for name in MOTIONS])
    # A small hull's roll may resonate above the bands of the fit.
    measured = bands.widths @ fit.state.waves[:, :3] + bands.above
    floor = _STILL * nominal[1:].sum() * np.array([0, 1, 1]) + 1e-30
    logs = bands.present * np.log((measured + floor) / (nominal + floor)) / 2
    gains = np.exp(logs**3 / (logs**2 + _SCATTER**2))
    return replace(spectrum, sensed=spectrum.sensed._replace(gains=gains))
