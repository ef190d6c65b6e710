"""Simulating one record, as a motion sensor would log it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seastate_core.arguments import refuses_lists
from seastate_core.errors import InputError
from seastate_core.quantities import ROWS, TARGETS
from seastate_core.simulation.presets import load_sea
from seastate_core.simulation.records import Records
from seastate_core.simulation.sources import make_source
from seastate_core.storage.outputs import PathLike, check_free, staged
from seastate_core.vessels.vessel import Vessel, load_vessel
from seastate_core.waves.sea import Sea

# What stands for a range of the sea that the caller does not pin.
_TYPICAL = {"speed": 0.0, "wave_heading": 180.0, "gamma": 3.3, "tail": 5.0, "spreading": 10.0}
_DEGREES = 180 / math.pi
# Each motion's column, and its factor. A motion sensor's pitch is positive bow up, and its yaw bow to starboard.
_COLUMNS = {
    "heave": ("heave_up_m", 1.0),
    "roll": ("roll_deg", _DEGREES),
    "pitch": ("pitch_deg", -_DEGREES),
    "surge": ("surge_forward_m", 1.0),
    "sway": ("sway_starboard_m", -1.0),
    "yaw": ("yaw_deg", -_DEGREES),
}
# The default sea's band is dropped where it would hold less than this share of Hs.
_LEAST_IN_BAND = 0.97


def _plain(sea: Sea) -> dict[str, Any]:
    """What makes a preset one typical wave system, logged at 10 Hz with only the sensor's white noise."""
    ranges = {name: getattr(sea, name) for name in _TYPICAL}
    typical = {name: min(max(_TYPICAL[name], ends[0]), ends[1]) for name, ends in ranges.items() if ends}
    sensor = {**sea.sensor.model_dump(), "relative_noise": 0.0, "relative_drift": 0.0}
    return typical | {"systems": 1, "rate": 10.0, "sensor": sensor, "variation": 0.0, "irregularity": 0.0}


def _write(frame: pd.DataFrame, path: Path) -> None:
    """One format for many rows is four times as quick as pandas, which took most of the command's time."""
    varying, steady = frame.iloc[:, :-2].to_numpy(), frame.iloc[:1, -2:].to_numpy()[0]
    row = ",".join(["%.15g", *["%.6f"] * (varying.shape[1] - 1), *map(str, steady)]) + "\n"
    with path.open("w") as file:
        file.write(",".join(frame.columns) + "\n")
        for rows in np.split(varying, range(10_000, len(varying), 10_000)):
            file.write(row * len(rows) % tuple(rows.ravel().tolist()))


@refuses_lists
def simulate_log(
    vessel: Vessel | PathLike,
    *,
    sea: Sea | PathLike | None = None,
    hs: float | None = None,
    tp: float | None = None,
    t1: float | None = None,
    omega_p: float | None = None,
    wave_heading: float | None = None,
    gamma: float | None = None,
    spreading: float | None = None,
    speed: float | str | None = None,
    depth: float | None = None,
    duration: float | str | None = None,
    rate: float | None = None,
    sensor: Mapping[str, float] | None = None,
    seed: int | None = None,
    motions: Sequence[str] = (),
    heading: float = 0.0,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> pd.DataFrame:
    """One record in a motion sensor's signs. The frame's `attrs` hold the seed and the true sea state.

    Args:
        vessel: A `Vessel`, a preset (`usv`, `yukun`, `buoy`), a vessel file or a RAO file.
        sea: A `Sea`, a preset, a sea file or a file of spectra. The default is the vessel's paper, or else `open`.
        hs, tp, t1, omega_p: Pin the significant wave height in m, and a period in s or the peak frequency in rad/s.
        wave_heading, heading: The waves', 180 in head seas, and the vessel's on the compass, both in degrees.
        gamma, spreading: JONSWAP's peakedness; the s of cos^2s spreading, which is infinite for long crests.
        speed, depth, duration, rate: In m/s, or as "5kn"; in m; in s, or as "20min"; in Hz.
        sensor, motions: Its noise, as in a sea file; and which of the six, by default heave, roll and pitch.
        seed: Makes the run repeatable. The default is a fresh one, which is stored.
        output, overwrite: A CSV file to write as well; and whether to replace what is there.
    """
    pins = {name: value for name, value in locals().items() if name in Sea.model_fields and value is not None}
    if output:
        check_free(Path(output), overwrite=overwrite)
    if not 0 <= heading <= 360:
        raise InputError(f"The heading is {heading}. Give 0 to 360 degrees.")
    vessel = load_vessel(vessel)
    loaded, users_own = load_sea(sea, vessel), isinstance(sea, Sea) or str(sea).lower().endswith(".toml")
    defaults = {"duration": loaded.duration} | ({} if users_own else _plain(loaded))
    pinned = loaded.replace(**(defaults | pins | {"perturb_response": False}))
    if sea is None and pinned.share_in_band < _LEAST_IN_BAND:
        pinned = pinned.replace(band=None)
    records = Records(make_source(vessel, pinned, seed, motions), range(1), alone=True)
    truth = {name: float(labels[0]) for name, labels in records.labels().items()}

    series = dict(zip(ROWS, next(records.groups())[1][:, 0], strict=False))
    columns = ((*_COLUMNS[motion], series[motion].astype(float)) for motion in records.source.motions)
    frame = pd.DataFrame(
        {
            "time_s": (np.arange(pinned.samples) / pinned.rate).round(6),
            **{title: (scale * values).round(6) for title, scale, values in columns},
            "heading_deg": float(heading),
            "speed_mps": round(truth["speed"], 4),
        }
    )
    frame.attrs = {"seed": records.source.seed, **{name: truth[name] for name in (*TARGETS, "speed")}}
    if output:
        with staged(Path(output), overwrite=overwrite) as draft:
            _write(frame, draft)
    return frame
