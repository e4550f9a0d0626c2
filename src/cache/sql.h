/* Read-only SQL over a profile: the cache's ordinary tables, and its packed columns as virtual
 * tables. docs/sql.md has the schema. */
#ifndef CACHE_SQL_H
#define CACHE_SQL_H

#include "model/profile.h"

struct sql_value {
    enum {
        SQL_NULL,
        SQL_INTEGER,
        SQL_REAL,
        SQL_TEXT
    } type;
    int64_t integer;
    double real;      /* may be infinite */
    const char *text; /* any value but NULL, as text; a blob in hexadecimal */
};

struct sql_row {
    const char *const *names;
    const struct sql_value *values; /* NULL in the first call, which gives only the names */
    size_t count;
};

/* The names last until the run ends, and the values until the call returns. */
typedef bool sql_visitor(void *context, const struct sql_row *row, struct error *err);

/* Runs one statement. One that would change anything or touch a file is refused. */
bool sql_run(struct profile *profile, const char *statement, sql_visitor *visit, void *context,
             struct error *err);

#endif
