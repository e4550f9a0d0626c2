"""Exports a long MAME trace as pprof. The trace is that of a made-up 68000 game."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import beside_md5sum, ratio
from suite import Bench, Figure

TRACE_BYTES = 336_000_000
LEVELS = 6  # of calls
ROUTINES = 12  # on each level
ROUTINE_BYTES = 0x200
INTERRUPT_PERIOD = 11_000  # lines
MAIN, HANDLER, FIRST_ROUTINE = 0x200, 0x300, 0x400
PLAIN = ["move.l  D1, D0", "lsl.l   #3, D0", "eor.l   D1, D0", "move.w  ($a,A7), D2",
         "addi.l  #$1234, D1", "move.l  D0, $ff0000.l", "movem.l D2-D3/A2, -(A7)"]


@dataclass(frozen=True)
class Routine:
    """A loop, then calls that are each made or skipped."""

    address: int
    body: list[str]
    callees: list[Routine]


def line(address: int, text: str) -> str:
    return f"{address:06X}: {text}\n"


def make_program(rng: random.Random) -> list[Routine]:
    """The outermost routines."""
    below: list[Routine] = []
    for level in range(LEVELS):
        below = [Routine(FIRST_ROUTINE + (level * ROUTINES + i) * ROUTINE_BYTES,
                         rng.choices(PLAIN, k=rng.randint(3, 9)),
                         rng.sample(below, 2) if below else []) for i in range(ROUTINES)]
    return below


def run_routine(routine: Routine, rng: random.Random) -> Iterator[str]:
    at = routine.address + 4 * len(routine.body)
    turn = [line(routine.address + 4 * i, text) for i, text in enumerate(routine.body)]
    yield from [*turn, line(at, f"dbra    D2, ${routine.address:x}")] * rng.randint(1, 9)
    at += 4
    for callee in routine.callees:
        yield line(at, f"beq     ${at + 8:x}")
        if rng.random() < 0.8:
            yield line(at + 2, f"jsr     ${callee.address:x}.l")
            yield from run_routine(callee, rng)
        at += 8
    yield line(at, "rts")


def run_frame(program: list[Routine], rng: random.Random) -> bytes:
    """Some turns of the main loop, with an interrupt at any point."""
    lines: list[str] = []
    while len(lines) < INTERRUPT_PERIOD:
        lines += [line(MAIN, "jsr     (A0)"), *run_routine(rng.choice(program), rng),
                  line(MAIN + 2, f"bra     ${MAIN:x}")]
    lines.insert(rng.randrange(1, len(lines)),
                 line(HANDLER, "addq.w  #1, $ff0004.l") + line(HANDLER + 6, "rte"))
    return "".join(lines).encode()


def generate(bench: Bench) -> Path:
    rng = random.Random(1)
    program = make_program(rng)
    frames = [run_frame(program, rng) for _ in range(50)]
    path = bench.scratch / "game.tr"
    with path.open("wb") as trace:
        while trace.tell() < bench.scaled(TRACE_BYTES):
            trace.write(rng.choice(frames))
    return path


def figures(bench: Bench) -> Iterator[Figure]:
    trace = bench.files.get("mame") or generate(bench)
    # Each run starts without a cache, and writes one.
    cost, md5sum = beside_md5sum(bench, [
        "sh", "-c", 'XDG_CACHE_HOME=$(mktemp -d "$0/cache.XXXXXX") exec "$@"', bench.scratch,
        bench.profview, "export", trace, "--format", "pprof", "-o", bench.scratch / "game.pb.gz",
    ], trace)
    yield ratio("export to pprof", cost.seconds, md5sum, at_most=0.8)
    yield Figure("its peak memory", cost.megabytes, "MB", at_most=50)
