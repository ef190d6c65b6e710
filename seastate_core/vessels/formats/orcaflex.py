"""The displacement RAOs of a vessel type in an OrcaFlex text data file."""

import cmath
import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.formats.conventions import (
    LENGTHS,
    STANDARD,
    convert,
    from_polar,
    motion_sign,
    move_phase_origin,
    to_omega,
    to_wave_heading,
)
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.rows import Rows
from seastate_core.vessels.formats.yaml_tree import Tree, read_tree
from seastate_core.vessels.tables.table import ROTATIONS, ResponseTable, fills_circle, on_one_side, require_size
from seastate_kernels.jit import Array

# Each of OrcaFlex's conventions, the option that it sets, and what its values mean.
_CONVENTIONS = {
    "WavesReferredToBy": ("frequency_unit", {"period (s)": "s", "frequency (rad/s)": "rad/s", "frequency (Hz)": "Hz"}),
    "RAOResponseUnits": ("rotation_unit", {"degrees": "deg/m", "radians": "rad/m"}),
    "RAOPhaseConvention": ("phase_convention", {"leads": "lead", "lags": "lag"}),
    "RAOPhaseUnitsConvention": ("phase_unit", {"degrees": "deg", "radians": "rad"}),
    "SurgePositive": ("surge_positive", {"forward": "forward", "aft": "aft"}),
    "SwayPositive": ("sway_positive", {"port": "port", "starboard": "starboard"}),
    "HeavePositive": ("heave_positive", {"up": "up", "down": "down"}),
    "RollPositiveStarboard": ("roll_positive", {"down": "starboard down", "up": "starboard up"}),
    "PitchPositiveBow": ("pitch_positive", {"down": "bow down", "up": "bow up"}),
    "YawPositiveBow": ("yaw_positive", {"port": "bow to port", "starboard": "bow to starboard"}),
}
# The wave slope over the measure that rotations are given for. Steepness is height over length.
_SLOPES = {
    "amplitude": None,
    "max slope": 1.0,
    "max wave slope": 1.0,
    "maximum wave slope": 1.0,
    "steepness": math.pi,
    "wave steepness": math.pi,
}
# How far each part of the wave lags its crest.
_LAGS = {"crest": 0.0, "zero down-crossing": math.pi / 2, "trough": math.pi, "zero up-crossing": -math.pi / 2}
_SYMMETRIES = {
    "None": "",
    "xz plane": "xz",
    "yz plane": "yz",
    "xz and yz planes": "xz yz",
    "xz & yz planes": "xz yz",
    "Circular": "circular",
}
_LIMITS = ("0", "0.0", "infinity", ".inf")
_COLUMNS = [f"rao{motion}{part}" for part in ("amp", "phase") for motion in ALL_MOTIONS]


def read_orcaflex(path: Path, options: TableOptions) -> ResponseTable:
    model = read_tree(path)
    vessel = _choose(model["VesselTypes"], "vessel_type", options.vessel_type)
    raos = _choose(vessel["Draughts"], "draught_name", options.draught_name)["DisplacementRAOs"]
    unit = _length_unit(model["General"])
    slope, symmetry = vessel.choice("RAOWaveUnit", _SLOPES), vessel.choice("Symmetry", _SYMMETRIES)
    declared: dict[str, object] = {option: vessel.choice(key, words) for key, (option, words) in _CONVENTIONS.items()}
    declared |= {"fore_aft_symmetry": "yz" in symmetry} | ({"rotation_unit": "slope"} if slope else {})
    conventions = STANDARD.model_copy(update=declared).overridden_by(options)

    heading, omega, values = _read_directions(raos["RAOs"], conventions)
    wave_heading = to_wave_heading(path, conventions, heading)
    if not symmetry and not options.fore_aft_symmetry:
        _require_both_sides(wave_heading, vessel["Symmetry"].place)
    # The hull is symmetric about its own origin, so the phases move there before anything is mirrored.
    offset = _rao_origin(raos, unit)
    values = move_phase_origin(conventions, values, wave_heading=wave_heading, omega=omega, offset=offset)
    if symmetry == "circular":
        heading, values = _turn(heading[0], values[0], conventions)
    length = vessel["Length"].number("the length") if vessel.get("Length") else None
    table = convert(
        path,
        conventions.model_copy(update={"frequency_unit": "rad/s"}),
        heading=heading,
        frequency=omega,
        motions=ALL_MOTIONS,
        values=values[None] / np.where(np.isin(ALL_MOTIONS, ROTATIONS), slope or 1, 1),
        rotation_length=unit,
        length=length * unit if length else None,
    )
    lag = vessel.choice("RAOPhaseRelativeToConvention", _LAGS)
    return replace(table, values=table.values * cmath.exp(-1j * lag))


def _require_both_sides(wave_heading: Array, place: str) -> None:
    if not on_one_side(np.sin(wave_heading)):
        return
    mend = "Add directions round the whole circle, at most 90° apart"
    if fills_circle(wave_heading):
        mend += ', or change it to "xz plane" if port mirrors starboard'
    elif wave_heading.size == 1:
        mend += ', or change it to "Circular" if the body is round'
    elif fills_circle(wave_heading, fore_aft_symmetry=True):
        mend += ', or change it to "xz and yz planes" if port mirrors starboard and the bow mirrors the stern'
    raise InputError(f"{place}: Symmetry is None, but the directions cover only one side. {mend}.")


def _choose(listing: Tree, option: str, wanted: str | None) -> Tree:
    named = {item["Name"].text: item for item in listing.items}
    matches = [item for name, item in named.items() if wanted is None or name.lower() == wanted.strip().lower()]
    if len(matches) != 1:
        names = ", ".join(f'"{name}"' for name in named)
        mend = f"Set {option} to one of {names}" if named else "Save the whole model"
        raise InputError(f"{listing.place}: {len(matches) or 'none'} of the entries here could be the one. {mend}.")
    return matches[0]


def _length_unit(general: Tree) -> float:
    system = general.choice("UnitsSystem", {"SI": LENGTHS["m"], "US": LENGTHS["ft"], "User": None})
    return system or general.choice("LengthUnits", LENGTHS)


def _read_directions(listing: Tree, conventions: TableOptions) -> tuple[Array, Array, Array]:
    """Directions may each have their own periods. All are interpolated to those in the range that they share."""
    require_size(listing.path, {"heading": len(listing.items)})
    directions = [_read_direction(item, conventions) for item in listing.items]
    if not any(values.any() for _, _, values in directions):
        raise InputError(
            f"{listing.place}: the displacement RAOs are empty or all zero. Load RAOs are not motions: "
            "import the displacement RAOs into the vessel type."
        )
    headings, omegas, _ = zip(*directions, strict=True)
    # A cut between two rows leaves valid YAML.
    if listing.ends_file and len(omegas) > 1 and omegas[-1].size < min(own.size for own in omegas[:-1]):
        raise InputError(
            f"{listing.items[-1].place}: the file ends in this direction, which has fewer periods than "
            'the others. Copy it again, or end it with a line "..." if it is whole.'
        )
    omega = np.unique(np.concatenate(omegas))
    omega = omega[(omega >= max(own[0] for own in omegas)) & (omega <= min(own[-1] for own in omegas))]
    require_size(listing.path, {"heading": len(headings), "frequency": omega.size})
    grid = [[np.interp(omega, own, column) for column in values.T] for _, own, values in directions]
    return np.array(headings), omega, np.swapaxes(grid, 1, 2)


def _read_direction(direction: Tree, conventions: TableOptions) -> tuple[float, Array, Array]:
    path, heading = direction.path, direction["RAODirection"].number("the direction")
    key = next((key for key in direction.entries or () if key.startswith("raoperiodorfreq")), "")
    titles = [title.strip() for title in key.split(",")]
    items = direction[key].items if key else ()
    rows = Rows.of(path, [(item.line, ",".join(cell.text for cell in item.items)) for item in items], ",")
    # The limits at zero and infinite period have no place on a finite axis.
    rows = rows[np.array([text.partition(",")[0].lower() not in _LIMITS for text in rows.texts], bool)]
    if heading is None or not rows or not set(titles) >= set(_COLUMNS):
        raise InputError(
            f"{direction.place}: this is not a direction with a table of periods, amplitudes and phases. "
            "It is cut off or edited: save it again."
        )
    numbers = rows.numbers(len(titles), "a period, then amplitudes and phases")
    amplitude, phase = np.split(numbers[:, [titles.index(title) for title in _COLUMNS]], 2, axis=1)
    (omega,), values = rows.to_grid(
        {"frequency": to_omega(conventions, numbers[:, 0])}, from_polar(path, conventions, amplitude, phase)
    )
    return heading, np.sort(omega), values[omega.argsort()]


def _turn(heading: float, values: Array, conventions: TableOptions) -> tuple[Array, Array]:
    """A round body's responses at every heading: its horizontal motions and its tilt turn with the waves."""
    headings = np.arange(0.0, 360, 10)
    angle = np.radians(headings - heading)[:, None]
    cos, sin = np.cos(angle), np.sin(angle)
    signs = np.array([motion_sign(conventions, motion) for motion in ALL_MOTIONS])
    surge, sway, heave, roll, pitch, yaw = (values * signs).T
    turned = np.broadcast_arrays(
        surge * cos - sway * sin,
        surge * sin + sway * cos,
        heave,
        roll * cos - pitch * sin,
        roll * sin + pitch * cos,
        yaw,
    )
    return headings, np.stack(turned, axis=-1) * signs


def _rao_origin(raos: Tree, unit: float) -> list[float]:
    """The x and y, in metres from the phase origin, of the point whose motion is given. A ~ is that point."""
    origin, phase_origin = (
        [item.number(key) for item in raos[key].items] if raos.get(key) else [] for key in ("RAOOrigin", "PhaseOrigin")
    )
    offset = [0.0, 0.0]
    for axis, (own, other) in enumerate(zip(origin[:2], phase_origin, strict=False)):
        offset[axis] = 0.0 if other is None else ((own or 0.0) - other) * unit
    if not math.hypot(*offset) < 10_000:
        raise InputError(f"{raos.place}: PhaseOrigin is over 10 km from RAOOrigin. Correct one of them.")
    return offset
