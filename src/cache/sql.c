/* Runs a user's statement on a database in memory, so no file is ever at stake. */
#include "cache/sql.h"

#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "cache/sql_virtual.h"
#include "cache/write_tables.h"

#define READ_ONLY "only reading is allowed: use SELECT"

static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)context, (void)second, (void)database, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
    case SQLITE_FUNCTION:
        return SQLITE_OK;
    case SQLITE_PRAGMA:
        return strcasecmp(first, "table_info") == 0 ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE:
        /* SQLite asks this when it sets up a function such as json_each(). */
        return strcmp(first, "sqlite_master") == 0 ? SQLITE_IGNORE : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

static bool fail(sqlite3 *db, struct error *err)
{
    return error_set(err, "SQL: %s",
                     sqlite3_errcode(db) == SQLITE_AUTH ? READ_ONLY : sqlite3_errmsg(db));
}

static bool is_blank(sqlite3 *db, const char *text)
{
    sqlite3_stmt *statement;
    bool blank = sqlite3_prepare_v2(db, text, -1, &statement, NULL) == SQLITE_OK && !statement;
    sqlite3_finalize(statement);
    return blank;
}

/* The caller finalises the statement, even on failure. */
static bool prepare(sqlite3 *db, const char *text, sqlite3_stmt **statement, struct error *err)
{
    const char *rest;
    if (sqlite3_prepare_v2(db, text, -1, statement, &rest) != SQLITE_OK)
        return fail(db, err);
    if (!*statement)
        return error_usage(err, "the query is empty");
    if (!sqlite3_stmt_readonly(*statement) || !sqlite3_column_count(*statement))
        return error_set(err, "SQL: " READ_ONLY);
    if (!is_blank(db, rest))
        return error_set(err, "SQL: give one statement at a time");
    return true;
}

static bool read_value(sqlite3_stmt *statement, int index, struct buffer *hexadecimal,
                       struct sql_value *value)
{
    int type = sqlite3_column_type(statement, index);
    *value = (struct sql_value){.type = type == SQLITE_NULL ? SQL_NULL : SQL_TEXT};
    if (type == SQLITE_INTEGER) {
        value->type = SQL_INTEGER;
        value->integer = sqlite3_column_int64(statement, index);
    } else if (type == SQLITE_FLOAT) {
        value->type = SQL_REAL;
        value->real = sqlite3_column_double(statement, index);
    } else if (type == SQLITE_BLOB) {
        const uint8_t *bytes = sqlite3_column_blob(statement, index);
        buffer_clear(hexadecimal);
        for (int i = 0; bytes && i < sqlite3_column_bytes(statement, index); i++)
            buffer_printf(hexadecimal, "%02x", bytes[i]);
        value->text = buffer_text(hexadecimal);
        return !hexadecimal->failed;
    }
    value->text = (const char *)sqlite3_column_text(statement, index);
    return value->text || type == SQLITE_NULL;
}

struct result {
    sqlite3_stmt *statement;
    size_t count;
    const char **names;
    struct sql_value *values;
    struct buffer *blobs; /* behind the text of each value that is one */
};

static bool visit_rows(struct result *result, sql_visitor *visit, void *context, struct error *err)
{
    /* The first step comes before the names, so that most failures print nothing. */
    int status = sqlite3_step(result->statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return fail(sqlite3_db_handle(result->statement), err);
    for (size_t i = 0; i < result->count; i++) {
        result->names[i] = sqlite3_column_name(result->statement, (int)i);
        if (!result->names[i])
            return error_memory(err);
    }
    if (!visit(context, &(struct sql_row){result->names, NULL, result->count}, err))
        return false;

    for (; status == SQLITE_ROW; status = sqlite3_step(result->statement)) {
        for (size_t i = 0; i < result->count; i++)
            if (!read_value(result->statement, (int)i, &result->blobs[i], &result->values[i]))
                return error_memory(err);
        if (!visit(context, &(struct sql_row){result->names, result->values, result->count}, err))
            return false;
    }
    return status == SQLITE_DONE || fail(sqlite3_db_handle(result->statement), err);
}

static bool run_statement(sqlite3_stmt *statement, sql_visitor *visit, void *context,
                          struct error *err)
{
    size_t count = (size_t)sqlite3_column_count(statement);
    struct result result = {statement, count, array_new(count, sizeof *result.names),
                            array_new(count, sizeof *result.values),
                            array_new(count, sizeof *result.blobs)};
    bool ok = result.names && result.values && result.blobs
                  ? visit_rows(&result, visit, context, err)
                  : error_memory(err);
    for (size_t i = 0; result.blobs && i < count; i++)
        buffer_free(&result.blobs[i]);
    free(result.names);
    free(result.values);
    free(result.blobs);
    return ok;
}

static const char additions[] =
    "DROP TABLE columns;"
    "DROP TABLE blobs;"
    "COMMIT;"
    "CREATE INDEX positions_by_frame ON positions (frame, depth);"
    "CREATE VIEW sites AS"
    "  SELECT frames.id AS frame, coalesce(function, name) AS function, file, line"
    "  FROM frames LEFT JOIN positions ON positions.frame = frames.id AND depth = 0";

static bool set_up(sqlite3 *db, struct profile *profile, struct error *err)
{
    if (!schema_create(db, err) || !cache_write_tables(db, profile, err))
        return false;
    if (sqlite3_exec(db, additions, NULL, NULL, NULL) != SQLITE_OK ||
        sql_virtual_create(db, profile) != SQLITE_OK)
        return fail(db, err);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_set_authorizer(db, authorise, NULL);
    return true;
}

bool sql_run(struct profile *profile, const char *statement, sql_visitor *visit, void *context,
             struct error *err)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *prepared = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    bool ok = schema_succeeded(sqlite3_open_v2(":memory:", &db, flags, NULL), err);
    ok = ok && set_up(db, profile, err) && prepare(db, statement, &prepared, err) &&
         run_statement(prepared, visit, context, err);
    sqlite3_finalize(prepared);
    sqlite3_close(db);
    return ok;
}
