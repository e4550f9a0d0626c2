"""`record`, against a simulated probe."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from harness import PROFVIEW, Server, corpus, refusal
from pico.simulated_probe import SimulatedProbe

STREAM = corpus("pico/two-core.bin").read_bytes()
FIRST = STREAM[:24]  # one record


@contextlib.contextmanager
def recording(probe, output, *options, stderr=subprocess.PIPE):
    command = [PROFVIEW, "record", "--pico", probe.path, "-o", output, *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(process, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_capture(process, path, content):
    wait_until(process, lambda: path.exists() and path.read_bytes() == content)


def finish(process, number=None, status=0):
    if number:
        process.send_signal(number)
    _, errors = process.communicate(timeout=120)
    assert process.returncode == status, errors
    return errors


@pytest.mark.parametrize("options, commands", [
    ([], "a1 a00a0000 a1"),
    (["--rate", 50, "--core0-only"], "a1 a0140001 a1"),
    (["--rate", 3, "--reset"], "a1 72 a04d0100 a1"),
    (["--rate", 1000, "--pico-reset", "--core0-only"], "a1 72 a0010001 67 a1")])
def test_command_bytes(tmp_path, options, commands):
    with SimulatedProbe(FIRST) as probe, recording(probe, tmp_path / "out", *options) as process:
        wait_for_capture(process, tmp_path / "out", FIRST)
        finish(process, signal.SIGINT)
    assert probe.received == bytes.fromhex(commands)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_all_and_nothing_stale(tmp_path, number):
    output = tmp_path / "out"
    output.write_bytes(bytes(100000))
    with SimulatedProbe(STREAM[:-30], stale=STREAM[5:300], tail=STREAM[-30:]) as probe, \
            recording(probe, output, "--rate", 1) as process:
        wait_for_capture(process, output, STREAM[:-30])
        assert "Recorded 2,000 samples" in finish(process, number)
    assert output.read_bytes() == STREAM
    assert probe.received == bytes.fromhex("a1 a0e80300 a1")


def test_unplugging_keeps_all(tmp_path):
    with SimulatedProbe(STREAM[:-3]) as probe, recording(probe, tmp_path / "out") as process:
        wait_for_capture(process, tmp_path / "out", STREAM[:-3])
        probe.unplug()
        errors = finish(process)
    assert "unplugged" in errors and "Recorded 1,999 samples" in errors
    assert (tmp_path / "out").read_bytes() == STREAM[:-3]


def test_the_duration_ends_it(tmp_path):
    with SimulatedProbe(FIRST) as probe, \
            recording(probe, tmp_path / "out", "--rate", 1, "--duration", 0.3) as process:
        finish(process)
    assert (tmp_path / "out").read_bytes() == FIRST
    assert probe.received == bytes.fromhex("a1 a0e80300 a1")


def test_a_terminal_shows_a_running_count(tmp_path):
    screen, terminal = os.openpty()
    with SimulatedProbe(STREAM) as probe, \
            recording(probe, tmp_path / "out", stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"\r2,000 samples in " not in shown:
            shown += os.read(screen, 1000)
        finish(process, signal.SIGINT)
    os.close(screen)


def test_serve_opens_the_viewer_with_both_executables(tmp_path):
    with SimulatedProbe(STREAM) as probe, \
            recording(probe, tmp_path / "out", corpus("pico/demo.elf"), "--pico-bootloader",
                      corpus("pico/rom.elf"), "--serve", "--port", 0) as process:
        wait_for_capture(process, tmp_path / "out", STREAM)
        process.send_signal(signal.SIGINT)
        rows = Server(process, process.stdout.readline().split()[2]).api("top", by="symbol")["rows"]
        finish(process, signal.SIGINT)
    selves = {row["name"]: row["self"] for row in rows}
    assert (selves["fir_filter"], selves["rom_fill"]) == (578, 35)


def test_a_silent_probe_spares_an_older_capture(tmp_path):
    (tmp_path / "old").write_bytes(FIRST)
    for name in ("old", "new"):
        with SimulatedProbe(b"") as probe:
            assert "no samples came" in refusal("record", "--pico", probe.path, "--duration", 0.1,
                                                "-o", tmp_path / name)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("old", FIRST)]


def test_a_full_disk_stops_the_probe():
    with SimulatedProbe(FIRST) as probe:
        assert "No space left" in refusal("record", "--pico", probe.path, "-o", "/dev/full")
    assert probe.received == bytes.fromhex("a1 a00a0000 a1")


def test_mistakes_are_found_before_the_probe_is_touched(tmp_path):
    program = tmp_path / "program.elf"
    program.write_bytes(corpus("pico/demo.elf").read_bytes())
    with SimulatedProbe(STREAM) as probe:
        record = ["record", "--pico", probe.path]
        assert "No such file" in refusal(*record, tmp_path / "none.elf", cwd=tmp_path)
        assert "No such file" in refusal(*record, "-o", tmp_path / "no" / "out")
        assert "also an input" in refusal(*record, program, "-o", program)
        for option, value in ("--rate", 0), ("--rate", 1001), ("--rate", "nan"), ("--duration", 0):
            assert option in refusal(*record, option, value, status=2, cwd=tmp_path)
    assert probe.received == b""
    assert "--pico" in refusal("record", status=2)
    assert "not a serial port" in refusal("record", "--pico", program, cwd=tmp_path)
    assert program.read_bytes() == corpus("pico/demo.elf").read_bytes()


@pytest.mark.parametrize("option", ["--rate=10", "--reset", "--pico-reset", "--core0-only",
                                    "--pico-bootloader=rom.elf"])
def test_the_probes_options_are_refused_for_a_program(option, tmp_path):
    message = refusal("record", option, "--", "true", status=2, cwd=tmp_path)
    assert f"{option.split('=')[0]} needs the probe's port" in message


@pytest.mark.parametrize("option", ["--sample-rate=0.1", "--no-ocaml", "--pid=x", "--every=1s",
                                    "--no-holders"])
def test_a_programs_options_are_refused_for_the_probe(option, tmp_path):
    message = refusal("record", "--pico", "no-such-port", option, status=2, cwd=tmp_path)
    assert f"{option.split('=')[0]} is for a program" in message
