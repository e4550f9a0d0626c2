/* One virtual-table module for all of sql_tables.h. It narrows a scan to a metric, a range of ids
 * or a stack; SQLite tests each row again, so a constraint can always be ignored.
 *
 * The rows of a trace are read a page at a time, and have no index by stack. The planner is told
 * so, and scans them once with the other tables looked up from them. If a query still looks them up
 * by stack again and again, they are gathered in memory, and get an index like any others. */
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

#define SCANS_BEFORE_INDEX 3
#define NO_PAGE SIZE_MAX

/* What is kept of a section from one scan to the next. */
struct kept_section {
    bool is_whole; /* `whole` has all its rows */
    struct sql_page whole;
    uint64_t *by_stack; /* made on first use: a key (stack << 32 | place) for each row, in order */
    size_t stack_scans;
};

struct table {
    sqlite3_vtab base;
    const struct sql_table *shape;
    struct profile *profile;
    size_t index_count;
    struct kept_section sections[];
};

struct cursor {
    sqlite3_vtab_cursor base;
    size_t index, index_end; /* the metrics left to scan; other tables have just their one index */
    int64_t low, high;       /* the ids wanted, both included */
    uint32_t stack;          /* the stack wanted, or NO_NODE for all */

    const struct sql_page *page;
    const uint64_t *by_stack; /* if the scan goes through that */
    size_t at, end;           /* places in the page, or in `by_stack` */
    size_t next_page;         /* of the log; NO_PAGE if the section is read in one piece */

    struct sql_page own_page;
    size_t own_index, own_number; /* of what that has; its number is NO_PAGE at first */
};

static bool has_metrics(const struct table *table)
{
    return table->shape->part == PART_SERIES;
}

static int table_connect(sqlite3 *db, void *context, int argc, const char *const *argv,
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
    const struct profile *profile = context;
    size_t count = shape->index + 1;
    if (shape->part == PART_SERIES)
        count = profile->metric_count;
    if (shape->part == PART_TREE && shape->index >= profile->tree_count)
        count = 0;
    struct table *table = calloc(1, sizeof *table + count * sizeof *table->sections);
    if (!table)
        return SQLITE_NOMEM;
    table->shape = shape;
    table->profile = context;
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
    for (size_t i = 0; i < table->index_count; i++) {
        sql_page_free(&table->sections[i].whole);
        free(table->sections[i].by_stack);
    }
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
    const struct table *table = (const struct table *)base;
    double rows = 1e6;
    int argument = 0;
    for (enum use use = 0; use < USE_COUNT; use++) {
        for (int i = 0; i < info->nConstraint; i++) {
            if (use_of(table, info, i) == use) {
                info->aConstraintUsage[i].argvIndex = ++argument;
                info->idxNum |= 1 << use;
                rows *= kept[use];
                break;
            }
        }
    }
    info->estimatedCost = rows + 1;
    if (table->shape->reads_log && table->profile->log && info->idxNum & 1 << USE_STACK)
        info->estimatedCost /= kept[USE_STACK];
    info->estimatedRows = (sqlite3_int64)rows + 1;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    (void)table;
    struct cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->own_number = NO_PAGE;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
    sql_page_free(&((struct cursor *)cursor)->own_page);
    free(cursor);
    return SQLITE_OK;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static const void *row_at(const struct sql_page *page, size_t place)
{
    return page->rows + place * page->row_size;
}

static struct table *table_of(const struct cursor *cursor)
{
    return (struct table *)cursor->base.pVtab;
}

static struct sql_section section_of(const struct cursor *cursor)
{
    return (struct sql_section){table_of(cursor)->profile, cursor->index};
}

/* ---- A section in one piece ---- */

static bool gather_pages(const struct sql_table *shape, struct sql_section section,
                         struct sql_page *whole, struct error *err)
{
    struct sql_page page = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < section.profile->log->chunks.count; i++) {
        ok = shape->load(section, i, &page, err);
        if (ok && !array_append(&whole->own, page.rows, page.count * page.row_size))
            ok = error_memory(err);
        whole->rows = whole->own.items;
        whole->count += page.count;
        whole->row_size = page.row_size;
    }
    sql_page_free(&page);
    return ok;
}

static bool load_whole(const struct sql_table *shape, struct sql_section section,
                       struct kept_section *kept, struct error *err)
{
    if (kept->is_whole)
        return true;
    if (sql_section_is_in_log(shape, section))
        kept->is_whole = gather_pages(shape, section, &kept->whole, err);
    else
        kept->is_whole = shape->load(section, 0, &kept->whole, err);
    return kept->is_whole;
}

static bool index_by_stack(const struct sql_table *shape, struct sql_section section,
                           struct kept_section *kept, struct error *err)
{
    if (kept->by_stack)
        return true;
    size_t count = kept->whole.count;
    uint64_t *keys = array_new(count, sizeof *keys);
    if (!keys)
        return error_memory(err);
    for (size_t place = 0; place < count; place++)
        keys[place] = (uint64_t)shape->stack(section, row_at(&kept->whole, place)) << 32 | place;
    qsort(keys, count, sizeof *keys, compare_keys);
    kept->by_stack = keys;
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

/* ---- Scanning ---- */

/* Sets the cursor before the rows of its index. */
static bool open_section(struct cursor *cursor, struct error *err)
{
    struct table *table = table_of(cursor);
    const struct sql_table *shape = table->shape;
    struct sql_section section = section_of(cursor);
    struct kept_section *kept = &table->sections[cursor->index];
    if (!kept->is_whole && !profile_need(table->profile, shape->part, cursor->index, err))
        return false;
    cursor->by_stack = NULL;
    cursor->at = 0;
    cursor->end = 0;
    cursor->next_page = 0;
    bool wants_index = cursor->stack != NO_NODE && kept->stack_scans++ >= SCANS_BEFORE_INDEX;
    if (sql_section_is_in_log(shape, section) && !wants_index)
        return true;

    if (!load_whole(shape, section, kept, err))
        return false;
    size_t count = kept->whole.count;
    cursor->next_page = NO_PAGE;
    cursor->page = &kept->whole;
    if (cursor->stack == NO_NODE) {
        cursor->at = (size_t)cursor->low;
        cursor->end = cursor->high < (int64_t)count ? (size_t)(cursor->high + 1) : count;
        return true;
    }
    if (!index_by_stack(shape, section, kept, err))
        return false;
    cursor->by_stack = kept->by_stack;
    cursor->at = count_below_stack(kept->by_stack, count, cursor->stack);
    cursor->end = count_below_stack(kept->by_stack, count, cursor->stack + 1);
    return true;
}

static bool turn_page(struct cursor *cursor, struct error *err)
{
    const struct table *table = table_of(cursor);
    size_t number = cursor->next_page++;
    const struct chunk_entry *entry = &table->profile->log->chunks.items[number];
    bool lacks_ids = entry->end_number <= cursor->low || entry->first_number > cursor->high;
    if (!has_metrics(table) && lacks_ids)
        return true;

    if (cursor->own_index != cursor->index || cursor->own_number != number) {
        cursor->own_number = NO_PAGE;
        if (!table->shape->load(section_of(cursor), number, &cursor->own_page, err))
            return false;
        cursor->own_index = cursor->index;
        cursor->own_number = number;
    }
    cursor->page = &cursor->own_page;
    cursor->at = 0;
    cursor->end = cursor->own_page.count;
    return true;
}

static size_t current_place(const struct cursor *cursor)
{
    return cursor->by_stack ? (uint32_t)cursor->by_stack[cursor->at] : cursor->at;
}

static const void *current_row(const struct cursor *cursor)
{
    return row_at(cursor->page, current_place(cursor));
}

static uint32_t current_id(const struct cursor *cursor)
{
    const struct sql_table *shape = table_of(cursor)->shape;
    return shape->id(section_of(cursor), current_row(cursor), current_place(cursor));
}

/* Passing over a row here costs much less than giving it to SQLite to reject. */
static bool is_wanted(const struct cursor *cursor)
{
    if (cursor->next_page == NO_PAGE)
        return true;
    const struct sql_table *shape = table_of(cursor)->shape;
    if (cursor->stack != NO_NODE)
        return shape->stack(section_of(cursor), current_row(cursor)) == cursor->stack;
    uint32_t id = current_id(cursor);
    return id >= cursor->low && id <= cursor->high;
}

/* Moves on, if need be, to a row that is wanted or to the end. */
static bool find_row(struct cursor *cursor, struct error *err)
{
    const struct block_log *log = table_of(cursor)->profile->log;
    while (cursor->index < cursor->index_end) {
        for (; cursor->at < cursor->end; cursor->at++)
            if (is_wanted(cursor))
                return true;
        if (cursor->next_page != NO_PAGE && cursor->next_page < log->chunks.count) {
            if (!turn_page(cursor, err))
                return false;
            continue;
        }
        cursor->index++;
        if (cursor->index < cursor->index_end && !open_section(cursor, err))
            return false;
    }
    return true;
}

/* SQLite's code for an outcome. */
static int report(const struct cursor *cursor, bool ok, const struct error *err)
{
    if (ok)
        return SQLITE_OK;
    sqlite3_vtab *table = cursor->base.pVtab;
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", err->message);
    return SQLITE_ERROR;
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
    cursor->index = table->shape->index;
    cursor->index_end = table->index_count;
    cursor->low = 0;
    cursor->high = INT64_MAX;
    cursor->stack = NO_NODE;
    for (enum use use = 0; use < USE_COUNT; use++) {
        if (!(plan & 1 << use))
            continue;
        if (use == USE_METRIC)
            narrow_to_metric(cursor, table->profile, (const char *)sqlite3_value_text(*argv++));
        else
            narrow(cursor, use, *argv++);
    }
    struct error err;
    bool ok = cursor->index >= cursor->index_end || open_section(cursor, &err);
    return report(cursor, ok && find_row(cursor, &err), &err);
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    struct error err;
    cursor->at++;
    return report(cursor, find_row(cursor, &err), &err);
}

static int cursor_is_done(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (const struct cursor *)base;
    return cursor->index >= cursor->index_end;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const struct cursor *cursor = (const struct cursor *)base;
    const struct table *table = table_of(cursor);
    if (column == 0 && has_metrics(table)) {
        sqlite3_result_text(result, table->profile->metrics[cursor->index].name, -1, SQLITE_STATIC);
    } else if (column == 0) {
        sqlite3_result_int64(result, current_id(cursor));
    } else if (column == 1) {
        uint32_t stack = table->shape->stack(section_of(cursor), current_row(cursor));
        if (stack != NO_NODE)
            sqlite3_result_int64(result, stack);
    } else {
        table->shape->cell(result, section_of(cursor), current_row(cursor), column);
    }
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const struct cursor *cursor = (const struct cursor *)base;
    *rowid = (int64_t)((uint64_t)cursor->index << 32 | current_id(cursor));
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
