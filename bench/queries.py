"""Queries that a running server has not been asked before, of every kind.

The goal is one time for both formats, so the yardstick for both is md5sum on the Spacetime profile.
"""

from __future__ import annotations

import json
import random
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import profiles
from measure import Command, beside_md5sum, median_costs, percentile, ratio
from server import Parameters, Server, serving
from suite import Bench, Figure

GOAL = 0.02
VARIANTS = 6  # of each kind
GROUPINGS = ("site", "line", "function", "symbol", "file", "module")


@dataclass(frozen=True)
class Query:
    kind: str
    report: str
    parameters: Parameters


def view(kind: str, parameters: Parameters) -> list[Query]:
    """What the page asks after a click: a chart and a table."""
    return [Query(kind, report, parameters) for report in ("series", "top")]


def largest_keys(server: Server, parameters: Parameters) -> list[str]:
    rows = json.loads(server.get("top", parameters)[1])["rows"]
    return [row["key"] for row in rows if row["key"] != "."][:VARIANTS]


def drill_downs(server: Server) -> Iterator[Query]:
    for key in largest_keys(server, {}):
        yield from view("drill-down", {"path": key})
    for inverted in "01":
        path: list[str] = []
        for _ in range(VARIANTS):
            path = path + largest_keys(server, {"path": path, "inverted": inverted})[:1]
            if len(path) > 1:
                yield from view("drill-down", {"path": path, "inverted": inverted})


def patterns(server: Server) -> Iterator[Query]:
    """For the files with the largest inclusive totals, which match the most stacks."""
    rows = json.loads(server.get("top", {"by": "file", "sort": "total"})[1])["rows"]
    for file in [row["file"] for row in rows if row["file"]][:VARIANTS]:
        pattern = re.sub(r"[^\w/]", ".", file)
        for kind in ("focus", "ignore", "hide"):
            yield from view(kind, {kind: pattern})
    yield from view("hide", {"user-code": "1"})


def totals(server: Server, metrics: list[str]) -> Iterator[Query]:
    for metric in metrics:
        yield Query("inclusive totals", "top", {"metric": metric, "by": "function"})
        yield Query("flame graph", "flame", {"metric": metric, "by": "function", "inverted": "1",
                                             "limit": "2000"})
    for key in largest_keys(server, {"by": "function", "sort": "total"}):
        yield Query("callers and callees", "neighbours", {"by": "function", "key": key})


def stretches(end: float) -> list[tuple[str, str]]:
    step = end / (VARIANTS + 3)
    return [(f"{step * i:f}", f"{step * (i + 3):f}") for i in range(VARIANTS)]


def block_queries(end: float) -> Iterator[Query]:
    filters = [{name: f"{start}..{stop}"} for name in ("allocated", "collected")
               for start, stop in stretches(end)[::2]]
    filters += [{"lifetime": "0.1.."}, {"lifetime": "..0.01"}, {"size": "..32"}, {"size": "1024.."},
                {"heap": "minor"}, {"promoted": "1"}, {"domain": "0"}]
    for parameters in filters:
        yield from view("block filters", parameters)
        yield Query("histogram", "histogram", {**parameters, "metric": "allocated-bytes"})


def plan(bench: Bench, cache: Path) -> list[Query]:
    """Keys and names come from a server of their own, so that the timed ones stay fresh."""
    with serving(bench, "-p", cache) as server:
        info = json.loads(server.get("info", {})[1])
        metrics = [metric["name"] for metric in info["metrics"]]
        queries = [*drill_downs(server), *patterns(server), *totals(server, metrics)]
    for by in GROUPINGS:
        queries += view("grouping", {"by": by, "inverted": "1"})
        if by != "site":
            queries += view("grouping", {"by": by})
    for start, stop in stretches(info["times"][-1]):
        queries += view("range", {"from": start, "to": stop})
        queries.append(Query("moment", "top", {"at": stop}))
    if info["format"] == "memtrace":
        queries += block_queries(info["times"][-1])
    random.Random(0).shuffle(queries)
    return queries


def ask_all(bench: Bench, cache: Path, queries: list[Query]) -> list[float]:
    with serving(bench, "-p", cache) as server:
        server.get("series", {})  # the first answer has a goal of its own
        return [server.get(query.report, query.parameters)[0] for query in queries]


def query_figures(bench: Bench, profile: Path) -> Iterator[Figure]:
    cache = profiles.processed(bench, profile)
    queries = plan(bench, cache)
    (md5sum,) = median_costs([["md5sum", profiles.spacetime(bench)]], bench.runs)
    rounds = [ask_all(bench, cache, queries) for _ in range(bench.runs)]
    seconds = [statistics.median(times) for times in zip(*rounds)]
    yield ratio(f"all {len(queries)} queries: 95th percentile", percentile(seconds, 95),
                md5sum.seconds, GOAL)
    yield ratio(f"all {len(queries)} queries: median", statistics.median(seconds), md5sum.seconds)
    for kind in sorted({query.kind for query in queries}):
        times = [time for query, time in zip(queries, seconds) if query.kind == kind]
        yield ratio(f"{kind} ({len(times)}): 95th percentile", percentile(times, 95),
                    md5sum.seconds)


def leaks_figure(bench: Bench, profile: Path) -> Figure:
    command: Command = [bench.profview, "leaks", profiles.processed(bench, profile)]
    cost, md5sum = beside_md5sum(bench, command, profile)
    return ratio("leaks, from the .p", cost.seconds, md5sum)


def spacetime_figures(bench: Bench) -> Iterator[Figure]:
    yield from query_figures(bench, profiles.spacetime(bench))
    yield leaks_figure(bench, profiles.spacetime(bench))


def memtrace_figures(bench: Bench) -> Iterator[Figure]:
    yield from query_figures(bench, profiles.memtrace(bench))
    yield leaks_figure(bench, profiles.memtrace(bench))
