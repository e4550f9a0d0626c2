/* The Zilog Z80, with what the Z180, the R800 and the Z80N add to it. */
#include "config.h"

#include "read/mame/cpu.h"

static const char plain[] =
    "ld pop ex exx add adc sub sbc and or xor cp inc dec daa cpl neg ccf scf nop di ei im "
    "rlca rla rrca rra rlc rl rrc rr sla sll sra srl rld rrd bit set res in out "
    "ldi ldir ldd lddr cpi cpir cpd cpdr ini inir ind indr outi otir outd otdr "
    "in0 out0 mlt tst tstio otim otimr otdm otdmr slp mulub muluw "
    "swap mirr test bsla bsra bsrl bsrf brlc mul otib nreg pxdn pxad stae "
    "ldix ldws lddx lirx lprx ldrx";

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    unsigned condition = substring_contains(operands, ",") ? TRAIT_CONDITIONAL : 0;

    if (substring_among(name, plain))
        return mame_operation(FLOW_PLAIN, 0, 4);
    if (substring_among(name, "push")) /* a Z80N can push a constant */
        return mame_operation(FLOW_PLAIN, TRAIT_PUSHES, substring_take(&operands, "$") ? 4 : 2);
    if (substring_among(name, "call"))
        return mame_transfer(FLOW_CALL, condition, 3, operands);
    if (substring_among(name, "rst"))
        return mame_transfer(FLOW_CALL, 0, 1, operands);
    if (substring_among(name, "jp"))
        return mame_transfer(FLOW_JUMP, condition, 3, operands);
    if (substring_among(name, "jr"))
        return mame_transfer(FLOW_JUMP, condition, 2, operands);
    if (substring_among(name, "djnz"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 2, operands);
    if (substring_among(name, "ret"))
        return mame_operation(FLOW_RETURN, operands.size ? TRAIT_CONDITIONAL : 0, 1);
    if (substring_among(name, "reti retn"))
        return mame_operation(FLOW_RESUME, 0, 2);
    return mame_operation(substring_among(name, "halt") ? FLOW_WAIT : FLOW_UNKNOWN, 0, 1);
}

const struct cpu mame_z80 = {
    .name = "z80",
    .aliases = "z80 z180 r800 z80n",
    .stack_names = "sp",
    .address_digits = 4,
    .stack_bits = 16,
    .decode = decode,
};
