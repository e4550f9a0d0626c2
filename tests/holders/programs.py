"""Builds and runs the programs whose heaps the tests read. The compiler is the ocamlopt on the
PATH. What a program prints comes from Obj.reachable_words and Gc.stat."""

import contextlib
import ctypes
import functools
import shutil
import subprocess
from pathlib import Path

from harness import ROOT, SCRATCH, report
from record.programs import ocaml_version

SOURCES = ROOT / "tests/holders/programs"
LIBRARIES = "-I +unix -I +threads -I +dynlink unix.cmxa threads.cmxa dynlink.cmxa".split()
PR_SET_PTRACER, PR_SET_PTRACER_ANY = 0x59616D61, -1


def has_domains():
    return ocaml_version() >= (5, 0)


def compile_in(folder, name, *sources, flags=("-g",)):
    folder.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copy(SOURCES / source, folder)
    libraries = [] if "-shared" in flags else LIBRARIES
    subprocess.run(["ocamlopt", *flags, *libraries, *(Path(source).name for source in sources),
                    "-o", name], cwd=folder, check=True)
    return folder / name


@functools.cache
def program(name):
    """The command that runs it."""
    folder = SCRATCH / "holders" / name
    sources = ["truth.ml", f"{name}.ml"]
    if (SOURCES / f"{name}_stubs.c").exists():
        sources.append(f"{name}_stubs.c")
    if name == "busy":
        sources.insert(0, "domains/spawn.ml" if has_domains() else "threads/spawn.ml")
    if name != "roots":
        return [compile_in(folder, name, *sources)]
    return [compile_in(folder, name, *sources, flags=["-g", "-linkall"]),
            compile_in(folder, "loaded.cmxs", "loaded.ml", flags=["-g", "-shared"])]


def allow_attaching():
    """Where Yama lets only a process's ancestors attach, its sibling profview may do so too."""
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, ctypes.c_long(PR_SET_PTRACER_ANY), 0, 0, 0)


@contextlib.contextmanager
def started(command, **settings):
    settings.setdefault("preexec_fn", allow_attaching)
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, **settings) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def waiting(command, **settings):
    """The process, once it is ready. Its `truth` has the sizes that it has printed."""
    with started(command, **settings) as process:
        process.truth = {}
        while (line := process.stdout.readline()) != "ready\n":
            name, size = line.rsplit("=", 1)
            process.truth[name] = int(size)
        yield process


def tell(process, command, count=0):
    """For server.ml: the size of its table afterwards."""
    process.stdin.write(f"{command} {count}\n")
    process.stdin.flush()
    return int(process.stdout.readline())


def roots(*arguments):
    return {root["name"]: root for root in report("holders", *arguments)["holders"]}


def sizes(*arguments):
    """Each root's bytes, and under "live" all that is reachable."""
    found = report("holders", *arguments)
    by_root = {root["name"]: root["retained_bytes"] for root in found["holders"]}
    return {"live": found["heap"]["reachable_bytes"], **by_root}


def assert_has(found, truth):
    assert {name: found.get(name) for name in truth} == truth


def path_below(holder):
    """The largest step at each depth, with its number of elements."""
    steps = []
    while holder["children"]:
        holder = holder["children"][0]
        steps.append((holder["name"], holder["elements"]))
    return steps
