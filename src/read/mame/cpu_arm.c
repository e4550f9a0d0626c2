/* 32-bit ARM, and Thumb. A mnemonic is a stem, a condition and a suffix: SUB, EQ, S. MAME writes
 * some suffixes before the condition, and which ones depends on its version: LDREQH is now LDRHEQ.
 * Nearly any instruction can be conditional, and can jump by writing to R15. */
#include "config.h"

#include <string.h>

#include "base/array.h"
#include "read/mame/cpu.h"

#define ARM_SIZE 4
#define THUMB_SIZE 2

static const char conditions[] = "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al nv";
static const char program_counter[] = "r15 pc";
static const char link_register[] = "r14 lr";

enum family {
    BRANCH,
    BRANCH_EXCHANGE,
    BRANCH_LINK,
    SOFTWARE_INTERRUPT,
    RETURN_FROM_EXCEPTION,
    WRITES_FIRST, /* its first operand is the destination */
    WRITES_LIST,
    NEVER_JUMPS,
};

static const struct form {
    const char *stems, *suffixes;
    enum family family;
} forms[] = {
    {"b", NULL, BRANCH},
    {"b bx", "x", BRANCH_EXCHANGE}, /* MAME spells BXEQ as BEQX */
    {"bl blx", "x", BRANCH_LINK},
    {"swi svc bkpt undefined", NULL, SOFTWARE_INTERRUPT},
    {"rfe", "ia ib da db", RETURN_FROM_EXCEPTION},
    {"mov mvn add adc sub sbc rsb rsc and orr eor bic lsl lsr asr ror rrx neg adr", "s",
     WRITES_FIRST},
    {"ldr", "b h d t bt sb sh ! b!", WRITES_FIRST},
    {"ldm pop", "ia ib da db fd fa ed ea", WRITES_LIST},
    {"stm push srs", "ia ib da db fd fa ed ea", NEVER_JUMPS},
    {"str swp", "b h d t bt ! b!", NEVER_JUMPS},
    {"cmp cmn tst teq mul mla umull umlal smull smlal", "s p", NEVER_JUMPS},
    {"mrs msr mrc mcr mrrc mcrr cdp ldc stc", "f l 2 2l", NEVER_JUMPS},
    {"clz nop ldsb ldsh pld qadd qsub qdadd qdsub", NULL, NEVER_JUMPS},
    {"smla smlal smul smlaw smulw", "b t bb bt tb tt", NEVER_JUMPS},
    /* ARMv6 */
    {"ldrex strex", "b h d", NEVER_JUMPS},
    {"clrex setend cps cpsid cpsie umaal rev rev16 revsh pkhbt pkhtb sel", NULL, NEVER_JUMPS},
    {"ssat usat ssat16 usat16 usad8 usada8", NULL, NEVER_JUMPS},
    {"sxt uxt sxta uxta", "b h b16", NEVER_JUMPS},
    {"sadd ssub qadd qsub shadd shsub uadd usub uqadd uqsub uhadd uhsub", "8 16", NEVER_JUMPS},
    {"sasx ssax qasx qsax shasx shsax uasx usax uqasx uqsax uhasx uhsax", NULL, NEVER_JUMPS},
    {"smlad smlsd smlald smlsld smuad smusd smmla smmls smmul", "x r", NEVER_JUMPS},
    /* VFP */
    {"vmov vmrs vmsr vldr vstr vadd vsub vmul vdiv vmla vmls vnmul vnmla vnmls", NULL, NEVER_JUMPS},
    {"vabs vneg vsqrt vcmp vcmpe vcvt vcvtr", NULL, NEVER_JUMPS},
    {"vldm vstm fldm fstm", "ia db iax dbx", NEVER_JUMPS},
};

struct mnemonic {
    enum family family;
    unsigned traits;
    struct substring suffix;
};

static bool has_suffix(const struct form *form, struct substring suffix)
{
    return !suffix.size || (form->suffixes && substring_among(suffix, form->suffixes));
}

/* Parses what follows the stem: a suffix, with a condition before it, after it, or neither. */
static bool parse_ending(struct substring rest, const struct form *form, struct mnemonic *parsed)
{
    if (rest.size >= 2) {
        struct substring head = {rest.text, rest.size - 2}, tail = substring_after(rest, 2);
        *parsed = (struct mnemonic){form->family, TRAIT_CONDITIONAL, tail};
        if (substring_among((struct substring){rest.text, 2}, conditions) && has_suffix(form, tail))
            return true;
        parsed->suffix = head;
        if (substring_among(substring_after(rest, head.size), conditions) && has_suffix(form, head))
            return true;
    }
    *parsed = (struct mnemonic){form->family, 0, rest};
    return has_suffix(form, rest);
}

/* The first form that fits wins, so BLS is a branch and not a call. */
static bool parse_mnemonic(struct substring name, struct mnemonic *parsed)
{
    const size_t longest_stem = strlen("undefined");
    const char *type = memchr(name.text, '.', name.size); /* as in VADD.F32 */
    if (type)
        name.size = type - name.text;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++)
        for (size_t size = 1; size <= name.size && size <= longest_stem; size++)
            if (substring_among((struct substring){name.text, size}, form->stems) &&
                parse_ending(substring_after(name, size), form, parsed))
                return true;
    return false;
}

static struct substring take_operand(struct substring *operands)
{
    struct substring operand = substring_take_word(operands);
    if (operand.size && operand.text[operand.size - 1] == ',')
        operand.size--;
    return operand;
}

/* Takes a number that is written as 0x1C, $1c or 8, with a "#" or without. */
static bool take_number(struct substring *operand, uint64_t *value)
{
    substring_take(operand, "#");
    bool hex = substring_take(operand, "0x") || substring_take(operand, "$");
    return substring_take_number(operand, hex ? 16 : 10, value) > 0;
}

/* A write to the link register prepares a call if it derives the value from the program counter:
 * `MOV R14, R15`, or `ADD R14, R15, #4`, which later versions write as `ADR R14, 0x0800010C`. */
static struct operation decode_link(const struct instruction_line *line, struct substring source,
                                    struct substring rest)
{
    struct substring name = line->mnemonic;
    struct operation link = mame_operation(FLOW_PLAIN, TRAIT_LINKS, ARM_SIZE);
    uint64_t number;
    if (substring_take(&name, "adr") && take_number(&source, &number)) {
        link.target = (uint32_t)number & ~UINT32_C(1); /* the bit that selects Thumb */
        return link;
    }
    if (!substring_among(source, program_counter))
        return mame_operation(FLOW_PLAIN, 0, ARM_SIZE);

    uint32_t counter = (uint32_t)line->address + 2 * ARM_SIZE;
    struct substring offset = take_operand(&rest);
    if (!take_number(&offset, &number))
        return link;
    if (substring_take(&name, "add"))
        link.target = (counter + (uint32_t)number) & ~UINT32_C(1);
    else if (substring_take(&name, "sub"))
        link.target = (counter - (uint32_t)number) & ~UINT32_C(1);
    return link;
}

static struct operation decode_write(struct mnemonic mnemonic, const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    struct substring destination = take_operand(&operands);
    struct substring source = take_operand(&operands);
    if (substring_among(destination, link_register))
        return decode_link(line, source, operands);
    if (!substring_among(destination, program_counter))
        return mame_operation(FLOW_PLAIN, 0, ARM_SIZE);
    if (substring_take(&name, "adr") && !mnemonic.suffix.size)
        return mame_transfer(FLOW_JUMP, mnemonic.traits, ARM_SIZE, source);

    enum flow flow = FLOW_JUMP;
    if (substring_among(mnemonic.suffix, "s"))
        flow = FLOW_RESUME;
    else if (substring_among(source, link_register) || substring_among(source, "[r13] [sp]"))
        flow = FLOW_RETURN;
    return mame_operation(flow, mnemonic.traits, ARM_SIZE);
}

static struct operation decode_load_list(struct mnemonic mnemonic, struct substring operands)
{
    if (!substring_contains(operands, "r15") && !substring_contains(operands, "pc"))
        return mame_operation(FLOW_PLAIN, substring_take(&operands, "{") ? TRAIT_POPS : 0,
                              ARM_SIZE);
    enum flow flow = substring_contains(operands, "^") ? FLOW_RESUME : FLOW_RETURN;
    return mame_operation(flow, mnemonic.traits, ARM_SIZE);
}

/* Thumb's BL is two lines, "BL (HI)" and "BL (LO)", and neither shows the target. */
static struct operation decode_call(struct mnemonic mnemonic, struct substring operands)
{
    if (substring_take(&operands, "(hi)"))
        return mame_operation(FLOW_PLAIN, 0, THUMB_SIZE);
    if (substring_take(&operands, "(lo)"))
        return mame_operation(FLOW_CALL, 0, THUMB_SIZE);
    struct operation call = mame_transfer(FLOW_CALL, mnemonic.traits, ARM_SIZE, operands);
    call.target &= ~UINT32_C(1); /* the bit that selects Thumb */
    return call;
}

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    struct mnemonic mnemonic;
    if (!parse_mnemonic(name, &mnemonic))
        return mame_operation(FLOW_UNKNOWN, 0, ARM_SIZE);

    switch (mnemonic.family) {
    case BRANCH:
        return mame_transfer(FLOW_JUMP, mnemonic.traits, ARM_SIZE, operands);
    case BRANCH_EXCHANGE:
        return mame_operation(substring_among(operands, link_register) ? FLOW_RETURN : FLOW_JUMP,
                              mnemonic.traits, ARM_SIZE);
    case BRANCH_LINK:
        return decode_call(mnemonic, operands);
    case SOFTWARE_INTERRUPT:
        return mame_operation(FLOW_TRAP, mnemonic.traits, ARM_SIZE);
    case RETURN_FROM_EXCEPTION:
        return mame_operation(FLOW_RESUME, 0, ARM_SIZE);
    case WRITES_FIRST:
        return decode_write(mnemonic, line);
    case WRITES_LIST:
        return decode_load_list(mnemonic, operands);
    default:
        return mame_operation(FLOW_PLAIN, 0, ARM_SIZE);
    }
}

const struct cpu mame_arm = {
    .name = "arm",
    .aliases = "arm arm7 arm9 arm11 thumb",
    .address_digits = 8,
    .decode = decode,
};
