#include "present/describe.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct label describe_time(const struct profile *profile, double time)
{
    struct label label = units_time(time, profile->time_unit);
    size_t used = strlen(label.text);
    if (!units_are_seconds(profile->time_unit))
        snprintf(label.text + used, sizeof label.text - used, " %s", profile->time_unit);
    return label;
}

void sentence_append(struct sentence *sentence, const char *format, ...)
{
    size_t used = strlen(sentence->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence->text + used, sizeof sentence->text - used, format, arguments);
    va_end(arguments);
}

static void append_times(struct sentence *sentence, const struct profile *profile,
                         const struct summary *summary, double from_time, double time)
{
    if (summary->is_range)
        sentence_append(sentence, " from %s to", units_time(from_time, profile->time_unit).text);
    else
        sentence_append(sentence, summary->metric->kind == METRIC_LEVEL ? " at" : " up to");
    sentence_append(sentence, " %s", describe_time(profile, time).text);
}

bool base_has_other_times(const struct profile *profile, const struct summary *summary)
{
    if (!summary->has_base)
        return false;
    struct sentence own = {""};
    struct sentence old = {""};
    append_times(&own, profile, summary, summary->from_time, summary->time);
    append_times(&old, profile, summary, summary->old_from_time, summary->old_time);
    return strcmp(own.text, old.text) != 0;
}

static void append_moment(struct sentence *sentence, const struct profile *profile,
                          const struct summary *summary)
{
    append_times(sentence, profile, summary, summary->from_time, summary->time);
    bool is_peak = summary->metric == profile->metrics && summary->tick == profile->peak_tick;
    /* A part of the profile may be largest at another time. */
    if (!summary->is_range && is_peak)
        sentence_append(sentence, summary->is_part ? " (the whole profile's peak)" : " (the peak)");
    if (base_has_other_times(profile, summary)) {
        sentence_append(sentence, ", against the base");
        append_times(sentence, profile, summary, summary->old_from_time, summary->old_time);
    }
}

bool compares_changes(const struct summary *summary)
{
    return summary->has_base && summary->is_range && summary->metric->kind == METRIC_LEVEL;
}

struct label describe_side(const struct summary *summary, int64_t value)
{
    return (compares_changes(summary) ? units_change : units_amount)(value, summary->metric->unit);
}

struct sentence describe_summary(const struct profile *profile, const struct summary *summary)
{
    const char *unit = summary->metric->unit;
    struct sentence sentence = {""};
    sentence_append(&sentence, "%s", summary->metric->name);
    if (summary->is_early) {
        append_moment(&sentence, profile, summary);
        sentence_append(&sentence, ": unknown");
        return sentence;
    }
    if (summary->is_unknown) {
        sentence_append(&sentence, ": unknown, since the %s has no snapshots",
                        profile_knows(profile, summary->metric) ? "base" : "profile");
        return sentence;
    }
    bool is_whole = !summary->is_range && summary->tick + 1 == (int64_t)profile_tick_count(profile);
    if (summary->metric->kind == METRIC_RUNNING_TOTAL && is_whole)
        sentence_append(&sentence, " in all");
    else if (summary->metric->kind != METRIC_WHOLE_RUN || summary->has_window)
        append_moment(&sentence, profile, summary);
    if (compares_changes(summary))
        sentence_append(&sentence, ": %s: a change of %s, against %s in the base",
                        units_change(summary->total, unit).text,
                        units_change(summary->old_total + summary->total, unit).text,
                        units_change(summary->old_total, unit).text);
    else if (summary->is_difference)
        sentence_append(&sentence, ": %s, from %s to %s", units_change(summary->total, unit).text,
                        units_amount(summary->old_total, unit).text,
                        units_amount(summary->old_total + summary->total, unit).text);
    else
        sentence_append(&sentence, ": %s", units_amount(summary->total, unit).text);
    if (profile_estimates(profile, summary->metric))
        sentence_append(&sentence, " (estimated, at a sample rate of %g)", profile->sample_rate);
    return sentence;
}

/* Where a bin starts or ends, which is a whole number of some unit. */
static struct label describe_bin_edge(enum histogram_kind kind, uint64_t edge)
{
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
    static const char *const times[] = {"us", "ms", "s", NULL};
    const char *const *unit = kind == HISTOGRAM_SIZE ? sizes : times;
    uint64_t factor = kind == HISTOGRAM_SIZE ? 1024 : 1000;
    while (edge >= factor && unit[1]) {
        edge /= factor;
        unit++;
    }
    struct label label;
    snprintf(label.text, sizeof label.text, "%" PRIu64 " %s", edge, *unit);
    return label;
}

struct label describe_bin(enum histogram_kind kind, const struct bin *bin)
{
    struct label start = describe_bin_edge(kind, bin->start);
    struct label end = describe_bin_edge(kind, bin->end);
    struct label label;
    if (bin->start == 0)
        snprintf(label.text, sizeof label.text, "under %.20s", end.text);
    else
        snprintf(label.text, sizeof label.text, "%.21s to %.20s", start.text, end.text);
    return label;
}

const char *describe_moment_kind(enum moment_kind kind)
{
    if (kind == MOMENT_PEAK)
        return "peak";
    if (kind == MOMENT_END)
        return "end";
    return NULL;
}

const char *describe_rate_option(const struct profile *profile)
{
    return profile->traits.watches_process ? "--sample-rate" : "MEMTRACE_RATE";
}

const char *describe_undecided(enum undecided undecided)
{
    switch (undecided) {
    case UNDECIDED_NO_SNAPSHOTS:
        return "the profile has no snapshots";
    case UNDECIDED_FEW_SNAPSHOTS:
        return "too few snapshots to tell a leak from a step: it takes at least 6";
    case UNDECIDED_NEARLY_EMPTY:
        return "the trace is empty or very short, with too few samples to tell";
    case UNDECIDED_CUT_SHORT:
        return "the profile is cut short, so the rest of the run is unknown";
    case UNDECIDED_NO_STACKS:
        return "the profile has no stacks for a filter to match";
    case UNDECIDED_NOTHING_SELECTED:
        return "the filters match nothing";
    case UNDECIDED_FEW_SAMPLES:
        return "too few samples to tell: trace for longer, or at a higher rate";
    case UNDECIDED_FEW_COLLECTIONS:
        return "there were too few collections to tell growth from garbage";
    case UNDECIDED_MAY_BE_FULL:
        return "the growth may be a cache that has only just filled";
    case UNDECIDED_JUST_BEGUN:
        return "the growth began too near the end to tell whether it lasts";
    case UNDECIDED_LAST_PHASE:
        return "the growth may be the result that the program's last phase builds";
    case UNDECIDED_REPLACEMENT:
        return "the growth may only take the place of data that was freed meanwhile";
    case UNDECIDED_LOOSE_ENDS:
        return "that is allocated deep in libraries, and may belong to a suspect";
    case UNDECIDED_UNEXPLAINED:
        return "the heap keeps growing, but no line explains it";
    case UNDECIDED_ONLY_SIZE:
        return "only the size of the process was recorded";
    case UNDECIDED_HEAP_NOT_SAMPLED:
        return "no native memory was seen to leak, but OCaml's heap was not sampled";
    case UNDECIDED_OUTSIDE:
        return "the process keeps growing in memory that was not sampled";
    case UNDECIDED_FEW_HEAP_SNAPSHOTS:
        return "there are too few heap snapshots to tell a leak from a step";
    case UNDECIDED_IDLE:
        return "the process did next to no work while it was watched";
    case UNDECIDED_OTHER_DOMAINS:
        return "the program ran several domains, and the trace may lack some of their blocks";
    case DECIDED:
        break;
    }
    return NULL;
}
