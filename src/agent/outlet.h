/* The agent's end of the channel. Nothing here calls malloc or changes errno. */
#ifndef AGENT_OUTLET_H
#define AGENT_OUTLET_H

#include <stddef.h>

#include "agent/channel.h"

#define EXPORTED __attribute__((visibility("default")))
/* The usual kind of thread-local variable in a shared library may call malloc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Greets the recorder that `address`, the value of CHANNEL_VARIABLE, names. False if it does not
 * answer. */
bool outlet_open(const char *address);

/* NULL before the outlet is open, and after the recording has ended. */
struct channel *outlet_channel(void);

/* Takes the lock that orders all messages. False, and without the lock, if there is no recording or
 * if this thread has the lock already, as in a signal handler. */
bool outlet_lock(void);
void outlet_unlock(void);

/* Waits until the recorder has answered the channel's wish, or is given up. This is safe in a
 * signal handler. */
void outlet_await_answer(void);

/* The rest needs the lock. */

/* Starts a message of so many words. False if the recording has ended: put nothing then. */
bool outlet_begin(enum message_kind kind, size_t words);
void outlet_put(uint64_t word);
void outlet_put_time(void);
void outlet_put_text(const char *text, size_t size);
void outlet_end(void);

/* Ends the recording, for want of memory. */
void outlet_abandon(void);

/* Before a fork, and then in the child, which gets a channel of its own or else false. */
void outlet_announce_fork(void);
bool outlet_open_in_child(void);

#endif
