"""ArduPilot .bin logs. Their axes are forward, starboard and down, and their yaw is from true north.

The records are taken straight into arrays. pymavlink's reader makes an object of each, and prints about damage.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import ACC, Array, Samples, scatter, shown, signed
from seastate_core.storage.opening import BLOCK, open_log

_MARK, _FMT, _FMT_LENGTH = b"\xa3\x95", 0x80, 89
_TYPES = {
    **{"b": "i1", "B": "u1", "M": "u1", "h": "<i2", "H": "<u2", "i": "<i4", "I": "<u4", "q": "<i8", "Q": "<u8"},
    **{"f": "<f4", "d": "<f8", "g": "<f2", "n": "S4", "N": "S16", "Z": "S64", "a": "S64", "L": "<i4"},
    **{"c": "<i2", "C": "<u2", "e": "<i4", "E": "<u4"},
}
_HUNDREDTHS = "cCeE"
_RTK_FIXED = 6
# The start of GPS time, in seconds of UTC since 1970, by the leap seconds since 2017.
_GPS_EPOCH, _WEEK = 315_964_800 - 18, 604_800
_NEEDED = {
    "ATT": {"TimeUS", "Roll", "Pitch", "Yaw"},
    "IMU": {"TimeUS", "AccX", "AccY", "AccZ"},
    "GPS": {"TimeUS", "Status", "GMS", "GWk", "Alt", "Spd", "GCrs"},
}


class _Records:
    """The kinds of record that the log has declared so far."""

    def __init__(self) -> None:
        self.lengths, self.names = [0] * 256, {_FMT: "FMT"}
        self.lengths[_FMT] = _FMT_LENGTH
        self.layouts: dict[int, tuple[np.dtype[np.void], str]] = {}

    def _declare(self, record: bytes) -> None:
        kind, length = record[3], record[4]
        name, letters, columns = (
            part.split(b"\0")[0].decode("latin-1") for part in (record[5:9], record[9:25], record[25:])
        )
        if length < 3 or self.lengths[kind]:
            return
        self.lengths[kind], self.names[kind], titles = length, name, columns.split(",")
        if name in _NEEDED and _NEEDED[name] <= set(titles) and len(set(titles)) == len(titles) == len(letters):
            layout = np.dtype({"names": titles, "formats": [_TYPES.get(letter, "S255") for letter in letters]})
            if layout.itemsize == length - 3 and all(layout[title].kind in "iuf" for title in _NEEDED[name]):
                self.layouts[kind] = (layout, letters)

    def walk(self, data: bytes) -> tuple[Array, int]:
        """Where the wanted records start, and where the first unfinished one does."""
        starts, at, lengths, wanted, end = [], 0, self.lengths, self.layouts, len(data) - 2
        while at < end:
            kind = data[at + 2]
            if data[at] != 0xA3 or data[at + 1] != 0x95 or not lengths[kind]:
                at = found if (found := data.find(_MARK, at + 1)) >= 0 else end + 1
                continue
            if at + lengths[kind] > len(data):
                break
            if kind in wanted:
                starts.append(at)
            elif kind == _FMT:
                self._declare(data[at : at + _FMT_LENGTH])
            at += lengths[kind]
        return np.array(starts, int), at

    def fields(self, data: bytes, starts: Array) -> Iterator[tuple[str, Array, dict[str, Array]]]:
        """Each kind's name, its places among `starts`, and its fields, for the first sensor of that kind."""
        raw = np.frombuffer(data, np.uint8)
        for kind, (layout, letters) in self.layouts.items():
            rows = np.flatnonzero(raw[starts + 2] == kind)
            records = raw[starts[rows, None] + 3 + np.arange(layout.itemsize)].view(layout)[:, 0]
            titles = layout.names or ()
            first = records["I"] == 0 if "I" in titles else np.ones(len(rows), bool)
            with np.errstate(invalid="ignore"):
                fields = {
                    title: records[title][first].astype(float) / (100 if letter in _HUNDREDTHS else 1)
                    for title, letter in zip(titles, letters, strict=True)
                    if title in _NEEDED[self.names[kind]]
                }
            yield self.names[kind], rows[first], fields


def _channels(name: str, fields: dict[str, Array]) -> dict[str, Array]:
    if name == "ATT":
        return {ours: np.radians(fields[its]) for ours, its in (("roll", "Roll"), ("pitch", "Pitch"), ("true", "Yaw"))}
    if name == "IMU":
        return {ours: fields[f"Acc{ours[-1].upper()}"] for ours in ACC}
    fixed = np.where(fields["Status"] >= 3, 1, np.nan)
    height = np.where(fields["Status"] == _RTK_FIXED, fields["Alt"], np.nan)
    return {"sog": fields["Spd"] * fixed, "course": np.radians(fields["GCrs"]) * fixed, "height": height}


def _batches(path: Path, records: _Records) -> Iterator[tuple[Samples, float | None]]:
    """Samples timed from the boot, and when that was, if their GPS fixes say."""
    rest = b""
    with open_log(path) as file:
        while block := file.read(BLOCK):
            data = rest + block
            starts, stop = records.walk(data)
            rest, time, pieces, boot = data[stop:], np.full(len(starts), np.nan), [], None
            for name, rows, fields in records.fields(data, starts):
                time[rows] = fields["TimeUS"] / 1e6
                pieces += [(channel, rows, values) for channel, values in _channels(name, fields).items()]
                if name == "GPS" and (fixed := (fields["Status"] >= 3) & (fields["GWk"] > 0)).any():
                    boot = float(
                        np.median((_GPS_EPOCH + fields["GWk"] * _WEEK + fields["GMS"] / 1e3 - time[rows])[fixed])
                    )
            yield Samples(time, scatter(len(time), pieces))[np.isfinite(time)], boot


def read_dataflash(path: Path, options: LogOptions) -> Iterator[Samples]:
    # The first fix dates the samples before it too, and may come minutes into the log.
    boot = next((boot for _, boot in _batches(path, _Records()) if boot), None)
    records, moved = _Records(), False
    for samples, _ in _batches(path, records):
        moved |= samples.has("roll") or samples.has("acc_z")
        yield signed(
            Samples(samples.time + (boot or 0), samples.channels, "utc" if boot else "elapsed"), options, {}, path
        )
    if not moved:
        raise InputError(
            f"{path}: has no ATT or IMU records. It declares {shown(records.names.values())}. Set LOG_BITMASK."
        )
