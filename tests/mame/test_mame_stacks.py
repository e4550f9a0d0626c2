"""Control flow that the corpus lacks, in short traces whose stacks follow from the CPU's manual."""

import pytest

from harness import report
from mame.traces import address_stacks, counts, info, trace


def test_a_handler_is_learnt_from_a_later_line():
    handler = "000900: nop|000902: rte"
    idle = "|".join(["000202: nop|000204: bra $202"] * 20000)
    found = address_stacks(f"000200: jsr (A0)|{handler}|000300: rts|{idle}|000202: nop|{handler}")
    assert found == {"200": 1, "200 300": 1, "202": 20001, "204": 20000, "900": 2, "902": 2}


def test_interrupts_nest_and_come_back_to_back():
    assert address_stacks("""
        000200: jsr $300.l
        000900: bsr $a00 | 000800: rte | 000A00: rts | 000904: rte
        000800: rte
        000300: rts | 000206: nop
    """) == {"200": 1, "900": 1, "800": 2, "900 a00": 1, "904": 1, "200 300": 1, "206": 1}


def test_a_handler_just_past_the_interrupted_line():
    handler = "000208: nop|00020A: rte"
    assert address_stacks(f"""
        000100: bsr $200 | {handler} | 000200: tst.w D0 | {handler} | 000202: rts | 000104: nop
    """) == {"100": 1, "100 200": 1, "100 202": 1, "104": 1, "208": 2, "20a": 2}


def test_a_z80_handler_may_end_in_a_plain_return_and_be_called():
    assert address_stacks("""
        0100: call nz,$0200 | 0038: ei | 0039: ret | 0200: ret z | 0038: ei | 0039: ret
        0201: ret | 0103: rst $38 | 0038: ei | 0039: ret | 0104: nop
    """) == {"100": 1, "38": 2, "39": 2, "100 200": 1, "100 201": 1, "103": 1, "103 38": 1,
             "103 39": 1, "104": 1}


def test_a_halted_z80_does_not_make_the_call_that_it_logs():
    text = """0100: halt | 0101: call $0200 | 0101: call $0200 | 0038: reti
              0101: call $0200 | 0200: ret | 0104: nop"""
    assert address_stacks(text) == {"100": 1, "101": 3, "38": 1, "101 200": 1, "104": 1}


def test_a_6502_does_not_run_the_line_that_an_interrupt_displaces():
    assert address_stacks("""
        C000: jsr $c100 | E000: rti | C000: jsr $c100
        C100: rts | E000: rti | C100: rts | C003: brk | E000: rti | C005: nop
    """) == {"c000": 2, "e000": 2, "c000 c100": 2, "c003": 1, "c003 e000": 1, "c005": 1}


@pytest.mark.parametrize("call", ["BL 0x00000800", "BLNE 0x00000800", "BLX R3", "BLLE 0x00000800"])
@pytest.mark.parametrize("back", ["BX R14", "BEQX R14", "MOV R15, R14", "LDMFD R13!, {R4, R15}",
                                  "LDR R15, [R13], #4", "POP {R4, PC}", "BX R1"])
def test_arm_calls_and_returns(call, back):
    assert address_stacks(f"00000100: {call}|00000800: {back}|00000104: MOV R0, R1") == {
        "100": 1, "100 800": 1, "104": 1}


@pytest.mark.parametrize("branch", ["BLS", "BLE", "BLT", "BLO"])
def test_arm_branches_that_look_like_calls(branch):
    assert address_stacks(f"00000100: {branch} 0x00000800|00000800: NOP") == {"100": 1, "800": 1}


def test_an_arm_handler_that_calls_through_a_pointer():
    assert address_stacks("""
        00001000: SWI 0x5 | 00000008: MOVS R15, R14 | 00001004: ADD R0, #1
        00000018: ADD R14, R15, #0 | 0000001C: LDR R15, [R0, #-4] | 03000000: BX R14
        00000020: LDMFD R13!, {R0-R3, R15}^ | 00001008: ADD R0, #1
    """) == {"1000": 1, "1000 8": 1, "1004": 1, "18": 1, "1c": 1, "1c 3000000": 1, "20": 1,
             "1008": 1}


def test_a_short_68000_address_is_sign_extended():
    assert address_stacks("000200: jsr $8000.w|FF8000: rts|000204: nop") == {
        "200": 1, "200 ff8000": 1, "204": 1}


def test_a_return_past_a_string():
    assert address_stacks("0100: call $0800|0800: push hl|0801: ret|0140: nop") == {
        "100": 1, "100 800": 1, "100 801": 1, "140": 1}


def test_the_code_at_an_address_can_change():
    assert address_stacks("""
        8000: nop | 8001: jmp $8000 | 8000: jsr $9000 | 9000: rts | 8003: nop
    """) == {"8000": 2, "8001": 1, "8000 9000": 1, "8003": 1}


def test_a_trap_on_the_supervisor_stack_keeps_the_user_frames():
    assert address_stacks("""
        SP=1000 000200: bsr $300 | SP=0FFC 000300: trap #$0 | SP=8000 000900: rte
        SP=0FFC 000302: rts | SP=1000 000204: nop
    """) == {"200": 1, "200 300": 1, "200 300 900": 1, "200 302": 1, "204": 1}


def test_a_z80_stack_may_start_at_0():
    assert address_stacks("SP=0000 0100: call $0200|SP=FFFE 0200: ret|SP=0000 0103: nop") == {
        "100": 1, "100 200": 1, "103": 1}


def test_a_trace_that_begins_in_a_handler():
    assert address_stacks("000900: rts|000804: rte|000300: rts|000204: nop") == {
        "804 900": 1, "804": 1, "204 300": 1, "204": 1}


def test_a_loop_that_returns_to_itself_is_no_pile_of_callers():
    turn = "0100: push hl|0101: jp $0200|0200: nop|0201: ret|"
    assert max(stack.count(" ") for stack in address_stacks(turn * 50 + "0100: push hl")) == 1


def test_deep_recursion_is_whole():
    depth = 1000
    text = "000100: bsr $200|" + "000200: bsr $200|" * (depth - 1) + "000200: rts|"
    found = address_stacks(text + "000204: rts|" * (depth - 1) + "000104: nop")
    assert max(stack.count(" ") for stack in found) == depth
    assert found["104"] == 1


def test_abandoned_calls_are_bounded_and_still_counted():
    text = "000200: bsr $300|000300: addq.l #4, A7|000302: bra $200|" * 5000 + "000200: bsr $300"
    assert counts("-", stdin=trace(text)) == {0x200: 5001, 0x300: 5000, 0x302: 5000}
    assert "more than 1024 calls" in info(text)["warnings"][0]


def test_handlers_that_never_return_are_bounded():
    assert address_stacks("000200: nop|000900: bra $200|" * 5000 + "000200: nop") == {
        "200": 5001, "900": 5000}


def test_a_timeline_of_too_many_calls_keeps_the_long_ones():
    turns = 600000
    turn = trace("0100: call $0200|0200: ret|0103: jr $0100")
    found = report("info", "-", stdin=b"0010: call $0100\n" + turn * turns + b"0100: nop\n")
    assert found["totals"]["calls"][-1] == turns + 1
    assert f"the timeline has 1 of {turns + 1} calls" in found["warnings"][0]


def test_a_tail_jump_that_drops_a_frame_leaves_no_call_without_an_end():
    found = report("timings", "-", stdin=trace("""
        SP=1000 000100: bsr $400 | SP=0FFC 000400: rts | SP=1000 000104: bsr $200
        SP=0FFC 000200: bsr $300 | SP=0FF8 000300: bra $400 | SP=0FFC 000400: rts
        SP=1000 000108: nop
    """))
    totals = {int(row["name"], 16): row["total"] for row in found["rows"]}
    assert totals == {0x400: 1, 0x200: 3, 0x300: 1}
