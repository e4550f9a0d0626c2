/* Aligned columns on standard output. Cells are made printable, so they may hold a profile's text.
 * Running out of memory is reported by table_print(). */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/array.h"
#include "base/buffer.h"

struct table_column {
    const char *title; /* if all are NULL, there is no heading */
    bool right;        /* aligned to the right */
};

struct table {
    ARRAY(struct table_column) columns;
    struct buffer cells; /* row by row, each ending in a NUL */
};

/* Start from a zeroed table, add the columns, then the cells row by row. */
void table_column(struct table *table, const char *title, bool right);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints the table and frees it. */
bool table_print(struct table *table, struct error *err);

#endif
