#include "cli/suggest.h"

#include <stdbool.h>
#include <string.h>

#define WORD_LIMIT 32

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t cost[WORD_LIMIT + 1][WORD_LIMIT + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                                   cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_size][b_size];
}

struct suggestion suggestion_for(const char *typed)
{
    size_t size = least(strcspn(typed, "="), WORD_LIMIT);
    return (struct suggestion){typed, size, NULL, size < 4 ? 2 : 3};
}

void suggestion_consider(struct suggestion *suggestion, const char *word)
{
    bool begins = suggestion->size > 2 && strncmp(word, suggestion->typed, suggestion->size) == 0;
    size_t distance = begins ? 1
                             : edit_distance(suggestion->typed, suggestion->size, word,
                                             strnlen(word, WORD_LIMIT));
    if (distance < suggestion->distance) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}
