/* A marshalled OCaml value of any type, such as the compiler writes. Each accessor takes any value,
 * and gives 0, an empty list or NULL if that is not of the right form. */
#ifndef HEAP_NAMES_UNMARSHAL_H
#define HEAP_NAMES_UNMARSHAL_H

#include "base/array.h"
#include "base/buffer.h"
#include "heap/runtime/block.h"

/* An integer times two plus one, or an index into the objects times two. */
typedef uint32_t datum;

struct datum_object {
    uint32_t start; /* in the fields, or in the texts */
    uint32_t size;
    uint8_t tag;
};

/* It is empty when zeroed, and can hold several values. */
struct data {
    ARRAY(struct datum_object) objects;
    ARRAY(datum) fields;
    struct buffer texts;
    size_t steps_left; /* along lists, which may loop */
};

/* Reads the value at `*at`, and moves that on. False if it is damaged, or memory runs out. */
bool data_read(struct data *data, const uint8_t **at, const uint8_t *end, datum *root);
void data_free(struct data *data);

/* -1 for an integer. */
int datum_tag(const struct data *data, datum value);
size_t datum_size(const struct data *data, datum value);
datum datum_field(const struct data *data, datum value, size_t index);
int32_t datum_integer(datum value);

/* It ends in a NUL, and lasts until the next value is read. */
const char *datum_text(const struct data *data, datum value);

/* Takes the head off a list. False at its end. */
bool datum_pop(struct data *data, datum *list, datum *head);

#endif
