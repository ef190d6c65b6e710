"""The quantities of a fitted sea, with their 90% intervals."""

import math
from functools import cached_property

import numpy as np

from seastate_core.estimation.fit.buoy_rule import buoy_factors
from seastate_core.estimation.fit.observation import is_tabulated
from seastate_core.estimation.fit.partition import wind_sea_shares
from seastate_core.estimation.fit.posterior import Posterior
from seastate_core.estimation.fit.priors import PRIORS
from seastate_core.estimation.fit.terms import ROLL
from seastate_core.estimation.fit.unfelt import unfelt_sea
from seastate_core.estimation.results.answers import Answer, Triple
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.waves.components import labels_of
from seastate_kernels.jit import Array

Z, _Z_OPPOSITE = 1.645, 1.28
_DRAWS = np.random.default_rng(0).standard_normal((100, 320))
# A coarse table's error is shared by all three motions to this extent.
_SHARED_COARSENESS = 0.5
# A shared error grows with the square of the hull's length over the wave's, up to this.
_MOST_SHARED = 0.35
# A resonance shows if this share of roll lies this near to it in log frequency, and it is no more damped than this.
_RESONANT_SHARE, _RESONANT_WIDTH, _MOST_DAMPED = 0.25, 0.2, 0.35
# And if the logarithm of its period has a deviation under the first of these. None is surer than the second.
_ROLL_DEVIATIONS = (0.05, 0.015)
# A part with less than this share of the variance is absent.
_LEAST_PART = 1e-3


def _peaks(omega: Array, density: Array) -> Array:
    """The frequency of the highest point of each of the spectra (spectrum, frequency), between the cells' own."""
    logs, top = np.log(density + 1e-30), density[:, 1:-1].argmax(axis=1)
    below, middle, above = np.take_along_axis(logs, top[:, None] + np.arange(3), axis=1).T
    shift = ((above - below) / np.maximum(4 * middle - 2 * below - 2 * above, 1e-9)).clip(-1, 1)
    return np.asarray(np.exp(np.interp(top + 1 + shift, np.arange(len(omega)), np.log(omega))))


def _around(value: float, deviation: float, shifts: Array) -> Triple:
    """`deviation` is that of the logarithm, which may also be out by any of the `shifts`."""
    reaches = np.array([max(-shifts.min(), 0), max(shifts.max(), 0)])
    # What may lie far off on one side takes some of the probability from the other.
    quantiles = np.interp((reaches[::-1] - reaches) / (deviation + 1e-9), (0, 1), (Z, _Z_OPPOSITE))
    below, above = np.minimum(np.hypot(quantiles * deviation, reaches), 3)
    return value, float(value * np.exp(-below)), float(value * np.exp(above))


class Summary:
    """`cells` is the sea's variance, of which `unfelt` was extrapolated. `extrapolated` is that as a share of Hs."""

    def __init__(self, fit: Posterior) -> None:
        self.fit, self._sea, self._grid = fit, fit.state.sea, fit.grid
        missed = 1 - fit.state.passage.felt(fit.state.coupling.roll)
        self._hidden = unfelt_sea(fit, missed)
        self._scale, factors, self._turned = buoy_factors(fit, missed)
        self._fitted = self._sea.cells * self._scale * factors
        self._added = np.outer(self._hidden.likely, self._short_waves_headings(missed))
        self._tail = self._fitted * missed
        self.cells, self.unfelt = self._fitted + self._added, self._tail + self._added
        self.extrapolated = float(1 - np.sqrt(max(1 - self.unfelt.sum() / self.cells.sum(), 0)))

    def _short_waves_headings(self, missed: Array) -> Array:
        """Shares of the headings: about the wind's, or else as those of the steepest waves that are felt."""
        window, grid = self.fit.observation.window, self._grid
        shares = grid.omega**4 @ (self._fitted * (1 - missed))
        if window.wind and window.wind.direction is not None and window.heading is not None:
            shares = (
                np.cos((grid.headings - self.fit.state.heading + np.radians(window.wind.direction) - np.pi) / 2) ** 8
            )
        return np.asarray(shares / shares.sum())

    def _moments(self, harmonics: Array) -> Array:
        """The three moments and the first moment in heading (..., 5), from `harmonics` (..., 3, frequency)."""
        moments = harmonics[..., 0, :] @ self._grid.omega[:, None] ** np.arange(3)
        return np.concatenate([moments, harmonics[..., 1:, :].sum(axis=-1)], axis=-1)

    def _measures(self, cells: Array) -> Array:
        return self._moments(self._grid.harmonics @ cells.T)

    def _labels(self, cells: Array) -> dict[str, float]:
        totals, peak = self._measures(cells), _peaks(self._grid.omega, cells.sum(axis=1)[None] / self._grid.widths)
        labels = labels_of(totals[None, :3], np.array([complex(*totals[3:]) / totals[0]]), peak)
        return {name: float(values[0]) for name, values in labels.items()}

    def _unknowable(self) -> Array:
        """Errors (error, 5) of the measures that no record shows: in the tail, and in all the responses together."""
        fit, hull = self.fit, self.fit.transfer.hull
        is_exact = isinstance(hull.response, ClosedForm) or is_tabulated(hull.response, fit.observation.speed)
        error = hull.priors.shared_error * (fit.realism if is_exact else 1)
        error = max(error, hull.calibration.shared_error if hull.calibration else 0)
        error *= PRIORS.change.shared_error_left if fit.is_shared else 1
        shared = error * hull.shortness(self._grid.omega) ** 2
        shared = np.hypot(_MOST_SHARED * np.tanh(shared / _MOST_SHARED), _SHARED_COARSENESS * fit.transfer.coarseness)
        return np.array(
            [fit.scales["level"] * self._measures(self._tail), self._measures(2 * shared[:, None] * self._fitted)]
        )

    @cached_property
    def _errors(self) -> tuple[dict[str, Array], complex]:
        """Independent errors of each quantity's logarithm or angle, the fit's first. And the first moment."""
        fit, totals = self.fit, self._measures(self.cells)
        fitted = fit.errors[:, fit.state.model.sea_block] @ self._moments(self._sea.harmonics_jacobian)
        changes = np.vstack([fitted, self._unknowable()])
        m0, m1, m2 = (changes[:, :3] / totals[:3]).T
        moment = complex(*totals[3:]) / totals[0]
        turn = (changes[:, 3] + 1j * changes[:, 4]) / totals[0] / moment - m0
        leeway = fit.errors[:, fit.state.model.layout["vessel"]] @ fit.transfer.leeway_gradient(
            fit.state.block("vessel")
        )
        errors = {"hs": m0 / 2, "t1": m0 - m1, "tz": (m0 - m2) / 2, "length": turn.real, "wave_heading": turn.imag}
        errors["direction"] = turn.imag - np.pad(leeway, (0, len(turn) - len(leeway)))
        return errors | {"spread": turn.real * abs(moment) / (1 - abs(moment)) / 2}, moment

    def due_to(self, block: str) -> dict[str, float]:
        """The part of each quantity's deviation that comes from one of the vessel's parameters."""
        own = self.fit.vessel(block)[1][:, 0]
        parts = {
            name: float(abs(errors[: len(own)] @ own) / np.linalg.norm(own)) for name, errors in self._errors[0].items()
        }
        return parts | {"tp": parts["t1"]}

    @cached_property
    def answer(self) -> Answer:
        """`direction` is on the compass only if the window has a heading."""
        (errors, moment), labels, omega = self._errors, self._labels(self.cells), self._grid.omega
        powers = omega[:, None] ** np.arange(3)
        hidden = np.array(self._hidden[1:]) @ powers / (self.cells.sum(axis=1) @ powers)
        more, later, latest = np.log1p(hidden).T
        shifts = {"hs": more / 2, "t1": more - later, "tz": (more - latest) / 2}
        # Hidden waves may come from any side, and so shorten the first moment or turn it.
        shifts["spread"] = np.log((1 - abs(moment) / (1 + hidden[1:, 0])) / (1 - abs(moment))) / 2
        answer = {name: _around(labels[name], float(np.linalg.norm(errors[name])), shifts[name]) for name in shifts}
        value, low, high = answer["spread"]
        answer["spread"] = value, low, min(high, math.degrees(math.sqrt(2)))
        # Where the first moment could be zero, as in opposing seas, it could point anywhere.
        sure = math.sqrt(max(float(1 - Z**2 * errors["length"] @ errors["length"]), 1e-9))
        # Only the waves that are felt show a direction, so the others are weighed against those.
        unfelt = self.unfelt.sum() / max((self.cells - self.unfelt).sum(), 1e-30)
        unseen = np.arctan(PRIORS.unfelt.veering * max(self.fit.realism * unfelt, hidden[1, 0]) / abs(moment))
        compass = np.degrees(self.fit.state.heading) - labels["wave_heading"] + 180
        for name, value in (("wave_heading", labels["wave_heading"]), ("direction", compass % 360)):
            reach = np.linalg.norm(
                [
                    Z * np.linalg.norm(errors[name]) / sure,
                    unseen,
                    self._turned,
                    Z * PRIORS.sensor.compass * self.fit.realism,
                ]
            )
            half = min(math.degrees(reach), 179)
            answer[name] = value, (value - half) % 360, (value + half) % 360
        return answer | {"tp": self._peak_period(labels["tp"])}

    def _peak_period(self, value: float) -> Triple:
        """From draws, since the highest peak can jump from one system to another."""
        variance, errors = self._sea.variance, self.fit.errors[:, self.fit.state.model.sea_block]
        logs = _DRAWS[:, : len(errors)] @ errors @ (self._sea.harmonics_jacobian[:, 0] / variance.sum(axis=0))
        density = variance.sum(axis=0) / self._grid.widths * np.exp(np.vstack([logs, -logs]).clip(-2, 1))
        low, high = np.quantile(2 * np.pi / _peaks(self._grid.omega, density), [0.05, 0.95])
        return value, min(low, value), max(high, value)

    def parts(self) -> dict[str, dict[str, float]]:
        """The swell and the wind sea. One that is absent has only its height, which is zero."""
        # What turns a buoy's mean direction would turn each part the wrong way.
        fitted, shares = self._sea.cells * self._scale, wind_sea_shares(self.fit).clip(0, 1)
        cells = {"swell": fitted * (1 - shares), "wind": fitted * shares + self._added}
        least = _LEAST_PART * self.cells.sum()
        return {name: self._labels(part) if part.sum() > least else {"hs": 0.0} for name, part in cells.items()}

    def roll_period(self) -> Triple | None:
        """The natural period, if this window shows the resonance."""
        state, bands, roll = self.fit.state, self.fit.bands, self.fit.state.coupling.roll
        if not (roll.period and bands.present[ROLL]) or self.fit.observation.earth:
            return None
        near = np.abs(np.log(bands.centres * roll.period / (2 * np.pi))) < _RESONANT_WIDTH
        share = (state.waves[:, ROLL] * near) @ bands.widths / (bands.terms[:, ROLL] @ bands.widths)
        deviation = np.linalg.norm(self.fit.vessel("roll_period")[1])
        if share < _RESONANT_SHARE or roll.damping > _MOST_DAMPED or deviation > _ROLL_DEVIATIONS[0]:
            return None
        return _around(
            self.fit.transfer.hull.roll_period(state.coupling.values),
            float(np.hypot(deviation, _ROLL_DEVIATIONS[1])),
            np.zeros(1),
        )
