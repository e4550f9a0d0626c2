/* From tries to the profile's two trees: the stacks that allocate, and those that count calls. */
#ifndef READ_SPACETIME_STACKS_H
#define READ_SPACETIME_STACKS_H

#include "read/spacetime/measurements.h"
#include "read/spacetime/trie.h"

/* The node in tree 0 of each annotation. A zeroed table knows none. */
struct annotations {
    uint32_t *nodes; /* the runtime counts annotations from 1, so they nearly all fit here */
    size_t count;
    struct map others;
};

/* Builds both trees in preorder, with their frames, and adds the calls to the measurements. It uses
 * up the trie. */
bool stacks_build(struct trie *trie, struct tables *tables, struct measurements *measurements,
                  struct annotations *annotations, struct error *err);

/* Moves a series' changes from annotations to nodes. Those without a stack go to the root; if there
 * are any, `*unknown` is set. */
bool annotations_resolve(const struct annotations *annotations, struct series *series,
                         bool *unknown, struct error *err);

void annotations_free(struct annotations *annotations);

#endif
