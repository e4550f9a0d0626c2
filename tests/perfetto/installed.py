"""A copy of the library that `make install` made, and programs built against it."""

import functools
import os
import shlex
import subprocess
import sys

from harness import BUILD, ROOT, SCRATCH

STAGE = SCRATCH / "pftrace"
TOY_CPU = ROOT / "examples/toy_cpu.c"
WARNINGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def check(command, **env):
    environment = {key: value for key, value in os.environ.items() if key != "MAKEFLAGS"}
    done = subprocess.run(list(map(str, command)), env={**environment, **env},
                          capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def make(*arguments):
    return check(["make", "-s", "--no-print-directory", "-C", BUILD, *arguments])


@functools.cache
def installed(name):
    """The one installed file of this name."""
    if not STAGE.exists():
        make("install-libLTLIBRARIES", "install-data", f"DESTDIR={STAGE}")
    [path] = STAGE.rglob(name)
    return path


@functools.cache
def compiler():
    """The build's own, with its flags, so that a sanitized library links."""
    return shlex.split(make("--eval", "show:; $(info $(CC) $(CFLAGS) $(LDFLAGS))", "show"))


@functools.cache
def program(source, language="c"):
    flags = check(["pkg-config", "--cflags", "--libs", "pftrace"], PKG_CONFIG_PATH="",
                  PKG_CONFIG_LIBDIR=str(installed("pftrace.pc").parent),
                  PKG_CONFIG_SYSROOT_DIR=str(STAGE))
    path = SCRATCH / f"{source.stem}-{language}"
    standard = "-std=c99" if language == "c" else "-std=c++11"
    flags += " -lstdc++" * (language != "c")
    check([*compiler(), standard, *WARNINGS, "-x", language, source, "-o", path,
           *shlex.split(flags), f"-Wl,-rpath,{installed('libpftrace.so').parent}"])
    return path


def scenario(name, *arguments):
    """The lines that a scenario of scenarios.c prints."""
    return check([program(ROOT / "tests/perfetto/scenarios.c"), name, *arguments]).splitlines()


@functools.cache
def plain_library():
    """Built from its folder alone, with none of the project's flags."""
    path = SCRATCH / "libpftrace-plain.so"
    check(["cc", "-std=c99", *WARNINGS, "-shared", "-fPIC", "-Wl,--no-undefined", "-o", path,
           *(ROOT / "src/perfetto").glob("*.c")])
    return path


def python(script, *arguments):
    """What a script prints that uses the installed module."""
    folders = installed("pftrace.py").parent, installed("retrobus_perfetto.py").parent
    env = {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    if "-fsanitize" in " ".join(compiler()):  # Python cannot load a sanitized library
        env["PFTRACE_LIBRARY"] = str(plain_library())
    prelude = "import sys\nfrom pftrace import *\n"
    return check([sys.executable, "-B", "-c", prelude + script, *arguments], **env)
