/* What a profile can tell of OCaml 5's domains. No release of memtrace keeps them apart: 0.2.3
 * mixes them all into domain 0, and its newest source samples only the main one. */
#ifndef LANG_DOMAINS_H
#define LANG_DOMAINS_H

#include "model/profile.h"

#define PROPERTY_DOMAINS "domains"

enum domain_coverage {
    DOMAINS_WHOLE,     /* each block has its domain, or the program had no domains */
    DOMAINS_MERGED,    /* every block is said to be of domain 0 */
    DOMAINS_ONLY_MAIN, /* the blocks of any other domain are missing */
};

enum domain_coverage domains_coverage(const struct profile *profile);

/* Whether some stack shows that the program started a domain. False proves nothing: a sample seldom
 * falls in the code that starts one. */
bool domains_were_started(const struct profile *profile);

/* Finds out whether a trace has any block of this domain. */
bool domains_find(struct profile *profile, unsigned domain, bool *is_found, struct error *err);

#endif
