"""Both viewers follow a real OCaml program while it writes. The expected values are the totals that
the program prints."""

import collections
import contextlib
import shutil
import subprocess

import pytest

from harness import ROOT, serving
from tui.conftest import terminal, view  # noqa: F401
from tui.terminal import amount, eventually, line

SAMPLE = 8000  # bytes: a word, at the tracer's rate of 1 in 1,000
Totals = collections.namedtuple("Totals", "time allocated live")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    sources = ["tracer.ml", "service.ml"]
    for name in sources:
        shutil.copy(ROOT / "tests/live" / name, folder)
    subprocess.run(["ocamlopt", "-g", "-I", "+unix", "unix.cmxa", *sources, "-o", "service"],
                   cwd=folder, check=True)
    return folder / "service"


class Service:
    def __init__(self, process, log):
        self.process = process
        self.log = log

    def rounds(self):
        """The totals after each round so far."""
        lines = self.log.read_text().split("\n")[:-1]
        numbers = [map(int, text.split()) for text in lines]
        return [Totals(time / 1e6, SAMPLE * allocated, SAMPLE * live)
                for time, allocated, live in numbers]

    def stop(self):
        self.process.stdin.close()
        assert self.process.wait() == 0
        return self.rounds()[-1]


@contextlib.contextmanager
def running(program, trace):
    log = trace.with_suffix(".log")
    with log.open("w") as out, \
            subprocess.Popen([program, trace], stdin=subprocess.PIPE, stdout=out) as process:
        service = Service(process, log)
        eventually(lambda: len(service.rounds()) >= 3, lambda: "the program writes nothing")
        yield service


def shown(server, **moment):
    summaries = [server.api("summary", metric=metric, **moment)
                 for metric in ("allocated-bytes", "live-bytes")]
    return Totals(summaries[0]["time"], *(summary["total"] for summary in summaries))


def follow_until(server, is_enough):
    identity = server.api("status")["id"]
    return eventually(lambda: is_enough(server.api("follow", id=identity)),
                      lambda: server.api("status"))


def test_the_server_follows_it_and_then_its_next_run(program, tmp_path):
    trace = tmp_path / "service.ctf"
    with running(program, trace) as service, serving(trace) as server:
        first = shown(server, at="end")
        seen = [first]
        while len(seen) < 10:
            follow_until(server, lambda _: shown(server, at="end").time > seen[-1].time + 0.05)
            seen.append(shown(server, at="end"))
            eventually(lambda: service.rounds()[-1].time >= seen[-1].time, service.rounds)
            assert seen[-1] in service.rounds()
            assert shown(server, at=first.time) == first
        status = server.api("status")
        assert status["writing"]
        assert status["end_warnings"] == server.api("info")["warnings"] != []

        before = service.stop()
        follow_until(server, lambda status: status["file"] == "unchanged")
        assert shown(server, at="end") == before
        assert server.api("info")["warnings"] == []
        grown = server.api("top", by="function", at="end", promoted=1)["rows"][0]
        assert grown["function"] == "Service.remember"

        with running(program, trace) as rerun:
            after = rerun.stop()
        assert server.api("follow", id=status["id"])["file"] == "replaced"
        assert shown(server, at="end") == before
        server.api("replace", id=status["id"], compare=1)
        compared = server.api("compare", metric="allocated-bytes")
        assert (compared["old"], compared["new"]) == (before.allocated, after.allocated)


def test_the_terminal_follows_it(program, view, tmp_path):  # noqa: F811
    trace = tmp_path / "service.ctf"
    with running(program, trace) as service:
        screen = view(trace, "--metric", "allocated-bytes", "--by", "function")
        screen.wait("Following the file.  P pause", "Service.remember", without="Warning")
        screen.press("P").wait("Paused. The file has grown.", without="Warning")
        last = service.stop()
    screen.press("P").wait(line("allocated-bytes at", f"(end): about {amount(last.allocated)}"))
