"""A process that profview reads carries on as if nothing had happened."""

import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import PROFVIEW, refusal
from holders.programs import SOURCES, program, sizes, started, tell, waiting
from tui.terminal import eventually

PR_SET_DUMPABLE, PR_CAPBSET_DROP, CAP_SYS_PTRACE = 4, 24, 19


def status(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{field}:"))


def test_blocked_system_calls_go_on():
    with waiting(program("sleepers")) as process:
        for _ in range(5):
            assert sizes("--pid", process.pid)["Sleepers.data"] == process.truth["Sleepers.data"]
        assert process.communicate("\n")[0] == "disturbed: "


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_profview_is_killed_in_the_pause(number):
    with started(program("server")) as process:
        process.stdout.readline()
        size = tell(process, "login", 100_000)
        tell(process, "spin")
        with subprocess.Popen([PROFVIEW, "holders", "--pid", str(process.pid)]) as reader:
            while status(process.pid, "State") != "t":
                assert reader.poll() is None
            reader.send_signal(number)
        eventually(lambda: status(process.pid, "State") == "R")
        assert status(process.pid, "TracerPid") == "0"
        assert sizes("--pid", process.pid)["Server.sessions"] == size


def test_a_stopped_process_stays_stopped():
    with started(program("server")) as process:
        process.stdout.readline()
        size = tell(process, "login", 100)
        process.send_signal(signal.SIGSTOP)
        eventually(lambda: status(process.pid, "State") == "T")
        assert sizes("--pid", process.pid)["Server.sessions"] == size
        time.sleep(0.1)
        assert status(process.pid, "State") == "T"
        process.send_signal(signal.SIGCONT)
        assert tell(process, "render") == size


def test_a_program_whose_file_has_been_replaced(tmp_path):
    executable = tmp_path / "server"
    subprocess.run(["cp", *program("server"), executable], check=True)
    with started([executable]) as process:
        process.stdout.readline()
        size = tell(process, "login", 100)
        executable.unlink()
        subprocess.run(["cp", *program("structures"), executable], check=True)
        assert sizes("--pid", process.pid)["Server.sessions"] == size


def without_the_capability():
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE, 0, 0, 0)


def test_without_permission_it_says_what_to_change():
    script = f"import ctypes; ctypes.CDLL(None).prctl({PR_SET_DUMPABLE}, 0); print(); input()"
    with started(["python3", "-uc", script]) as process:
        process.stdout.readline()
        message = refusal("holders", "--pid", process.pid, preexec_fn=without_the_capability)
    assert f"process {process.pid}" in message
    assert "sudo" in message or "SYS_PTRACE" in message


def test_other_runtimes_are_refused_by_name(tmp_path):
    (tmp_path / "truth.ml").write_text((SOURCES / "truth.ml").read_text() + "let () = wait ()")
    subprocess.run(["ocamlc", "truth.ml", "-o", "byte"], cwd=tmp_path, check=True)
    with waiting([tmp_path / "byte"]) as process:
        assert "bytecode" in refusal("holders", "--pid", process.pid)
    with started(["cat"]) as process:
        assert "has no OCaml runtime" in refusal("holders", "--pid", process.pid)
        assert "has no OCaml runtime" in refusal("record", "--pid", process.pid, cwd=tmp_path)
    assert list(tmp_path.glob("*.profview")) == []


def test_a_process_that_has_ended():
    with started(["true"]) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # which keeps its number taken
        assert "has ended" in refusal("holders", "--pid", process.pid)


@pytest.mark.parametrize("arguments, cause", [
    (["holders"], "needs a recording, a core file, or --pid"),
    (["holders", "--pid", "web"], "web"),
    (["holders", "--pid", "0"], "--pid"),
    (["record", "--every", "soon", "--", "true"], "soon"),
    (["record", "--every", "1s", "--no-holders", "--", "true"], "--no-holders"),
])
def test_mistakes_in_the_command(arguments, cause, tmp_path):
    assert cause in refusal(*arguments, status=2, cwd=tmp_path)
