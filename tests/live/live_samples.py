"""Streams with a known sea, and senders for them on this computer's own sockets and terminals."""

import socket
import time
from contextlib import contextmanager
from functools import cache, reduce
from itertools import islice
from operator import xor
from threading import Thread

import pytest

import seastate_core as seastate
from rows import as_rows
from seastate_core.estimation.outcomes import make_estimator
from seastate_core.live.streams.decoder import Decoder
from seastate_core.live.streams.feeds import Batch, Link
from seastate_core.live.watch import Watch
from seastate_core.logs.options import LogOptions

EPOCH = 1.8e9


@cache
def voyage(hs=2.0, duration=900, rate=4, seed=0, **changes):
    values = {"tp": 8, "wave_heading": 140, "speed": 1.0, "heading": 30} | changes
    return seastate.simulate_log("usv", sea="open", hs=hs, duration=duration, rate=rate, seed=seed, **values)


def as_csv(log, *, start=0, header=True):
    return log.assign(time_s=log.time_s + start).to_csv(index=False, header=header).encode()


def sentence(body):
    return f"${body}*{reduce(xor, body.encode(), 0):02X}\r\n".encode()


def psxn(log):
    return [
        sentence(f"PSXN,23,{row.roll_deg:.2f},{row.pitch_deg:.2f},{row.heading_deg:.2f},{-row.heave_up_m:.3f}")
        for row in log.itertuples()
    ]


def estimated(log, **options):
    return as_rows(seastate.estimate(log, **({"vessel": "usv", "spectra": False} | options)))


def rows(results, count=None):
    return [result.row() for result in islice(results, count)]


def codes(row):
    return {flag.split(":")[0] for flag in row["flags"]}


def assert_same(live, recorded):
    for one, other in zip(live, recorded, strict=True):
        assert one["hs"] is not None
        assert one["flags"] == other["flags"]
        assert one | {"file": "", "flags": ""} == pytest.approx(other | {"file": "", "flags": ""}, abs=2e-4)


class Scripted:
    """A feed of pieces (bytes, time of arrival), in batches of half a second, without the waiting."""

    def __init__(self, pieces, options, header=None):
        self._pieces, self.decoder = pieces, Decoder("stream", options, header)

    @property
    def link(self):
        return Link("scripted", lack=self.decoder.lack)

    def __iter__(self):
        batch = []
        for piece in self._pieces:
            # The first seconds settle which clock is used.
            if batch and piece[1] - batch[0][1] > (0.5 if piece[1] < EPOCH + 10 else 20):
                yield Batch(self.decoder.feed(batch))
                batch = []
            batch.append(piece)
        yield Batch(self.decoder.feed(batch))


def played(pieces, *, window=1200, every=300, header=None, **log):
    """The rows from timed pieces, or from bytes that all arrive at once."""
    pieces, options = [(pieces, EPOCH)] if isinstance(pieces, bytes) else pieces, LogOptions(**log)
    return rows(
        Watch("stream", Scripted(pieces, options, header), make_estimator(vessel="usv"), options, window, every)
    )


def until(live, done, seconds=60):
    """The rows that come before `done(rows)` holds."""
    found, deadline = [], time.monotonic() + seconds
    for tick in live.ticks:
        found += [tick.row()] if tick else []
        if done(found):
            return found
        assert time.monotonic() < deadline, (found, live.status)
    raise AssertionError("the stream ended")


@contextmanager
def serving(*sessions):
    """The address of a server that sends each connection the next of `sessions`, and then drops it."""

    def serve():
        for data in sessions:
            with server.accept()[0] as link:
                link.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        thread = Thread(target=serve, daemon=True)
        thread.start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"
        thread.join()
