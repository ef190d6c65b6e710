"""Responses that are interpolated on a grid of speeds, frequencies and headings."""

import math
from abc import abstractmethod
from collections.abc import Callable
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from seastate_core.quantities import ALL_MOTIONS, ROWS
from seastate_core.vessels.responses.base import Encounter, Response
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.refining import frequency_parts, heading_matrix, subdivided
from seastate_core.vessels.tables.resonances import Oscillator, encounter_frequencies, held_frequencies
from seastate_core.vessels.vessel import usual_waterplane
from seastate_kernels import tables, vectors
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

# Frequencies beyond a grid's own, as multiples of its first and last.
_BELOW = np.geomspace(0.01, 1, 40)[:-1]
_ABOVE = np.geomspace(1, 100, 80)[1:]
TO_ROWS = [ALL_MOTIONS.index(name) for name in ROWS]
_IS_HEAVE, _FOLLOWS_ORBIT = np.isin(ROWS, "heave"), np.isin(ROWS, ("surge", "sway"))
# The place of roll among `Oscillators`.
ROLL = 1
_FILLING = RLock()


class Box(NamedTuple):
    """The box with one hull's waterplane area and displacement, in metres."""

    breadth: float
    draught: float

    @classmethod
    def of(cls, breadth: float, draught: float, block_coefficient: float, waterplane: float | None) -> "Box":
        waterplane = waterplane or usual_waterplane(block_coefficient)
        return cls(waterplane * breadth, block_coefficient / waterplane * draught)

    @property
    def period(self) -> float:
        """Its natural period in heave and pitch, roughly."""
        return math.tau * ((self.draught + self.breadth / 3) / GRAVITY) ** 0.5  # type: ignore[no-any-return]

    @property
    def damping(self) -> float:
        """Their share of critical damping, roughly."""
        return np.minimum(0.1 * (self.breadth / self.draught) ** 0.5, 0.5)  # type: ignore[no-any-return]


class Grid:
    """The force on each motion's oscillator, for a vessel's `speeds` and the waves `omega` and `wave_heading`.

    `forces_at` gives it on (omega, heading, `ROWS`) for a speed's index. That is asked once, when it is first needed.
    """

    def __init__(
        self, forces_at: Callable[[int], Array], *, speeds: Array, omega: Array, wave_heading: Array, draught: float,
        depth: float | None,
    ) -> None:  # fmt: skip
        self._forces_at, self._given, self._draught, self._depth = forces_at, omega, draught, depth
        self._parts = frequency_parts(omega)
        fine, self._matrix = heading_matrix(wave_heading)
        # The kernel wants an interval round every heading.
        self._matrix = np.pad(self._matrix, ((1, 1), (0, 0)), "wrap").astype(np.float32)
        self.wave_heading = np.array([fine[-1] - math.tau, *fine, fine[0] + math.tau], np.float32)
        within = subdivided(omega, omega, self._parts)[0]
        self.omega = np.concatenate([omega[0] * _BELOW, within, omega[-1] * _ABOVE]).astype(np.float32)
        self.speeds = speeds.astype(float)
        self._size = len(self.omega) * len(self.wave_heading) * 6
        self._forget()

    def _forget(self) -> None:
        self._values = np.empty((2, len(self.speeds) * self._size + vectors.PADDING), np.float32)
        self._halves = list(self._values)
        self._filled: set[int] = set()

    def __getstate__(self) -> dict[str, Any]:
        """A worker fills its own values sooner than it would receive them."""
        return {name: value for name, value in vars(self).items() if name not in ("_values", "_halves", "_filled")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def _extended(self, forces: Array) -> Array:
        """In longer waves heave tends to 1, rotations follow the slope, and surge and sway the water's orbit.

        In shorter ones the forces cancel along the hull, and also fall as the pressure does at half the draught.
        """
        first, last = self._given[[0, -1]]
        slopes = wave_number(first * np.append(_BELOW, 1), self._depth)
        shares = (slopes[:-1] / slopes[-1])[:, None, None] / np.where(_FOLLOWS_ORBIT, _BELOW[:, None, None] ** 2, 1)
        below = _IS_HEAVE + (forces[0] - _IS_HEAVE) * shares
        k = wave_number(last * np.append(1, _ABOVE), self._depth)
        above = forces[-1] * (_ABOVE**-4 * np.exp(-(k[1:] - k[0]) * self._draught / 2))[:, None, None]
        return np.concatenate([below, forces, above], dtype=np.complex64)

    def values(self, speeds: Array) -> list[Array]:
        """The first and the last three `ROWS`, each flat, from (speed, omega, heading, real and imaginary parts).

        Only the rows that these `speeds` need are sure to be filled.
        """
        slower, faster = self.speeds.searchsorted(speeds, "right") - 1, self.speeds.searchsorted(speeds)
        needed = {min(max(index, 0), len(self.speeds) - 1) for index in (*slower.tolist(), *faster.tolist())}
        with _FILLING:
            for index in needed - self._filled:
                forces = subdivided(self._given, self._forces_at(index).astype(np.complex64), self._parts)[1]
                parts = self._extended(forces).view(np.float32)
                # Values too small for float32 would make every product with them slow.
                parts[np.abs(parts) < 1e-15] = 0
                for half, values in enumerate(self._values[:, index * self._size : (index + 1) * self._size]):
                    np.matmul(self._matrix, parts[..., 6 * half : 6 * half + 6], out=values.reshape(len(parts), -1, 6))
                self._filled.add(index)
                # A GPU keeps each array that it has seen, so these must be new ones.
                self._halves = list(self._values)
            return self._halves


class Oscillators(NamedTuple):
    """Those of each motion, and one more that heave and pitch share."""

    heave: Oscillator
    roll: Oscillator
    pitch: Oscillator
    shared: Oscillator = Oscillator()

    def impedances(self, omega: Array, wave_heading: Array, speed: float, depth: float | None) -> Array:
        """What turns motions (omega, heading, `ROWS`) into the forces of a `Grid`."""
        omega_e = encounter_frequencies(omega, wave_heading, speed, depth).T
        heave, roll, pitch, shared = (each.impedance(omega_e, speed) for each in self)
        inertia = (held_frequencies(omega, omega_e) / omega[:, None]) ** 2
        return np.stack([heave * shared, roll, pitch * shared, *[inertia] * 3], axis=-1)

    @property
    def tuning(self) -> list[tuple[float, float]]:
        return [(each.period, each.damping) for each in self]


class Gridded(Response):
    """A motion is its force from the grid, over the impedances of the record's own oscillators."""

    @abstractmethod
    def _grid(self, depth: float | None) -> Grid:
        """For water of this depth."""

    @abstractmethod
    def _tuning(self, met: Encounter) -> Array:
        """The period and damping of each record's four oscillators, on (record, 4, 2)."""

    def _fill(self, met: Encounter, motions: Array) -> None:
        on, waves, grid = met.on, met.waves, self._grid(met.depth)
        axes, scratch = (grid.speeds, grid.omega, grid.wave_heading), on.empty(len(waves.omega))
        halves, tuning = grid.values(met.speed), self._tuning(met).reshape(-1, 8).astype(np.float32)
        for half in range(len(motions) // 3):
            three = motions[3 * half : 3 * half + 3]
            directions = (waves.omega, waves.cos_heading, waves.sin_heading)
            on[tables.fill_forces](on.keep(halves[half]), *axes, met.speed, waves.starts, *directions, scratch, three)
            each = (waves.omega, met.omega_e, waves.amplitude)
            on[tables.apply_oscillators](tuning, half, waves.starts, *each, three[0], three[1], three[2])
