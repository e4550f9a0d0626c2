/* A trace has no header. This works out from its first lines what one would have said. */
#ifndef READ_MAME_SURVEY_H
#define READ_MAME_SURVEY_H

#include "read/mame/cpu.h"
#include "read/mame/prefix.h"
#include "read/reader.h"

struct survey {
    enum probe_result verdict;
    struct address_shape shape; /* has no digits if there was no instruction */
    const struct cpu *cpu;
    struct cycle_clock clock; /* not yet started */
};

void mame_survey(const uint8_t *head, size_t size, struct survey *survey);

#endif
