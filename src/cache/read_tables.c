/* A function for each table takes one row; column 0 is the id. schema.c names the others. */
#include "cache/read_tables.h"

#include <math.h>
#include <string.h>

#include "cache/scan.h"
#include "read/formats.h"

static bool unsound(const char *table, sqlite3_stmt *row, struct error *err)
{
    return error_damaged(err, "row %lld of the table %s is unsound", sqlite3_column_int64(row, 0),
                         table);
}

/* A number from 0 up to but not including `limit`. */
static bool get_index(sqlite3_stmt *row, int column, size_t limit, uint32_t *index)
{
    uint64_t value = (uint64_t)sqlite3_column_int64(row, column);
    *index = (uint32_t)value;
    return value < limit;
}

static bool is_null(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

/* NULL gives the name 0. */
static bool get_name(struct profile *profile, sqlite3_stmt *row, int column, name_id *name,
                     struct error *err)
{
    *name = 0;
    if (is_null(row, column))
        return true;
    const char *text = (const char *)sqlite3_column_text(row, column);
    if (!text)
        return error_memory(err);
    *name = names_add(&profile->names, text, sqlite3_column_bytes(row, column), err);
    return *name;
}

static bool get_text(struct profile *profile, sqlite3_stmt *row, int column, const char **text,
                     struct error *err)
{
    name_id name;
    if (!get_name(profile, row, column, &name, err))
        return false;
    *text = name ? profile_name(profile, name) : "";
    return true;
}

/* Names of metrics, units and the like become keys and headings, and must be plain. */
static bool get_word(struct profile *profile, sqlite3_stmt *row, int column, const char **word,
                     struct error *err)
{
    if (!get_text(profile, row, column, word, err))
        return false;
    size_t size = strspn(*word, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    return (size && size < 40 && !(*word)[size]) || error_damaged(err, "a key is not a plain word");
}

static bool take_profile(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    profile->complete = sqlite3_column_int(row, 3);
    profile->duration = sqlite3_column_double(row, 4);
    profile->sample_rate = sqlite3_column_double(row, 5);
    if (!profile_is_time(profile->duration))
        return unsound("profile", row, err);
    if (!(profile->sample_rate >= 0 && profile->sample_rate <= 1))
        return unsound("profile", row, err);
    uint32_t word_bytes;
    if (!get_index(row, 6, sizeof(int64_t) + 1, &word_bytes))
        return unsound("profile", row, err);
    profile->word_bytes = (int)word_bytes;
    if (!is_null(row, 7) && !get_index(row, 7, profile_tick_count(profile), &profile->peak_tick))
        return unsound("profile", row, err);
    if (!get_word(profile, row, 1, &profile->format, err))
        return false;
    if (!get_word(profile, row, 2, &profile->time_unit, err))
        return false;

    /* The traits that the row does not have are those of the format's reader. */
    const struct reader *reader = formats_find(profile->format);
    if (reader)
        profile->traits = reader->traits;
    profile->traits.has_blocks = word_bytes > 0;
    if (profile->traits.has_blocks != (profile->log != NULL))
        return unsound("profile", row, err);
    profile->traits.has_spans = sqlite3_column_int(row, 8);
    return true;
}

static bool take_property(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct property property = {.is_json = sqlite3_column_int(row, 3)};
    if (!get_word(profile, row, 1, &property.key, err))
        return false;
    if (!get_text(profile, row, 2, &property.value, err))
        return false;
    if (!array_push(&profile->properties, property))
        return error_memory(err);
    return true;
}

static bool take_warning(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    const char *text;
    if (!get_text(profile, row, 1, &text, err))
        return false;
    if (!array_push(&profile->warnings, text))
        return error_memory(err);
    return true;
}

static bool take_track(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    const char *text;
    if (!get_text(profile, row, 1, &text, err))
        return false;
    if (!array_push(&profile->tracks, text))
        return error_memory(err);
    return true;
}

static bool take_color(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    const char *text;
    if (!get_text(profile, row, 1, &text, err))
        return false;
    if (!array_push(&profile->colors, text))
        return error_memory(err);
    return true;
}

static bool take_event(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct event event = {.time = sqlite3_column_double(row, 1)};
    if (!profile_is_time(event.time))
        return unsound("events", row, err);
    if (!get_text(profile, row, 2, &event.name, err))
        return false;
    if (!array_push(&profile->events, event))
        return error_memory(err);
    return true;
}

static bool take_snapshot(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct axis_point snapshot = {.time = sqlite3_column_double(row, 2)};
    if (!get_index(row, 1, profile_tick_count(profile), &snapshot.tick) ||
        !profile_is_time(snapshot.time))
        return unsound("snapshots", row, err);
    if (profile->snapshots.count > 0) {
        struct axis_point before = profile->snapshots.items[profile->snapshots.count - 1];
        if (snapshot.tick <= before.tick || snapshot.time < before.time)
            return unsound("snapshots", row, err);
    }
    if (!array_push(&profile->snapshots, snapshot))
        return error_memory(err);
    return true;
}

static bool get_amount(sqlite3_stmt *row, int column, int64_t *amount)
{
    *amount = sqlite3_column_int64(row, column);
    return *amount > -SUM_LIMIT && *amount < SUM_LIMIT;
}

static bool take_metric(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct metric metric = {.scale = sqlite3_column_double(row, 5)};
    if (!get_word(profile, row, 1, &metric.name, err))
        return false;
    if (!get_word(profile, row, 2, &metric.unit, err))
        return false;
    if (profile_find_metric(profile, metric.name))
        return unsound("metrics", row, err);
    metric.role = metric_role_named(metric.name);

    uint32_t kind, source, tree;
    if (!get_index(row, 3, METRIC_WHOLE_RUN + 1, &kind) ||
        !get_index(row, 4, SOURCE_COUNT, &source))
        return unsound("metrics", row, err);
    if (!get_index(row, 6, profile->tree_count, &tree))
        return unsound("metrics", row, err);
    if (source != SOURCE_SERIES && (tree != MAIN_TREE || !profile->log))
        return unsound("metrics", row, err);
    if (!(metric.scale > 0 && metric.scale < (double)SUM_LIMIT))
        return unsound("metrics", row, err);
    if (!get_amount(row, 7, &metric.final))
        return unsound("metrics", row, err);
    metric.kind = kind;
    metric.source = source;
    metric.tree = tree;

    metric.totals = array_new(profile->snapshots.count, sizeof *metric.totals);
    if (!metric.totals)
        return error_memory(err);
    if (!profile_add_metric(profile, metric, err)) {
        free(metric.totals);
        return false;
    }
    /* The steps of the clock have no column, since this scale says the same. */
    if (metric.role == ROLE_CALL_TIME)
        profile->clock_steps = fmin(fmax(round(1e6 / metric.scale), 1), 1e12);
    return true;
}

static bool take_total(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    const char *name = (const char *)sqlite3_column_text(row, 1);
    const struct metric *metric = name ? profile_find_metric(profile, name) : NULL;
    uint32_t snapshot;
    if (!metric || !get_index(row, 2, profile->snapshots.count, &snapshot))
        return unsound("totals", row, err);
    if (!get_amount(row, 3, &metric->totals[snapshot]))
        return unsound("totals", row, err);
    return true;
}

static bool add_counter(struct profile *profile, sqlite3_stmt *row, struct error *err)
{
    struct counter counter = {0};
    if (!get_word(profile, row, 1, &counter.name, err))
        return false;
    if (!get_word(profile, row, 2, &counter.unit, err))
        return false;
    counter.role = counter_role_named(counter.name);
    if (!array_push(&profile->counters, counter))
        return error_memory(err);
    return true;
}

/* Each counter has a row for every snapshot, or if there are none, one row without a value. */
static bool take_counter(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    int64_t count = (int64_t)profile->snapshots.count;
    int64_t expected = count ? sqlite3_column_int64(row, 0) % count : 0;
    if (sqlite3_column_int64(row, 3) != expected)
        return unsound("counters", row, err);
    if (expected == 0 && !add_counter(profile, row, err))
        return false;
    if (count == 0)
        return true;
    struct counter *counter = &profile->counters.items[profile->counters.count - 1];
    if (!array_push(&counter->values, sqlite3_column_int64(row, 4)))
        return error_memory(err);
    return true;
}

static bool take_frame(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct frame frame = {
        .address = (uint64_t)sqlite3_column_int64(row, 1),
        .entry = (uint64_t)sqlite3_column_int64(row, 2),
        .caller = is_null(row, 5) ? NO_FRAME : (uint32_t)sqlite3_column_int64(row, 5),
        .flags = (uint32_t)sqlite3_column_int64(row, 6),
    };
    return get_name(profile, row, 3, &frame.symbol, err) &&
           get_name(profile, row, 4, &frame.name, err) &&
           profile_add_frame(profile, frame, NULL, 0, err) != NO_FRAME;
}

static int32_t get_column(sqlite3_stmt *row, int column)
{
    return is_null(row, column) ? NO_COLUMN : sqlite3_column_int(row, column);
}

/* The rows of one frame follow each other. */
static bool take_position(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    uint32_t index;
    if (!get_index(row, 1, profile->frames.count, &index))
        return unsound("positions", row, err);
    struct frame *frame = &profile->frames.items[index];
    if (!frame->position_count)
        frame->first_position = profile->positions.count;
    if (frame->first_position + frame->position_count != profile->positions.count)
        return unsound("positions", row, err);
    frame->position_count++;
    struct position position = {.line = sqlite3_column_int(row, 5),
                                .first_column = get_column(row, 6),
                                .end_column = get_column(row, 7)};
    if (!get_name(profile, row, 3, &position.function, err))
        return false;
    if (!get_name(profile, row, 4, &position.file, err))
        return false;
    if (!array_push(&profile->positions, position))
        return error_memory(err);
    return true;
}

static bool check_whole(const struct profile *profile, struct error *err)
{
    if (!profile->format || !profile->metric_count ||
        (profile_tick_count(profile) && !profile->snapshots.count))
        return error_damaged(err, "it has no format, no metrics or no snapshots");
    for (size_t i = 0; i < profile->counters.count; i++)
        if (profile->counters.items[i].values.count != profile->snapshots.count)
            return error_damaged(err, "a counter lacks values");
    for (size_t i = 0; i < profile->frames.count; i++) {
        uint32_t caller = profile->frames.items[i].caller;
        if (caller != NO_FRAME && caller >= profile->frames.count)
            return error_damaged(err, "the caller of frame %zu is missing", i);
    }
    return true;
}

bool cache_read_tables(sqlite3 *db, struct profile *profile, struct error *err)
{
    static row_visitor *const visitors[] = {
        [TABLE_PROFILE] = take_profile,    [TABLE_PROPERTIES] = take_property,
        [TABLE_WARNINGS] = take_warning,   [TABLE_EVENTS] = take_event,
        [TABLE_SNAPSHOTS] = take_snapshot, [TABLE_METRICS] = take_metric,
        [TABLE_TOTALS] = take_total,       [TABLE_COUNTERS] = take_counter,
        [TABLE_FRAMES] = take_frame,       [TABLE_POSITIONS] = take_position,
        [TABLE_TRACKS] = take_track,       [TABLE_COLORS] = take_color,
    };
    for (size_t table = 0; table < COUNT_OF(visitors); table++)
        if (!scan_table(db, table, visitors[table], profile, err))
            return false;
    return check_whole(profile, err);
}
