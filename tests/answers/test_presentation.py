"""What the program decides once for all its viewers: traits, roles, the heap's line, patterns."""

import json

import pytest

from core.samples import SAMPLES, sample
from harness import ROOT, corpus, report, serving, unpacked

HEAP_ROLES = ["live-memory", "live-objects", "allocated-memory"]
EXPECTED = {
    "spacetime": ("cpu", {"runs_ocaml", "takes_snapshots"},
                  [*HEAP_ROLES, "calls", "indirect-calls"]),
    "memtrace": ("wall", {"runs_ocaml", "has_blocks"},
                 [*HEAP_ROLES, "allocated-objects", None, None]),
    "mame": ("count", {"has_spans"}, [None, None, "calls"]),
    "pico": ("wall", set(), ["cpu-samples"]),
    "recording": ("wall", {"runs_ocaml", "has_blocks", "watches_process"},
                  ["live-memory", "live-objects", "allocated-memory", "allocated-objects", None,
                   None, "native-memory", "native-allocated-memory", "native-finalised-memory"]),
    "stats-log": ("wall", {"has_spans", "logs_calls"}, ["call-time", "calls"]),
}


@pytest.mark.parametrize("format", SAMPLES)
def test_traits_and_roles_of_a_profile_and_of_its_stored_cache(format):
    oldest = 2 if format == "recording" else 1
    for path in sample(format), unpacked(ROOT / f"tests/caches/{oldest}/{format}.p"):
        info = report("info", "--no-cache", path)
        traits = {name for name, holds in info["traits"].items() if holds}
        roles = [metric["role"] for metric in info["metrics"]]
        assert (info["clock"], traits, roles) == EXPECTED[format]


def largest_heap(name):
    snapshots = json.loads(corpus(f"spacetime/{name}.expected.json").read_text())["snapshots"]
    return 8 * max(snapshot["heap_words"] for snapshot in snapshots)


def test_the_heap_line_goes_with_all_live_bytes_and_with_no_part_of_them():
    line = {"counter": "heap-bytes", "peak": largest_heap("shop-leak"), "drawn": True}
    with serving(corpus("spacetime/shop-leak.spacetime")) as shop:
        for query in {}, {"user_code": 1}, {"hide": "list"}, {"inverted": 1}:
            assert shop.api("series", **query)["heap_line"] == line
        for query in [{"focus": "shop"}, {"ignore": "list"}, {"by": "file", "path": "shop.ml"},
                      {"metric": "live-blocks"}]:
            assert shop.api("series", **query)["heap_line"] is None


def test_a_heap_that_would_squash_the_layers_is_not_drawn():
    with serving(corpus("spacetime/zoo.spacetime")) as zoo:
        assert zoo.api("series")["heap_line"] == \
            {"counter": "heap-bytes", "peak": largest_heap("zoo"), "drawn": False}


def test_the_pattern_of_a_row_selects_that_row_alone(tmp_path):
    names = ["a.c", "abc", "a.c2", "T::operator[](int) const", "f(x|y)*", "^$\\{1}+?", "caf\u00e9"]
    log = tmp_path / "log"
    log.write_text("".join(json.dumps({"name": name, "start": 10 * i, "stop": 11 * i + 1}) + "\n"
                           for i, name in enumerate(names)))
    with serving(log) as server:
        keys = {row["name"]: row["key"] for row in server.api("top", by="function")["rows"]}
        for i, name in enumerate(names):
            pattern = server.api("pattern", by="function", key=keys[name])["pattern"]
            assert server.api("top", focus=pattern)["total"] == i + 1
        assert server.api("pattern", by="function", key=".") == {"pattern": None}
