#include "cache/versions.h"

#include <assert.h>

#define VALUE_LIMIT (64 << 20) /* bytes; more than any blob of a chunk */

/* For a new format, copy the present tables here, and give them their upgrade. */
const struct cache_format cache_formats[CACHE_VERSION] = {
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
        return schema_damaged(err, "there is no format %d", *version);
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
            return schema_damaged(err, "the table %s is missing or changed", table->name);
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

/* A database with an empty name is a temporary file, which SQLite removes. */
static bool replace_with_copy(sqlite3 **db, struct error *err)
{
    sqlite3 *copy = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int status = sqlite3_open_v2("", &copy, flags, NULL);
    if (status == SQLITE_OK)
        status = copy_database(*db, copy);
    sqlite3_close(*db);
    *db = copy;
    if (!schema_succeeded(status, err))
        return false;
    return defend(copy, err);
}

bool versions_admit(sqlite3 **db, const struct cache_format *formats, int format_count,
                    struct error *err)
{
    int version;
    if (!defend(*db, err) || !read_version(*db, format_count, &version, err))
        return false;
    if (!check_tables(*db, &formats[version - 1], err))
        return false;

    if (version < format_count && !replace_with_copy(db, err))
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
