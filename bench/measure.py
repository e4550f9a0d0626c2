"""Times programs, and compares them with md5sum on the same file."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from suite import Bench, Figure

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float  # of wall time
    megabytes: float  # of peak resident memory


def run_once(command: Command) -> Cost:
    """Runs a command, which must succeed, and discards its output."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise subprocess.CalledProcessError(process.returncode, command, stderr=errors.read())
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def memory_floor() -> float:
    """Linux counts the memory of the process that started a program towards the program's peak."""
    return run_once(["true"]).megabytes


def median_costs(commands: Sequence[Command], runs: int) -> list[Cost]:
    """The median cost of each. They take turns, so that a busy spell slows them all alike."""
    rounds = [[run_once(command) for command in commands] for _ in range(runs)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.megabytes for cost in costs)) for costs in zip(*rounds)]


def beside_md5sum(bench: Bench, command: Command, path: Path) -> tuple[Cost, float]:
    """A command's median cost, and md5sum's median seconds on the file, once that is in memory."""
    is_short = run_once(["md5sum", path]).seconds < 0.1  # and so at the mercy of any busy spell
    cost, md5sum = median_costs([command, ["md5sum", path]], bench.runs * (5 if is_short else 1))
    return cost, md5sum.seconds


def percentile(values: Sequence[float], percent: int) -> float:
    """The least value that is not below this share of them."""
    return sorted(values)[-(-len(values) * percent // 100) - 1]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def ratio(name: str, seconds: float, md5sum: float, at_most: float | None = None) -> Figure:
    return Figure(name, seconds / md5sum, "x md5sum", at_most,
                  detail=f"{duration(seconds)} against {duration(md5sum)}")
