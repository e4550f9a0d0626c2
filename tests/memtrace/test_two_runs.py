"""The moments and charts of one trace against another, by a brute-force pass over the events."""

import collections

from harness import corpus, report, run, serving
from memtrace.decoder import decode
from memtrace.expected import readable

NEW = corpus("memtrace/leak.ctf")
OLD = corpus("memtrace/phases.ctf")
SIGNS = {"allocated": 1, "promoted": 0, "collected": -1}


def curve(path, keeps=lambda block: True):
    """For each tick, its time and the live bytes after it."""
    trace = decode(path)
    points, samples = [], 0
    for event in trace.events:
        samples += SIGNS[event.kind] * event.block.samples * keeps(event.block)
        points.append((event.time / 1e6, round(samples * 8 / trace.rate)))
    return points


def level_at(points, time):
    return [0, *(value for when, value in points if when <= time)][-1]


def in_file(name):
    return lambda block: block.stack[-1].file == name


def test_a_tick_or_a_snapshot_is_a_time_in_the_base():
    new, old = curve(NEW), curve(OLD)
    with serving(NEW, "--base", OLD) as server:
        for tick in 100, 4000, len(new) - 1:
            found = server.api("summary", at=f"@{tick}")
            assert found["old_total"] == level_at(old, new[tick][0]) != old[min(tick, 7000)][1]
            assert found["total"] == new[tick][1] - found["old_total"]
            assert found["old_time"] == max(time for time, _ in old if time <= new[tick][0])
        found = server.api("summary", snapshot=20)
        assert found["old_total"] == level_at(old, server.api("info")["times"][20])
        found = server.api("summary", **{"from": "@100", "to": "@4000"})
        assert found["old_total"] == level_at(old, new[4000][0]) - level_at(old, new[100][0])
        assert found["old_from_time"] == max(time for time, _ in old if time <= new[100][0])


def test_a_trace_equals_itself_even_among_events_of_one_time():
    new = curve(NEW)
    tick = next(i for i, (a, b) in enumerate(zip(new, new[1:])) if a[0] == b[0] and a[1] != b[1])
    assert report("top", NEW, "--base", NEW, "--at", f"@{tick}")["total"] == 0


def test_a_comparison_names_the_moment_of_the_base_and_has_the_stack_of_its_own():
    assert " at 2.54 s, against the base at 38.3 s: " in run("compare", OLD, NEW).stdout
    assert "against" not in run("compare", NEW, NEW).stdout
    with serving(OLD, "--base", NEW) as server:
        assert server.api("stack") == server.api("stack", at="end")
        assert server.api("stack") != server.api("stack", at="peak")


def test_the_moment_largest_follows_the_path():
    function = "Leak.parse"
    own = curve(NEW, lambda block: readable(block.stack[-1].function) == function)
    time, most = max(own, key=lambda point: point[1])
    assert time != max(curve(NEW), key=lambda point: point[1])[0]
    query = {"by": "function", "path": function, "at": "largest"}
    with serving(NEW) as server:
        for route in "summary", "top", "flame", "histogram":
            found = server.api(route, **query)
            assert (found["time"], found["total"]) == (time, most), route
        source = server.api("source", file="leak.ml", **query)
        around = server.api("neighbours", key=function, **query)
    assert source["time"] == around["time"] == time
    assert around["group"]["self"] == most


def test_a_suspect_says_when_it_is_largest():
    suspect = report("leaks", NEW)["suspects"][0]
    held = curve(NEW, lambda block: any((frame.file, frame.line) == ("leak.ml", suspect["line"])
                                        for frame in block.stack))
    time, amount = held[suspect["largest_tick"]]
    assert time == suspect["largest_time"]
    assert amount > 0.98 * max(value for _, value in held)


def test_a_chart_of_both_runs():
    with serving(NEW, "--base", OLD) as server:
        assert "base" not in server.api("series")
        series = server.api("series", both=1, by="file", limit=3, edges=1, points=40,
                            **{"from": 0.2, "to": 2})
        base = server.api("info")["base"]
    highest = collections.Counter()
    for path, chart in (NEW, series), (OLD, series["base"]):
        whole = curve(path)
        assert [whole[tick] for tick in chart["ticks"]] == \
            list(zip(chart["times"], chart["totals"]))
        assert chart["times"][0] < 0.2 <= chart["times"][1]
        assert chart["times"][-2] <= 2 < chart["times"][-1]
        assert chart["totals"][chart["peak"]] == max(v for time, v in whole if 0.2 <= time <= 2)
        for file in {block.stack[-1].file for block in decode(path).blocks}:
            points = curve(path, in_file(file))
            values = [points[tick][1] for tick in chart["ticks"]]
            highest[file] = max(highest[file], *values)
            assert all(layer["values"] == values
                       for layer in chart["layers"] if layer["key"] == file)
    for chart in series, series["base"]:
        assert [layer["key"] for layer in chart["layers"]] == \
            [*(file for file, _ in highest.most_common(3)), "*"]
    assert (base["axis_start"], base["times"][-1], base["counters"]) == (0, curve(OLD)[-1][0], [])
