"""Folded stacks and CSV."""

import csv
import re
from collections import Counter

import pytest

from export.exported import (expected, expected_folded, expected_table, export, folded,
                             function_log)
from harness import corpus, run

PICO_SYMBOLS = ["-e", corpus("pico/demo.elf"), "-e", corpus("pico/rom.elf")]


def table(profile, *options):
    return list(csv.DictReader(export(profile, "csv", *options).decode().splitlines()))


@pytest.mark.parametrize("options, stacks", [(["--at", "end"], "live-end"),
                                             (["--metric", "allocated-bytes"], "alloc")])
def test_folded_has_function_names_outermost_first(options, stacks):
    sample_bytes = round(8 / expected("memtrace/leak")["sample_rate"])
    wanted = Counter()
    for stack, samples in expected_folded(f"memtrace/leak.{stacks}.folded").items():
        wanted[re.sub("@[^;]*", "", stack).replace("__", ".")] += samples * sample_bytes
    assert folded("memtrace/leak.ctf", "--limit", 1, *options) == wanted


@pytest.mark.parametrize("capture, options, stacks", [
    ("two-core", [], "two-core.inline"),
    ("two-core", ["--by", "symbol"], "two-core"),
    ("probe-walk", ["--by", "symbol", "--inverted"], "probe-walk"),  # has nameless addresses
])
def test_folded_follows_the_grouping(capture, options, stacks):
    assert folded(f"pico/{capture}.bin", *PICO_SYMBOLS, *options) == expected_folded(
        f"pico/{stacks}.folded")


def test_folded_merges_what_hiding_makes_equal(tmp_path):
    log = function_log(tmp_path / "log", ("leaf", 0, 1), ("a", 0, 2), ("leaf", 2, 6), ("b", 2, 8),
                       ("other", 8, 9), ("main", 0, 16))
    assert folded(log, "--hide", "^[ab]$", "--ignore", "other") == {"main": 10, "main;leaf": 5}
    assert folded(log, "--focus", "other", "--hide", ".") == {"(no frames left)": 1}


def test_folded_shows_a_difference(tmp_path):
    old = function_log(tmp_path / "old", ("gone", 0, 3), ("same", 3, 5), ("main", 0, 9))
    new = function_log(tmp_path / "new", ("same", 0, 2), ("main", 0, 7))
    assert folded(new, "--base", old) == {"main": 1, "main;gone": -3}


def test_a_name_cannot_break_a_folded_line(tmp_path):
    log = function_log(tmp_path / "log", ("a;b", 0, 1), ("a:b", 1, 3), ("x\ny\r\x1b[2J", 0, 7))
    assert folded(log) == {r"x\x0ay\x0d\x1b[2J": 4, r"x\x0ay\x0d\x1b[2J;a:b": 3}


@pytest.mark.parametrize("format", ["folded", "pprof", "perfetto", "csv", "svg"])
def test_a_name_at_the_limit_is_exported(format, tmp_path):
    log = function_log(tmp_path / "log", ("é\x01" * 21845, 0, 7))
    assert export(log, format)


def test_csv_is_the_whole_table():
    rows = table("stats-log/checkpoint.log", "--by", "function", "--limit", 2)
    assert {row["function"]: (row["self"], row["total"], row["unit"])
            for row in rows} == {
        row["name"]: (row["self_us"], row["total_us"], "microseconds")
        for row in expected_table("stats-log/checkpoint.expected.tsv") if row["total_us"] != "0"}


def test_csv_of_a_difference_has_both_sides(tmp_path):
    old, new = function_log(tmp_path / "a", ("f", 0, 9)), function_log(tmp_path / "b", ("f", 0, 7))
    [row] = table(new, "--base", old)
    assert [row[key] for key in ("name", "self", "old", "new")] == ["f", "-2", "9", "7"]


def test_csv_of_the_chart():
    rows = table("spacetime/shop-leak.spacetime", "--plot", "chart", "--by", "line", "--limit", 3)
    totals = [(float(row.pop("cpu-seconds")), int(row.pop("live-bytes"))) for row in rows]
    assert totals == [(snapshot["time"], snapshot["live_words"] * 8)
                      for snapshot in expected("spacetime/shop-leak")["snapshots"]]
    assert [sum(map(int, row.values())) for row in rows] == [total for _, total in totals]


@pytest.mark.parametrize("plot", [[], ["--plot", "chart"]])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_name_never_becomes_a_formula(plot, delimiter, tmp_path):
    names = ["=1+1", "+1", "-1+A1", "@SUM(A1)", "  =1", "\t=1", "\r=1", "a\n=1", 'a",=1', "a;=1",
             'a;"=1"', '"=1"']
    log = function_log(tmp_path / "log", *((name, i, i + 1) for i, name in enumerate(names)))
    text = export(log, "csv", *plot).decode()
    cells = [cell for row in csv.reader(text.splitlines(), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if re.match(r"\s*[-=+@]", cell)] == []
    if delimiter == ",":
        assert {"'=1+1", 'a",=1', r"a\x0a=1"} <= set(cells)


def test_csv_is_sorted_and_searched_as_asked():
    rows = table("memtrace/leak.ctf", "--by", "line", "--metric", "allocated-bytes", "--sort",
                 "name", "--search", "BYTES.ml")
    frames = ";".join(expected_folded("memtrace/leak.alloc.folded"))
    lines = sorted({int(line) for line in re.findall(r"@bytes\.ml:(\d+)", frames)})
    assert len(lines) > 1 and [row["name"] for row in rows] == [f"bytes.ml:{n}" for n in lines]


def test_the_csv_of_a_chart_has_both_runs():
    rows = table("spacetime/shop-leak.spacetime", "--plot", "chart", "--base",
                 corpus("spacetime/shop-fixed.spacetime"))
    for side, name in ("new", "shop-leak"), ("old", "shop-fixed"):
        assert [int(row["live-bytes"]) for row in rows if row["run"] == side] == [
            8 * snapshot["live_words"] for snapshot in expected(f"spacetime/{name}")["snapshots"]]


def cells(rows, *columns):
    return [" ".join(row[column] or "-" for column in columns) for row in rows]


@pytest.fixture
def log(tmp_path):
    return function_log(tmp_path / "log", ("leaf", 0, 1), ("a", 0, 4), ("leaf", 4, 6), ("b", 4, 11),
                        ("main", 0, 20))


def test_csv_has_the_deeper_matches_of_a_search(log):
    rows = table(log, "--by", "function", "--inverted", "--search", "leaf")
    assert cells(rows, "name", "self", "total", "found_under") == ["leaf - 2 b", "leaf - 1 a"]
    rows = table(log, "--by", "function", "--path", "leaf", "--search", "a")
    assert cells(rows, "name", "total", "found_under") == ["a 1 -", "main 2 b"]


def test_csv_of_a_difference_has_the_old_self_and_total(log, tmp_path):
    old = function_log(tmp_path / "old", ("a", 0, 2), ("main", 0, 7))
    for options in ["--sort", "total"], ["--inverted"]:
        rows = table(log, "--base", old, "--by", "function", *options)
        assert list(rows[0])[6:] == ["old", "new", "unit", "key", "old_self", "old_total"]
        assert cells(rows, "name", "self", "total", "old_self", "old_total")[0] == "main 4 13 5 7"


def test_csv_has_the_open_rows(log):
    def tree(*options):
        return cells(table(log, "--by", "function", *options), "level", "parent", "name", "total")

    opened = [row for row in tree("--inverted", "--expand", "main\tb") if "(no frames" not in row]
    assert opened == ["1 - main 20", "2 main b 7", "3 b leaf 2", "2 main a 4"]
    assert tree("--expand", "b", "--search", "b") == ["1 - b 7", "2 b main 5"]
    assert tree("--expand", "b", "--search", "b", "--sort", "total") == ["1 - b 7", "2 b main 7"]
    assert list(table(log)[0])[-1] == "key"


@pytest.mark.parametrize("options", [["csv"], ["csv", "--plot", "chart"], ["folded"], ["pprof"]])
def test_data_is_refused_if_the_base_is_unknown(options):
    done = run("export", corpus("spacetime/grow.spacetime"), "--base",
               corpus("spacetime/no-snapshots.spacetime"), "-o", "-", "--format", *options,
               status=1)
    assert "unknown, since the base has no snapshots" in done.stderr and done.stdout == ""
