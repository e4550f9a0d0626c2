"""--fold, in the exports of whole stacks and in the table."""

import gzip
from collections import Counter

import pytest

from export.exported import expected_folded, export, folded, function_log
from export.protobuf import fields, packed
from harness import corpus, report


@pytest.fixture
def log(tmp_path):
    """main calls parse, which calls itself through term."""
    return function_log(tmp_path / "log", ("make", 40, 41), ("parse", 30, 50), ("term", 20, 60),
                        ("parse", 10, 90), ("main", 0, 100))


def pprof_stacks(data):
    """The values of the first sample type, by stack as folded stacks have it."""
    profile = fields(gzip.decompress(data))
    names = {function[1][0]: profile[6][function[2][0]].decode()
             for function in map(fields, profile[5])}
    locations = {location[1][0]: [names[fields(line)[1][0]] for line in location[4]]
                 for location in map(fields, profile[4])}
    stacks = Counter()
    for sample in map(fields, profile[2]):
        frames = [name for location in packed(sample[1][0]) for name in locations[location]]
        stacks[";".join(reversed(frames))] += list(packed(sample[2][0]))[0]
    return stacks


def test_a_stack_keeps_the_outermost_place_of_each_function(log):
    stacks = {"main": 20, "main;parse": 40, "main;parse;term": 39, "main;parse;term;make": 1}
    assert folded(log, "--fold") == stacks
    assert pprof_stacks(export(log, "pprof", "--fold")) == stacks


def test_a_path_to_callers_keeps_the_innermost(log):
    assert folded(log, "--fold", "--path", "make") == {"main;term;parse;make": 1}


@pytest.mark.parametrize("by", ["function", "file"])
def test_a_part_of_an_inlined_frame_is_folded(by):
    options = ["-e", corpus("pico/demo.elf"), "-e", corpus("pico/rom.elf"), "--by", by]
    stacks = Counter()
    for stack, value in folded("pico/two-core.bin", *options).items():
        stacks[";".join(dict.fromkeys(stack.split(";")))] += value
    assert folded("pico/two-core.bin", *options, "--fold") == stacks
    assert pprof_stacks(export("pico/two-core.bin", "pprof", *options, "--fold")) == stacks


def test_against_the_stacks_of_the_corpus():
    stacks = Counter()
    for stack, value in expected_folded("mame/md_tricks.folded").items():
        stacks[";".join(dict.fromkeys(stack.split(";")))] += value
    assert folded("mame/md_tricks.regs.tr", "-e", corpus("mame/md_tricks.elf"), "--fold") == stacks


def test_top_skips_a_row_that_the_path_has_had(log):
    def rows(*options):
        path = ["--path", "main", "--path", "parse", "--path", "term"]
        top = report("top", log, "--by", "function", "--inverted", *path, *options)
        return {row["key"]: row["value"] for row in top["rows"]}

    assert rows() == {"parse": 20, ".": 20}
    assert rows("--fold") == {"make": 1, ".": 39}
