"""The call graph, against one that is worked out here from the corpus's folded stacks."""

import concurrent.futures
import http.client
import itertools
import os
import re
import select
import shutil
import subprocess
import urllib.parse
from collections import Counter

import pytest

from export.exported import expected, expected_folded, export, function_log
from harness import PROFVIEW, corpus, run, serving

MAME = [corpus("mame/md_calls.tr"), "-e", corpus("mame/md_calls.elf")]


def weigh(stacks, shown=None):
    """Self and total by name, and the edges and their direct parts by pair."""
    own, total, edges, direct = Counter(), Counter(), Counter(), Counter()
    for frames, value in stacks.items():
        own[frames[-1]] += value
        for name in set(frames):
            total[name] += value
        kept = [name for name in frames if shown is None or name in shown]
        for sums, names in (edges, kept), (direct, frames):
            for pair in set(zip(names, names[1:])):
                sums[pair] += value if pair[0] != pair[1] else 0
    return own, total, nonzero(edges), nonzero(direct)


def nonzero(sums):
    return {key: value for key, value in sums.items() if value}


def stacks_of(name, passes=lambda frames: True):
    stacks = {tuple(stack.split(";")): value for stack, value in expected_folded(name).items()}
    return {frames: value for frames, value in stacks.items() if passes(frames)}


def live_at_end(name):
    """The stacks of a trace of the corpus by function, in bytes."""
    sample_bytes = round(8 / expected(f"memtrace/{name}")["sample_rate"])
    stacks = Counter()
    for frames, samples in stacks_of(f"memtrace/{name}.live-end.folded").items():
        names = (frame.partition("@")[0] for frame in frames)
        names = (re.sub(r"^([A-Za-z]+)__", r"\1.", name) for name in names)
        stacks[tuple(names)] += samples * sample_bytes
    return stacks


def edges_of(graph, key="value"):
    names = [node["name"] for node in graph["nodes"]]
    return {(names[edge["caller"]], names[edge["callee"]]): edge[key] for edge in graph["edges"]}


def check(graph, stacks):
    """Every number of a graph, whichever nodes and edges it has chosen."""
    shown = {node["name"] for node in graph["nodes"]}
    own, total, edges, calls = weigh(stacks, shown)
    assert graph["total"] == sum(stacks.values())
    assert {node["name"]: (node["self"], node["total"]) for node in graph["nodes"]} == {
        name: (own[name], total[name]) for name in shown}
    drawn = edges_of(graph)
    assert drawn == {pair: edges[pair] for pair in drawn}
    assert edges_of(graph, "direct") == {pair: calls.get(pair, 0) for pair in drawn}

    names = {*nonzero(own), *nonzero(total), *itertools.chain(*calls)}
    assert (graph["available"], graph["available_edges"]) == (len(names), len(calls))
    missing = [edges[pair] for pair in edges if pair not in drawn]
    left_out = graph["left_out"]
    assert left_out["nodes"] == len(names - shown)
    assert left_out["edges"] == len(set(calls) - set(drawn))
    assert left_out["self"] == sum(own[name] for name in names - shown)
    assert abs(left_out["largest_edge"]) == max(map(abs, missing), default=0)
    for end in 0, 1:
        assert {pair[end] for pair in drawn} == {pair[end] for pair in edges}, "no node floats"


@pytest.fixture(scope="module")
def mame():
    with serving(*MAME) as server:
        yield server


@pytest.fixture(scope="module")
def compiler():
    with serving(corpus("memtrace/typecheck-v1.ctf")) as server:
        yield server


@pytest.mark.parametrize("limit", [0, 1, 3, 8])
def test_the_graph_of_a_trace(mame, limit):
    graph = mame.api("graph", by="symbol", limit=limit)
    check(graph, stacks_of("mame/md_calls.folded"))
    assert len(graph["nodes"]) == (limit or graph["available"])


@pytest.mark.parametrize("limit", [0, 20, 60])
def test_deep_recursion_counts_each_stack_once(compiler, limit):
    graph = compiler.api("graph", by="function", at="end", limit=limit)
    stacks = live_at_end("typecheck-v1")
    check(graph, stacks)
    assert weigh(stacks)[0].most_common(1)[0][0] in {node["name"] for node in graph["nodes"]}
    assert limit == 0 or len(graph["edges"]) <= 2 * limit


@pytest.fixture
def joining(tmp_path):
    """main;a;map;f takes 5 us, main;b;f 3 us, main;b;f;f;g;f 2 us, and main itself 10 us."""
    return function_log(tmp_path / "log", ("f", 0, 5), ("map", 0, 5), ("a", 0, 5),
                        ("f", 8, 10), ("g", 8, 10), ("f", 8, 10), ("f", 5, 10), ("b", 5, 10),
                        ("main", 0, 20))


JOINING = {("main", "a", "map", "f"): 5, ("main", "b", "f"): 3,
           ("main", "b", "f", "f", "g", "f"): 2, ("main",): 10}


def test_an_edge_across_nodes_that_are_left_out_is_marked(joining):
    with serving(joining) as server:
        graph = server.api("graph", by="function", limit=2)
        whole = server.api("graph", by="function")
    check(graph, JOINING)
    assert edges_of(graph) == {("main", "f"): 10}
    assert edges_of(graph, "indirect") == {("main", "f"): True}
    assert graph["extent"] == ("Shows 2 of 6 functions and 0 of 7 direct calls. "
                               "The 4 left out have a self of 0 s (0.0%).")
    assert not any(edge["indirect"] for edge in whole["edges"])
    assert [node["name"] for node in whole["nodes"] if node["recursive"]] == ["f"]


@pytest.mark.parametrize("query, passes", [
    ({"focus": "^map$"}, lambda frames: "map" in frames),
    ({"ignore": "^g$"}, lambda frames: "g" not in frames),
    ({"path": ["f", "b"]}, lambda frames: frames[-2:] == ("b", "f")),
    ({"path": ["main", "b"], "inverted": 1}, lambda frames: frames[1:2] == ("b",)),
    ({"path": ["g"], "anywhere": 1}, lambda frames: "g" in frames),
])
def test_filters_and_the_path_select_whole_stacks(joining, query, passes):
    with serving(joining) as server:
        graph = server.api("graph", by="function", **query)
    check(graph, {frames: value for frames, value in JOINING.items() if passes(frames)})


def test_a_hidden_frame_is_no_gap(joining):
    with serving(joining) as server:
        graph = server.api("graph", by="function", hide="^map$")
    assert edges_of(graph, "direct")["a", "f"] == 5


def test_what_is_focused_on_has_a_box(joining):
    with serving(joining) as server:
        whole = server.api("graph", by="function")
        pattern = next(node["pattern"] for node in whole["nodes"] if node["name"] == "map")
        graph = server.api("graph", by="function", focus=pattern, limit=2)
    assert {node["name"]: node["focused"] for node in graph["nodes"]} == {"map": True, "f": False}


def test_a_search_sees_what_has_no_box(joining):
    with serving(joining) as server:
        graph = server.api("graph", by="function", search="MA", limit=2)
    assert [node["name"] for node in graph["nodes"] if node["matches"]] == ["main"]
    assert graph["search"]["available"] == 2
    assert [(each["name"], each["total"]) for each in graph["search"]["left_out"]] == [("map", 5)]


def test_a_range_has_only_its_own_time(joining):
    with serving(joining) as server:
        graph = server.api("graph", by="function", **{"from": "5us", "to": "10us"})
    check(graph, {frames: value for frames, value in JOINING.items() if "b" in frames})


def test_a_difference_keeps_a_node_whose_callers_cancel_out(tmp_path):
    def log(name, border):
        return function_log(tmp_path / name, ("f", 0, border), ("a", 0, border), ("f", border, 10),
                            ("b", border, 10), ("same", 10, 15), ("main", 0, 15))
    with serving(log("new", 8), "--base", log("old", 3)) as server:
        graph = server.api("graph", by="function")
    check(graph, {("main", "a", "f"): 5, ("main", "b", "f"): -5})
    assert edges_of(graph, "old")["b", "f"] == 7
    assert {node["name"]: node["old_total"] for node in graph["nodes"]} == {
        "main": 15, "a": 3, "b": 7, "f": 10}


def test_a_comparison_of_two_traces():
    change = live_at_end("leak")
    change.subtract(live_at_end("phases"))
    with serving(corpus("memtrace/leak.ctf"), "--base", corpus("memtrace/phases.ctf")) as server:
        check(server.api("graph", by="function", limit=10), change)


# ---- The layout ----

def is_near(point, box, margin):
    return (box["x"] - margin <= point[0] <= box["x"] + box["width"] + margin
            and box["y"] - margin <= point[1] <= box["y"] + box["height"] + margin)


def test_boxes_lie_apart_and_arrows_join_them(compiler):
    graph = compiler.api("graph", by="function", limit=40)
    boxes = [node["box"] for node in graph["nodes"]]
    for a, b in itertools.combinations(boxes, 2):
        assert any(a[start] + a[size] <= b[start] or b[start] + b[size] <= a[start]
                   for start, size in [("x", "width"), ("y", "height")])
    for box in boxes:
        assert is_near((box["x"] + box["width"], box["y"]), {"x": 0, "y": 0, **graph["size"]}, 1)
    for edge in graph["edges"]:
        assert is_near(edge["arrow"]["points"][0], boxes[edge["caller"]], 2)
        assert is_near(edge["arrow"]["head"][0], boxes[edge["callee"]], 2)


def test_sizes_follow_the_cost(compiler):
    graph = compiler.api("graph", by="function")
    fonts = [node["box"]["lines"][0]["size"]
             for node in sorted(graph["nodes"], key=lambda node: node["self"])]
    lines = [edge["arrow"]["thickness"]
             for edge in sorted(graph["edges"], key=lambda edge: edge["value"])]
    for sizes in fonts, lines:
        assert sizes == sorted(sizes) and sizes[-1] > 1.5 * sizes[0]


def test_a_graph_past_the_limit_has_numbers_but_no_layout(compiler):
    graph = compiler.api("graph", by="line", metric="allocated-bytes", limit=201)
    assert len(graph["nodes"]) == 201 and graph["size"] is None
    assert "at most 200 boxes" in graph["not_drawn"]


def test_layouts_at_the_same_time_are_the_same(compiler):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        graphs = list(pool.map(lambda _: compiler.api("graph", by="module"), range(6)))
    assert graphs[0]["size"] and all(graph == graphs[0] for graph in graphs)


def test_profview_itself_does_not_load_graphviz():
    assert "libgvc" not in subprocess.check_output(["ldd", PROFVIEW], text=True)


def test_a_layout_that_fails_leaves_the_server_well(joining, tmp_path):
    program = shutil.copy(PROFVIEW, tmp_path)
    layout = tmp_path / "profview-layout"
    layout.write_text("#!/bin/sh\necho 'Error: trouble in init_rank' >&2\nexit 1\n")
    layout.chmod(0o755)
    with open(tmp_path / "errors", "w") as errors:
        with serving(joining, program=program, stderr=errors) as server:
            graph = server.api("graph", by="function")
    check(graph, JOINING)
    assert graph["not_drawn"].startswith("Graphviz could not lay out this graph")
    assert (tmp_path / "errors").read_text() == ""


def test_a_layout_ends_when_its_client_goes(joining, tmp_path):
    program = shutil.copy(PROFVIEW, tmp_path)
    os.mkfifo(tmp_path / "alive")
    layout = tmp_path / "profview-layout"
    layout.write_text(f"#!/bin/sh\nexec sleep 600 3>{tmp_path}/alive\n")
    layout.chmod(0o755)
    with serving(joining, program=program) as server:
        client = http.client.HTTPConnection(urllib.parse.urlsplit(server.url).netloc)
        client.request("GET", "/api/graph")
        with open(tmp_path / "alive") as alive:  # which waits for the program to start
            client.close()
            assert select.select([alive], [], [], 20)[0], "it ended before its time was up"


# ---- dot text ----

def read_by_dot(text, format):
    done = subprocess.run(["dot", f"-T{format}"], input=text, capture_output=True, check=True)
    assert done.stderr == b""
    return done.stdout.decode()


def test_dot_reads_the_nodes_and_edges(joining):
    program = 'N {print($.tooltip, " ", $.self, " ", $.total)}' \
        ' E {print($.tail.tooltip, ">", $.head.tooltip, " ", $.value, " ", $.style)}'
    laid_out = read_by_dot(export(joining, "dot", "--limit", 2), "dot")
    lines = subprocess.check_output(["gvpr", program], input=laid_out, text=True).splitlines()
    assert sorted(lines) == ["f 10 10", "main 10 20", "main>f 10 dashed"]


def test_dot_says_what_is_left_out_and_goes_by_function():
    text = run("export", corpus("memtrace/typecheck-v1.ctf"), "--at", "end", "-f", "dot", "-o",
               "-").stdout
    functions = len(weigh(live_at_end("typecheck-v1"))[1])
    assert f"Shows 40 of {functions} functions" in read_by_dot(text.encode(), "svg")


@pytest.mark.parametrize("name", ['a"];b[label="c', "back\\N\\", "<b>&amp;</b>", "{x|y}"])
def test_a_name_stays_text_in_dot(name, tmp_path):
    log = function_log(tmp_path / "log", (name, 0, 5), ("é" * 20000 + "\x1b", 0, 9))
    picture = read_by_dot(export(log, "dot", "--ignore", "z" * 500 + '"\\\\'), "json")
    texts = [re.sub(r"\\(.)", r"\1", text) for text in re.findall(r'"text": "(.*)"', picture)]
    assert name in texts
    assert picture.count('"tooltip"') == 2
