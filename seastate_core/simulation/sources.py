"""Putting a vessel and a sea together."""

from collections.abc import Sequence

import numpy as np

from seastate_core.datasets.source import Source
from seastate_core.errors import InputError, require_one_of
from seastate_core.quantities import MOTIONS, ROWS, listed
from seastate_core.settings import choose_seed
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.vessel import Vessel
from seastate_core.waves.climate import climate_of
from seastate_core.waves.sea import PEAK_MARGIN, Sea

# The USV paper's own band holds little more than this share of Hs.
_LEAST_IN_BAND = 0.88


def make_source(vessel: Vessel, sea: Sea, seed: int | None, motions: Sequence[str]) -> Source:
    """A source whose vessel has a response for all of its sea. No `motions` are heave, roll and pitch."""
    response = response_of(vessel)
    motions = listed(motions)
    for motion in motions:
        require_one_of("a motion", motion, ROWS)
    motions = motions or [motion for motion in MOTIONS if motion in response.motions] or response.motions
    kept = tuple(motion for motion in ROWS if motion in motions)
    response.check(speeds=(0 if sea.share_at_rest else sea.speed[0], sea.speed[1]), depth=sea.depth, motions=kept)
    if vessel.moored and sea.speed[1]:
        raise InputError(f"{vessel.name}: is moored, and cannot make {sea.speed[1]:g} m/s. Pass `speed=0`.")
    peak = np.quantile(climate_of(sea.spectra).peaks, 0.9) if sea.spectra else sea.highest_peak_of_all
    if 2 * peak > np.pi * sea.rate:
        raise InputError(f"A rate of {sea.rate:g} Hz misses these waves. Give {2 * peak / np.pi + 0.005:.2f} or more.")
    if sea.band and sea.share_in_band < _LEAST_IN_BAND:
        raise InputError(
            f"Sea {sea.name}: stops at {sea.band.high:g} rad/s, and would hold only {sea.share_in_band:.0%} of Hs at "
            'such short periods. Pass `sea="open"`.'
        )
    if PEAK_MARGIN * peak > response.highest * (1 + 1e-6):
        raise InputError(
            f"{vessel.name}: the table ends at {response.highest:.3g} rad/s, where it still moves. Extend it, or "
            f"keep to peak periods of {PEAK_MARGIN * 2 * np.pi / response.highest:.3g} s and more."
        )
    return Source(vessel=vessel, sea=sea, seed=choose_seed(seed), motions=kept)
