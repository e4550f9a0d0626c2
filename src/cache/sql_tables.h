/* The large parts of a profile, described as tables for sql_virtual.c.
 *
 * A table has one section, or one for each metric. A section is read a page at a time: the rows of
 * a trace have a page for each chunk of its log, and all others are one page. */
#ifndef CACHE_SQL_TABLES_H
#define CACHE_SQL_TABLES_H

#include <sqlite3.h>

#include "model/log/chunk.h"
#include "model/profile.h"

struct sql_section {
    struct profile *profile;
    size_t index; /* of the metric or the tree */
};

/* It starts out zeroed, and reuses its memory for each page that is loaded into it. */
struct sql_page {
    const uint8_t *rows;
    size_t count, row_size;
    byte_list own; /* behind the rows, unless they are the profile's */
    struct chunk chunk;
    struct series series;
};

void sql_page_free(struct sql_page *page);

/* Column 0 is the row's id, or in a table that has a section for each metric, the metric's name.
 * Column 1 is a stack, by which rows can be looked up. */
struct sql_table {
    const char *name;
    const char *columns;
    enum profile_part part; /* that it needs; in PART_SERIES each metric has a section */
    unsigned index;         /* of the one section of another */
    bool reads_log;         /* in a trace */

    bool (*load)(struct sql_section section, size_t number, struct sql_page *page,
                 struct error *err);
    /* Unique in the section. Where a section is one page, that is the row's place in it. */
    uint32_t (*id)(struct sql_section section, const void *row, size_t place);
    /* NO_NODE for NULL. */
    uint32_t (*stack)(struct sql_section section, const void *row);
    /* Gives the value of a column from 2 on. */
    void (*cell)(sqlite3_context *result, struct sql_section section, const void *row, int column);
};

extern const struct sql_table sql_tables[];
extern const size_t sql_table_count;

/* Whether a section has a page for each chunk of the profile's log. */
bool sql_section_is_in_log(const struct sql_table *table, struct sql_section section);

#endif
