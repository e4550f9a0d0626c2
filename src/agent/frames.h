/* Tells the recorder where a frame is. Each function sends one MESSAGE_FRAME, and needs the
 * outlet's lock. */
#ifndef AGENT_FRAMES_H
#define AGENT_FRAMES_H

#include <stdint.h>

/* A return address, in any language. */
void frames_describe_address(uintptr_t address);

/* An entry of OCaml's own backtrace, without its tag. */
void frames_describe_entry(uintptr_t entry);

#endif
