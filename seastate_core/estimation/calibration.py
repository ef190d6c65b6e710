"""Writing what logs teach of a vessel, as a vessel of its own."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from seastate_core.arguments import refuses_lists
from seastate_core.compute.workers import Sharing
from seastate_core.errors import InputError
from seastate_core.estimation.fit.agreement import mistake_flag
from seastate_core.estimation.fit.estimator import PhysicsFit
from seastate_core.estimation.fit.hull import CALIBRATED
from seastate_core.estimation.fit.learnt import Learnt, corrected_table, learn
from seastate_core.estimation.fit.observation import Observation
from seastate_core.estimation.fit.readings import Survey
from seastate_core.estimation.fit.search import Setting
from seastate_core.estimation.fit.summary import Z
from seastate_core.estimation.fit.terms import HEAVE
from seastate_core.estimation.fit.threads import one_thread
from seastate_core.estimation.outcomes import LogLike, Setup, as_logs, set_up, spare_cores
from seastate_core.estimation.rules import ASK_SIGN
from seastate_core.logs.options import LogOptions
from seastate_core.logs.reading import read_windows
from seastate_core.observer import SILENT, Observer
from seastate_core.storage.outputs import PathLike, check_free, staged
from seastate_core.vessels.authoring import write_vessel
from seastate_core.vessels.calibration import Calibration
from seastate_core.vessels.formats.plain import write_plain
from seastate_core.vessels.responses.tabulated import Tabulated
from seastate_core.vessels.tables.table import ResponseTable
from seastate_core.vessels.vessel import Vessel

# In seconds. Logs are taken to be this far apart, so that they share the vessel and hardly the sea.
_BETWEEN_LOGS = 48 * 3600.0
# The table holds what these keys of a vessel file said.
_IN_THE_TABLE = {"response", "roll_model", "roll_damping", "quadratic_roll_damping", "roll_period", "gm"}
# A turn of the sensor, or a roll period, is reported if it is this many deviations from what was stated, or this sure.
_SIGNIFICANT, _SURE_PERIOD = 3.0, 0.05


def _in_a_row(by_log: Sequence[Sequence[Observation]]) -> list[Observation]:
    found: list[Observation] = []
    for own in by_log:
        shift = found[-1].window.end + _BETWEEN_LOGS - own[0].window.start if found else 0
        for each in own:
            window = replace(each.window, start=each.window.start + shift, end=each.window.end + shift)
            found.append(replace(each, window=window))
    return found


@one_thread
def _setting(fit: PhysicsFit, observations: Sequence[Observation]) -> Setting:
    """That of one log, which must leave no doubt of its signs."""
    survey, window = Survey(fit.vessel, fit.depth), observations[0].window
    best, *rivals = survey.of_log(observations)
    if mistake := mistake_flag(best.reading, sign_known=window.heave_sign_known):
        raise InputError(f"{window.name}: {mistake.text}.")
    if not window.heave_sign_known and any(each.reading.signs != best.reading.signs for each in rivals):
        raise InputError(f"{window.name}: the motions do not show which way heave is positive; {ASK_SIGN}.")
    return survey.setting(best.reading)


def _sensor(learnt: Learnt, observer: Observer) -> dict[str, Any]:
    stated, values, deviations = learnt.hull.reading.vessel.sensor, learnt.values, learnt.deviations
    sensor = stated.model_dump(exclude_defaults=True)
    if learnt.hull.is_unplaced:
        (x, y), reach = values["place"].round(2).tolist(), Z * deviations["place"][0]
        sensor["position"] = [x, y, 0.0]
        observer.note(f"The sensor is {abs(x):.1f} m {'forward' if x > 0 else 'aft'}, give or take {reach:.1f} m.")
    if abs(turn := values["turn"][0]) > _SIGNIFICANT * deviations["turn"][0]:
        # The fit turns the sensor about its own vertical, which may point down.
        turn *= math.copysign(1, math.prod(math.cos(math.radians(each)) for each in stated.rotation[:2]))
        sensor["rotation"] = [*stated.rotation[:2], round((stated.rotation[2] + math.degrees(turn)) % 360, 1)]
        observer.note(f"The sensor is turned {abs(math.degrees(turn)):.1f}° to {'port' if turn > 0 else 'starboard'}.")
    return sensor


def _particulars(learnt: Learnt, table: ResponseTable, options: LogOptions, observer: Observer) -> dict[str, Any]:
    vessel, deviation = learnt.hull.reading.vessel, learnt.deviations["roll_period"][0]
    values = vessel.model_dump(exclude_defaults=True, exclude=_IN_THE_TABLE)
    if table.roll_period and 0 < deviation < _SURE_PERIOD:
        reach = Z * deviation * table.roll_period
        observer.note(f"The roll period is {table.roll_period:.2f} s, give or take {reach:.2f} s.")
    elif table.roll_period:
        observer.note("The logs show no roll resonance, so the roll period is hardly better known than before.")
    if table.roll_period and Tabulated(Vessel.model_construct(name=vessel.name), table).oscillators.roll.period:
        values["roll_period"] = round(table.roll_period, 3)
    if vessel.quadratic_roll_damping:
        observer.note("The table has the roll damping of the last log's sea, in place of quadratic_roll_damping.")
    signs = options.model_dump(include={"heave", "pitch", "roll"}, exclude_none=True)
    if learnt.hull.reading.signs[HEAVE] < 0:
        observer.note("Heave is positive down.")
        signs["heave"] = "down"
    return values | {"log": values.get("log", {}) | signs, "sensor": _sensor(learnt, observer)}


def _calibration(learnt: Learnt) -> Calibration:
    hull = learnt.hull
    deviations = {name: [float(f"{each:.3g}") for each in learnt.deviations[name]] for name in CALIBRATED}
    return Calibration.model_validate({
        "hours": round(learnt.hours + (hull.calibration.hours if hull.calibration else 0), 2),
        "heave_lead": round(float(learnt.values["heave_lead"][0]), 4),
        "shared_error": hull.calibration.shared_error if hull.calibration else hull.priors.shared_error,
        "deviations": deviations,
    })  # fmt: skip


def _learnt(setup: Setup, fit: PhysicsFit, logs: Sequence[LogLike], observer: Observer) -> Learnt:
    name = fit.vessel.name
    if fit.vessel.follows_surface:
        raise InputError(f"{name}: follows the surface, so it has no hull to calibrate.")
    by_log, learnt = [], None
    for done, log in enumerate(logs, 1):
        found = fit.observed(read_windows(log, setup.options, setup.window, moored=fit.vessel.moored))
        by_log.append([each for each in found if isinstance(each, Observation) and each.bands.has_heave_and_angle])
        observer.progress("Reading", done, len(logs))
    if by_log := list(filter(None, by_log)):
        settings = [_setting(fit, observations) for observations in by_log]
        if len({each.reading.signs for each in settings}) > 1:
            raise InputError(f"{name}: heave is positive down in some logs. Name its column heave_down_m in those.")
        setting = settings[0]._replace(in_ocean=any(each.in_ocean for each in settings))
        with Sharing[Any, Any](operator.call, spare_cores()) as sharing:
            learnt = learn(setting, _in_a_row(by_log), partial(sharing.map, queued=1))
    if not learnt:
        raise InputError(f"{name}: no window has waves, heave and pitch. `seastate.estimate` says what they lack.")
    if mistake := mistake_flag(learnt.hull.reading, sign_known=False):
        raise InputError(f"{name}: {mistake.text}.")
    if learnt.hull.is_tilted:
        raise InputError(f"{name}: its sensor is tilted, so the logs do not show the hull's own roll and pitch.")
    return learnt


@refuses_lists
def calibrate(
    vessel: Vessel | PathLike,
    logs: LogLike | Sequence[LogLike],
    *,
    output: PathLike,
    overwrite: bool = False,
    window: float | str | None = None,
    depth: float | None = None,
    position: Sequence[float] | str | None = None,
    roll_damping: float | None = None,
    heave: str | None = None,
    pitch: str | None = None,
    roll: str | None = None,
    angles: str | None = None,
    speed: float | str | None = None,
    rate: float | None = None,
    declination: float | None = None,
    columns: Mapping[str, str] | Sequence[str] = (),
    observer: Observer = SILENT,
) -> Path:
    """Write the vessel as its logs show it, and return the path of its file. Logs with turns teach the most.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`), a vessel file or a RAO file.
        logs, window: A file, a folder or a data frame, or a list of them; and a window's length in s, or as "20min".
        output, overwrite: NEW.toml, beside which goes its table, NEW.response.csv; and whether to replace them.
        depth, position, roll_damping: In m; in m forward, to port and up; as a share of critical damping.
        heave, pitch, roll: Positive "up" or "down"; "bow-up" or "bow-down"; "starboard-down" or "port-down".
        angles, declination: "deg" or "rad", for angles that name no unit; degrees east, to make a heading true.
        speed, rate: In place of the log's: in m/s, or as "5kn"; in Hz.
        columns: Channels and their titles, as in `{"roll": "Phi [deg]"}`.
        observer: Who gets notes of what was learnt, and progress.
    """
    keywords = {name: value for name, value in locals().items() if name not in ("logs", "output", "overwrite")}
    path, sources = Path(output), as_logs(logs)
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a vessel file is written as TOML. Name it NEW.toml.")
    table_path = path.with_suffix(".response.csv")
    if {table_path.resolve(), table_path.resolve().parent} & {
        Path(log).resolve() for log in sources if isinstance(log, str | Path)
    }:
        raise InputError(f"{table_path}: is one of the logs, or in their folder. Write the vessel elsewhere.")
    for each in (path, table_path):
        check_free(each, overwrite=overwrite)
    setup = set_up(**keywords)
    assert isinstance(setup.estimator, PhysicsFit)
    learnt = _learnt(setup, setup.estimator, sources, observer)
    table = corrected_table(learnt)
    values = _particulars(learnt, table, setup.options, observer)
    # A real hull's roll and pitch need not follow the slope of long waves as a solver's do.
    values["response"] = {"file": table_path.name, "long_wave_check": False}
    with staged(path, overwrite=overwrite) as draft, staged(table_path, overwrite=overwrite) as table_draft:
        write_plain(table, table_draft, ["The responses that `seastate vessel calibrate` learnt from logs."])
        write_vessel(values, draft, "Calibrated from logs. roll_period moves the table's roll.", _calibration(learnt))
    return path
