/* The `check` document. */
#include <math.h>

#include "analysis/budget.h"
#include "present/describe.h"
#include "report/report.h"

static json_t *list_blame(const struct verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->blame_count; i++) {
        const struct blame *blame = &verdict->blamed[i];
        json_t *object =
            report_set(report_group(blame->group), "value", json_integer(blame->value));
        list = report_append(list, object);
    }
    return list;
}

static json_t *verdict_json(const struct verdict *verdict)
{
    bool has_old = verdict->kind == BUDGET_INCREASE;
    json_t *object = json_object();
    object = report_set(object, "budget", json_string(budget_names[verdict->kind]));
    object = report_set(object, "exceeded", json_boolean(verdict->is_exceeded));
    object = report_set(object, "metric", report_text(verdict->name));
    object = report_set(object, "unit", report_text(verdict->unit));
    object = report_set(object, "at", report_text(describe_moment_kind(verdict->moment)));
    object = report_set(object, "value", json_integer(verdict->value));
    object = report_set(object, "error",
                        verdict->is_estimate ? json_integer(llround(fmin(verdict->error, 0x1p62)))
                                             : json_null());
    object = report_set(object, "noise", json_integer(verdict->noise));
    object = report_set(object, "within_noise", json_boolean(verdict_is_within_noise(verdict)));
    object = report_set(object, "limit", json_integer(verdict->limit));
    object = report_set(object, "old", has_old ? json_integer(verdict->old) : json_null());
    object = report_set(object, "undecided", report_text(describe_undecided(verdict->undecided)));
    object = report_set(object, "more",
                        json_pack("{s:I, s:I}", "count", (json_int_t)verdict->more_count, "value",
                                  (json_int_t)verdict->more_value));
    return report_set(object, "blame", list_blame(verdict));
}

json_t *report_check(const struct verdicts *verdicts, struct error *err)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < verdicts->count; i++)
        checks = report_append(checks, verdict_json(&verdicts->items[i]));
    json_t *document = json_pack("{s:b, s:o}", "passed", verdicts_pass(verdicts), "checks", checks);
    return report_done(document, err);
}
