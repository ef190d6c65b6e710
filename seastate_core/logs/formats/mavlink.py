"""MAVLink telemetry and .tlog files. Its axes are forward, starboard and down, and its yaw is from true north."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from seastate_core import extras
from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import ACC, Samples, scatter, signed
from seastate_core.storage.opening import BLOCK, open_log
from seastate_kernels.constants import GRAVITY

# The headers, in versions 2 and 1, of GPS_RAW_INT, SCALED_IMU, RAW_IMU, ATTITUDE and HIGHRES_IMU. Going straight to
# them spares decoding all the other messages.
_WANTED = re.compile(
    rb"(?s)\xfd[\x01-\x50][\x00\x01]\x00...[\x18\x1a\x1b\x1e\x69]\x00\x00|\xfe[\x16-\x3e]...[\x18\x1a\x1b\x1e\x69]"
)
_STAMP, _LONGEST_HEADER, _SIGNATURE = 8, 10, 13
_RTK_FIXED, _UNKNOWN = 6, 65535
# Clocks that differ by more seconds than this have been set or restarted.
_SLIP = 10.0


class MavlinkParser:
    """Samples from MAVLink bytes, as they arrive. Messages that fail their checksum are counted in `bad`.

    Times are the autopilot's own, which the link does not disturb. They are dated by the `now` given to `feed`, or by
    the stamp before each message if `stamped`, as in a .tlog file. The first sender of ATTITUDE is the vessel.
    """

    def __init__(self, name: object, options: LogOptions, *, stamped: bool = False) -> None:
        self._dialect = extras.require("pymavlink.dialects.v20.common", extra="logs")
        self._link = self._dialect.MAVLink(None)
        self._name, self._options, self._stamped = name, options, stamped
        self.good = self.bad = 0
        self._rest, self._resume, self._uptime = b"", 0, 0.0
        self._boot: float | None = None
        self._vessel: tuple[int, int] | None = None
        self._imu: str | None = None

    def _messages(self, data: bytes) -> Iterator[tuple[Any, float | None]]:
        data, at = self._rest + data, self._resume
        while match := _WANTED.search(data, at):
            at = match.start()
            end = match.end() + data[at + 1] + 2 + (_SIGNATURE if data[at] == 0xFD and data[at + 2] else 0)
            if end > len(data):
                break
            try:
                message = self._link.decode(bytearray(data[at:end]))
            except self._dialect.MAVError:
                self.bad, at = self.bad + 1, at + 1
                continue
            stamp = int.from_bytes(data[at - _STAMP : at]) / 1e6 if self._stamped and at >= _STAMP else None
            yield message, stamp
            at = end
        else:
            at = max(at, len(data) - _LONGEST_HEADER)
        self._resume = min(at, _STAMP)
        self._rest = data[at - self._resume :]

    def _channels(self, message: Any) -> dict[str, float]:
        kind = message.get_type()
        if kind == "ATTITUDE":
            return {"roll": message.roll, "pitch": message.pitch, "true": message.yaw}
        if kind == "GPS_RAW_INT":
            fixed = message.fix_type >= 3
            return {
                "sog": message.vel / 100 if fixed and message.vel != _UNKNOWN else math.nan,
                "course": math.radians(message.cog / 100) if fixed and message.cog != _UNKNOWN else math.nan,
                "height": message.alt / 1000 if message.fix_type == _RTK_FIXED else math.nan,
            }
        if getattr(message, "id", 0) and "id" in message.fieldnames:
            return {}
        self._imu = self._imu or kind
        scale = 1.0 if kind == "HIGHRES_IMU" else GRAVITY / 1000
        return {name: getattr(message, f"{name[-1]}acc") * scale for name in ACC} if kind == self._imu else {}

    def feed(self, data: bytes, now: float | None = None) -> Samples:
        """`now` is when the data arrived, in seconds since 1970."""
        times: list[float] = []
        found: dict[str, list[tuple[int, float]]] = {}
        for message, stamp in self._messages(data):
            sender, attitude = (message.get_srcSystem(), message.get_srcComponent()), message.get_type() == "ATTITUDE"
            self._vessel = self._vessel or (sender if attitude else None)
            if sender != self._vessel:
                continue
            own = message.time_boot_ms / 1e3 if "time_boot_ms" in message.fieldnames else message.time_usec / 1e6
            if attitude:
                restarted, self._uptime = own < self._uptime - _SLIP, own
                if arrived := stamp or now:
                    late = math.inf if self._boot is None else arrived - own - self._boot
                    # Messages that only arrive early are being replayed.
                    if late > _SLIP or (late < -_SLIP and (stamp or restarted)):
                        self._boot = arrived - own
            for name, value in self._channels(message).items():
                found.setdefault(name, []).append((len(times), value))
            # Some messages are timed from 1970 instead.
            times.append((own if abs(own - self._uptime) < _SLIP else self._uptime) + (self._boot or 0))
        self.good += len(times)
        tables = {name: np.array(pairs) for name, pairs in found.items()}
        channels = scatter(len(times), ((name, each[:, 0].astype(int), each[:, 1]) for name, each in tables.items()))
        samples = Samples(np.array(times), channels, "utc" if self._boot else "elapsed")
        return signed(samples, self._options, {}, self._name)


def read_mavlink(path: Path, options: LogOptions) -> Iterator[Samples]:
    parser = MavlinkParser(path, options, stamped=True)
    with open_log(path) as file:
        while block := file.read(BLOCK):
            yield parser.feed(block)
    if not parser.good:
        raise InputError(f"{path}: has no MAVLink ATTITUDE messages. Have the autopilot send them at 4 Hz or more.")
