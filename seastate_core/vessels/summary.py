"""What a vessel is, what it can sense, and where its response stops holding."""

import math
from dataclasses import dataclass

import numpy as np

from seastate_core.observer import Observer
from seastate_core.quantities import MOTIONS, THEORY_FROUDE
from seastate_core.vessels.hulls.loading import load_hull
from seastate_core.vessels.hulls.radiation import hydrodynamics_of
from seastate_core.vessels.responses.base import Response
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.responses.gridded import Box, Gridded
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.tables.long_waves import long_wave_ratios
from seastate_core.vessels.vessel import Vessel
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

HEADINGS = {180: "head", 135: "bow", 90: "beam", 45: "quartering", 0: "following"}
# A relative error from interpolation that is worth telling.
_COARSE = 0.15
_UNITS = {
    "length": "m", "breadth": "m", "draught": "m", "hull_breadth": "m",
    "mass": "kg", "block_coefficient": "",
    "waterplane_coefficient": "", "gm": "m", "kg": "m", "roll_gyradius": "m", "quadratic_roll_damping": "1/rad",
}  # fmt: skip


@dataclass(frozen=True)
class Summary:
    """`curves` holds complex responses at the lowest `speed`, on (`HEADINGS`, `omega`). The rest is text."""

    name: str
    sections: dict[str, dict[str, str]]
    limits: list[str]
    speed: float
    omega: Array
    curves: dict[str, Array]


@dataclass
class _Notes(Observer):
    kept: list[str]

    def note(self, text: str) -> None:
        self.kept.append(text)


def _particulars(response: Response) -> dict[str, str]:
    vessel, table = response.vessel, response.table if isinstance(response, Tabulated) else None
    values = {key: getattr(vessel, key) or getattr(table, key, None) for key in _UNITS}
    values["block_coefficient"] = vessel.fullness
    if isinstance(response, Solved):
        loading = response.loading
        values |= {
            "gm": loading.gm,
            "kg": loading.height + response.shape.draught,
            "roll_gyradius": loading.roll_gyradius,
        }
    rows = {
        key: f"{round(value, 3):,g} {_UNITS[key]}".strip() if value < 1e6 else f"{value / 1e3:,.0f} t"
        for key, value in values.items()
        if value
    }
    if vessel.sensor.position or any(vessel.sensor.rotation):
        rows["sensor"] = f"at {vessel.sensor.offset} m, turned {vessel.sensor.rotation} degrees"
    closed = "follows the surface" if vessel.follows_surface else f"closed form, {vessel.roll_model} roll"
    model = (
        f"solved for a stand-in {'catamaran' if vessel.hulls == 2 else 'hull'}"
        if isinstance(response, Solved)
        else closed
    )
    source = vessel.response.file
    return rows | {"response": f"table {source.name}" if source else model, "motions": ", ".join(response.motions)}


def _periods(response: Response) -> dict[str, str]:
    _, breadth, draught, roll_period, roll_damping = response.hull
    periods = {"roll": f"{roll_period:.3g} s, damped at {roll_damping:.0%} of critical"} if roll_period else {}
    if draught and breadth:
        is_box = not isinstance(response, Gridded)
        period = math.tau * math.sqrt(2 * draught / GRAVITY) if is_box else Box(breadth, draught).period
        periods["heave and pitch"] = f"about {period:.3g} s"
    return periods


def _signs(response: Response) -> dict[str, str]:
    if not isinstance(response, Tabulated):
        return {}
    return {
        motion: f"{abs(ratio):.2f} times the {'wave' if motion == 'heave' else 'slope'}, "
        f"{round(np.angle(ratio, deg=True)):+d}° from it, at {math.tau / response.table.omega[0]:.3g} s"
        for motion, ratio in long_wave_ratios(response.table).items()
    }


def _wave(omega: float) -> str:
    return f"periods above {math.tau / omega:.3g} s (waves longer than {math.tau * GRAVITY / omega**2:.3g} m)"


def _sensed(response: Response, omega: Array) -> dict[str, str]:
    if response.vessel.follows_surface or "heave" not in response.motions:
        return {}
    headings = np.radians(np.arange(0, 360, 10))[:, None]
    heave = response.at(omega=omega, wave_heading=headings, speed=response.speeds[0])["heave"]
    size = np.sqrt(np.mean(np.abs(heave) ** 2, axis=0))
    levels = {"well (heave over half the wave)": 0.5, "faintly (over a tenth)": 0.1}
    return {name: _wave(omega[size > level].max()) for name, level in levels.items() if (size > level).any()}


def _limits(response: Response) -> list[str]:
    vessel, limits = response.vessel, ["Small waves: motions are linear, with no slamming or parametric roll."]
    fastest = THEORY_FROUDE * math.sqrt(GRAVITY * response.length)
    speeds = f"Speeds up to {fastest:.3g} m/s, a Froude number of {THEORY_FROUDE}."
    if isinstance(response, Tabulated):
        table, high = response.table, response.speeds[1]
        beyond = "Shorter waves die away." if math.isinf(response.highest) else "Seas of shorter waves are refused."
        limits.append(f"The table covers {table.omega[0]:.3g} to {table.omega[-1]:.3g} rad/s. {beyond}")
        if math.isinf(high):
            own = "is at rest" if response.at_rest else f"has speeds up to {table.speed[-1]:.3g} m/s"
            limits += [f"It {own}. At higher speeds, its forces change as a stand-in hull's do.", speeds]
        elif response.at_rest:
            limits.append("It holds at rest only. With breadth and draught in a vessel file, it serves under way too.")
        else:
            limits.append(f"It has the speeds {', '.join(f'{speed:.3g}' for speed in table.speed)} m/s.")
        limits.append(f"It is for a depth of {table.depth:g} m." if table.depth else "It is for deep water.")
        limits.append("It sets the hull and its damping. The sensor's position is from the table's motion point.")
        if (period := response.oscillators.roll.period) != response.hull.roll_period:
            limits.append(f"Its roll is moved from its own period of {period:.3g} s to the vessel's.")
        if (coarse := response.coarseness(table.omega, response.speeds[0]) > _COARSE).any():
            limits.append(f"Its rows are too far apart to interpolate well above {table.omega[coarse][0]:.3g} rad/s.")
        if table.lacks_roll_damping:
            limits.append("It has no viscous roll damping, and cannot be used until roll_damping is given.")
    elif isinstance(response, Solved):
        load_hull(vessel, hydrodynamics_of(response.shape, None), _Notes(limits))
        limits += ["The hull is alike fore and aft. Solving a mesh takes its real lines.", speeds]
    elif isinstance(response, ClosedForm) and not vessel.follows_surface:
        shortest = _wave(math.sqrt(math.pi * GRAVITY / response.length))
        limits.append(
            f'The closed form is good for {shortest}, and too small in shorter ones. model = "solved" does better.'
        )
        limits.append(speeds)
        if response.is_too_wide:
            limits.append("A hull this wide and shallow is beyond the closed form.")
    return limits


def summarise(vessel: Vessel) -> Summary:
    response = response_of(vessel)
    # Up to waves a fifth of the hull's length, or a second's period for a buoy.
    top = min(math.sqrt(5 * math.tau * GRAVITY / (response.length or 8)), response.highest)
    omega, speed = np.linspace(0, top, 401)[1:], response.speeds[0]
    curves = response.at(omega=omega, wave_heading=np.radians(list(HEADINGS))[:, None], speed=speed)
    sections = {
        "Particulars": _particulars(response),
        "Natural periods": _periods(response),
        "Units and signs: in very long waves, each is 1 and 0°": _signs(response),
        "Waves that it senses": _sensed(response, omega),
    }
    shown = sorted(curves, key=lambda motion: motion not in MOTIONS)
    filled = {title: rows for title, rows in sections.items() if rows}
    return Summary(vessel.name, filled, _limits(response), speed, omega, {motion: curves[motion] for motion in shown})
