/* "Did you mean ...?": the known word that is nearest to a mistyped one. */
#ifndef CLI_SUGGEST_H
#define CLI_SUGGEST_H

#include <stddef.h>

struct suggestion {
    const char *typed;
    size_t size;      /* of the typed word, up to any = */
    const char *best; /* NULL while no word is near enough */
    size_t distance;  /* a word must be nearer than this */
};

struct suggestion suggestion_for(const char *typed);
void suggestion_consider(struct suggestion *suggestion, const char *word);

#endif
