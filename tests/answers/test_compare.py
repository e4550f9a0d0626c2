"""`compare`, and the same comparison under --base."""

import collections
import re

import pytest

from answers.programs import shop_bytes_by_line, write_trace
from harness import corpus, refusal, report, run, serving, standin


@pytest.fixture
def shops():
    return corpus("spacetime/shop-leak.spacetime"), corpus("spacetime/shop-fixed.spacetime")


def sides(document, key="name"):
    rows = document["rows"]
    assert all(row["new"] - row["old"] == row["change"] for row in rows)
    sizes = [abs(row["change"]) for row in rows]
    assert sizes == sorted(sizes, reverse=True)
    assert len({row[key] for row in rows}) == len(rows)
    return {row[key]: (row["old"], row["new"]) for row in rows}


def changed(old, new):
    return {key: (old[key], new[key]) for key in {*old, *new} if old[key] != new[key]}


def bytes_by_symbol(name):
    symbols = collections.Counter()
    for row in corpus(f"spacetime/{name}.functions.txt").read_text().splitlines():
        symbols[row.split()[0]] += 8 * int(row.split()[-1])
    return symbols


def zoo_functions(symbols):
    functions = collections.Counter()
    for symbol, size in symbols.items():
        match = re.fullmatch(r"camlZoo__(\w+)_\d+", symbol)
        if match and match[1] != "fun":
            functions[f"Zoo.{match[1]}"] += size
    return functions


def test_by_file_at_the_end_by_default(shops):
    old, new = bytes_by_symbol("shop-leak"), bytes_by_symbol("shop-fixed")
    document = report("compare", *shops)
    assert (document["old"], document["new"]) == (old.total(), new.total())
    assert sum(row["change"] for row in document["rows"]) == new.total() - old.total()
    rows = sides(document, "file")
    assert next(iter(rows)) is None  # what C allocates
    assert rows["shop.ml"][1] - rows["shop.ml"][0] == -34_500 * 4 * 8  # the sessions' records


def test_a_file_whose_allocations_are_equal_is_shown(shops):
    assert "list.ml" in sides(report("compare", *shops), "file")
    assert "list.ml" not in sides(report("compare", *shops, "--metric", "allocated-bytes"), "file")


@pytest.mark.parametrize("metric, mode", [("live-bytes", "words"),
                                          ("allocated-bytes", "allocations")])
def test_by_line(shops, metric, mode):
    document = report("compare", *shops, "--by", "line", "--user-code", "--metric", metric)
    found = sides(document, "line")
    expected = changed(shop_bytes_by_line("shop-leak", mode),
                       shop_bytes_by_line("shop-fixed", mode))
    del found[None], expected[None]  # what no line of the shop allocates
    assert found == expected


def test_each_side_has_its_own_executable():
    """zoo-4.04 is the same source from another compiler, so every address and number differs."""
    arguments = ["compare", corpus("spacetime/zoo-4.04.spacetime"),
                 corpus("spacetime/zoo-pie.spacetime"), "--limit", 0,
                 "--old-executable", standin("zoo-4.04"), "--new-executable", standin("zoo-pie")]
    assert run(*arguments).stderr == ""
    old, new = (zoo_functions(bytes_by_symbol(name)) for name in ("zoo-4.04", "zoo-pie"))
    assert sum(old[name] == new[name] for name in old) >= 3
    by_symbol = {row["function"]: (row["old"], row["new"])
                 for row in report(*arguments, "--by", "symbol")["rows"]}
    assert {name: by_symbol[name] for name in {*old, *new} & {*by_symbol}} == changed(old, new)
    by_function = sides(report(*arguments, "--by", "function"))
    assert "Zoo.even" in old and "Zoo.even" not in by_function


def test_one_executable_serves_both_sides(shops):
    document = report("compare", *shops, "-e", standin("shop-leak"), "--by", "symbol")
    assert sides(document) == changed(bytes_by_symbol("shop-leak"), bytes_by_symbol("shop-fixed"))


def test_functions_match_when_lines_and_codes_have_moved(tmp_path):
    old = write_trace(
        tmp_path / "old",
        {1: ("App.same", "app.ml", 10), 2: ("App.grows", "app.ml", 20),
         3: ("App.gone", "app.ml", 30)},
        [([1], 100, 1, None), ([2], 10, 2, None), ([3], 5, 3, None)])
    new = write_trace(
        tmp_path / "new",
        {1: ("App.added", "app.ml", 10), 2: ("App.same", "lib/app.ml", 20),
         7: ("App.grows", "app.ml", 44), 8: ("App.grows", "app.ml", 45)},
        [([1], 2, 1, None), ([2], 100, 2, None), ([7], 10, 3, None), ([8], 30, 4, None)])
    assert sides(report("compare", old, new, "--by", "function")) == {
        "App.grows": (80, 320), "App.gone": (40, 0), "App.added": (0, 16)}


def test_traces_at_different_rates_are_compared_in_bytes(tmp_path):
    sites = {1: ("App.f", "app.ml", 1)}
    old = write_trace(tmp_path / "old", sites, [([1], 10, 1, None)], rate=0.01)
    new = write_trace(tmp_path / "new", sites, [([1], 10, 1, None)], rate=0.001)
    assert sides(report("compare", old, new)) == {"app.ml": (8000, 80000)}


def test_a_profile_equals_itself(shops):
    assert report("compare", shops[0], shops[0], "--by", "site")["rows"] == []
    assert "No file has changed" in run("compare", shops[0], shops[0]).stdout


def test_the_table_and_its_limit(shops):
    lines = run("compare", *shops, "--by", "line", "--user-code", "--limit", 1).stdout.splitlines()
    assert lines[2].split() == "-8.56 MB -98.6% 8.68 MB 124 kB shop.ml:29".split()
    assert "more changed" in lines[-1]


def test_the_server_and_top_agree(shops):
    old, new = shops
    document = report("compare", old, new)
    with serving(new, "--base", old) as server:
        assert server.api("compare") == document
    top = report("top", new, "--base", old, "--by", "file", "--limit", 0)
    assert {row["key"]: row["self"] for row in top["rows"] if row["self"]} == {
        row["key"]: row["change"] for row in document["rows"]}


def test_profiles_that_share_no_metric_are_refused(shops):
    done = run("compare", corpus("stats-log/raw.log"), shops[0], status=1)
    assert "live-bytes" in done.stderr


def test_a_missing_side_is_named(shops):
    assert "absent" in refusal("compare", "absent", shops[0])
