"""Writing vessel files and tables."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.observer import SILENT, Observer
from seastate_core.settings import FORMAT_VERSION
from seastate_core.storage.outputs import PathLike, fresh_path, staged
from seastate_core.vessels.calibration import Calibration
from seastate_core.vessels.vessel import Vessel, load_vessel

# Each key with what stands for it where it is not given, and its meaning.
_KEYS: dict[str, tuple[Any, str]] = {
    "name": ("boat", ""),
    "length": (8.0, "m, at the waterline"),
    "breadth": (2.6, "m, at the waterline"),
    "draught": (0.5, "m, of the hull without keel or skeg"),
    "hulls": (1, "2 for a catamaran, with hull_breadth in m for one hull, and breadth over both"),
    "mass": (4500.0, "kg; give this or block_coefficient"),
    "block_coefficient": (0.45, "displaced volume over length x breadth x draught"),
    "roll_period": (2.8, "s, of free rolling, side to side and back; give this or gm"),
    "gm": (0.8, "m, transverse metacentric height"),
    "roll_damping": (0.1, "share of critical damping; 0.1 if not given"),
    "quadratic_roll_damping": (0.3, "1/rad, the coefficient of |rate| rate in the roll acceleration"),
    "roll_gyradius": (0.9, "m; 0.35 x breadth if not given"),
    "roll_model": ("oscillator", 'or "jensen-2004", which goes with the closed form'),
    "waterplane_coefficient": (0.65, "waterplane area over length x breadth"),
    "pitch_gyradius": (2.0, "m; 0.25 x length if not given"),
    "kg": (0.7, "m from the keel to the centre of gravity"),
    "moored": (False, "true if it never moves ahead"),
}
_TABLES: dict[str, dict[str, tuple[Any, str]]] = {
    "sensor": {
        "position": ([0.0, 0.0, 0.0], "m forward, to port and up from the centre of gravity, or a RAO file's origin"),
        "rotation": ([0.0, 0.0, 0.0], "degrees about those axes"),
    },
    "log": {
        "heave": ("up", 'or "down": which way heave is positive, where a log does not say'),
        "pitch": ("bow-up", 'or "bow-down", as in ROS'),
        "roll": ("starboard-down", 'or "port-down"'),
        "angles": ("deg", 'or "rad": the unit of angles that name none'),
        "speed": (0.0, "m/s, in place of a column"),
        "rate": (10.0, "samples a second, in place of a time column"),
        "declination": (0.0, "degrees east, to turn a magnetic heading into a true one"),
        "columns": ([["roll", "Phi [deg]"]], "channels, and the columns that hold them"),
    },
    "response": {
        "model": ("solved", 'or "closed-form", for the box of the USV paper'),
        "file": ("boat.re1", "RAOs from a solver, in place of a model. The rest is what it may leave unsaid"),
        "frequency_unit": ("s", 'for periods, or "rad/s" or "Hz"'),
        "heading_unit": ("deg", 'or "rad"'),
        "heading_zero": ("following", 'or "head": the seas at a heading of 0'),
        "heading_90": ("from starboard", 'or "from port": the seas at a heading of 90'),
        "rotation_unit": ("deg/m", 'or "rad/m" or "slope"'),
        "phase_unit": ("deg", 'or "rad"'),
        "phase_convention": ("lead", 'or "lag": what a positive phase is'),
        "axes": ("forward-port-up", 'or "forward-starboard-down", "aft-starboard-up", "aft-port-down"'),
        "depth": (50.0, "m of water that the RAOs are for"),
        "ulen": (1.0, "m, WAMIT's length scale"),
    },
}
_CALIBRATION = {
    "hours": (0.0, "of logs that it was learnt from"),
    "heave_lead": (0.0, "rad/s; the sensor's heave leads by this over the frequency"),
    "shared_error": (0.0, "of all motions alike, in waves as long as the hull; no log can show it"),
}
_EXAMPLE = ("length", "breadth", "draught", "mass", "roll_period")


def _toml(value: Any) -> str:
    # JSON writes these strings, numbers and lists as TOML does, but leaves some control characters raw.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def _lines(keys: Mapping[str, tuple[Any, str]], values: Mapping[str, Any]) -> list[str]:
    keys = {**keys, **{key: (None, "") for key in values if key not in keys and key not in _TABLES}}
    settings = {key: f"{key} = {_toml(values.get(key, keys[key][0]))}" for key in keys}
    return [f"{'' if key in values else '# '}{settings[key]}  # {keys[key][1]}".removesuffix("  # ") for key in keys]


def write_vessel(values: Mapping[str, Any], path: Path, heading: str, calibration: Calibration | None = None) -> None:
    lines = [f"# {heading}", f"format_version = {FORMAT_VERSION}", *_lines(_KEYS, values)]
    for table, keys in _TABLES.items():
        lines += ["", f"[{table}]", *_lines(keys, values.get(table, {}))]
    if calibration:
        lines += ["", "[calibration]", *_lines(_CALIBRATION, calibration.model_dump(exclude={"deviations"}))]
        lines += ["", "[calibration.deviations]", *_lines({}, dict(calibration.deviations))]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


@refuses_lists
def new_vessel(
    path: PathLike,
    *,
    length: float | None = None,
    breadth: float | None = None,
    draught: float | None = None,
    mass: float | None = None,
    block_coefficient: float | None = None,
    roll_period: float | None = None,
    gm: float | None = None,
    hulls: int | None = None,
    hull_breadth: float | None = None,
    raos: PathLike | None = None,
    name: str | None = None,
    waterplane_coefficient: float | None = None,
    kg: float | None = None,
    roll_gyradius: float | None = None,
    pitch_gyradius: float | None = None,
    roll_damping: float | None = None,
    quadratic_roll_damping: float | None = None,
    roll_model: str | None = None,
    moored: bool | None = None,
    sensor: Mapping[str, Any] | None = None,
    log: Mapping[str, Any] | None = None,
    response: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a commented vessel file, and return its path. With no numbers and no RAOs, it holds an example's.

    Args:
        path, overwrite: Where to write, and whether to replace what is there.
        length, breadth, draught: In m, at the waterline.
        mass, block_coefficient: One of them: in kg, or the displaced volume over that of the box.
        roll_period, gm: One of them: in s, or the metacentric height in m.
        hulls, hull_breadth: 2 for a catamaran; and the breadth of one of its hulls in m, where `breadth` spans both.
        raos: A solver's RAO file. With it, the rest is optional.
        kg, roll_gyradius, pitch_gyradius, waterplane_coefficient: In m; and the waterplane's area over the box's.
        roll_damping, quadratic_roll_damping: As a share of critical damping, and in 1/rad.
        name, roll_model, moored, sensor, log, response: As in a vessel file. The last three are its tables.
    """
    particulars = {key: value for key, value in locals().items() if key in Vessel.model_fields and value is not None}
    path = Path(path) if Path(path).suffix.lower() == ".toml" else Path(f"{path}.toml")
    if raos is not None:
        if not Path(raos).exists():
            raise InputError(f"{raos}: no such RAO file. Check the path.")
        relative = raos if Path(raos).is_absolute() else os.path.relpath(raos, path.parent.resolve())
        particulars["response"] = {**particulars.get("response", {}), "file": Path(relative).as_posix()}
    values = {"name": path.stem, **(particulars or {key: _KEYS[key][0] for key in _EXAMPLE})}
    Vessel.parse(values, path, path.parent)
    with staged(path, overwrite=overwrite) as draft:
        example = "" if particulars else "These are an example's numbers: replace them with your vessel's. "
        write_vessel(values, draft, f"{example}Lines that start with # are optional.")
    return path


@refuses_lists
def write_table(vessel: Vessel | PathLike, path: PathLike, *, overwrite: bool = False) -> None:
    """Write the vessel's table, whatever its format, as a plain CSV file in the toolbox's conventions.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        path, overwrite: Where to write, and whether to replace what is there.
    """
    from seastate_core.vessels.formats.plain import write_plain
    from seastate_core.vessels.responses.raos import response_of
    from seastate_core.vessels.responses.tabulated import Tabulated

    response = response_of(load_vessel(vessel))
    if not isinstance(response, Tabulated):
        raise InputError(f"{response.vessel.name}: has no table. Make one with `seastate.solve`.")
    given = {key: size for key in ("length", "breadth", "draught") if (size := getattr(response.vessel, key))}
    with staged(Path(path), overwrite=overwrite) as draft:
        write_plain(replace(response.table, **given), draft)


@refuses_lists
def solve(
    vessel: Vessel | PathLike,
    *,
    mesh: PathLike | None = None,
    depth: float | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    workdir: PathLike | None = None,
    observer: Observer = SILENT,
) -> Path:
    """Solve the vessel's responses with Capytaine, and return a path that serves as a vessel.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        mesh, depth: The hull's file, by default a stand-in from its dimensions; and the water's in m, by default deep.
        output, overwrite: X.csv for the table alone, else it gets a folder with a vessel file; whether to replace it.
        workdir, observer: The work folder, by default `$SEASTATE_WORKDIR` or `runs`; and who gets notes and progress.
    """
    from seastate_core.vessels.bem.solve import solve_table
    from seastate_core.vessels.formats.plain import write_plain

    vessel = load_vessel(vessel)
    if vessel.lacks:
        raise InputError(f"{vessel.name}: to solve its hull, give {vessel.lacks} in a vessel file.")
    path = Path(output) if output else fresh_path(workdir, vessel.name, ".vessel")
    if output and path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the table is written as CSV. Name the file X.csv.")
    with staged(path, overwrite=overwrite) as draft:
        table = solve_table(vessel, mesh=Path(mesh) if mesh else None, depth=depth, observer=observer)
        comments = [f"Capytaine's solution for {'a mesh' if mesh else 'a stand-in hull'}, by `seastate vessel solve`."]
        if output:
            write_plain(table, draft, comments)
            return path
        draft.mkdir()
        write_plain(table, draft / "response.csv", comments)
        values = vessel.model_dump(exclude_defaults=True, exclude={"roll_model"})
        values["response"] = {"file": "response.csv"}
        write_vessel(
            values,
            draft / "vessel.toml",
            "gm and roll_period move the table's roll. To change the rest of the hull or its damping, solve again.",
        )
    return path / "vessel.toml"
