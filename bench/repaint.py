"""The page on a large profile, in Chromium: from a click to the repaint, and the answers' size."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import profiles
from server import serving
from suite import Bench, Figure

HERE = Path(__file__).resolve().parent


def figures(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("node") or not (HERE.parent / "node_modules/playwright-core").exists():
        raise RuntimeError("install Node.js and Chromium, and run `npm ci`")
    with serving(bench, profiles.processed(bench, profiles.spacetime(bench))) as server:
        output = subprocess.check_output(["node", HERE / "repaint.js", server.url, str(bench.runs)])
    measured = json.loads(output)
    for name, times in measured["clicks"].items():
        yield Figure(f"click to repaint: {name}", statistics.median(times), "ms", at_most=150,
                     detail=f"at worst {max(times):.0f} ms")
    yield Figure("largest answer", measured["largestAnswer"] / 1e6, "MB", at_most=1)
