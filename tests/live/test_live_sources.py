import os
import socket
import time
from threading import Thread

import pytest
from live_samples import as_csv, assert_same, codes, estimated, rows, serving, until, voyage

import buoys
import seastate_core as seastate
from seastate_core import InputError
from seastate_core.live.streams import feeds
from seastate_core.live.streams.sources import open_source

SHIP = {"vessel": buoys.PALMER, "position": (0, 0, 0), "window": "5min"}
USV = {"vessel": "usv", "window": "5min"}


@pytest.fixture(scope="module", params=["seap", "s330"])
def palmer(public_data, request):
    path = public_data / "nbp1406-nmea" / f"NBP1406_{request.param}-2014-08-01"
    return path.read_bytes(), rows(seastate.watch(path, replay=0, every="5min", **SHIP), 2)


def replayed(log, folder):
    log.to_csv(folder / "whole.csv", index=False)
    return rows(seastate.watch(folder / "whole.csv", replay=0, every="5min", **USV))


def two(live):
    return until(live, lambda found: len(found) == 2)


def test_a_ships_log_over_udp_gives_what_its_replay_gives(palmer):
    with seastate.watch("udp://:0", every="5min", **SHIP) as live, socket.socket(type=socket.SOCK_DGRAM) as sender:
        host, port = live.status.link.state.split()[-1].split(":")
        assert host == "127.0.0.1"
        for first in range(0, len(palmer[0]), 8000):
            sender.sendto(palmer[0][first : first + 8000], (host, int(port)))
            time.sleep(0.003)
        assert_same(two(live), palmer[1])


def test_a_ships_log_over_tcp_gives_what_its_replay_gives(palmer):
    with serving(palmer[0]) as address, seastate.watch(address, every="5min", **SHIP) as live:
        assert_same(two(live), palmer[1])


def send(terminal, data):
    with os.fdopen(terminal, "wb", closefd=False) as file:
        file.write(data)


def test_a_ships_log_through_a_terminal_gives_what_its_replay_gives(palmer):
    pytest.importorskip("serial")
    ours, theirs = os.openpty()
    with seastate.watch(os.ttyname(theirs), baud=4800, every="5min", **SHIP) as live:
        (sender := Thread(target=send, args=(ours, palmer[0]), daemon=True)).start()
        assert_same(two(live), palmer[1])
        sender.join()
    os.close(ours), os.close(theirs)


def test_a_serial_port_is_opened_again_after_it_was_unplugged(tmp_path):
    pytest.importorskip("serial")
    log, port, (first, second) = voyage(), tmp_path / "port", (os.openpty() for _ in range(2))
    port.symlink_to(os.ttyname(first[1]))
    with seastate.watch(port, every="5min", **USV) as live:
        Thread(target=send, args=(first[0], as_csv(log[:1201])), daemon=True).start()
        found = until(live, len)
        port.unlink(), os.close(first[0]), os.close(first[1])
        until(live, lambda _: "trying again" in live.status.link.state)
        port.symlink_to(os.ttyname(second[1]))
        until(live, lambda _: "baud" in live.status.link.state)
        Thread(target=send, args=(second[0], as_csv(log[1200:2401], header=False)), daemon=True).start()
        assert_same(found + until(live, len), replayed(log[:2400], tmp_path))
    os.close(second[0]), os.close(second[1])


def test_a_dropped_connection_is_made_again_and_its_half_lines_are_not_joined(tmp_path):
    log = voyage()
    # Joined, the halves would make a row with a heave of 77 m.
    halves = as_csv(log[:1500]) + b"375.0,7", b"7,1,1,30,1\n" + as_csv(log[1500:], header=False)
    with serving(*halves) as address, seastate.watch(address, every="5min", **USV) as live:
        assert_same(two(live), replayed(log[:2400], tmp_path))
        assert live.status.link.breaks >= 1


def test_a_silent_sensor_gives_a_stale_row_and_then_goes_on(monkeypatch, tmp_path):
    monkeypatch.setattr("seastate_core.live.watch.SILENCE", 0.3)
    log, path = voyage(), tmp_path / "pipe"
    os.mkfifo(path)
    with seastate.watch(path, every="5min", **USV) as live:
        with path.open("wb", buffering=0) as pipe:
            pipe.write(as_csv(log[:1300]))
            first, stale = two(live)
            pipe.write(as_csv(log[1300:2400], header=False))
        assert_same([first, *(row for row in rows(live) if row["hs"])], replayed(log[:2400], tmp_path))
    assert codes(stale) == {"stale"}
    assert {value for name, value in stale.items() if name not in ("file", "start", "end", "flags")} == {None}


@pytest.mark.parametrize("how", ["grows", "is rotated", "is emptied"])
def test_a_file_is_followed_while_it(tmp_path, how):
    log, path = voyage(), tmp_path / "log.csv"
    whole = as_csv(log[:2401])
    cut = len(as_csv(log[:1300])) + 8
    path.write_bytes(whole[:cut])
    with seastate.watch(path, every="5min", **USV) as live:
        found = until(live, len)
        if how == "grows":
            with path.open("ab") as file:
                file.write(whole[cut:])
        else:
            if how == "is rotated":
                path.rename(tmp_path / "log.1")
            # It is longer than the old one, and has its columns in another order.
            path.write_bytes(as_csv(log[1300:].iloc[:, ::-1]))
        assert_same([*found, until(live, len)[0]], replayed(log[:2400], tmp_path))


def test_only_the_end_of_a_files_past_is_estimated_and_none_of_an_idle_one(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(as_csv(voyage()))
    with seastate.watch(path, **USV) as live:
        assert until(live, len)[0]["end"] == 840
    os.utime(path, (0, time.time() - 3600))
    with seastate.watch(path, **USV) as live:
        (row,) = until(live, len)
    assert row["hs"] is None
    assert "`replay" in row["flags"][0]


def test_a_replay_plays_any_log_at_its_speed(tmp_path, monkeypatch):
    pytest.importorskip("pyarrow")
    voyage().to_parquet(path := tmp_path / "log.parquet")
    slept = []
    monkeypatch.setattr(
        "seastate_core.live.streams.feeds.time",
        type("Clock", (), {"sleep": slept.append, "monotonic": lambda: sum(slept)}),
    )
    first, *later = rows(seastate.watch(path, replay=300, every="5min", **USV))
    assert_same([first], estimated(voyage()[:1200], **USV))
    # `estimate` gives each window the benefit of those after it too.
    for live, recorded in zip(later, estimated(path, **USV)[1:], strict=True):
        assert all(
            recorded[f"{name}_low"] < live[name] < recorded[f"{name}_high"] for name in ("hs", "t1", "direction")
        )
    assert sum(slept) == pytest.approx(3, rel=0.01)


def test_a_flood_is_made_to_wait(tmp_path):
    (path := tmp_path / "flood").write_bytes(bytes(20_000_000))
    with feeds.Inbox(open_source(str(path), baud=None, now=0)) as held:
        time.sleep(0.1)
        assert 4e6 < sum(len(data) for data, _ in held.take(10)) < 4.5e6


def test_the_arrival_clock_does_not_go_back_but_counts_a_sleep(monkeypatch):
    clock, now = feeds.ArrivalClock(), time.time()
    for change, seen in ((-3600, 0), (3600, 3600)):
        monkeypatch.setattr(time, "time", lambda change=change: now + change)
        assert clock() == pytest.approx(now + seen, abs=5)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("udp://:99999", {}, "not an address"),
        ("tcp://:5", {}, "not an address"),
        ("ftp://:5", {}, "not an address"),
        ("nowhere.csv", {}, "no such file"),
        ("nowhere.csv", {"baud": 4800}, "no such file"),
        ("-", {"baud": 4800}, "`baud"),
        ("-", {"every": "0s"}, "`every"),
        ("-", {"window": "all"}, "`window"),
        ("-", {"replay": -1}, "`replay"),
        ("nowhere.csv", {"replay": 1}, "no such file"),
    ],
)
def test_a_mistake_is_named(source, options, message):
    with pytest.raises(InputError, match=message):
        next(seastate.watch(source, vessel="usv", **options))


def test_a_port_that_is_taken_is_named():
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="already in use"):
            seastate.watch(f"udp://:{taken.getsockname()[1]}", vessel="usv")
