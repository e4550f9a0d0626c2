"""Compiles profview.el, and runs its ERT tests in a real Emacs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PROFVIEW, ROOT, corpus, standin, unpacked

pytestmark = pytest.mark.smoke

PACKAGE = ROOT / "data/profview.el"


def emacs(*arguments, **env):
    done = subprocess.run(["emacs", "-Q", "--batch", *arguments], env={**os.environ, **env},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_compiles_without_a_warning(tmp_path):
    assert emacs("-f", "batch-byte-compile", shutil.copy(PACKAGE, tmp_path)) == ""
    assert (tmp_path / "profview.elc").exists()


def test_ert(tmp_path):
    for name in ["spacetime/shop-leak.spacetime", "spacetime/shop-fixed.spacetime",
                 "spacetime/killed.spacetime", "spacetime/src/shop.ml", "memtrace/leak.ctf",
                 "leaks/names.ctf", "leaks/bigheap.ctf", "spacetime/no-snapshots.spacetime",
                 "pico/probe-walk.bin", "memtrace/src/leak.ml"]:
        shutil.copy(corpus(name), tmp_path)
    shutil.copytree(corpus("leaks/src/names"), tmp_path / "project")
    shutil.copy(standin("shop-leak"), tmp_path / "shop.exe")
    for name in "desk.profview", "desk.ml":
        shutil.copy(unpacked(ROOT / "data/demo" / name), tmp_path)
    output = emacs("-l", PACKAGE, "-l", Path(__file__).with_name("profview-tests.el"),
                   "-f", "ert-run-tests-batch-and-exit",
                   PROFVIEW_PROGRAM=str(PROFVIEW), PROFVIEW_INPUTS=str(tmp_path))
    assert " 0 unexpected" in output and "Ran 0" not in output
