"""What `seastate watch` costs, on Linux: python benchmarks/watch.py [load] [update] [week]"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from functools import reduce
from operator import xor
from pathlib import Path
from threading import Thread

import numpy as np

import seastate_core as seastate
from seastate_cli.panel import Display

WATCH = [sys.executable, "-m", "seastate_cli", "watch"]
RATE, WINDOW, MEASURED, DAY = 100, 1200, 60, 86400


def voyage(vessel, duration, rate):
    sea = {"hs": 2, "tp": 9, "wave_heading": 140, "speed": 1}
    return seastate.simulate_log(vessel, sea="open", duration=duration, rate=rate, seed=0, **sea)


def lines_of(log, kind):
    if kind == "CSV":
        return log.to_csv(index=False).encode().splitlines(keepends=True)
    if kind == "NMEA":
        bodies = [f"PSXN,23,{row.roll_deg:.2f},{row.pitch_deg:.2f},0,{-row.heave_up_m:.3f}" for row in log.itertuples()]
        stamped = zip(log.time_s + 1.8e9, bodies, strict=True)
        return [f"{stamp:.2f} ${body}*{reduce(xor, body.encode()):02X}\r\n".encode() for stamp, body in stamped]
    from pymavlink.dialects.v20.common import MAVLink

    link, found = MAVLink(None, 1, 1), []
    for row in log.itertuples():
        stamp, angles = round(1e3 * row.time_s), np.radians([row.roll_deg, row.pitch_deg, 30])
        height = link.gps_raw_int_encode(1000 * stamp, 6, 0, 0, round(1e3 * row.heave_up_m), 0, 0, 100, 3000, 9)
        found.append(link.attitude_encode(stamp, *angles, 0, 0, 0).pack(link) + height.pack(link) * (stamp % 200 == 0))
    return found


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def _load(kind, lines):
    """The share of a core over a minute at 100 Hz on TCP, with a full window, the panel and a results file."""
    screen, terminal = os.openpty()
    with socket.create_server(("127.0.0.1", 0)) as server, tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.jsonl"
        options = [f"tcp://127.0.0.1:{server.getsockname()[1]}", "--vessel", "usv", "--speed", "1", "-o", results]
        with subprocess.Popen([*WATCH, *options], stdout=terminal, env=os.environ | {"TERM": "xterm"}) as process:
            Thread(target=lambda: [None for _ in iter(lambda: os.read(screen, 1 << 16), b"")], daemon=True).start()
            link, first = server.accept()[0], RATE * (WINDOW + 10)
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.sendall(b"".join(lines[:first]))
            while not results.exists() or results.read_text().count("\n") < 16:
                time.sleep(0.1)
            time.sleep(1)
            before, began = cpu_seconds(process), time.monotonic()
            for count, line in enumerate(lines[first : first + RATE * MEASURED]):
                time.sleep(max(began + count / RATE - time.monotonic(), 0))
                link.sendall(line)
            share = (cpu_seconds(process) - before) / MEASURED
            process.terminate()
        last = json.loads(results.read_text().splitlines()[-1])
        print(f"{kind} at {RATE} Hz: {share:.1%} of a core; hs {last['hs']} at {last['end']}", flush=True)


def load():
    log = voyage("usv", WINDOW + MEASURED + 20, RATE)
    runs = [Thread(target=_load, args=(kind, lines_of(log, kind))) for kind in ("CSV", "NMEA", "MAVLink")]
    for step in (Thread.start, Thread.join):
        list(map(step, runs))


def update():
    """From the samples of a full window at 100 Hz to the estimate, the forecast and the panel's layout."""
    for vessel, unsaid in (("usv", []), ("yukun", []), ("yukun", ["speed_mps"])):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "log.parquet"
            voyage(vessel, WINDOW + 600, RATE).drop(columns=unsaid).to_parquet(path)
            live, marks = seastate.watch(path, vessel=vessel, replay=0, every="2min"), []
            display = Display(live)
            for result in live:
                display.show(result, 50)
                marks.append(time.process_time())
        times = np.diff(marks)[-5:]
        print(f"{vessel}{', speed unsaid' * len(unsaid)}: {times.mean():.3f} s an update, {times.max():.3f} s at most")


def week():
    """Resident memory after each day of a week at 2 Hz, through a pipe, with an estimate an hour."""
    day, sizes = voyage("usv", DAY, 2), []
    command = [*WATCH, "-", "--vessel", "usv", "--every", "1h", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for count in range(7):
            process.stdin.write(
                day.assign(time_s=day.time_s + count * DAY).to_csv(index=False, header=not count).encode()
            )
            process.stdin.flush()
            while json.loads(process.stdout.readline())["end"] < (count + 1) * DAY - 3600:
                pass
            sizes.append(f"{megabytes(process):.0f}")
        process.terminate()
    print(f"MB after each day: {', '.join(sizes)}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("load", "update", "week"):
        {"load": load, "update": update, "week": week}[name]()
