"""The program must not notice the recorder, whatever becomes of either."""

import contextlib
import os
import re
import resource
import shutil
import signal
import subprocess

import pytest

from harness import BUILD, PROFVIEW, Server, refusal, report
from record.programs import by, command_line, finals, native, others, record
from tui.terminal import eventually


def program():
    return native("process", "process.c", "-g")


@contextlib.contextmanager
def running(folder, *command, options=(), **settings):
    """A recording in its own session. The program's first line is its process id."""
    with subprocess.Popen(command_line(folder, *command, options=options), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True, **settings) as process:
        try:
            process.program = int(process.stdout.readline())
            yield process
        finally:
            process.kill()


def lose(process, megabytes):
    process.stdin.write(f"{megabytes}\n")
    process.stdin.flush()
    assert process.stdout.readline() == "done\n"


def lost(path):
    if not path.exists() or path.stat().st_size == 0:
        return 0
    return by("function", path, "native-bytes").get("serve", 0) // 1_000_000


def with_odd_signals():
    for number in signal.SIGHUP, signal.SIGCHLD, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])


@pytest.mark.parametrize("prepare", [None, with_odd_signals])
@pytest.mark.parametrize("rate", ["1e-4", "0.1"])
def test_its_surroundings_are_its_own(prepare, rate, tmp_path):
    with open(os.devnull) as extra:
        settings = {"input": "in\n", "preexec_fn": prepare, "pass_fds": [extra.fileno()]}
        plain = subprocess.run([program(), "look"], capture_output=True, text=True, **settings)
        done = record(tmp_path, program(), "look", options=["--sample-rate", rate], status=42,
                      **settings)
    assert done.stdout == plain.stdout
    assert done.stderr.startswith(plain.stderr)
    assert finals(done.path)["native-bytes"] >= 10_000_000  # which realloc could not move


def test_each_signal_comes_once(tmp_path):
    with running(tmp_path, program(), "count") as process:
        os.kill(process.pid, signal.SIGRTMIN)
        eventually(lambda: (tmp_path / "run.profview").exists())
        os.killpg(process.pid, signal.SIGRTMIN)
        os.kill(process.pid, signal.SIGRTMIN + 1)
        assert process.wait() == 2


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_program_and_leaves_a_whole_recording(send, number, tmp_path):
    with running(tmp_path, program(), "serve") as process:
        lose(process, 10)
        send(process.pid, number)
        assert process.wait() == -number
    assert lost(tmp_path / "run.profview") == 10
    assert report("info", tmp_path / "run.profview")["complete"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_program_outlives_the_recorder(number, tmp_path):
    path = tmp_path / "run.profview"
    with running(tmp_path, program(), "serve", options=["--sample-rate", "0.01"]) as process:
        lose(process, 10)
        eventually(lambda: lost(path) == 10)
        process.send_signal(number)
        for _ in range(3):
            lose(process, 10)
        process.send_signal(signal.SIGCONT)
        assert process.communicate()[0] == ""
        assert process.returncode == (5 if number == signal.SIGSTOP else -number)
    assert lost(path) == 10
    assert not report("info", path)["complete"]


def test_a_full_disk_ends_only_the_recording(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    done = record(tmp_path, program(), "serve", options=["--sample-rate", "0.001"],
                  input="1\n" * 5, status=5, preexec_fn=limit_files)
    assert done.stdout.count("done") == 5
    assert "run.profview: cannot write: File too large; the recording ends there" in done.stderr
    info = report("info", done.path)
    assert not info["complete"] and info["metrics"][1]["final"] > 100_000_000


def test_a_pipe_ends_when_the_program_closes_it(tmp_path):
    with running(tmp_path, "sh", "-c", "echo $$; exec >&-; read line") as process:
        assert process.stdout.read() == ""
        assert process.poll() is None


def test_children_and_execs_get_files_which_are_listed(tmp_path):
    script = f"echo 10 | {program()} serve; sleep 0.3; exec {program()} serve"
    done = record(tmp_path, "sh", "-c", script, input="20\n", status=5)
    sizes = {lost(path): path for path in others(tmp_path) if ".process." in path.name}
    assert sizes.keys() == {10, 20}
    for path in [done.path, *others(tmp_path)]:
        assert f"  {path} (" in done.stderr
    assert done.stderr.endswith(f"profview leaks {sizes[20]}\n")
    assert "went on to execute another program" in report("info", done.path)["warnings"][0]


def test_a_launcher_leaves_the_named_file_to_the_program(tmp_path):
    done = record(tmp_path, "env", "A=1", program(), "serve", input="10\n", status=5)
    launcher_was_slow = report("info", done.path)["duration"] > 0.2 and others(tmp_path)
    assert lost(done.path) == 10 or launcher_was_slow


@pytest.mark.slow
def test_a_daemon_is_recorded_after_record_has_returned(tmp_path):
    requests, answers = tmp_path / "requests", tmp_path / "answers"
    os.mkfifo(requests)
    done = record(tmp_path, program(), "daemon", requests, answers)
    assert "still running" in done.stderr
    requests.write_text("30\n")
    [path] = others(tmp_path)
    eventually(lambda: report("info", path)["complete"])
    assert lost(path) == 30


def test_the_page_is_live_and_follows_an_exec(tmp_path):
    script = f"echo $$; read line; exec {program()} serve"
    with running(tmp_path, "sh", "-c", script, options=["--serve", "--port", 0]) as process:
        server = Server(process, process.stderr.readline().split()[2])
        assert server.api("info")["name"] == "run.profview"
        process.stdin.write("go\n")
        process.stdin.flush()
        process.stdout.readline()
        lose(process, 10)

        def shows_program():
            with contextlib.suppress(OSError):  # a connection that the change of server closed
                return ".process." in server.api("info")["name"]

        eventually(shows_program)
        lose(process, 10)
        eventually(lambda: server.api("status")["file"] == "grown")
        process.stdin.close()
        while "stays until Ctrl-C" not in process.stderr.readline():
            assert process.poll() is None
        assert server.api("info")["footprint"]
        process.send_signal(signal.SIGINT)
        assert process.wait() == 5


def test_the_default_file_is_named_after_the_program_and_its_id(tmp_path):
    done = subprocess.run([PROFVIEW, "record", program(), "serve"], input=b"", cwd=tmp_path,
                          capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == [f"process.{int(done.stdout)}.profview"]


def test_the_library_is_found_from_a_prefix_with_a_space(tmp_path):
    prefix = tmp_path / "my prefix"
    for source, folder in (PROFVIEW, "bin"), (BUILD / "libprofview-agent.so", "lib/profview"):
        (prefix / folder).mkdir(parents=True)
        shutil.copy(source, prefix / folder)
    command = [prefix / "bin/profview", *command_line(tmp_path, program(), "serve")[1:]]
    assert subprocess.run(command, input=b"10\n", capture_output=True).returncode == 5
    assert lost(tmp_path / "run.profview") == 10


@pytest.mark.parametrize("words, status, cause", [
    (["--", "no-such-program"], 127, "no-such-program: cannot run it: No such file"),
    (["--", "/dev/null"], 126, "cannot run it: Permission denied"),
    (["-o", "no/folder", "--", "true"], 1, "no/folder: cannot write: No such file"),
    (["-o", ".", "--", "true"], 1, "this is a folder"),
    (["-o", "-", "--", "true"], 2, "standard output is the program's"),
    (["--sample-rate", "2", "--", "true"], 2, "--sample-rate takes a number from"),
    (["--rate", "1e-4", "--", "true"], 2, "a program takes --sample-rate"),
    (["--pico", "/dev/null", "--no-ocaml"], 2, "--no-ocaml is for a program"),
    ([], 2, re.escape("`profview record -- ./app`")),
])
def test_refusals_leave_no_file(words, status, cause, tmp_path):
    assert re.search(cause, refusal("record", *words, status=status, cwd=tmp_path))
    assert list(tmp_path.iterdir()) == []
