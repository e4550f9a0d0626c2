"""Reading a profile: `process` beside its peers, and from `serve -p` to the first chart."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import profiles
from measure import Cost, beside_md5sum, median_costs, ratio, run_once
from server import serving
from suite import Bench, Figure


def size_figure(name: str, path: Path, at_most: float | None = None) -> Figure:
    return Figure(name, path.stat().st_size / 1e6, "MB", at_most)


def first_answer(bench: Bench, cache: Path) -> float:
    start = time.perf_counter()
    with serving(bench, "-p", cache) as server:
        server.get("series", {})
        return time.perf_counter() - start


def first_answer_figure(bench: Bench, cache: Path, md5sum: float,
                        at_most: float | None = None) -> Figure:
    seconds = statistics.median(first_answer(bench, cache) for _ in range(bench.runs))
    return ratio("serve -p to the first /api/series", seconds, md5sum, at_most)


def peer_figures(name: str, peer: Cost, ours: Cost, md5sum: float) -> Iterator[Figure]:
    yield ratio(f"{name}: wall time", peer.seconds, md5sum)
    yield Figure(f"{name}: wall time over profview's", peer.seconds / ours.seconds, "x")
    yield Figure(f"{name}: peak memory", peer.megabytes, "MB")


def prof_spacetime_figures(bench: Bench, profile: Path, ours: Cost,
                           md5sum: float) -> Iterator[Figure]:
    """It takes minutes, so it runs once; and it writes beside its input, so that is a link."""
    link = bench.scratch / "peer"
    link.symlink_to(profile)
    peer = run_once([bench.peers["prof_spacetime"], "process", link])
    yield from peer_figures("prof_spacetime", peer, ours, md5sum)
    yield size_figure("prof_spacetime: size of the .p", link.with_suffix(".p"))


def spacetime_figures(bench: Bench) -> Iterator[Figure]:
    profile = profiles.spacetime(bench)
    yield size_figure("size of the profile", profile)
    cost, md5sum = beside_md5sum(bench, profiles.process_command(bench, profile), profile)
    cache = profiles.processed(bench, profile)
    yield ratio("process: wall time", cost.seconds, md5sum, 0.8)
    yield Figure("process: peak memory", cost.megabytes, "MB", 350)
    yield size_figure("size of the .p", cache, 12)
    yield first_answer_figure(bench, cache, md5sum, 0.06)
    if "prof_spacetime" in bench.peers:
        yield from prof_spacetime_figures(bench, profile, cost, md5sum)


def memtrace_figures(bench: Bench) -> Iterator[Figure]:
    trace = profiles.memtrace(bench)
    yield size_figure("size of the trace", trace)
    cost, md5sum = beside_md5sum(bench, profiles.process_command(bench, trace), trace)
    cache = profiles.processed(bench, trace)
    yield ratio("process: wall time", cost.seconds, md5sum, 7)
    yield Figure("process: peak memory", cost.megabytes, "MB")
    yield size_figure("size of the .p", cache)
    yield first_answer_figure(bench, cache, md5sum)
    for name in ("hotspots", "flamegraph"):
        if name in bench.peers:
            (peer,) = median_costs([[bench.peers[name], trace]], bench.runs)
            yield from peer_figures(name, peer, cost, md5sum)
