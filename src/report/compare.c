/* The `compare` document. */
#include "analysis/compare.h"
#include "answer/top.h"
#include "report/report.h"

static json_t *change_json(int64_t old, int64_t change)
{
    return json_pack("{s:I, s:I, s:I}", "old", (json_int_t)old, "new", (json_int_t)old + change,
                     "change", (json_int_t)change);
}

json_t *report_compare(struct session *session, const struct query *query, struct error *err)
{
    struct top top;
    if (!query_compare(session->engine, query, &top, err))
        return NULL;
    json_t *rows = json_array();
    for (size_t i = 0; i < top.count; i++) {
        const struct row *row = &top.rows[i];
        rows = report_append(
            rows, report_merge(report_group(row->group), change_json(row->old, row->value)));
    }
    json_t *document = report_merge(report_summary(&top.summary),
                                    change_json(top.summary.old_total, top.summary.total));
    document = report_merge(
        document, json_pack("{s:I, s:o}", "available", (json_int_t)top.available, "rows", rows));
    document = report_set(document, "rest", change_json(top.rest.old, top.rest.value));
    top_free(&top);
    return report_done(document, err);
}
