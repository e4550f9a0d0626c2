/* Takes apart x86-64 instructions, of the kinds that compilers emit for plain code. */
#ifndef HEAP_MEMORY_X86_H
#define HEAP_MEMORY_X86_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define X86_LONGEST 24      /* bytes that the decoder may look at */
#define X86_TWO_BYTES 0x100 /* added to an opcode that follows the byte 0x0F */

enum operand_form {
    FORM_NONE,
    FORM_REGISTER, /* the register `base` */
    FORM_BASED,    /* the memory at `base` plus `offset` */
    FORM_ABSOLUTE, /* the memory at `offset`, which was given relative to the instruction */
    FORM_INDEXED,  /* any other memory */
};

struct instruction {
    unsigned opcode;
    bool is_wide; /* it works on 64 bits */
    unsigned reg; /* a register; for some opcodes its low three bits choose the operation */
    enum operand_form form;
    unsigned base;
    uint64_t offset;
    uint64_t immediate; /* with its sign extended */
    uint64_t end;       /* the address of the next instruction */
};

/* Reads the instruction at an address, from at least X86_LONGEST bytes. False if it is of an
 * unknown kind. */
bool x86_decode(const uint8_t *bytes, uint64_t address, struct instruction *instruction);

#endif
