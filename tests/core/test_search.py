"""Searches, paths that start anywhere, and what a limit leaves out, against brute force."""

import collections
import re

import pytest

from core import reference
from harness import corpus, refusal, run, serving
from memtrace.writer import alloc, miss, packet, preamble

NAME = "typecheck-v1"
HIDING = {"ignore": r"^Env\.find", "hide": r"^(list|map)\.ml$"}
SHOP = "spacetime/shop-leak.spacetime"


@pytest.fixture(scope="module")
def stacks():
    return reference.load(NAME)


@pytest.fixture(scope="module")
def ask():
    with serving(corpus(f"memtrace/{NAME}.ctf")) as server:
        yield lambda name, **query: server.api(
            name, **{"metric": "allocated-bytes", "limit": 0, **query})


def column(rows, name):
    return {row["key"]: row[name] for row in rows if row[name]}


def keys_of(groups):
    return tuple(group["key"] for group in groups)


def below(selected, path):
    return [(keys[len(path):], value) for keys, value in selected if keys[:len(path)] == path]


def heaviest_path(selected, length):
    path = ()
    for _ in range(length):
        rows = reference.split(selected, path)
        del rows["."]
        path += (max(rows, key=rows.get),)
    return path


def box_paths(boxes):
    paths = [()]
    for box in boxes[1:]:
        paths.append((*paths[box["parent"]], box["key"]))
    return paths


def check_search(ask, selected, path, text, **query):
    """By file, a label is only the file's name."""
    rest = below(selected, path)
    places, groups = collections.Counter(), set()
    for keys, value in rest:
        found = [i for i, key in enumerate(keys) if text.lower() in key]
        groups.update(keys[i] for i in found)
        if found:
            places[keys[:found[0] + 1]] += value
    query.update(by="file", path=path, search=text)

    answer = ask("search", **query)
    assert answer["total"] == sum(value for _, value in rest)
    assert answer["matched"] == sum(places.values()) > 0
    assert (answer["groups"], answer["available"]) == (len(groups), len(places))
    assert {keys_of(match["route"]): match["value"] for match in answer["matches"]} == places
    assert all(match["key"] == match["route"][-1]["key"] for match in answer["matches"])
    first = ask("search", **query, limit=3)["matches"]
    assert [match["value"] for match in first] == sorted(places.values(), reverse=True)[:3]

    boxes = ask("flame", **query, limit=25)["boxes"]
    matching = [(keys, value) for keys, value in rest if groups.intersection(keys)]
    assert [box["matches"] for box in boxes] == [box["key"] in groups for box in boxes]
    assert [box["matched"] for box in boxes] == \
        [sum(value for _, value in below(matching, route)) for route in box_paths(boxes)]


@pytest.mark.parametrize("fold", [0, 1])
@pytest.mark.parametrize("inverted", [0, 1])
@pytest.mark.parametrize("length, text, filters", [
    (0, "BTYPE", {}), (0, "typing/type", HIDING), (2, "type", {}), (1, ".ml", HIDING)])
def test_search_sees_every_stack(stacks, ask, inverted, fold, length, text, filters):
    selected = reference.select(stacks, "file", inverted=inverted, fold=fold, **filters)
    path = heaviest_path(selected, length)
    check_search(ask, selected, path, text, inverted=inverted, fold=fold, **filters)


def test_a_search_without_a_match(ask):
    answer = ask("search", search="no such name")
    assert (answer["matched"], answer["groups"], answer["available"]) == (0, 0, 0)
    assert answer["matches"] == [] and answer["total"] > 0


def test_search_in_a_comparison():
    new, old = reference.load("leak", "live-end"), reference.load("phases", "live-end")

    def places(stacks):
        found = collections.Counter()
        for keys, value in reference.select(stacks, "function"):
            matches = [i for i, key in enumerate(keys) if "stdlib" in key.lower()]
            if matches:
                found[keys[:matches[0] + 1]] += value
        return found

    new, old = places(new), places(old)
    with serving(corpus("memtrace/leak.ctf"), "--base", corpus("memtrace/phases.ctf")) as server:
        answer = server.api("search", by="function", search="stdlib", limit=0)
        whole = server.api("flame", by="function", search="stdlib", limit=1)["boxes"][0]
    assert {keys_of(m["route"]): (m["old"], m["old"] + m["value"]) for m in answer["matches"]} == \
        {route: (old[route], new[route]) for route in new + old}
    for found in (answer, whole):
        assert found["old_matched"] == sum(old.values()) > 0
        assert found["matched"] == sum(new.values()) - sum(old.values())


def test_deep_routes_are_whole_and_the_list_says_that_it_is_short(tmp_path):
    """f3 calls f1, which recurs. Each of 500 levels allocates, and the deeper ones more."""
    levels = [alloc(miss(1), prefix=depth, samples=depth) for depth in range(1, 501)]
    (tmp_path / "trace").write_bytes(preamble() + packet(alloc(miss(3)), *levels, ids=(0, 501)))
    with serving(tmp_path / "trace") as server:
        def search(**query):
            answer = server.api("search", by="function", search="f3", **query)
            routes = [keys_of(match["route"]) for match in answer["matches"]]
            return answer["available"], answer["too_deep"], routes

        routes = [("App.f1",) * depth + ("App.f3",) for depth in (500, 499)]
        assert search(limit=1) == (501, False, routes[:1])
        assert search(limit=6) == (501, True, routes)
        assert search(limit=6, fold=1) == (2, False, [("App.f1", "App.f3"), ("App.f3",)])


def test_the_table_is_searched_by_the_whole_label(stacks, ask):
    frames = {frame for stack in stacks for frame in stack}
    function, file, line = next(frame for frame in sorted(frames) if frame[0] == "Ctype.unify")

    def found(by, text):
        return {row["key"] for row in ask("top", by=by, search=text)["rows"]}

    assert found("line", "list.MAP2") == \
        {f"{frame[1]}:{frame[2]}" for frame in frames if "List.map2" in frame[0]} != set()
    assert found("function", "typing/btype.ml") == \
        {frame[0] for frame in frames if frame[1] == "typing/btype.ml"}
    assert found("line", f"ctype.ml:{line} {function}") == {f"{file}:{line}"}


def test_names_sort_as_people_count(stacks, ask):
    lines = {frame[2] for stack in stacks for frame in stack if frame[1] == "typing/ctype.ml"}
    rows = ask("top", by="line", sort="name", search="typing/ctype.ml")["rows"]
    assert [row["line"] for row in rows] == sorted(lines) != sorted(lines, key=str)


def test_a_pattern_that_is_a_place_matches_just_that_line(stacks, ask):
    totals = reference.once_each(reference.select(stacks, "line"), set)
    place = next(key for key in sorted(totals)
                 if key.startswith("typing/") and any(re.fullmatch(key + r"\d", k) for k in totals))
    assert ask("summary", focus=place.replace("typing/", "/"))["total"] == totals[place]
    site = next(row for row in ask("top", limit=50)["rows"] if row["first_column"] > 0)
    printed = f"{site['file']}:{site['line']}:{site['first_column']}"
    assert site["self"] <= ask("summary", focus=printed)["total"] <= \
        totals[f"{site['file']}:{site['line']}"]


# ---- Anywhere ----


def from_anywhere(stacks, by, key, fold=False, **filters):
    """The stacks that have the key, from its innermost place outwards."""
    cut = [(keys[keys.index(key):], value)
           for keys, value in reference.select(stacks, by, **filters) if key in keys]
    return [(tuple(dict.fromkeys(keys)) if fold else keys, value) for keys, value in cut]


@pytest.mark.parametrize("fold", [0, 1])
@pytest.mark.parametrize("filters", [{}, HIDING])
def test_a_path_can_start_anywhere(stacks, ask, fold, filters):
    selected = from_anywhere(stacks, "file", "typing/ctype.ml", fold, **filters)
    for length in (1, 2):
        path = heaviest_path(selected, length)
        query = {"by": "file", "path": path, "anywhere": 1, "fold": fold, **filters}
        expected = reference.split(selected, path)
        assert column(ask("top", **query)["rows"], "value") == expected
        assert ask("summary", **query)["total"] == sum(expected.values())
        assert ask("histogram", **query)["total"] == sum(expected.values())
        layers = ask("series", **query)["layers"]
        assert {layer["key"]: layer["values"][-1] for layer in layers} == expected
        boxes = ask("flame", **query, limit=30)["boxes"]
        assert [box["value"] for box in boxes] == \
            [sum(value for _, value in below(selected, path + route)) for route in box_paths(boxes)]
        check_search(ask, selected, path, "typemod", anywhere=1, fold=fold, **filters)


def test_exported_stacks_end_where_such_a_path_starts(stacks):
    expected = collections.Counter()
    for keys, value in from_anywhere(stacks, "function", "Ctype.unify"):
        expected[";".join(reversed(keys))] += value
    text = run("export", corpus(f"memtrace/{NAME}.ctf"), "-f", "folded", "-o", "-", "--metric",
               "allocated-bytes", "--by", "function", "--path", "Ctype.unify", "--anywhere").stdout
    found = collections.Counter()
    for line in text.splitlines():
        stack, value = line.rsplit(" ", 1)
        found[stack] += int(value)
    assert found == expected


@pytest.mark.parametrize("filters", [{}, HIDING, {"hide": "typing/|driver/|utils/"}])
def test_a_sparkline_can_follow_the_total(stacks, ask, filters):
    totals = reference.once_each(reference.select(stacks, "function", **filters),
                                 lambda keys: keys or ".")
    rows = ask("top", by="function", sort="total", spark=5, spark_total=1, **filters)["rows"]
    assert {row["key"]: row["spark"][-1] for row in rows} == totals


def test_such_a_sparkline_has_the_total_of_each_snapshot():
    with serving(corpus(SHOP)) as server:
        rows = server.api("top", by="line", sort="total", spark=1000, spark_total=1)["rows"]
        for index in (0, 7, len(rows[0]["spark"]) - 1):
            totals = column(server.api("top", by="line", snapshot=index, limit=0)["rows"], "total")
            assert [row["spark"][index] for row in rows] == \
                [totals.get(row["key"], 0) for row in rows]


# ---- What a limit leaves out ----


def test_the_rest_of_a_table(stacks, ask):
    values = sorted(reference.split(reference.select(stacks, "file")).values(), reverse=True)
    assert ask("top", by="file", limit=3)["rest"] == \
        dict.fromkeys(("value", "self"), sum(values[3:]))
    assert ask("top", by="file")["rest"] == {"value": 0, "self": 0}


def test_the_rest_of_the_callers_and_callees(stacks, ask):
    key = "typing/ctype.ml"
    calls = reference.once_each(reference.select(stacks, "file"), lambda keys: zip(keys[1:], keys))
    found = ask("neighbours", by="file", key=key, limit=2)
    for name, end in (("callers", 1), ("callees", 0)):
        values = sorted((value for pair, value in calls.items() if pair[end] == key), reverse=True)
        assert found[f"{name}_available"] == len(values) > len(found[name]) == 2
        assert found[f"{name}_rest"] == sum(values[2:])


def test_a_caller_names_the_line_of_its_call(stacks, ask):
    key = "typing/btype.ml"
    outermost, innermost = (collections.defaultdict(collections.Counter) for _ in range(2))
    for stack, value in stacks.items():
        callers = [caller for callee, caller in zip(stack, stack[1:]) if callee[1] == key]
        for _, file, line in callers[:1]:
            innermost[file][line] += value
        for file, line in {file: line for _, file, line in callers}.items():
            outermost[file][line] += value

    def check(callers, lines):
        calls = {caller["key"]: caller["call"] for caller in callers}
        assert any(len(counts) > 1 for counts in lines.values())
        assert all(call["file"] == file for file, call in calls.items())
        assert {file: lines[file][call["line"]] for file, call in calls.items()} == \
            {file: max(counts.values()) for file, counts in lines.items()}

    check(ask("neighbours", by="file", key=key)["callers"], outermost)
    check(ask("top", by="file", path=key, anywhere=1)["rows"], innermost)


def test_a_stack_has_the_line_of_each_call(stacks, ask):
    frames = ask("stack", by="function")["stack"]
    stack = tuple((frame["key"], frame["call"]["file"], frame["call"]["line"]) for frame in frames)
    assert stack in stacks


def test_a_difference_says_what_self_and_total_were():
    old = reference.select(reference.load("phases", "live-end"), "file")
    own, totals = reference.split(old), reference.once_each(old, set)
    calls = reference.once_each(old, lambda keys: zip(keys[1:], keys))
    key = max(own, key=own.get)
    with serving(corpus("memtrace/leak.ctf"), "--base", corpus("memtrace/phases.ctf")) as server:
        rows = server.api("top", by="file", limit=0)["rows"]
        first = server.api("top", by="file", limit=1)
        found = server.api("neighbours", by="file", key=key, limit=0)
    assert column(rows, "old_self") == own and column(rows, "old_total") == totals
    assert first["rest"]["old"] == sum(own.values()) - own[first["rows"][0]["key"]]
    assert (found["group"]["old_self"], found["group"]["old_total"]) == (own[key], totals[key])
    assert column(found["callers"], "old") == {a: n for (a, b), n in calls.items() if b == key}


def test_only_calls_sort_by_longest():
    assert "longest" in refusal("top", corpus(SHOP), "--sort", "longest", status=2)
