"""Reading Genode function logs in each of their forms, and writing the filtered one."""

import csv
import json
import re

import pytest

from harness import corpus, refusal, report, run
from stats_log.logs import record, timings

LOGS = ["checkpoint", "raw"]


def log(name):
    return corpus(f"stats-log/{name}.log")


def expected(name):
    with corpus(f"stats-log/{name}.expected.tsv").open() as file:
        return {row["name"]: (int(row["calls"]), int(row["total_us"]), int(row["self_us"]),
                              round(int(row["sum_us"]) / int(row["calls"]), 3), int(row["max_us"]))
                for row in csv.DictReader(file, delimiter="\t")}


def objects(name):
    """The text of each record, by way of a regular expression."""
    text = re.sub(r"\x1b\[\d+m|\r", "", log(name).read_bytes().decode())
    own = "".join(line.removeprefix("[init -> snap] ") for line in text.split("\n")
                  if line.startswith(("[init -> snap] ", "Kernel: ")))
    return re.findall(r"\\STATS\\(.*?)\\STATE\\", own)


def stat(data, *options):
    return run("export", "-", "--format", "stat", "-o", "-", *options, stdin=data.encode()).stdout


def warnings(text):
    return report("info", "-", stdin=text.encode())["warnings"]


@pytest.mark.parametrize("name", LOGS)
def test_timings(name):
    assert timings(log(name).read_bytes()) == expected(name)


@pytest.mark.parametrize("name", LOGS)
def test_top_agrees_through_a_cache(tmp_path, name):
    run("process", log(name), "-o", tmp_path / "log.p")
    time, calls = (report("top", tmp_path / "log.p", "--metric", metric, "--limit", 0)["rows"]
                   for metric in ("time", "calls"))
    assert {row["name"]: (row["total"], row["self"]) for row in time} == \
        {name: row[1:3] for name, row in expected(name).items() if row[1]}
    assert {row["name"]: row["self"] for row in calls} == \
        {name: row[0] for name, row in expected(name).items()}


def test_info():
    cut, whole = (report("info", log(name)) for name in LOGS)
    assert (whole["format"], whole["complete"], whole["warnings"]) == ("stats-log", True, [])
    assert [metric["name"] for metric in whole["metrics"]] == ["time", "calls"]
    assert (cut["totals"]["time"][-1], cut["totals"]["calls"][-1]) == (900000, 143)
    assert not cut["complete"] and "skipped 1 damaged record" in cut["warnings"][0]


def test_the_table():
    lines = run("timings", log("checkpoint"), "--sort", "self", "--limit", 1).stdout.splitlines()
    assert lines[2].split() == "calls total self mean longest starts at function".split()
    assert lines[3].split()[:9] == "3 331 ms 331 ms 110 ms 116 ms".split()
    assert lines[3].endswith(" s  Child creation")
    assert lines[-1].startswith("14 more rows")


@pytest.mark.parametrize("name", LOGS)
def test_export_writes_the_records_as_they_were(name):
    written = run("export", log(name), "--format", "stat", "-o", "-").stdout
    assert written.splitlines() == objects(name)


def test_export_keeps_components_apart_and_obeys_filters():
    text = record("a", 2, 3, "one") + record("b", 0, 9, "two") + record("c", 1, 10, "one")
    assert [json.loads(line)["name"] for line in stat(text).splitlines()] == ["a", "b", "c"]
    assert timings(stat(text)) == timings(text) == \
        {"a": (1, 1, 1, 1, 1), "b": (1, 9, 9, 9, 9), "c": (1, 9, 8, 9, 9)}
    assert set(timings(stat(text, "--focus", "^c$"))) == {"a", "c"}


@pytest.mark.parametrize("form", [
    lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    lambda rows: json.dumps(rows),
    lambda rows: json.dumps({"version": "2.1", "instances": rows}),
    lambda rows: json.dumps({"instances": rows, "version": "2.1"}, indent=2),
    lambda rows: json.dumps({"version": "2.1", "instances": rows}, indent=0),
    lambda rows: "saved on Monday\r\n\r\n" + "\r\n".join(map(json.dumps, rows)),
    lambda rows: json.dumps([{"more": {"x": ["}"]}, **row} for row in rows]).encode("utf-16"),
], ids=range(7))
def test_filtered_forms(form):
    assert timings(form([json.loads(text) for text in objects("raw")])) == expected("raw")


def test_an_average_of_runs_has_fractions_and_goes_by_name():
    rows = [{"name": name, "start": start, "stop": stop} for name, start, stop in
            [("outer", 0.5, 10), ("outer", 20, 30), ("inner", 1.25, 2.5), ("inner", 21, 22)]]
    text = json.dumps({"version": "2.1", "instances": rows})
    assert timings(text) == timings(stat(text)) == \
        {"outer": (2, 19.5, 17.25, 9.75, 10), "inner": (2, 2.25, 2.25, 1.125, 1.25)}


def test_a_record_split_at_every_byte():
    whole = record("void f(int, char)", 1000, 3000).rstrip("\n")
    cuts = range(len("\\STATS\\"), len(whole))
    text = "".join(f"[a -> b] {whole[:cut]}\x1b[0m\r\r\n[c] hello\r\n[a -> b] {whole[cut:]}\r\n"
                   for cut in cuts)
    assert timings(text)["void f(int, char)"][0] == len(cuts) and warnings(text) == []


def test_times_that_a_terminal_program_adds():
    lines = log("checkpoint").read_bytes().split(b"\n")
    text = b"\n".join(b"[12:00:%02d.%03d] %s" % (i // 9, i, line) for i, line in enumerate(lines))
    assert timings(text) == expected("checkpoint")


def test_escapes_numbers_and_other_keys():
    name = 'a "b" \\ / \t \u00e9 \u20ac \U0001f600'
    text = record(name, 1e-05, 2e15, more=[None, True, -1.5, {"name": "]"}], empty={})
    assert timings(text) == timings(stat(text)) == {name: (1, 2e15, 2e15, 2e15, 2e15)}


def test_only_the_order_tells_the_parent_of_equal_intervals():
    assert timings(record("child", 5, 9) + record("parent", 5, 9)) == \
        {"child": (1, 4, 4, 4, 4), "parent": (1, 4, 0, 4, 4)}


def test_self_time_counts_when_it_is_spent():
    text = (record("child", 3e6, 4e6) + record("parent", 1e6, 9e6)).encode()
    rows = report("top", "-", "--at", 4, stdin=text)["rows"]
    assert {row["name"]: row["self"] for row in rows} == {"parent": 2000000, "child": 1000000}


def test_the_clock_wraps():
    text = (record("before", 2**32 - 90, 2**32 - 80) + record("across", 2**32 - 10, 10) +
            record("after", 20, 50) + record("all", 2**32 - 100, 100))
    assert {name: row[1:3] for name, row in timings(text).items()} == \
        {"before": (10, 10), "across": (20, 20), "after": (30, 30), "all": (200, 140)}


def test_a_second_boot_does_not_nest_the_first():
    text = (record("f", 50000, 60000) + record("g", 900000, 910000) +
            record("f", 50000, 60000) + record("main", 0, 990000))
    assert timings(text)["main"][2] == 980000
    assert warnings(text) == ["line 3: the clock starts again; the runs are added together"]


def test_threads_that_overlap_and_a_reversed_call():
    text = record("a", 0, 8) + record("b", 2, 10) + record("all", 0, 10) + record("odd", 30, 20)
    assert {name: row[1:3] for name, row in timings(text).items()} == \
        {"a": (8, 8), "b": (8, 8), "all": (10, 0), "odd": (0, 0)}
    assert "line 4: a call stops before it starts" in warnings(text)[0]


@pytest.mark.parametrize("bad", [
    '{"name": "say "hi"", "start": 1, "stop": 2}', '{"name": "f", "start": -1, "stop": 2}',
    '{"name": "f", "start": 1, "stop": 1e300}', '{"name": 3, "start": 1, "stop": 2}',
    '{"name": "f", "start": 1', '{"name": "f', '{"a":' * 5000,
    '{"name": "\\u12", "start": 1, "stop": 2}', '{"name": "f", "start": 1-2, "stop": 2}',
    '{"name": "f", "start": 0x1, "stop": 2}'], ids=range(10))
def test_damaged_records_are_skipped(bad):
    good = '{"name": "good", "start": 5, "stop": 7}'
    for text in (f"\n\\STATS\\{bad}\\STATE\\\n\\STATS\\{good}\\STATE\\", f"\n{bad}\n{good}"):
        assert timings(text) == {"good": (1, 2, 2, 2, 2)}
        assert re.fullmatch("line 2: a record .*; skipped 1 damaged record", *warnings(text))


def test_nothing_sound():
    assert "line 1: a record is cut short" in refusal("top", "-", stdin=b'\\STATS\\{"name"')
    assert "no \\STATS\\ records" in refusal("top", "-", "--input-format", "stats-log", stdin=b"x")
    assert "line 1: " in refusal("top", "-", stdin=record("f" * 70000, 1, 2).encode())


def test_prefixes():
    data = log("raw").read_bytes()
    for size in range(500, len(data), 997):
        assert report("top", "-", "--metric", "calls", stdin=data[:size])["total"] == \
            data[:size].count(b"\\STATE\\")


def test_deep_recursion():
    depth = 100000
    text = "".join(record("f", depth - i, depth + i) for i in range(1, depth + 1))
    assert timings(text)["f"][:3] == (depth, 2 * depth, 2 * depth)
    assert stat(text).count("\n") == depth


def test_compare_between_runs():
    old, new = (expected(name) for name in LOGS)
    rows = report("compare", *map(log, LOGS), "--limit", 0)["rows"]
    changes = {name: new[name][2] - old[name][2] for name in old}
    assert {row["name"]: row["change"] for row in rows if row["change"]} == \
        {name: change for name, change in changes.items() if change}
