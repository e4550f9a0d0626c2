"""`holders --pid` on a large Hashtbl, against Obj.reachable_words and against a plain copy."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Cost, duration, median_costs
from suite import Bench, Figure

ENTRIES = 9_700_000  # 1 GB, in 29 million blocks


class Table:
    """The running program."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, line: str) -> float:
        assert self.process.stdin and self.process.stdout
        print(line, file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


@contextlib.contextmanager
def running(program: Path, entries: int) -> Iterator[Table]:
    with subprocess.Popen([program, str(entries)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        assert process.stdout
        process.stdout.readline()
        yield Table(process)


def time_plain_copy(pid: int) -> float:
    """Of all the process's own memory, with process_vm_readv on one thread."""
    libc = ctypes.CDLL(None)
    start = time.perf_counter()
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        addresses, rights = line.split()[:2]
        first, end = (int(address, 16) for address in addresses.split("-"))
        for at in range(first, end, 1 << 30) if rights == "rw-p" else ():
            size = min(end - at, 1 << 30)
            with mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) as copy:
                target = ctypes.addressof(ctypes.c_char.from_buffer(copy))
                here = (ctypes.c_size_t * 2)(target, size)
                libc.process_vm_readv(pid, here, 1, (ctypes.c_size_t * 2)(at, size), 1, 0)
    return time.perf_counter() - start


def cost_of(bench: Bench, table: Table, runs: int) -> Cost:
    return median_costs([[bench.profview, "holders", "--pid", str(table.process.pid)]], runs)[0]


def figures(bench: Bench) -> Iterator[Figure]:
    shutil.copy(Path(__file__).with_name("large_table.ml"), bench.scratch)
    subprocess.run(["ocamlopt", "-g", "-I", "+unix", "unix.cmxa", "large_table.ml", "-o", "table"],
                   cwd=bench.scratch, check=True)
    with running(bench.scratch / "table", bench.scaled(ENTRIES)) as table:
        found = bench.report("holders", "--pid", str(table.process.pid))
        heap = found["total_bytes"] / 1e6
        yield Figure("size of the heap", heap, "MB", detail=f"{found['total_blocks']:,} blocks")
        pauses = []
        for _ in range(bench.runs):
            table.ask("pause")
            cost_of(bench, table, 1)
            pauses.append(table.ask("pause"))
        cost = cost_of(bench, table, bench.runs)
        copy = time_plain_copy(table.process.pid)
        words = table.ask("words")
    yield Figure("the whole answer, against Obj.reachable_words", cost.seconds / words, "x", 0.3,
                 detail=f"{duration(cost.seconds)} against {duration(words)}")
    yield Figure("peak memory, against the heap", cost.megabytes / heap, "x", 1.75)
    pause = statistics.median(pauses)
    yield Figure("the pause, against a plain copy", pause / copy, "x", 1,
                 detail=f"{duration(pause)} against {duration(copy)}")

    with running(bench.scratch / "table", bench.scaled(4 * ENTRIES)) as table:
        larger = cost_of(bench, table, min(bench.runs, 3))
    yield Figure("four times the heap: time", larger.seconds / cost.seconds, "x",
                 detail=duration(larger.seconds))
    yield Figure("four times the heap: memory", larger.megabytes / cost.megabytes, "x")
