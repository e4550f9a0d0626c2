"""What a stranger gets from `make install`, after the build tree is gone."""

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
]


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
    shop = corpus("spacetime/shop-leak.spacetime")
    assert b"->" in subprocess.check_output([program, "export", shop, "-f", "dot", "-o", "-"])
    for library, words in [("libbfd", ["top", "-e", standin("shop-leak")]),
                           ("cairo", ["export", "-o", tmp_path / "chart.png"])]:
        done = subprocess.run([program, *words, shop], capture_output=True, text=True)
        assert (done.returncode, library in done.stderr) == ((1, True) if flags else (0, False))

    away.rename(source)
    build("make", "uninstall")
    assert files_under(prefix) == []
