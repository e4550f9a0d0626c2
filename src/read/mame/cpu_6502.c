/* The MOS 6502, with its undocumented instructions, the 65C02 and the 65CE02. */
#include "config.h"

#include "read/mame/cpu.h"

static const char plain[] =
    "lda ldx ldy sta stx sty stz tax tay txa tya tsx txs php pla plp plx ply "
    "adc sbc and ora eor cmp cpx cpy bit trb tsb inc inx iny dec dex dey asl lsr rol ror "
    "clc cld cli clv sec sed sei nop wai stp rmb smb "
    "slo rla sre rra sax lax dcp isb anc asr arr ane lxa sbx sha shs shx shy las kil "
    "ldz cpz inz dez plz taz tza tab tba tsy tys inw dew asw row neg cle see map eom";

static struct operation decode(const struct instruction_line *line)
{
    struct substring name = line->mnemonic, operands = line->operands;
    if (name.size == 4 && digit_value(name.text[3]) < 8) /* the number of a bit: bbr3, smb0 */
        name.size = 3;

    if (substring_among(name, plain))
        return mame_operation(FLOW_PLAIN, 0, 3);
    if (substring_among(name, "pha phx phy phz phw"))
        return mame_operation(FLOW_PLAIN, TRAIT_PUSHES, operands.size ? 3 : 1);
    if (substring_among(name, "bcc bcs beq bne bmi bpl bvc bvs bbr bbs")) /* 3 bytes on a 65CE02 */
        return mame_transfer(FLOW_JUMP, TRAIT_CONDITIONAL, 3, operands);
    if (substring_among(name, "jmp bra"))
        return mame_transfer(FLOW_JUMP, 0, 3, operands);
    if (substring_among(name, "jsr bsr"))
        return mame_transfer(FLOW_CALL, 0, 3, operands);
    if (substring_among(name, "brk"))
        return mame_operation(FLOW_TRAP, 0, 2);
    if (substring_among(name, "rts rtn"))
        return mame_operation(FLOW_RETURN, 0, 2);
    return mame_operation(substring_among(name, "rti") ? FLOW_RESUME : FLOW_UNKNOWN, 0, 1);
}

const struct cpu mame_6502 = {
    .name = "6502",
    .aliases = "6502 m6502 65c02 65ce02 2a03",
    .stack_names = "sp",
    .address_digits = 4,
    .stack_bits = 16,
    .logs_displaced = true,
    .traps_like_irq = true,
    .decode = decode,
};
