/* Samples OCaml's heap with the runtime's own sampler, Gc.Memprof. */
#ifndef AGENT_MEMPROF_H
#define AGENT_MEMPROF_H

#include <stdbool.h>

/* Waits for a native runtime to set itself up, and then samples at this rate unless it is 0. */
void memprof_await_runtime(double rate);

#endif
