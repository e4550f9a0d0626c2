"""Traces that no corpus has: rare but valid ones, damaged ones, and hostile ones."""

import math
import random
import struct
from collections import Counter

import pytest

from harness import corpus, refusal, report, run
from memtrace.decoder import decode
from memtrace.expected import exported
from memtrace.writer import (PID, alloc, collect, event, info, location, miss, packet, position,
                             preamble, promote, repeat)

ONE_BLOCK = packet(alloc(miss(1), time=10), ids=(0, 1))


@pytest.fixture
def trace(tmp_path):
    """Writes its arguments to a file."""
    def write(*parts):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.ctf"
        path.write_bytes(b"".join(parts))
        return path
    return write


def stacks(path):
    return exported(path, "--metric", "allocated-bytes")


def only_warning(path, complete):
    found = report("info", path)
    assert found["complete"] == complete
    (warning,) = found["warnings"]
    return warning


# ---- Valid ----

def test_a_32_bit_program(trace):
    path = trace(preamble(word_bits=32, rate=0.25),
                 packet(alloc(miss(1), length=5, samples=3), ids=(0, 1)))
    assert report("top", path, "--size", "20..20")["total"] == 3 * 4 * 4
    assert report("top", path, "--metric", "live-blocks")["total"] == 3 * 4 / 6


def test_numbers_of_eight_bytes(trace):
    path = trace(preamble(), packet(alloc(miss(1), length=2**40, samples=2**33), ids=(0, 1)),
                 packet(collect(2**50 - 1, time=5), ids=(2**50, 2**50)))
    found = report("info", path)
    assert (found["peak"]["value"], found["totals"]["live-bytes"][-1]) == (2**36, 0)
    assert [bin["low"] for bin in report("histogram", path)["size"]] == [2**43]


def test_codes_without_frames_add_none(trace):
    path = trace(preamble(), packet(location(4)),
                 packet(alloc(miss(4), miss(1), miss(9), miss(2)), alloc(), alloc(miss(4)),
                        ids=(0, 3)))
    assert stacks(path) == {("App.f1", "App.f2"): 8, ("(no frames left)",): 16}


def test_codes_with_equal_frames_are_one_site(trace):
    path = trace(preamble(), packet(location(4, position("App.f1", line=1)),
                                    location(5, position("App.f1", line=1, columns=(3, 9)))),
                 packet(alloc(miss(1)), alloc(miss(4)), alloc(miss(5)), ids=(0, 3)))
    assert [row["self"] for row in report("top", path)["rows"]] == [16, 8]


def test_inlined_functions_count_apart_or_for_their_symbol(trace):
    path = trace(info(), packet(location(1, position("Lib__A.outer"), position("Lib__B.inner"))),
                 ONE_BLOCK)
    assert stacks(path) == {("Lib.A.outer", "Lib.B.inner"): 8}
    assert exported(path, "--by", "symbol") == {("Lib__A.outer",): 8}


def test_a_prefix_past_the_stack_still_fills_the_cache(trace):
    path = trace(preamble(), packet(alloc(miss(1)), alloc(miss(2), miss(3), prefix=5),
                                    alloc(repeat(2, 1)), ids=(0, 3)))
    assert stacks(path) == {("App.f1",): 16, ("App.f2", "App.f3"): 8}


def test_equal_times_keep_the_order_of_the_file(trace):
    path = trace(preamble(),
                 packet(alloc(miss(1), time=5), collect(0, time=20), ids=(0, 1)),
                 packet(alloc(miss(2), time=1, samples=2), alloc(time=20, samples=4, prefix=1),
                        ids=(10000, 10002), domain=1))
    peak = report("info", path)["peak"]
    assert (peak["time"], peak["value"]) == (20 / 1e6, 48)


def test_many_forks_from_one_stack(trace):
    """Each is met twice, so it must be found again among its siblings."""
    codes = range(4, 3000)
    path = trace(preamble(), packet(*(location(n, position(f"App.f{n}")) for n in codes)),
                 packet(*[alloc(miss(1), miss(n), miss(2)) for n in codes] * 2,
                        ids=(0, 2 * len(codes))))
    assert stacks(path) == {("App.f1", f"App.f{n}", "App.f2"): 16 for n in codes}


def test_a_bushy_tree_that_fills_several_chunks_of_its_cache(trace, tmp_path):
    rng = random.Random(1)
    made = [rng.choices([1, 2, 3], k=rng.randrange(1, 60)) for _ in range(8000)]
    path = trace(preamble(), packet(*(alloc(*map(miss, codes)) for codes in made),
                                    ids=(0, len(made))))
    assert len({tuple(codes[:n]) for codes in made for n in range(61)}) > 2 * 65536
    run("process", path, "-o", tmp_path / "cache")
    counts = Counter(tuple(f"App.f{code}" for code in codes) for codes in made)
    assert stacks(tmp_path / "cache") == {stack: 8 * count for stack, count in counts.items()}


@pytest.mark.parametrize("threads", ["1", "2"])
def test_one_packet_of_a_million_frames(trace, threads):
    deep = [miss(1), miss(1), *[repeat(1, 255)] * 400]
    path = trace(preamble(), packet(*(alloc(*deep, miss(2 + n % 2), samples=n) for n in range(10)),
                                    ids=(0, 10)))
    top = report("top", path, "--by", "function", env={"PROFVIEW_THREADS": threads})
    assert [(row["function"], row["self"]) for row in top["rows"]] == [
        ("App.f3", 25 * 8), ("App.f2", 20 * 8), ("App.f1", 0)]


def test_a_trace_without_samples(trace):
    path = trace(info())
    assert "no samples" in only_warning(path, complete=True)
    assert report("top", path)["rows"] == report("histogram", path)["size"] == []


def test_text_from_a_trace_stays_text(trace):
    path = trace(info(context=b"\x1b[2J\xff%s"), packet(location(1, position(b"A.\x1b]0;\xfe"))),
                 ONE_BLOCK)
    assert report("info", path)["properties"]["context"] == "\x1b[2J\ufffd%s"
    assert "\x1b" not in run("info", path).stdout + run("top", path).stdout


# ---- Damaged: what is sound is shown ----

def test_packets_of_a_forked_child_are_skipped(trace):
    child = packet(alloc(miss(2), miss(3)), collect(1), ids=(1, 2), pid=PID + 1)
    path = trace(preamble(), ONE_BLOCK, child, packet(alloc(prefix=1, time=10), ids=(1, 2)))
    assert "forked child" in only_warning(path, complete=True)
    assert exported(path, "--at", "end") == {("App.f1",): 16}


@pytest.mark.parametrize("rest, cause", [
    (ONE_BLOCK, "repeats earlier allocations"),
    (b"\0" * 100, "damaged header"),
    (packet(ids=(1, 1), version=2), "damaged header"),
    (ONE_BLOCK[:4] + struct.pack("<I", 8) + ONE_BLOCK[8:], "damaged header"),
    (ONE_BLOCK[:4] + struct.pack("<I", 2**32 - 8) + ONE_BLOCK[8:], "ends inside a packet"),
    (packet(event(5, 10), ids=(1, 1)), "kind 5"),
    (packet(event(0, 10), ids=(1, 1)), "kind 0"),
    (packet(event(117, 10), ids=(1, 2)), "kind 117"),
    (packet(alloc(miss(2), time=10)[:-1], ids=(1, 2)), "past the end of its packet"),
    (packet(collect(300, time=10)[:-1], ids=(1, 1)), "past the end of its packet"),
    (packet(b"\1", ids=(1, 1)), "past the end of its packet"),
    (packet(alloc(time=10, source=3), ids=(1, 2)), "unknown source"),
    (packet(alloc(time=10, length=-1), ids=(1, 2)), "impossible length"),
    (packet(alloc(time=10, length=2**62), ids=(1, 2)), "impossible length"),
    (packet(alloc(time=10, samples=-1), ids=(1, 2)), "sample count"),
    (packet(alloc(time=10, prefix=-1), ids=(1, 2)), "prefix"),
    (packet(alloc(time=2**62), ids=(1, 2), time=2**62), "impossible time"),
    (packet(ids=(1, 7)), "as many allocations as its header says"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_reading_stops_at_damage(trace, rest, cause):
    path = trace(preamble(), ONE_BLOCK, rest)
    warning = only_warning(path, complete=False)
    assert cause in warning
    assert 0 <= int(warning.split()[1].rstrip(":")) - len(preamble() + ONE_BLOCK) < len(rest)
    assert stacks(path) == {("App.f1",): 8}


def test_events_of_unknown_or_dead_blocks_are_ignored(trace):
    fates = [collect(7, 10), promote(-9, 10), promote(0, 10), promote(0, 10), collect(0, 10),
             collect(0, 10), promote(0, 10)]
    path = trace(preamble(), ONE_BLOCK, packet(*fates, ids=(1, 1)))
    assert "and 4 more: ignored" in only_warning(path, complete=True)
    totals = report("info", path)["totals"]
    assert (totals["live-bytes"][-1], totals["promoted-bytes"][-1]) == (0, 8)


@pytest.mark.parametrize("check", [(1, 0, 99), (1, 5, 1), (20000, 0, 0)])
def test_a_failed_self_check(trace, check):
    path = trace(preamble(), ONE_BLOCK, packet(alloc(time=10), ids=(1, 2), check=check))
    assert "stacks from there on may be wrong" in only_warning(path, complete=False)
    assert report("top", path)["total"] == 16


@pytest.mark.parametrize("damage, stack", [
    (location(4, position(9)), ("App.f1", "??")),
    (location(4, position("App.f4"))[:-1], ("App.f1",)),
    (location(4, position("App.f4")) + event(77), ("App.f1", "App.f4")),
])
def test_a_damaged_location_costs_only_names(trace, damage, stack):
    path = trace(preamble(), packet(damage), packet(alloc(miss(1), miss(4)), ids=(0, 1)))
    assert "names are unreliable" in only_warning(path, complete=True)
    assert stacks(path) == {stack: 8}


def test_a_clock_step_moves_later_events(trace):
    second = 1_000_000
    path = trace(preamble(),
                 packet(alloc(miss(1), time=5 * second), alloc(time=3 * second), ids=(0, 2),
                        time=5 * second),
                 packet(collect(1, time=4 * second), ids=(2, 2), time=3 * second))
    assert "clock was set back" in only_warning(path, complete=True)
    assert report("top", path, "--collected", "6..6", "--lifetime", "1..1")["total"] == 8


def test_no_block_dies_before_it_is_born(trace):
    path = trace(preamble(), ONE_BLOCK, packet(collect(9999, time=3), ids=(10000, 10000), domain=1))
    assert min(report("info", path)["totals"]["live-bytes"]) == 0
    assert report("top", path, "--lifetime", "0..0")["total"] == 8


def test_a_cut_keeps_every_whole_packet(trace):
    path = corpus("memtrace/phases.ctf")
    content, starts = path.read_bytes(), decode(path).packets
    for start, end in zip(starts[1:], starts[2:] + [len(content)]):
        samples = sum(block.samples for block in decode(trace(content[:start])).blocks)
        for cut in start + 1, start + 40, end - 1:
            found = report("info", "-", stdin=content[:cut])
            assert not found["complete"]
            assert found["warnings"][0].startswith(f"byte {start}: the file ends inside a packet")
            allocated = found["totals"]["allocated-bytes"] or [0]
            assert allocated[-1] == round(samples * 8 / decode(path).rate)


# ---- Refused ----

def test_a_cut_inside_the_first_packet(trace):
    for cut in range(4, len(info()), 5):
        assert "ends inside its first packet" in refusal("info", trace(info()[:cut]))


@pytest.mark.parametrize("content, cause", [
    (b"\xc1\x1f\xfc\xc1" + bytes(range(100, 116)) + bytes(4076), "not a memtrace trace"),
    (b"\xc1\xfc\x1f\xc1" + bytes(200), "not a memtrace trace"),
    (b"\xc1\x1f\xfc\xc1" + b"\xf8" * 200, "not a memtrace trace"),
    (ONE_BLOCK, "not a memtrace trace"),
    (info(version=4), "version 4 is not supported"),
    (info(word_bits=16), "word size is 16 bits"),
    *((info(rate=rate), "sample rate") for rate in (0, -1, 1.5, math.nan, math.inf, 5e-324)),
    (info() + packet(location(1, position("f" * 70000))), "limit"),
    (preamble() + packet(alloc(miss(1), miss(1), *[repeat(1, 255)] * 4000), ids=(0, 1)),
     "limit of 1,000,000 frames"),
    (info() + b"".join(packet(domain=number) for number in range(4097)), "limit of 4,096 domains"),
    (preamble() + packet(*[alloc(samples=2**62)] * 3, ids=(0, 3)), "overflow"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(trace, content, cause):
    assert cause in refusal("info", trace(content))


def test_the_deepest_stack_allowed(trace):
    codewords = [miss(1), miss(1), *[repeat(1, 255)] * 3906, repeat(1, 61)]
    path = trace(preamble(), packet(alloc(*codewords), ids=(0, 1)))
    assert report("info", path)["properties"]["max_backtrace_length"] == 1_000_000
    assert [(row["self"], row["total"]) for row in report("top", path)["rows"]] == [(8, 8)]
