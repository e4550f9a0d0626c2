"""The command line itself: help, mistakes, and tables for people."""

import json
import os
import pty
import re
import subprocess
import threading

import pytest

from core.manual import COMMANDS
from harness import PROFVIEW, ROOT, corpus, refusal, run

SHOP = corpus("spacetime/shop-leak.spacetime")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_fits_a_terminal(command):
    text = run(command, "--help").stdout
    assert text == run("help", command).stdout
    assert f"profview {command}" in text.split("Examples:")[1]
    assert max(map(len, text.splitlines())) <= 80


def test_version():
    version = re.search(r"AC_INIT\(\[profview\], \[(.*?)\]", (ROOT / "configure.ac").read_text())[1]
    assert run("--version").stdout == f"profview {version}\n"


@pytest.mark.parametrize("words, cause", [
    (["sevre"], "did you mean 'serve'?"),
    (["leak"], "did you mean 'leaks'?"),
    (["xyzzy"], "`profview --help` lists them"),
    (["top", "--metirc=x"], "did you mean --metric?"),
    (["top", "-z"], "no option -z"),
    (["top", "x", "--by"], "--by needs a value"),
    (["top", "x", "--json=1"], "--json takes no value"),
    (["timings", "x", "--promoted"], "no option --promoted"),
    (["top"], "top needs PROFILE"),
    (["top", "x", "y"], "'y' is one argument too many"),
    (["top", SHOP, "--input-format", "perf"], "there are spacetime"),
    (["process", "-"], "needs -o"),
])
def test_bad_usage(words, cause):
    assert cause in refusal(*words, status=2)


def test_ordinary_trouble(tmp_path):
    (tmp_path / "empty").touch()
    for words, cause in [
        ([tmp_path / "empty"], "the file is empty"),
        ([tmp_path], "is a directory"),
        ([tmp_path / "absent"], "No such file"),
        ([ROOT / "COPYING"], "not a profile in a known format"),
        ([PROFVIEW], "an executable, not a profile"),
        ([SHOP, "-p"], "raw spacetime profile"),
    ]:
        assert re.match(f"profview: {re.escape(str(words[0]))}: .*{cause}", refusal("info", *words))


def test_tables_have_human_units():
    snapshots = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]
    peak = max(snapshots, key=lambda snapshot: snapshot["live_words"])
    size, time = f"{peak['live_words'] * 8 / 1e6:.1f} MB", f"{peak['time']:.2f} s"
    info = run("info", SHOP).stdout
    assert f"{size} live at {time}" in info and "load catalogue" in info and "CPU time" in info
    top = run("top", SHOP).stdout
    assert top.startswith(f"live-bytes at {time} (the peak): {size}\n")
    assert "C call from bytes.ml:42" in top


def test_text_from_a_profile_never_controls_the_terminal(tmp_path):
    assert r"</script>\x1b[31m\x0a\xff" in run("info", corpus("spacetime/zoo.spacetime")).stdout
    assert "\x1b" not in refusal("info", tmp_path / "\x1b[2J")
    log = b'{"name": "a\\u009b2J\\u202e", "start": 1, "stop": 2}\n'
    assert r"a\xc2\x9b2J\xe2\x80\xae" in run("top", "-", stdin=log).stdout
    assert "\x9b" not in run("top", "-", "--json", stdin=log).stdout


def test_progress_shows_on_a_terminal(tmp_path):
    terminal, inner = pty.openpty()
    shown = threading.Event()

    def feed(pipe):
        with pipe:
            while not shown.is_set():
                pipe.write(b"000208: nop\n" * 10000)

    with subprocess.Popen([PROFVIEW, "process", "-", "-o", tmp_path / "out.p"], stderr=inner,
                          stdin=subprocess.PIPE, env={**os.environ, "TERM": "xterm"}) as process:
        feeder = threading.Thread(target=feed, args=[process.stdin])
        feeder.start()
        first = os.read(terminal, 100)
        shown.set()
        feeder.join()
    os.close(terminal)
    os.close(inner)
    assert re.match(rb"\rReading [0-9.]+ [kMG]B", first) and process.returncode == 0
