"""Where `profview export` writes, and what it refuses."""

import os
import pty
import shutil
import subprocess

import pytest

from export.exported import export
from harness import PROFVIEW, corpus, refusal, run

LEAK = "memtrace/leak.ctf"
FORMATS = {"pprof": ("profile.pb.gz", b"\x1f\x8b"), "perfetto": ("profile.pftrace", b"\x0a"),
           "folded": ("profile.folded", b"Leak;"), "csv": ("profile.csv", b"name,"),
           "svg": ("profile.svg", b"<?xml"), "png": ("profile.png", b"\x89PNG"),
           "pdf": ("profile.pdf", b"%PDF"), "dot": ("profile.dot", b"digraph")}


@pytest.mark.parametrize("format", FORMATS)
def test_the_default_name_and_the_extension_go_together(format, tmp_path):
    name, start = FORMATS[format]
    done = run("export", corpus(LEAK), "--format", format, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("", "")
    run("export", corpus(LEAK), "-o", f"my.{name}", cwd=tmp_path)
    assert {path.name: path.read_bytes()[:len(start)] for path in tmp_path.iterdir()} == {
        name: start, f"my.{name}": start}


@pytest.mark.parametrize("format", ["pprof", "perfetto", "folded", "csv", "png"])
@pytest.mark.parametrize("profile", ["spacetime/zoo.spacetime", "stats-log/raw.log"])
def test_a_processed_file_gives_the_same_export(profile, format, tmp_path):
    cache = tmp_path / corpus(profile).name  # some formats carry the name
    run("process", corpus(profile), "-o", cache)
    assert export(cache, format) == export(profile, format, "--no-cache")


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_selection_is_exported(format):
    assert (export(LEAK, format, "--focus", "nowhere") == b"") == (format == "folded")


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_reported(format):
    assert "No space left" in refusal("export", corpus(LEAK), "--format", format, "-o", "/dev/full")


@pytest.mark.parametrize("options, message", [
    ([], "give --format"),
    (["-o", "out.txt"], "give --format"),
    (["--format", "gif"], "pprof, perfetto, folded, csv, html, svg, png, pdf, stat"),
    (["--format", "svg", "--plot", "pie"], "chart, flame, timeline"),
    (["--format", "folded", "--plot", "flame"], "--plot"),
    (["--format", "csv", "--plot", "flame"], "--plot"),
    (["--format", "perfetto", "--base", LEAK], "one profile"),
    (["--format", "dot", "--plot", "flame"], "--plot"),
    (["--format", "pprof", "--zoom", "1..2"], "--zoom does not apply to pprof"),
    (["--format", "svg", "--box", "Leak"], "--box does not apply to the chart"),
    (["--format", "svg", "--zoom", "2..1"], "does not end after it starts"),
    (["--format", "svg", "--zoom", "2"], "not a stretch"),
    (["--format", "svg", "--heap-line", "yes"], "not on or off"),
    (["--format", "html", "--view", "source"], "not table, flame, graph"),
    (["--format", "html", "--by", "file", "--path", "leak.ml", "--flame", "callees"], "direction"),
])
def test_bad_usage_writes_nothing(options, message, tmp_path):
    options = [corpus(LEAK) if option == LEAK else option for option in options]
    assert message in refusal("export", corpus(LEAK), *options, status=2, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_failure_keeps_the_old_file(tmp_path):
    old = tmp_path / "old.svg"
    old.write_text("precious")
    assert "over time" in refusal("export", corpus(LEAK), "--metric", "byte-seconds", "--plot",
                                  "chart", "-o", old)
    assert old.read_text() == "precious"


def test_the_profile_is_never_overwritten(tmp_path):
    copy = shutil.copy(corpus(LEAK), tmp_path / "profile.csv")
    done = subprocess.run([PROFVIEW, "export", copy, "--format", "csv"], cwd=tmp_path,
                          capture_output=True)
    assert done.returncode in (1, 2)
    assert copy.read_bytes() == corpus(LEAK).read_bytes()


def test_no_binary_goes_to_a_terminal():
    screen, terminal = pty.openpty()
    done = subprocess.run([PROFVIEW, "export", corpus(LEAK), "--format", "pprof", "-o", "-"],
                          stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.write(terminal, b"end")
    assert os.read(screen, 100) == b"end"
    os.close(terminal)
    os.close(screen)
    assert done.returncode == 2 and "binary" in done.stderr
