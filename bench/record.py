"""What `profview record` costs the program, from its start until the file is written."""

from __future__ import annotations

import shutil
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import Command, duration, run_once
from suite import Bench, Figure

RATE = "1e-4"
# Large modules of the standard library, whose sources come with the compiler.
MODULES = ["camlinternalFormat", "camlinternalFormatBasics", "format", "scanf", "ephemeron",
           "hashtbl", "map", "set", "list", "bytes", "arg"]
DRIVER = "let () = exit (Optmaindriver.main Sys.argv Format.err_formatter)\n"


def slowdowns(plain: Command, others: Sequence[Command], runs: int) -> list[tuple[float, str]]:
    """Each run is set against the plain one just before it, since the differences are small."""
    rounds = [[run_once(command).seconds for command in (plain, *others)] for _ in range(runs)]
    base = duration(statistics.median(times[0] for times in rounds))
    return [(statistics.median(times[i] / times[0] for times in rounds), f"of {base}")
            for i in range(1, len(others) + 1)]


def recorded(bench: Bench, command: Command, *options: str) -> Command:
    output = bench.scratch / "cost.profview"
    return [bench.profview, "record", "--sample-rate", RATE, *options, "-o", output, "--", *command]


def build_compiler(folder: Path, name: str, memtrace: Path | None) -> Path:
    """The native-code compiler, from the libraries that come with OCaml."""
    start = "let () = Memtrace.trace_if_requested ()\n" if memtrace else ""
    (folder / f"{name}.ml").write_text(start + DRIVER)
    libraries: list[str | Path] = ["ocamlcommon.cmxa", "ocamloptcomp.cmxa"]
    if memtrace:
        libraries += ["-I", "+threads", "unix.cmxa", "threads.cmxa", "-I", memtrace.parent,
                      memtrace]
    subprocess.run(["ocamlopt", "-g", "-I", "+compiler-libs", *libraries, f"{name}.ml", "-o", name],
                   cwd=folder, check=True, capture_output=True)
    return folder / name


def copy_sources(bench: Bench, folder: Path) -> list[Path]:
    where = subprocess.run(["ocamlopt", "-where"], check=True, capture_output=True, text=True)
    library = Path(where.stdout.strip())
    copies = []
    for number in range(bench.scaled(4 * len(MODULES))):
        source = library / f"{MODULES[number % len(MODULES)]}.ml"
        copies.append(Path(shutil.copy(source, folder / f"copy{number}.ml")))
    return copies


def compiler_figures(bench: Bench) -> Iterator[Figure]:
    folder = bench.scratch / "compiler"
    folder.mkdir()
    # Without the assembler, whose time would hide the cost.
    work: Command = ["-c", "-stop-after", "scheduling", "-w", "-a", *copy_sources(bench, folder)]
    plain = [build_compiler(folder, "plain", None), *work]
    others = [recorded(bench, plain, "--no-holders"), recorded(bench, plain)]
    if memtrace := bench.peers.get("memtrace"):
        others.append(["env", f"MEMTRACE={folder}/trace.ctf", f"MEMTRACE_RATE={RATE}",
                       build_compiler(folder, "traced", memtrace), *work])
    (ours, detail), (with_holders, _), *theirs = slowdowns(plain, others, 3 * bench.runs)
    yield Figure("the OCaml compiler, recorded", ours, "x", 1.03, detail=detail)
    yield Figure("the same with heap snapshots", with_holders, "x", detail=detail)
    for traced, _ in theirs:
        yield Figure("the same under memtrace", traced, "x", detail=detail)
        yield Figure("recorded, against memtrace", ours / traced, "x", 1)


def malloc_figures(bench: Bench) -> Iterator[Figure]:
    count = bench.scaled(20_000_000)
    plain: Command = [bench.build / "bench/malloc_loop", str(count)]
    [(ours, detail)] = slowdowns(plain, [recorded(bench, plain)], 5 * bench.runs)
    yield Figure(f"{count:,} small malloc and free, recorded", ours, "x", 1.2, detail=detail)
    if heaptrack := bench.peers.get("heaptrack"):
        traced: Command = [heaptrack, "-o", bench.scratch / "heaptrack", *plain]
        [(theirs, detail)] = slowdowns(plain, [traced], bench.runs)
        yield Figure("the same under heaptrack", theirs, "x", detail=detail)


def figures(bench: Bench) -> Iterator[Figure]:
    yield from compiler_figures(bench)
    yield from malloc_figures(bench)
