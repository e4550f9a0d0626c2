"""Real profiles against their expected files."""

import gzip
import json
import subprocess

import pytest

from harness import corpus, refusal, report, run
from spacetime.made import printed, sums

WITH_CALLS = ["shop-leak", "shop-fixed", "zoo", "zoo-pie", "zoo-nodebug", "workers", "churn",
              "grow"]
HEAP_MODES = ["words", "blocks", "allocations"]
CALL_MODES = ["calls", "indirect-calls"]
LEGACY = "spacetime/shop-leak.legacy.p"


def profile(name):
    return corpus(f"spacetime/{name}.spacetime")


def expected(name):
    return json.loads(corpus(f"spacetime/{name}.expected.json").read_text())


def expected_lines(name, mode):
    return sums(corpus(f"spacetime/{name}.{mode}.txt").read_text())


def last_lines(path, name, mode, **options):
    index = [len(expected(name)["snapshots"]) - 1] if mode in HEAP_MODES else []
    return printed("--filename", "--line-number", "--mode", mode, path, *index, **options)


def check_totals(info, snapshots):
    assert info["times"] == [each["time"] for each in snapshots]
    for total, key, scale in [("live-bytes", "live_words", 8), ("live-blocks", "live_blocks", 1),
                              ("allocated-bytes", "allocated_words", 8),
                              ("heap-bytes", "heap_words", 8)]:
        assert info["totals"][total] == [each[key] * scale for each in snapshots]


@pytest.mark.parametrize("name", [*WITH_CALLS, "zoo-4.04", "no-snapshots", "killed"])
def test_totals_and_events(name):
    info, want = report("info", profile(name)), expected(name)
    assert (info["format"], info["time_unit"]) == ("spacetime", "cpu-seconds")
    assert info["complete"] == want["complete"]
    assert info["events"] == want["events"]
    assert ("calls" in [metric["name"] for metric in info["metrics"]]) == want["call_counts"]
    assert bool(info["warnings"]) == (name in ("no-snapshots", "killed"))
    check_totals(info, want["snapshots"])


@pytest.mark.parametrize("name, mode", [
    *((name, mode) for name in WITH_CALLS for mode in HEAP_MODES + CALL_MODES),
    *(("zoo-4.04", mode) for mode in HEAP_MODES),
    *(("no-snapshots", mode) for mode in CALL_MODES)])
def test_stacks(name, mode):
    assert last_lines(profile(name), name, mode) == expected_lines(name, mode)


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd])
@pytest.mark.parametrize("mode", ["words", "calls"])
def test_compressed_files_and_pipes(pack, mode, tmp_path):
    data = pack(profile("zoo").read_bytes())
    (tmp_path / "packed").write_bytes(data)
    assert last_lines(tmp_path / "packed", "zoo", mode) == expected_lines("zoo", mode)
    assert last_lines("-", "zoo", mode, stdin=data) == expected_lines("zoo", mode)


@pytest.mark.parametrize("name", ["zoo", "killed"])
def test_threads_and_pipes_do_not_change_the_answer(name):
    question = ["top", "--no-cache", "--json", "--limit=0"]
    answers = [run(*question, profile(name), env={"PROFVIEW_THREADS": threads}).stdout
               for threads in "128"]
    answers.append(run(*question, "-", stdin=profile(name).read_bytes()).stdout)
    assert len(set(answers)) == 1


def test_a_killed_process_keeps_its_totals_and_says_why_it_has_no_stacks():
    done = run("top", "--json", profile("killed"))
    assert "stacks are missing because the process did not exit normally" in done.stderr
    assert json.loads(done.stdout)["total"] == expected("killed")["snapshots"][-1]["live_words"] * 8


def test_a_run_without_snapshots_says_why_and_shows_its_calls():
    done = run("top", "--json", profile("no-snapshots"))
    assert "no snapshots" in done.stderr and "CPU time" in done.stderr
    top = json.loads(done.stdout)
    assert top["metric"] == "calls"
    assert top["total"] == sum(expected_lines("no-snapshots", "calls").values())


def test_c_frames_are_labelled_after_their_callers():
    names = [row["name"] for row in report("top", profile("shop-leak"))["rows"]]
    assert any(name.startswith("C call from bytes.ml:") for name in names)


@pytest.mark.parametrize("mode", HEAP_MODES)
def test_legacy_stacks(mode):
    assert last_lines(corpus(LEGACY), "shop-leak", mode) == expected_lines("shop-leak", mode)


def test_legacy_totals_and_calls():
    info = report("info", corpus(LEGACY))
    assert (info["format"], info["complete"]) == ("spacetime", True)
    check_totals(info, expected("shop-leak")["snapshots"])
    assert report("top", "--metric=calls", corpus(LEGACY))["total"] == 13416432


def test_a_legacy_file_counts_as_processed_and_is_left_alone(tmp_path):
    path = tmp_path / "old.p"
    path.write_bytes(corpus(LEGACY).read_bytes())
    assert printed("-p", path, 3) == printed(profile("shop-leak"), 3)
    assert path.read_bytes() == corpus(LEGACY).read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_a_cut_legacy_file_keeps_its_whole_snapshots():
    info = report("info", "-", stdin=corpus(LEGACY).read_bytes()[:30000])
    assert not info["complete"] and "byte 30000: the file ends early" in info["warnings"][0]
    assert 0 < len(info["times"]) < 40
    check_totals(info, expected("shop-leak")["snapshots"][:len(info["times"])])


@pytest.mark.parametrize("content, cause", [(b"", "empty"), (b"\x89PNG\r\n\x1a\n" * 9, "not a")])
def test_other_files_are_refused(content, cause, tmp_path):
    (tmp_path / "file").write_bytes(content)
    assert cause in refusal("print", tmp_path / "file", 0)


def test_a_directory_and_a_raw_profile_under_p_are_refused(tmp_path):
    assert "directory" in refusal("print", tmp_path, 0)
    assert "raw" in refusal("print", "-p", profile("zoo"), 0)
