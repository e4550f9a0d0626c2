/* From a POSIX extended pattern, with the GNU escapes, to PCRE2's syntax. */
#ifndef QUERY_PATTERN_SYNTAX_H
#define QUERY_PATTERN_SYNTAX_H

#include "base/buffer.h"

#define PATTERN_NESTING_LIMIT 50 /* groups in groups, and repetitions of repetitions */

enum syntax_verdict {
    SYNTAX_SOUND,
    SYNTAX_MALFORMED,
    SYNTAX_TOO_COSTLY,
};

/* Appends a pattern that matches the same texts, under PCRE2_DOTALL and PCRE2_DOLLAR_ENDONLY.
 * Unless the pattern is sound, `*cause` says why not. Some faults are left for PCRE2 to find, such
 * as a range that runs backwards. */
enum syntax_verdict pattern_translate(const char *pattern, struct buffer *out, const char **cause);

#endif
