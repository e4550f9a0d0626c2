"""How `process` grows with generated profiles ten times the size, in one dimension at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import profiles
from measure import Cost, beside_md5sum, median_costs, ratio
from profiles import ALLOCATIONS, SITES, SNAPSHOTS
from suite import Bench, Figure

TIME_GOAL = 1.3
MEMORY_GOAL = 1.05  # for "does not grow": the time axis itself takes a little


def costs(bench: Bench, *paths: Path) -> list[Cost]:
    return median_costs([profiles.process_command(bench, path) for path in paths], bench.runs)


def growth_figures(bench: Bench, what: str, small: Path, large: Path,
                   memory_goal: float | None = None) -> Iterator[Figure]:
    before, after = costs(bench, small, large)
    sizes = small.stat().st_size / 1e6, large.stat().st_size / 1e6
    rates = sizes[0] / before.seconds, sizes[1] / after.seconds
    yield Figure(f"10 times the {what}: time per byte", rates[0] / rates[1], "x", TIME_GOAL,
                 detail=f"{sizes[0]:,.0f} MB at {rates[0]:,.0f} MB/s, "
                        f"{sizes[1]:,.0f} MB at {rates[1]:,.0f} MB/s")
    yield Figure(f"10 times the {what}: peak memory", after.megabytes / before.megabytes, "x",
                 memory_goal, detail=f"{before.megabytes:,.0f} MB, {after.megabytes:,.0f} MB")
    large.unlink()


def figures(bench: Bench) -> Iterator[Figure]:
    sites = bench.scaled(SITES // 10)
    small = bench.generate("spacetime", sites=sites, snapshots=SNAPSHOTS)
    yield from growth_figures(bench, "sites", small,
                              bench.generate("spacetime", sites=sites * 10, snapshots=SNAPSHOTS))
    yield from growth_figures(bench, "snapshots", small,
                              bench.generate("spacetime", sites=sites, snapshots=SNAPSHOTS * 10))
    unchanged = bench.generate("spacetime", sites=sites, snapshots=SNAPSHOTS,
                               unchanged=SNAPSHOTS * 9)
    yield from growth_figures(bench, "idle snapshots", small, unchanged, MEMORY_GOAL)

    allocations = bench.scaled(ALLOCATIONS)
    yield from growth_figures(bench, "memtrace events",
                              bench.generate("memtrace", allocations=allocations),
                              bench.generate("memtrace", allocations=allocations * 10))


def huge_figures(bench: Bench) -> Iterator[Figure]:
    """The shape of a real profile of 2.2 GB, with 4 million stacks."""
    profile = bench.generate("spacetime", sites=bench.scaled(4_000_000), snapshots=115)
    cost, md5sum = beside_md5sum(bench, profiles.process_command(bench, profile), profile)
    yield Figure("size of the profile", profile.stat().st_size / 1e6, "MB")
    yield ratio("process: wall time", cost.seconds, md5sum)
    yield Figure("process: peak memory", cost.megabytes, "MB", 1500)
    profile.unlink()
