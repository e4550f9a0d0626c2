/* What a recording says about itself in words: its facts, and what it lacks. */
#ifndef RECORD_STATEMENTS_H
#define RECORD_STATEMENTS_H

#include "record/encoder.h"
#include "record/letter.h"

/* `version` is that of OCaml, or "". */
void statements_write_facts(struct encoder *encoder, const struct opening *opening,
                            uint64_t start_time, unsigned abilities, const char *version);

/* Why the recording lacks a part that it would usually have; or NULL. */
const char *statements_find_lack(const struct opening *opening, unsigned abilities);

/* For the fact "ended", such as "exited with status 0". */
void statements_describe_ending(struct buffer *out, const struct closing *closing);

/* Why the recording does not show all that the process did; or NULL. */
const char *statements_warn_of_ending(enum ending ending);

#endif
