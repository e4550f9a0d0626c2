/* Gives the recorder a last look at OCaml's heap: when the program exits, and before SIGINT or
 * SIGTERM reaches it. */
#ifndef AGENT_FAREWELL_H
#define AGENT_FAREWELL_H

/* For an OCaml program whose heap the recorder takes snapshots of. */
void farewell_start(void);
void farewell_after_fork(void);
void farewell_at_exit(void);

#endif
