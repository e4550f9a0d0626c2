/* Keeps the channel's gauges of OCaml's collector up to date. */
#ifndef AGENT_GAUGES_H
#define AGENT_GAUGES_H

#include <stdbool.h>

/* Hooks into the collector. False for a runtime whose counters are not known. */
bool gauges_start(void);

/* For a thread that runs OCaml code, or that is in the collector. */
void gauges_update(void);

/* Gives a forked child's channel the values that its parent's had. */
void gauges_publish(void);

#endif
