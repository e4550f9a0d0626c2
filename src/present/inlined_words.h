/* Why a timeline has no lane for a function that the other views show: lanes are of calls, and
 * inlined code is never called. */
#ifndef PRESENT_INLINED_WORDS_H
#define PRESENT_INLINED_WORDS_H

#include "present/describe.h"
#include "query/engine.h"

/* A sentence if the search finds a function that is only inlined; otherwise it is empty. */
struct sentence describe_inlined_search(const struct profile *profile, const char *search);

/* The same for the query of an empty timeline: its search, a focus, or a step of its path. */
bool describe_inlined_query(struct engine *engine, const struct query *query,
                            struct sentence *reason, struct error *err);

#endif
