"""How a viewer opens, why a selection is empty, and what the commands say that they leave out."""

import json
import re

import pytest

from core import reference
from harness import corpus, report, run, serving, standin
from memtrace.writer import alloc, collect, info, location, miss, packet, position, preamble

SHOP = corpus("spacetime/shop-leak.spacetime")
LEAK = corpus("memtrace/leak.ctf")
NO_SNAPSHOTS = corpus("spacetime/no-snapshots.spacetime")
PICO = corpus("pico/two-core.bin")
SECOND = 1_000_000

# f1 holds 800 B from 1 s to 3 s under f3, which allocates nothing. f2 holds 240 B from 2 s on.
SMALL = preamble() + packet(
    alloc(miss(3), miss(1), time=SECOND, length=2, samples=100),
    alloc(miss(2), time=2 * SECOND, length=8, samples=30),
    collect(1, time=3 * SECOND),
    alloc(miss(2), time=4 * SECOND, length=8, samples=1),
    collect(0, time=4 * SECOND), ids=(0, 3))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.ctf"
    path.write_bytes(SMALL)
    return path


@pytest.fixture(scope="module")
def why(small):
    with serving(small) as server:
        yield lambda **query: server.api("why-empty", **{"by": "function", **query})["reason"]


@pytest.mark.parametrize("query, reason", [
    ({}, None),
    ({"key": "App.f3"}, None),
    ({"key": "App.f3", "path": "App.f2", "at": "peak"}, None),
    ({"at": "start"}, "The profile has no live-bytes at the start, but has 1.04 kB at 2.00 s."),
    ({"focus": "f1", "at": "end"},
     "What the filters keep has no live-bytes at 4.00 s, but has 800 B at 1.00 s."),
    ({"key": "App.f3", "at": "end"},
     "App.f3 has no live-bytes at 4.00 s, but has 800 B at 1.00 s."),
    ({"path": "App.f2", "at": 1},
     "App.f2 itself has no live-bytes at 1.00 s, but has 248 B at 4.00 s."),
    ({"path": ["App.f3", "App.f1"], "inverted": 1, "metric": "allocated-bytes", "from": 2},
     "The path to App.f1 has no allocated-bytes from 2.00 s to 4.00 s, "
     "but has 800 B over the whole run."),
    ({"path": "App.f3"}, "App.f3 itself has no live-bytes at any time."),
    ({"path": "App.f1", "focus": "f2"},
     "App.f1 itself has live-bytes only in what the filters drop."),
    ({"key": "App.f1", "hide": "f1"}, 'App.f1 is hidden by a pattern of the filter "hide".'),
    ({"key": "App.f1", "user_code": 1, "library": "f1"},
     "App.f1 is hidden, since it is not your own code."),
    ({"focus": ["f1", "zzz"]}, 'The focus "zzz" matches no function, file or line.'),
    ({"focus": ["f1", "f2"]}, "Each filter keeps something, but nothing passes them all."),
    ({"focus": "f1", "ignore": "App"}, 'Ignoring "App" drops every stack that has any live-bytes.'),
    ({"size": "1MB..", "lifetime": "0.."},
     'No sampled block that counts in live-bytes passes the filter "size".'),
    ({"domain": 2}, "No sampled block that counts in live-bytes was allocated by domain 2."),
    ({"metric": "promoted-bytes"}, "The profile has recorded no promoted-bytes at any time."),
    ({"from": 3, "to": 4}, "No function has changed: the total is 240 B at both moments."),
    ({"search": "zzz"}, 'No row matches the search "zzz".'),
])
def test_why_a_selection_is_empty(why, query, reason):
    assert why(**query) == reason


def test_a_comparison_tells_no_change_from_no_match(small):
    assert run("compare", small, small).stdout.endswith(
        "No file has changed: the total is 240 B in both runs.\n")
    assert run("compare", small, small, "--focus", "zzz").stdout.endswith(
        'The focus "zzz" matches no function, file or line.\n')


@pytest.mark.parametrize("command", ["top", "histogram"])
def test_the_commands_give_the_reason(small, command):
    reason = 'Ignoring "App" drops every stack that has any live-bytes.'
    assert run(command, small, "--ignore", "App").stdout.splitlines()[-1] == reason
    assert report("top", small, "--ignore", "App")["why_empty"] == reason


def test_nothing_is_known_before_the_first_snapshot():
    assert report("top", SHOP, "--at", 0.1)["why_empty"] == \
        "Nothing is known before the first snapshot, at 250 ms."
    assert run("top", SHOP, "--at", 0.1).stdout.splitlines()[0].endswith(": unknown")
    assert "unknown" not in report("top", SHOP, "--at", 0.25)


def test_without_snapshots_the_live_bytes_are_unknown():
    finals = {metric["name"]: metric["final"] for metric in report("info", NO_SNAPSHOTS)["metrics"]}
    assert finals["live-bytes"] is finals["allocated-bytes"] is None and finals["calls"] > 0
    assert re.search(r"^live-bytes +unknown$", run("info", NO_SNAPSHOTS).stdout, re.M)
    assert run("top", NO_SNAPSHOTS, "--metric", "live-bytes").stdout == \
        "live-bytes: unknown, since the profile has no snapshots\n"
    assert run("compare", NO_SNAPSHOTS, SHOP).stdout == \
        "live-bytes: unknown, since the base has no snapshots\n"
    top = report("top", NO_SNAPSHOTS, "--metric", "live-bytes")
    assert top["unknown"] and "no snapshots" in top["why_empty"]
    assert "unknown" not in report("top", NO_SNAPSHOTS)


def test_how_a_viewer_opens():
    def opening(*arguments, **options):
        found = report("info", *arguments, **options)["opening"]
        return found["by"], found["user_code"]

    only_library = info() + packet(location(1, position("Stdlib__List.map", "list.ml")),
                                   alloc(miss(1)), ids=(0, 1))
    assert opening(LEAK) == opening(SHOP, "-e", standin("shop-leak")) == ("line", True)
    assert opening("-", stdin=only_library) == ("site", False)
    assert opening(PICO) == opening(corpus("stats-log/raw.log")) == ("function", False)


def test_e_is_advised_only_where_it_can_help():
    def note(*arguments, **options):
        return report("info", *arguments, **options)["notes"]["positions"]

    trace = corpus("mame/md_calls.tr")
    assert note(LEAK) is note(trace, "-e", corpus("mame/md_calls.elf")) is None
    assert "with -e" in note(trace)
    assert "names but no source lines" in note(trace, "-e", corpus("mame/md_calls.sym"))
    assert "-e" not in note(corpus("stats-log/raw.log"))
    no_lines = note("-", stdin=info() + packet(location(1), alloc(miss(1)), ids=(0, 1)))
    assert "-g" in no_lines and "-e" not in no_lines


def test_a_probes_callers_come_with_a_warning():
    assert "callers are unreliable" in report("info", PICO)["notes"]["callers"]
    for command in "info", "top":
        assert "callers are unreliable" in run(command, PICO).stdout
    assert report("info", LEAK)["notes"]["callers"] is None


def test_domains_are_counted():
    assert re.search(r"^domains +1 \(number 0\)$", run("info", LEAK).stdout, re.M)
    assert report("info", corpus("memtrace/domains.ctf"))["notes"]["domains"] == \
        "4 (numbers 0, 1, 2, 3)"


def test_the_sparkline_of_info_is_linear_in_time():
    """Many events in the first second, and then few."""
    early = [alloc(miss(1), time=i * 1000) for i in range(1, 100)]
    late = [alloc(miss(1), time=15 * SECOND + 1, samples=9000), alloc(miss(1), time=20 * SECOND)]
    text = run("info", "-", stdin=preamble() + packet(*early, *late, ids=(0, 101))).stdout
    line = re.search(r"^live-bytes .* (\S+)$", text, re.M)[1]
    assert (len(line), line.index("█"), line.count("█")) == (40, 30, 10)


def test_a_cut_table_gives_the_amount_that_it_leaves_out(small):
    assert run("top", small, "--by", "function", "--limit", 1).stdout.splitlines()[-1] == \
        "2 more rows, with a self of 240 B (23.1%); --limit 0 shows all"


def test_a_cut_comparison_gives_it_too():
    new, old = (reference.split(reference.select(reference.load(name, "live-end"), "file"))
                for name in ("leak", "phases"))
    found = report("compare", corpus("memtrace/phases.ctf"), LEAK, "--limit", 1)
    rest = [file for file in new + old
            if new[file] != old[file] and file != found["rows"][0]["key"]]
    change = sum(new[file] - old[file] for file in rest)
    assert (found["rest"]["change"], found["rest"]["old"]) == \
        (change, sum(old[file] for file in rest))
    assert f"{len(rest)} more changed, by +{change / 1e6:.1f} MB together" in \
        run("compare", corpus("memtrace/phases.ctf"), LEAK, "--limit", 1).stdout


def test_so_do_the_suspects_and_the_blame():
    growths = [suspect["growth_bytes"] for suspect in report("leaks", SHOP)["suspects"]]
    assert report("leaks", SHOP, "--limit", 1)["rest_bytes"] == sum(growths[1:]) > 0
    assert f"the rest grew by {sum(growths[1:]) / 1e6:.2f} MB" in \
        run("leaks", SHOP, "--limit", 1).stdout

    snapshots = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]
    [check] = report("check", SHOP, "--max-allocated", 1, status=3)["checks"]
    assert check["more"]["value"] + sum(row["value"] for row in check["blame"]) == \
        8 * snapshots[-1]["allocated_words"]
    assert f"in {check['more']['count']} more" in \
        run("check", SHOP, "--max-allocated", 1, status=3).stdout
