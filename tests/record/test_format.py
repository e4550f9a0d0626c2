"""The reader of recordings, against a second reader and on crafted files."""

import collections
import random

import pytest

from harness import corpus, refusal, report, run, serving
from record import coding
from record.coding import (ALLOCATION, END, FACT, FINALISATION, FRAME, HANDOVER, HEAD,
                           HEAP_SNAPSHOT, HOLDER, HOLDING, MAJOR, MALLOC, PROMOTION, RELEASE,
                           STACKS, packet, preamble, reading, record)
from server.test_following import follow

SAMPLE = corpus("recording/svc.profview")
SVC = coding.Decoded(SAMPLE.read_bytes())
COUNTS = {
    "live-bytes": lambda block, time: block.heap != MALLOC and is_live(block, time),
    "allocated-bytes": lambda block, time: block.heap != MALLOC and block.born <= time,
    "native-bytes": lambda block, time: block.heap == MALLOC and is_live(block, time),
    "native-allocated-bytes": lambda block, time: block.heap == MALLOC and block.born <= time,
    "native-finalised-bytes": lambda block, time: block.finalised,
}


def is_live(block, time):
    return block.born <= time and (block.died is None or block.died > time)


def expected(decoded, metric, time, passes=lambda block: True):
    sums = collections.Counter()
    for block in decoded.blocks:
        if COUNTS[metric](block, time) and passes(block):
            sums[block.function] += round(block.samples * 8 / decoded.rate)
    return sums


def found(top):
    return {row["name"]: row["self"] for row in top["rows"] if row["self"]}


@pytest.mark.parametrize("metric", COUNTS)
def test_each_metric_has_only_its_own_blocks(metric, chunk_sizes):
    times = [SVC.time, *random.Random(metric).sample(range(SVC.time), 5)]
    with serving(SAMPLE) as server:
        for time in times:
            moment = {} if metric == "native-finalised-bytes" else {"at": (time + 0.5) / 1e6}
            top = server.api("top", metric=metric, by="function", limit=0, **moment)
            assert found(top) == expected(SVC, metric, time)


def test_native_blocks_have_their_size_in_bytes(chunk_sizes):
    top = report("top", SAMPLE, "--metric", "native-bytes", "--by", "function", "--at", "end",
                 "--size", "16384..16384", "--heap", "native")
    assert found(top) == expected(SVC, "native-bytes", SVC.time, lambda block: block.size == 16384)
    assert "shop_digest" in found(top)
    histogram = report("histogram", SAMPLE, "--metric", "native-allocated-bytes")
    assert sum(bin["value"] for bin in histogram["size"]) == \
        expected(SVC, "native-allocated-bytes", SVC.time).total()
    count = run("sql", SAMPLE, "SELECT count(*) FROM blocks").stdout.split()[-1]
    assert int(count.replace(",", "")) == len(SVC.blocks)


def test_the_counters_are_readings_and_have_the_peak():
    info = report("info", SAMPLE)
    counters = {counter["name"]: counter["values"] for counter in info["counters"]}
    readings = {(values[0], values[3], values[5]) for values in SVC.readings}
    assert set(zip(counters["rss-bytes"], counters["heap-bytes"],
                   counters["major-collections"])) <= readings
    assert info["footprint"]["peak_bytes"] == max(values[1] for values in SVC.readings)
    assert info["duration"] == SVC.time / 1e6


def test_a_recording_is_followed_from_any_byte(tmp_path, chunk_sizes):
    content = SAMPLE.read_bytes()
    ends = [end for end, _ in coding.packets(content)]
    path = tmp_path / "growing.profview"
    path.write_bytes(content[:ends[0]])
    with serving(path) as server, path.open("ab", buffering=0) as file:
        for size in [*sorted(random.Random(1).sample(range(ends[0], len(content)), 4)), ends[-1]]:
            file.write(content[file.tell():size])
            follow(server)
            whole = coding.Decoded(content[:max(end for end in ends if end <= size)])
            for metric in "live-bytes", "native-bytes":
                top = server.api("top", metric=metric, by="function", limit=0, at="end")
                assert found(top) == expected(whole, metric, whole.time)
            assert server.api("info")["complete"] == (size == len(content))


def info_of(*packets):
    return report("info", "-", stdin=HEAD + b"".join(packets))


def parts_of(*records):
    footprint = info_of(packet(preamble(), *records, record(END, 0)))["footprint"]
    return [part["values"][-1] // 1_000_000 for part in footprint["parts"]], footprint["note"]


def test_the_resident_size_is_split():
    data = record(ALLOCATION, 1, MAJOR, 1, 5_000_000, 500, 0)
    buffer = record(ALLOCATION, 1, MALLOC, 0, 80_000_000, 1000, 0)
    heap = 60_000_000, 2_000_000
    assert parts_of(data, buffer, reading(1, 150_000_000, 0, 5_000_000, *heap)) == \
        ([40, 22, 80, 8], None)

    # What the heap has held is resident for sure, and what malloc gave out is not.
    garbage = record(ALLOCATION, 1, MAJOR, 1, 2_000_000, 200, 0), reading(9, 1, 0, 0, *heap)
    parts, note = parts_of(data, *garbage, record(RELEASE, 1, 0), buffer,
                           reading(9, 70_999_999, 0, 5_000_000))
    assert parts == [40, 16, 10, 5]
    assert "70.0 MB more than was resident" in note


def test_time_passes_while_nothing_is_allocated():
    readings = [reading(100_000, 4096) for _ in range(20_000)]
    info = info_of(packet(preamble(), *readings, record(END, 0)))
    assert 400 < len(info["times"]) < 510 and info["times"][-1] == 2000
    assert info["counters"][0]["values"] == [round(time * 10) * 4096 for time in info["times"]]


def test_a_handover_leaves_no_budget_met_on_stale_data():
    data = record(ALLOCATION, 1, MAJOR, 1, 5_000_000, 500, 0), reading(9, 50_000_000)
    content = HEAD + packet(preamble(), *data, record(HANDOVER, 1), reading(9), record(END, 0))
    assert report("check", "-", "--max-peak", "1GB", stdin=content, status=1)["passed"] is False
    assert [part["key"] for part in report("info", "-", stdin=content)["footprint"]["parts"]] == \
        ["heap", "native", "unaccounted"]


def test_a_recording_of_version_1_opens():
    assert SAMPLE.read_bytes()[12] == 1
    info = report("info", SAMPLE)
    assert info["complete"] and info["warnings"] == []
    assert "heap snapshot" in refusal("holders", SAMPLE)


def test_each_heap_snapshot_has_its_holders(chunk_sizes):
    content = HEAD + packet(preamble(), coding.heap_snapshots(), record(END, 0))
    first, last = (report("holders", "-", "--at", at, stdin=content) for at in ("1.5ms", "end"))
    assert [(root["name"], root["retained_bytes"]) for root in first["holders"]] == \
        [("App.kept", 10_016), ("App.gone", 800)]
    [kept] = last["holders"]
    assert (kept["file"], kept["line"], kept["retained_bytes"]) == ("app.ml", 3, 80_016)
    assert (kept["children"][0]["blocks"], kept["children"][0]["elements"]) == (800, 400)
    assert (last["heap"]["reachable_bytes"], last["heap"]["unreachable_bytes"]) == (80_016, 5000)


def verdict_on(kept, cpu_time=lambda i: i, on_stack=lambda i: 0):
    """Thirty snapshots from outside. Each function takes the second, and the sizes are in MB."""
    records = [coding.start(parts=8), record(FACT, "ocaml", 0, "4.14"), reading(1, 10**8),
               record(HOLDER, 0, "App.kept", "app.ml", 3), record(HOLDER, 0, "stack of f", "", 0)]
    for i in range(1, 31):
        sizes = kept(i) * 10**6, on_stack(i) * 10**6
        records += [record(HOLDING, 1, sizes[0], 1, 0), record(HOLDING, 2, sizes[1], 1, 0),
                    record(HEAP_SNAPSHOT, 10**6, 0, sum(sizes), 0, int(cpu_time(i) * 1e5), 30)]
    return report("leaks", "-", stdin=HEAD + packet(*records, record(END, 0)))


@pytest.mark.parametrize("size, cpu_time, verdict", [
    (lambda i: i, lambda i: i, "leak"),
    (lambda i: i, lambda i: i * i / 30, "leak"),  # each request costs more than the last
    (lambda i: min(i, 12), lambda i: min(i, 12), "leak"),  # the load stops
    (lambda i: max(i - 18, 1), lambda i: max(i - 18, i / 100), "leak"),  # the load starts late
    (lambda i: min(i, 12), lambda i: i, "clean"),
    (lambda i: min(i, 12), lambda i: i * i / 30, "clean"),
])
def test_the_verdict_on_snapshots_goes_by_work(size, cpu_time, verdict):
    assert verdict_on(size, cpu_time)["verdict"] == verdict


@pytest.mark.parametrize("moment", [3, 15, 22, 26, 29, 30])
def test_a_snapshot_in_the_middle_of_a_resize_hides_no_leak(moment):
    leaks = verdict_on(lambda i: i * (i != moment), on_stack=lambda i: i * (i == moment))
    assert [(suspect["name"], suspect["shape"]) for suspect in leaks["suspects"]] == \
        [("App.kept", "steady")]


@pytest.mark.parametrize("period", [2, 3, 7])
def test_a_queue_that_is_handed_over_and_freed_is_no_leak(period):
    leaks = verdict_on(lambda i: i % period, on_stack=lambda i: period * (i % period == 0))
    assert leaks["suspects"] == []


def test_a_snapshot_that_was_cut_counts_for_nothing():
    content = HEAD + packet(preamble(), coding.heap_snapshots()) + \
        packet(record(HOLDING, 2, 999_000, 1, 1))
    assert report("holders", "-", "--at", "end", stdin=content)["total_bytes"] == 80_016


@pytest.mark.parametrize("bad, cause", [
    (packet(record(HOLDING, 1, 8, 1, 0)), "a holder is not defined"),
    (packet(record(HOLDER, 1, "list", "", 0)), "a holder is not defined"),
    (packet(record(HEAP_SNAPSHOT, 0, 0, 1 << 63, 0, 0, 0)), "an amount is impossible"),
    (packet(record(HEAP_SNAPSHOT, 0, 2, 0, 0, 0, 0)), "a heap snapshot is of an unknown kind"),
    (packet(record(99)), "a record is of an unknown kind"),
    (packet(coding.start()), "the record of the start is missing or out of place"),
    (packet(record(RELEASE, 0, 5)), "an event is of a block that is not live"),
    (packet(record(PROMOTION, 0, 0)), "a block that is not young is promoted"),
    (packet(record(FINALISATION, 0, 0)), "a block that is not native is finalised"),
    (packet(record(ALLOCATION, 0, 0, 9, 1, 1, 0)), "a stack is not defined"),
    (packet(record(ALLOCATION, 0, 0, 0, 1, 9, 0)), "a block has too many samples"),
    (packet(record(ALLOCATION, 0, 0)), "a record runs past the end of its packet"),
    (packet(record(STACKS, 0, 1, 7)), "a frame is not defined"),
    (packet(record(FRAME, 0, 9, 0, 0)), "a name is not defined"),
    (packet(record(FACT, "a\x1bb", 0, "")), "a fact is malformed"),
    (packet(reading(1, -5)), "a reading is impossible"),
    (packet(record(END, 1 << 60)), "a time is impossible"),
    (packet(record(END, 0))[:-1] + b"\x01", "a packet fails its checksum"),
    (b"\xff" * 8, "a packet has an impossible size"),
    (packet(record(END, 0))[:-1], "the recording was cut or is still being written"),
])
def test_what_precedes_damage_is_shown(bad, cause):
    sound = packet(preamble(), record(ALLOCATION, 1000, MAJOR, 1, 30_000, 3, 0))
    info = info_of(sound, bad)
    assert info["metrics"][0]["final"] == 240_000
    assert not info["complete"]
    assert info["warnings"] == \
        [f"byte {len(HEAD + sound)}: {cause}; only the first 1.00 ms are shown"]


@pytest.mark.parametrize("content, cause", [
    (HEAD[:12] + b"\x03\0\0\0", "a newer profview wrote this recording (version 3;"),
    (HEAD.replace(b"\r\n", b"\n") + packet(preamble()), "it was copied as text"),
    (HEAD + packet(preamble())[:-1], "byte 16: the recording is cut short in its first packet"),
    (HEAD + packet(coding.start(rate=0.0)), "byte 16: the sample rate is impossible"),
])
def test_refusals(content, cause):
    assert cause in refusal("info", "-", stdin=content)


def test_names_stay_text():
    content = HEAD + packet(preamble(name="\x1b[2J"), record(FACT, "command", 0, "\x1b]0;x\x07"),
                            coding.every_kind(), record(HOLDER, 0, "\x1b[2J", "\x1b[H", 1),
                            coding.heap_snapshots(), record(END, 0))
    for command in "info", "top", "leaks", "holders":
        done = run(command, "-", stdin=content)
        assert done.stdout and "\x1b" not in done.stdout + done.stderr
