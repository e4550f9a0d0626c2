/* Marshalled items as objects that point at each other, for the parts of a file in which anything
 * may be shared: the tables, and the entries of a prof_spacetime file. Objects cost several times
 * their bytes, so snapshots and tries never come here. */
#ifndef READ_SPACETIME_GRAPH_H
#define READ_SPACETIME_GRAPH_H

#include "base/buffer.h"
#include "model/profile.h"
#include "read/spacetime/marshal.h"

/* An integer times two plus one, or an index into graph.objects times two. */
typedef uint64_t field;

#define FIELD_NIL 1 /* the integer 0: an empty list, or no option */

struct object {
    uint64_t data; /* where the fields or the text start; a 64-bit integer itself */
    uint32_t size;
    uint8_t kind, tag;
};

/* Which of 64 objects of the marshalled value are in the graph: the caller may read others itself.
 */
struct membership {
    uint64_t bits;
    size_t before; /* how many earlier ones are */
};

struct unfilled {
    size_t next, end; /* in graph.fields */
};

/* Start from a zeroed one with `m` set. It holds objects of one marshalled value. */
struct graph {
    struct marshal *m;
    ARRAY(struct object) objects;
    ARRAY(struct membership) members;
    ARRAY(field) fields;
    struct buffer texts;
    ARRAY(struct unfilled) unfilled;
    struct map names; /* the strings that were interned, by field */
    uint64_t steps;   /* taken along lists */
};

/* Reads the next item with all that is inside it. It may share what earlier calls read. */
bool graph_read(struct graph *graph, field *root, struct error *err);
void graph_free(struct graph *graph);

/* NULL for an integer. This and the fields below are valid until the next graph_read(). */
static inline const struct object *graph_object(const struct graph *graph, field value)
{
    return value & 1 ? NULL : &graph->objects.items[value >> 1];
}

/* False unless the field is an integer from 0 and below MARSHAL_COUNT_LIMIT. */
static inline bool graph_count(field value, int64_t *count)
{
    *count = (int64_t)(value >> 1);
    return value & 1 && *count < MARSHAL_COUNT_LIMIT;
}

/* The rest report damage when a field is not what they ask for. */

/* The fields of a block of this size; NULL on failure. */
const field *graph_block(struct graph *graph, field value, size_t size, const char *what,
                         struct error *err);

/* Takes the head off a list that is not FIELD_NIL. A list that loops is damage. */
bool graph_pop(struct graph *graph, field *list, field *head, struct error *err);

bool graph_address(struct graph *graph, field value, uint64_t *address, struct error *err);

/* Interns a string. 0 on failure. */
name_id graph_name(struct graph *graph, field value, struct names *names, struct error *err);

/* From four fields: file, line, first column and end column. */
bool graph_position(struct graph *graph, const field *fields, struct names *names,
                    struct position *position, struct error *err);

#endif
