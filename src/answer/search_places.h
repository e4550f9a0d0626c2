/* Finds the places of a search in one walk over the tree. For search.c alone. */
#ifndef ANSWER_SEARCH_PLACES_H
#define ANSWER_SEARCH_PLACES_H

#include "answer/matching.h"

/* The stacks that take one route from the path to their first match. */
struct place {
    uint32_t group;      /* that matches */
    uint32_t term, node; /* of one of those stacks, from which the route can be read again */
    int64_t sums[TERM_LIMIT];
};

/* It is empty when zeroed. */
struct places {
    ARRAY(struct place) list;
    struct map by_route; /* from the hash of a route to an index */
    uint8_t *is_found;   /* for each group: it matches in some stack, first or not */
    size_t group_count;  /* of those */
};

bool places_add_term(struct places *places, const struct matching *matching, size_t term,
                     const struct sums *sums, struct error *err);
void places_free(struct places *places);

#endif
