/* The stacks of an export that writes each one whole. */
#ifndef EXPORT_STACKS_H
#define EXPORT_STACKS_H

#include "answer/stacks.h"
#include "export/request.h"

/* As query_stacks(), for export_query_by_function(). If the query folds recursion, each stack has a
 * group only at its first place, in the direction of the request's flame graph: main, parse, term,
 * parse, make becomes main, parse, term, make. */
bool export_stacks(const struct export_request *request, const char *const *metrics,
                   size_t metric_count, stack_visitor *visit, void *context,
                   struct summary *summary, struct error *err);

#endif
