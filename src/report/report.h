/* Results as JSON documents. `--json` and `GET /api/NAME` both come from here, so they are the
 * same. docs/api.md lists the keys. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <jansson.h>

#include "base/buffer.h"
#include "query/summary.h"
#include "session/session.h"

/* Returns a new reference, or NULL on failure. */
typedef json_t *report_builder(struct session *session, const struct query *query,
                               struct error *err);

report_builder report_info, report_selection, report_timings, report_top, report_series,
    report_flame, report_neighbours, report_source, report_stack, report_leaks, report_compare,
    report_histogram, report_timeline, report_pattern;

/* `check` has no route: its budgets are not part of a query. */
struct verdicts;
json_t *report_check(const struct verdicts *verdicts, struct error *err);

/* The report for /api/NAME, or NULL. */
report_builder *report_find(const char *name);

/* Appends a document's text. */
bool report_dump(const json_t *document, bool pretty, struct buffer *out, struct error *err);

/* ---- For writing reports. A NULL, for want of memory, passes up through json_pack("o"), these
 * functions and report_done(), so nothing needs checking on the way. ---- */

/* A string with invalid UTF-8 replaced; null for NULL. */
json_t *report_text(const char *text);

json_t *report_integers(const int64_t *values, size_t count);

/* An object with the group's key, name, function, file and line, and its columns if it has any. */
json_t *report_group(const struct group *group);

/* An object with metric, unit, total, time, tick, and what else applies of the summary. */
json_t *report_summary(const struct summary *summary);

/* Each takes over both references, and returns the first, or NULL if either was or it fails. */
json_t *report_append(json_t *array, json_t *item);
json_t *report_merge(json_t *object, json_t *more);
json_t *report_set(json_t *object, const char *key, json_t *value);

/* Returns the document; for NULL, it sets the error. */
json_t *report_done(json_t *document, struct error *err);

#endif
