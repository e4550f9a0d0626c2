/* Results in words. */
#include "query/describe.h"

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

PRINTF_LIKE(2, 3) static void append(struct sentence *sentence, const char *format, ...)
{
    size_t used = strlen(sentence->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence->text + used, sizeof sentence->text - used, format, arguments);
    va_end(arguments);
}

static void append_moment(struct sentence *sentence, const struct profile *profile,
                          const struct summary *summary)
{
    if (summary->is_range)
        append(sentence, " from %s to", units_time(summary->from_time, profile->time_unit).text);
    else
        append(sentence, summary->metric->kind == METRIC_LEVEL ? " at" : " up to");
    append(sentence, " %s", describe_time(profile, summary->time).text);
    if (!summary->is_range && summary->metric == profile->metrics &&
        summary->tick == profile->peak_tick)
        append(sentence, " (the peak)");
}

struct sentence describe_summary(const struct profile *profile, const struct summary *summary)
{
    const char *unit = summary->metric->unit;
    struct sentence sentence = {""};
    append(&sentence, "%s", summary->metric->name);
    bool is_whole = !summary->is_range && summary->tick + 1 == (int64_t)profile->ticks.count;
    if (summary->metric->kind == METRIC_RUNNING_TOTAL && is_whole)
        append(&sentence, " in all");
    else if (summary->metric->kind != METRIC_WHOLE_RUN)
        append_moment(&sentence, profile, summary);
    if (summary->is_difference)
        append(&sentence, ": %s, from %s to %s", units_change(summary->total, unit).text,
               units_amount(summary->old_total, unit).text,
               units_amount(summary->old_total + summary->total, unit).text);
    else
        append(&sentence, ": %s", units_amount(summary->total, unit).text);
    if (profile->sample_rate)
        append(&sentence, " (estimated, at a sample rate of %g)", profile->sample_rate);
    return sentence;
}
