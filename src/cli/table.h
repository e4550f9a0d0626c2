/* Aligned columns on standard output. Cells are made printable, so they may hold a profile's text.
 * Running out of memory is reported when the table is printed. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "base/array.h"
#include "base/buffer.h"

struct table_column {
    const char *title; /* if all are NULL, there is no heading */
    bool right;        /* aligned to the right */
    size_t width;      /* of its widest cell among those printed */
};

struct table {
    ARRAY(struct table_column) columns;
    struct buffer cells; /* row by row, each ending in a NUL */
    bool started;        /* table_flush() has printed the heading */
};

/* Start from a zeroed table, add the columns, then the cells row by row. */
void table_column(struct table *table, const char *title, bool right);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints the rows so far, and forgets them. Later rows get the same widths, or wider ones. */
bool table_flush(struct table *table, struct error *err);
void table_free(struct table *table);

/* Prints the table, or the rest of it, and frees it. */
bool table_print(struct table *table, struct error *err);

#endif
