#include "cache/versions.h"

#include <assert.h>

#include "cache/format_1.h"

#define VALUE_LIMIT (64 << 20) /* bytes; more than any blob of packed columns */

/* Format 1 has the present tables but for the last. To change one of them in a new format, copy
 * them here first. */
const struct cache_format cache_formats[CACHE_VERSION] = {
    {schema_tables, TABLE_BLOBS, format_1_upgrade},
    {schema_tables, TABLE_COUNT, NULL},
};

static bool defend(sqlite3 *db, struct error *err)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
    /* Each page is read once, so keeping many would only cost memory. */
    return schema_execute(db, "PRAGMA cell_size_check = ON; PRAGMA cache_size = 32", err);
}

static bool read_version(sqlite3 *db, int newest, int *version, struct error *err)
{
    int application;
    if (!schema_ask(db, "PRAGMA application_id", NULL, &application, err))
        return false;
    if (!schema_ask(db, "PRAGMA user_version", NULL, version, err))
        return false;
    if (application != CACHE_APPLICATION_ID)
        return error_set(err, "this is an SQLite database, but not one of profview's");
    if (*version > newest)
        return error_set(err,
                         "a newer profview wrote this .p file (format %d; this one reads up to "
                         "%d): upgrade, or process the profile again",
                         *version, newest);
    if (*version < 1)
        return error_damaged(err, "there is no format %d", *version);
    return true;
}

/* A view or a generated column in a table's place could compute for ever. */
static bool check_tables(sqlite3 *db, const struct cache_format *format, struct error *err)
{
    for (size_t i = 0; i < format->table_count; i++) {
        const struct table_definition *table = &format->tables[i];
        struct sql definition = schema_create_table(table);
        int found;
        if (!schema_ask(db, "SELECT 1 FROM sqlite_schema WHERE sql = ?", definition.text, &found,
                        err))
            return false;
        if (!found)
            return error_damaged(err, "the table %s is missing or changed", table->name);
    }
    return true;
}

static int copy_database(sqlite3 *from, sqlite3 *to)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return sqlite3_errcode(to);
    int status = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

static bool replace_with_copy(sqlite3 **db, struct error *err)
{
    sqlite3 *copy = NULL;
    int status = schema_open_temporary(&copy);
    if (status == SQLITE_OK)
        status = copy_database(*db, copy);
    sqlite3_close(*db);
    *db = copy;
    if (!schema_succeeded(status, err))
        return false;
    if (!defend(copy, err))
        return false;
    return schema_execute(copy, "PRAGMA cache_size = -8000; PRAGMA journal_mode = OFF; BEGIN", err);
}

bool versions_admit(sqlite3 **db, const struct cache_format *formats, int format_count,
                    bool *is_copy, struct error *err)
{
    int version;
    if (!defend(*db, err) || !read_version(*db, format_count, &version, err))
        return false;
    if (!check_tables(*db, &formats[version - 1], err))
        return false;

    *is_copy = version < format_count;
    if (*is_copy && !replace_with_copy(db, err))
        return false;
    for (; version < format_count; version++) {
        const struct cache_format *older = &formats[version - 1];
        const struct cache_format *newer = &formats[version];
        assert(older->upgrade);
        if (!older->upgrade(*db, err) || !check_tables(*db, newer, err))
            return error_prefix(err, "upgrading from format %d", version);
    }
    return schema_execute(*db, "PRAGMA query_only = ON", err);
}
