/* Pieces of work that are made on all cores, and taken one at a time in their order. The user keeps
 * a buffer for each slot, so the memory does not depend on the number of pieces. */
#ifndef BASE_IN_ORDER_H
#define BASE_IN_ORDER_H

#include <stddef.h>

#include "base/error.h"

#define IN_ORDER_SLOTS 32

struct in_order {
    size_t count;
    bool (*make)(void *context, size_t piece, size_t slot, struct error *err);
    /* It may run on any of the threads, and sets `*done` if it wants no more. May be NULL. */
    bool (*take)(void *context, size_t piece, size_t slot, bool *done, struct error *err);
    void *context;
};

/* The error is that of the first piece that fails. Work that is called off fails too. */
bool in_order_run(const struct in_order *work, struct error *err);

#endif
