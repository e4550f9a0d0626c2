/* The pieces that documents are built from. A NULL, for want of memory, passes up through
 * json_pack("o"), these functions and report_done(), so nothing needs checking on the way. */
#ifndef REPORT_VALUES_H
#define REPORT_VALUES_H

#include <jansson.h>

#include "query/group.h"
#include "query/summary.h"

/* A string with invalid UTF-8 replaced; null for NULL. */
json_t *report_text(const char *text);

json_t *report_integers(const int64_t *values, size_t count);

/* An object with the group's key, name, function, file and line, and its columns if it has any. */
json_t *report_group(const struct group *group);

/* An object with file and line; null if they are not known. */
json_t *report_call(struct call_site call);

/* An object with metric, unit, total, time, tick, and what else applies of the summary. */
json_t *report_summary(const struct summary *summary);

/* Each takes over both references, and returns the first, or NULL if either was or it fails. */
json_t *report_append(json_t *array, json_t *item);
json_t *report_merge(json_t *object, json_t *more);
json_t *report_set(json_t *object, const char *key, json_t *value);
json_t *report_set_integer(json_t *object, const char *key, int64_t value);

/* Returns the document; for NULL, it sets the error. */
json_t *report_done(json_t *document, struct error *err);

#endif
