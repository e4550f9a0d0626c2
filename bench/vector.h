/* A growable array for a generator, which ends the program when memory runs out. */
#ifndef BENCH_VECTOR_H
#define BENCH_VECTOR_H

#include <stdio.h>
#include <stdlib.h>

struct vector {
    void *items;
    size_t count, capacity;
};

/* Adds `count` items, which are not initialised, and returns the first. */
static inline void *extend(struct vector *vector, size_t count, size_t item_size)
{
    if (vector->count + count > vector->capacity) {
        vector->capacity = 2 * (vector->count + count);
        void *items = realloc(vector->items, vector->capacity * item_size);
        if (!items) {
            perror("cannot generate the profile");
            exit(1);
        }
        vector->items = items;
    }
    vector->count += count;
    return (char *)vector->items + (vector->count - count) * item_size;
}

#endif
