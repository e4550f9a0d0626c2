#include "heap/memory/x86.h"

#include <string.h>

#define PREFIX_LIMIT 6 /* the linker pads with them */

/* What follows each opcode. 'm' is an operand, 'b' an immediate byte and 'd' four of them. 'B' and
 * 'D' are an operand and then those. 'r' has a register in the opcode, 'R' an immediate as well,
 * and '-' nothing. 't' is an operand, and an immediate if the operation is a test.
 * A dot is not known. */
static const char one_byte_forms[] = "mmmmbd..mmmmbd.."
                                     "mmmmbd..mmmmbd.."
                                     "mmmmbd..mmmmbd.."
                                     "mmmmbd..mmmmbd.."
                                     "................"
                                     "rrrrrrrrrrrrrrrr"
                                     "...m....dDbB...."
                                     "bbbbbbbbbbbbbbbb"
                                     "BD.Bmmmmmmmm.m.m"
                                     "-rrrrrrr--......"
                                     "........bd......"
                                     "........RRRRRRRR"
                                     "BB.-..BD.-..-..."
                                     "mmmm............"
                                     "........dd.b...."
                                     "......tt......mm";

static char two_byte_form(unsigned opcode)
{
    if (opcode >= 0x80 && opcode <= 0x8F)
        return 'd';
    if (opcode >= 0xC8 && opcode <= 0xCF)
        return 'r';
    if (opcode == 0x70 || opcode == 0xBA || opcode == 0xC2 || opcode == 0xC6)
        return 'B';
    if (opcode == 0x0B)
        return '-';
    if (opcode < 0x10 || (opcode >= 0x30 && opcode <= 0x3F) || (opcode >= 0x71 && opcode <= 0x77))
        return '.';
    return 'm';
}

static uint64_t take_signed(const uint8_t **at, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, *at, size);
    *at += size;
    uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    return (number ^ sign) - sign;
}

static void take_operand(const uint8_t **at, unsigned rex, struct instruction *instruction)
{
    unsigned byte = *(*at)++;
    unsigned mode = byte >> 6;
    unsigned base = byte & 7;
    instruction->reg = (byte >> 3 & 7) | (rex & 4) << 1;
    instruction->form = mode == 3 ? FORM_REGISTER : FORM_BASED;
    size_t offset_size = 0;
    if (mode == 0 && base == 5)
        instruction->form = FORM_ABSOLUTE;
    if (mode != 3 && base == 4) {
        unsigned scaled = *(*at)++;
        base = scaled & 7;
        bool has_index = (scaled >> 3 & 7) != 4 || (rex & 2);
        if (has_index || (mode == 0 && base == 5))
            instruction->form = FORM_INDEXED;
    }
    if (mode == 1)
        offset_size = 1;
    else if (mode == 2 || (mode == 0 && base == 5))
        offset_size = 4;
    instruction->base = base | (rex & 1) << 3;
    instruction->offset = take_signed(at, offset_size);
}

bool x86_decode(const uint8_t *bytes, uint64_t address, struct instruction *instruction)
{
    *instruction = (struct instruction){0};
    const uint8_t *at = bytes;
    size_t full_size = 4; /* of an immediate */
    for (; at < bytes + PREFIX_LIMIT && *at && strchr("\x2e\x64\x66\x67\xf0\xf2\xf3", *at); at++)
        if (*at == 0x66)
            full_size = 2;
    unsigned rex = (*at & 0xF0) == 0x40 ? *at++ : 0;
    instruction->is_wide = rex & 8;
    instruction->opcode = *at++;
    char form = one_byte_forms[instruction->opcode];
    if (instruction->opcode == 0x0F) {
        form = two_byte_form(*at);
        instruction->opcode = X86_TWO_BYTES + *at++;
    }
    if (form == '.')
        return false;

    if (strchr("mBDt", form))
        take_operand(&at, rex, instruction);
    if (form == 'r' || form == 'R')
        instruction->reg = (instruction->opcode & 7) | (rex & 1) << 3;
    if (form == 't' && instruction->reg % 8 == 0)
        form = instruction->opcode == 0xF6 ? 'B' : 'D';
    if (form == 'b' || form == 'B')
        instruction->immediate = take_signed(&at, 1);
    else if (form == 'R' && instruction->is_wide)
        instruction->immediate = take_signed(&at, 8);
    else if (strchr("dDR", form))
        instruction->immediate = take_signed(&at, full_size);

    instruction->end = address + (uint64_t)(at - bytes);
    if (instruction->form == FORM_ABSOLUTE)
        instruction->offset += instruction->end;
    return true;
}
