/* A quick way up a native stack.
 *
 * libgcc interprets a function's unwind table anew for each frame, which takes far longer than
 * malloc does. But nearly every frame follows a simple rule: the caller's stack pointer lies a
 * fixed distance from this frame's stack or base pointer. So libgcc is asked once for each return
 * address, and the rule is kept. */
#ifndef AGENT_FRAME_RULES_H
#define AGENT_FRAME_RULES_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/runtime.h"

/* Visits a frame, and returns whether the walk should go on. */
typedef bool frame_visitor(void *context, uintptr_t address, enum function_role role);

/* Visits the frames from its caller's outwards. False if one has no simple rule, as that of a
 * signal handler does not: the walk must then be made again in the slow way. */
bool frame_rules_walk(frame_visitor *visit, void *context);

/* For when code has been unloaded. */
void frame_rules_forget(void);

#endif
