"""Cut, corrupt and hostile files: what is sound is shown, and the rest is named in one line."""

import json
import random
import struct
import subprocess

import pytest

from harness import PROFVIEW, corpus, refusal, report
from spacetime.made import (ALLOCATION, Address, Block, Raw, allocation, call, ending, event,
                            linked, magic, marshal, node, position, printed, snapshot)

SHAPES = {100: [(ALLOCATION, 110), (ALLOCATION, 120)]}
FIRST = snapshot(1, [(1, 1, 5), (2, 1, 6)], [(1, 5), (2, 6)])
LAST = snapshot(3, [(1, 1, 7), (2, 1, 6)], [(1, 7), (2, 6)])
END = ending(SHAPES, call(9, node(100, *allocation(1), *allocation(2))))
GC = Block(*range(9))


def info_or_refusal(path):
    done = subprocess.run([PROFVIEW, "info", "--json", "--no-cache", path], capture_output=True,
                          timeout=300)
    if done.returncode == 0:
        return json.loads(done.stdout)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1), done.stderr
    return None


def only_warning(data):
    info = report("info", "-", stdin=data)
    assert not info["complete"]
    [warning] = info["warnings"]
    assert warning.startswith("byte ")
    return warning


def test_any_prefix_gives_the_snapshots_that_it_holds(tmp_path):
    data = magic() + FIRST + event(b"half", 2.0) + LAST + END
    ends = [data.index(FIRST) + len(FIRST), data.index(LAST) + len(LAST)]
    for size in [*range(0, len(data), 5), *ends, len(data) - 1]:
        (tmp_path / "cut").write_bytes(data[:size])
        info = info_or_refusal(tmp_path / "cut")
        whole = sum(end <= size for end in ends)
        assert bool(info) == bool(whole)
        if info:
            assert info["totals"]["live-bytes"] == [88, 104][:whole]
            assert f"byte {size}: the file ends early" in info["warnings"][0]


@pytest.mark.parametrize("name", ["churn.spacetime", "shop-leak.legacy.p"])
def test_changed_bytes_give_a_result_or_one_line(name, tmp_path):
    data, chance = corpus(f"spacetime/{name}").read_bytes(), random.Random(1)
    for _ in range(30):
        changed = bytearray(data)
        changed[chance.choice([-1, 1]) * chance.randrange(5000)] = chance.randrange(256)
        (tmp_path / "changed").write_bytes(changed)
        info = info_or_refusal(tmp_path / "changed")
        assert not info or info["complete"] or info["warnings"]


def test_a_cut_trie_keeps_the_stacks_before_the_cut():
    data = magic() + FIRST + END[:-21 - 3 - 11]
    assert "some stacks are missing" in only_warning(data)
    assert printed("-", 0, stdin=data) == {"110": 5, "": 6}


@pytest.mark.parametrize("value, cause", [
    (Block(float("nan"), GC, Block(), 0, 0, 0), "a time"),
    (Block(2.0, GC, Block(1, 9, 9, 2, 1), 0, 0, 0), "the live blocks"),
    (Block(2.0, GC, Block(1, 9, 9, 2, 1, -1), 0, 0, 0), "a count"),
    (Block(2.0, GC, Block(1, 9, 9), 0, 0, Block(1, 9, Block(1 << 26, 1, 0))), "an annotation"),
    (Block(2.0, GC, Block(), 0, 0, Block(1, 1 << 61, 0)), "a count"),
    (Block(2.0, GC, Raw(struct.pack(">BQ", 0x13, 3 << 60))), "a snapshot"),
    (Block(2.0, GC, Raw(struct.pack(">BQ", 0x13, 3 << 60)), 0, 0, 0), "its stated length"),
])
def test_a_damaged_snapshot_costs_only_itself(value, cause):
    data = magic() + FIRST + marshal(0) + marshal(value) + LAST + END
    assert f"{cause}; 1 damaged record is left out" in only_warning(data)
    assert printed("-", 1, stdin=data) == {"110": 7, "120": 6}
    assert printed("-", 1, "--mode=allocations", stdin=data) == {"110": 7, "120": 6}


@pytest.mark.parametrize("record", [event(5, 1.0), event(b"name", float("inf"))],
                         ids=["name", "time"])
def test_a_damaged_event_costs_only_itself(record):
    data = magic() + FIRST + record + LAST + END
    assert "1 damaged record" in only_warning(data)
    assert printed("-", 1, stdin=data) == {"110": 7, "120": 6}


def looping(head):
    cell = Block(head, 0)
    cell[1] = cell
    return cell


@pytest.mark.parametrize("table, cause", [
    (looping(Block(Address(1), 0)), "loops"),
    (linked([Block(Address(1), looping(position(b"f", 1)))]), "loops"),
    (linked([Block(1, 0)]), "an address"),
    (Raw(b"\x04\x07"), "does not exist"),
    (Raw(struct.pack(">BQ", 0x13, 1 << 62)), "a record or a list"),
    (Raw(struct.pack(">BQ", 0x15, 1 << 62)), "its stated length"),
    (Raw(b"\x1f"), "expected"),
])
def test_a_damaged_table(table, cause):
    assert cause in only_warning(magic() + FIRST + marshal(1) + marshal(9.0) + marshal(table))


@pytest.mark.parametrize("callee, cause", [
    (node(100, 0), "does not fit"),
    (Raw(b"\x05\x10\x00"), "does not exist"),
    (Raw(struct.pack(">BQB", 0x13, 1 << 41, 0x41)), "its stated length"),
    (Block(1, 2, tag=1), "a trie node"),
    (b"text", "a trie node"),
    (Raw(b"\x40\x40"), "ends before its stated length"),
])
def test_a_damaged_trie(callee, cause):
    assert cause in only_warning(magic() + FIRST + ending(SHAPES, call(9, callee)))


def test_a_claimed_length_costs_nothing():
    huge = struct.pack(">IIQQQ", 0x8495A6BF, 0, 1 << 60, 1 << 60, 0)
    assert "ends early" in only_warning(magic() + FIRST + marshal(0) + huge + b"\xe0")
    assert "ends early" in only_warning(magic() + FIRST + marshal(1) + marshal(9.0) + huge)


def test_a_legacy_stack_that_loops():
    entry = Block(looping(Block(Address(1), 0, 0, 0)), 5)
    data = marshal(Block(linked([Block(1.0, 0, linked([entry]))]), 0, 0, 1.0))
    assert "loops" in refusal("info", "-", stdin=data)


@pytest.mark.parametrize("data, cause", [
    (magic(version=1), "version 1"),
    (magic(features=3), "features"),
    (magic(), "did not exit normally"),
    (magic() + event(b"x" * 65537, 1.0), "limit of 64 KiB"),
    (magic() + snapshot(1, [], [(1, 2**56 - 1)] * 200), "64 bits"),
], ids=range(5))
def test_refusals(data, cause):
    assert cause in refusal("info", "-", stdin=data)
