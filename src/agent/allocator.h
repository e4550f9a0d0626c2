/* The agent's malloc and its relatives, which the program calls in place of the C library's. */
#ifndef AGENT_ALLOCATOR_H
#define AGENT_ALLOCATOR_H

#include <stdbool.h>

/* False if the executable has an allocator of its own, which then comes before the agent's. */
bool allocator_is_in_use(void);

#endif
