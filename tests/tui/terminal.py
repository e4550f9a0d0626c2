"""Drives the program in a real terminal: tmux, at a fixed size, on a socket of its own."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PROFVIEW

PATIENCE = 120  # seconds; only a failing test waits that long


def amount(size):
    """Bytes to three figures, as the screen should show them."""
    if abs(size) < 1000:
        return f"{size} B"
    for unit in ["kB", "MB", "GB", "TB"]:
        size /= 1000
        if abs(size) < 999.5:
            return f"{size:#.3g}".rstrip(".") + " " + unit


def eventually(condition, explain=lambda: "it never came true"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.01)
    return result


class Terminal:
    def __init__(self, command, size, directory, env):
        self.folder = tempfile.TemporaryDirectory(prefix="tmux-")  # a socket's path must be short
        self.socket = Path(self.folder.name) / "socket"
        settings = Path(self.folder.name) / "settings"
        settings.write_text("set -g status off\nset -g escape-time 0\n")
        variables = {"TERM": "tmux-256color", "NO_COLOR": "", "ESCDELAY": "10", **env}
        self.tmux("-f", settings, "new-session", "-d", "-x", size[0], "-y", size[1],
                  "-c", directory, "env", *(f"{k}={v}" for k, v in variables.items()), *command)

    def tmux(self, *arguments):
        env = {name: value for name, value in os.environ.items() if name != "TMUX"}
        return subprocess.run(["tmux", "-u", "-S", self.socket, *map(str, arguments)], env=env,
                              check=True, stdout=subprocess.PIPE, text=True).stdout

    def close(self):
        self.tmux("kill-server")
        self.folder.cleanup()

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def show(self, variables):
        return self.tmux("display-message", "-p", variables).strip()

    def press(self, *keys):
        """Keys as tmux names them. Escape, then "O" or "[", would read as another key."""
        self.tmux("send-keys", "--", *keys)
        return self

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        return self

    def click(self, x, y, button=0):
        """In the encoding that the program has asked for. Button 64 is the wheel, upward."""
        if self.show("#{mouse_sgr_flag}") == "1":
            press, release = (f"\x1b[<{button};{x + 1};{y + 1}{end}" for end in "Mm")
        else:
            press, release = (f"\x1b[M{32 + code:c}{33 + x:c}{33 + y:c}" for code in (button, 3))
        self.tmux("send-keys", "-H", *(f"{ord(c):x}" for c in press + release * (button == 0)))
        return self

    def click_on(self, text):
        lines = self.wait(text).splitlines()
        y = next(y for y, line in enumerate(lines) if text in line)
        return self.click(lines[y].index(text), y)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)
        return self

    def wait(self, *wanted, without=None):
        """The screen, once it has each text or compiled pattern, and lacks `without`."""
        def has(screen, item):
            return item in screen if isinstance(item, str) else item.search(screen)

        def ready():
            screen = self.screen()
            gone = without is None or not has(screen, without)
            if not gone or not all(has(screen, item) for item in wanted):
                return None
            # A screen arrives in pieces, and the caller may go on to read any part of it.
            return self.screen() == screen and screen

        return eventually(ready, lambda: f"wanted {wanted} without {without}:\n{self.screen()}")


def line(*parts):
    """A pattern for one line that has these texts in this order."""
    return re.compile(".*".join(map(re.escape, parts)))


def selected(*parts):
    return re.compile("^[▸>].*" + line(*parts).pattern, re.MULTILINE)


def watched(arguments, before=""):
    """A command that runs `view`, then says how it ended and whether the modes are restored."""
    view = shlex.join([str(PROFVIEW), "view", *map(str, arguments)])
    return ["sh", "-c", f"""
        trap : INT QUIT; ulimit -c 0; modes=$(stty -g)
        {before} sh -c 'echo $$ >"$PID_FILE"; exec "$@"' sh {view}
        status=$?; [ "$(stty -g)" = "$modes" ] && echo "restored, status $status."; exec cat"""]
