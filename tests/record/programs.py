"""Builds the programs that the tests record, and records them. The compiler is the ocamlopt on
the PATH."""

import functools
import json
import math
import shutil
import subprocess

from harness import PROFVIEW, ROOT, SCRATCH, report

SOURCES = ROOT / "tests/record/programs"
RATE = 1e-4
SAMPLE = 8 / RATE  # bytes


@functools.cache
def ocaml_version():
    text = subprocess.check_output(["ocamlopt", "-version"], text=True)
    return tuple(map(int, text.split(".")[:2]))


def build(name, command, sources):
    folder = SCRATCH / "built" / name
    if not (folder / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            shutil.copy(SOURCES / source, folder)
        subprocess.run([*command, *sources, "-o", name], cwd=folder, check=True)
    return folder / name


def ocaml(name, *sources, flags=("-g",), compiler="ocamlopt"):
    archive = "cma" if compiler == "ocamlc" else "cmxa"
    libraries = [] if "-shared" in flags else ["unix", "threads", "dynlink"]
    command = [compiler, *flags, "-I", "+unix", "-I", "+threads", "-I", "+dynlink"]
    command += [f"{library}.{archive}" for library in libraries]
    return build(name, command, sources or [f"{name}.ml"])


def native(name, source, *flags):
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    return build(name, [compiler, "-O2", "-D_GNU_SOURCE", *flags], [source])


def command_line(folder, *command, options=()):
    words = [PROFVIEW, "record", "-o", folder / "run.profview", *options, "--", *command]
    return list(map(str, words))


def record(folder, *command, options=(), status=0, **settings):
    """The finished process. Its `path` is that of the first recording."""
    done = subprocess.run(command_line(folder, *command, options=options), capture_output=True,
                          text=True, timeout=600, **settings)
    assert done.returncode == status, done.stderr
    done.path = folder / "run.profview"
    return done


def counted(done):
    """What the program printed of its own memory."""
    return json.loads(done.stdout)


def others(folder):
    """The recordings beside the first."""
    return sorted(folder.glob("run.*.profview"))


def finals(path):
    return {metric["name"]: metric["final"] for metric in report("info", path)["metrics"]}


def counters(path):
    return {counter["name"]: counter["values"] for counter in report("info", path)["counters"]}


def by(grouping, path, metric, *options):
    """The bytes at the end, for each innermost group."""
    top = report("top", path, "--metric", metric, "--by", grouping, "--at", "end", "--limit", 0,
                 *options)
    return {row["name"]: row["self"] for row in top["rows"]}


def assert_close(estimate, truth, sample=SAMPLE, beside=0):
    """Within five standard errors. `beside` is what the truth may leave out."""
    error = 5 * math.sqrt((truth + beside) * sample)
    assert truth - error <= estimate <= truth + beside + error
