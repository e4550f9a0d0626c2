"""The real pprof reads profview's exports."""

import re
from collections import Counter

import pytest

from export.exported import expected, expected_table, export
from harness import corpus, report, serving, standin
from memtrace.decoder import decode
from outside.validators import pprof, pprof_top

SHOP = "spacetime/shop-leak.spacetime"


@pytest.fixture
def exported(tmp_path):
    def write(profile, *options):
        (tmp_path / "profile.pb.gz").write_bytes(export(profile, "pprof", *options))
        return tmp_path / "profile.pb.gz"
    return write


def named(counter):
    """Without the rows of 0, or that of the nameless, which pprof calls after the executable."""
    return {name: value for name, value in counter.items()
            if value and not re.fullmatch(r"<unknown>|\[.*\]", name)}


@pytest.mark.parametrize("profile, options", [
    (SHOP, []),
    (SHOP, ["-e", "shop-leak"]),
    (SHOP, ["-e", "shop-leak", "--metric", "calls"]),
    (SHOP, ["-e", "shop-leak", "--metric", "live-blocks", "--from", "2", "--to", "8"]),
    (SHOP, ["--base", corpus("spacetime/shop-fixed.spacetime")]),
    ("spacetime/zoo.spacetime", ["-e", "zoo", "--metric", "allocated-bytes", "--by", "symbol"]),
    (SHOP, ["--user-code"]),  # leaves some stacks empty
    ("spacetime/killed.spacetime", []),
    ("memtrace/leak.ctf", []),
    ("memtrace/leak.ctf", ["--user-code", "--at", "1.5", "--by", "line"]),
    ("memtrace/deep.ctf", ["--metric", "allocated-bytes"]),
    ("recording/svc.profview", []),
    ("recording/svc.profview", ["--metric", "native-bytes"]),
    ("memtrace/typecheck-v1.ctf", ["--metric", "promoted-bytes", "--hide", "List"]),
    ("memtrace/phases.ctf", ["--metric", "allocated-bytes", "--by", "file"]),
    ("mame/md_calls.regs.tr", ["-e", corpus("mame/md_calls.elf"), "--metric", "cycles"]),
    ("pico/two-core.bin", ["-e", corpus("pico/demo.elf"), "--focus", "core1"]),
    ("stats-log/checkpoint.log", ["--metric", "calls"]),
])
def test_top_equals_profview_top(profile, options, exported):
    options = [standin(option) if option in ("shop-leak", "zoo") else option for option in options]
    top = report("top", corpus(profile), "--by", "function", "--limit", 0, *options)
    own, total = Counter(), Counter()
    for row in top["rows"]:
        if row["key"] != "?":
            own[row["name"]] += row["self"]
            total[row["name"]] += row["total"]
    flat, cum = pprof_top(exported(profile, *options))
    assert sum(flat.values()) == top["total"]
    assert (named(flat), named(cum)) == (named(own), named(total))


@pytest.mark.parametrize("option, key, scale", [("-inuse_space", "live_words", 8),
                                                ("-inuse_objects", "live_blocks", 1),
                                                ("-alloc_space", "allocated_words", 8)])
def test_the_usual_heap_options_work(option, key, scale, exported):
    flat, _ = pprof_top(option, exported(SHOP, "--snapshot", 20))
    assert sum(flat.values()) == expected("spacetime/shop-leak")["snapshots"][20][key] * scale


@pytest.mark.parametrize("named_by", ["profview", "pprof"])
def test_a_trace_has_its_functions_lines_and_inlined_code(named_by, exported):
    elf = corpus("mame/md_calls.elf")
    files = ([exported("mame/md_calls.tr", "-e", elf)] if named_by == "profview"
             else [elf, exported("mame/md_calls.tr")])
    flat, cum = pprof_top("-noinlines", *files)
    assert {name: (flat[name], cum[name]) for name in cum} == {
        row["function"]: (int(row["flat"]), int(row["incl"]))
        for row in expected_table("mame/md_calls.funcs")}
    assert re.search(r"mix \S*md_calls.c:\d+ \(inline\)", pprof("-top", "-lines", *files))


def test_a_log_is_in_units_of_time(exported):
    assert "of 665ms total" in pprof("-top", exported("stats-log/raw.log"))


def test_a_trace_has_allocated_objects_too(exported):
    trace = decode(corpus("memtrace/leak.ctf"))
    blocks = sum(block.samples / trace.rate / (block.length + 1) for block in trace.blocks)
    flat, _ = pprof_top("-alloc_objects", exported("memtrace/leak.ctf", "--at", "end"))
    assert sum(flat.values()) == pytest.approx(blocks, abs=20)  # each stack is rounded


@pytest.mark.parametrize("name", ["memtrace/typecheck-v1.ctf", "memtrace/deep.ctf"])
def test_the_call_graph_is_that_of_pprof(name, exported):
    path = exported(name)
    text = pprof("-dot", "-nodefraction=0", "-edgefraction=0", "-nodecount=1000000", "-unit=B",
                 path)
    edges = Counter()
    for caller, callee, value in re.findall(r'-> N\d+ \[.* tooltip="(.*?) -> (.*?) \((\d+)B\)"',
                                            text):
        edges[caller, callee] += int(value)
    own, total = pprof_top(path)

    with serving(corpus(name)) as server:
        graph = server.api("graph", by="function", limit=0)
    names = [node["name"] for node in graph["nodes"]]
    assert len(edges) > 3
    assert edges == {(names[edge["caller"]], names[edge["callee"]]): edge["value"]
                     for edge in graph["edges"]}
    assert {node["name"]: (node["self"], node["total"]) for node in graph["nodes"]} == {
        function: (own[function], total[function]) for function in total}


def test_the_comments_name_the_filters(exported):
    path = exported("memtrace/leak.ctf", "--size", "64..1MB", "--focus", "Leak")
    assert "--focus Leak --size 64B..1MB" in pprof("-comments", path)
