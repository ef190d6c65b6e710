"""Stamped samples, whichever format they came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from seastate_core.errors import InputError
from seastate_core.flags import Flag
from seastate_core.logs.options import LogOptions

# The kernels' own alias would import Numba.
Array = NDArray[Any]
ClockKind = Literal["elapsed", "local", "utc"]

# The rows of a batch, where a format leaves that open.
BATCH = 100_000
# The channels that can carry the waves, best first.
CARRIERS = ("heave", "height", "acc_z", "roll", "pitch")
# No log needs these, so they add no rows to one and have no say in how it is read.
WIND = ("tws", "twd", "twa", "aws", "awa")
ACC, GYRO, MAG, GRAVITY_PART = (tuple(f"{name}_{axis}" for axis in "xyz") for name in ("acc", "gyro", "mag", "gravity"))


@dataclass(frozen=True)
class Samples:
    """Rows in the order that they were logged, with NaN where a row has nothing for a channel.

    `time` is in seconds: since 1970, unless the `clock` is "elapsed". Channels are in SI units and radians:

    - heave, roll, pitch, north and east, in the toolbox's signs, and height, from RTK fixes;
    - compass angles: true, magnetic, heading and yaw (either north), course, and turn (from any zero);
    - variation, east; stw and sog, the speeds through water and over ground;
    - tws and aws, the true and the apparent wind's speed, and where it comes from: twd on the compass, and twa and awa
      clockwise from the bow;
    - acc_x, gyro_x, mag_x and gravity_x, and so on, in the sensor's own axes;
    - unread, the number of a line that could not be read.

    Heave may be upside down unless `heave_sign_known`. `notes` go to every window.
    """

    time: Array = field(default_factory=lambda: np.empty(0))
    channels: dict[str, Array] = field(default_factory=dict)
    clock: ClockKind = "elapsed"
    heave_sign_known: bool = True
    gyro_unit_known: bool = True
    notes: tuple[Flag, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | Array) -> "Samples":
        channels = {name: values[rows] for name, values in self.channels.items()}
        return replace(self, time=self.time[rows], channels=channels)

    def track(self, name: str) -> tuple[Array, Array]:
        """The times and values of the rows that have a channel."""
        if name not in self.channels:
            return np.empty(0), np.empty(0)
        known = np.isfinite(self.channels[name])
        return (self.time, self.channels[name]) if known.all() else (self.time[known], self.channels[name][known])

    def has(self, *names: str) -> bool:
        return all(name in self.channels and np.isfinite(self.channels[name]).any() for name in names)


def join(parts: Sequence[Samples]) -> Samples:
    """One after another, described as the last is."""
    parts = [part for part in parts if len(part)]
    if len(parts) < 2:
        return parts[0] if parts else Samples()
    channels = {
        name: np.concatenate([part.channels.get(name, np.broadcast_to(np.nan, len(part))) for part in parts])
        for name in dict.fromkeys(name for part in parts for name in part.channels)
    }
    return replace(
        parts[-1],
        time=np.concatenate([part.time for part in parts]),
        channels=channels,
        gyro_unit_known=all(part.gyro_unit_known for part in parts),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def by_time(samples: Samples) -> Samples:
    return samples[np.argsort(samples.time, kind="stable")]


def in_batches(samples: Samples) -> Iterator[Samples]:
    return (samples[first : first + BATCH] for first in range(0, len(samples), BATCH))


def merge(streams: Iterable[Iterator[Samples]]) -> Iterator[Samples]:
    """Several sensors' batches as one stream, holding about a batch of each at a time."""
    held = dict.fromkeys(streams, Samples())
    while held:
        for stream in list(held):
            while stream in held and not len(held[stream]):
                if (batch := next(stream, None)) is None:
                    del held[stream]
                else:
                    held[stream] = batch[np.isfinite(batch.time)]
        if held:
            reached = min(batch.time.max() for batch in held.values())
            yield by_time(join([batch[batch.time <= reached] for batch in held.values()]))
            held = {stream: batch[batch.time > reached] for stream, batch in held.items()}


def scatter(length: int, pieces: Iterable[tuple[str, Array, Array]]) -> dict[str, Array]:
    """Channels of `length` rows, from each one's name, rows and values. One with no values is left out."""
    channels: dict[str, Array] = {}
    for name, rows, values in pieces:
        if (known := np.isfinite(values)).any():
            channels.setdefault(name, np.full(length, np.nan))[rows[known]] = values[known]
    return channels


def signed(samples: Samples, options: LogOptions, stated: Mapping[str, str], place: object) -> Samples:
    """From the log's signs to the toolbox's. `stated` has the signs that the log itself gives, spelt as options are."""
    signs = {}
    for name in ("heave", "roll", "pitch"):
        option = getattr(options, name)
        if name in samples.channels and option and stated.get(name, option) != option:
            raise InputError(f'{place}: its {name} is positive {stated[name]}, which contradicts `{name}="{option}"`.')
        signs[name] = option or stated.get(name)
    # A motion sensor's pitch is positive bow up.
    flipped = {"heave": signs["heave"] == "down", "roll": signs["roll"] == "port-down"}
    flipped["pitch"] = signs["pitch"] != "bow-down"
    channels = {name: -values if flipped.get(name) else values for name, values in samples.channels.items()}
    return replace(samples, channels=channels, heave_sign_known=signs["heave"] is not None)


def shown(titles: Iterable[object]) -> str:
    """Titles for a message."""
    texts = ["".join(filter(str.isprintable, str(title)[:30])) for title in titles]
    return ", ".join(texts[:20]) + (", …" if len(texts) > 20 else "")


def no_motion(place: object, found: str) -> InputError:
    return InputError(
        f"{place}: has no heave, roll, pitch or acceleration. It has {found}. Name the columns as in "
        'time_s,heave_up_m,roll_deg,pitch_deg, or pass `columns={"heave": "TITLE [m]"}`.'
    )
