"""How waves of each frequency and heading reach the bands of a sensor, and what is uncertain in that."""

from dataclasses import dataclass, replace

import numpy as np

from seastate_core.estimation.fit.bands import DISPLACEMENT, Bands, scaling_slopes
from seastate_core.estimation.fit.hulls import follows, is_stand_in
from seastate_core.vessels.responses.base import Response
from seastate_core.waves.components import Components
from seastate_kernels import responses, whittle
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# The cells' edges in rad/s. The widest ones hold only the tail's share of the moments.
_EDGES = np.concatenate([0.17 * np.exp(0.04 * np.arange(86)), [5.5, 6.1, 7, 8.5, 11, 15, 24, 45]])
# Motions quicker than this, as of a model in a basin, move the cells up with them.
_QUICK = 1.8
# What may be wrong: the hull's five numbers, three motions' errors, their scatter, the sensor's x and y, roll,
# and the answer to ripples that only following seas bring into the bands.
_HULL, _ERRORS, _SCATTER, _PLACE, _ROLL, _RIPPLES = slice(0, 5), slice(5, 17), 17, slice(18, 20), 20, 21
_DOUBTS = 22
_SCATTER_SHARE, _SCATTER_DEVIATION = 0.5, 0.7
# As shares of the length. A hull whose ends differ couples heave to pitch, as if the sensor had moved.
_ANYWHERE, _UNEVEN_ENDS = (0.25, 0.03), (0.03, 0)
# The height of the centre of gravity, which main dimensions leave out, scales the moment that rolls the hull.
_ROLL_LEVER = 0.3
# For heave, roll and pitch. Main dimensions say little of roll above its resonance.
_DISTRUST = np.array([2, 40, 2])
# Such ripples are far out on the tail and as short as a small hull, so little is known of either.
_RIPPLE_GAIN, _RIPPLE_DEVIATION = -1.0, 1.0
_NUDGE = 0.02
# A wave is felt if it gives this share of its own height or slope.
_FAINT = 0.15


@dataclass(frozen=True)
class Conditions:
    """`find_sensor` lets the sensor be anywhere on the hull."""

    speed: float
    depth: float | None = None
    find_sensor: bool = False
    headings: int = 36


def _growth(response: Response, omega: Array) -> Array:
    """How a response's error grows with frequency: in gain as the real part, and in phase as the imaginary."""
    factors, omega = np.ones((3, omega.size), np.complex64), omega.astype(np.float32)
    errors = np.tile([1.0, 0, 1, 0], (1, 3, 1))
    responses.apply_model_error(np.array([response.hull]), errors, np.array([0, omega.size]), omega, omega, factors)
    return np.asarray(np.log(factors[0]))


def distrusted(bands: Bands, response: Response) -> Bands:
    """The bands with less weight in short waves, if the response is only from the main dimensions."""
    if not is_stand_in(response, bands):
        return bands
    return replace(bands, distrust=_growth(response, bands.centres).real[:, None] ** 2 * _DISTRUST)


class Transfer:
    """A sea is the variance in each cell (frequency, heading). `doubts` are the response's errors, in deviations."""

    def __init__(self, response: Response, bands: Bands, conditions: Conditions) -> None:
        self.response, self.bands, self.conditions = response, bands, conditions
        self.edges = _EDGES * max(bands.mean_frequency / _QUICK, 1)
        self.omega = np.sqrt(self.edges[1:] * self.edges[:-1])
        self.headings = (np.arange(conditions.headings) + 0.5) * 2 * np.pi / conditions.headings
        self._waves = Components.of(self.omega[:, None], self.headings, 1)

        self._hull = np.array(response.hull)
        uncertainty = response.uncertainty
        stand_in = is_stand_in(response, bands)
        place = _ANYWHERE if conditions.find_sensor else _UNEVEN_ENDS if stand_in else (0, 0)
        self._deviations = np.concatenate([
            uncertainty.hull, np.full(12, uncertainty.error), [_SCATTER_DEVIATION], np.multiply(place, response.length),
            [_ROLL_LEVER * stand_in, _RIPPLE_DEVIATION],
        ])  # fmt: skip
        self._growth = _growth(response, self.omega)
        # No record shows an error that all three motions share, as it passes for a higher or a lower sea.
        coarseness = response.coarseness(self.omega, conditions.speed)
        self.blind = np.hypot(self._growth.real * uncertainty.error * stand_in, _SCATTER_SHARE * coarseness)
        self._scatter = np.hypot(_SCATTER_SHARE * uncertainty.error * self._growth.real, coarseness)
        self.follows = follows(response, bands)
        doubted = self._deviations > 0
        if self.follows:
            # Its resonances are all that could matter, and the sensor's own gains stand in for the rest.
            doubted[:3] = doubted[_ERRORS] = doubted[_SCATTER] = doubted[_ROLL] = False
            doubted[_PLACE] &= conditions.find_sensor
            doubted[_HULL] &= 2 * np.pi / bands.edges[-1] < 1.5 * response.hull.roll_period
        self._ripples = np.clip(3 * np.log(self._waves.omega / np.float32(bands.edges[-1])), 0, 1)
        doubted[_RIPPLES] = self.follows and conditions.speed > 0
        doubted[_ERRORS] &= np.repeat(bands.present, 4)
        self._doubted = np.flatnonzero(doubted)
        self.size = len(self._doubted)

        omega_e, self._unchanged = self._answer(np.zeros(5))
        self.nominal = self._spoil(self._unchanged, np.zeros(_DOUBTS))
        self._reach = self._share_out(omega_e.reshape(self.omega.size, -1))

    def _share_out(self, omega_e: Array) -> tuple[Array, Array, Array, Array]:
        """Binning each cell's variance conserves it where following seas fold onto one encounter frequency."""
        along = np.gradient(omega_e, self.omega, axis=0) * np.diff(self.edges)[:, None]
        across = (np.roll(omega_e, 1, axis=1) - np.roll(omega_e, -1, axis=1)) / 2
        half, edges = np.sqrt(along**2 + across**2 + self.bands.blur**2).ravel() / 2, self.bands.edges
        low, high = np.abs(omega_e).ravel() - half, np.abs(omega_e).ravel() + half
        first = np.maximum(np.searchsorted(edges, low, "right") - 1, 0)
        counts = np.maximum(np.minimum(np.searchsorted(edges, high), len(edges) - 1) - first, 0)
        starts = np.concatenate([[0], counts.cumsum()])
        shares = np.empty(starts[-1], np.float32)
        whittle.fill_shares(low, high, edges, first, starts, shares)
        return first, starts, shares, np.sign(omega_e).ravel().astype(np.float32)

    def _errors(self, doubts: Array) -> Array:
        errors = np.zeros(_DOUBTS)
        errors[self._doubted] = doubts
        return np.asarray(errors * self._deviations)

    def along(self) -> Array:
        """What turns the doubts into the sensor's x, in metres."""
        return np.asarray((self._doubted == _PLACE.start) * self._deviations[_PLACE.start])

    def _answer(self, changes: Array) -> tuple[Array, Array]:
        speed, hulls = np.array([float(self.conditions.speed)]), self._hull[None] * np.exp(changes)
        return self.response.evaluate(self._waves, speed=speed, depth=self.conditions.depth, hulls=hulls, linear=True)

    def _spoil(self, motions: Array, errors: Array) -> tuple[Array, Array]:
        motions, waves = motions.copy(), self._waves
        if not self.follows:
            each = errors[_ERRORS].reshape(1, 3, 4)
            responses.apply_model_error(self._hull[None], each, waves.starts, waves.omega, waves.cos_heading, motions)
        if self.follows and self.conditions.speed:
            motions[1:] *= np.exp(np.float32(_RIPPLE_GAIN + errors[_RIPPLES]) * self._ripples)
        motions[1] *= np.float32(np.exp(errors[_ROLL]))
        if errors[_PLACE].any():
            x, y = errors[_PLACE].astype(np.float32)
            motions[0] += y * motions[1] - x * motions[2]
        if self.bands.names == DISPLACEMENT:
            # The water's orbit is the surface's slope over the deep-water wave number, at any depth.
            motions[1:] *= np.float32(GRAVITY) / self._waves.omega**2
        motions[~self.bands.present] = 0
        # Smaller values would make float32 arithmetic slow.
        parts = motions.view(np.float32)
        parts[np.abs(parts) < 1e-9] = 0
        rows = parts.reshape(3, self.omega.size, -1)
        power = np.einsum("ijk,ijk->ij", rows, rows) / self.headings.size
        return motions, (power * (self._scatter * np.exp(errors[_SCATTER])) ** 2).astype(np.float32)

    def motions(self, doubts: Array) -> tuple[Array, Array]:
        """The complex motions (3, cell), and the power (3, frequency) by which a real hull scatters about them."""
        if not doubts.any():
            return self.nominal
        errors = self._errors(doubts)
        return self._spoil(self._answer(errors[_HULL])[1] if errors[_HULL].any() else self._unchanged, errors)

    def by_frequency(self, motions: tuple[Array, Array], seas: Array) -> Array:
        """The terms (sea, frequency, band × 9) that each frequency of `seas` (sea, frequency, heading) gives."""
        out = np.zeros((*seas.shape[:2], len(self.bands.counts), 9), np.float32)
        whittle.add_seas(*self._reach, *motions, np.ascontiguousarray(seas, np.float32), out)
        return out.reshape(*seas.shape[:2], -1)

    def terms(self, motions: tuple[Array, Array], sea: Array) -> Array:
        """The terms (band, 9) that a sea gives."""
        out = np.zeros((len(self.bands.counts), 9))
        whittle.add_sea(*self._reach, *motions, sea, out)
        return out

    def slopes(self, doubts: Array, motions: tuple[Array, Array], sea: Array, terms: Array) -> Array:
        """The derivatives (doubt, band × 9) of the `terms` that a `sea` gives."""
        slopes = np.zeros((_DOUBTS, *terms.shape))
        if not self.follows:
            # An error scales one motion, so it needs only the terms of a sea that is weighted by its size.
            gain = self._growth.real[:, None] * sea
            phase = self._growth.imag[:, None] * sea * self._reach[3].reshape(sea.shape)
            along, units = np.cos(self.headings).astype(np.float32), np.eye(3)[:, None]
            for kind, weighted in enumerate((gain, gain * along, phase, phase * along)):
                slopes[_ERRORS][kind::4] = scaling_slopes(units * 1j ** (kind // 2), self.terms(motions, weighted))
            slopes *= self._deviations[:, None, None]
        for place, doubt in enumerate(self._doubted):
            if not _ERRORS.start <= doubt < _ERRORS.stop:
                nudged = self.motions(doubts + _NUDGE * (np.arange(self.size) == place))
                slopes[doubt] = (self.terms(nudged, sea) - terms) / _NUDGE
        return slopes[self._doubted].reshape(self.size, terms.size)

    def felt(self) -> Array:
        """The share (frequency, heading) of each cell that lies in the bands and moves the hull measurably."""
        first, starts, shares, _ = self._reach
        cells = np.repeat(np.arange(first.size), np.diff(starts))
        widths = np.diff(self.bands.edges)[first[cells] + np.arange(cells.size) - starts[cells]]
        inside = np.bincount(cells, shares * widths, first.size)
        slope = 1 if self.bands.names == DISPLACEMENT else self._waves.omega**2 / GRAVITY
        gains = np.abs(self.nominal[0])
        gain = np.maximum(gains[0], np.hypot(gains[1], gains[2]) / slope)
        return np.asarray((inside * np.minimum((gain / _FAINT) ** 2, 1)).reshape(self.omega.size, -1))
