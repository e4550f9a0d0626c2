"""Names for Spacetime profiles, from executables and from symbol lists."""

import collections
import re
import subprocess

import pytest

from harness import ROOT, corpus, refusal, report, run, standin

NAMED = ["shop-leak", "shop-fixed", "zoo", "zoo-pie", "zoo-4.04"]


def profile(name):
    return corpus(f"spacetime/{name}.spacetime")


def listing(name):
    return corpus(f"spacetime/{name}.symbols")


def live_words(path, by, *options):
    rows = report("top", path, "--at", "end", "--by", by, "--limit", 0, *options)["rows"]
    return [(row, row["self"] // 8) for row in rows if row["self"]]


def assert_named(name, path, *options):
    """Each live word has the symbol, and in C the line, that NAME.functions.txt gives."""
    by_symbol, by_c_line = collections.Counter(), collections.Counter()
    for line in corpus(f"spacetime/{name}.functions.txt").read_text().splitlines():
        symbol, *place, words = line.split()
        by_symbol[symbol] += int(words)
        if place:
            by_c_line[symbol.removesuffix(".part.0"), place[0]] += int(words)
    assert {row["name"]: words for row, words in live_words(path, "symbol", *options)} == by_symbol
    found = collections.Counter()
    for row, words in live_words(path, "site", *options):
        if row["file"] and row["file"].endswith(".c"):
            found[row["function"], f"{row['file']}:{row['line']}"] += words
    assert found == by_c_line


def assert_unused(path, executable, reason):
    done = run("top", path, "-e", executable, "--by", "symbol", "--json")
    assert reason in done.stderr and str(executable) in done.stderr
    assert done.stdout == run("top", path, "--by", "symbol", "--json").stdout


def rebuilt(tmp_path, name, start, shift):
    """The executable that a change to the function before `start` would give."""
    lines = listing(name).read_text().splitlines()
    first = next(int(line.split()[1], 16) for line in lines if line.endswith(start))
    records = [line.split(" ", 2) for line in lines[1:]]
    moved = [f"{kind} {int(at, 16) + shift * (int(at, 16) >= first):x} {rest}"
             for kind, at, rest in records]
    (tmp_path / "rebuilt.symbols").write_text("\n".join([lines[0], *moved]))
    return tmp_path / "rebuilt.symbols"


@pytest.mark.parametrize("name", NAMED)
@pytest.mark.parametrize("source", [standin, listing])
def test_every_expected_function(name, source):
    assert_named(name, profile(name), "-e", source(name))
    assert report("info", profile(name), "-e", source(name))["warnings"] == []


def test_names_are_readable():
    rows = live_words(profile("shop-leak"), "function", "-e", standin("shop-leak"))
    names = {row["name"] for row, _ in rows}
    assert {"Stdlib.Hashtbl.replace", "Shop.create"} <= names
    assert not [name for name in names if re.match("caml[A-Z]", name)]


@pytest.mark.parametrize("options", [[], ["-S"], ["-n", "-l"]])
def test_nm_output_of_a_movable_program(tmp_path, options):
    (tmp_path / "nm").write_bytes(subprocess.check_output(["nm", *options, standin("zoo-pie")]))
    expected, found = (live_words(profile("zoo-pie"), "symbol", "-e", source)
                       for source in (standin("zoo-pie"), tmp_path / "nm"))
    assert [(row["name"], n) for row, n in found] == [(row["name"], n) for row, n in expected]


@pytest.mark.parametrize("encoding, end", [
    ("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("ascii", "\r")])
def test_a_list_as_people_save_it(tmp_path, encoding, end):
    text = "Symbols of zoo\r\n\r\n" + f" {end}".join(listing("zoo").read_text().splitlines())
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert_named("zoo", profile("zoo"), "-e", tmp_path / "list")


def test_a_cache_is_named_for_one_run(tmp_path):
    cache = tmp_path / "zoo.p"
    run("process", profile("zoo-pie"), "-o", cache)
    before = cache.read_bytes()
    assert_named("zoo-pie", cache, "-p", "-e", standin("zoo-pie"))
    assert cache.read_bytes() == before


def test_a_named_cache_takes_another_executable(tmp_path):
    cache = tmp_path / "zoo.p"
    run("process", profile("zoo"), "-e", listing("zoo"), "-o", cache)
    assert_named("zoo", cache)
    assert_named("zoo", cache, "-e", standin("zoo"))
    assert_named("zoo", cache, "-e", standin("shop-leak"))


@pytest.mark.parametrize("source", [standin, listing])
def test_prof_spacetime_file_of_a_movable_program(source):
    assert_named("shop-leak", corpus("spacetime/shop-leak.legacy.p"), "-e", source("shop-leak"))


@pytest.mark.parametrize("name, other", [
    ("zoo", "zoo-4.04"), ("zoo", "shop-leak"), ("zoo-pie", "zoo"), ("shop-leak", "zoo-pie"),
    ("workers", "zoo")])
def test_another_program(name, other):
    assert_unused(profile(name), standin(other), "wrong executable")


@pytest.mark.parametrize("file, start, shift", [
    ("shop-leak.spacetime", "camlShop__render_1251", 16),
    ("shop-leak.spacetime", "camlShop__render_1251", 4096),
    ("shop-leak.legacy.p", "camlShop__entry", 48),
    ("shop-leak.legacy.p", "camlShop__render_1251", 4096)])
def test_another_build_of_the_program(tmp_path, file, start, shift):
    assert_unused(corpus(f"spacetime/{file}"), rebuilt(tmp_path, "shop-leak", start, shift),
                  "wrong executable")


def test_another_build_of_the_runtime(tmp_path):
    assert_unused(profile("zoo"), rebuilt(tmp_path, "zoo", " caml_alloc_shr", 16),
                  "wrong executable")


def test_the_right_one_among_wrong_ones():
    assert_named("zoo", profile("zoo"), "-e", standin("zoo-4.04"), "-e", standin("zoo"))


def test_stripped(tmp_path):
    subprocess.run(["strip", "-o", tmp_path / "zoo", standin("zoo")], check=True)
    assert_unused(profile("zoo"), tmp_path / "zoo", "stripped")


def test_stripped_with_a_debug_file(tmp_path):
    for step in (["--only-keep-debug", standin("zoo"), "zoo.debug"],
                 ["--strip-all", "--add-gnu-debuglink=zoo.debug", standin("zoo"), "zoo"]):
        subprocess.run(["objcopy", *step], cwd=tmp_path, check=True)
    assert_named("zoo", profile("zoo"), "-e", tmp_path / "zoo")


@pytest.mark.parametrize("content, cause", [
    (b"", "neither an ELF executable nor a symbol list"),
    (b"#!/bin/sh\nexec zoo\n", "neither an ELF executable nor a symbol list"),
    (b"\x7fELF" + bytes(100), "cannot read the executable"),
    (b"type pie\nfunc 10 zz main\n", "line 2: expected"),
    (b"10 T " + b"x" * 70000, "line 1: ")], ids=range(5))
def test_unreadable_files(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    assert f"{tmp_path}/bad: {cause}" in refusal("top", profile("zoo"), "-e", tmp_path / "bad")


def test_missing_file_and_directory(tmp_path):
    assert "none: No such file" in refusal("top", profile("zoo"), "-e", tmp_path / "none")
    assert "directory" in refusal("top", profile("zoo"), "-e", tmp_path)


def test_a_profile_without_addresses():
    assert_unused(corpus("stats-log/raw.log"), standin("zoo"), "no addresses")


def test_the_demo_has_its_names():
    demo = ROOT / "data/demo"
    assert_named("shop-leak", demo / "shop-leak.spacetime.zst", "-e", demo / "shop-leak.symbols")
