/* The kinds of line in a trace:
 *
 *     SP=00FFFE00 cyc=60 000222: jsr     $3f0.l      an instruction, with a prefix or without
 *     A: 1F X: 00 C000: lda $50                      a prefix may have colons of its own
 *        (loops for 124 instructions)
 *        (interrupted at 000258, IRQ 6)
 */
#ifndef READ_MAME_LINES_H
#define READ_MAME_LINES_H

#include "read/mame/substring.h"

#define ADDRESS_DIGIT_LIMIT 16
#define ADDRESS_TEXT_SIZE (ADDRESS_DIGIT_LIMIT + 3)

/* How an address is written, which is the same throughout a file: "F:3E" has 3 digits, and a colon
 * before the last 2. */
struct address_shape {
    uint16_t digits;
    uint16_t colons; /* bit N is set for a colon that has N digits after it */
};

struct instruction_line {
    struct substring prefix;
    struct substring body; /* all the rest */
    struct substring mnemonic, operands;
    struct address_shape shape;
    uint64_t address; /* its digits, read as one hexadecimal number */
};

static inline bool same_shape(struct address_shape a, struct address_shape b)
{
    return a.digits == b.digits && a.colons == b.colons;
}

/* Finds the last address of this shape that an instruction follows. If the shape has no digits, the
 * last word that ends in a colon must be an address, of any shape. False if there is none. */
bool mame_parse_instruction(struct substring line, struct address_shape shape,
                            struct instruction_line *parsed);

/* A count too long to hold becomes UINT64_MAX. */
bool mame_parse_loop(struct substring line, uint64_t *hidden);

bool mame_is_interrupt_line(struct substring line);

/* An address as the trace wrote it. */
void mame_format_address(uint64_t address, struct address_shape shape,
                         char text[ADDRESS_TEXT_SIZE]);

#endif
