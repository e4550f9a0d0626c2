"""`check`: budgets, blame and exit statuses."""

import json
import math

import pytest

from answers.programs import shop_bytes_by_line, write_trace
from harness import corpus, refusal, report, run
from memtrace.decoder import decode

LEAK, FIXED = "spacetime/shop-leak.spacetime", "spacetime/shop-fixed.spacetime"


def words(name, key):
    snapshots = json.loads(corpus(f"spacetime/{name}.expected.json").read_text())["snapshots"]
    return [snapshot[key] for snapshot in snapshots]


def exceeded(*arguments):
    document = report("check", *arguments, status=3)
    assert document["passed"] is False
    return [check for check in document["checks"] if check["exceeded"]]


@pytest.mark.parametrize("option, key", [("--max-peak", "live_words"),
                                         ("--max-allocated", "allocated_words")])
def test_a_budget_is_exact_to_the_byte(option, key):
    most = 8 * max(words("shop-leak", key))
    assert report("check", corpus(LEAK), option, most)["passed"]
    (check,) = exceeded(corpus(LEAK), option, most - 1)
    assert (check["budget"], check["value"], check["limit"]) == (option[2:], most, most - 1)
    assert {each["file"] for each in check["blame"]} == {"shop.ml"}


def test_the_peak_of_a_trace():
    expected = json.loads(corpus("memtrace/phases.expected.json").read_text())
    (check,) = exceeded(corpus("memtrace/phases.ctf"), "--max-peak", "1MB")
    assert check["value"] == round(expected["peak_live_samples"] * 8 / expected["sample_rate"])


def test_the_text_says_what_was_exceeded_and_who_is_to_blame():
    done = run("check", corpus(LEAK), "--max-peak", "10MB", "--max-allocated", "1GB", status=3)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("FAIL  --max-peak") and "over the budget of 10.0 MB" in lines[0]
    assert "shop.ml:" in lines[1]
    assert lines[-1].startswith("ok    --max-allocated")
    assert "1 of 2 checks failed" in done.stderr


def test_no_leaks():
    assert report("check", corpus(FIXED), "--no-leaks")["passed"]
    (check,) = exceeded(corpus(LEAK), "--no-leaks")
    held = shop_bytes_by_line("shop-leak")
    assert check["value"] == held[29] + held[49] + held[32]
    assert [(each["line"], each["value"]) for each in check["blame"]] == [
        (line, held[line]) for line in (29, 49, 32)]


@pytest.mark.parametrize("name, budget", [("workers", "--no-leaks"),
                                          ("no-snapshots", "--max-peak=1GB")])
def test_a_budget_that_cannot_be_judged_does_not_pass(name, budget):
    done = run("check", corpus(f"spacetime/{name}.spacetime"), budget, status=1)
    assert "cannot check" in done.stderr and "snapshots" in done.stderr


def test_filters_apply_to_every_budget():
    budgets = ["--max-peak", "100kB", "--max-allocated", "1MB", "--no-leaks",
               "--base", corpus(FIXED), "--max-increase", "1%"]
    assert len(exceeded(corpus(LEAK), *budgets)) == 5
    assert report("check", corpus(LEAK), *budgets, "--ignore", "shop[.]ml")["passed"]


def test_an_increase_is_judged_at_the_peak_and_at_the_end():
    old, new = words("shop-fixed", "live_words"), words("shop-leak", "live_words")
    checks = exceeded(corpus(LEAK), "--base", corpus(FIXED), "--max-increase", "5%")
    assert [(check["at"], check["old"], check["value"]) for check in checks] == [
        ("peak", 8 * max(old), 8 * (max(new) - max(old))),
        ("end", 8 * old[-1], 8 * (new[-1] - old[-1]))]
    assert report("check", corpus(FIXED), "--base", corpus(LEAK), "--max-increase", "0%")["passed"]


def test_the_peak_budget_does_not_subtract_the_base():
    (check,) = exceeded(corpus(LEAK), "--base", corpus(LEAK), "--max-increase", "0%",
                        "--max-peak", "1MB")
    assert check["value"] == 8 * max(words("shop-leak", "live_words"))


def test_the_edge_of_an_increase_and_its_blame(tmp_path):
    sites = {1: ("App.grows", "app.ml", 1), 2: ("App.shrinks", "app.ml", 2)}
    old = write_trace(tmp_path / "old", sites, [([1], 50, 1, None), ([2], 50, 2, None)])
    new = write_trace(tmp_path / "new", sites, [([1], 85, 1, None), ([2], 20, 2, None)])
    arguments = [new, "--base", old, "--metric", "allocated-bytes", "--max-increase"]
    for enough in ("5%", "40"):
        assert report("check", *arguments, enough)["passed"]
    for short in ("4.9%", "39"):
        (check,) = exceeded(*arguments, short)
        assert [(each["name"], each["value"]) for each in check["blame"]] == [("App.grows", 280)]


def test_an_exact_value_has_no_error():
    assert report("check", corpus(LEAK), "--max-peak", "1GB")["checks"][0]["error"] is None


@pytest.mark.parametrize("new, old", [("same1", "same2"), ("same2", "same1")])
def test_two_runs_of_one_program_differ_only_by_noise(new, old):
    traces = [corpus(f"leaks/{name}.ctf") for name in (new, old)]
    arguments = ["check", traces[0], "--base", traces[1], "--max-increase", "5%"]
    at_end = report(*arguments)["checks"][1]
    samples = sum(block.samples for trace in traces for block in decode(trace).blocks
                  if block.collected is None)
    assert at_end["error"] == pytest.approx(80_000 * math.sqrt(samples), rel=0.001)
    assert at_end["within_noise"] and not at_end["exceeded"]
    assert "finer than this trace can resolve" in run(*arguments).stdout


def test_an_increase_beyond_the_noise_fails():
    checks = exceeded(corpus("leaks/jsononly.ctf"), "--base", corpus("leaks/same1.ctf"),
                      "--max-increase", "5%")
    assert [check["at"] for check in checks] == ["peak", "end"]


def test_the_error_of_a_count_of_blocks():
    trace = corpus("leaks/buffer.ctf")
    (check,) = report("check", trace, "--base", trace, "--max-increase", "50%",
                      "--metric", "allocated-blocks")["checks"]
    variance = sum(block.samples * (1e4 / (block.length + 1)) ** 2
                   for block in decode(trace).blocks)
    assert check["error"] == pytest.approx(math.sqrt(2 * variance), rel=0.001)


BUDGETS = ["--max-peak=1GB", "--max-allocated=100GB", "--no-leaks"]


@pytest.mark.parametrize("budget", BUDGETS)
@pytest.mark.parametrize("name, options, reason", [
    ("leaks/same1.ctf", ["--focus", "No_such_module"], "match nothing"),
    ("leaks/same1.ctf", ["--size", "1GB.."], "match nothing"),
    (FIXED, ["--focus", "No_such_module"], "match nothing"),
    ("spacetime/killed.spacetime", ["--ignore", "x"], "no stacks"),
    ("leaks/daemon.ctf", [], "very short"),
])
def test_nothing_passes_without_evidence(name, options, reason, budget):
    done = run("check", corpus(name), budget, *options, status=1)
    assert reason in done.stderr.splitlines()[-1] and done.stdout.startswith("?")


def test_a_trace_that_is_cut_short_can_fail_but_not_pass(tmp_path):
    whole = corpus("leaks/same1.ctf")
    cut = tmp_path / "cut.ctf"
    cut.write_bytes(whole.read_bytes()[:-20_001])
    for budget in BUDGETS:
        assert report("check", whole, budget)["passed"]
        assert "cut short" in run("check", cut, budget, status=1).stderr.splitlines()[-1]
    assert exceeded(cut, "--max-peak", "1MB")
    done = run("check", whole, "--base", cut, "--max-increase", "50%", status=1)
    assert "in the base, the profile is cut short" in done.stderr


def test_no_increase_is_claimed_over_a_base_that_is_cut_short(tmp_path):
    sites = {1: ("App.old", "app.ml", 1), 2: ("App.new", "app.ml", 2)}
    for name, lines in (("base", [1]), ("new", [1, 2] * 4)):
        blocks = [([line], 1, birth, None) for line in lines for birth in range(1, 200)]
        whole = write_trace(tmp_path / name, sites, blocks).read_bytes()
        (tmp_path / f"{name}-cut").write_bytes(whole + whole[:20])  # the start of another packet
    for new, options in (("new-cut", []), ("new", ["--focus", "App.new"])):
        command = [tmp_path / new, "--max-increase", "10%", *options, "--base"]
        assert exceeded(*command, tmp_path / "base")
        done = run("check", *command, tmp_path / "base-cut", status=1)
        assert "in the base, the profile is cut short" in done.stderr


def test_a_budget_that_drowns_in_the_noise_cannot_be_judged():
    trace = corpus("leaks/defrate.ctf")  # its peak is 12 or 13 samples of 8 MB
    assert "too few samples" in run("check", trace, "--max-peak", "100MB", status=1).stderr
    assert report("check", trace, "--max-peak", "1GB")["passed"]


@pytest.mark.parametrize("options, word", [
    ([], "give a budget"), (["--max-peak", "lots"], "lots"), (["--max-allocated=-1"], "-1"),
    (["--max-increase", "5%"], "--base"), (["--base", "old", "--no-leaks"], "--max-increase"),
    (["--base", "old", "--max-increase", "nan%"], "5%"), (["--no-leaks", "--at", "end"], "--at"),
    (["--base", "old", "--max-increase", "0.1"], "5%"), (["--max-peak", "1.5"], "200MB"),
])
def test_bad_usage(options, word):
    options = [corpus(LEAK) if option == "old" else option for option in options]
    assert word in refusal("check", corpus(LEAK), *options, status=2)
