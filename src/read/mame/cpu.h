/* What an instruction does to the flow of control, judged by its text. A CPU is a `struct cpu` and
 * a row in cpu.c. */
#ifndef READ_MAME_CPU_H
#define READ_MAME_CPU_H

#include "base/error.h"
#include "read/mame/lines.h"

enum flow {
    FLOW_UNKNOWN, /* not a mnemonic of this CPU: it may go anywhere */
    FLOW_PLAIN,
    FLOW_WAIT, /* until an interrupt; the next instruction may be logged meanwhile */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_TRAP, /* a call through a vector */
    FLOW_RETURN,
    FLOW_RESUME, /* a return from an interrupt or a trap */
};

enum trait {
    TRAIT_CONDITIONAL = 1,
    TRAIT_DIRECT = 2, /* `target` is valid */
    /* These change the meaning of the next instruction. */
    TRAIT_LINKS = 4, /* it sets the link register, to `target` unless that is 0: a jump is a call */
    TRAIT_POPS = 8,  /* an indirect jump is a return */
    TRAIT_PUSHES = 16,     /* a return may be a jump */
    TRAIT_KEEPS_LINK = 32, /* it lies between such a link and the jump that it was set for */
};

struct operation {
    uint32_t target;
    uint8_t flow;
    uint8_t traits;
    uint8_t reach; /* the most bytes that the instruction can take: lines do not give lengths */
};

struct cpu {
    const char *name;
    const char *aliases;     /* for --cpu, in lower case */
    const char *stack_names; /* of the stack pointer in a prefix; NULL if calls do not move it */
    const char *foreign;     /* mnemonics that give away a relative that is not this CPU; or NULL */
    unsigned address_digits; /* on the usual model */
    unsigned stack_bits;     /* of the stack pointer */
    bool octal;              /* its addresses are */
    bool logs_displaced;     /* the line before a handler did not run, and is logged again */
    bool traps_like_irq;     /* a trap and an interrupt go through the same vector */
    /* NULL for a CPU that gets flat counts. The line's operands have no comment. */
    struct operation (*decode)(const struct instruction_line *line);
    /* Whether a line is written as no other CPU with its mnemonic writes it. May be NULL. */
    bool (*is_typical)(const struct instruction_line *line);
};

extern const struct cpu mame_68000, mame_z80, mame_8080, mame_6502, mame_6809, mame_arm,
    mame_other_cpu;

/* The CPU that --cpu names. NULL if there is none. */
const struct cpu *mame_cpu_named(const char *name, struct error *err);

/* The CPU that wrote these lines, one for each distinct mnemonic; or `mame_other_cpu`. */
const struct cpu *mame_cpu_guess(const struct instruction_line *lines, size_t count,
                                 struct address_shape shape);

struct operation mame_decode(const struct cpu *cpu, const struct instruction_line *line);

/* For the decoders: an operation that is direct if its last operand is a bare address. */
struct operation mame_transfer(enum flow flow, unsigned traits, unsigned reach,
                               struct substring operands);

/* The same for one that has no target. */
static inline struct operation mame_operation(enum flow flow, unsigned traits, unsigned reach)
{
    return (struct operation){.flow = flow, .traits = traits, .reach = reach};
}

#endif
