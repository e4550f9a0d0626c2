"""Perfetto's trace processor reads profview's exports."""

import json
import re
import subprocess
from collections import Counter

import pytest

from export.exported import expected, expected_folded, expected_table, export, function_log
from harness import BUILD, corpus
from outside.validators import trace_rows
from record.test_format import SAMPLE, SVC, expected as recorded

pytestmark = pytest.mark.perfetto

STACKS = """with recursive stack(id, text) as (
    select site.id, name from stack_profile_callsite site
        join stack_profile_frame frame on frame.id = frame_id where parent_id is null
    union all select site.id, text || ';' || name from stack
        join stack_profile_callsite site on parent_id = stack.id
        join stack_profile_frame frame on frame.id = frame_id) """
HEAP_OVER_TIME = """select ts, sum(sum(size)) over run, sum(sum(count)) over run,
    sum(sum(max(size, 0))) over run from heap_profile_allocation group by ts
    window run as (order by ts)"""
SLICES = """select thread.name, slice.name, ts, dur, depth from slice
    join thread_track on track_id = thread_track.id join thread using (utid) order by ts, depth"""


@pytest.fixture
def rows(tmp_path):
    def query(profile, options, *queries):
        (tmp_path / "trace").write_bytes(export(profile, "perfetto", *options))
        return trace_rows(tmp_path / "trace", *queries)
    return query


def counter(name):
    return f"""select ts, value from counter join counter_track on track_id = counter_track.id
        where name = '{name}' and unit = 'bytes' order by ts"""


@pytest.mark.parametrize("start, end", [(None, None), (3, 6)])
def test_counters_events_and_heap_snapshots(start, end, rows):
    def within(items):
        return [(round(item["time"] * 1e9), item) for item in items
                if start is None or start <= item["time"] <= end]

    shop = expected("spacetime/shop-leak")
    snapshots = within(shop["snapshots"])
    live, size, events, heap = rows(
        "spacetime/shop-leak.spacetime", ["--from", start, "--to", end] if start else [],
        counter("live-bytes"), counter("heap-bytes"), "select ts, name from slice", HEAP_OVER_TIME)
    assert live == [(time, each["live_words"] * 8) for time, each in snapshots]
    assert size == [(time, each["heap_words"] * 8) for time, each in snapshots]
    assert events == [(time, event["name"]) for time, event in within(shop["events"])]
    assert heap == [(time, each["live_words"] * 8, each["live_blocks"], each["allocated_words"] * 8)
                    for time, each in snapshots]


@pytest.mark.parametrize("options", [[], ["--at", "end"]])
def test_the_stacks_of_the_heap(options, rows):
    wanted = Counter()
    for stack, samples in expected_folded("memtrace/leak.live-end.folded").items():
        wanted[re.sub("@[^;]*", "", stack).replace("__", ".")] += samples * 16000
    stacks, [(snapshots,)] = rows(
        "memtrace/leak.ctf", options,
        STACKS + """select text, sum(size) from heap_profile_allocation
        join stack on stack.id = callsite_id group by text having sum(size)""",
        "select count(distinct ts) from heap_profile_allocation")
    assert dict(stacks) == wanted
    assert snapshots == 1 if options else 50 < snapshots <= 100


def test_a_heap_of_many_compressed_packets(rows, tmp_path):
    made = json.loads(subprocess.check_output(
        [BUILD / "bench/generate_memtrace", "--allocations=30000", tmp_path / "made.ctf"]))
    sample = round(8 / made["sample_rate"])
    [heap] = rows(tmp_path / "made.ctf", [], HEAP_OVER_TIME)
    _, live, _, allocated = heap[-1]
    assert live == made["live_samples_at_end"] * sample
    assert allocated == made["total_samples"] * sample
    assert (tmp_path / "trace").stat().st_size < 2 * (tmp_path / "made.ctf").stat().st_size


def test_a_capture_gives_samples(rows):
    stacks, samples = rows(
        "pico/two-core.bin", ["-e", corpus("pico/demo.elf"), "-e", corpus("pico/rom.elf")],
        STACKS + """select text, count(*) from perf_sample join stack on stack.id = callsite_id
        group by text""",
        "select ts, cpu, name from perf_sample join thread using (utid) order by ts")
    assert dict(stacks) == expected_folded("pico/two-core.inline.folded")
    assert samples == [(int(row["elapsed_us"]) * 1000, int(row["core"]), f"core{row['core']}")
                       for row in expected_table("pico/two-core.samples.tsv")]


def test_samples_follow_the_query(rows):
    [samples] = rows("pico/two-core.bin", ["--focus", "core1", "--from", 5, "--to", 6],
                     "select ts from perf_sample order by ts")
    assert samples == [(int(row["elapsed_us"]) * 1000,)
                       for row in expected_table("pico/two-core.samples.tsv")
                       if row["core"] == "1" and 5e6 < int(row["elapsed_us"]) <= 6e6]


@pytest.mark.parametrize("log", ["checkpoint", "raw"])
def test_a_log_gives_nested_slices(log, rows):
    [slices] = rows(f"stats-log/{log}.log", [], """select name, count(*), sum(dur), max(dur),
        sum(dur - (select coalesce(sum(dur), 0) from slice child where child.parent_id = slice.id))
        from slice group by name""")
    assert sorted(slices) == sorted(
        (row["name"], int(row["calls"]),
         *(int(row[key]) * 1000 for key in ("sum_us", "max_us", "self_us")))
        for row in expected_table(f"stats-log/{log}.expected.tsv"))


def test_calls_that_overlap_go_on_another_thread(rows, tmp_path):
    log = function_log(tmp_path / "log", ("a1", 1, 2), ("a", 0, 10), ("b1", 6, 7), ("b", 5, 15),
                       ("last", 20, 20), ("same", 15, 20), ("c", 15, 20))
    [slices] = rows(log, [], SLICES)
    first, second = slices[0][0], slices[0][0] + " (2)"
    assert [(thread, name, start // 1000, length // 1000, depth)
            for thread, name, start, length, depth in slices] == [
        (first, "a", 0, 10, 0), (first, "a1", 1, 1, 1), (second, "b", 5, 10, 0),
        (second, "b1", 6, 1, 1), (first, "c", 15, 5, 0), (first, "same", 15, 5, 1),
        (first, "last", 20, 0, 2)]


def test_slices_follow_the_query(rows, tmp_path):
    log = function_log(tmp_path / "log", ("early", 0, 1), ("leaf", 3, 4), ("wrapper", 3, 5),
                       ("noise", 5, 6), ("main", 0, 10))
    [slices] = rows(log, ["--hide", "wrapper", "--ignore", "noise", "--from", "2us", "--to", "8us"],
                    SLICES)
    assert [row[1:] for row in slices] == [("main", 2000, 6000, 0), ("leaf", 3000, 1000, 1)]


def test_a_trace_gives_a_slice_for_each_call(rows):
    [slices] = rows("mame/md_calls.tr", ["-e", corpus("mame/md_calls.elf")], """
        select name, count(*), sum(dur - (select coalesce(sum(dur), 0) from slice child
        where child.parent_id = slice.id)) from slice group by name""")
    found = {name: (calls, own) for name, calls, own in slices}
    wanted = {row["function"]: (int(row["entries"]), int(row["flat"]))
              for row in expected_table("mame/md_calls.funcs")}
    for name in ("main", "fib", "hot_loop", "vblank"):
        assert found[name] == wanted[name]


@pytest.mark.parametrize("metric", ["live-bytes", "native-bytes"])
def test_the_metric_chooses_the_heap_of_a_recording(metric, rows):
    [heap] = rows(SAMPLE, ["--metric", metric], HEAP_OVER_TIME)
    assert heap[-1][1] == recorded(SVC, metric, SVC.time).total()
