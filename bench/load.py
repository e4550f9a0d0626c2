"""The server under load: requests that are abandoned, downloads, and the Perfetto export."""

from __future__ import annotations

import concurrent.futures
import contextlib
import http.client
import re
import statistics
import time
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

import profiles
from measure import beside_md5sum, ratio, run_once
from server import Server, serving
from suite import Bench, Figure

ABANDONED = 20
PATIENCE = 0.3  # seconds until a client hangs up
HEAVY = "/api/flame?metric=allocated-bytes&inverted=1&limit=100000"
DOWNLOADS = 4
FOLDED = "/api/export?format=folded&metric=allocated-bytes"


def megabytes(server: Server, field: str) -> float:
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6


def request(server: Server, target: str) -> http.client.HTTPConnection:
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(server.url).netloc)
    connection.request("GET", target)
    return connection


def seconds_until_idle(server: Server) -> float:
    """An idle server has two threads: the main one, and the one that listens."""
    start = time.perf_counter()
    while len(list(Path(f"/proc/{server.pid}/task").iterdir())) > 2:
        time.sleep(0.005)
    return time.perf_counter() - start


def abandoned_figures(bench: Bench, cache: Path, md5sum: float) -> Iterator[Figure]:
    with serving(bench, cache) as server:
        server.get("top", {"metric": "allocated-bytes"})
        yield Figure("server: memory at rest", megabytes(server, "VmRSS"), "MB")
        connections = [request(server, HEAVY) for _ in range(ABANDONED)]
        time.sleep(PATIENCE)
        for connection in connections:
            connection.close()
        yield ratio(f"{ABANDONED} abandoned requests: until idle", seconds_until_idle(server),
                    md5sum)
        yield Figure(f"{ABANDONED} abandoned requests: peak memory", megabytes(server, "VmHWM"),
                     "MB")
        yield Figure(f"{ABANDONED} abandoned requests: memory afterwards",
                     megabytes(server, "VmRSS"), "MB")


def download_size(server: Server) -> int:
    size = 0
    with contextlib.closing(request(server, FOLDED)) as connection:
        response = connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{FOLDED} gave status {response.status}")
        while piece := response.read(1 << 20):
            size += len(piece)
    return size


def download_figures(bench: Bench, cache: Path, md5sum: float) -> Iterator[Figure]:
    with serving(bench, cache) as server, concurrent.futures.ThreadPoolExecutor(DOWNLOADS) as pool:
        start = time.perf_counter()
        sizes = list(pool.map(download_size, [server] * DOWNLOADS))
        yield ratio(f"{DOWNLOADS} folded downloads: wall time", time.perf_counter() - start, md5sum)
        yield Figure(f"{DOWNLOADS} folded downloads: peak memory", megabytes(server, "VmHWM"), "MB",
                     detail=f"each has {sizes[0] / 1e6:,.0f} MB")


def perfetto_figures(bench: Bench, cache: Path, trace: Path) -> Iterator[Figure]:
    output = bench.scratch / "heap.pftrace"
    cost, md5sum = beside_md5sum(
        bench, [bench.profview, "export", cache, "--format", "perfetto", "-o", "-"], trace)
    yield ratio("Perfetto export: wall time", cost.seconds, md5sum)
    yield Figure("Perfetto export: peak memory", cost.megabytes, "MB", at_most=300)
    run_once([bench.profview, "export", cache, "-o", output])
    yield Figure("Perfetto export: size", output.stat().st_size / trace.stat().st_size, "x trace",
                 detail=f"{output.stat().st_size / 1e6:.1f} MB")
    output.unlink()


def figures(bench: Bench) -> Iterator[Figure]:
    trace = profiles.memtrace(bench)
    cache = profiles.processed(bench, trace)
    md5sum = statistics.median(run_once(["md5sum", trace]).seconds for _ in range(5 * bench.runs))
    yield from abandoned_figures(bench, cache, md5sum)
    yield from download_figures(bench, cache, md5sum)
    yield from perfetto_figures(bench, cache, trace)
