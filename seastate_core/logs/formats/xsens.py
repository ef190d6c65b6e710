"""Text exports of Xsens MT Manager, whose titles have no units."""

import re
from collections.abc import Iterator
from pathlib import Path

from seastate_core.logs.formats.delimited import CsvParser
from seastate_core.logs.header import stated_rate
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples


def read_xsens(path: Path, options: LogOptions) -> Iterator[Samples]:
    with path.open("rb") as file:
        notes = "\n".join(re.findall(r"//.*", file.read(1 << 14).decode("utf-8", "replace")))
        # Its z is up unless it was set to north, east and down, and so its pitch is positive bow down.
        bow = "up" if re.search(r"Coordinate system: *NED", notes, re.IGNORECASE) else "down"
        titles = {
            **{f"Gyr_{axis}": f"Gyr_{axis} [rad/s]" for axis in "XYZ"},
            **{"Roll": "Roll [deg]", "Pitch": f"Pitch bow {bow} [deg]", "Yaw": "Yaw [deg]"},
            **{"Heave": "Heave [m]", "SampleTimeFine": "Sample time [100us]", "Second": ""},
        }
        rate = options.rate or stated_rate(notes)
        file.seek(0)
        parser = CsvParser(
            path, options.model_copy(update={"rate": rate}), retitle=lambda title: titles.get(title, title)
        )
        yield from parser.read(file)
