/* The Motorola 6809, and the Hitachi 6309. The program counter is a register like any other here,
 * so `PULS A,PC` is the usual return, and `TFR X,PC` is a jump. */
#include "config.h"

#include <string.h>

#include "base/ascii.h"
#include "read/mame/cpu.h"

#define LONGEST 5 /* bytes in an instruction */

static const char conditions[] = "hi ls cc hs cs lo ne eq vc vs pl mi ge lt gt le";

/* The name of a register may follow each of these: LDA, CMPX, CLRB. */
static const char stems[] =
    "ld st add adc sub sbc cmp and or eor bit lea clr inc dec neg com tst asl asr lsl lsr rol ror";
static const char registers[] = "a b d x y u s cc e f w q r md";

/* While CWAI or SYNC waits, MAME logs that instruction itself, so the wait needs no care. */
static const char plain[] = "nop abx daa mul sex brn lbrn cwai sync pshu "
                            "aim oim eim tim sexw tfm divd divq muld pshuw pulsw puluw "
                            "band biand bor bior beor bieor ldbt stbt";

static bool is_plain(struct substring name)
{
    for (size_t size = 2; size <= 3 && size <= name.size; size++) {
        struct substring rest = substring_after(name, size);
        if (substring_among((struct substring){name.text, size}, stems) &&
            (!rest.size || substring_among(rest, registers)))
            return true;
    }
    return substring_among(name, plain);
}

static bool is_conditional(struct substring name, const char *stem)
{
    return substring_take(&name, stem) && substring_among(name, conditions);
}

/* Of JSR and JMP. Only $1234 and >$0012 give the target: $12 and <$12 are on the direct page, which
 * may be any page. The others are indexed or indirect, as ,X and $12,X and [$1234] are. */
static struct operation decode_jump(enum flow flow, struct substring operand)
{
    substring_take(&operand, ">");
    if (operand.size == strlen("$1234") && operand.text[0] == '$' &&
        !substring_contains(operand, ","))
        return mame_transfer(flow, 0, 3, operand);
    bool has_offset = substring_contains(operand, "$") &&
                      (substring_contains(operand, ",") || substring_contains(operand, "["));
    return mame_operation(flow, 0, has_offset ? 4 : 2);
}

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    if (is_plain(name))
        return mame_operation(FLOW_PLAIN, 0, operands.size ? LONGEST : 2);
    if (substring_among(name, "pshs pshsw"))
        return mame_operation(FLOW_PLAIN, TRAIT_PUSHES, 2);
    if (substring_among(name, "puls"))
        return mame_operation(substring_contains(operands, "pc") ? FLOW_RETURN : FLOW_PLAIN, 0, 2);
    /* Calls do not use the U stack, and threaded code jumps through it. An indirect jump still ends
     * a call if it lands after it. */
    if (substring_among(name, "pulu exg"))
        return mame_operation(substring_contains(operands, "pc") ? FLOW_JUMP : FLOW_PLAIN, 0, 2);
    if (substring_among(name, "tfr"))
        return mame_operation(substring_contains(operands, ",pc") ? FLOW_JUMP : FLOW_PLAIN, 0, 2);
    if (is_conditional(name, "b"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 2, operands);
    if (is_conditional(name, "lb"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 4, operands);
    if (substring_among(name, "bra lbra"))
        return mame_transfer(FLOW_JUMP, 0, 3, operands);
    if (substring_among(name, "bsr"))
        return mame_transfer(FLOW_CALL, 0, 2, operands);
    if (substring_among(name, "lbsr"))
        return mame_transfer(FLOW_CALL, 0, 3, operands);
    if (substring_among(name, "jmp"))
        return decode_jump(FLOW_JUMP, operands);
    if (substring_among(name, "jsr"))
        return decode_jump(FLOW_CALL, operands);
    if (substring_among(name, "swi swi2 swi3"))
        return mame_operation(FLOW_TRAP, 0, 2);
    if (substring_among(name, "rts"))
        return mame_operation(FLOW_RETURN, 0, 1);
    return mame_operation(substring_among(name, "rti") ? FLOW_RESUME : FLOW_UNKNOWN, 0, 1);
}

/* MAME writes `lda #$01` for a 6502, and `LDA   #$01` for this CPU. */
static bool is_typical(const struct instruction_line *line)
{
    const char *end = line->mnemonic.text + line->mnemonic.size;
    bool has_column = line->operands.size && line->operands.text - end > 1;
    return has_column && ascii_is_upper(line->mnemonic.text[0]);
}

const struct cpu mame_6809 = {
    .name = "6809",
    .aliases = "6809 m6809 mc6809 6809e 6309 hd6309",
    .stack_names = "s sp",
    /* Those of the 6800, the 68HC11 and the 6805. */
    .foreign = "psha pshb pula pulb inx dex ins des tab tba tsx txs aba sei cli wai sec clc cpx "
               "ldaa ldab staa stab bset bclr brset brclr tax txa incx decx clrx rsp",
    .address_digits = 4,
    .stack_bits = 16,
    .decode = decode,
    .is_typical = is_typical,
};
