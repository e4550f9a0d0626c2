/* Interned strings: equal texts get the same small number, counted from 1. Number 0 is "none".
 * A text stays where it is until the table is freed. A zeroed table is empty. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

#define NAME_LIMIT 65536 /* bytes */

typedef uint32_t name_id;

struct names {
    ARRAY(const char *) texts; /* of number i at i - 1 */
    struct map by_hash;
    ARRAY(char *) pages;
    char *spare; /* the unused end of the newest page */
    size_t spare_size;
};

/* The number of these bytes, in which a NUL stands for "?". 0 on failure, which includes a name
 * past NAME_LIMIT. */
name_id names_add(struct names *names, const char *text, size_t size, struct error *err);
name_id names_add_text(struct names *names, const char *text, struct error *err);

/* The number of a text that is in the table, or 0. */
name_id names_find(const struct names *names, const char *text);

/* NULL for 0. */
static inline const char *names_text(const struct names *names, name_id id)
{
    return id ? names->texts.items[id - 1] : NULL;
}

void names_free(struct names *names);

#endif
