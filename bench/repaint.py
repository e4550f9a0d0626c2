"""The page on a large profile, in Chromium: from a click to the repaint, and the answers' size."""

from __future__ import annotations

import contextlib
import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import profiles
from measure import Command, run_once
from server import serving
from suite import Bench, Figure

HERE = Path(__file__).resolve().parent

# Releases differ in what an address without parameters opens on, so each state is named.
STATES = {"all code": "by=site", "own code": "by=line&user-code=1"}


def spacetime_figures(bench: Bench) -> Iterator[Figure]:
    return figures(bench, profiles.spacetime(bench))


def memtrace_figures(bench: Bench) -> Iterator[Figure]:
    return figures(bench, profiles.memtrace(bench))


def figures(bench: Bench, profile: Path) -> Iterator[Figure]:
    if not shutil.which("node") or not (HERE.parent / "node_modules/playwright-core").exists():
        raise RuntimeError("install Node.js and Chromium, and run `npm ci`")
    caches = [(bench.profview, profiles.processed(bench, profile))]
    if peer := bench.peers.get("profview"):
        # An older release may not read this one's .p files.
        peer_cache = bench.scratch / "peer.p"
        run_once([peer, "process", "--no-cache", profile, "-o", peer_cache])
        caches.append((peer, peer_cache))

    for state, query in STATES.items():
        with contextlib.ExitStack() as stack:
            servers = [stack.enter_context(serving(bench, cache, program=program))
                       for program, cache in caches]
            addresses = [f"{server.url}?{query}" for server in servers]
            command: Command = ["node", HERE / "repaint.js", str(bench.runs), *addresses]
            ours, *others = json.loads(subprocess.check_output(command))

        for name, times in ours["clicks"].items():
            median = statistics.median(times)
            detail = f"at worst {max(times):.0f} ms"
            for other in others:
                peer_times = other["clicks"][name]
                peer_median = statistics.median(peer_times)
                detail += (f"; {median / peer_median:.2f} x the peer's {peer_median:.0f} ms,"
                           f" at worst {max(peer_times):.0f} ms")
            yield Figure(f"{state}, click to repaint: {name}", median, "ms", at_most=150,
                         detail=detail)
        yield Figure(f"{state}, largest answer", ours["largestAnswer"] / 1e6, "MB", at_most=1)
