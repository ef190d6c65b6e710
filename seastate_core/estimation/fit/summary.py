"""The quantities of a fitted sea, with their 90% intervals."""

from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.buoy_rule import buoy_factors
from seastate_core.estimation.fit.posterior import TEXTBOOK, USUAL_MISFIT, Posterior
from seastate_core.estimation.results.answers import Answer, Triple
from seastate_core.waves.components import labels_of
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_Z = 1.645
_DRAWS = np.random.default_rng(0).standard_normal((100, 128))
# The share of the saturated spectrum that an unfelt wind sea may reach: in a textbook sea, and in any other.
_HIDDEN = (0.1, 0.7)
# A peak is a wind sea if it reaches this share of the density of a fully developed sea at its frequency.
_WIND_SEA, _PHILLIPS = 0.5, 0.0081


def _peaks(omega: Array, density: Array) -> Array:
    """The frequency of the highest point of each of the spectra (spectrum, frequency), between the cells' own."""
    logs, top = np.log(density + 1e-30), density[:, 1:-1].argmax(axis=1)
    below, middle, above = np.take_along_axis(logs, top[:, None] + np.arange(3), axis=1).T
    shift = ((above - below) / np.maximum(4 * middle - 2 * below - 2 * above, 1e-9)).clip(-1, 1)
    return np.asarray(np.exp(np.interp(top + 1 + shift, np.arange(len(omega)), np.log(omega))))


def _around(value: float, deviation: float, shift: float) -> Triple:
    """`deviation` is that of the logarithm, which may also be out by `shift` on one side."""
    below, above = np.minimum(np.hypot(_Z * deviation, [min(shift, 0), max(shift, 0)]), 3)
    return value, float(value * np.exp(-below)), float(value * np.exp(above))


class Summary:
    """`cells` is the sea's variance. `extrapolated` is the share of Hs that the hull does not feel."""

    def __init__(self, posterior: Posterior) -> None:
        self.posterior, self._sea, transfer = posterior, posterior.state.sea, posterior.transfer
        self._omega, self._widths = transfer.omega, np.diff(transfer.edges)
        self._harmonics = np.stack([transfer.headings**0, np.cos(transfer.headings), np.sin(transfer.headings)], axis=1)
        self._missed = 1 - transfer.felt()
        self.unfelt = self._sea.cells * self._missed
        self.extrapolated = float(1 - np.sqrt(max(1 - self.unfelt.sum() / self._sea.cells.sum(), 0)))
        self._scale, factors, self._turned = buoy_factors(posterior)
        self.cells = self._sea.cells * self._scale * factors

    def _measures(self, cells: Array) -> Array:
        """Each frequency's part (..., frequency, 5) in the three moments and in the sum of the headings' arrows."""
        harmonics = cells @ self._harmonics
        return np.concatenate([harmonics[..., :1] * self._omega[:, None] ** np.arange(3), harmonics[..., 1:]], axis=-1)

    def _labels(self, cells: Array) -> dict[str, float]:
        by_frequency = self._measures(cells)
        totals, peak = by_frequency.sum(axis=0), _peaks(self._omega, by_frequency[None, :, 0] / self._widths)
        labels = labels_of(totals[None, :3], np.array([complex(*totals[3:]) / totals[0]]), peak)
        return {name: float(values[0]) for name, values in labels.items()}

    def _hidden(self) -> Array:
        """The three moments of the short waves that could be there unfelt, beyond those that are fitted."""
        level = np.interp(self.posterior.scales[:2].max(), (0.6 * TEXTBOOK, 1.5 * TEXTBOOK), _HIDDEN)
        room = level * _PHILLIPS * GRAVITY**2 * self._omega**-5 * self._widths - self._sea.variance.sum(axis=0)
        # Such a sea would show from some side, unless it is missed from nearly all of them.
        unseen = room.clip(0) * self._missed.mean(axis=1) ** 8 * (self._omega > self.posterior.bands.mean_frequency)
        return np.asarray(unseen @ self._omega[:, None] ** np.arange(3))

    @cached_property
    def answer(self) -> Answer:
        sea, posterior, labels = self._sea, self.posterior, self._labels(self.cells)
        size = posterior.bends.stop
        # Each row is one independent error of the fit's numbers. A poor fit makes them all larger.
        errors = np.linalg.cholesky(posterior.covariance[:size, :size]).T * np.sqrt(
            max(posterior.misfit / USUAL_MISFIT, 1)
        )
        measures = self._measures(sea.changes())
        totals, unfelt = measures[0].sum(axis=(0, 1)), self._measures(self.unfelt).sum(axis=0)
        unknowable = [posterior.scales[0] * unfelt, 2 * posterior.transfer.blind @ measures[0].sum(axis=0)]
        changes = np.vstack([errors @ sea.chain(measures), *unknowable])
        m0, m1, m2 = (changes[:, :3] / totals[:3]).T
        arrow = complex(*totals[3:]) / totals[0]
        turn = (changes[:, 3] + 1j * changes[:, 4]) / totals[0] / arrow - m0
        widen = turn.real * abs(arrow) / (1 - abs(arrow)) / 2
        logs = {"hs": m0 / 2, "t1": m0 - m1, "tz": (m0 - m2) / 2, "spread": widen}
        hidden = self._hidden() / totals[:3]
        more, later, latest = np.log1p(hidden)
        shifts = {"hs": more / 2, "t1": more - later, "tz": (more - latest) / 2}
        # Hidden waves may come from any side, and so shorten the mean arrow or turn it.
        shifts["spread"] = np.log((1 - abs(arrow) / (1 + hidden[0])) / (1 - abs(arrow))) / 2
        answer = {name: _around(labels[name], float(np.linalg.norm(logs[name])), shifts[name]) for name in logs}
        value, low, high = answer["spread"]
        answer["spread"] = value, low, min(high, float(np.degrees(np.sqrt(2))))
        # Where the arrow's length could be zero, as in opposing seas, it could point anywhere.
        sure = np.sqrt(max(1 - _Z**2 * turn.real @ turn.real, 1e-9))
        reach = np.linalg.norm(
            [_Z * np.linalg.norm(turn.imag) / sure, np.arctan(hidden[0] / abs(arrow)) / 2, self._turned]
        )
        value, half = labels["wave_heading"], min(float(np.degrees(reach)), 179)
        answer["wave_heading"] = value, (value - half) % 360, (value + half) % 360
        return answer | {"tp": self._peak_period(labels["tp"], errors)}

    def _peak_period(self, value: float, errors: Array) -> Triple:
        """From draws, since the highest peak can jump from one system to another."""
        variance = self._sea.variance
        each = np.zeros((3, *variance.shape, variance.shape[1]), np.float32)
        each[0] = (variance / variance.sum(axis=0))[..., None] * np.eye(variance.shape[1], dtype=np.float32)
        logs = _DRAWS[:, : len(errors)] @ errors @ self._sea.chain(each)
        density = variance.sum(axis=0) / self._widths * np.exp(np.vstack([logs, -logs]).clip(-2, 1))
        low, high = np.quantile(2 * np.pi / _peaks(self._omega, density), [0.05, 0.95])
        return value, min(low, value), max(high, value)

    def parts(self) -> dict[str, dict[str, float]]:
        """The swell and the wind sea. One that is absent has only its height, which is zero."""
        systems = self._sea.parts * self._scale
        density = systems.sum(axis=2) / self._widths
        peaks = _peaks(self._omega, density)
        developed = _PHILLIPS * GRAVITY**2 * peaks**-5 * np.exp(-1.25)
        windy = np.interp(peaks, self._omega, density.sum(axis=0)) > _WIND_SEA * developed
        cells = {"swell": systems[~windy].sum(axis=0), "wind": systems[windy].sum(axis=0)}
        return {name: self._labels(part) if part.any() else {"hs": 0.0} for name, part in cells.items()}
