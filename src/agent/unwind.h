/* The native stack of a call of malloc or free, through C and OCaml frames alike. */
#ifndef AGENT_UNWIND_H
#define AGENT_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NATIVE_DEPTH_LIMIT 256

struct native_stack {
    uintptr_t frames[NATIVE_DEPTH_LIMIT]; /* return addresses, innermost first */
    size_t depth;
    bool is_cut;
};

/* Whether this thread's stack has room for the two functions below, and for their result. */
bool unwind_has_room(void);

/* Fills in the frames from `caller`, the return address of malloc, outwards. False if the call is
 * OCaml's runtime getting memory for itself. */
bool unwind_allocation(uintptr_t caller, struct native_stack *stack);

/* Whether a call of free comes from OCaml's collector, or from a finaliser that it runs. */
bool unwind_finds_collector(void);

#endif
