"""The profiles to measure: the user's, or generated ones of the shape that the goals are for."""

from __future__ import annotations

import hashlib
from pathlib import Path

from measure import Command, run_once
from suite import Bench

# Like the OCaml compiler under Spacetime, and the type checker under memtrace.
SITES = 1_100_000
SNAPSHOTS = 184
ALLOCATIONS = 420_000


def spacetime(bench: Bench) -> Path:
    return bench.files.get("spacetime") or bench.generate(
        "spacetime", sites=bench.scaled(SITES), snapshots=SNAPSHOTS)


def memtrace(bench: Bench) -> Path:
    return bench.files.get("memtrace") or bench.generate(
        "memtrace", allocations=bench.scaled(ALLOCATIONS))


def cache_path(bench: Bench, profile: Path) -> Path:
    return bench.scratch / f"{hashlib.sha256(bytes(profile)).hexdigest()}.p"


def process_command(bench: Bench, profile: Path) -> Command:
    return [bench.profview, "process", "--no-cache", profile, "-o", cache_path(bench, profile)]


def processed(bench: Bench, profile: Path) -> Path:
    """The profile's .p file."""
    if not cache_path(bench, profile).exists():
        run_once(process_command(bench, profile))
    return cache_path(bench, profile)
