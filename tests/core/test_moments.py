"""Moments and ranges, against the totals that the corpus gives for each snapshot."""

import json

import pytest

from harness import corpus, refusal, report, run, serving

SHOP = corpus("spacetime/shop-leak.spacetime")
SNAPSHOTS = json.loads(corpus("spacetime/shop-leak.expected.json").read_text())["snapshots"]
LIVE = [8 * snapshot["live_words"] for snapshot in SNAPSHOTS]
ALLOCATED = [8 * snapshot["allocated_words"] for snapshot in SNAPSHOTS]
PEAK = LIVE.index(max(LIVE))


@pytest.mark.parametrize("options, total", [
    ("", LIVE[PEAK]),
    ("--at end", LIVE[-1]),
    ("--at 1", LIVE[3]),
    ("--at 1.24", LIVE[3]),
    ("--at 1250ms", LIVE[4]),
    ("--at 0.1", 0),
    ("--at 1h", LIVE[-1]),
    ("--snapshot 7", LIVE[7]),
    ("--from 1 --to 2", LIVE[7] - LIVE[3]),
    ("--from peak", LIVE[-1] - LIVE[PEAK]),
    ("--to 2", LIVE[7]),
    ("--metric allocated-bytes", ALLOCATED[-1]),
    ("--metric allocated-bytes --at peak", ALLOCATED[PEAK]),
    ("--metric allocated-bytes --from 1 --to 2", ALLOCATED[7] - ALLOCATED[3]),
])
def test_totals(options, total):
    top = report("top", SHOP, "--limit", 0, *options.split())
    assert top["total"] == sum(row["self"] for row in top["rows"]) == total


def test_a_range_cannot_run_backwards():
    assert "ends before it starts" in refusal("top", SHOP, "--from", 3, "--to", 1)


def test_charts_and_sparklines_follow_the_snapshots():
    with serving(SHOP) as server:
        assert server.api("series")["totals"] == LIVE
        assert server.api("series", **{"from": 1, "to": 2})["totals"] == LIVE[3:8]
        assert max(server.api("series", points=5)["totals"]) == LIVE[PEAK]
        rows = server.api("top", by="file", limit=0, spark=100)["rows"]
    assert list(map(sum, zip(*(row["spark"] for row in rows)))) == LIVE


@pytest.mark.parametrize("start, end, points, within", [
    (1.1, 1.9, range(3, 8), range(4, 7)),
    (1.05, 1.1, range(3, 5), []),
    (0.01, 0.1, range(1), []),
    (100, 200, [len(LIVE) - 1], []),
    ("@3", "@5", range(2, 7), range(3, 6)),
])
def test_a_stretch_with_its_edges(start, end, points, within):
    with serving(SHOP) as server:
        series = server.api("series", edges=1, **{"from": start, "to": end})
    assert series["ticks"] == list(points)
    assert series["totals"] == [LIVE[i] for i in points]
    peak = None if series["peak"] is None else series["ticks"][series["peak"]]
    assert peak == max(within, key=LIVE.__getitem__, default=None)


def test_only_the_whole_profile_is_at_its_peak():
    assert "(the peak)" in run("top", SHOP).stdout
    assert "(the whole profile's peak)" in run("top", SHOP, "--by", "line", "--path",
                                               "shop.ml:29").stdout
