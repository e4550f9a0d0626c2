"""The flags and the line format of `print`."""

import re

import pytest

from harness import corpus, refusal, run, standin
from spacetime.made import (ALLOCATION, DIRECT, allocation, call, ending, magic, node, position,
                            printed, snapshot)

ZOO = "spacetime/zoo.spacetime"


def inlined(file=b"inner.ml"):
    shapes = {100: [(DIRECT, 110)], 200: [(ALLOCATION, 210)]}
    frames = {210: [position(b"outer.ml", 1), position(file, 2)]}
    trie = call(9, node(100, node(200, *allocation(1)), 1))
    return magic() + snapshot(1, [(1, 2, 7)]) + ending(shapes, trie, frames)


@pytest.mark.parametrize("flags, line", [
    ("", "210;210;110 7"),
    ("--symbol --mode=blocks", "210;210;110 2"),
    ("--filename", "inner.ml;outer.ml;f 7"),
    ("--filename -i", "f;outer.ml;inner.ml 7"),
    ("--line-number --inverted", "110,0-1;1,0-1;2,0-1 7"),
    ("--symbol --filename", "inner.ml,210;outer.ml,210;f,110 7"),
    ("--symbol --line-number --filename", "inner.ml,2,0-1,210;outer.ml,1,0-1,210;f,110,0-1,110 7"),
])
def test_parts_of_a_line(flags, line):
    assert run("print", "-", 0, *flags.split(), stdin=inlined()).stdout == line + "\n"


def test_a_file_name_cannot_reach_the_terminal_or_start_a_line():
    output = run("print", "--filename", "-", 0, stdin=inlined(b"a\x1b[2J\nb")).stdout
    assert output.lower() == "a\\x1b[2j\\x0ab;outer.ml;f 7\n"


def test_an_executable_gives_raw_symbols_and_lines_in_c():
    stacks = printed("-e", standin("zoo"), "--filename", "--line-number", "--symbol",
                     corpus(ZOO), 5)
    assert any(re.match(r"zoo\.ml,\d+,\d+-\d+,camlZoo__ping_174;", stack) for stack in stacks)
    assert any(re.match(r"\S*alloc\.c,103,-1--1,caml_alloc_string;", stack) for stack in stacks)


@pytest.mark.parametrize("arguments, cause", [
    ([], "needs the INDEX"),
    (["--mode=calls", "0"], "takes no INDEX"),
    (["--mode=bytes", "0"], "not 'bytes'"),
    (["last"], "not 'last'"),
])
def test_bad_usage(arguments, cause):
    assert cause in refusal("print", corpus(ZOO), *arguments, status=2)


def test_what_the_profile_lacks():
    assert "snapshot 6" in refusal("print", corpus(ZOO), 6)
    assert "'calls'" in refusal("print", "--mode=calls", corpus("spacetime/zoo-4.04.spacetime"))
