"""Without symbols, an address belongs to the routine that was running."""

import pytest

from harness import refusal, report, run, serving
from mame.traces import PROGRAMS, rows, sample, stacks, trace


def selves(found):
    return {int(row["name"], 16): row["self"] for row in found if row["self"]}


def by_function(text, *arguments):
    return selves(rows("-", "--by", "function", *arguments, stdin=trace(text)))


def test_a_helper_in_the_middle_leaves_its_caller_whole(tmp_path):
    path = sample("forms/island.tr")
    run("process", path, "-o", tmp_path / "island.p")
    for source in (path, tmp_path / "island.p"):
        assert stacks(source, "--by", "function") == {
            "0x00000100": 100, "0x00000100;0x00000200": 350,
            "0x00000100;0x00000200;0x00000204": 100}
    assert selves(report("timings", path)["rows"]) == {0x200: 350, 0x204: 100}


SHARED_ENDING = """
    0100: call $0200 | 0200: ld a,$01 | 0202: jr $0302 | 0302: inc b | 0303: ret
    0103: call $0300 | 0300: ld a,$02 | 0302: inc b | 0303: ret | 0106: nop
"""


def test_shared_code_counts_for_each_routine_that_runs_it():
    assert by_function(SHARED_ENDING) == {0x100: 3, 0x200: 4, 0x300: 3}


def test_shared_code_is_still_one_site():
    found = rows("-", "--by", "site", stdin=trace(SHARED_ENDING))
    assert [row["self"] for row in found if row["key"] == "0x302"] == [2]


def test_a_routine_that_runs_on_into_another_keeps_the_count():
    assert by_function("""
        0100: call $0200 | 0200: inc a | 0201: inc b | 0202: ret
        0103: call $0201 | 0201: inc b | 0202: ret | 0106: nop
    """) == {0x100: 3, 0x200: 3, 0x201: 2}


def test_a_tail_jump_hands_over_to_its_target():
    assert by_function("""
        0100: call $0200 | 0200: inc a | 0201: jp $0300 | 0300: inc b | 0301: ret
        0103: call $0300 | 0300: inc b | 0301: ret | 0106: nop
    """) == {0x100: 3, 0x200: 2, 0x300: 4}


def test_code_before_the_entry_belongs_to_the_routine():
    assert by_function("""
        0100: call $0200 | 0200: jr z,$01FE | 01FE: inc a | 01FF: ret | 0103: nop
    """) == {0x100: 2, 0x200: 3}


def test_a_routine_goes_on_after_an_interrupt_whose_handler_lies_in_it():
    assert by_function("""
        0100: call $0030 | 0030: jr $0040 | 0040: inc a | 0038: ei | 0039: reti
        0041: inc b | 0042: ret | 0103: nop
    """) == {0x100: 2, 0x30: 4, 0x38: 2}


def test_code_that_was_running_at_the_start_goes_by_its_first_address():
    assert stacks("-", "--by", "function", stdin=trace("""
        0305: inc a | 0306: ret | 0103: inc b | 0104: jr $00F0 | 00F0: nop
    """)) == {"0x00000103;0x00000305": 2, "0x00000103": 3}


def test_a_later_call_names_the_routine_in_which_the_trace_began():
    assert by_function("""
        0301: ret | 0103: call $0300 | 0300: inc a | 0301: ret | 0106: nop
    """) == {0x103: 2, 0x300: 3}


def test_a_trace_may_begin_in_a_handler():
    assert by_function("""
        (interrupted at 0100, IRQ 0) | 0038: ei | 0039: reti | 0100: nop | 0101: nop
    """) == {0x38: 2, 0x100: 2}


def test_each_address_stands_alone_if_calls_are_not_known():
    assert by_function("0100: nop|0101: nop", "--cpu", "other") == {0x100: 1, 0x101: 1}


@pytest.mark.parametrize("form", ["tr", "regs.tr"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_table_agrees_with_the_timings(name, form):
    path = sample(f"{name}.{form}")
    metric = "cycles" if form == "regs.tr" else "instructions"
    table = selves(rows(path, "--by", "function", "--metric", metric))
    timings = selves(report("timings", path, "--limit", 0)["rows"])
    assert timings.items() <= table.items()
    assert len(table) == len(timings) + 1  # the code that was running at the start


def test_a_call_that_a_loop_line_hides_is_timed_if_it_ends_in_view():
    turn = "0100: call $0200|0200: inc a|0201: ret nz|0103: jr $0100|"
    text = 2 * turn + "(loops for 3 instructions)|0202: inc b|0203: ret|0103: jr $0100"
    assert by_function(text) == {0x100: 6, 0x200: 8}
    [row] = report("timings", "-", stdin=trace(text))["rows"]
    assert (row["calls"], row["self"]) == (3, 8)


def test_a_trace_that_begins_mid_stack_has_the_functions_of_its_symbols():
    symbols = [line.split() for line in sample("md_calls.sym").read_text().splitlines()]
    starts = {function: int(address, 16) for address, _, function in symbols}
    lines = [int(line[:6], 16) for line in sample("md_mid.tr").read_text().splitlines()]
    fib_end = min(start for start in starts.values() if start > starts["fib"])
    in_fib = sum(starts["fib"] <= address < fib_end for address in lines)
    assert selves(rows(sample("md_mid.tr"), "--by", "function"))[starts["fib"]] == in_fib


def test_routines_that_were_joined_midway_do_not_count_against_an_executable():
    lines = sample("md_calls.tr").read_text().splitlines(keepends=True)
    for start in range(100, len(lines), 4000):
        done = run("top", "-", "-e", sample("md_calls.elf"),
                   stdin="".join(lines[start:start + 400]).encode())
        assert done.stderr == ""


@pytest.mark.parametrize("pattern", ["0x00000200", "0x200", "^0x0*20[0-1]$"])
def test_filters_take_a_routine_by_its_address(pattern):
    assert by_function(SHARED_ENDING, "--focus", pattern) == {0x200: 4}
    assert by_function(SHARED_ENDING, "--ignore", pattern) == {0x100: 3, 0x300: 3}
    assert by_function(SHARED_ENDING, "--hide", pattern) == {0x100: 7, 0x300: 3}


def test_filters_take_one_instruction_by_its_address():
    assert by_function(SHARED_ENDING, "--focus", "0x302") == {0x200: 1, 0x300: 1}


@pytest.mark.parametrize("pattern", ["0x20", "200", "."])
def test_other_patterns_match_no_address(pattern):
    assert by_function(SHARED_ENDING, "--focus", pattern) == {}


def test_the_viewers_get_a_pattern_for_a_nameless_routine():
    with serving(sample("forms/island.tr")) as server:
        pattern = server.api("pattern", by="function", key="0x204")["pattern"]
        assert server.api("summary", focus=pattern)["total"] == 100


def test_cycles_are_not_taken_for_instructions_in_a_comparison():
    old, new = sample("md_calls.tr"), sample("md_calls.regs.tr")
    assert report("compare", old, new)["change"] == 0
    reason = "counted in instructions, and the newer profile's in cycles"
    for moment in ["--at", 5000], ["--from", "@3"], ["--snapshot", 3]:
        assert reason in refusal("top", new, "--base", old, *moment)
    assert reason in refusal("export", new, "--base", old, "-f", "csv", "--plot", "chart", "-o-")
