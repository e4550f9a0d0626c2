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

/* These can be longer than a word even if they show no operand. */
static const char extended[] =
    "cas2 move16 cinv cinvl cinvp cinva cpush cpushl cpushp cpusha "
    "pflush pflusha pflushan pflushn pflushr pload pmove pmovefd ptest ptestr ptestw pvalid";

static bool is_conditional(struct substring name, const char *stem)
{
    return substring_take(&name, stem) && substring_among(name, conditions);
}

/* Of `jsr` and `jmp`, by the form of the operand: $3f0.l, (A0), ($10,A0), ($10,A0,D0.w), or the
 * 68020's ($12345,A0,D0.w) and ([$10,A0],$20). */
static unsigned jump_length(struct substring operand)
{
    if (!substring_take(&operand, "("))
        return 6;
    if (substring_take(&operand, "["))
        return 12;
    if (operand.size == strlen("A0)"))
        return 2;

    uint64_t offset = 0;
    substring_take(&operand, "-");
    if (substring_take(&operand, "$"))
        substring_take_number(&operand, 16, &offset);
    bool is_indexed = substring_contains(operand, ".");
    return offset > (is_indexed ? 0x80U : 0x8000U) ? 8 : 4;
}

/* On a 68020, MAME shows a branch of the FPU as an undefined word, from $f280 to $f2ff. */
static bool is_undecoded_branch(struct substring name, struct substring operands)
{
    uint64_t word;
    if (!substring_among(name, "dc") || !substring_take(&operands, "$"))
        return false;
    substring_take_number(&operands, 16, &word);
    return word >= 0xF280 && word <= 0xF2FF;
}

/* The FPU's mnemonics start with "f", or with its number as a coprocessor: fadd, fbgt, 1dbeq. */
static struct operation decode_fpu(struct substring name, struct substring operands)
{
    if (!substring_take(&name, "f") && !substring_take(&name, "1"))
        return mame_operation(FLOW_UNKNOWN, 0, 4);
    if (substring_take(&name, "db")) /* its operand is not the target */
        return mame_operation(FLOW_JUMP, TRAIT_CONDITIONAL, 6);
    if (substring_take(&name, "b"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 6, operands);
    return mame_operation(FLOW_PLAIN, 0, LONGEST);
}

static struct operation decode_plain(struct substring name, struct substring operands)
{
    bool pushes = substring_among(name, "pea") ||
                  (substring_among(name, "move") && substring_contains(operands, "-(a7)"));
    return mame_operation(FLOW_PLAIN, pushes ? TRAIT_PUSHES : 0, operands.size ? LONGEST : 2);
}

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    const char *size = memchr(name.text, '.', name.size);
    if (size)
        name.size = size - name.text;

    if (substring_among(name, plain) || is_conditional(name, "s"))
        return decode_plain(name, operands);
    if (substring_among(name, extended) || is_conditional(name, "trap"))
        return mame_operation(FLOW_PLAIN, 0, LONGEST);
    if (substring_among(name, "callm"))
        return mame_operation(FLOW_CALL, 0, 8);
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
    if (substring_among(name, "rts rtr rtd rtm"))
        return mame_operation(FLOW_RETURN, 0, 4);
    if (substring_among(name, "rte"))
        return mame_operation(FLOW_RESUME, 0, 2);
    if (is_undecoded_branch(name, operands))
        return mame_operation(FLOW_JUMP, TRAIT_CONDITIONAL, 6);
    if (substring_among(name, "trap bkpt illegal dc")) /* systems use undefined words as calls */
        return mame_operation(FLOW_TRAP, 0, 2);
    if (substring_among(name, "stop"))
        return mame_operation(FLOW_WAIT, 0, 4);
    return decode_fpu(name, operands);
}

const struct cpu mame_68000 = {
    .name = "68000",
    .aliases = "68000 m68000 68k m68k 68010 68020 68030 68040",
    .stack_names = "sp a7",
    .address_digits = 6,
    .stack_bits = 32,
    .decode = decode,
};
