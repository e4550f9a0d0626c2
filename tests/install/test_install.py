"""What a stranger gets from `make install`, after the build tree is gone."""

import json
import os
import shutil
import subprocess
import tarfile

import pytest

from harness import BUILD, ROOT, corpus, serving, standin

INSTALLED = [
    "bin/profview", "share/man/man1/profview.1", "share/man/man3/pftrace.3",
    "share/bash-completion/completions/profview", "share/zsh/site-functions/_profview",
    "share/emacs/site-lisp/profview.el", "share/doc/profview/docs/finding-a-leak.md",
    "include/pftrace.h", "include/profview_profile.h", "lib/libpftrace.so",
    "lib/pkgconfig/pftrace.pc", "lib/profview/libprofview-agent.so",
    "share/profview/retrobus/retrobus_perfetto.py",
]
SYSTEM_PYTHON = "/usr/bin/python3"

# Line 4 allocates what the table on line 1 keeps. Line 5 allocates as much, and keeps none of it.
LEAKING_PROGRAM = """\
let sessions : (int, Bytes.t) Hashtbl.t = Hashtbl.create 16
let () =
  for id = 1 to 10_000 do
    Hashtbl.replace sessions id (Bytes.make 2000 's');
    ignore (Sys.opaque_identity (Bytes.make 2000 't'));
    Unix.sleepf 0.0001
  done
"""


def from_tarball(folder):
    """Without the optional libraries, and with autotools and Node.js out of reach."""
    with tarfile.open(next(BUILD.glob("profview-*.tar.gz"))) as archive:
        archive.extractall(folder)
    traps = folder / "traps"
    traps.mkdir()
    for tool in "autoconf", "autoheader", "automake-1.16", "aclocal-1.16", "node", "npm":
        (traps / tool).symlink_to(shutil.which("false"))
    flags = ["--without-bfd", "--without-cairo", "--without-graphviz"]
    return next(folder.glob("profview-*")), flags, f"{traps}:"


def from_clone(folder):
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), folder / "clone"], check=True)
    subprocess.run(["autoreconf", "--install"], cwd=folder / "clone", check=True)
    return folder / "clone", [], ""


def files_under(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


def explain_a_leak(program, folder):
    """As a user would, with the program on the PATH and a project in a folder of its own."""
    folder.mkdir()
    env = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}"}

    def run(command):
        return subprocess.check_output(command.split(), cwd=folder, env=env)

    (folder / "server.ml").write_text(LEAKING_PROGRAM)
    run("ocamlopt -g -I +unix unix.cmxa server.ml -o server")
    run("profview record -o server.profview -- ./server")

    leaks = json.loads(run("profview leaks server.profview --json"))
    suspect = leaks["suspects"][0]
    assert (leaks["verdict"], suspect["file"], suspect["line"]) == ("leak", "server.ml", 4)
    assert suspect["held_by"][0]["name"] == "Server.sessions"
    assert 5 not in [other["line"] for other in leaks["suspects"] if other["file"] == "server.ml"]

    holder = json.loads(run("profview holders server.profview --at end --json"))["holders"][0]
    assert (holder["name"], holder["file"], holder["line"]) == ("Server.sessions", "server.ml", 1)
    # Each entry is a string of 252 words and a bucket of 4. The table has 8,192 slots by then.
    assert holder["retained_bytes"] == 8 * (10_000 * (252 + 4) + (1 + 8192) + 5)
    assert holder["allocated_at"][0]["line"] == 4


@pytest.mark.parametrize("obtain", [from_tarball, from_clone])
def test_install_and_uninstall(obtain, tmp_path):
    source, flags, path = obtain(tmp_path)
    prefix = tmp_path / "prefix"
    env = {**os.environ, "PATH": path + os.environ["PATH"], "MAKEFLAGS": f"-j{os.cpu_count()}"}

    def build(*command):
        subprocess.run(command, cwd=source, env=env, check=True)

    build("./configure", f"--prefix={prefix}", "CFLAGS=-O0 -Werror", *flags)
    build("make", "install")
    assert [name for name in INSTALLED if not (prefix / name).exists()] == []

    away = source.rename(tmp_path / "away")
    program = prefix / "bin/profview"
    with serving(command="demo", program=program, cwd="/") as server:
        suspect = server.api("leaks")["suspects"][0]
        assert (suspect["function"], suspect["line"]) == ("Shop.create", 29)
        assert "Bytes.make 200" in server.api("source", file="shop.ml")["text"]
        why = server.api("graph")["not_drawn"]
        assert "built without Graphviz" in why if flags else why is None
    recording = tmp_path / "true.profview"
    subprocess.run([program, "record", "-o", recording, "--", "true"], check=True)
    assert b"only malloc" in subprocess.check_output([program, "info", recording])
    explain_a_leak(program, tmp_path / "project")
    shop = corpus("spacetime/shop-leak.spacetime")
    assert b"->" in subprocess.check_output([program, "export", shop, "-f", "dot", "-o", "-"])
    for library, words in [("libbfd", ["top", "-e", standin("shop-leak")]),
                           ("cairo", ["export", "-o", tmp_path / "chart.png"])]:
        done = subprocess.run([program, *words, shop], capture_output=True, text=True)
        assert (done.returncode, library in done.stderr) == ((1, True) if flags else (0, False))

    away.rename(source)
    build("make", "uninstall")
    assert files_under(prefix) == []


@pytest.mark.parametrize("flags", [[], ["--prefix=/usr"]])
def test_the_python_module_goes_where_the_system_looks(flags, tmp_path):
    source, _, _ = from_tarball(tmp_path)
    stage = tmp_path / "stage"
    env = {**os.environ, "PATH": "/usr/bin:/bin", "MAKEFLAGS": ""}
    for command in (["./configure", "--quiet", "CFLAGS=-O0", *flags],
                    ["make", "install-libLTLIBRARIES", "install-dist_pymoduleDATA",
                     f"DESTDIR={stage}"]):
        subprocess.run(command, cwd=source, env=env, check=True)

    # The folders that Python searches, as they would be without DESTDIR.
    script = """
import site, sys
sys.path += [sys.argv[1] + folder for folder in site.getsitepackages()]
import pftrace
trace = pftrace.PerfettoTraceBuilder("machine").serialize()
print(pftrace.__file__, pftrace._c._name, b"machine" in trace)
"""
    module, library, works = subprocess.check_output(
        [SYSTEM_PYTHON, "-I", "-B", "-c", script, stage], text=True).split()
    lib = f"{stage}/usr/lib/" if flags else f"{stage}/usr/local/lib/"
    assert module.startswith(lib) and library.startswith(lib) and works == "True"


def test_quickstart_asks_homebrew_on_macos(tmp_path):
    """With stand-ins for uname, brew, configure and make."""
    (tmp_path / "build-aux").mkdir()
    for name in "quickstart", "build-aux/need-packages":
        shutil.copy(ROOT / name, tmp_path / name)
    for name, text in {
        "uname": "echo Darwin",
        "brew": 'case $1 in --prefix) echo /brew;; list) test $3 != jansson;; *) echo "$@";; esac',
        "configure": 'echo "$PKG_CONFIG_PATH" "$BFD_CFLAGS" "$BFD_LDFLAGS"',
        "make": "echo made",
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    printed = subprocess.check_output([tmp_path / "quickstart", "build"], text=True,
                                      env={"PATH": f"{tmp_path}:/usr/bin:/bin"})
    kegs = ":".join(f"/brew/opt/{keg}/lib/pkgconfig" for keg in ("sqlite", "ncurses", "zlib"))
    assert printed.splitlines() == [
        "install jansson", f"{kegs} -I/brew/opt/binutils/include -L/brew/opt/binutils/lib", "made"]
