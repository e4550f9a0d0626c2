"""Real traces against counts and stacks that were not derived from mnemonics."""

from collections import Counter

import pytest

from harness import report
from mame.traces import (PROGRAMS, counts, expected_counts, expected_functions, expected_stacks,
                         named_stacks, rows, sample, stacks, trace)


def by_symbol(name, program, column, *arguments):
    found = rows(sample(name), "-e", sample(f"{program}.sym"), "--by", "symbol", *arguments)
    return {row["name"]: row[column] for row in found}


@pytest.mark.parametrize("name", [*PROGRAMS, "md_mid"])
def test_instructions_by_address(name):
    assert counts(sample(f"{name}.tr")) == expected_counts(name)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_prefix_gives_cycles_by_address(name):
    path = sample(f"{name}.regs.tr")
    assert counts(path) == expected_counts(name)
    assert counts(path, "--metric", "cycles") == expected_counts(name, 2)


@pytest.mark.parametrize("name", sorted(set(PROGRAMS) - {"md_tricks"}))
def test_stacks_from_the_text_alone(name):
    assert named_stacks(sample(f"{name}.tr"), name) == expected_stacks(name)


@pytest.mark.parametrize("name", PROGRAMS)
def test_stacks_with_a_prefix(name):
    assert named_stacks(sample(f"{name}.regs.tr"), name) == expected_stacks(name)


def test_the_text_of_md_tricks_hides_only_moves_of_the_stack_pointer():
    missed = expected_stacks("md_tricks") - named_stacks(sample("md_tricks.tr"), "md_tricks")
    assert set(missed) == {f"reset;main;{stack}"
                           for stack in ["skip_inner", "get_pc", "get_pc;leaf", "throw_2"]}


@pytest.mark.parametrize("name", PROGRAMS)
def test_inclusive_cycles_count_recursion_once(name):
    found = by_symbol(f"{name}.regs.tr", name, "total", "--metric", "cycles")
    expected = expected_functions(name, "incl_cycles")
    assert found == {function: cycles for function, cycles in expected.items() if cycles}


# Nothing calls these: they are run into, or reached by a forward jump that looks like any other.
@pytest.mark.parametrize("name, unseen", [
    ("md_calls", []), ("md_hblank", []), ("md_tricks", []), ("nes_calls", ["tail_callee"]),
    ("sg_calls", ["start", "tail_callee"]), ("arm_calls", ["reset", "vectors"]),
])
def test_calls_are_the_breakpoint_hits(name, unseen):
    found = by_symbol(f"{name}.tr", name, "self", "--metric", "calls")
    expected = expected_functions(name, "entries")
    if name == "md_tricks":
        expected["get_pc"] *= 2  # it calls its own next line
    for function in set(expected) - {"done", *unseen}:
        assert found.get(function, 0) == expected[function], function


def test_spans_last_as_long_as_their_calls_and_the_interrupts_in_them():
    timings = report("timings", sample("md_calls.regs.tr"), "-e", sample("md_calls.sym"))
    expected = expected_functions("md_calls", "nested_cycles")
    del expected["reset"], expected["done"]
    assert {row["name"]: row["total"] for row in timings["rows"]} == expected


def test_routines_are_told_apart_without_symbols():
    symbols = [line.split() for line in sample("md_calls.sym").read_text().splitlines()]
    flat = expected_functions("md_calls", "flat")
    found = {row["name"]: row["self"] for row in rows(sample("md_calls.tr"), "--by", "function")}
    for address, _, function in symbols:
        if function not in ("reset", "done", "fault"):
            assert found[f"0x{int(address, 16):08x}"] == flat[function], function


def test_an_executable_gives_inlined_functions_and_lines():
    lines = dict(line.split("\t")[:2] for line in sample("md_calls.lines").read_text().splitlines())
    expected = Counter()
    for address, count in expected_counts("md_calls").items():
        expected[lines[f"{address:06X}"].split()[0]] += count
    found = rows(sample("md_calls.tr"), "-e", sample("md_calls.elf"), "--by", "function")
    assert {row["name"]: row["self"] for row in found} == expected
    assert expected["mix"] > 0


def test_a_trace_that_begins_mid_stack_learns_its_callers(tmp_path):
    whole = sample("md_calls.tr").read_text().splitlines(keepends=True)
    found = named_stacks(sample("md_mid.tr"), "md_calls")
    prefixes = []
    for end in (5058, 32969):
        (tmp_path / f"{end}.tr").write_text("".join(whole[:end]))
        prefixes.append(named_stacks(tmp_path / f"{end}.tr", "md_calls"))
    # It never returns to reset.
    assert found == {stack.removeprefix("reset;"): count
                     for stack, count in (prefixes[1] - prefixes[0]).items()}


@pytest.mark.parametrize("period", [3, 7])
@pytest.mark.parametrize("name, handler", [
    ("md_hblank", ["F00000: nop", "F00002: rte"]),
    ("sg_calls", ["F000: ei", "F001: ret"]),
    ("inv_calls", ["F000: ei", "F001: ret"]),
    ("vx_calls", ["F000: NOP", "F001: RTI"]),
    ("nes_calls", ["F000: nop", "F001: rti"]),
    ("arm_calls", ["F0000000: NOP", "F0000004: SUBS R15, R14, #4"]),
])
def test_an_interrupt_anywhere_leaves_the_other_stacks_alone(name, handler, period):
    lines = []
    for number, line in enumerate(sample(f"{name}.tr").read_text().splitlines(), 1):
        # A 6502 logs the line that it displaces. An interrupt would end the wait of sg_calls.
        if number % period == 0 and not line.startswith("00E5"):
            lines += [line, *handler] if name == "nes_calls" else handler
        lines.append(line)
    found = stacks("-", "--by", "site", stdin=trace("\n".join(lines)))
    expected = stacks(sample(f"{name}.tr"), "--by", "site")
    assert set(found) - set(expected) == {f"0x{int(x.split(':')[0], 16):08x}" for x in handler}
    assert expected <= found


def test_interrupt_lines_give_the_same_stacks():
    assert named_stacks(sample("forms/made_irq.tr"), "md_hblank") == expected_stacks("md_hblank")


@pytest.mark.parametrize("path, unit, metrics, end", [
    ("md_calls.tr", "instructions", ["instructions", "calls"], 44796),
    ("md_calls.regs.tr", "cycles", ["instructions", "cycles", "calls"], 493904),
])
def test_time_and_metrics_follow_the_trace(path, unit, metrics, end):
    info = report("info", sample(path))
    assert (info["format"], info["complete"], info["warnings"]) == ("mame", True, [])
    assert [metric["name"] for metric in info["metrics"]] == metrics
    assert info["time_unit"] == unit
    assert info["times"][-1] == end
    assert info["totals"][unit] == info["times"]
    assert 100 < len(info["times"]) <= 1025


def test_a_stretch_of_time_has_the_lines_within_it():
    path = sample("md_calls.tr")
    times = report("info", path)["times"]
    start, end = int(times[len(times) // 3]), int(times[len(times) // 2])
    lines = path.read_text().splitlines()[start:end]
    assert counts(path, "--from", start, "--to", end) == Counter(int(x[:6], 16) for x in lines)


def test_a_pipe_gives_what_the_file_gives():
    path = sample("md_hblank.tr")
    assert stacks("-", "--by", "site", stdin=path.read_bytes()) == stacks(path, "--by", "site")


# The limits are the errors of the better of two simple methods: replaying the last period, and
# spreading evenly.
@pytest.mark.parametrize("path, name, wrong_percent", [
    ("md_calls.loops.tr", "md_calls", 8.9), ("md_hblank.loops.tr", "md_hblank", 12.9),
    ("md_tricks.loops.tr", "md_tricks", 23.7), ("sg_calls.loops.tr", "sg_calls", 6.3),
    ("nes_calls.loops.tr", "nes_calls", 0.7), ("arm_calls.loops.tr", "arm_calls", 36.8),
    ("md_calls.loopregs.tr", "md_calls", 8.9), ("forms/made_irq_loops.tr", "md_calls", 8.9),
])
def test_loop_lines_give_an_exact_total_and_an_estimated_split(path, name, wrong_percent):
    expected = Counter(expected_functions(name, "flat"))
    found = Counter(by_symbol(path, name, "self"))
    assert found.total() == expected.total()
    assert 100 * (found - expected).total() / expected.total() <= wrong_percent
    [warning] = report("info", sample(path))["warnings"]
    assert "estimate" in warning and "noloop" in warning


def test_loop_lines_keep_the_total_of_cycles():
    assert report("top", sample("md_calls.loopregs.tr"), "--metric", "cycles")["total"] == 493904
