/* A leak verdict in words, the same for every front end. */
#ifndef PRESENT_LEAK_WORDS_H
#define PRESENT_LEAK_WORDS_H

#include "analysis/leaks.h"
#include "present/describe.h"

#define MOST_LEAK_NOTES 20

extern const char *const verdict_names[3]; /* by enum leak_verdict: "clean" */
extern const char *const shape_names[5];   /* by enum leak_shape: "late" */

struct leak_words {
    struct sentence headline; /* without a full stop */
    struct sentence cause;   /* its end, if that names a cause other than a leak; otherwise empty */
    struct sentence process; /* how a recorded process grew; otherwise empty */
    struct sentence summary; /* how the growth divides; empty if there is too little to say */
    struct sentence notes[MOST_LEAK_NOTES]; /* what to do next, and what the verdict leaves open */
    size_t note_count;
};

void describe_leaks(const struct profile *profile, const struct leaks *leaks,
                    struct leak_words *words);

/* "held by Events.subscribers (events.ml:2), through list > closure of Session.login"; empty if the
 * profile has no heap snapshot. */
struct sentence describe_keepers(const struct suspect *suspect);

/* "starts late", or "grows steadily, on 120 lines that it calls". */
struct sentence describe_suspect(const struct suspect *suspect);

#endif
