"""Every kind of answer against a brute-force computation, on the type checker's deep stacks."""

import collections

import pytest

from core import reference
from harness import corpus, refusal, report, serving, standin

NAME = "typecheck-v1"
FILTERS = [
    {},
    {"focus": r"typing/ctype\.ml"},
    {"ignore": r"typecore\.ml|^Env\.", "hide": r"^(list|map)\.ml$"},
    {"focus": r"env\.ml", "hide": r"typing/"},
    {"hide": "."},
]


@pytest.fixture(scope="module")
def stacks():
    return reference.load(NAME)


@pytest.fixture(scope="module")
def ask(chunk_sizes):
    with serving(corpus(f"memtrace/{NAME}.ctf")) as server:
        yield lambda name, **query: server.api(
            name, **{"metric": "allocated-bytes", "limit": 0, **query})


def column(rows, name):
    return {row["key"]: row[name] for row in rows if row[name]}


@pytest.mark.parametrize("by", reference.KEYS)
@pytest.mark.parametrize("filters", FILTERS)
def test_self_and_total(stacks, ask, by, filters):
    selected = reference.select(stacks, by, **filters)
    top = ask("top", by=by, **filters)
    assert top["total"] == sum(value for _, value in selected) > 0
    assert column(top["rows"], "self") == reference.split(selected)
    assert column(top["rows"], "total") == reference.once_each(selected, lambda keys: keys or ".")
    sizes = [row["self"] for row in top["rows"]]
    assert sizes == sorted(sizes, reverse=True)


@pytest.mark.parametrize("fold", [False, True])
@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("by, filters", [("file", FILTERS[0]), ("function", FILTERS[2])])
def test_drilling_down_to_the_end_of_a_stack(stacks, ask, by, filters, inverted, fold):
    query = {"by": by, "inverted": inverted, "fold": fold, **filters}
    selected = reference.select(stacks, **query)
    query.update(inverted=int(inverted), fold=int(fold))
    path, parent = [], None
    while "." not in path[:-1]:
        expected = reference.split(selected, path) if "." not in path else {".": parent}
        top = ask("top", path=path, **query)
        assert column(top["rows"], "value") == expected
        assert top["total"] == ask("flame", path=path, **{**query, "limit": 1})["total"]
        layers = ask("series", path=path, **query)["layers"]
        assert {layer["key"]: layer["values"][-1] for layer in layers} == expected
        key = max(expected, key=expected.get)
        parent = expected[key]
        path.append(key)
    assert len(path) > 3


def test_inverted_self_is_what_ends_there(stacks, ask):
    selected = reference.select(stacks, "file", inverted=True, fold=True)
    keys = max(selected, key=lambda stack: stack[1])[0]
    ending = collections.Counter()
    for other, value in selected:
        if other[:-1] == keys[:-1]:
            ending[other[-1]] += value
    rows = ask("top", by="file", inverted=1, fold=1, path=keys[:-1])["rows"]
    assert {key: size for key, size in column(rows, "self").items() if key != "."} == ending


@pytest.mark.parametrize("fold", [False, True])
@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize("limit", [0, 40])
def test_flame_has_the_largest_boxes(stacks, ask, inverted, fold, limit):
    selected = reference.select(stacks, "function", inverted=inverted, fold=fold, **FILTERS[3])
    expected = reference.once_each(selected, lambda keys: (keys[:i] for i in range(len(keys) + 1)))
    ending = reference.once_each(selected, lambda keys: [keys])
    boxes = ask("flame", by="function", inverted=int(inverted), fold=int(fold), limit=limit,
                **FILTERS[3])["boxes"]
    paths = [()]
    for box in boxes[1:]:
        paths.append((*paths[box["parent"]], box["key"]))
    assert [box["value"] for box in boxes] == [expected[path] for path in paths]
    assert [box["self"] for box in boxes] == [ending[path] for path in paths]
    assert sorted(box["value"] for box in boxes) == sorted(expected.values())[-len(boxes):]
    assert len(boxes) == (limit + 1 if limit else len(expected))
    left_out = {path[:-1] for path in set(expected) - set(paths)}
    assert [box["pruned"] for box in boxes] == [path in left_out for path in paths]


@pytest.mark.parametrize("filters", [FILTERS[0], FILTERS[2]])
def test_callers_and_callees(stacks, ask, filters):
    selected = reference.select(stacks, "file", **filters)
    key = "typing/ctype.ml"
    calls = reference.once_each(selected, lambda keys: zip(keys[1:], keys))
    found = ask("neighbours", by="file", key=key, **filters)
    assert column(found["callers"], "value") == {a: n for (a, b), n in calls.items() if b == key}
    assert column(found["callees"], "value") == {b: n for (a, b), n in calls.items() if a == key}
    assert found["group"]["self"] == reference.split(selected)[key] > 0
    assert found["group"]["total"] == reference.once_each(selected, set)[key]


def test_values_beside_source_lines(stacks, ask):
    selected = reference.select(stacks, "line", hide=r"^list\.ml")
    own, totals = reference.split(selected), reference.once_each(selected, set)
    source = ask("source", file="typing/ctype.ml", hide=r"^list\.ml")
    got = {f"typing/ctype.ml:{row['line']}": (row["self"], row["total"]) for row in source["lines"]}
    assert got == \
        {key: (own[key], total) for key, total in totals.items() if "typing/ctype.ml" in key}
    assert sum(row["self"] for row in source["expressions"]) == \
        sum(row["self"] for row in source["lines"]) > 0
    assert source["text"] is None and "--source-dir" in source["missing"]


def test_limit_sort_and_search(stacks, ask):
    totals = reference.once_each(reference.select(stacks, "function"), set)
    top = ask("top", by="function", sort="total", limit=7)
    assert [row["total"] for row in top["rows"]] == sorted(totals.values(), reverse=True)[:7]
    assert top["available"] == len(totals)
    names = [row["name"] for row in ask("top", by="function", sort="name", search="UNIFY")["rows"]]
    assert names == sorted(name for name in totals if "unify" in name.lower()) != []


def test_a_chart_keeps_its_largest_layers_and_adds_up(stacks, ask):
    expected = reference.split(reference.select(stacks, "file"))
    series = ask("series", by="file", limit=4, points=30)
    ends = [layer["values"][-1] for layer in series["layers"]]
    assert ends[:4] == sorted(expected.values(), reverse=True)[:4]
    assert series["layers"][4]["key"] == "*" and sum(ends) == sum(expected.values())
    assert list(map(sum, zip(*(layer["values"] for layer in series["layers"])))) == series["totals"]
    assert 20 < len(series["times"]) <= 30


SHOP = "spacetime/shop-leak.spacetime"


def test_user_code_and_its_overrides():
    def files(*options):
        top = report("top", corpus(SHOP), "--user-code", "--by", "file", "--limit", 0, *options)
        return {row["file"] for row in top["rows"] if row["key"] != "."}

    assert files() == files("-e", standin("shop-leak")) == {"shop.ml"}
    assert files("--mine", "^hashtbl") == {"shop.ml", "hashtbl.ml"}
    assert files("--library", "shop") == set()


def test_a_users_c_stubs_are_user_code():
    top = report("top", corpus("spacetime/zoo.spacetime"), "-e", standin("zoo"), "--user-code",
                 "--by", "file", "--limit", 0)
    assert {row["file"] for row in top["rows"] if row["file"] and row["file"].endswith(".c")} == \
        {"zoo_stubs.c"}


def test_modules_with_and_without_names():
    def modules(*options):
        top = report("top", corpus(SHOP), "--by", "module", "--limit", 0, *options)
        return {row["name"] for row in top["rows"]}

    assert {"Shop", "Hashtbl"} <= modules()
    assert {"Shop", "Stdlib.Hashtbl", "alloc.c"} <= modules("-e", standin("shop-leak"))


@pytest.mark.parametrize("option, value, status, cause", [
    ("--metric", "cycles", 1, "no metric 'cycles'; it has live-bytes"),
    ("--path", "nothing", 1, "no row has the key 'nothing'"),
    ("--snapshot", "40", 1, "snapshot 40 is out of range"),
    ("--size", "1..2", 1, "only recordings and memtrace"),
    ("--by", "colour", 2, "--by: 'colour' is not site, line"),
    ("--at", "soon", 2, "--at: 'soon'"),
    ("--limit", "-1", 2, "--limit"),
    ("--size", "9..1", 2, "ends before it starts"),
    ("--focus", "a(", 2, "malformed"),
])
def test_refusals(option, value, status, cause):
    assert cause in refusal("top", corpus(SHOP), option, value, status=status)
