"""Times the console on a pty: tests/bench/console.py [SCENE]...

offline  10,000 servers with a BMC each, whose port refuses connections
live     70 RECS|Box chassis of 144 microservers, all read over TLS at the default interval
hung     1,000 BMCs that never answer beside 100 that do

A first frame is timed from fork, and a key from its write, until the last byte of the frame.
"""

import argparse
import fcntl
import json
import os
import pty
import select
import signal
import socket
import sqlite3
import statistics
import struct
import subprocess
import tempfile
import termios
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("RACKHELM_BUILD", Path(__file__).resolve().parents[2] / "build"))
COLUMNS, ROWS = 200, 60
END_OF_FRAME_S = 0.03
DOWN, UP, PAGE_DOWN = b"\x1bOB", b"\x1bOA", b"\x1b[6~"
KEYS = {
    "move": [DOWN, UP],
    "page": [PAGE_DOWN],
    "ends": [b"G", b"g"],
    "sort": [b">"],
}
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "TERM": "xterm-256color",
    "LC_ALL": "C.UTF-8",
    "BMC_PASSWORD": "simulated",
}


class Program:
    """A full-screen program on a pty of its own."""

    def __init__(self, command: Sequence[object]):
        self.fd, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=other, stdout=other, stderr=other, env=ENVIRONMENT
        )
        os.close(other)

    def read_until(self, text: bytes) -> float:
        """Returns the time at which it came."""
        seen = b""
        while text not in seen:
            if not select.select([self.fd], [], [], 120)[0]:
                raise TimeoutError(f"{text!r} never came")
            seen = seen[-len(text) :] + os.read(self.fd, 1 << 16)
        return time.perf_counter()

    def drain(self, seconds: float) -> None:
        until = time.perf_counter() + seconds
        while select.select([self.fd], [], [], max(until - time.perf_counter(), 0))[0]:
            os.read(self.fd, 1 << 16)

    def repaint_ms(self, key: bytes) -> float:
        self.drain(0)
        pressed = painted = time.perf_counter()
        os.write(self.fd, key)
        patience = 5.0
        while select.select([self.fd], [], [], patience)[0]:
            os.read(self.fd, 1 << 16)
            painted, patience = time.perf_counter(), END_OF_FRAME_S
        if painted == pressed:
            raise TimeoutError(f"{key!r} painted nothing")
        return (painted - pressed) * 1000

    def cpu_s(self) -> tuple[float, float]:
        """Of the thread that draws, and of all threads."""
        pid = self.process.pid
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        drawing = int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9
        return drawing, (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def idle_percent(self, seconds: float) -> tuple[float, float]:
        before = self.cpu_s()
        self.drain(seconds)
        after = self.cpu_s()
        return (after[0] - before[0]) / seconds * 100, (after[1] - before[1]) / seconds * 100

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        self.process.send_signal(signal.SIGTERM)
        try:
            while os.read(self.fd, 1 << 16):
                pass
        except OSError:
            pass  # Its end of the pty has closed.
        self.process.wait()
        os.close(self.fd)


def report(what: str, figure: str, target: str = "") -> None:
    print(f"  {what:<44} {figure:<34} {target}", flush=True)


def spread(times_ms: list[float]) -> str:
    return f"median {statistics.median(times_ms):5.1f} ms, worst {max(times_ms):5.1f} ms"


@contextmanager
def enrolled(*hardware: object) -> Iterator[tuple[list[object], Any]]:
    """A simulator and a discovered database: the command that opens it, and the manifest."""
    simulator = [BUILD / "rackhelm-sim", "--exit-with-stdin", *hardware]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            list(map(str, simulator)), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process,
    ):
        assert process.stdout
        manifest = json.loads(process.stdout.readline())
        config = Path(folder, "rackhelm.conf")
        config.touch()
        command: list[object] = [BUILD / "rackhelm", "--config", config, "--db", f"{folder}/db"]
        login = "--user", "admin", "--password-env", "BMC_PASSWORD"
        adding = [["endpoint", "add", bmc["name"], bmc["url"], *login] for bmc in manifest["bmcs"]]
        for words in [*adding, ["discover"], ["sensors"]]:
            line = list(map(str, [*command, *words]))
            subprocess.run(line, check=True, capture_output=True, env=ENVIRONMENT)
        yield command, manifest


def multiply(database: str, count: int, url: str) -> None:
    """Replaces the one server of a database with racks of its copies, which point to the URL."""
    places = "'r' || (n / 40 + 1)", "n % 40 + 1"
    name = f"printf('%sn%02d', {places[0]}, {places[1]})"
    changes = {
        "endpoint": {"id": "n + 2", "name": name, "url": "?", "rack": places[0], "u": places[1]},
        "asset": {
            "id": "id + 10 * (n + 1)",
            "parent_id": "parent_id + 10 * (n + 1)",
            "endpoint_id": "n + 2",
            "name": f"replace(name, 'n001', {name})",
            "watts": "watts + n % 377",
        },
        "sensor": {"id": "NULL", "asset_id": "asset_id + 10 * (n + 1)"},
        "component": {"id": "NULL", "asset_id": "asset_id + 10 * (n + 1)"},
    }
    numbers = f"WITH RECURSIVE copy(n) AS (SELECT 0 UNION SELECT n + 1 FROM copy LIMIT {count})"
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        for table, changed in changes.items():
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changed.get(column, column) for column in columns)
            copying = f"{numbers} INSERT INTO {table} SELECT {values} FROM copy CROSS JOIN {table}"
            db.execute(copying, [url] * ("url" in changed))
        db.execute("DELETE FROM endpoint WHERE id = 1")


def time_first_frame(command: list[object]) -> None:
    rows = "SELECT name, power, health, watts, hottest_c, model FROM asset ORDER BY name"
    frames, wholes, peers = [], [], []
    for _ in range(9):
        with closing(Program(command)) as console:
            frames.append((console.read_until(b"every ") - console.started) * 1000)
            wholes.append((console.read_until(b"BMCs live") - console.started) * 1000)
        started = time.perf_counter()
        subprocess.run(["sqlite3", str(command[-1]), rows], check=True, stdout=subprocess.DEVNULL)
        peers.append((time.perf_counter() - started) * 1000)
    report("first frame", spread(frames), "within 100 ms")
    report("the whole inventory, with its totals", spread(wholes))
    report("  sqlite3 printing six columns of those rows", spread(peers))


def time_presses(console: Program, what: str, keys: list[bytes], before: bytes = b"") -> None:
    """On a busy machine the time includes waiting for a core, so the work is given too."""
    times, work_s = [], 0.0
    for key in keys:
        if before:
            console.repaint_ms(before)
        started_s = console.cpu_s()[0]
        times.append(console.repaint_ms(key))
        work_s += console.cpu_s()[0] - started_s
    report(what, spread(times), f"within 16 ms; {work_s * 1000 / len(keys):.1f} ms of CPU each")


def time_keys(console: Program, views: dict[str, bytes]) -> None:
    for view, digit in views.items():
        time_presses(console, f"{view}: open", [digit] * 5, before=b"4")
        for name, keys in ({"move": [b"\t"], "metric": [b"m"]} if digit == b"2" else KEYS).items():
            time_presses(console, f"{view}: {name}", (keys * 20)[:20])
        time_presses(console, f"{view}: filter", [bytes([key]) for key in b"/n01 ok\x15\r" * 2])
    # Not timed: where the nodes already show, it paints nothing.
    os.write(console.fd, b"1")
    console.drain(0.5)


def time_idling(console: Program, seconds: float) -> None:
    drawing, whole = console.idle_percent(seconds)
    report("idle: the thread that draws", f"{drawing:.2f}% of a core", "under 1%")
    report("idle: with the polling of BMCs", f"{whole:.2f}% of a core")


def offline(idle_s: float) -> None:
    with enrolled("--servers", 1) as (command, _), socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        multiply(str(command[-1]), 10_000, f"https://127.0.0.1:{refusing.getsockname()[1]}")
        time_first_frame(command)
        with closing(Program(command)) as console, closing(Program(["top", "-d", 1])) as top:
            console.drain(45)
            time_keys(console, {"nodes": b"1", "racks": b"2"})
            time_idling(console, idle_s)
            report("  top -d 1", f"{top.idle_percent(idle_s / 3)[0]:.2f}% of a core")
            report("peak memory", f"{console.peak_mb():.0f} MB", "under 150 MB")


def live(idle_s: float) -> None:
    hardware = "--recs", 70, "--carriers", 9, "--carrier-mix", "low-power"
    with enrolled(*hardware) as (command, _):
        time_first_frame(command)
        with closing(Program(command)) as console:
            console.drain(30)
            time_keys(console, {"nodes": b"1", "racks": b"2", "sensors": b"3"})
            time_idling(console, idle_s)
            report("peak memory, with connections", f"{console.peak_mb():.0f} MB")


def hung(idle_s: float) -> None:
    with enrolled("--servers", 1100) as (command, manifest):

        def control(name: str, change: object = None) -> Any:
            request = urllib.request.Request(
                f"{manifest['control']}/bmcs/{name}",
                json.dumps(change).encode() if change else None,
                method="PATCH" if change else "GET",
            )
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as got:
                return json.loads(got.read() or "null")

        names = [bmc["name"] for bmc in manifest["bmcs"]]
        for name in names[:1000]:
            control(name, {"faults": {"hang": True}})
        control("all", {"clear_log": True})
        began = time.monotonic()
        with closing(Program([*command, "--interval", "2s"])) as console:
            console.read_until(b"every ")
            time_keys(console, {"nodes": b"1"})
            console.drain(idle_s)
        logs = [control(name)["log"] for name in names[1000:]]
    rounds = [[e["time"] for e in log if e["path"].endswith("/Systems/1")] for log in logs]
    gaps = [b - a for times in rounds for a, b in zip(times[1:], times[2:], strict=False)]
    first = max(log[0]["time"] for log in logs) - began
    report("all 100 good BMCs first asked within", f"{first:.2f} s")
    report("their rounds, due every 2000 ms", spread([gap * 1000 for gap in gaps]), "no delay")


def main() -> None:
    scenes = {"offline": offline, "live": live, "hung": hung}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scenes", nargs="*", default=list(scenes))
    parser.add_argument("--idle-seconds", type=float, default=30)
    arguments = parser.parse_args()

    print(f"{COLUMNS}x{ROWS}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for scene in arguments.scenes:
        print(scene)
        scenes[scene](arguments.idle_seconds)


if __name__ == "__main__":
    main()
