/* One virtual-table module for all of sql_tables.h. It narrows a scan to a metric, a range of row
 * numbers or a stack; SQLite tests each row again, so a constraint can always be ignored. */
#include "cache/sql_virtual.h"

#include <stdio.h>
#include <string.h>

#include "cache/sql_tables.h"

/* The constraints that a plan uses. Their values come in this order. */
enum use {
    USE_METRIC,
    USE_ROW,
    USE_LOW,
    USE_HIGH,
    USE_STACK,
    USE_COUNT
};

struct table {
    sqlite3_vtab base;
    const struct sql_table *shape;
    struct profile *profile;
    /* For each metric or tree, made on first use: a key (stack << 32 | row) for each row, in order.
     */
    size_t index_count;
    uint64_t *by_stack[];
};

struct cursor {
    sqlite3_vtab_cursor base;
    size_t index, index_end; /* the metrics left to scan; other tables have just their one index */
    int64_t low, high;       /* the rows wanted, both included */
    uint32_t stack;          /* the stack wanted, or NO_NODE for all */
    size_t at, end;          /* rows; with a stack, places in `by_stack` */
};

static bool has_metrics(const struct table *table)
{
    return table->shape->part == PART_SERIES;
}

static int table_connect(sqlite3 *db, void *profile, int argc, const char *const *argv,
                         sqlite3_vtab **out, char **message)
{
    const struct sql_table *shape = sql_tables;
    (void)argc, (void)message;
    while (strcmp(shape->name, argv[2]) != 0)
        shape++;
    char declaration[512];
    snprintf(declaration, sizeof declaration, "CREATE TABLE x(%s)", shape->columns);
    int status = sqlite3_declare_vtab(db, declaration);
    if (status != SQLITE_OK)
        return status;
    size_t count = shape->index + 1;
    if (shape->part == PART_SERIES)
        count = ((const struct profile *)profile)->metric_count;
    struct table *table = calloc(1, sizeof *table + count * sizeof *table->by_stack);
    if (!table)
        return SQLITE_NOMEM;
    table->shape = shape;
    table->profile = profile;
    table->index_count = count;
    *out = &table->base;
    return SQLITE_OK;
}

/* If this were table_connect itself, SQLite would offer the module as one more table. */
static int table_create(sqlite3 *db, void *profile, int argc, const char *const *argv,
                        sqlite3_vtab **out, char **message)
{
    return table_connect(db, profile, argc, argv, out, message);
}

static int table_disconnect(sqlite3_vtab *base)
{
    struct table *table = (struct table *)base;
    for (size_t i = 0; i < table->index_count; i++)
        free(table->by_stack[i]);
    free(table);
    return SQLITE_OK;
}

/* USE_COUNT for a constraint that is of no use. */
static enum use use_of(const struct table *table, sqlite3_index_info *info, int index)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
    bool equal = constraint->op == SQLITE_INDEX_CONSTRAINT_EQ;
    if (!constraint->usable)
        return USE_COUNT;
    if (constraint->iColumn != 0)
        return constraint->iColumn == 1 && equal ? USE_STACK : USE_COUNT;
    if (has_metrics(table))
        return equal && strcmp(sqlite3_vtab_collation(info, index), "BINARY") == 0 ? USE_METRIC
                                                                                   : USE_COUNT;
    switch (constraint->op) {
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_GT:
        return USE_LOW;
    case SQLITE_INDEX_CONSTRAINT_LE:
    case SQLITE_INDEX_CONSTRAINT_LT:
        return USE_HIGH;
    default:
        return equal ? USE_ROW : USE_COUNT;
    }
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    /* The sizes are unknown until the parts are loaded. These only have to rank the plans. */
    static const double kept[USE_COUNT] = {[USE_METRIC] = 0.3,
                                           [USE_ROW] = 1e-6,
                                           [USE_LOW] = 0.03,
                                           [USE_HIGH] = 0.03,
                                           [USE_STACK] = 1e-4};
    double rows = 1e6;
    int argument = 0;
    for (enum use use = 0; use < USE_COUNT; use++) {
        for (int i = 0; i < info->nConstraint; i++) {
            if (use_of((struct table *)base, info, i) == use) {
                info->aConstraintUsage[i].argvIndex = ++argument;
                info->idxNum |= 1 << use;
                rows *= kept[use];
                break;
            }
        }
    }
    info->estimatedCost = rows + 1;
    info->estimatedRows = (sqlite3_int64)rows + 1;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool index_by_stack(struct table *table, size_t index, size_t count)
{
    if (table->by_stack[index])
        return true;
    uint64_t *keys = array_new(count, sizeof *keys);
    if (!keys)
        return false;
    for (size_t row = 0; row < count; row++)
        keys[row] = (uint64_t)table->shape->stack(table->profile, index, row) << 32 | row;
    qsort(keys, count, sizeof *keys, compare_keys);
    table->by_stack[index] = keys;
    return true;
}

static size_t count_below_stack(const uint64_t *keys, size_t count, uint64_t stack)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (keys[middle] >> 32 < stack)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Sets `at` and `end` for the cursor's index. */
static int find_rows(struct cursor *cursor)
{
    struct table *table = (struct table *)cursor->base.pVtab;
    struct error err;
    if (!profile_need(table->profile, table->shape->part, cursor->index, &err)) {
        sqlite3_free(table->base.zErrMsg);
        table->base.zErrMsg = sqlite3_mprintf("%s", err.message);
        return SQLITE_ERROR;
    }
    size_t count = table->shape->count(table->profile, cursor->index);
    if (cursor->stack == NO_NODE) {
        cursor->at = (size_t)cursor->low;
        cursor->end = cursor->high < (int64_t)count ? (size_t)(cursor->high + 1) : count;
        return SQLITE_OK;
    }
    if (!index_by_stack(table, cursor->index, count))
        return SQLITE_NOMEM;
    cursor->at = count_below_stack(table->by_stack[cursor->index], count, cursor->stack);
    cursor->end = count_below_stack(table->by_stack[cursor->index], count, cursor->stack + 1);
    return SQLITE_OK;
}

/* Moves to the first row of the first index that has any. */
static int find_first_row(struct cursor *cursor)
{
    for (; cursor->index < cursor->index_end; cursor->index++) {
        int status = find_rows(cursor);
        if (status != SQLITE_OK || cursor->at < cursor->end)
            return status;
    }
    return SQLITE_OK;
}

static void narrow_to_metric(struct cursor *cursor, const struct profile *profile, const char *name)
{
    const struct metric *metric = name ? profile_find_metric(profile, name) : NULL;
    cursor->index = metric ? (size_t)(metric - profile->metrics) : 0;
    cursor->index_end = metric ? cursor->index + 1 : 0;
}

static void narrow(struct cursor *cursor, enum use use, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL)
        cursor->index_end = 0;
    if (type != SQLITE_INTEGER)
        return;
    int64_t number = sqlite3_value_int64(value);
    if ((use == USE_ROW || use == USE_LOW) && number > cursor->low)
        cursor->low = number;
    if ((use == USE_ROW || use == USE_HIGH) && number < cursor->high)
        cursor->high = number < 0 ? -1 : number;
    if (use == USE_STACK && number >= 0 && number < NO_NODE && cursor->low != cursor->high)
        cursor->stack = (uint32_t)number;
}

static int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *plan_name, int argc,
                         sqlite3_value **argv)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct table *table = (const struct table *)base->pVtab;
    (void)plan_name, (void)argc;
    *cursor = (struct cursor){
        .base = *base,
        .index = table->shape->index,
        .index_end = table->index_count,
        .high = INT64_MAX,
        .stack = NO_NODE,
    };
    for (enum use use = 0; use < USE_COUNT; use++) {
        if (!(plan & 1 << use))
            continue;
        if (use == USE_METRIC)
            narrow_to_metric(cursor, table->profile, (const char *)sqlite3_value_text(*argv++));
        else
            narrow(cursor, use, *argv++);
    }
    return find_first_row(cursor);
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    if (++cursor->at < cursor->end)
        return SQLITE_OK;
    cursor->index++;
    return find_first_row(cursor);
}

static int cursor_is_done(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (const struct cursor *)base;
    return cursor->index >= cursor->index_end;
}

static size_t current_row(const struct cursor *cursor)
{
    const struct table *table = (const struct table *)cursor->base.pVtab;
    return cursor->stack == NO_NODE ? cursor->at
                                    : (uint32_t)table->by_stack[cursor->index][cursor->at];
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct cursor *cursor = (const struct cursor *)base;
    const struct table *table = (const struct table *)base->pVtab;
    size_t row = current_row(cursor);
    if (column == 0 && has_metrics(table)) {
        sqlite3_result_text(result, table->profile->metrics[cursor->index].name, -1, SQLITE_STATIC);
    } else if (column == 0) {
        sqlite3_result_int64(result, (int64_t)row);
    } else if (column == 1) {
        uint32_t stack = table->shape->stack(table->profile, cursor->index, row);
        if (stack != NO_NODE)
            sqlite3_result_int64(result, stack);
    } else {
        table->shape->cell(result, table->profile, cursor->index, row, column);
    }
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct cursor *cursor = (const struct cursor *)base;
    *rowid = (int64_t)((uint64_t)cursor->index << 32 | current_row(cursor));
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xCreate = table_create,
    .xConnect = table_connect,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xDestroy = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_filter,
    .xNext = cursor_next,
    .xEof = cursor_is_done,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

int sql_virtual_create(sqlite3 *db, struct profile *profile)
{
    int status = sqlite3_create_module(db, "packed", &module, profile);
    for (size_t i = 0; status == SQLITE_OK && i < sql_table_count; i++) {
        char statement[128];
        snprintf(statement, sizeof statement, "CREATE VIRTUAL TABLE %s USING packed",
                 sql_tables[i].name);
        status = sqlite3_exec(db, statement, NULL, NULL, NULL);
    }
    return status;
}
