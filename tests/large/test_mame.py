"""A MAME trace of 14 million lines."""

import pytest

from harness import large, report


@pytest.fixture(scope="module")
def trace():
    return large("corpus/mame/large/md_long.tr")


def test_instructions_by_address(trace):
    lines = large("corpus/mame/large/md_long.counts").read_text().splitlines()
    expected = {int(line.split()[0], 16): int(line.split()[1]) for line in lines}
    rows = report("top", trace, "--limit", 0)["rows"]
    assert {int(row["key"], 16): row["self"] for row in rows} == expected


def test_calls_follow_from_the_source(trace):
    rounds = 1700
    rows = report("top", trace, "-e", large("corpus/mame/large/md_long.elf"), "--by", "symbol",
                  "--metric", "calls", "--limit", 0)["rows"]
    calls = {row["name"]: row["self"] for row in rows}
    each_round = {"round_of_work": 1, "hot_loop": 2, "fib": 177, "dispatch": 1, "op_add": 5,
                  "op_twice": 5, "tail_caller": 1, "tail_callee": 1}
    assert {name: calls[name] / rounds for name in each_round} == each_round
    assert calls["leaf"] == 10 * rounds + calls["vblank"]


def test_nothing_is_left_out(trace):
    info = report("info", trace)
    assert (info["complete"], info["warnings"], info["times"][-1]) == (True, [], 13956619)
