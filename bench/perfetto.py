"""How fast the trace library writes to a file. A slice is two events, its begin and its end."""

from __future__ import annotations

from collections.abc import Iterator

from measure import median_costs
from suite import Bench, Figure

KINDS = {"plain": "slices", "annotated": "slices with three annotations"}


def figures(bench: Bench) -> Iterator[Figure]:
    slices = bench.scaled(3_000_000)
    trace = bench.scratch / "events.pftrace"
    for kind, name in KINDS.items():
        [cost] = median_costs([[bench.build / "bench/trace_events", kind, str(slices), trace]],
                              bench.runs)
        yield Figure(name, 2 * slices / cost.seconds, "events/s",
                     detail=f"{trace.stat().st_size / (2 * slices):.1f} bytes each")
    trace.unlink()
