/* 32-bit ARM, and Thumb. A mnemonic is a stem, a condition and a suffix: SUB, EQ, S. Nearly any
 * instruction can be conditional, and can jump by writing to R15. */
#include "config.h"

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
    {"swi svc", NULL, SOFTWARE_INTERRUPT},
    {"mov mvn add adc sub sbc rsb rsc and orr eor bic lsl lsr asr ror neg adr", "s", WRITES_FIRST},
    {"ldr", "b h d t bt sb sh", WRITES_FIRST},
    {"ldm pop", "ia ib da db fd fa ed ea", WRITES_LIST},
    {"stm push", "ia ib da db fd fa ed ea", NEVER_JUMPS},
    {"str swp", "b h d t bt", NEVER_JUMPS},
    {"cmp cmn tst teq mul mla umull umlal smull smlal", "s p", NEVER_JUMPS},
    {"mrs msr mrc mcr cdp ldc stc clz nop ldsb ldsh", NULL, NEVER_JUMPS},
};

struct mnemonic {
    enum family family;
    unsigned traits;
    struct substring suffix;
};

/* Parses what follows the stem. */
static bool parse_ending(struct substring rest, const struct form *form, struct mnemonic *parsed)
{
    *parsed = (struct mnemonic){form->family, 0, rest};
    if (rest.size >= 2 && substring_among((struct substring){rest.text, 2}, conditions)) {
        parsed->traits = TRAIT_CONDITIONAL;
        parsed->suffix = substring_after(rest, 2);
    }
    return !parsed->suffix.size ||
           (form->suffixes && substring_among(parsed->suffix, form->suffixes));
}

/* The first form that fits wins, so BLS is a branch and not a call. */
static bool parse_mnemonic(struct substring name, struct mnemonic *parsed)
{
    const size_t longest_stem = 5;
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

static struct operation decode_write(struct mnemonic mnemonic, struct substring operands)
{
    struct substring destination = take_operand(&operands);
    struct substring source = take_operand(&operands);
    if (!substring_among(destination, program_counter)) {
        bool links =
            substring_among(destination, link_register) && substring_among(source, program_counter);
        return mame_operation(FLOW_PLAIN, links ? TRAIT_LINKS : 0, ARM_SIZE);
    }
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

static struct operation decode(struct substring name, struct substring operands)
{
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
    case WRITES_FIRST:
        return decode_write(mnemonic, operands);
    case WRITES_LIST:
        return decode_load_list(mnemonic, operands);
    default:
        return mame_operation(FLOW_PLAIN, 0, ARM_SIZE);
    }
}

const struct cpu mame_arm = {
    .name = "arm",
    .aliases = "arm arm7 arm9 thumb",
    .address_digits = 8,
    .decode = decode,
};
