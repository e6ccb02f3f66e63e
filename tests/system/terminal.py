"""Runs a program in a tmux of its own, presses keys, and waits for what the screen should show."""

import difflib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

SCREENS = Path(__file__).with_name("screens")
PATIENCE_S = 60

# A shell with job control, as an operator has. It notes the terminal's modes around the program,
# outlives a hang-up, and brings a stopped program back when Enter is pressed.
SHELL = """
set -m
trap : HUP
stty -g > modes-before
sh -c 'echo $$ > pid; exec "$@"' sh "$@" {stderr}
status=$?
resume() {{ echo "it has stopped"; read -r _; fg > /dev/null; status=$?; }}
[ $status = 148 ] && resume
stty -g > modes-after
echo $status > status.new && mv status.new status
exec cat
"""


class Terminal:
    """Leaving a `with` block ends the program and asserts a clean exit with nothing on standard
    error, so that a sanitizer's report fails the test."""

    def __init__(
        self,
        command: Sequence[object],
        size: tuple[int, int] = (80, 24),
        env: Mapping[str, str] | None = None,
        stderr_on_screen: bool = False,
    ):
        self.folder = Path(tempfile.mkdtemp(prefix="tmux-"))
        self._was_awaited = False
        settings = {
            "TERM": "tmux-256color",
            "LC_ALL": "C.UTF-8",
            "NO_COLOR": "",
            "XDG_CONFIG_HOME": str(self.folder),
            **(env or {}),
        }
        (self.folder / "stderr").touch()
        script = SHELL.format(stderr="" if stderr_on_screen else "2> stderr")
        line = ["bash", "-c", script, "bash", "env", *(f"{k}={v}" for k, v in settings.items())]
        (self.folder / "start").write_text("exec " + shlex.join([*line, *map(str, command)]))
        (self.folder / "tmux.conf").write_text("set -g status off\nset -s escape-time 0\n")
        self.tmux("new", "-d", "-x", size[0], "-y", size[1], "-c", self.folder, "sh", "start")

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if not failure and not self._was_awaited:
                assert self.is_running(), self.stderr()
                self.signal(signal.SIGTERM)
                assert (self.exit_status(), self.stderr()) == (0, "")
        finally:
            if (self.folder / "pid").exists() and self.is_running():
                self.signal(signal.SIGKILL)
            self.hang_up()
            shutil.rmtree(self.folder, ignore_errors=True)

    def tmux(self, *arguments: object, check: bool = True) -> str:
        server = ["-u", "-S", self.folder / "socket", "-f", self.folder / "tmux.conf"]
        done = subprocess.run(
            ["tmux", *map(str, [*server, *arguments])],
            capture_output=True,
            encoding="utf-8",
            check=check,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
        return done.stdout

    def press(self, *keys: str) -> None:
        """Keys by tmux's names: "j", "Enter", "C-z"."""
        self.tmux("send-keys", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode("ascii")))

    def command(self, line: str) -> None:
        self.type(f":{line}\r")

    def mouse(self, button: int, x: int, y: int) -> None:
        """Presses and releases at a cell, counted from 0. The wheel is 64 (up) and 65 (down)."""
        protocol = self.tmux("display", "-p", "#{mouse_any_flag}#{mouse_sgr_flag}").strip()
        assert protocol[0] == "1", "the program does not listen to the mouse"
        if protocol[1] == "1":
            reports = [f"\x1b[<{button};{x + 1};{y + 1}{end}" for end in "Mm"]
        else:
            reports = [f"\x1b[M{32 + code:c}{33 + x:c}{33 + y:c}" for code in (button, 3)]
        self.type(reports[0] if button >= 64 else "".join(reports))

    def click_on(self, text: str) -> None:
        lines = self.wait_for(text).splitlines()
        y = next(y for y, line in enumerate(lines) if text in line)
        self.mouse(0, lines[y].index(text), y)

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def screen(self, styled: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if styled else []))

    def wait_until(self, condition: Callable[[str], object], what: str) -> str:
        """Returns the first screen of which the condition holds."""
        deadline = time.monotonic() + PATIENCE_S
        while not condition(screen := self.screen()):
            has_died = (self.folder / "status").exists() and not condition(self.screen())
            if has_died or time.monotonic() > deadline:
                raise AssertionError(f"waited in vain for {what}:\n{screen}\n{self.stderr()}")
            time.sleep(0.02)
        return screen

    def wait_for(self, *texts: str) -> str:
        return self.wait_until(lambda screen: all(text in screen for text in texts), repr(texts))

    def wait_for_pattern(self, pattern: str) -> str:
        return self.wait_until(lambda screen: re.search(pattern, screen), pattern)

    def wait_for_absence(self, text: str) -> str:
        return self.wait_until(lambda screen: text not in screen, f"{text!r} to go")

    def expect_screen(self, name: str) -> None:
        """Waits for the screen in screens/NAME.txt; RACKHELM_UPDATE_SCREENS=1 writes it instead."""

        def masked(screen: str) -> str:
            return re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda port: "#" * len(port[0]), screen)

        path = SCREENS / f"{name}.txt"
        if os.environ.get("RACKHELM_UPDATE_SCREENS"):
            time.sleep(2)
            path.write_text(masked(self.screen()), encoding="utf-8")
        expected = path.read_text(encoding="utf-8")
        try:
            self.wait_until(lambda screen: masked(screen) == expected, str(path))
        except AssertionError as failure:
            lines = expected.splitlines(), masked(self.screen()).splitlines()
            difference = "\n".join(difflib.unified_diff(*lines, name, "screen", lineterm=""))
            raise AssertionError(f"{difference}\n{self.stderr()}") from failure

    def pid(self) -> int:
        return int((self.folder / "pid").read_text())

    def is_running(self) -> bool:
        if (self.folder / "status").exists():
            return False
        try:
            return Path(f"/proc/{self.pid()}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except (FileNotFoundError, ProcessLookupError):
            return False

    def signal(self, number: int) -> None:
        os.kill(self.pid(), number)

    def hang_up(self) -> None:
        self.tmux("kill-server", check=False)

    def exit_status(self) -> int:
        self._was_awaited = True
        deadline = time.monotonic() + PATIENCE_S
        while not (self.folder / "status").exists():
            assert time.monotonic() < deadline, "the program did not end"
            time.sleep(0.02)
        return int((self.folder / "status").read_text())

    def stderr(self) -> str:
        return (self.folder / "stderr").read_text(errors="replace")

    def has_screen_modes_restored(self) -> bool:
        flags = "#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}"
        return self.tmux("display", "-p", flags).strip() == "0001"

    def assert_restored(self) -> None:
        """After the program's end, the terminal is as it was before."""
        self.wait_until(lambda _: self.has_screen_modes_restored(), "the screen to be given back")
        modes = [(self.folder / f"modes-{when}").read_text() for when in ("before", "after")]
        assert modes[0] == modes[1]
