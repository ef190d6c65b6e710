"""Responses from a solver's table."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ROWS
from seastate_core.vessels.responses.base import Encounter, Uncertainty
from seastate_core.vessels.responses.gridded import ROLL, Box, Grid, Gridded, Oscillators
from seastate_core.vessels.responses.solved import Solved, grid_speeds
from seastate_core.vessels.tables.headings import WIDEST_GAP, HeadingFill
from seastate_core.vessels.tables.long_waves import wave_number
from seastate_core.vessels.tables.refining import frequency_error, heading_gaps
from seastate_core.vessels.tables.resonances import Oscillator, across_speeds, at_peak
from seastate_core.vessels.tables.table import ResponseTable
from seastate_core.vessels.vessel import Hull, Mounting, ResponseSource, Vessel
from seastate_kernels.jit import Array

# A motion has died away when it is under this share of its largest value.
_FAINT = 0.25
_USUAL_BLOCK_COEFFICIENT = 0.7
# Half the length of a wave of 20 s.
_DEEP = 300.0
# Heave or pitch with less damping than this resonates as a platform does, and not as a ship's box.
_SHARP = 0.08
# A roll period within this share of the table's is the table's. One from `gm` is less sure, as the gyradius is.
_SAME_PERIOD, _SAME_STABILITY = 0.03, 0.12
# Midway between two speeds, the error is about this share of the square of the forces' relative change.
_CURVATURE = 0.25
# A table whose forces are within this share of the stand-in's is of such a hull.
_ALIKE = 0.07


def has_died_away(table: ResponseTable) -> bool:
    """Whether heave, roll and pitch, as means over the headings, are faint at the table's last frequency."""
    kept = np.isin(table.motions, ("heave", "roll", "pitch"))
    sizes = np.sqrt(np.mean(np.abs(table.values[0][..., kept]) ** 2, axis=0))
    return bool((sizes[-1] <= _FAINT * sizes.max(axis=0)).all())


def wavelength_felt(table: ResponseTable) -> float:
    """The shortest wave that gives half the heave, or else the table's shortest. It is near the hull's length."""
    felt = table.omega
    if "heave" in table.motions:
        heave = np.abs(table.values[0, ..., table.motions.index("heave")])
        felt = felt[: 1 + max(np.flatnonzero(np.sqrt(np.mean(heave**2, axis=0)) > 0.5), default=0)]
    return float(math.tau / wave_number(felt[-1:], None)[0])


def _roll(table: ResponseTable) -> Oscillator:
    if "roll" not in table.motions:
        return Oscillator()
    peak = at_peak(table, "roll")
    return (across_speeds(table, "roll", peak) if len(table.speed) > 1 else peak) or Oscillator()


def _vertical(table: ResponseTable, motion: str, of_box: Oscillator) -> Oscillator:
    """For heave or pitch: a platform's sharp resonance, else what the table's speeds show, else the box's."""
    if motion not in table.motions:
        return Oscillator()
    if (peak := at_peak(table, motion)) and peak.damping < _SHARP:
        return peak
    return (across_speeds(table, motion) if len(table.speed) > 1 else None) or of_box


class Tabulated(Gridded):
    """A table made at rest serves under way too, if the hull's breadth and draught are known.

    Its forces then change with speed as those of a stand-in hull do.
    """

    uncertainty = Uncertainty(hull=(0, 0, 0, 0.03, 0.3), error=0.15)

    def __init__(self, vessel: Vessel, table: ResponseTable) -> None:
        self.table, self.motions, self.depth = table, table.motions, table.depth
        length = vessel.length or table.length or wavelength_felt(table)
        self._breadth, self._draught = vessel.breadth or table.breadth or 0, vessel.draught or table.draught or 0
        has_shape, self._block = bool(self._breadth and self._draught), vessel.fullness or _USUAL_BLOCK_COEFFICIENT
        if vessel.hull_breadth and 0 < self._breadth <= 2 * vessel.hull_breadth:
            raise InputError(
                f"{vessel.name}: hull_breadth leaves no water between hulls {self._breadth:g} m over both."
            )
        box = Box.of(vessel.hull_breadth or self._breadth, self._draught, self._block, vessel.waterplane_coefficient)
        self._of_box = Oscillator(box.period, float(box.damping)) if has_shape else Oscillator()
        heave, pitch = (_vertical(table, motion, self._of_box) for motion in ("heave", "pitch"))
        self.oscillators = Oscillators(heave, roll := _roll(table), pitch)
        if vessel.quadratic_roll_damping and not roll.period:
            raise InputError(f"{vessel.name}: quadratic_roll_damping needs a roll resonance, and the table has none.")
        super().__init__(vessel, Hull(length, *box, roll.period * self._stretch(vessel), roll.damping))

        self.at_rest = not table.speed.any()
        self.is_carried = has_shape and (self.at_rest or table.beyond_last_speed)
        self.speeds = (float(table.speed[0]), math.inf if self.is_carried else float(table.speed[-1]))
        self.highest = math.inf if has_died_away(table) else float(table.omega[-1])
        beyond = grid_speeds(length, vessel.hulls) if self.is_carried else np.empty(0)
        self._speeds = np.append(table.speed, beyond[beyond > 1.01 * table.speed[-1]])

    @property
    def natural_roll_period(self) -> float:
        """As the table states it, if it does. Its peak may lie a little apart."""
        return (self.table.roll_period or self.oscillators.roll.period) * self._stretch(self.vessel)

    def _stretch(self, vessel: Vessel) -> float:
        """The vessel's roll period over the table's. It is 1 where they agree as nearly as can be told."""
        table, roll = self.table, self.oscillators.roll
        stretch = 1.0
        if vessel.roll_period and (own := table.roll_period or roll.period):
            stretch = vessel.roll_period / own
        elif vessel.gm and table.gm:
            stretch = math.sqrt(table.gm / vessel.gm)
        # A broad peak hides its natural period.
        unsure = 0 if table.roll_period else roll.damping / 2
        return stretch if abs(stretch - 1) > max(_SAME_PERIOD, unsure) else 1.0

    def _check_stability(self) -> None:
        """Refuse a `roll_period` or a `gm` that would change the roll, where that cannot be done."""
        vessel, period = self.vessel, self.oscillators.roll.period
        # In format version 1 they only describe a table.
        if vessel.format_version == 1 or "roll" not in self.motions or not (vessel.roll_period or vessel.gm):
            return
        if not period and (self._stretch(vessel) != 1 or not self.table.gm):
            key = "roll_period" if vessel.roll_period else "gm"
            raise InputError(f"{vessel.name}: {key} cannot change a table that shows no roll resonance. Leave it out.")
        if vessel.roll_period or self.table.gm:
            return
        with suppress(InputError):
            implied = self._stand_in_with(gm=vessel.gm).hull.roll_period if self._of_box.period else math.inf
            if abs(implied / period - 1) < _SAME_STABILITY:
                return
        raise InputError(
            f"{vessel.name}: gm cannot change a table that does not say its own. Leave gm out to keep the table's "
            f"roll period of {period:.3g} s, or give roll_period to change that."
        )

    def _stand_in_with(self, *, gm: float | None = None, roll_period: float | None = None) -> Solved:
        sizes = {"length": max(self.length, self._breadth), "breadth": self._breadth, "draught": self._draught}
        waterplane = self.vessel.waterplane_coefficient and max(self.vessel.waterplane_coefficient, self._block)
        shape = {"block_coefficient": self._block, "waterplane_coefficient": waterplane}
        rest = {"gm": gm, "roll_period": roll_period, "kg": None, "response": ResponseSource(), "sensor": Mounting()}
        return Solved(self.vessel.model_copy(update=sizes | shape | rest))

    @cached_property
    def _stand_in(self) -> Solved:
        """With the table's roll period. Without one, its roll is not used, and any will do."""
        return self._stand_in_with(roll_period=self.oscillators.roll.period or 2.5 * math.sqrt(self._breadth))

    def _stand_in_forces(self, wave_heading: Array, speed: float) -> Array:
        table, (heave, roll, pitch, _) = self.table, self.oscillators
        # A platform's own resonance is nothing like the stand-in's.
        heave, pitch = (each if each.damping >= _SHARP else self._of_box for each in (heave, pitch))
        waves = (table.omega, wave_heading, speed, table.depth)
        forces = self._stand_in.solve(*waves) * Oscillators(
            heave, self._stand_in.roll_in(table.depth), pitch
        ).impedances(*waves)
        kept = [name in self.motions and (name != "roll" or roll.period > 0) for name in ROWS]
        return np.asarray(forces * kept * (table.omega <= self._stand_in.omega[-1])[:, None, None])

    @cached_property
    def _carrying(self) -> tuple[Array, Array]:
        """The stand-in's forces at the table's last speed, and the share of their change that each motion takes.

        That is all of it where the two agree. Otherwise it is half: strip theory has less change than a panel method.
        """
        table, speed = self.table, float(self.table.speed[-1])
        own, theirs = self._given_forces(len(table.speed) - 1), self._stand_in_forces(table.wave_heading, speed)
        longer = wave_number(table.omega, table.depth) * self.length < 2 * math.tau
        misfit = np.linalg.norm((own - theirs)[longer], axis=(0, 1)) / (
            np.linalg.norm(own[longer], axis=(0, 1)) + 1e-30
        )
        return self._stand_in_forces(self._wave_heading, speed), (1 + np.exp(-((misfit / _ALIKE) ** 4))) / 2

    def _given_forces(self, row: int) -> Array:
        """At the table's own headings, and one of its speeds."""
        table = self.table
        motions = np.zeros((len(table.omega), len(table.wave_heading), 6), complex)
        motions[..., [ROWS.index(name) for name in table.motions]] = table.values[row].swapaxes(0, 1)
        waves = (table.omega, table.wave_heading, table.speed[row], table.depth)
        return np.asarray(motions * self.oscillators.impedances(*waves))

    @cached_property
    def _between(self) -> HeadingFill | None:
        table = self.table
        if heading_gaps(table.wave_heading).max() < WIDEST_GAP:
            return None
        k = wave_number(table.omega, table.depth)
        return HeadingFill(self._given_forces(0), wave_heading=table.wave_heading, wave_numbers=k, length=self.length)

    @property
    def _wave_heading(self) -> Array:
        return (self._between or self.table).wave_heading

    def _forces(self, index: int) -> Array:
        forces = self._given_forces(row := min(index, len(self.table.speed) - 1))
        forces = self._between(forces) if self._between else forces
        if row == index:
            return forces
        before, shares = self._carrying
        return np.asarray(
            forces + shares * (self._stand_in_forces(self._wave_heading, float(self._speeds[index])) - before)
        )

    @cached_property
    def _own_grid(self) -> Grid:
        return Grid(
            self._forces, speeds=self._speeds, omega=self.table.omega, wave_heading=self._wave_heading,
            draught=self._draught, depth=self.depth,
        )  # fmt: skip

    def _grid(self, depth: float | None) -> Grid:
        return self._own_grid

    def _tuning(self, met: Encounter) -> Array:
        tuning, own = np.tile(self.oscillators.tuning, (len(met.speed), 1, 1)), Hull(*met.hulls.T)
        tuning[:, ROLL] = np.column_stack(
            [own.roll_period, own.roll_damping + self.oscillators.roll.growth * met.speed]
        )
        return tuning

    def coarseness(self, omega: Array, speed: float, wave_heading: Array | None = None) -> Array:
        table = self.table
        place = float(np.interp(speed, table.speed, np.arange(len(table.speed))))
        slower, faster = (self._given_forces(row)[..., :3] for row in (math.floor(place), math.ceil(place)))
        sizes = np.linalg.norm(slower, axis=1) + np.linalg.norm(faster, axis=1) + 1e-30
        change = 2 * np.linalg.norm(faster - slower, axis=1) / sizes
        on_rows = (
            wave_heading is not None and (np.cos(wave_heading[..., None] - table.wave_heading).max(-1) > 0.9999).all()
        )
        errors = (
            self._between.error if self._between and not on_rows else np.zeros(len(table.omega)),
            frequency_error(table.omega, slower),
            _CURVATURE * 4 * (place % 1) * (1 - place % 1) * (change**2).max(axis=1),
        )
        return np.asarray(np.interp(omega, table.omega, np.linalg.norm(errors, axis=0).clip(max=1), left=0))

    def check(self, *, speeds: tuple[float, float], depth: float | None, motions: tuple[str, ...]) -> None:
        super().check(speeds=speeds, depth=depth, motions=motions)
        name, (slowest, fastest) = self.vessel.name, self.speeds
        if self.table.lacks_roll_damping:
            raise InputError(
                f"{name}: the table has no viscous roll damping, so its roll is far too large at resonance. "
                "Give a share of critical damping, as in `roll_damping=0.1`, or roll_damping in the vessel file."
            )
        self._check_stability()
        if speeds[0] < slowest - 0.01 or speeds[1] > fastest + 0.01:
            if self.at_rest:
                raise InputError(
                    f"{name}: the table is for a vessel at rest. Pass `speed=0`, or give its dimensions in a vessel "
                    "file: use `seastate.new_vessel` with `raos`, `breadth` and `draught`."
                )
            raise InputError(f"{name}: the table has speeds from {slowest:.3g} to {fastest:.3g} m/s. Keep within them.")
        if depth is not None and not math.isclose(min(depth, _DEEP), min(self.depth or _DEEP, _DEEP), rel_tol=0.05):
            made = f"{self.depth:g} m" if self.depth else "deep water"
            raise InputError(
                f"{name}: the table is for {made}, not {depth:g} m. Solve it at that depth, or drop the depth."
            )
