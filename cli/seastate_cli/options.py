"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Dataset = Annotated[
    str | None, Argument(help="A dataset's path or URL. Default: the newest that fits in the work folder.")
]
Model = Annotated[Path | None, Argument(help="A model. Default: the newest in the work folder.")]
Workdir = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where outputs go and are looked for. Default: $SEASTATE_WORKDIR or ./runs."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Seed = Annotated[
    int | None, Option(metavar="K", help="Makes the run repeatable. Default: a fresh one, which is stored.")
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the work runs. auto takes a GPU if it can.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS|local", help="Share the work among the workers of a Dask scheduler.")
]
Report = Annotated[Path | None, Option(metavar="X.html", help="Also write a page with plots.")]
Speed = Annotated[str | None, Option(metavar="U", help="As in 2.5 (m/s) or 5kn.")]
Depth = Annotated[float | None, Option(metavar="M", help="Of the water. Default: deep, or the table's.")]
RollDamping = Annotated[float | None, Option(metavar="SHARE", help="Viscous, as a share of critical damping.")]
VESSEL_HELP = "usv, yukun, buoy, a vessel file or a RAO file."
Json = Annotated[bool, Option("--json", help="Print JSON instead of a table.")]

# What `estimate` and `watch` take for the estimator, and for what a log leaves unsaid.
Logs = Annotated[
    list[Path], Argument(metavar="LOG...", help="Tables, NMEA, autopilot or buoy logs. A folder is one log.")
]
FittedVessel = Annotated[str | None, Option(metavar="V", help=f"Fit by physics. {VESSEL_HELP}")]
TrainedModel = Annotated[
    Path | None,
    Option("--model", metavar="MODEL", help="A model or X.onnx. Without --vessel, the newest in the work folder."),
]
Position = Annotated[
    str | None, Option(metavar="X,Y,Z", help="Of the sensor: metres forward, to port and up. Midships is 0,0,0.")
]
Heave = Annotated[str | None, Option(metavar="up|down", help="Which way heave is positive.")]
Pitch = Annotated[str | None, Option(metavar="bow-up|bow-down", help="Default: bow-up. ROS has bow-down.")]
Roll = Annotated[str | None, Option(metavar="starboard-down|port-down", help="Default: starboard-down.")]
Angles = Annotated[str | None, Option(metavar="deg|rad", help="The unit of angles that name none.")]
LogSpeed = Annotated[str | None, Option(metavar="U", help="As in 2.5 (m/s) or 5kn, in place of a column.")]
Rate = Annotated[float | None, Option(metavar="HZ", help="Samples a second, in place of a time column.")]
Declination = Annotated[float | None, Option(metavar="DEG", help="East, to make a magnetic heading true.")]
Columns = Annotated[
    list[str] | None, Option(metavar="CHANNEL=TITLE", help='Names a column, as in "roll=Phi [deg]". Repeatable.')
]
