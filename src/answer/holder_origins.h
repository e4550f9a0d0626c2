/* Which lines allocated what each holder has, from the sampled blocks of a recording. */
#ifndef ANSWER_HOLDER_ORIGINS_H
#define ANSWER_HOLDER_ORIGINS_H

#include "answer/holders.h"
#include "query/plan.h"

/* The plan is that of the rows, and the query says which code is the user's. */
bool holder_origins_add(const struct plan *plan, const struct query *query, struct holders *holders,
                        struct error *err);

/* A stack of the sampled metric, cut where the path of the holder begins. */
struct joined_stack {
    uint32_t allocation;                /* the node that allocated the block */
    uint32_t steps[HOLDER_DEPTH_LIMIT]; /* the frames of the path, innermost first */
    size_t depth;
};

void joined_stack_split(const struct profile *profile, const struct node *nodes, uint32_t node,
                        struct joined_stack *stack);

#endif
