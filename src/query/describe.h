/* Results in words, for headings. */
#ifndef QUERY_DESCRIBE_H
#define QUERY_DESCRIBE_H

#include "base/units.h"
#include "query/engine.h"

/* Returned by value, like a label. */
struct sentence {
    char text[512];
};

/* "2.49 s", or "1,996 cycles". */
struct label describe_time(const struct profile *profile, double time);

/* "live-bytes at 2.49 s (the peak): 23.3 MB". */
struct sentence describe_summary(const struct profile *profile, const struct summary *summary);

#endif
