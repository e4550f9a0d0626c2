/* Why a query selects nothing, in words. */
#ifndef PRESENT_EMPTY_WORDS_H
#define PRESENT_EMPTY_WORDS_H

#include "present/describe.h"

/* A sentence with its full stop, or an empty one if the query does select something. A difference
 * in which no row has changed counts as empty, and so does a table in which `search` finds no row.
 * With a `key`, it says why that group has nothing. */
bool describe_why_empty(struct engine *engine, const struct query *query, struct sentence *reason,
                        struct error *err);

#endif
