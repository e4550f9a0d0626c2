"""A served file that grows or is replaced, and the identities that keep runs apart."""

import json
import os
import shutil
import subprocess

import pytest

from harness import corpus, run, serving
from server.client import fetch
from tui.terminal import eventually


def content(name):
    return corpus(f"memtrace/{name}.ctf").read_bytes()


def allocated_in(name):
    expected = json.loads(corpus(f"memtrace/{name}.expected.json").read_text())
    return round(expected["total_samples"] * 8 / expected["sample_rate"])


def allocated(server, **parameters):
    return server.api("summary", metric="allocated-bytes", **parameters)["total"]


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def follow(server, **parameters):
    """Asks until the server has found the time."""
    identity = server.api("status")["id"]
    eventually(lambda: server.api("follow", id=identity, **parameters)["file"] == "unchanged",
               lambda: server.api("status"))
    return server.api("status")


LEAK = content("leak")
HALF = len(LEAK) // 2


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.ctf"
    path.write_bytes(LEAK[:HALF])
    return path


def test_following_keeps_the_identity_and_no_automatic_cache(trace, tmp_path):
    with serving(trace, env={**os.environ, "XDG_CACHE_HOME": str(tmp_path)}) as server:
        before, caches = server.api("status"), os.listdir(tmp_path / "profview")
        assert (before["file"], before["writing"]) == ("unchanged", False)
        append(trace, LEAK[HALF:])
        assert server.api("status")["file"] == "grown"
        after = follow(server)
        assert (after["id"], after["generation"], after["writing"]) == (before["id"], 1, True)
        assert allocated(server) == allocated_in("leak")
        assert os.listdir(tmp_path / "profview") == caches
        assert fetch(server, f"/api/top?edition={before['edition']}").status == 409


def test_a_trace_that_grows_by_lines_with_other_ends(tmp_path):
    lines = corpus("mame/md_calls.tr").read_bytes().splitlines()
    path = tmp_path / "trace.tr"
    path.write_bytes(b"\r\n".join(lines[:300]) + b"\r")
    with serving(path) as server:
        assert server.api("summary")["total"] == 300
        append(path, b"\n" + b"\r".join(lines[300:305]) + b"\r")
        follow(server)
        assert server.api("summary")["total"] == 305


def test_an_edition_is_kept_for_a_client_until_it_moves_on(trace):
    with serving(trace) as server:
        old, half = server.api("status")["edition"], allocated(server)
        append(trace, LEAK[HALF:])
        new = follow(server, client="page", edition=old)["edition"]
        assert allocated(server, edition=old) == half
        assert allocated(server, edition=new) == allocated_in("leak")
        folded = fetch(server, f"/api/export?format=folded&metric=allocated-bytes&edition={old}")
        assert sum(int(text.split()[-1]) for text in folded.body.splitlines()) == half
        server.api("status", client="page", edition=new)
        assert fetch(server, f"/api/top?edition={old}").status == 409


def test_editions_are_kept_for_only_a_few_clients(trace):
    with serving(trace) as server:
        old = server.api("status")["edition"]
        append(trace, LEAK[HALF:])
        new = follow(server, client="first", edition=old)["edition"]
        for number in range(8):
            server.api("status", client=number, edition=new)
        assert fetch(server, f"/api/top?edition={old}").status == 409


def test_a_base_stays_what_it_was_while_following(trace, tmp_path):
    base = tmp_path / "base.ctf"
    base.write_bytes(content("phases"))
    with serving(trace, "--base", base) as server:
        base.unlink()
        append(trace, LEAK[HALF:])
        follow(server)
        assert allocated(server) == allocated_in("leak") - allocated_in("phases")


def with_another_byte(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1:]


REWRITES = {
    "shorter": LEAK[:HALF - 1],
    "half a packet": LEAK[:30],
    "another start": with_another_byte(LEAK[:HALF], 8),
    "another end": with_another_byte(LEAK[:HALF], HALF - 1),
    "longer, with another start": with_another_byte(LEAK, 8),
    "longer, with another end": with_another_byte(LEAK, HALF - 1),
}


def test_what_has_become_of_the_file(trace, tmp_path):
    with serving(trace) as server:
        identity, half = server.api("status")["id"], allocated(server)

        def change():
            status = server.api("follow", id=identity)
            assert (status["generation"], allocated(server)) == (0, half)
            return status["file"], status["grown"]

        for name, data in REWRITES.items():
            trace.write_bytes(data)
            assert change() == ("replaced", len(data) > HALF), name
        trace.write_bytes(b"")
        assert change() == ("missing", False)
        trace.write_bytes(LEAK[:HALF])
        assert change() == ("unchanged", False)
        trace.rename(tmp_path / "moved")
        assert change() == ("missing", False)
        trace.write_bytes(LEAK)
        assert change() == ("replaced", True)


def test_a_rerun_is_shown_or_compared_on_request(trace):
    trace.write_bytes(LEAK)
    with serving(trace) as server:
        first = server.api("status")["id"]
        trace.write_bytes(LEAK[:30])
        reply = fetch(server, f"/api/replace?id={first}")
        assert reply.status == 500 and "first packet" in reply.json()["error"]

        phases = content("phases")
        trace.write_bytes(phases[:len(phases) // 2])
        second = server.api("replace", id=first, compare=1)["id"]
        append(trace, phases[len(phases) // 2:])
        follow(server)
        assert server.api("info")["base"]["name"] == "the run before"
        assert allocated(server) == allocated_in("phases") - allocated_in("leak")

        trace.write_bytes(LEAK)
        third = server.api("replace", id=second)["id"]
        assert server.api("info")["base"] is None
        assert allocated(server) == allocated_in("leak")
        assert len({first, second, third}) == 3


def test_a_comparison_with_the_run_before_can_be_exported(trace):
    trace.write_bytes(LEAK)
    with serving(trace) as server:
        first = server.api("status")["id"]
        trace.write_bytes(content("phases"))
        server.api("replace", id=first, compare=1)
        replies = {name: fetch(server, f"/api/export?format={name}")
                   for name in server.api("status")["exports"]}
        refused = replies.pop("perfetto")
        assert refused.status == 400 and "shows one profile" in refused.json()["error"]
        assert [name for name, reply in replies.items() if reply.status != 200] == []
        text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=replies["pdf"].body)
        assert b"less the run before" in text


def test_reload_gives_a_longer_replacement_another_identity(trace):
    trace.write_bytes(content("phases")[:20_000])
    with serving(trace) as server:
        before = server.api("status")
        trace.write_bytes(LEAK)
        assert server.api("reload")["id"] != before["id"]
        assert allocated(server) == allocated_in("leak")


def test_only_who_knows_the_identity_can_change_the_server(trace):
    with serving(trace) as other:
        stale = other.api("status")
    with serving(trace) as server:
        trace.write_bytes(LEAK[:HALF - 1])
        for route in ("follow", "replace"):
            assert fetch(server, f"/api/{route}").status == 400
            assert fetch(server, f"/api/{route}?id={stale['id']}").status == 409
        assert fetch(server, f"/api/info?edition={stale['edition']}").status == 409
        assert server.api("status")["generation"] == 0


@pytest.mark.parametrize("put, intact", [(shutil.copyfile, False), (os.replace, True)])
def test_a_replaced_cache(tmp_path, put, intact):
    served, other = tmp_path / "served.p", tmp_path / "other.p"
    run("process", corpus("memtrace/phases.ctf"), "-o", served)
    run("process", corpus("memtrace/leak.ctf"), "-o", other)
    with serving(served) as server:
        put(other, served)
        status = server.api("status")
        assert (status["file"], status["grown"], status["intact"]) == ("replaced", False, intact)
        if intact:
            assert allocated(server) == allocated_in("phases")
        else:
            reply = fetch(server, "/api/top?metric=allocated-bytes")
            assert reply.status >= 400 and "overwritten" in reply.json()["error"]
        compared = fetch(server, f"/api/replace?id={status['id']}&compare=1")
        if intact:
            assert allocated(server) == allocated_in("leak") - allocated_in("phases")
        else:
            assert compared.status == 400 and "overwritten" in compared.json()["error"]
            server.api("replace", id=status["id"])
            assert allocated(server) == allocated_in("leak")
