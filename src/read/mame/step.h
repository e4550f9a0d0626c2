/* A step is a line of a trace, decoded. */
#ifndef READ_MAME_STEP_H
#define READ_MAME_STEP_H

#include "read/mame/cpu.h"

#define NO_SITE UINT32_MAX

/* What is known of a step apart from its own text. */
struct step_notes {
    uint32_t stack_pointer;
    bool has_stack_pointer;
    bool interrupts; /* an interrupt line came before it */
    bool after_gap;  /* what ran just before it is not known */
    bool guessed;    /* it stands in for hidden instructions */
};

struct step {
    uint32_t site;   /* NO_SITE for a loop line */
    uint32_t cycles; /* until the next step */
    union {
        uint64_t address;
        uint64_t hidden; /* the instructions that a loop line stands for */
    };
    struct operation operation;
    struct step_notes notes;
};

static inline bool step_has(const struct step *step, enum trait trait)
{
    return step->operation.traits & trait;
}

/* Whether the address is past the step's own, by no more than its length and `slack` bytes. */
static inline bool step_reaches(const struct step *step, uint64_t address, unsigned slack)
{
    return address - step->address - 1 < step->operation.reach + slack;
}

/* Whether the step cannot jump, and the address may be that of the next in line. */
static inline bool step_runs_on(const struct step *step, uint64_t address)
{
    return step->operation.flow == FLOW_PLAIN && step_reaches(step, address, 0);
}

static inline bool step_targets(const struct step *step, uint64_t address)
{
    return step_has(step, TRAIT_DIRECT) && step->operation.target == address;
}

static inline bool step_returns(const struct step *step)
{
    return step->operation.flow == FLOW_RETURN || step->operation.flow == FLOW_RESUME;
}

#endif
