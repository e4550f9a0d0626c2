"""The timeline: lanes, labels, colours and bars."""

import pytest

from harness import corpus, refusal, report, run, serving
from stats_log.logs import record, timings

SECOND = 1000000

LABELS = {
    "void Snap::Restorer::restore()": "Snap::Restorer::restore",
    "Child creation": "Child creation",
    "Phase (two)": "Phase (two)",
    "main": "main",
    "Snap::Region::Region(int)": "Snap::Region::Region",
    "const char *name(void)": "name",
    "Genode::List<Snap::Cap_info> Snap::map(int (*)(int)) const": "Snap::map",
    "bool Badge::operator()(const Cap&) const &": "Badge::operator()",
    "bool Badge::operator<(const Badge&)": "Badge::operator<",
    "static void* Heap::operator new [](size_t)": "Heap::operator new []",
    "void Call<void (int), A>::run(T) [with T = Fn<int(char)>; U = int]":
        "Call<void (int), A>::run",
    "int find(int)": "find(int)",
    "int find(char, char)": "find(char, char)",
}

COLORS = {"lightgreen": "#90ee90", "Gold": "#ffd700", "darkgrey": "#a9a9a9", "#1A2b3c": "#1a2b3c",
          "#f80": "#ff8800", "k": "#000000", "C1": "#ff7f0e", "tab:red": "#d62728",
          "url(#x)": None, "#12345": None}


def timeline(tmp_path, text, **parameters):
    (tmp_path / "log").write_text(text)
    with serving(tmp_path / "log") as server:
        return server.api("timeline", **parameters)


def bars(lane):
    return [(bar["start"], bar["end"], bar["calls"]) for bar in lane["bars"]]


def test_labels(tmp_path):
    text = "".join(record(name, i, i + 1) for i, name in enumerate(LABELS))
    assert {lane["name"]: lane["label"] for lane in timeline(tmp_path, text)["lanes"]} == LABELS


def test_colors(tmp_path):
    text = "".join(record(color, i, i + 1, color=color) for i, color in enumerate(COLORS))
    lanes = timeline(tmp_path, text)["lanes"]
    assert {lane["name"]: lane["bars"][0]["color"] for lane in lanes} == COLORS


def test_the_longest_lanes_in_order_of_their_start(tmp_path):
    text = record("second", 2, 4) + record("tiny", 4, 5) + record("third", 5, 9) + \
        record("first", 1, 9)
    found = timeline(tmp_path, text, limit=3)
    assert [lane["name"] for lane in found["lanes"]] == ["first", "second", "third"]
    assert (found["start"], found["end"], found["available"]) == (1e-6, 9e-6, 4)


def test_small_calls_merge_and_zooming_parts_them(tmp_path):
    text = "".join(record("tick", i * 1000, i * 1000 + 500) for i in range(1000)) + \
        record("work", SECOND, 2 * SECOND) + record("work", 2 * SECOND, 3 * SECOND)
    tick, work = timeline(tmp_path, text, points=100)["lanes"]
    assert (bars(tick), bars(work)) == ([(0, 0.9995, 1000)], [(1, 2, 1), (2, 3, 1)])
    tick, = timeline(tmp_path, text, points=100, to=0.00225)["lanes"]
    assert bars(tick) == [(0, 0.0005, 1), (0.001, 0.0015, 1), (0.002, 0.00225, 1)]


def test_one_function_on_two_tracks(tmp_path):
    text = record("f", 4 * SECOND, 6 * SECOND, "a") + record("f", 0, SECOND, "b") + \
        record("f", 5 * SECOND, 7 * SECOND, "b")
    lane, = timeline(tmp_path, text)["lanes"]
    assert (bars(lane), lane["total"]) == ([(0, 1, 1), (4, 7, 2)], 5)


def test_a_stretch_cuts_totals_but_not_the_longest():
    text = record("early", 0, SECOND) + record("child", 2 * SECOND, 4 * SECOND) + \
        record("parent", SECOND, 9 * SECOND)
    assert timings(text, "--from", 3, "--to", 6) == {
        "child": (1, SECOND, SECOND, 2 * SECOND, 2 * SECOND),
        "parent": (1, 3 * SECOND, 2 * SECOND, 8 * SECOND, 8 * SECOND)}


def test_a_hidden_call_counts_for_its_caller():
    text = record("leaf", 3, 4) + record("helper", 2, 6) + record("main", 0, 10)
    assert timings(text, "--hide", "helper") == \
        {"main": (1, 10, 9, 10, 10), "leaf": (1, 1, 1, 1, 1)}


@pytest.mark.parametrize("name", ["md_calls", "sg_calls"])
def test_the_calls_of_an_instruction_trace(name):
    rows = report("timings", corpus(f"mame/{name}.tr"), "-e", corpus(f"mame/{name}.sym"), "--limit",
                  0)["rows"]
    found = {row["name"]: (row["calls"], row["self"], row["total"]) for row in rows}
    lines = corpus(f"mame/{name}.funcs").read_text().splitlines()[1:]
    expected = {f[0]: (int(f[1]), int(f[2]), int(f[6])) for f in map(str.split, lines)}
    for function in ("main", "fib", "hot_loop", "vblank"):
        assert found[function] == expected[function]


def test_a_profile_without_calls():
    assert "when calls start and end" in refusal("timings", corpus("pico/two-core.bin"))


BRIEF_AND_LONG = "".join([
    *(record("often", 20 * i * SECOND, (20 * i + 10) * SECOND) for i in range(5)),
    record("once", 100 * SECOND, 130 * SECOND), record("brief", 140 * SECOND, 141 * SECOND)])


def test_lanes_can_be_chosen_by_their_longest_call(tmp_path):
    by_total = timeline(tmp_path, BRIEF_AND_LONG, limit=1)
    assert ([lane["name"] for lane in by_total["lanes"]], by_total["rest_total"]) == (["often"], 31)
    by_longest = timeline(tmp_path, BRIEF_AND_LONG, limit=1, sort="longest")
    [lane] = by_longest["lanes"]
    assert (lane["name"], lane["longest_start"], lane["longest_end"]) == ("once", 100, 130)
    assert by_longest["rest_total"] == by_longest["rest_self"] == 51
    assert [lane["name"] for lane in timeline(tmp_path, BRIEF_AND_LONG, search="BRI")["lanes"]] == \
        ["brief"]


def test_a_cut_bar_knows_its_whole_call(tmp_path):
    [lane] = timeline(tmp_path, BRIEF_AND_LONG, **{"from": 110, "to": 120})["lanes"]
    [bar] = lane["bars"]
    assert (bar["start"], bar["end"], bar["whole_start"], bar["whole_end"]) == (110, 120, 100, 130)


def test_timings_says_what_it_leaves_out():
    def lines(*options):
        return run("timings", "-", *options, stdin=BRIEF_AND_LONG.encode()).stdout.splitlines()

    cut = lines("--sort", "longest", "--limit", 1)
    assert cut[3].split()[-3:] == ["100", "s", "once"]
    assert cut[-1] == "2 more rows, with a self of 51.0 s; --limit 0 shows all"
    assert lines("--search", "zzz")[-1].endswith("matches the search.")
    assert lines("--focus", "zzz")[-1] == 'The focus "zzz" matches no function, file or line.'
