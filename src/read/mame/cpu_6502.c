/* The MOS 6502, and the 65C02. */
#include "config.h"

#include "read/mame/cpu.h"

static const char plain[] =
    "lda ldx ldy sta stx sty stz tax tay txa tya tsx txs php pla plp plx ply "
    "adc sbc and ora eor cmp cpx cpy bit trb tsb inc inx iny dec dex dey asl lsr rol ror "
    "clc cld cli clv sec sed sei nop";

static struct operation decode(struct substring name, struct substring operands)
{
    if (substring_among(name, plain))
        return mame_operation(FLOW_PLAIN, 0, 3);
    if (substring_among(name, "pha phx phy"))
        return mame_operation(FLOW_PLAIN, TRAIT_PUSHES, 1);
    if (substring_among(name, "bcc bcs beq bne bmi bpl bvc bvs"))
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 2, operands);
    if (substring_among(name, "jmp bra"))
        return mame_transfer(FLOW_JUMP, 0, 3, operands);
    if (substring_among(name, "jsr"))
        return mame_transfer(FLOW_CALL, 0, 3, operands);
    if (substring_among(name, "brk"))
        return mame_operation(FLOW_TRAP, 0, 2);
    if (substring_among(name, "rts"))
        return mame_operation(FLOW_RETURN, 0, 1);
    return mame_operation(substring_among(name, "rti") ? FLOW_RESUME : FLOW_UNKNOWN, 0, 1);
}

const struct cpu mame_6502 = {
    .name = "6502",
    .aliases = "6502 m6502 65c02 2a03",
    .address_digits = 4,
    .stack_bits = 16,
    .logs_displaced = true,
    .traps_like_irq = true,
    .decode = decode,
};
