"""Real traces against their expected files."""

import collections
import gzip

import pytest

from harness import ROOT, corpus, report, run
from memtrace.decoder import decode
from memtrace.expected import Expected, folded

SOUND = ["leak", "phases", "deep", "killed", "domains", "typecheck-v1"]
FAULTY = ["faulty/wide", "faulty/clock-step"]
KINDS = ["alloc", "live-end"]


def expected(name):
    return Expected(corpus, f"memtrace/{name}")


@pytest.mark.parametrize("name", SOUND + FAULTY)
def test_description_and_totals(name):
    expected(name).check_description()
    expected(name).check_totals()


@pytest.mark.parametrize("name", SOUND)
def test_times(name):
    expected(name).check_times()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", SOUND + ["faulty/clock-step"])
def test_stacks(name, kind):
    expected(name).check_stacks(kind)


@pytest.mark.parametrize("kind", KINDS)
def test_column_overflow_leaves_the_lines_right(kind):
    def line(frame):
        return frame.rpartition(":")[2]

    expected("faulty/wide").check_labels(kind, "line", line, line)


@pytest.mark.parametrize("name, cause", [("faulty/wide", "names are unreliable"),
                                         ("faulty/clock-step", "the clock was set back")])
def test_a_fault_is_named(name, cause):
    done = run("top", expected(name).trace)
    (warning,) = report("info", expected(name).trace)["warnings"]
    assert cause in warning and warning in done.stderr


@pytest.mark.parametrize("name", ["phases", "domains", "typecheck-v1"])
def test_the_brute_force_decoder_is_right(name):
    stacks = collections.Counter()
    for block in decode(expected(name).trace).blocks:
        stacks[tuple("{}@{}:{}".format(*frame) for frame in block.stack)] += block.samples
    assert stacks == folded(expected(name).file("alloc.folded").read_text())


def test_pipes_compression_and_caches_give_the_same(tmp_path):
    trace, options = expected("domains").trace, ["--limit", 0, "--domain", 2]
    plain = report("top", trace, "--no-cache", *options)
    assert plain["total"] > 0
    run("process", trace, "-o", tmp_path / "domains.p")
    assert report("top", tmp_path / "domains.p", *options) == plain
    assert report("top", ROOT / "tests/corpus/memtrace/domains.ctf.zst", *options) == plain
    for content in trace.read_bytes(), gzip.compress(trace.read_bytes()):
        assert report("top", "-", *options, stdin=content) == plain


def test_info_shows_the_traced_program():
    trace = expected("phases")
    text = run("info", trace.trace).stdout
    for key in "executable", "host", "pid", "context", "sample_rate":
        assert str(trace.values[key]) in text, key
    assert "domains" in text


def test_the_demo_leaks_where_its_source_says():
    demo = ROOT / "data/demo"
    row = report("top", demo / "leak.ctf", "--at", "end", "--by", "line", "--user-code")["rows"][0]
    assert row["function"] == "Leak.audit"
    assert "Bytes.make 200" in (demo / row["file"]).read_text().splitlines()[row["line"] - 1]
