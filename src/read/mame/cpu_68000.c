/* The Motorola 68000 and its successors. */
#include "config.h"

#include <string.h>

#include "read/mame/cpu.h"

#define LONGEST 22 /* bytes in an instruction of the 68020 */

static const char conditions[] = "t f hi ls cc hs cs lo ne eq vc vs pl mi ge lt gt le";

static const char plain[] =
    "move movea moveq movem movep movec moves lea pea link unlk exg swap ext extb clr tst tas "
    "add adda addi addq addx sub suba subi subq subx neg negx cmp cmpa cmpi cmpm cmp2 "
    "muls mulu divs divu divsl divul abcd sbcd nbcd pack unpk and andi or ori eor eori not "
    "asl asr lsl lsr rol ror roxl roxr btst bset bclr bchg nop reset chk chk2 trapv cas "
    "bfchg bfclr bfexts bfextu bfffo bfins bfset bftst";

static bool is_conditional(struct substring name, const char *stem)
{
    return substring_take(&name, stem) && substring_among(name, conditions);
}

/* Of `jsr` and `jmp`, by the form of the operand: (A0), ($10,A0) or $3f0.l. */
static unsigned jump_length(struct substring operand)
{
    if (!substring_take(&operand, "("))
        return 6;
    return substring_contains(operand, ",") ? 4 : 2;
}

static struct operation decode_plain(struct substring name, struct substring operands)
{
    bool pushes = substring_among(name, "pea") ||
                  (substring_among(name, "move") && substring_contains(operands, "-(a7)"));
    return mame_operation(FLOW_PLAIN, pushes ? TRAIT_PUSHES : 0, operands.size ? LONGEST : 2);
}

static struct operation decode(struct substring name, struct substring operands)
{
    const char *size = memchr(name.text, '.', name.size);
    if (size)
        name.size = size - name.text;

    if (substring_among(name, plain) || is_conditional(name, "s"))
        return decode_plain(name, operands);
    if (substring_among(name, "jsr"))
        return mame_transfer(FLOW_CALL, 0, jump_length(operands), operands);
    if (substring_among(name, "jmp"))
        return mame_transfer(FLOW_JUMP, 0, jump_length(operands), operands);
    if (substring_among(name, "bsr"))
        return mame_transfer(FLOW_CALL, 0, 6, operands);
    if (substring_among(name, "bra"))
        return mame_transfer(FLOW_JUMP, 0, 6, operands);
    if (substring_among(name, "dbra") || is_conditional(name, "db") || is_conditional(name, "b"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 6, operands);
    if (substring_among(name, "rts rtr rtd"))
        return mame_operation(FLOW_RETURN, 0, 4);
    if (substring_among(name, "rte"))
        return mame_operation(FLOW_RESUME, 0, 2);
    if (substring_among(name, "trap illegal dc")) /* systems use undefined words as calls */
        return mame_operation(FLOW_TRAP, 0, 2);
    return mame_operation(substring_among(name, "stop") ? FLOW_WAIT : FLOW_UNKNOWN, 0, 4);
}

const struct cpu mame_68000 = {
    .name = "68000",
    .aliases = "68000 m68000 68k m68k 68010 68020",
    .address_digits = 6,
    .stack_bits = 32,
    .decode = decode,
};
