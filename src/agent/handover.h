/* Lets a program use Gc.Memprof itself, although only one sampler can run. */
#ifndef AGENT_HANDOVER_H
#define AGENT_HANDOVER_H

#include "agent/runtime.h"

typedef uintptr_t value; /* of OCaml */

FROM_RUNTIME value caml_memprof_start(value rate, value depth, value tracker);

/* For when the agent's sampler has started. It will be stopped if the program calls
 * Gc.Memprof.start or Gc.Memprof.stop. */
void handover_prepare(void);

#endif
