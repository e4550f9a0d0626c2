"""Telling CPUs apart, and the ways in which MAME's disassemblers spell their instructions."""

import pytest

from harness import report
from mame.traces import (address_stacks, counts, expected_counts, expected_stacks, info,
                         named_stacks, sample, stacks)

CALL = {"100": 1, "100 800": 1}


# The expected stacks come from the opcodes in the ROM and from the stack pointer.
@pytest.mark.parametrize("form", ["tr", "regs.tr"])
@pytest.mark.parametrize("name, cpu", [("vx_calls", "6809"), ("inv_calls", "8080")])
def test_real_traces_of_a_6809_and_an_8080(name, cpu, form):
    path = sample(f"{name}.{form}")
    found = report("info", path)
    assert (found["properties"]["cpu"], found["warnings"]) == (cpu, [])
    assert named_stacks(path, name) == expected_stacks(name)
    if form == "regs.tr":
        assert counts(path, "--metric", "cycles") == expected_counts(name, 2)


@pytest.mark.parametrize("cpu, text", [
    ("z80", "0100: call $0200|0200: cp   $12|0202: jp   $0300|0300: ret"),
    ("8080", "0100: call $0200|0200: cp   $1234|0203: jp   $0300|0206: ret"),
    ("z80", "0100: push hl|0101: rst  $08|0008: ret"),
    ("8080", "0100: push h|0101: rst  1|0008: ret"),
    ("8080", "0100: lda  $2000|0103: ora  a|0104: jmp  $0100"),
    ("6502", "0100: lda $2000|0103: ora #$01|0105: jmp $0100"),
    ("6502", "0100: LDA $2000|0103: JSR $0200|0200: RTS"),
    ("6809", "0100: LDA   $2000|0103: JSR   $0200|0200: RTS"),
    ("6809", "8000: lda   #$01|8002: jsr   $9000|9000: leax  1,x|9002: puls  a,pc"),
    ("6809", "0100: BSR   $0200|0200: CLR   ,X|0202: TST   ,X|0204: BNE   $0200|0206: NEG   ,X|"
             "0208: BEQ   $0200|020A: NOP|020B: RTS"),
    ("68000", "000100: bsr     $200|000200: bne     $200|000202: rts"),
    ("other", "0100: mov   a,#$01|0102: push  acc|0104: ret"),
])
def test_cpus_that_share_mnemonics_are_told_apart(cpu, text):
    assert info(text)["properties"]["cpu"] == cpu


@pytest.mark.parametrize("alias, cpu", [("8085", "8080"), ("HD6309", "6809"), ("z180", "z80")])
def test_a_cpu_goes_by_the_names_of_its_relatives(alias, cpu):
    assert info("0100: nop", "--cpu", alias)["properties"]["cpu"] == cpu


@pytest.mark.parametrize("condition", ["nz", "z", "nc", "c", "po", "pe", "p", "m"])
def test_8080_conditions(condition):
    assert address_stacks(f"""
        00FA: j{condition} $0900 | 00FD: c{condition} $0900 | 0100: c{condition} $0800
        0800: r{condition} | 0801: r{condition} | 0103: mvi a,$01
    """) == {"fa": 1, "fd": 1, **CALL, "100 801": 1, "103": 1}


def test_undocumented_8085_transfers():
    assert address_stacks("""
        00FF: rstv 8 (*) | 0100: rstv 8 (*) | 0040: jnx  $0050 (*) | 0050: ret | 0101: rim
    """) == {"ff": 1, "100": 1, "100 40": 1, "100 50": 1, "101": 1}


@pytest.mark.parametrize("call, after", [
    ("JSR    <$00", "102"), ("JSR   $00", "102"), ("JSR    >$0800", "103"), ("JSR    ,X", "102"),
    ("JSR    $0102,X", "104"), ("JSR    [$0102]", "104"), ("JSR    $0800,PCR", "104"),
    ("LBSR   $0800", "103"), ("SWI3", "102"),
])
@pytest.mark.parametrize("back", ["RTS", "PULS   D,X,PC", "PULS  A,PC ; (PUL? PC=RTS)", "PULU   PC",
                                  "TFR    X,PC", "EXG    PC,X", "JMP    ,X"])
def test_6809_calls_and_returns(call, after, back):
    assert address_stacks(f"0100: {call}|0800: {back}|0{after}: CLRA") == {**CALL, after: 1}


def test_a_6809_may_end_a_handler_by_pulling_its_registers():
    assert address_stacks("""
        0100: BSR    $0120 | 0120: CLRA | 0900: INCB | 0901: PULS   CC,PC | 0121: RTS | 0102: NOP
    """) == {"100": 1, "100 120": 1, "900": 1, "901": 1, "100 121": 1, "102": 1}


def test_only_a_6809_calls_its_stack_pointer_s():
    assert address_stacks("""
        S=1000 0100: BSR   $0120 | S=0FFE 0120: LEAS  2,S | S=1000 0122: NOP
    """) == {"100": 1, "100 120": 1, "122": 1}
    assert address_stacks("""
        S=0 0100: call $0120 | S=0 0120: dec  a | S=1 0121: nop
    """) == {"100": 1, "100 120": 1, "100 121": 1}


def test_adr_sets_the_link_as_mov_does():
    found = stacks(sample("forms/adr.tr"), "--by", "site", "--metric", "calls")
    assert found == {"0x08000108;0x08000200": 20}
    with_mov = stacks(sample("forms/mov.tr"), "--by", "site")
    assert stacks(sample("forms/adr.tr"), "--by", "site") == with_mov


@pytest.mark.parametrize("link", ["ADR R14, 0x00000104", "ADREQ R14, 0x00000105",
                                  "ADD R14, R15, #4", "ADD R14, R15, #$4"])
@pytest.mark.parametrize("jump", ["BX R3", "LDR R15, 0x00000500", "B 0x00000800", "MOV R15, R3"])
def test_an_arm_link_may_be_set_ahead_of_its_jump(link, jump):
    assert address_stacks(f"""
        000000F4: NOP | 000000F8: {link} | 000000FC: MOV R0, #1 | 00000100: {jump}
        00000800: BX R14 | 00000104: NOP
    """) == {"f4": 1, "f8": 1, "fc": 1, **CALL, "104": 1}


@pytest.mark.parametrize("link", ["ADR R14, 0x000000FC", "SUB R14, R15, #8"])
def test_an_arm_link_may_lead_back_to_a_loop(link):
    turn = f"000000FC: {link}|00000100: BX R3|00000800: BX R14|"
    assert address_stacks(turn * 3) == {"fc": 3, "100": 3, "100 800": 3}


@pytest.mark.parametrize("text", [
    "00000100: ADR R14, 0x00000109|00000104: BX R14|00000108: NOP",
    "00000100: ADR R14, 0x00004000|00000104: LDR R0, [R14]|00000108: B 0x00000800|00000800: NOP",
    "00000100: ADR R15, 0x00000800|00000800: NOP",
], ids=["to Thumb", "a table", "a jump"])
def test_other_uses_of_adr_are_no_calls(text):
    assert info(text)["totals"]["calls"][-1] == 0


def test_rfe_ends_a_handler():
    assert address_stacks("""
        00000100: NOP | 00000018: SRSDB SP!, #0x13 | 0000001C: RFEIA R13! | 00000104: NOP
    """) == {"100": 1, "18": 1, "1c": 1, "104": 1}


PLAIN = {
    "arm": (8, 4, "SUBS R15, R14, #4", """
        LDRHEQ LDREQH LDRSHNE LDRSBLT STRHHI LDRHS LDRHI LDRDEQ STREQD LDRNEBT LDR! RRXS ADRNE PLD
        QDADD SMLALTB SMULWT MCRR LDC2L LDREXBEQ CPSID REV16 UXTB16 UQSUB8NE SMLADX VADDEQ.F32
        VLDMIA FSTMDBX"""),
    "68000": (6, 4, "rte", "fmove.x fsqrt.x ftrapeq trapeq cas2.w move16 pmove cpusha"),
    "z80": (4, 2, "reti", "mlt in0 otimr mulub swap nreg ldws"),
    "6502": (4, 2, "rti", "slo lax dcp isb sbx rmb0 smb7 inw"),
    "6809": (4, 4, "RTI", "LDQ CMPU ANDCC LEAS LBRN DIVQ BIAND LDMD"),
}


@pytest.mark.parametrize("cpu", PLAIN)
def test_an_interrupt_shows_after_any_instruction_that_cannot_jump(cpu):
    digits, size, resume, names = PLAIN[cpu]
    lines, expected = [], {}
    for i, name in enumerate(names.split()):
        address, handler = 0x100 + i * size, 0x1000 + i * 0x100
        lines += [f"{address:0{digits}X}: {name} R0", f"{handler:0{digits}X}: {resume}"]
        expected[f"0x{handler:08x}"] = 1
    text = "\n".join([*lines, ""]).encode()
    assert stacks("-", "--by", "site", "--metric", "calls", "--cpu", cpu, stdin=text) == expected


@pytest.mark.parametrize("branch", ["fbgt   $200", "dc.w    $f292; opcode 1111"])
def test_a_branch_of_the_68020s_fpu_is_no_trap(branch):
    assert address_stacks(f"""
        000100: bsr $200 | 000200: {branch} | 000200: {branch} | 000204: rts | 000104: nop
    """) == {"100": 1, "100 200": 2, "100 204": 1, "104": 1}


@pytest.mark.parametrize("call, after", [("jsr ([$12345678,A0],$10)", "10a"),
                                         ("jsr ($12345678,A0,D0.w*4)", "108")])
def test_long_68020_calls_that_traceover_passes(call, after):
    assert address_stacks(f"000100: {call}|000{after.upper()}: nop") == {"100": 1, after: 1}


def test_a_z80n_pushes_a_constant_in_four_bytes():
    assert address_stacks("""
        0100: call $0800 | 0800: push $12,$34 | 0804: pop  hl | 0805: ret | 0103: nop
    """) == {**CALL, "100 804": 1, "100 805": 1, "103": 1}


def test_later_6502s_branch_on_bits_and_call_relatively():
    assert address_stacks("""
        0100: bsr $0800 | 0800: bbr3 $12, $0810 | 0803: bne $0900 | 0806: bbs0 $12, $0810
        0810: rtn #$02 | 0103: lda #$01
    """) == {**CALL, "100 803": 1, "100 806": 1, "100 810": 1, "103": 1}


def test_a_handler_ends_even_if_a_loop_line_hides_its_return():
    def in_handler(found):
        return sum(count for stack, count in found.items() if stack.startswith("irq"))

    found = named_stacks(sample("vx_calls.loops.tr"), "vx_calls")
    assert in_handler(found) < 2 * in_handler(expected_stacks("vx_calls"))
