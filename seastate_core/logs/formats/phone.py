"""Exports of phyphox and Sensor Logger: a zip or a folder with a CSV file for each sensor, or one such file."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from seastate_core.errors import InputError
from seastate_core.flags import assumed
from seastate_core.logs.formats.delimited import CsvParser
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples, merge, shown
from seastate_core.storage.opening import check_unpacked, head_of, open_log
from seastate_core.storage.reading import readable_as

# The files that may hold each sensor, best first, and the title of their plain x, y and z.
_SENSORS = {
    "acc": (("totalacceleration", "accelerometer", "acceleration", "accelerationwithg", "rawdata"), "acc {}"),
    "gravity": (("gravity",), "gravity {}"),
    "gyro": (("gyroscope", "gyroscoperotationrate"), "gyro {} [rad/s]"),
    "mag": (("magnetometer", "magneticfield"), "mag {}"),
    "location": (("location",), ""),
}
_LOCATION = {"speed": "sog [m/s]", "velocity (m/s)": "sog [m/s]", "bearing": "cog [deg]", "direction (°)": "cog [deg]"}
_HEADER = re.compile(rb"(?i)[^\n]*(seconds_elapsed|Time \(s\)[^\n]*Acceleration)")
_NOTE = assumed("the phone's top points to the bow")


def _key(name: str) -> str:
    return "".join(filter(str.isalpha, PurePath(name).stem.lower()))


def is_export(folder: Path) -> bool:
    """Whether its files are a phone's sensors side by side. One with a number in its name is part of a longer log."""
    files = list(folder.glob("[!.]*.[cC][sS][vV]*"))
    if any(letter.isdigit() for path in files for letter in path.name):
        return False
    return any(_key(path.name) in _SENSORS["acc"][0] and _HEADER.match(head_of(path)) for path in files)


def _sensor(place: str, file: IO[bytes], sensor: str, options: LogOptions, *, inverted: bool) -> Iterator[Samples]:
    titles = _LOCATION if sensor == "location" else {axis: _SENSORS[sensor][1].format(axis) for axis in "xyz"}
    parser = CsvParser(place, options, retitle=lambda title: titles.get(title.lower(), title), partial=True)
    for samples in parser.read(file):
        channels = dict(samples.channels)
        for name in ("acc", "gravity", "gyro", "mag"):
            if all(f"{name}_{axis}" in channels for axis in "xyz"):
                # A phone's x points to its right and its y to its top.
                x, y, z = (channels[f"{name}_{axis}"] * (-1 if inverted else 1) for axis in "xyz")
                channels |= {f"{name}_x": y, f"{name}_y": -x, f"{name}_z": z}
        for name in channels.keys() & {"sog", "course"}:
            channels[name][channels[name] < 0] = float("nan")
        yield replace(samples, channels=channels, notes=(_NOTE,) if "gyro_x" in channels else ())


def _is_inverted(file: IO[bytes]) -> bool:
    """Whether Sensor Logger's metadata say that accelerations have iOS's signs, the opposite of everyone else's."""
    row = next(csv.DictReader(file.read(1 << 14).decode("utf-8-sig", "replace").splitlines()), {})
    return str(row.get("platform")).lower() == "ios" and str(row.get("standardisation")).lower() != "true"


def read_phone(path: Path, options: LogOptions) -> Iterator[Samples]:
    with ExitStack() as stack, readable_as("a phone's export", path):
        files: dict[str, Callable[[], AbstractContextManager[IO[bytes]]]]
        if path.is_dir():
            files = {each.name: partial(open_log, each) for each in sorted(path.iterdir())}
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            archive = stack.enter_context(zipfile.ZipFile(path))
            members = [each for each in archive.infolist() if not each.filename.startswith("__MACOSX")]
            check_unpacked(sum(each.file_size for each in members), path, "Unpack it, and give the folder.")
            files = {each.filename: partial(archive.open, each) for each in members}
        else:
            # Every sensor's file has the same header, and only its name may say that it is another's.
            other = any(word in _key(path.name) for word in ("magnet", "gyro", "gravity"))
            files = {path.name if other else "Accelerometer.csv": partial(open_log, path)}
        names = {_key(name): name for name in files if name.lower().endswith(".csv")}
        chosen = {
            sensor: name
            for sensor, (keys, _) in _SENSORS.items()
            if (name := next((names[key] for key in keys if key in names), None))
        }
        if "acc" not in chosen:
            raise InputError(
                f"{path}: is no export of phyphox or Sensor Logger with an accelerometer. It has "
                f"{shown(files) or 'nothing'}. Unpack logs of other kinds, and give their folder."
            )
        if "totalacceleration" in names:
            chosen.pop("gravity", None)
        ios = "metadata" in names and _is_inverted(stack.enter_context(files[names["metadata"]]()))
        # Each sensor has its own rate, and its own times.
        options = options.model_copy(update={"rate": None})
        yield from merge(
            _sensor(
                f"{path}: {name}", stack.enter_context(files[name]()), sensor, options,
                inverted=ios and sensor in ("acc", "gravity"),
            )
            for sensor, name in chosen.items()
        )  # fmt: skip
