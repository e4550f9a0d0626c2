/* The large parts of a profile, described as tables for sql_virtual.c. */
#ifndef CACHE_SQL_TABLES_H
#define CACHE_SQL_TABLES_H

#include <sqlite3.h>

#include "model/profile.h"

/* Column 0 is the row's number, or in a table that has rows for each metric, the metric's name.
 * Column 1 is a stack, by which rows can be looked up. */
struct sql_table {
    const char *name;
    const char *columns;
    enum profile_part part;
    size_t index; /* for profile_need(); in PART_SERIES the metric's index is used instead */
    size_t (*count)(const struct profile *profile, size_t index);
    /* NO_NODE for NULL. */
    uint32_t (*stack)(const struct profile *profile, size_t index, size_t row);
    /* Gives the value of a column from 2 on. */
    void (*cell)(sqlite3_context *result, const struct profile *profile, size_t index, size_t row,
                 int column);
};

extern const struct sql_table sql_tables[];
extern const size_t sql_table_count;

#endif
