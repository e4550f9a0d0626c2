/* A trace has no header. This works out from its first lines what one would have said. */
#ifndef READ_MAME_DIALECT_H
#define READ_MAME_DIALECT_H

#include "read/mame/cpu.h"
#include "read/mame/prefix.h"
#include "read/reader.h"

struct dialect {
    enum probe_result verdict;
    struct address_shape shape; /* has no digits if there was no instruction */
    const struct cpu *cpu;
    struct cycle_clock clock; /* not yet started */
};

void mame_detect_dialect(const uint8_t *head, size_t size, struct dialect *dialect);

#endif
