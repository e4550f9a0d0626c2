/* The answers that an exported page carries in place of a server. web/core/baked.js reads them. */
#ifndef EXPORT_BAKED_H
#define EXPORT_BAKED_H

#include <jansson.h>

#include "export/request.h"

/* An object with `answers`, and the `groups` that its tables refer to. `chosen` is the request's
 * metric. NULL on failure. */
json_t *baked_answers(const struct export_request *request, const struct metric *chosen,
                      struct error *err);

/* "chosen", "peak" or "end": the moment at which the page opens. */
const char *baked_opening_moment(const struct export_request *request, const struct metric *chosen);

/* The most boxes in its call graphs. */
size_t baked_graph_limit(const struct export_request *request);

#endif
