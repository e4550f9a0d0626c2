/* Growable arrays. A zeroed array is empty. The macros take a pointer to the array, and evaluate
 * it more than once. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof *(fixed))

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `extra` more items. False when memory runs out; the array is then unchanged. */
#define array_reserve(a, extra)                                                                    \
    ((a)->capacity - (a)->count >= (size_t)(extra) ||                                              \
     ((a)->items = array_grow((a)->items, &(a)->capacity, (a)->count, extra, sizeof *(a)->items),  \
      (a)->items && (a)->capacity - (a)->count >= (size_t)(extra)))

#define array_push(a, ...) (array_reserve(a, 1) && ((a)->items[(a)->count++] = (__VA_ARGS__), true))

/* Adds `extra` items from an array of the same type, which may be NULL if there are none. */
#define array_append(a, more, extra)                                                               \
    ((extra) == 0 || (array_reserve(a, extra) &&                                                   \
                      (memcpy((a)->items + (a)->count, more, (extra) * sizeof *(a)->items),        \
                       (a)->count += (extra), true)))

#define array_free(a) (free((a)->items), (a)->items = NULL, (a)->count = (a)->capacity = 0)

/* For array_reserve(). Returns the items, moved or not. */
void *array_grow(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);

/* calloc() that is never NULL for a count of 0, and asks for huge pages when the array is large:
 * touching fresh memory 4 KiB at a time costs more than most passes over it. */
void *array_new(size_t count, size_t item_size);

/* Puts the `first` least items in order at the front, and leaves the others in any order. An item
 * has at most 256 bytes. */
void array_sort_first(void *items, size_t count, size_t first, size_t item_size,
                      int (*compare)(const void *, const void *));

#endif
