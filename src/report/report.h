/* Results as JSON documents. `--json` and `GET /api/NAME` both come from here, so they are the
 * same. docs/api.md lists the keys. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>

#include "base/buffer.h"
#include "report/values.h"
#include "session/session.h"

/* Returns a new reference, or NULL on failure. */
typedef json_t *report_builder(struct session *session, const struct query *query,
                               struct error *err);

report_builder report_info, report_selection, report_timings, report_top, report_series,
    report_flame, report_neighbours, report_source, report_stack, report_leaks, report_compare,
    report_histogram, report_timeline, report_pattern, report_holders, report_graph, report_search,
    report_why_empty;

/* `check` has no route: its budgets are not part of a query. */
struct verdicts;
json_t *report_check(const struct verdicts *verdicts, struct error *err);

/* The report for /api/NAME, or NULL. */
report_builder *report_find(const char *name);

/* Appends a document's text. */
bool report_dump(const json_t *document, bool pretty, struct buffer *out, struct error *err);

/* A part of other documents. NULL when memory runs out. */
json_t *report_user_code(const struct project *project);

#endif
