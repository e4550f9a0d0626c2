"""Valid profiles that the corpus lacks: rare codes, odd tries, and snapshots in any order."""

import random
import resource
import subprocess
from collections import defaultdict

import pytest

from harness import BUILD, report, run
from spacetime.made import (ALLOCATION, DIRECT, INDIRECT, Address, Block, allocation, c_allocation,
                            call, ending, event, linked, magic, marshal, node, position, printed,
                            snapshot, sums)

ONE_SITE = {100: [(ALLOCATION, 110)]}


def words(*live):
    """The start of a file in which annotation i + 1 has live[i] words."""
    return magic() + snapshot(1, [(i + 1, 1, count) for i, count in enumerate(live)])


def test_the_long_header_and_the_longest_codes():
    data = magic() + snapshot(1.5, [(1, 2, 3)], [(1, 4)], wide=True)
    data += ending(ONE_SITE, call(9, node(100, *allocation(1))), wide=True)
    assert printed("-", 0, "--filename", stdin=data) == {"f": 3}
    assert report("info", "-", stdin=data)["times"] == [1.5]


def test_every_gc_figure_is_kept():
    counters = report("info", "-", stdin=words() + ending({}, 0))["counters"]
    want = {"minor-bytes": 8, "promoted-bytes": 16, "major-bytes": 24, "minor-collections": 4,
            "major-collections": 5, "heap-bytes": 6 * 64, "heap-chunks": 7, "compactions": 8,
            "top-heap-bytes": 9 * 64, "scanned-bytes": 80, "annotated-bytes": 88}
    assert {counter["name"]: counter["values"][0] for counter in counters} == want


def test_unknown_slots_of_the_frame_table_are_left_out():
    frames = {110: [position(b"a.ml", 1), Block(0, tag=1), position(b"b.ml", 2)]}
    data = words(5) + ending(ONE_SITE, call(9, node(100, *allocation(1))), frames)
    assert printed("-", 0, "--filename", stdin=data) == {"b.ml;a.ml": 5}


def test_a_node_without_a_shape_has_no_parts_but_keeps_its_ring():
    known = node(100, *allocation(1))
    shapeless = Block(250, known, 7, node(100, *allocation(2)), 0)
    known[1] = shapeless
    data = words(5, 6) + ending(ONE_SITE, call(9, shapeless))
    assert printed("-", 0, stdin=data) == {"110": 5, "": 6}
    assert "no stack" in report("info", "-", stdin=data)["warnings"][0]


def test_equal_stacks_become_one():
    shapes = {**ONE_SITE, 200: [(INDIRECT, 210)]}
    callees = call(100, node(100, *allocation(1)), 3, call(300, node(100, *allocation(2)), 4))
    finalisers = call(9, node(200, call(100, node(100, *allocation(3)), 5)))
    data = words(1, 10, 100) + ending(shapes, call(9, node(200, callees)), finalisers=finalisers)
    assert run("print", "-", 0, stdin=data).stdout == "110;210 111\n"
    assert run("print", "-", "--mode=indirect-calls", stdin=data).stdout == "210 12\n"


def test_counts_have_64_bits():
    shapes = {100: [(DIRECT, 110), (INDIRECT, 120), (ALLOCATION, 130)]}
    trie = call(9, node(100, 0, 2**40 + 1, call(500, 0, 2**33), *allocation(1)))
    data = magic() + snapshot(1, [], [(1, 2**55 + 1)]) + ending(shapes, trie)
    assert printed("-", "--mode=calls", stdin=data) == {"110": 2**40 + 1, "120": 2**33}
    assert printed("-", "--mode=allocations", 0, stdin=data) == {"130": 2**55 + 1}


def test_high_annotations_and_the_one_that_sites_share():
    high, last = 2**26 - 2, 2**26 - 1
    shapes = {100: [(ALLOCATION, 110), (ALLOCATION, 120), (ALLOCATION, 130)]}
    trie = call(9, node(100, *allocation(high), *allocation(last), *allocation(last)))
    data = magic() + snapshot(1, [], [(high, 1), (last, 20), (last, 300)]) + ending(shapes, trie)
    assert printed("-", "--mode=allocations", 0, stdin=data) == {"110": 1, "": 320}


def test_cycles_in_the_trie_end():
    shapes = {100: [(DIRECT, 110), (INDIRECT, 120), (ALLOCATION, 130)]}
    callees = call(500, 0, 2)
    callees[4] = callees
    ring = node(100, 0, 1, callees, *allocation(1))
    root = call(9, ring)
    ring[2] = root[4] = root
    data = words(5) + ending(shapes, root)
    assert printed("-", 0, stdin=data) == {"130": 5}
    assert printed("-", "--mode=calls", stdin=data) == {"110": 1, "120": 2}


def test_a_clock_that_goes_back():
    data = magic() + snapshot(2) + snapshot(1) + event(b"", 0.5) + snapshot(3) + ending({}, 0)
    info = report("info", "-", stdin=data)
    assert info["times"] == [2, 2, 3]
    assert info["events"] == [{"time": 0.5, "name": ""}]
    assert "clock goes back" in info["warnings"][0]


def default_stack_limit():
    resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))


def deep(depth):
    """A profile whose one stack has this many frames. All but two are in C, which is quickest."""
    inner = node(100, *allocation(1))
    data = words(5) + ending(ONE_SITE, call(9, call(7, inner)))
    link = bytes([0xD1, 0x40 + 7 * 2 + 1])
    start = data.rindex(b"\x84\x95\xa6\xbe", 0, -21)
    body = data[start + 20:-21].replace(link, link * (depth - 2)) + b"\x40" * 3 * (depth - 3)
    return data[:start + 4] + len(body).to_bytes(4, "big") + bytes(12) + body + data[-21:]


def test_a_stack_500000_frames_deep(tmp_path):
    (tmp_path / "deep").write_bytes(deep(500_000))
    limit = {"preexec_fn": default_stack_limit}
    run("process", tmp_path / "deep", **limit)
    assert printed(tmp_path / "deep.p", 0, **limit) == {"110": 5}
    assert report("top", tmp_path / "deep.p", "--inverted", **limit)["total"] == 40
    folded = run("export", "--format=folded", "-o-", tmp_path / "deep", **limit).stdout
    assert folded.count(";") == 500_000 - 1


def test_a_stack_past_the_limit_is_refused():
    assert report("top", "-", stdin=deep(1_000_000))["total"] == 40
    assert "1,000,000" in run("top", "-", stdin=deep(1_000_001), status=1).stderr


def random_history(seed, sites, count):
    """For each snapshot, {annotation: (blocks, words, allocated)}; few change at a time."""
    chance, state, history = random.Random(seed), {}, []
    for _ in range(count):
        for annotation in chance.sample(range(1, sites + 1), chance.choice([0, 1, 5, sites // 2])):
            blocks = chance.choice([0, 1, 70, 40000])
            before = state.get(annotation, (0, 0, 0))[2]
            state[annotation] = (blocks, blocks * 3, before + chance.choice([1, 64, 1 << 20]))
        history.append(dict(sorted(state.items())))
    return history


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("style", ["alike", "never alike", "shuffled"])
def test_comparing_bytes_gives_what_decoding_every_cell_does(style, seed, tmp_path):
    sites, history = 400, random_history(seed, 400, 8)
    data = magic()
    for index, state in enumerate(history):
        cells = list(state.items())
        if style == "shuffled":
            random.Random(index // 2).shuffle(cells)
        data += snapshot(index, [(key, *values[:2]) for key, values in cells if values[0]],
                         [(key, values[2]) for key, values in cells],
                         wide=style == "never alike" and index % 2)
    shapes = {100: [(ALLOCATION, 1000 + i) for i in range(1, sites + 1)]}
    fields = (field for i in range(1, sites + 1) for field in allocation(i))
    (tmp_path / "made").write_bytes(data + ending(shapes, call(9, node(100, *fields))))
    for index, state in enumerate(history):
        for column, mode in enumerate(["blocks", "words", "allocations"]):
            assert printed("--mode", mode, tmp_path / "made", index) == {
                str(1000 + key): values[column] for key, values in state.items() if values[column]}


def test_a_c_allocation_counts_for_each_of_its_callers():
    shapes = {100: [(DIRECT, 110), (DIRECT, 120)]}
    trie = call(9, node(100, c_allocation(7, 1), 1, call(8, c_allocation(7, 2)), 1))
    rows = report("top", "-", stdin=words(1, 2) + ending(shapes, trie))["rows"]
    assert {row["name"]: row["self"] for row in rows if row["self"]} == {
        "C call from f:110": 8, "C call from f:120": 16}


@pytest.mark.parametrize("shape", ["--seed=1 --depth=3", "--seed=2 --change=300",
                                   "--seed=3 --depth=30 --change=0"])
def test_a_generated_profile_reads_back_as_generated(shape, tmp_path):
    command = [BUILD / "bench/generate_spacetime", "--sites=700", "--snapshots=4", "--unchanged=1",
               "--list=1", *shape.split(), tmp_path / "generated"]
    listings = defaultdict(str)
    for line in subprocess.check_output(command, text=True).splitlines(keepends=True):
        mode, index, rest = line.split(" ", 2)
        listings[mode, index] += rest
    assert len(listings) >= 3 * 5 + 1
    for (mode, index), listing in listings.items():
        indexes = [] if mode.endswith("calls") else [index]
        assert printed("--mode", mode, tmp_path / "generated", *indexes) == sums(listing)


def test_a_legacy_file_with_symbols_and_every_kind_of_entry():
    def stack(address, symbol, place, is_c):
        return linked([Block(Address(address), Block(symbol), linked([Block(*place)]), is_c)])

    ocaml = stack(10, b"camlShop__add_12", (b"shop.ml", 3, 4, 5), 0)
    c = stack(20, b"caml_alloc", (b"alloc.c", 46, -1, -1), 1)
    full = Block(ocaml, 70000, 140000, 2**40, tag=2)
    snapshots = [Block(1.0, 0, linked([full, Block(c, 3 << 32 | 2 << 16 | 1, tag=1)])),
                 Block(2.0, 0, linked([full, Block(c, 9)]))]
    data = marshal(Block(linked(snapshots), linked([Block(ocaml, 4, tag=1)]), 1, 3.0))
    for mode, index, want in [
            ("words", [0], {"3,4-5,camlShop__add_12": 140000, "46,-1--1,caml_alloc": 2}),
            ("blocks", [1], {"3,4-5,camlShop__add_12": 70000}),
            ("allocations", [1], {"3,4-5,camlShop__add_12": 2**40, "46,-1--1,caml_alloc": 9}),
            ("indirect-calls", [], {"3,4-5,camlShop__add_12": 4})]:
        assert printed("-", "--line-number", "--symbol", "--mode", mode, *index, stdin=data) == want
    assert report("top", "-", "--by=function", stdin=data)["rows"][0]["name"] == "Shop.add"
