"""The forms that a trace's lines take, damaged traces, and text that is no trace."""

import gzip
import re
import zlib
from collections import Counter

import pytest

from harness import ROOT, refusal, report, run
from mame.traces import (address_stacks, counts, expected_counts, expected_stacks, info, rows,
                         sample, stacks, trace)


@pytest.mark.parametrize("name, total", [
    ("lost_loop", 6), ("made_crlf", 2167), ("made_cut", 100), ("made_irq", 40485),
    ("made_irq_loops", 44796), ("octal", 8), ("ownline", 2), ("paged", 24), ("sh2", 24),
    ("traceover", 19), ("tracesym", 2),
])
def test_every_form_is_recognised_in_a_file_and_in_a_pipe(name, total):
    path = sample(f"forms/{name}.tr")
    from_file = report("top", path, "--limit", 0)
    assert from_file["total"] == total
    assert report("top", "-", "--limit", 0, stdin=path.read_bytes()) == from_file


@pytest.mark.parametrize("name", ["sh2", "octal", "traceover"])
def test_other_cpus_and_traceover_give_flat_counts(name):
    path = sample(f"forms/{name}.tr")
    expected = Counter(line.split(":")[0].lstrip("0").lower()
                       for line in path.read_text().splitlines())
    found = address_stacks(path.read_text())
    if name == "traceover":  # it does return once, to 3FA
        found = {stack.removeprefix("3fa "): count for stack, count in found.items()}
    assert found == expected


def test_octal_addresses_are_read_as_such_on_request():
    path = sample("forms/octal.tr")
    assert "--cpu octal" in report("info", path)["warnings"][0]
    assert counts(path, "--cpu", "octal") == {0o100004: 1, 0o100012: 1, 0o100014: 1, 0o100010: 5}


def test_paged_addresses_keep_their_spelling():
    path = sample("forms/paged.tr")
    expected = {line[:4] for line in path.read_text().splitlines()}
    assert {row["name"] for row in rows(path)} == expected


@pytest.mark.parametrize("name, cycles, skipped", [
    ("ownline", {0x216: 0x60 - 0x5C}, "(2 lines in all)"),
    ("tracesym", {0x208: 0x50 - 0x3C}, "(3 lines in all)"),
])
def test_other_text_is_reported_and_its_cycles_are_used(name, cycles, skipped):
    path = sample(f"forms/{name}.tr")
    assert counts(path, "--metric", "cycles") == cycles
    [warning] = report("info", path)["warnings"]
    assert "line 1: " in warning and skipped in warning


@pytest.mark.parametrize("prefixes", [
    ["cyc=2147483640", "cyc=-2147483646", "cyc=-2147483626"],
    ["cyc=-4", "cyc=6", "cyc=26"],
    ["cyc=      90", "cyc=     100", "cyc=     120"],
    ["CYCLES=FFFFFFFB", "CYCLES=100000005", "CYCLES=100000019"],
    ["cyc=FFFFFFFB", "cyc=15", "cyc=119"],
    ["cyc=0x10", "cyc=0x1a", "cyc=0x2e"],
    ["totalcycles=       0FFFFFFFB", "totalcycles=       1       5",
     "totalcycles=       1      19"],
    ["lastinstructioncycles=99", "lastinstructioncycles=10", "lastinstructioncycles=20"],
    ["0001: cyc=0", "0002: cyc=10", "0003: cyc=30"],
], ids=lambda prefixes: prefixes[0])
def test_the_ways_to_print_cycles(prefixes):
    text = "|".join(f"{prefix} 00020{2 * i}: nop" for i, prefix in enumerate(prefixes))
    assert counts("-", "--metric", "cycles", stdin=trace(text)) == {0x200: 10, 0x202: 20}


@pytest.mark.parametrize("form", ["D0={0:X} lastinstructioncycles={0:3d} ",
                                  "lastinstructioncycles={0} D0={1} "])
def test_values_that_change_width(form):
    costs = [4, 120, 8, 34, 6, 100, 12, 4] * 3
    text = "".join(form.format(cost, 1000 // cost) + "000200: bra $200\n" for cost in costs)
    assert report("top", "-", "--metric", "cycles", stdin=text.encode())["total"] == sum(costs[1:])


@pytest.mark.parametrize("told", [[], ["--input-format", "mame"]], ids=["guessed", "told"])
@pytest.mark.parametrize("prefix", [
    "A: 1F X: 00 ", "A: FF B: AD ", "A:  1F, X:  00, ", "A:\t1F\t", "A:1F X:00 ", "A: $1F ",
    "AF: 0044 BC: BEEF DE: FACE ", "D0: 00000000 A6: 00FFFE00 ", "CC: efhinzvc ", "PC: C000 ",
    "PC: ", "0012: frame A: 1F ", "12:30:05: tick ", "A: 1F\n", "X: 00\nA: 1F\nB: 2F\n",
])
def test_a_prefix_with_colons(prefix, told):
    text = sample("forms/spaced-prefix.tr").read_text().replace("A: 1F X: 00 ", prefix)
    assert stacks("-", "--by", "site", *told, stdin=text.encode()) == {
        "0x0000c000": 50, "0x0000c002": 50, "0x0000c005": 50, "0x0000c002;0x0000c100": 50,
        "0x0000c002;0x0000c101": 50, "0x0000c002;0x0000c102": 50}


def test_a_prefix_that_runs_into_the_address_is_refused():
    text = sample("forms/spaced-prefix.tr").read_text().replace("X: 00 ", "X=00")
    assert "end in a blank" in refusal("top", "-", "--input-format", "mame", stdin=text.encode())


@pytest.mark.parametrize("separator", [": ", ":", " = ", " : "])
def test_values_after_colons_and_blanks(separator):
    text = sample("md_tricks.regs.tr").read_text().replace("=", separator).encode()
    assert counts("-", "--metric", "cycles", stdin=text) == expected_counts("md_tricks", 2)
    found = stacks("-", "-e", sample("md_tricks.sym"), "--by", "symbol", stdin=text)
    assert found == expected_stacks("md_tricks")  # which takes the stack pointer


def test_a_count_that_runs_down_is_no_clock():
    text = "|".join(f"cycles={900 - 4 * i} {0x200 + 2 * i:06X}: nop" for i in range(9))
    assert info(text)["time_unit"] == "instructions"


def test_a_clock_that_starts_again_adds_no_cycles():
    found = info("|".join(f"cyc={time} 000200: bra $200" for time in [100, 110, 120, 0, 10]))
    assert found["totals"]["cycles"][-1] == 30
    assert "line 4: " in found["warnings"][0]


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("\n", "\n\n").encode(),
    lambda text: text.upper().encode(),
    lambda text: ("MAME debugger version 0.251\n" * 5000 + text).encode(),
    lambda text: gzip.compress(text.encode()),
], ids=["crlf", "bom", "utf-16", "blank lines", "upper case", "banner", "gzip"])
def test_a_trace_as_people_save_it(save):
    path = sample("md_tricks.tr")
    assert stacks("-", "--by", "site", stdin=save(path.read_text())) == stacks(path, "--by", "site")


def test_a_start_in_mid_line_loses_only_that_line():
    expected = expected_counts("md_tricks")
    del expected[0x208]
    assert counts("-", stdin=sample("md_tricks.tr").read_bytes()[3:]) == expected


def test_a_cut_line_is_reported():
    found = report("info", sample("forms/made_cut.tr"))
    assert not found["complete"]
    assert "line 101: " in found["warnings"][0]


@pytest.mark.parametrize("last, total, complete", [
    ("000200: moveq #$1, D0", 3, True), ("000204: nop", 3, True), ("000200: moveq #", 2, False),
    ("000204: ", 2, False), ("(loops for 5 instructions)", 7, True), ("(loops for 5", 2, False),
])
def test_a_last_line_without_a_newline(last, total, complete):
    data = trace("000200: moveq #$1, D0|000202: bne $200") + last.encode()
    found = report("info", "-", stdin=data)
    assert (found["totals"]["instructions"][-1], found["complete"]) == (total, complete)


def test_any_prefix_of_a_trace_counts_its_whole_lines():
    data = sample("md_tricks.regs.tr").read_bytes()
    for size in [*range(80, 200, 7), 5000, 20001]:
        *whole, rest = data[:size].split(b"\n")
        has_instruction = re.search(rb": \S", rest) is not None
        assert 0 <= report("top", "-", stdin=data[:size])["total"] - len(whole) <= has_instruction
    for size in (1, 45, 60):
        assert "ADDRESS" in refusal("top", "-", "--input-format", "mame", stdin=data[:size])


def test_a_huge_loop_costs_no_time():
    text = "000200: bra $200|000200: bra $200|(loops for 4000000000000000 instructions)"
    assert counts("-", stdin=trace(text)) == {0x200: 4000000000000002}


@pytest.mark.parametrize("count", [2**53 + 1, 2**64 + 5, 10**40])
def test_a_loop_past_the_limit_is_refused(count):
    message = refusal("top", "-", stdin=trace(f"000200: nop|(loops for {count} instructions)"))
    assert "line 2: " in message and "2^53" in message


def test_loop_lines_at_either_end_count():
    text = """(loops for 7 instructions) | (loops for 2 instructions)
              0100: nop | (loops for 5 instructions)"""
    assert counts("-", stdin=trace(text)) == {0x100: 15}


def test_address_0_is_hidden_at_first():
    text = "0100: jp $0000|(loops for 1 instructions)|0001: nop"
    assert counts("-", stdin=trace(text)) == {0x100: 1, 0: 1, 1: 1}


def test_a_plain_loop_is_expanded_exactly():
    turn = "0100: dex|0101: nop|0102: bne $0100|"
    text = 2 * turn + "(loops for 150 instructions)|0104: nop"
    assert counts("-", stdin=trace(text)) == {0x100: 52, 0x101: 52, 0x102: 52, 0x104: 1}


def test_the_cpu_can_be_given():
    path = sample("sg_calls.tr")
    assert stacks(path, "--by", "site", "--cpu", "Z80") == stacks(path, "--by", "site")
    assert not any(";" in stack for stack in stacks(path, "--by", "site", "--cpu", "other"))
    assert "z80" in refusal("top", path, "--cpu", "vax", status=2)


RELATIVES = {
    "6800": "8000: ldb  #$01|8002: jsr  $9000|9000: clra|9001: incb|9002: psha|9003: rts",
    "6805": "0100: lda  #$01|0102: jsr  $0900|0900: clra|0901: incx|0902: deca|0903: rts",
    "68hc11": "8000: ldd  $10|8002: jsr  $9000|9000: clra|9001: staa $12|9003: incb|9004: rts",
    "8048": "0100: call $200|0200: anl  a,#$01|0202: jz   $204|0204: jc   $206|0206: jnz  $208|"
            "0208: ret|0102: jmp  $100",
}


@pytest.mark.parametrize("cpu", RELATIVES)
def test_a_cpu_that_shares_some_mnemonics_gets_flat_counts(cpu):
    found = info(RELATIVES[cpu], "--input-format", "mame")
    assert [metric["name"] for metric in found["metrics"]] == ["instructions"]


OTHER_TEXTS = {
    "xxd": "".join(f"{i * 16:08d}: dead beef 0102 0304  ........\n" for i in range(9)),
    "objdump": "".join(f"     2{i}a:\t4e 71       \tnop\n" for i in range(9)),
    "listing": "".join(f"0002{i}0: 4E71  nop\n" for i in range(9)),
    "log": "".join(f"12:30:0{i}: INFO  started\n" for i in range(9)),
    "list": "".join(f"{i:04d}: apples and pears\n" for i in range(9)),
    "words": "".join(f"{i:04d}: apple\n" for i in range(9)),
    "years": "".join(f"{2000 + i}: Sales rose, again\n" for i in range(9)),
    "manual": (ROOT / "docs/mame.md").read_text(),
    "counts": sample("md_calls.counts").read_text(),
    "source": sample("src/md_tricks.S").read_text(),
}


@pytest.mark.parametrize("name", OTHER_TEXTS)
def test_other_text_is_not_claimed(name):
    assert run("info", "-", stdin=OTHER_TEXTS[name].encode(), status=1).stdout == ""


@pytest.mark.parametrize("threads", ["1", "2"])
def test_long_files_that_are_read_ahead_whole_cut_or_refused(tmp_path, threads):
    options = {"env": {"PROFVIEW_THREADS": threads}}
    text = sample("md_calls.tr").read_bytes() * 4
    whole, cut, refused = (tmp_path / name for name in ("whole", "cut", "refused"))
    whole.write_bytes(text)
    assert counts(whole, **options) == {at: 4 * n for at, n in expected_counts("md_calls").items()}

    kept = text[:text.index(b"\n", 3_000_000) + 1]
    packer = zlib.compressobj(wbits=31)
    cut.write_bytes(packer.compress(kept) + packer.flush(zlib.Z_FULL_FLUSH))
    found = report("info", cut, **options)
    assert found["totals"]["instructions"][-1] == kept.count(b"\n")
    assert not found["complete"] and "what comes before is shown" in found["warnings"][-1]

    refused.write_bytes(kept + b"x" * 2**21 + text)
    line = kept.count(b"\n") + 1
    assert f"line {line} is past the limit" in refusal("info", refused, **options)
