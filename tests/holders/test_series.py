"""The snapshots that `record` takes, and what follows from them."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from harness import PROFVIEW, refusal, report, run, serving
from holders.programs import program, roots, sizes, started, tell
from record.coding import Decoded
from record.programs import assert_close, command_line, counters, ocaml_version
from tui.terminal import eventually

LOGIN_LINE, TABLE_LINE = "server.ml:6", 2


def samples_ocaml():
    return not (5, 0) <= ocaml_version() < (5, 3)


@contextlib.contextmanager
def recorded(folder, *options):
    """profview's process, through which the program is told what to do."""
    command = command_line(folder, *program("server"), options=options)
    with started(command, start_new_session=True) as process:
        process.program = int(process.stdout.readline())
        process.path = folder / "run.profview"
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def finish(process):
    process.communicate()
    assert process.returncode == 0
    return process.path


def latest(path):
    """The size of the table in the last snapshot, if there is one yet."""
    with contextlib.suppress(AssertionError):
        return sizes(path, "--at", "end").get("Server.sessions")


def request_snapshot(process, size):
    process.send_signal(signal.SIGURG)
    eventually(lambda: latest(process.path) == size)


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    """Ten steps, with a snapshot after each."""
    with recorded(tmp_path_factory.mktemp("growth"), "--every", "1h") as process:
        process.sizes = []
        for _ in range(10):
            process.sizes.append(tell(process, "login", 3000))
            request_snapshot(process, process.sizes[-1])
        finish(process)
    return process


def test_each_snapshot_has_its_moment(growth):
    with serving(growth.path) as server:
        series = server.api("series", metric="held-bytes", focus="Server.sessions")
    seen = [sum(values) for values in zip(*(layer["values"] for layer in series["layers"]))]
    assert sorted(set(seen) - {0}) == growth.sizes
    assert counters(growth.path)["heap-snapshots"][-1] == 11


def test_the_file_is_as_the_manual_says(growth):
    decoded = Decoded(growth.path.read_bytes())
    held = [size for holder, size in decoded.held.items()
            if decoded.roots[holder] == "Server.sessions"]
    assert sum(held) == growth.sizes[-1]


def test_sql_has_the_stacks_of_holders(growth):
    query = """SELECT sum(value) AS bytes
               FROM holder_stacks AS root JOIN sites USING (frame)
               JOIN finals ON stack BETWEEN root.id AND root.last AND metric = 'held-bytes'
               WHERE root.parent = 0 AND function = 'Server.sessions'"""
    assert report("sql", growth.path, query) == [{"bytes": growth.sizes[-1]}]


def test_the_verdict_names_the_holder(growth):
    leaks = report("leaks", growth.path)
    suspect = leaks["suspects"][0]
    assert leaks["verdict"] == "leak"
    assert suspect["name"] == (LOGIN_LINE if samples_ocaml() else "Server.sessions")
    holder = suspect["held_by"][0]
    assert (holder["name"], holder["line"]) == ("Server.sessions", TABLE_LINE)
    assert "Server.recent" not in str(leaks["suspects"])
    assert "through Hashtbl" in " ".join(run("leaks", growth.path).stdout.split())


if samples_ocaml():
    def test_a_holder_says_which_lines_allocated_it(growth):
        origin = roots(growth.path, "--at", "end")["Server.sessions"]["allocated_at"][0]
        assert origin["name"] == LOGIN_LINE
        assert_close(origin["bytes"], 30_000 * 1016)

    def test_garbage_is_no_suspect(tmp_path):
        verdicts = []
        for options in ["--no-holders"], ["--every", "50ms"]:
            with recorded(tmp_path, *options) as process:
                tell(process, "lazy")
                for _ in range(30):
                    tell(process, "render", 1500)
                    time.sleep(0.03)
                verdicts.append(report("leaks", finish(process)))
        assert [leaks["suspects"] for leaks in verdicts] == [[], []]
        lost = report("top", process.path, "--metric", "held-sampled-bytes", "--at", "end",
                      "--focus", "unreachable")["total"]
        assert lost > 20_000_000


def test_two_recordings_are_compared_by_holder(growth, tmp_path):
    with recorded(tmp_path) as process:
        size = tell(process, "login", 1000)
        fixed = finish(process)
    rows = report("compare", growth.path, fixed, "--metric", "held-bytes", "--at", "end")["rows"]
    assert (rows[0]["name"], rows[0]["change"]) == ("Server.sessions", size - growth.sizes[-1])


def test_a_budget_for_one_holder(growth, tmp_path):
    options = ["--metric", "held-bytes", "--focus", "Server.sessions", "--max-peak"]
    run("check", growth.path, *options, growth.sizes[-1])
    run("check", growth.path, *options, growth.sizes[-1] - 1, status=3)
    run("record", "--no-holders", "-o", tmp_path / "none.profview", "--", *program("server"))
    assert "heap snapshot" in refusal("check", tmp_path / "none.profview", *options, "1GB")


def test_a_range_has_the_change(growth):
    found = report("holders", growth.path, "--at", "end")
    change = roots(growth.path, "--from", found["time"] / 2, "--to", "end")["Server.sessions"]
    assert growth.sizes[-1] - change["retained_bytes"] in growth.sizes[:-1]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("activity", ["block", "spin"])
def test_a_snapshot_comes_before_the_signal(activity, number, send, tmp_path):
    with recorded(tmp_path, "--every", "1h") as process:
        size = tell(process, "login", 2000)
        tell(process, activity, 3000)
        send(process.pid, number)
        assert process.wait() == -number
    found = sizes(process.path, "--at", "end")
    assert found["Server.sessions"] == size
    assert found["stack of Server.on_stack"] == 3000 * (1016 + 24)


@pytest.mark.parametrize("activity", ["block", "spin"])
def test_and_before_a_handler_that_tidies_up(activity, tmp_path):
    with recorded(tmp_path, "--every", "1h") as process:
        tell(process, "handle")
        size = tell(process, "login", 2000)
        tell(process, activity)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stdout.readline(), process.wait()) == ("handled\n", 7)
    assert latest(process.path) == size


@pytest.mark.parametrize("depth", [0, 50_000])
def test_the_last_snapshot_is_taken_after_main_has_returned(depth, tmp_path):
    with recorded(tmp_path, "--every", "1h") as process:
        size = tell(process, "login", 100)
        tell(process, "recurse-at-exit", depth)
        assert latest(finish(process)) == size


def test_a_killed_process_leaves_its_latest_snapshot(tmp_path):
    with recorded(tmp_path) as process:
        size = tell(process, "login", 20_000)
        eventually(lambda: latest(process.path) == size)  # which nothing has asked for
        os.kill(process.program, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
    assert latest(process.path) == size


def test_they_can_be_turned_off(tmp_path):
    with recorded(tmp_path, "--no-holders") as process:
        tell(process, "login", 2000)
        path = finish(process)
    assert "heap snapshot" in refusal("holders", path)


@contextlib.contextmanager
def watched(process, path, *options):
    command = [PROFVIEW, "record", "--pid", str(process.pid), "-o", path, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            yield watcher
        finally:
            watcher.kill()


@pytest.mark.parametrize("command, verdict", [("login", "leak"), ("render", "clean")])
def test_a_series_from_outside(command, verdict, tmp_path):
    path = tmp_path / "run.profview"
    with started(program("server")) as process:
        process.stdout.readline()
        tell(process, "login", 2000)
        for _ in range(60):  # until the runtime has all the memory that it will take
            tell(process, "render", 10_000)
        with watched(process, path, "--every", "50ms") as watcher:
            eventually(lambda: latest(path))
            for _ in range(40):
                size = tell(process, command, 500)
                tell(process, "render", 10_000)
                time.sleep(0.04)
            eventually(lambda: latest(path) == size)
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait() == 0
        assert tell(process, "render") == size
    leaks = report("leaks", path)
    assert leaks["verdict"] == verdict, leaks["undecided"]
    assert [suspect["name"] for suspect in leaks["suspects"]] == \
        ["Server.sessions"] * (verdict == "leak")


@pytest.mark.parametrize("options", [["--duration", "200ms"], []])
def test_watching_ends_in_time_or_with_the_process(options, tmp_path):
    path = tmp_path / "run.profview"
    with started(program("server")) as process:
        process.stdout.readline()
        size = tell(process, "login", 100)
        with watched(process, path, "--every", "1h", *options) as watcher:
            eventually(lambda: latest(path) == size)
            if not options:
                process.stdin.close()
            assert watcher.wait() == 0
    assert report("info", path)["complete"]
    assert "snapshot" in report("leaks", path)["undecided"]
