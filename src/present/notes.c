#include "present/notes.h"

#include <string.h>

const char *note_on_callers(const struct profile *profile)
{
    if (!profile_metric_in_role(profile, ROLE_CPU_SAMPLES))
        return NULL;
    return "A real probe's callers are unreliable: most are missing or wrong. Trust self values, "
           "but not totals, callers or flame graphs.";
}

const char *note_on_positions(const struct profile *profile)
{
    for (size_t i = 0; i < profile->positions.count; i++)
        if (profile->positions.items[i].file && profile->positions.items[i].line > 0)
            return NULL;

    bool has_code = false;
    bool has_addresses = false;
    bool has_names = false;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        has_code |= !(frame->flags & FRAME_HOLDER);
        has_addresses |= (frame->flags & FRAME_ADDRESS) != 0;
        has_names |= (frame->flags & FRAME_ADDRESS) && frame->symbol;
    }

    const struct traits *traits = &profile->traits;
    if (profile->frames.count == 0 && traits->runs_ocaml && traits->has_blocks)
        return "The profile has no stacks, and so no source lines. A program has them only if it "
               "was built with -g.";
    if (profile->frames.count == 0)
        return "The profile has no stacks, and so no source lines.";
    if (traits->logs_calls)
        return "A function log has only the names of functions, and no source lines.";
    if (!has_code || traits->watches_process || traits->runs_ocaml)
        return "The program was built without source lines. Build it with -g, and profile it "
               "again.";
    if (!has_addresses)
        return "The profile has neither source lines nor addresses to look them up by.";
    if (has_names)
        return "The symbols have names but no source lines. Give -e an executable that was built "
               "with -g.";
    return "The profile has only addresses. Give the executable with -e, built with -g.";
}

const char *note_on_domains(const struct profile *profile)
{
    switch (domains_coverage(profile)) {
    case DOMAINS_MERGED:
        return "memtrace up to 0.2.3 records every domain as 0, and misses one that was started "
               "before tracing began. `profview record` samples each domain.";
    case DOMAINS_ONLY_MAIN:
        return "This memtrace samples only the main domain, so the blocks of any other domain are "
               "missing. `profview record` samples each domain.";
    case DOMAINS_WHOLE:
        break;
    }
    return NULL;
}

struct sentence describe_domains(const struct profile *profile)
{
    struct sentence sentence = {""};
    const char *value = profile_property(profile, PROPERTY_DOMAINS);
    if (!value || value[0] != '[')
        return sentence;

    int length = (int)strcspn(value + 1, "]");
    size_t count = length > 0;
    for (const char *comma = strchr(value, ','); comma; comma = strchr(comma + 1, ','))
        count++;
    sentence_append(&sentence, "%zu", count);
    if (count > 0 && length < 200)
        sentence_append(&sentence, " (number%s %.*s)", count == 1 ? "" : "s", length, value + 1);

    enum domain_coverage coverage = domains_coverage(profile);
    if (coverage == DOMAINS_MERGED)
        sentence_append(&sentence, "; this memtrace records every domain as 0");
    if (coverage == DOMAINS_ONLY_MAIN)
        sentence_append(&sentence, "; this memtrace samples no other domain");
    return sentence;
}
