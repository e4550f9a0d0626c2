/* Whether an image is of the profiled program, and where that was loaded. No profile records
 * either, so both are worked out from how its addresses fall among the image's functions. */
#ifndef SYMBOLS_PLACEMENT_H
#define SYMBOLS_PLACEMENT_H

#include "model/profile.h"
#include "symbols/image.h"

struct placement {
    const char *objection; /* why this is not the profiled program; NULL if it is */
    uint64_t bias;         /* an address in the running program, less the same in the image */
};

/* The image must have a symbol, and the profile a frame with an address. */
bool placement_find(struct profile *profile, const struct image *image, struct placement *placement,
                    struct error *err);

/* An address inside the instruction that a frame stands for, in the running program. */
static inline uint64_t placement_address(const struct frame *frame)
{
    return frame->address - (frame->flags & FRAME_RETURN ? 1 : 0);
}

#endif
