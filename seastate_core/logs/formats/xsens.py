"""Text exports of Xsens MT Manager, whose titles have no units."""

import re
from collections.abc import Iterator
from pathlib import Path

from seastate_core.logs.formats.delimited import CsvParser
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples
from seastate_core.logs.tables.header import stated_rate
from seastate_core.storage.opening import head_of, open_log


def read_xsens(path: Path, options: LogOptions) -> Iterator[Samples]:
    notes = "\n".join(re.findall(r"//[^\r\n]*", head_of(path).decode("utf-8", "replace")))
    # Its z is up unless it was set to north, east and down, and so its pitch is positive bow down.
    bow = "up" if re.search(r"Coordinate system: *NED", notes, re.IGNORECASE) else "down"
    titles = {
        **{f"Gyr_{axis}": f"Gyr_{axis} [rad/s]" for axis in "XYZ"},
        **{"Roll": "Roll [deg]", "Pitch": f"Pitch bow {bow} [deg]", "Yaw": "Yaw [deg]"},
        **{"Heave": "Heave [m]", "SampleTimeFine": "Sample time [100us]", "Second": ""},
    }
    options = options.model_copy(update={"rate": options.rate or stated_rate(notes)})
    with open_log(path) as file:
        yield from CsvParser(path, options, retitle=lambda title: titles.get(title, title)).read(file)
