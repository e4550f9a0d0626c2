"""A long trace of a program whose memory is steady: reading it, asking it, and following it."""

from __future__ import annotations

import os
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

import profiles
from measure import Command, Cost, beside_md5sum, median_costs, ratio, run_once
from server import serving
from suite import Bench, Figure

BLOCKS = 20_000_000
MEMORY_GOAL = 300  # MB
APPENDED = 1_000_000  # bytes
APPENDS = 21
EXPORTS = ["pprof", "perfetto", "folded", "csv", "html", "svg", "png", "pdf"]

# Each reads every block of the trace, apart from the last, which is the page's commonest question.
BLOCK_FILTERS = [
    ["--metric", "allocated-bytes", "--size", "32.."],
    ["--metric", "allocated-bytes", "--lifetime", "1.."],
    ["--promoted"],
    ["--at", "end", "--lifetime", "1.."],
]


def generate(bench: Bench, blocks: int) -> Path:
    return bench.generate("memtrace", steady=1, allocations=bench.scaled(blocks))


def slowest(bench: Bench, cache: Path, questions: list[list[str]]) -> float:
    commands: list[Command] = [[bench.profview, "top", cache, *options] for options in questions]
    return max(cost.seconds for cost in median_costs(commands, bench.runs))


def moments(bench: Bench, cache: Path) -> list[list[str]]:
    duration = bench.report("info", cache)["duration"]
    times = [f"{duration * tenths / 10:.6f}" for tenths in (1, 3, 5, 7, 9)]
    return [["--at", moment] for moment in ["peak", "end", *times]]


def memory_figure(name: str, cost: Cost, md5sum: float) -> Figure:
    return Figure(f"{name}: peak memory", cost.megabytes, "MB", MEMORY_GOAL,
                  detail=f"in {cost.seconds / md5sum:.2g} x md5sum")


def memory_figures(bench: Bench, cache: Path, md5sum: float) -> Iterator[Figure]:
    commands: dict[str, Command] = {
        "top": ["top", cache],
        "leaks": ["leaks", cache],
        "compare": ["compare", cache, cache],
    }
    for name in EXPORTS:
        commands[f"export to {name}"] = ["export", cache, "--format", name, "-o", "-"]
    for name, arguments in commands.items():
        yield memory_figure(name, run_once([bench.profview, *arguments]), md5sum)


def append_figure(bench: Bench, trace: Path) -> Figure:
    """The server reads all but the end of the trace, and then that is appended piece by piece."""
    size = trace.stat().st_size
    piece = min(APPENDED, size // (2 * APPENDS))
    growing = bench.scratch / "growing"
    shutil.copyfile(trace, growing)
    os.truncate(growing, size - APPENDS * piece)
    seconds = []
    with serving(bench, "--no-cache", growing) as server, trace.open("rb") as rest:
        rest.seek(size - APPENDS * piece)
        for _ in range(APPENDS):
            with growing.open("ab") as file:
                file.write(rest.read(piece))
            seconds.append(server.get("reload", {})[0])
    growing.unlink()
    return Figure("taking in 1 MB that was appended", statistics.median(seconds) * 1000, "ms", 50)


def figures(bench: Bench) -> Iterator[Figure]:
    trace = generate(bench, BLOCKS)
    yield Figure("size of the trace", trace.stat().st_size / 1e6, "MB")
    cost, md5sum = beside_md5sum(bench, profiles.process_command(bench, trace), trace)
    cache = profiles.processed(bench, trace)
    yield ratio("process: wall time", cost.seconds, md5sum, 4)
    yield Figure("process: peak memory", cost.megabytes, "MB", MEMORY_GOAL)
    yield Figure("size of the .p", cache.stat().st_size / 1e6, "MB")
    yield ratio("top: the slowest of 7 moments", slowest(bench, cache, moments(bench, cache)),
                md5sum, 0.25)
    yield ratio(f"top: the slowest of {len(BLOCK_FILTERS)} block filters",
                slowest(bench, cache, BLOCK_FILTERS), md5sum, 1)
    yield append_figure(bench, trace)
    yield from memory_figures(bench, cache, md5sum)


def long_figures(bench: Bench) -> Iterator[Figure]:
    """Ten times the length. It takes minutes, so each command runs once."""
    traces = [generate(bench, BLOCKS), generate(bench, 10 * BLOCKS)]
    lengths = traces[1].stat().st_size / traces[0].stat().st_size
    commands: dict[str, list[Command]] = {
        "process": [profiles.process_command(bench, trace) for trace in traces]}
    for name, options in {"top": ["top"], "top with a block filter": ["top", *BLOCK_FILTERS[1]],
                          "leaks": ["leaks"], "export to pprof": ["export", "-fpprof", "-o-"],
                          "export to perfetto": ["export", "-fperfetto", "-o-"]}.items():
        commands[name] = [[bench.profview, *options, profiles.cache_path(bench, trace)]
                          for trace in traces]
    for name, pair in commands.items():
        short, long = median_costs(pair, 1)
        yield Figure(f"{name}: time per byte", long.seconds / short.seconds / lengths, "x", 1.3,
                     detail=f"{short.seconds:.2f} s, {long.seconds:.2f} s")
        yield Figure(f"{name}: peak memory", long.megabytes / short.megabytes, "x", 1.5,
                     detail=f"{short.megabytes:,.0f} MB, {long.megabytes:,.0f} MB")
    yield append_figure(bench, traces[1])
    profiles.cache_path(bench, traces[1]).unlink()
    traces[1].unlink()
