"""What a section of the benchmark is given, and what it gives back.

A section is a module with `def figures(bench: Bench) -> Iterator[Figure]`, and a row in run.py.
"""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Figure:
    """One line of the results."""

    name: str
    value: float
    unit: str  # "x md5sum", "x", "MB", "ms", "events/s"
    at_most: float | None = None  # the goal, in the same unit
    at_least: float | None = None
    detail: str = ""  # what lies behind a ratio: "1.12 s against 1.70 s"


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path  # removed at the end; the automatic cache is in it too
    runs: int  # how often to repeat a measurement
    scale: float  # multiplies the size of generated inputs; the goals are for 1
    files: dict[str, Path]  # given as --file KIND=PATH: "spacetime", "memtrace", "mame"
    peers: dict[str, Path]  # given as --peer NAME=PATH

    @property
    def profview(self) -> Path:
        return self.build / "profview"

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def report(self, *arguments: str | Path) -> Any:
        """What a command of profview prints under --json."""
        done = subprocess.run([self.profview, *arguments, "--json"], capture_output=True,
                              check=True)
        return json.loads(done.stdout)

    def generate(self, kind: str, **sizes: int) -> Path:
        """A profile from bench/generate_KIND, which gets each size as an option. It is kept."""
        options = [f"--{name}={size}" for name, size in sizes.items()]
        path = self.scratch / "".join([kind, *options])
        if not path.exists():
            subprocess.run([self.build / "bench" / f"generate_{kind}", *options, path],
                           stdout=subprocess.DEVNULL, check=True)
        return path
