/* The user's project: where its sources are, and which of a profile's code is theirs.
 * docs/your-code.md has the rules. */
#ifndef SESSION_PROJECT_H
#define SESSION_PROJECT_H

#include "base/buffer.h"
#include "lang/origins.h"
#include "session/settings.h"

/* It is empty when zeroed. */
struct project {
    bool is_native;        /* the profile is a recording of a program that is not OCaml */
    bool has_only_holders; /* it has heap snapshots, and no stacks that allocate */
    struct settings settings;
    text_list source_dirs; /* from the options, then from the settings */
    text_list roots;       /* of the dune projects that built the user's code; absolute */
    struct origins origins;
    struct user_code user_code;
    struct names texts;
};

struct session_options;

/* Finds the project, and renames the files that share a name in the profiles. `base` may be NULL.
 * Free the project even if this fails. */
bool project_find(struct project *project, const struct session_options *options,
                  struct profile *profile, struct profile *base, struct error *err);
void project_free(struct project *project);

/* Appends a sentence that says how the user's code is told from libraries in this query. */
void project_describe(const struct project *project, const struct query *query, struct buffer *out);

#endif
