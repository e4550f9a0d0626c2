"""Prints profview's speed and memory beside their goals. `make bench` runs it."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import growth
import holders
import load
import mame
import perfetto
import process
import queries
import record
import repaint
import steady
from measure import memory_floor
from suite import Bench, Figure

SECTIONS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "spacetime": process.spacetime_figures,
    "spacetime-queries": queries.spacetime_figures,
    "memtrace": process.memtrace_figures,
    "memtrace-queries": queries.memtrace_figures,
    "steady": steady.figures,
    "steady-long": steady.long_figures,
    "page": repaint.spacetime_figures,
    "page-memtrace": repaint.memtrace_figures,
    "mame": mame.figures,
    "perfetto": perfetto.figures,
    "record": record.figures,
    "holders": holders.figures,
    "load": load.figures,
    "growth": growth.figures,
    "huge": growth.huge_figures,
}
KINDS = {"spacetime", "memtrace", "mame"}
PEERS = {"prof_spacetime", "hotspots", "flamegraph", "memtrace", "heaptrack", "profview"}


def named_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"expected NAME=PATH of a file, not {text}")
    return name, Path(path).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="DIR",
                        help="where profview and the generators were built")
    parser.add_argument("--file", type=named_path, action="append", default=[], metavar="KIND=PATH",
                        help="measure this uncompressed spacetime, memtrace or mame file, "
                        "instead of a generated one")
    parser.add_argument("--peer", type=named_path, action="append", default=[], metavar="NAME=PATH",
                        help="also measure prof_spacetime, memtrace's hotspots or flamegraph, "
                        "memtrace itself (its .cmxa file), heaptrack, or the page of another "
                        "profview")
    parser.add_argument("--runs", type=int, default=5, metavar="N",
                        help="take the median of this many runs (5)")
    parser.add_argument("--scale", type=float, default=1, metavar="X",
                        help="multiply the size of generated files; the goals are for 1")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is named {min(unknown)}")
    if unknown := (dict(arguments.file).keys() - KINDS) | (dict(arguments.peer).keys() - PEERS):
        parser.error(f"{min(unknown)} is neither a kind of file nor a peer")
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be above 0")
    return arguments


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def verdict(figure: Figure) -> str:
    if figure.at_most is not None:
        goal, met = f"<= {number(figure.at_most)}", figure.value <= figure.at_most
    elif figure.at_least is not None:
        goal, met = f">= {number(figure.at_least)}", figure.value >= figure.at_least
    else:
        return ""
    return f"{'met' if met else 'MISSED'} {goal}"


def print_section(name: str, bench: Bench) -> None:
    print(f"\n{name}", flush=True)
    for figure in SECTIONS[name](bench):
        print(f"  {figure.name:<46} {number(figure.value):>10} {figure.unit:<9}"
              f" {verdict(figure):<15} {figure.detail}".rstrip(), flush=True)


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="profview-bench-") as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        bench = Bench(arguments.build.resolve(), Path(scratch), arguments.runs, arguments.scale,
                      dict(arguments.file), dict(arguments.peer))
        print(f"Medians of {bench.runs} runs, on {os.cpu_count()} cores.")
        print(f"A peak memory is never below that of this script, {memory_floor():.0f} MB.")
        try:
            for name in arguments.sections or SECTIONS:
                print_section(name, bench)
        except subprocess.CalledProcessError as error:
            sys.exit(f"{error}\n{(error.stderr or b'').decode(errors='replace')}")
        except RuntimeError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
