#include "lang/domains.h"

#include <string.h>

#include "base/text.h"
#include "model/log/scan.h"

#define FIRST_VERSION_WITH_DOMAINS 3 /* of memtrace's format */

bool domains_were_started(const struct profile *profile)
{
    static const char *const prefixes[] = {
        "Stdlib.Domain.spawn",    "Stdlib.Domain.join", "Domainslib.Task.",
        "Eio.Domain_manager.run", "Eio.Executor_pool.",
    };
    for (size_t i = 0; i < profile->positions.count; i++) {
        const char *function = profile_name(profile, profile->positions.items[i].function);
        for (size_t j = 0; function && j < COUNT_OF(prefixes); j++)
            if (text_starts_with(function, prefixes[j]))
                return true;
    }
    return false;
}

/* A trace does not name its compiler. But OCaml 4 lists the allocation policy "a" first among its
 * runtime's parameters, and OCaml 5, which has none, starts with "b". */
static bool may_have_domains(const struct profile *profile)
{
    const char *parameters = profile_property(profile, "gc_parameters");
    return (parameters && text_starts_with(parameters, "b=")) || domains_were_started(profile);
}

enum domain_coverage domains_coverage(const struct profile *profile)
{
    const char *domains = profile_property(profile, PROPERTY_DOMAINS);
    const char *version = profile_property(profile, "version");
    if (profile->traits.watches_process || !domains || !version)
        return DOMAINS_WHOLE;
    /* Another tracer can use memtrace's writer for several. */
    if (strcmp(domains, "[0]") != 0 || !may_have_domains(profile))
        return DOMAINS_WHOLE;
    bool has_field = strtol(version, NULL, 10) >= FIRST_VERSION_WITH_DOMAINS;
    return has_field ? DOMAINS_ONLY_MAIN : DOMAINS_MERGED;
}

struct search {
    unsigned domain;
    bool is_found;
};

static bool look_at_block(void *context, const struct block *block)
{
    struct search *search = context;
    search->is_found = block->domain == search->domain;
    return !search->is_found;
}

bool domains_find(struct profile *profile, unsigned domain, bool *is_found, struct error *err)
{
    struct search search = {domain, false};
    bool ok = scan_blocks(profile, EVERY_BLOCK, look_at_block, &search, err);
    *is_found = search.is_found;
    return ok;
}
