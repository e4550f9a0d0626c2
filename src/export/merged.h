/* Stacks as rows of printable labels. Those that read the same become one node of a tree. */
#ifndef EXPORT_MERGED_H
#define EXPORT_MERGED_H

#include "answer/stacks.h"
#include "base/buffer.h"
#include "query/engine.h"

struct merged_step {
    const void *source; /* the group or frame that gave the label */
    uint32_t node;
};

struct merged {
    struct tree tree; /* a node's `frame` is the number of its label */
    struct names labels;
    enum grouping by;
    char separator;
    struct map label_by_source;
    ARRAY(struct merged_step) latest; /* the stack added last, outermost first */
    ARRAY(name_id) path;              /* see merged_path() */
    ARRAY(uint32_t) path_nodes;       /* the node at each of its labels */
    size_t path_shared;               /* so many of its labels are those of the path before */
    struct buffer text;
};

/* Labels have a colon in place of `separator`, unless that is 0. Free it even after a failure. */
bool merged_init(struct merged *merged, enum grouping by, char separator, struct error *err);
void merged_free(struct merged *merged);

/* The node of a stack, never the root; NO_NODE on failure. It must get every stack that a query
 * visits, since it relies on what each shares with the one before. */
uint32_t merged_add(struct merged *merged, const struct stack *stack, struct error *err);

/* Fills `path` with a node's labels, outermost first. */
bool merged_path(struct merged *merged, uint32_t node, struct error *err);

/* A table has one row for all nameless functions, but in a stack they must stay apart. Such an
 * entry goes by the address of its frame's function, or else by that of the frame. */
bool merged_goes_by_address(enum grouping by, const struct stack_entry *entry);
uint64_t merged_frame_address(const struct frame *frame);

/* Appends the name of a frame's compiled function, or failing that its address. */
void merged_frame_label(const struct profile *profile, const struct frame *frame,
                        struct buffer *out);

#endif
