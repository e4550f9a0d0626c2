"""Signals, full disks, changing files and lack of memory: nothing good is lost."""

import http.client
import json
import os
import resource
import shutil
import signal
import subprocess

import pytest

from core.samples import SAMPLES, sample
from export.exported import function_log
from harness import PROFVIEW, ROOT, corpus, refusal, report, run, serving
from server.client import fetch, send_raw

SHOP = corpus("spacetime/shop-leak.spacetime")


@pytest.fixture
def older(tmp_path):
    """A good .p, which must be intact and alone after the test."""
    path = tmp_path / "out" / "older.p"
    path.parent.mkdir()
    run("process", corpus("memtrace/leak.ctf"), "-o", path)
    content = path.read_bytes()
    yield path
    assert path.read_bytes() == content
    assert os.listdir(path.parent) == [path.name]


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    """The environment in which faults.c stands between profview and the C library."""
    library = tmp_path_factory.mktemp("shim") / "faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64",
                    "-o", library, ROOT / "tests/core/faults.c", "-ldl"], check=True)
    return {"LD_PRELOAD": str(library)}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_reading(older, number):
    command = [PROFVIEW, "process", "-", "-o", older]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(SHOP.read_bytes()[:300_000])  # more than a pipe holds: it is reading
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait() == -number


@pytest.mark.unsanitized
def test_sigkill_while_writing(older, shim):
    run("process", SHOP, "-o", older, status=-signal.SIGKILL, env={**shim, "KILL_AT_SYNC": "1"})


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


@pytest.mark.parametrize("command", [["process"], ["export", "--format", "html"]])
def test_a_full_disk(older, command):
    assert f"cannot write {older}" in refusal(*command, SHOP, "-o", older, preexec_fn=small_disk)
    assert "No space left" in refusal(*command, SHOP, "-o", "/dev/full")


def test_a_full_disk_under_the_automatic_cache(tmp_path):
    top = report("top", SHOP, preexec_fn=small_disk, env={"XDG_CACHE_HOME": str(tmp_path)})
    assert top == report("top", SHOP) and os.listdir(tmp_path / "profview") == []


def test_a_full_disk_on_standard_output():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([PROFVIEW, "top", SHOP], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"cannot write standard output" in done.stderr


def test_a_bad_profile_replaces_nothing(older):
    assert "not a profile" in refusal("process", ROOT / "COPYING", "-o", older)


@pytest.mark.parametrize("command", [["print", "--mode=calls"], ["export", "-ffolded", "-o-"]])
def test_a_closed_pipe_ends_it_quietly(command):
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([PROFVIEW, *command, SHOP], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("command", [["process"], ["export", "--format", "csv"]])
def test_an_output_that_is_an_input_is_refused(tmp_path, command):
    profile = shutil.copy(SHOP, tmp_path / "profile")
    listing = shutil.copy(corpus("spacetime/shop-leak.symbols"), tmp_path / "symbols")
    (tmp_path / "soft").symlink_to(profile)
    os.link(profile, tmp_path / "hard")
    for output in (profile, listing, tmp_path / "soft", tmp_path / "hard"):
        assert "also an input" in refusal(*command, profile, "-e", listing, "-o", output)
    assert profile.read_bytes() == SHOP.read_bytes()


@pytest.mark.unsanitized
@pytest.mark.parametrize("change, cause", [("shrink", "shrank"), ("rewrite", "changed")])
def test_a_profile_that_changes_while_it_is_read(tmp_path, older, shim, change, cause):
    profile = tmp_path / "profile"
    profile.write_bytes(SHOP.read_bytes())
    os.utime(profile, (1, 1))
    env = {**shim, "CHANGE": change, "CHANGE_FILE": str(profile)}
    assert f"{cause} while it was being read" in refusal("process", profile, "-o", older, env=env)


@pytest.mark.unsanitized
def test_a_trace_that_grows_while_it_is_read_is_not_kept(tmp_path, shim):
    trace = tmp_path / "trace"
    trace.write_bytes(corpus("memtrace/leak.ctf").read_bytes())
    env = {**shim, "CHANGE": "grow", "CHANGE_FILE": str(trace), "XDG_CACHE_HOME": str(tmp_path)}
    assert report("top", trace, env=env) == report("top", corpus("memtrace/leak.ctf"))
    assert not (tmp_path / "profview").exists()


def starved(shim, *arguments, steps=60):
    """Runs a command again and again, with a later allocation failing each time."""
    env = {**os.environ, **shim, "PROFVIEW_THREADS": "1"}

    def attempt(**faults):
        return subprocess.run([PROFVIEW, *map(str, arguments)], capture_output=True,
                              env={**env, **faults})

    whole = attempt(COUNT_ALLOCATIONS="1")
    count = int(whole.stderr.split()[-1])
    failures = 0
    for number in sorted({round(count ** (step / steps)) for step in range(steps)} |
                         {1 + count * step // steps for step in range(steps)}):
        done = attempt(FAIL_ALLOCATION=str(number))
        if done.returncode == 0:
            assert done.stdout == whole.stdout, number
        else:
            assert done.returncode == 1, (number, done.stderr)
            assert done.stderr.count(b" memory while ") == 1, (number, done.stderr)
            failures += 1
    assert failures > steps / 4


@pytest.mark.unsanitized
@pytest.mark.parametrize("format", SAMPLES)
def test_memory_running_out_while_processing(shim, format):
    starved(shim, "process", sample(format), "-o", "-")


@pytest.mark.unsanitized
@pytest.mark.parametrize("command", [
    "top --user-code --spark 5 --json", "top --inverted --by function", "leaks --json", "info",
    "histogram", "export -f pprof -o -", "export -f perfetto -o -", "export -f folded -o -",
])
def test_memory_running_out_while_answering(shim, tmp_path, command):
    run("process", corpus("memtrace/leak.ctf"), "-o", tmp_path / "leak.p")
    starved(shim, *command.split(), tmp_path / "leak.p")


@pytest.mark.unsanitized
def test_a_lack_of_memory_names_the_work_and_the_limit():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (500_000 * 1024, 500_000 * 1024))

    assert refusal("sql", SHOP, "SELECT length(randomblob(900000000))", preexec_fn=limit,
                   env={"PROFVIEW_THREADS": "1"}) == (
        "profview: SQL: out of memory while running the SQL query; raise `ulimit -v` from 500000, "
        "or sort, group or join fewer rows\n")


@pytest.mark.unsanitized
def test_a_lack_of_memory_while_reading(shim):
    message = refusal("top", SHOP, "--no-cache", env={**shim, "FAIL_ABOVE": "50000"})
    assert "out of memory while reading the profile; " in message and "shorter run" in message


@pytest.mark.unsanitized
def test_a_download_that_fails_does_not_look_complete(shim, tmp_path):
    """The folded stacks are 3 MB of short lines, and then a line of 12 MB."""
    name = "x" * 60_000
    outer = [(name, depth, 30 - depth) for depth in range(10)]
    function_log(tmp_path / "log", ("leaf", 10, 20), *[(name, 10, 20)] * 190, *reversed(outer))
    run("process", tmp_path / "log")
    env = {**os.environ, **shim, "FAIL_ABOVE": "8000000"}
    with open(tmp_path / "errors", "w") as errors, \
            serving(tmp_path / "log.p", env=env, stderr=errors) as server:
        early = fetch(server, "/api/export?format=folded&focus=leaf")
        assert early.status == 500
        assert early.json()["error"].startswith("out of memory while writing the export; ")

        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            fetch(server, "/api/export?format=folded")
        request = b"GET /api/export?format=folded HTTP/1.0\r\nHost: localhost\r\n\r\n"
        with send_raw(server, request) as connection, pytest.raises(ConnectionResetError):
            while connection.recv(1 << 20):
                pass
    assert (tmp_path / "errors").read_text().count("broken off: out of memory while writing") == 2


@pytest.mark.parametrize("name", [
    "a b", "it's \"so\"", "caf\u00e9 \u65e5", "file:x?mode=memory#y%20", ":memory:", "$(x);`y`"
])
def test_odd_paths(tmp_path, name):
    expected = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())
    shutil.copy(SHOP, tmp_path / name)
    run("process", name, cwd=tmp_path)
    assert sorted(os.listdir(tmp_path)) == [name, f"{name}.p"]
    for path in (name, f"{name}.p", tmp_path / f"{name}.p"):
        assert report("top", path, "--at", "end", cwd=tmp_path)["total"] == \
            8 * expected["snapshots"][-1]["live_words"]
