/* A query's filters in words, so that an export says what it is of. */
#ifndef EXPORT_FILTERS_H
#define EXPORT_FILTERS_H

#include "base/buffer.h"
#include "export/request.h"

/* Appends each filter as an option with its value, such as "size 64B..4kB", with `before` in front
 * of it and `after` behind. The values are printable, and are those that the options take. */
void filters_describe(const struct query *query, const char *before, const char *after,
                      struct buffer *out);

/* "app.ctf", or "new.ctf less old.ctf". */
void filters_describe_source(const struct session *session, struct buffer *out);

#endif
