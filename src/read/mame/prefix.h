/* What a trace's action printed before an instruction: the stack pointer and the count of cycles,
 * each as NAME=VALUE or NAME: VALUE among anything else, with blanks or without. */
#ifndef READ_MAME_PREFIX_H
#define READ_MAME_PREFIX_H

#include "read/mame/substring.h"

enum clock_source {
    CLOCK_TOTAL,    /* MAME's `totalcycles` */
    CLOCK_PREVIOUS, /* its `lastinstructioncycles` */
    CLOCK_NONE,
};

/* The digits of each value, empty when it is not there. */
struct prefix {
    struct substring stack_pointer;
    struct substring cycles[CLOCK_NONE]; /* may have a minus sign */
    bool says_hex; /* the form of the cycles shows that they are hexadecimal */
};

#define LAYOUT_SIZE_LIMIT 512

/* The last prefix that was parsed. Most are like the one before in all but their digits. A zeroed
 * layout fits nothing. */
struct prefix_layout {
    size_t size;
    char text[LAYOUT_SIZE_LIMIT];
    char mask[LAYOUT_SIZE_LIMIT]; /* no bits for a digit, all for anything else */
    struct prefix values;         /* within `text` */
};

/* Turns the readings of one source into the cycles that pass between them. */
struct cycle_clock {
    enum clock_source source;
    unsigned radix;
    bool started;
    uint64_t total; /* the last reading */
};

/* `stack_names` lists the names of the stack pointer. With NULL, it is not looked for. */
void mame_parse_prefix(struct substring text, const char *stack_names, struct prefix *prefix);

void mame_layout_learn(struct prefix_layout *layout, struct substring prefix,
                       const char *stack_names);

/* If a line starts with a prefix of this layout, gives its values. */
bool mame_layout_apply(const struct prefix_layout *layout, struct substring line,
                       struct prefix *prefix);

/* The cycles since the reading before. False, with 0 cycles, if the count went back. */
bool mame_clock_read(struct cycle_clock *clock, struct substring digits, uint32_t *elapsed);

#endif
