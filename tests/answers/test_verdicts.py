"""The leak verdict on real programs whose answers are known. tests/corpus/README.md has them."""

import json
from pathlib import PurePath

import pytest

from answers.programs import write_trace
from harness import corpus, report, run
from memtrace.decoder import decode

EXPECTED = json.loads(corpus("leaks/expected.json").read_text())
SHAPES = {"leaky": "steady", "memo": "steady", "late": "late", "idle": "stopped",
          "buffer": "batches", "shutdown": "released"}


def trace(name):
    return corpus(f"leaks/{name}.ctf")


def place(item):
    return f"{PurePath(item['file']).name}:{item['line']}"


def faults(leaks, expected):
    """How a document differs from a program's known answer."""
    found = []
    if leaks["verdict"] not in expected["verdicts"]:
        found.append(f"the verdict is {leaks['verdict']}")
    fair = {line for leak in expected["leaks"] for line in leak["lines"]}
    found += [f"{place(each)} is accused" for each in leaks["suspects"] if place(each) not in fair]
    for leak in expected["leaks"]:
        growth = sum(each["growth_bytes"] for each in leaks["suspects"]
                     if place(each) in leak["lines"])
        if not leak.get("optional") and not 0.6 < growth / leak["bytes"] < 1.5:
            found.append(f"{leak['lines'][0]} has {growth} bytes, not {leak['bytes']}")
    return found


@pytest.mark.parametrize("with_project", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_known_answers(name, with_project):
    project = with_project and EXPECTED[name]["project"]
    options = ["--source-dir", corpus(f"leaks/src/{project}")] if project else []
    leaks = report("leaks", trace(name), *options)
    assert faults(leaks, EXPECTED[name]) == []
    assert leaks["user_code"]["rule"] == ("dune" if project else "default")
    assert (leaks["undecided"] is None) == (leaks["verdict"] != "undecided")
    if name in SHAPES:
        assert {each["shape"] for each in leaks["suspects"]} == {SHAPES[name]}
    if leaks["growth_bytes"] is not None:
        explained = sum(each["growth_bytes"] for each in leaks["suspects"])
        assert 0 <= leaks["unexplained_bytes"] == leaks["growth_bytes"] - explained


def test_programs_that_played_no_part_in_making_the_method():
    """docs/leaks.md gives this rate."""
    trial = json.loads(corpus("leaks/trial/expected.json").read_text())
    right = 0
    for name, expected in trial.items():
        leaks = report("leaks", trace(f"trial/{name}"))
        if leaks["verdict"] == "undecided":
            right += "undecided" in expected["verdicts"]
            continue
        assert faults(leaks, expected) == [], name
        for leak in expected["leaks"]:
            worst = next(each for each in leaks["suspects"] if place(each) in leak["lines"])
            assert worst["shape"] == leak["shape"], name
        right += 1
    assert right >= 28 and len(trial) == 30


def test_the_whole_is_accounted_for():
    """No collection frees anything in `names`, so all that left the minor heap is growth."""
    blocks = decode(trace("names")).blocks
    kept = sum(block.samples for block in blocks
               if block.promoted is not None and block.collected is None)
    leaks = report("leaks", trace("names"), "--limit", 1)
    assert leaks["growth_bytes"] + leaks["settled_bytes"] == pytest.approx(kept * 80_000, rel=0.01)
    assert (leaks["available"], len(leaks["suspects"])) == (6, 1)
    assert "the worst 1 of 6" in run("leaks", trace("names"), "--limit", 1).stdout


def test_a_clean_verdict_states_its_limits():
    leaks = report("leaks", trace("malloconly"))
    assert 25 * 80_000 <= leaks["smallest_visible_bytes"] <= 100 * 80_000
    text = " ".join(run("leaks", trace("malloconly")).stdout.split())
    for words in ("clean for leaks of 4.00 MB or more", "outside the OCaml heap"):
        assert words in text and any(words in note for note in leaks["notes"])


@pytest.mark.parametrize("name, options, reason, advice", [
    ("defrate", [], "too few samples", "MEMTRACE_RATE=0.0001"),
    ("bigheap", [], "too few collections", "Gc.full_major"),
    ("daemon", [], "very short", "module initialisers"),
    ("daemon", [], "very short", "forked"),
    ("same1", ["--focus", "No_such_module"], "match nothing", "filter"),
    ("same1", ["--domain", "3"], "match nothing", "filter"),
])
def test_an_undecided_verdict_says_what_to_do(name, options, reason, advice):
    leaks = report("leaks", trace(name), *options)
    assert (leaks["verdict"], leaks["suspects"]) == ("undecided", [])
    assert reason in leaks["undecided"] and advice in leaks["notes"][0]


def test_an_empty_trace(tmp_path):
    leaks = report("leaks", write_trace(tmp_path / "empty", {}, [], rate=1e-4))
    assert (leaks["verdict"], leaks["growth_bytes"]) == ("undecided", None)
    assert "module initialisers" in leaks["notes"][0]


@pytest.mark.parametrize("name, verdict", [("same1", "undecided"), ("leaky", "leak")])
def test_a_trace_that_is_cut_short_can_show_a_leak_but_not_the_lack_of_one(tmp_path, name, verdict):
    cut = tmp_path / "cut.ctf"
    cut.write_bytes(trace(name).read_bytes()[:-20_001])
    assert report("leaks", cut)["verdict"] == verdict


def test_library_frames_are_folded_unless_all_are_asked_for():
    (suspect,) = report("leaks", trace("jsononly"))["suspects"]
    rows = suspect["folded_stack"]
    assert sum(row.get("frames", 1) for row in rows) == suspect["depth"] == len(suspect["stack"])
    own = [place(frame) for frame in suspect["stack"] if not frame["library"]]
    assert own == ["codec.ml:4", "codec.ml:7", "main.ml:15", "main.ml:45"]
    assert [place(row) for row in rows[1:] if "frames" not in row] == own

    folded = run("leaks", trace("jsononly")).stdout
    assert "frames in Lwt" in folded and "lwt_main.ml" not in folded
    whole = run("leaks", trace("jsononly"), "--whole-stacks").stdout
    assert whole.count("\n   from ") == suspect["depth"] - 1
