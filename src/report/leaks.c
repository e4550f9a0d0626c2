/* The `leaks` document. */
#include "analysis/leaks.h"
#include "answer/stacks.h"
#include "present/describe.h"
#include "report/report.h"

#define STACK_SHOWN 100 /* frames, so that deep recursion cannot swell the answer */

static json_t *stack_json(const struct profile *profile, const struct suspect *suspect)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < suspect->depth && i < STACK_SHOWN; i++) {
        const struct stack_entry *entry = &suspect->stack[i];
        const struct position *position = entry->position;
        frames = report_append(
            frames,
            json_pack("{s:o, s:o, s:o, s:o}", "name", report_text(entry->group->name), "function",
                      report_text(entry->function), "file",
                      report_text(position ? profile_name(profile, position->file) : NULL), "line",
                      position && position->line ? json_integer(position->line) : json_null()));
    }
    return frames;
}

static json_t *suspect_json(const struct profile *profile, const struct suspect *suspect)
{
    double rate = suspect->bytes_per_second;
    return report_merge(
        report_group(suspect->group),
        json_pack("{s:I, s:o, s:f, s:f, s:o, s:o, s:I}", "growth_bytes",
                  (json_int_t)suspect->growth_bytes, "bytes_per_second",
                  rate > 0 ? json_real(rate) : json_null(), "from", suspect->from_time, "to",
                  suspect->to_time, "spark", report_integers(suspect->spark, suspect->spark_count),
                  "stack", stack_json(profile, suspect), "depth", (json_int_t)suspect->depth));
}

json_t *report_leaks(struct session *session, const struct query *query, struct error *err)
{
    struct leaks leaks;
    if (!query_leaks(session->engine, query, &leaks, err))
        return NULL;
    json_t *suspects = json_array();
    for (size_t i = 0; i < leaks.count; i++)
        suspects = report_append(suspects, suspect_json(session->profile, &leaks.suspects[i]));
    json_t *document =
        json_pack("{s:o, s:I, s:o}", "suspects", suspects, "available", (json_int_t)leaks.available,
                  "undecided", report_text(describe_undecided(leaks.undecided)));
    leaks_free(&leaks);
    return report_done(document, err);
}
