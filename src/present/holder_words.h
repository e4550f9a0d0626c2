/* Holders in words, the same for every front end. */
#ifndef PRESENT_HOLDER_WORDS_H
#define PRESENT_HOLDER_WORDS_H

#include "answer/holders.h"
#include "present/describe.h"

/* "58.1 MB is held at 5.20 s, in heap snapshot 7 of 7." */
struct sentence describe_holders(const struct profile *profile, const struct holders *holders);

/* How much of the heap is reachable, and how much is garbage or free. */
struct sentence describe_heap(const struct holders *holders);

/* "Events.subscribers (events.ml:2)". The file may be NULL. */
struct sentence describe_holder(const char *name, const char *file, int32_t line);

/* "allocated at session.ml:4 (19.0 MB) and 2 other lines"; empty if no sample says. */
struct sentence describe_origins(const struct holders *holders, const struct holder_row *row);

/* Whether a row is worth showing before the user asks for it. */
bool holder_is_notable(const struct holders *holders, const struct holder_row *row);

#endif
