"""`leaks` on the corpus, and on made-up traces. test_verdicts.py has the real programs, and
tests/unit/test_leaks.c the exact shapes."""

import random

import pytest

from answers.programs import shop_bytes_by_line, write_trace
from harness import corpus, refusal, report, run, serving, standin

SHOP = "spacetime/shop-leak.spacetime"
RUN = 10_000_000  # microseconds


def places(*arguments):
    leaks = report("leaks", *arguments)
    assert leaks["undecided"] is None
    return [(suspect["file"], suspect["line"]) for suspect in leaks["suspects"]]


@pytest.mark.parametrize("named", [False, True])
def test_the_shop_leaks_on_three_lines(named):
    options = ["-e", standin("shop-leak")] if named else []
    suspects = report("leaks", corpus(SHOP), *options)["suspects"]
    assert [(each["file"], each["line"]) for each in suspects] == [
        ("shop.ml", 29), ("shop.ml", 49), ("shop.ml", 32)]
    held = shop_bytes_by_line("shop-leak")
    for suspect in suspects:  # requests are served from 1.25 s to 10 s
        assert suspect["growth_bytes"] == held[suspect["line"]]
        assert suspect["bytes_per_second"] == pytest.approx(held[suspect["line"]] / 8.75)
        assert (suspect["spark"][0], suspect["spark"][-1]) == (0, held[suspect["line"]])
    stack = [(frame["file"], frame["line"]) for frame in suspects[0]["stack"]]
    start = stack.index(("bytes.ml", 42))
    assert stack[start + 1:start + 4] == [("shop.ml", 29), ("shop.ml", 49), ("shop.ml", 76)]


def test_the_text_has_the_line_the_rate_a_sparkline_and_the_stack():
    text = run("leaks", corpus(SHOP), "-e", standin("shop-leak")).stdout
    for part in ("1. shop.ml:29 in Shop.create", "+8.68 MB", "992 kB a CPU second", "█",
                 "bytes.ml:42", "Leak: 3 lines keep growing", "grows steadily"):
        assert part in text
    assert run("leaks", corpus(SHOP), env={"LC_ALL": "C"}).stdout.isascii()


def test_the_audit_log_leaks():
    suspects = report("leaks", corpus("memtrace/leak.ctf"))["suspects"]
    assert [(each["function"], each["line"]) for each in suspects] == [
        ("Leak.audit", 29), ("Leak.audit", 31)]
    for suspect, samples in zip(suspects, (901, 200)):
        assert suspect["growth_bytes"] == pytest.approx(samples * 16000, rel=0.02)


def test_garbage_is_not_accused_in_a_trace_that_ends_before_its_last_collection():
    for end in (tenths / 10 for tenths in range(8, 26)):
        assert [line for _, line in places(corpus("memtrace/leak.ctf"), "--to", end)] == [29, 31]


def test_queues_that_outrun_their_consumer():
    assert places(corpus("memtrace/killed.ctf"))[0] == ("killed.ml", 11)
    assert places(corpus("spacetime/grow.spacetime")) == [("grow.ml", 8)]


@pytest.mark.parametrize("name", ["spacetime/shop-fixed.spacetime", "spacetime/zoo.spacetime",
                                  "memtrace/phases.ctf", "memtrace/domains.ctf",
                                  "memtrace/deep.ctf"])
def test_nothing_leaks(name):
    assert places(corpus(name)) == []
    assert run("leaks", corpus(name)).stdout.startswith("No suspects")


@pytest.mark.parametrize("name", ["workers", "churn", "no-snapshots", "killed"])
def test_too_few_snapshots(name):
    profile = corpus(f"spacetime/{name}.spacetime")
    assert report("leaks", profile)["suspects"] == []
    assert "too few snapshots" in run("leaks", profile).stdout


def test_filters_a_range_and_a_limit():
    shop = corpus(SHOP)
    assert places(shop, "--ignore", "hashtbl") == [("shop.ml", 29), ("shop.ml", 49)]
    assert places(shop, "--mine", "bytes.ml")[0] == ("bytes.ml", 42)
    first = report("leaks", shop, "--from", 5, "--to", 7.5, "--limit", 1)
    assert first["available"] == 3
    assert [each["growth_bytes"] for each in first["suspects"]] == [10_000 * 31 * 8]
    assert "too few" in report("leaks", shop, "--from", 5, "--to", 5.5)["undecided"]


def test_a_base_changes_nothing():
    with serving(corpus(SHOP), "--base", corpus(SHOP)) as server:
        assert server.api("leaks") == report("leaks", corpus(SHOP))


def test_a_cpu_profile_is_refused():
    assert "live bytes" in refusal("leaks", corpus("mame/md_calls.tr"))


def births(rng, count):
    return [rng.randrange(1, RUN) for _ in range(count)]


def steady_pool(rng):
    """Sampling noise: about 100 samples from the start, each replaced after a random time."""
    lifetime = RUN * rng.uniform(0.1, 1)
    born = [1] * 100 + births(rng, round(100 * RUN / lifetime))
    return [(birth, birth + 1 + int(rng.expovariate(1 / lifetime))) for birth in born]


def garbage(rng):
    """It lasts to the end of the next major cycle, and cycles lengthen as the heap grows."""
    ends = [RUN // 100]
    while ends[-1] < 2 * RUN:
        ends.append(int(ends[-1] * 1.07))
    return [(birth, [end for end in ends if end > birth][1]) for birth in births(rng, 1500)]


def bounded_cache(rng):
    lifetime = int(RUN * rng.uniform(0.1, 0.5))
    return [(birth, birth + lifetime) for birth in births(rng, 600)]


def a_few_samples(rng):
    return [(birth, RUN) for birth in births(rng, 10)]


def slow_leak(rng):
    return [(birth, RUN) for birth in births(rng, 60)]


def leak_among_garbage(rng):
    return garbage(rng) + [(birth, RUN) for birth in births(rng, 400)]


LINES = range(1, 21)


def trace_of(folder, shape, callers=()):
    """Twenty lines of that shape, each with its own seed."""
    sites = {line: ("App.f", "app.ml", line) for line in [*LINES, *callers]}
    blocks = [([*callers, line], 1, birth, death if death < RUN else None)
              for line in LINES for birth, death in shape(random.Random(line))]
    return write_trace(folder / "trace", sites, blocks, rate=1e-4)


@pytest.mark.parametrize("shape, verdicts", [
    (steady_pool, ["clean"]), (bounded_cache, ["clean"]), (garbage, ["clean", "undecided"]),
    (a_few_samples, ["undecided"]), (slow_leak, ["leak"]), (leak_among_garbage, ["leak"])])
def test_sampled_shapes(tmp_path, shape, verdicts):
    leaks = report("leaks", trace_of(tmp_path, shape))
    assert leaks["verdict"] in verdicts
    assert sorted(each["line"] for each in leaks["suspects"]) == [
        line for line in LINES if verdicts == ["leak"]]


@pytest.mark.parametrize("shape, samples", [(a_few_samples, 200), (slow_leak, 1200)])
def test_growth_on_many_lines_is_one_suspect_where_their_stacks_meet(tmp_path, shape, samples):
    trace = trace_of(tmp_path, shape, callers=[100, 101])
    (suspect,) = report("leaks", trace)["suspects"]
    assert (suspect["line"], suspect["lines"]) == (101, 20)
    assert suspect["growth_bytes"] == pytest.approx(samples * 80_000, rel=0.05)
    assert report("top", trace, "--focus", suspect["focus"])["total"] == samples * 80_000


def test_a_leak_is_told_from_a_cache_that_allocates_on_the_same_line(tmp_path):
    sites = {1: ("App.parse", "app.ml", 1), 2: ("App.log", "app.ml", 2),
             3: ("App.cache", "app.ml", 3), 4: ("App.work", "app.ml", 4)}
    rng = random.Random(1)
    cycle = RUN // 20
    blocks = [([2, 1], 1, birth, None) for birth in births(rng, 300)]
    blocks += [([3, 1], 1, 1 + birth // 4, None) for birth in births(rng, 400)]
    blocks += [([4], 1, birth, (birth // cycle + 2) * cycle) for birth in births(rng, 3000)
               if birth < RUN - 2 * cycle]
    leaks = report("leaks", write_trace(tmp_path / "trace", sites, blocks, rate=1e-4))
    (suspect,) = leaks["suspects"]
    assert (suspect["line"], suspect["shape"]) == (2, "steady")
    assert suspect["growth_bytes"] == pytest.approx(300 * 80_000, rel=0.05)
    assert leaks["settled_bytes"] == pytest.approx(400 * 80_000, rel=0.1)


def churn(rng, line, start, end):
    """Work: blocks that last for two of a hundred collections."""
    cycle = RUN // 100
    return [([line], 1, birth, min((birth // cycle + 2) * cycle, RUN))
            for birth in births(rng, 6000) if start <= birth < end]


def late_leak_after(tmp_path, earlier, work):
    """Line 1 keeps 300 samples in the second half. Line 2 makes the `earlier` blocks."""
    sites = {line: ("App.f", "app.ml", line) for line in (1, 2, 3, 4)}
    leak = [([1], 1, (RUN + birth) // 2, None) for birth in births(random.Random(2), 300)]
    others = [([2], 1, birth, death) for birth, death in earlier]
    return report("leaks", write_trace(tmp_path / "trace", sites, leak + others + work, rate=1e-4))


def test_a_late_leak_is_found_when_the_heap_was_once_larger(tmp_path):
    rng = random.Random(1)
    tooth = [(1 + birth // 2, RUN * 55 // 100) for birth in births(rng, 900)]
    leaks = late_leak_after(tmp_path, tooth, churn(rng, 3, 0, RUN))
    assert [(each["line"], each["shape"]) for each in leaks["suspects"]] == [(1, "late")]


def test_growth_that_takes_the_place_of_other_data_gets_no_all_clear(tmp_path):
    rng = random.Random(1)
    cycle = RUN // 100
    drained = [(1 + birth // 4, (RUN + birth) // 2 // cycle * cycle) for birth in births(rng, 300)]
    leaks = late_leak_after(tmp_path, drained, churn(rng, 3, 0, RUN))
    assert leaks["verdict"] == "undecided" and "take the place" in leaks["undecided"]


def test_a_long_last_phase_gets_no_all_clear_because_an_earlier_one_was_larger(tmp_path):
    rng = random.Random(1)
    parsed = [(1 + birth // 4, RUN * 45 // 100) for birth in births(rng, 900)]
    work = churn(rng, 3, 0, RUN // 2) + churn(rng, 4, RUN // 2, RUN)
    leaks = late_leak_after(tmp_path, parsed, work)
    assert leaks["verdict"] == "undecided" and "last phase" in leaks["undecided"]
