/* The values on the lines of the query's `file`. */
#ifndef ANSWER_LINES_H
#define ANSWER_LINES_H

#include "query/engine.h"
#include "query/summary.h"

struct line_value {
    int32_t line;
    int32_t first_column, end_column; /* of an expression; NO_COLUMN for a whole line */
    int64_t self, total;
};

struct line_values {
    struct summary summary;
    struct line_value *lines, *expressions; /* each in order of position; inlined code included */
    size_t line_count, expression_count;
};

/* The path, the direction and the grouping play no part, except in the moment `largest`. */
bool query_lines(struct engine *engine, const struct query *query, struct line_values *values,
                 struct error *err);
void line_values_free(struct line_values *values);

#endif
