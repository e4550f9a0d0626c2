/* The Intel 8080 and 8085, in Intel's mnemonics. A condition is part of the mnemonic, so two of
 * them mean something else than on a Z80: `jp` jumps if plus, and `cp` calls if plus. */
#include "config.h"

#include <string.h>

#include "read/mame/cpu.h"

#define RESTART_SIZE 8        /* `rst 3` calls 3 times this */
#define OVERFLOW_RESTART 0x40 /* which the 8085's `rstv` calls */

/* MAME logs `hlt` itself while the CPU waits, so the wait needs no care. */
static const char one_byte[] =
    "mov ldax stax xchg xthl sphl pop add adc sub sbb ana xra ora cmp inr dcr inx dcx dad "
    "daa cma stc cmc rlc rrc ral rar ei di nop hlt rim sim dsub asrh rlde shlx lhlx";
static const char two_bytes[] = "mvi adi aci sui sbi ani xri ori cpi in out ldeh ldes";
static const char three_bytes[] = "lxi lda sta lhld shld";

static bool is_conditional(struct substring name, const char *stem)
{
    return substring_take(&name, stem) && substring_among(name, "nz z nc c po pe p m");
}

static struct operation restart(unsigned traits, uint64_t target)
{
    struct operation call = mame_operation(FLOW_CALL, traits | TRAIT_DIRECT, 1);
    call.target = (uint32_t)target;
    return call;
}

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, rest = line->operands;
    struct substring operand = substring_take_word(&rest); /* "(*)" follows if it is undocumented */
    uint64_t number;

    if (substring_among(name, "mov") && operand.size != strlen("a,b")) /* many CPUs have a `mov` */
        return mame_operation(FLOW_UNKNOWN, 0, 1);
    if (substring_among(name, one_byte))
        return mame_operation(FLOW_PLAIN, 0, 1);
    if (substring_among(name, two_bytes))
        return mame_operation(FLOW_PLAIN, 0, 2);
    if (substring_among(name, three_bytes))
        return mame_operation(FLOW_PLAIN, 0, 3);
    if (substring_among(name, "push"))
        return mame_operation(FLOW_PLAIN, TRAIT_PUSHES, 1);
    if (substring_among(name, "jmp"))
        return mame_transfer(FLOW_JUMP, 0, 3, operand);
    if (is_conditional(name, "j") || substring_among(name, "jx jnx"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 3, operand);
    if (substring_among(name, "pchl"))
        return mame_operation(FLOW_JUMP, 0, 1);
    if (substring_among(name, "call"))
        return mame_transfer(FLOW_CALL, 0, 3, operand);
    if (is_conditional(name, "c"))
        return mame_transfer(FLOW_CALL, TRAIT_CONDITIONAL, 3, operand);
    if (substring_among(name, "rst") && substring_take_number(&operand, 8, &number) == 1)
        return restart(0, number * RESTART_SIZE);
    if (substring_among(name, "rstv"))
        return restart(TRAIT_CONDITIONAL, OVERFLOW_RESTART);
    if (substring_among(name, "ret"))
        return mame_operation(FLOW_RETURN, 0, 1);
    if (is_conditional(name, "r"))
        return mame_operation(FLOW_RETURN, TRAIT_CONDITIONAL, 1);
    return mame_operation(FLOW_UNKNOWN, 0, 1);
}

/* Where a Z80 has `push hl`, `add a,b`, `rst $38` and `cp $12`, this has `push h`, `add b`, `rst 7`
 * and `cp $1234`. Unlike a 6502, it gives `ora` and `cmp` a register. */
static bool is_typical(const struct instruction_line *line)
{
    struct substring operand = line->operands;
    if (substring_among(line->mnemonic, "push pop add adc ora cmp rst"))
        return operand.size == 1 || substring_among(operand, "psw");
    if (substring_among(line->mnemonic, "cp"))
        return operand.size == strlen("$1234") && operand.text[0] == '$';
    return substring_among(line->mnemonic, "cpi") && operand.size > 0;
}

const struct cpu mame_8080 = {
    .name = "8080",
    .aliases = "8080 i8080 8080a 8085 i8085 8085a",
    .stack_names = "sp",
    .foreign = "ld inc dec and or xor anl orl jr djnz", /* of others that have `call` and `ret` */
    .address_digits = 4,
    .stack_bits = 16,
    .decode = decode,
    .is_typical = is_typical,
};
