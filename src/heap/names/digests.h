/* An executable or a plugin lists the digest of each interface that it was linked with. */
#ifndef HEAP_NAMES_DIGESTS_H
#define HEAP_NAMES_DIGESTS_H

#include "heap/names/typed_files.h"

struct digest {
    uint8_t bytes[DIGEST_SIZE];
};

/* It is empty when zeroed. */
struct digests {
    ARRAY(struct digest) list;
    struct map of_unit; /* from the hash of its name */
    size_t file_count;  /* of the program's that it has */
};

/* Takes in the program's files that are new. False when memory runs out. */
bool digests_update(struct digests *digests, const struct program *program);

/* NULL if it is not known. */
const uint8_t *digests_find(const struct digests *digests, const char *unit);
void digests_free(struct digests *digests);

#endif
