"""What a running process holds, against what its own runtime says."""

import json

import pytest

from harness import report, run
from holders.programs import assert_has, has_domains, path_below, program, roots, sizes, waiting

LARGE_BLOCK_OVERHEAD = 16  # which Gc.stat counts in OCaml 5


@pytest.fixture(scope="module")
def structures():
    with waiting(program("structures")) as process:
        yield process


@pytest.fixture(scope="module")
def every_root():
    with waiting(program("roots")) as process:
        yield process


def assert_total(process, most_large_blocks):
    lacking = process.truth["live"] - sizes("--pid", process.pid)["live"]
    allowed = range(most_large_blocks + 1) if has_domains() else [0]
    assert lacking / LARGE_BLOCK_OVERHEAD in allowed


def test_each_root_has_its_reachable_words(structures):
    truth = {name: size for name, size in structures.truth.items() if name != "live"}
    assert len(truth) == 14
    assert_has(sizes("--pid", structures.pid), truth)


def test_the_total_is_that_of_a_full_collection(structures, every_root):
    assert_total(structures, 10)
    assert_total(every_root, 60)


def test_a_structure_is_one_step_with_its_elements(structures):
    found = roots("--pid", structures.pid)
    first = {name.removeprefix("Structures."): path_below(root)[0]
             for name, root in found.items() if root["children"]}
    assert_has(first, {
        "table": ("Hashtbl", 5000), "list": ("list", 300_000), "array": ("array", 3000),
        "map": ("Map", 4000), "set": ("Set", 3500), "queue": ("Queue", 2500),
        "giant": ("array", 4_500_000), "chain": ("linked blocks of 3 fields", 5000),
        "Inner.Deeper.kept": ("list", 900)})
    assert first["buffer"][0] == "Buffer"
    assert ("closure of Structures.subscribe", 1500) in path_below(found["Structures.callbacks"])
    assert ("Hashtbl", 700) in path_below(found["Structures.state"])
    assert max(len(path_below(root)) for root in found.values()) <= 4


def test_the_text_has_the_same(structures):
    text = " ".join(run("holders", "--pid", structures.pid).stdout.split())
    assert "36.0 MB 72.1% Structures.giant (structures.ml:24)" in text
    assert "4.59 MB 9.2% 5,000 Hashtbl" in text
    assert "is garbage or free" in text and "--limit 0 shows all" in text
    assert "smaller roots" not in run("holders", "--pid", structures.pid, "--limit", 0).stdout


def test_stacks_plugins_and_shared_data(every_root):
    names = ["stack of Roots.main", "stack of Roots.worker", "Loaded.cache",
             "shared by Roots.by_id and Roots.by_name"]
    assert_has(sizes("--pid", every_root.pid), {name: every_root.truth[name] for name in names})


def test_roots_of_c_code_and_finalisers(every_root):
    found = roots("--pid", every_root.pid)
    truth = every_root.truth
    for_c = found["global roots of C code"]["children"][0]
    assert for_c["retained_bytes"] == truth["global roots of C code"]
    finaliser = found["finalisers"]["children"][0]
    assert finaliser["children"][0]["retained_bytes"] == truth["finalisers"]
    # Only CAMLparam has this one.
    assert truth["lent"] in [root["retained_bytes"] for root in found.values()]


def test_weak_references_hold_nothing(every_root):
    found = sizes("--pid", every_root.pid)
    assert found["Roots.weakly_known"] == every_root.truth["Roots.weakly_known"]
    assert found["Roots.weak"] < 1000
    assert 50 * 10_000 < found["Roots.attached"] < 51 * 10_000  # and not the dead key's 5 MB


def test_a_value_with_two_names_is_counted_once(every_root):
    found = sizes("--pid", every_root.pid)
    both = [size for name, size in found.items() if "first_name" in name or "second_name" in name]
    assert both == [every_root.truth["Roots.first_name"]]


def test_a_bigarray_counts_for_who_has_it_or_a_view(every_root):
    found = report("holders", "--pid", every_root.pid)
    outside = {root["name"]: root["children"][0]["children"][0]["retained_bytes"]
               for root in found["holders"][:2]}
    assert outside["Roots.whole"] == 3_000_000
    assert abs(outside["Roots.view"] - 2_000_000) < 4096
    assert found["total_bytes"] == found["heap"]["reachable_bytes"] + found["heap"]["outside_bytes"]


if has_domains():
    def test_fibers_and_domains():
        with waiting(program("fibers")) as process:
            found = roots("--pid", process.pid)
        for name in "outer", "inner", "in_domain":
            stack = f"stack of Fibers.{name}"
            assert found[stack]["retained_bytes"] == process.truth[stack]
        assert path_below(found["Fibers.parked"])[-3:-1] == [("suspended fiber", 1), ("list", 5000)]
        assert 0 < found["Fibers.parked"]["retained_bytes"] - process.truth["parked"] < 200


@pytest.mark.slow
def test_a_hundred_snapshots_of_a_busy_program():
    with waiting(program("busy")) as process:
        truth = {name: process.truth[name] for name in ("Busy.fixed", "Busy.churned")}
        for _ in range(100):
            done = run("holders", "--pid", process.pid, "--json")
            assert done.stderr == ""
            found = json.loads(done.stdout)["holders"]
            assert_has({root["name"]: root["retained_bytes"] for root in found}, truth)
        assert process.poll() is None
