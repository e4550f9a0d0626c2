/* A place is an address together with the routine that was running there. Its number becomes that
 * of its frame.
 *
 * The layout of code does not tell what belongs to a routine: a helper may lie in the middle of its
 * caller, and two routines may share an ending. In
 *
 *     0200: ld a,$01     0204: inc b     0205: ret
 *
 * a call of 0200 runs on through 0204, which is also called itself. So 0204 and 0205 have two
 * places each, and each run of them counts for the routine that was entered. */
#ifndef READ_MAME_PLACES_H
#define READ_MAME_PLACES_H

#include "read/mame/sites.h"

#define NO_PLACE UINT32_MAX

struct place {
    uint32_t site;
    /* The site at which the routine was entered. If the trace does not show its entry, this is the
     * first site that it was seen to run. */
    uint32_t routine;
};

/* A zeroed table is empty. */
struct places {
    ARRAY(struct place) all;
    struct map by_pair;
};

/* The number of a place, which is added if it is new. NO_PLACE on failure. */
uint32_t mame_places_add(struct places *places, struct place place, struct error *err);

/* Gives a profile that has no frames one for each place. Without `has_routines`, the calls of the
 * CPU are not known, and each address stands alone. */
bool mame_places_to_frames(const struct places *places, const struct sites *sites,
                           struct address_shape shape, bool has_routines, struct profile *profile,
                           struct error *err);

void mame_places_free(struct places *places);

#endif
