"""What memtrace's versions and platforms write differently: external blocks, pids, domains."""

import struct

import pytest

from harness import ROOT, corpus, refusal, report, run, serving, unpacked
from memtrace.writer import (START, alloc, collect, info, location, miss, packet, position,
                             preamble)

OCAML_4 = "a=2,b=0,H=0,h=0,i=15,l=0,o=120,O=500,p=0,s=262144,t=0,v=0,w=1,W=0"
OCAML_5 = "b=0,c=0,e=16,l=134217728,M=44,m=100,n=70000,o=120,p=0,s=262144,t=0,v=0,V=0,W=0"
EXTERNAL = 2


def written(tmp_path, *parts):
    (tmp_path / "trace").write_bytes(b"".join(parts))
    return tmp_path / "trace"


# ---- External blocks ----

@pytest.mark.parametrize("metric", ["live-blocks", "allocated-blocks"])
def test_a_million_external_blocks_of_one_word(tmp_path, chunk_sizes, metric):
    events = [alloc(miss(1), time=n, source=EXTERNAL) for n in range(1000)]
    path = written(tmp_path, preamble(rate=1e-3), packet(*events, ids=(0, 1000)))
    found = report("info", path)
    assert found["totals"][metric][-1] == 1_000_000
    assert found["totals"]["live-bytes"][-1] == 8_000_000
    assert found["properties"]["external_events"] == 1000

    options = ["--metric", metric, "--at", "end"]
    for narrowed in ([], ["--heap", "external"], ["--size", "8..8"]):
        assert report("top", path, *options, *narrowed)["total"] == 1_000_000
    bins = report("histogram", path, *options)["size"]
    assert [bin["value"] for bin in bins if bin["low"] <= 8 <= bin["high"]] == [1_000_000]
    assert run("export", path, *options, "-f", "folded", "-o", "-").stdout.endswith(" 1000000\n")
    assert run("sql", path, "SELECT DISTINCT size FROM blocks").stdout.split() == ["size", "8"]


def test_an_external_block_without_a_length_counts_as_one_word(tmp_path):
    path = written(tmp_path, preamble(), packet(alloc(miss(1), length=0, source=EXTERNAL),
                                                ids=(0, 1)))
    assert report("top", path, "--metric", "live-blocks")["total"] == 1


def test_a_released_cache_counts_external_blocks_rightly():
    """It was made from a hundred external blocks of one word at a rate of 1, and its stored sums
    have them as fifty."""
    cache = unpacked(ROOT / "tests/caches/2/external.p")
    assert report("top", cache, "--metric", "live-blocks", "--at", "end")["total"] == 100


# ---- Unikernels ----

def test_a_unikernel():
    """A hundred samples of 80 kB stay live, and the trace has no collection to confirm them."""
    path = corpus("memtrace/unikernel.ctf")
    assert report("info", path)["properties"]["pid"] == -1
    (row,) = report("top", path, "--user-code", "--by", "line")["rows"]
    assert (row["file"], row["line"], row["self"]) == ("unikernel.ml", 7, 8_000_000)
    leaks = report("leaks", path)
    assert leaks["growth_bytes"] == 8_000_000
    assert any(note.startswith("unikernel.ml:7 gained 8.00 MB") for note in leaks["notes"])


# ---- Traces that no release writes ----

def test_a_big_endian_trace_is_named(tmp_path):
    head = struct.pack(">IIQQIHQ", 0xC1FC1FC1, 128 * 8, START, START, 0, 2, 77)
    assert "a big-endian memtrace trace" in refusal("info", written(tmp_path, head.ljust(128)))


def test_a_trace_from_before_version_1_is_named(tmp_path):
    head = struct.pack("<IIIQQQQd", 0xC1FC1FC1, 128 * 8, 128 * 8, START, START, 0, 0, 1e-4)
    assert "before format version 1" in refusal("info", written(tmp_path, head.ljust(128)))


# ---- Domains ----

def steady(tmp_path, version, parameters, function):
    """A trace in which 2,000 blocks come and go, and nothing leaks."""
    events = [part for n in range(2000)
              for part in (alloc(miss(1), time=1000 * n), collect(0, time=1000 * n + 1))]
    return written(tmp_path, info(rate=1e-4, version=version, parameters=parameters),
                   packet(location(1, position(function)), version=version),
                   packet(*events, ids=(0, 2000), version=version))


@pytest.mark.parametrize("version, parameters, function, verdict, words", [
    (2, OCAML_4, "App.work", "clean", None),
    (3, OCAML_4, "App.work", "clean", None),
    (2, OCAML_5, "App.work", "clean", "records every domain as 0"),
    (3, OCAML_5, "App.work", "clean", "samples only the main domain"),
    (2, OCAML_5, "Stdlib__Domain.spawn.body", "undecided", "records every domain as 0"),
    (3, OCAML_5, "Stdlib__Domain.spawn", "undecided", "samples only the main domain"),
    (3, OCAML_5, "Domainslib__Task.await", "undecided", "samples only the main domain")])
def test_no_all_clear_for_domains_that_may_be_missing(tmp_path, version, parameters, function,
                                                      verdict, words):
    path = steady(tmp_path, version, parameters, function)
    leaks = report("leaks", path)
    assert leaks["verdict"] == verdict
    notes = [note for note in leaks["notes"] if "domain" in note]
    assert [words in note for note in notes] == ([True] if words else [])
    assert len(report("info", path)["warnings"]) == (verdict == "undecided")


def test_the_real_traces_of_a_pool():
    merged, main_only = corpus("leaks/pool-023.ctf"), corpus("leaks/pool-master.ctf")
    done = run("info", merged)
    assert "the program ran several domains" in done.stderr
    assert "records every domain as 0" in done.stdout
    assert "samples no other domain" in run("info", main_only).stdout
    assert report("leaks", main_only)["headline"].startswith("No suspects in the main domain")
    assert "memtrace" not in run("info", corpus("memtrace/domains.ctf")).stdout.split("domains")[-1]


@pytest.mark.parametrize("command", [
    ["top", "--json"], ["histogram"], ["export", "-f", "folded", "-o", "-"],
    ["print", "--mode", "allocations"]], ids=lambda command: command[0])
def test_a_domain_that_selects_nothing(command):
    path = corpus("leaks/pool-master.ctf")
    index = [0] if command[0] == "print" else []
    warning = run(*command, path, *index, "--domain", 1).stderr
    assert "--domain 1 selects nothing" in warning and "only the main domain" in warning
    assert run(*command, path, *index, "--domain", 0).stderr == ""


def test_a_domain_that_a_recording_lacks():
    done = run("export", corpus("recording/svc.profview"), "-f", "folded", "-o", "-", "--domain", 1)
    assert "--domain 1 selects nothing" in done.stderr and "memtrace" not in done.stderr


def test_the_viewers_say_why_a_domain_is_empty():
    with serving(corpus("leaks/pool-023.ctf")) as server:
        assert "records every domain as 0" in server.api("top", domain=1)["why_empty"]
