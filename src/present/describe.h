/* Results in words, so that every front end says them alike. */
#ifndef PRESENT_DESCRIBE_H
#define PRESENT_DESCRIBE_H

#include "analysis/undecided.h"
#include "answer/histogram.h"
#include "base/error.h"
#include "base/units.h"
#include "query/summary.h"

/* Returned by value, like a label. */
struct sentence {
    char text[512];
};

/* What does not fit is cut off. */
void sentence_append(struct sentence *sentence, const char *format, ...) PRINTF_LIKE(2, 3);

/* "2.49 s", or "1,996 cycles". */
struct label describe_time(const struct profile *profile, double time);

/* "live-bytes at 2.49 s (the peak): 23.3 MB". */
struct sentence describe_summary(const struct profile *profile, const struct summary *summary);

/* Whether `old` and `new` are each run's change, and no amounts: with a base, over a range of a
 * level. */
bool compares_changes(const struct summary *summary);

/* The `old` or the `new` of a difference, with a sign if it is a change. */
struct label describe_side(const struct summary *summary, int64_t value);

/* Whether the base is taken at other times than the profile, as far as they are printed. */
bool base_has_other_times(const struct profile *profile, const struct summary *summary);

/* "16 B to 32 B", which leaves out the upper end; or "under 10 us". */
struct label describe_bin(enum histogram_kind kind, const struct bin *bin);

/* "peak" or "end"; NULL for any other. */
const char *describe_moment_kind(enum moment_kind kind);

/* How the user sets the sample rate of this kind of profile: "--sample-rate". */
const char *describe_rate_option(const struct profile *profile);

/* The reason, to go inside a sentence; NULL for DECIDED. */
const char *describe_undecided(enum undecided undecided);

#endif
