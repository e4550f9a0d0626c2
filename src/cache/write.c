/* A profile into a cache. The database is built in memory, where it is small beside the profile,
 * and written out in one piece: no journal and no half-made file can be left behind. */
#include "base/parallel.h"
#include "cache/cache.h"
#include "cache/parts.h"

static int64_t unless_none(uint32_t value)
{
    return value == UINT32_MAX ? -1 : (int64_t)value;
}

static bool write_facts(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = schema_inserter(db, TABLE_PROFILE);
    schema_insert(&rows, "ttirrini", profile->format, profile->time_unit,
                  (int64_t)profile->complete, profile->duration, profile->sample_rate,
                  (int64_t)profile->word_bytes, unless_none(profile->peak_tick),
                  (int64_t)profile->has_spans);
    if (!schema_insert_done(&rows, err))
        return false;
    rows = schema_inserter(db, TABLE_PROPERTIES);
    for (size_t i = 0; i < profile->properties.count; i++) {
        struct property property = profile->properties.items[i];
        schema_insert(&rows, "tti", property.key, property.value, (int64_t)property.is_json);
    }
    return schema_insert_done(&rows, err);
}

static bool write_texts(sqlite3 *db, enum table table, const char *const *texts, size_t count,
                        struct error *err)
{
    struct inserter rows = schema_inserter(db, table);
    for (size_t i = 0; i < count; i++)
        schema_insert(&rows, "t", texts[i]);
    return schema_insert_done(&rows, err);
}

static bool write_times(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = schema_inserter(db, TABLE_EVENTS);
    for (size_t i = 0; i < profile->events.count; i++)
        schema_insert(&rows, "rt", profile->events.items[i].time, profile->events.items[i].name);
    if (!schema_insert_done(&rows, err))
        return false;
    rows = schema_inserter(db, TABLE_SNAPSHOTS);
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        uint32_t tick = profile->snapshots.items[i];
        schema_insert(&rows, "ir", (int64_t)tick, profile->ticks.items[tick]);
    }
    return schema_insert_done(&rows, err);
}

static bool write_metrics(sqlite3 *db, const struct profile *profile, struct error *err)
{
    const struct metric *end = profile->metrics + profile->metric_count;
    struct inserter rows = schema_inserter(db, TABLE_METRICS);
    for (const struct metric *metric = profile->metrics; metric < end; metric++)
        schema_insert(&rows, "ttiirii", metric->name, metric->unit, (int64_t)metric->kind,
                      (int64_t)metric->source, metric->scale, (int64_t)metric->tree, metric->final);
    if (!schema_insert_done(&rows, err))
        return false;
    rows = schema_inserter(db, TABLE_TOTALS);
    for (const struct metric *metric = profile->metrics; metric < end; metric++)
        for (size_t i = 0; metric->kind != METRIC_WHOLE_RUN && i < profile->snapshots.count; i++)
            schema_insert(&rows, "tii", metric->name, (int64_t)i, metric->totals[i]);
    return schema_insert_done(&rows, err);
}

static bool write_counters(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = schema_inserter(db, TABLE_COUNTERS);
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        if (!counter->values.count)
            schema_insert(&rows, "ttnn", counter->name, counter->unit, INT64_C(-1), INT64_C(-1));
        for (size_t j = 0; j < counter->values.count; j++)
            schema_insert(&rows, "ttii", counter->name, counter->unit, (int64_t)j,
                          counter->values.items[j]);
    }
    return schema_insert_done(&rows, err);
}

static bool write_frames(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = schema_inserter(db, TABLE_FRAMES);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        schema_insert(&rows, "iittni", (int64_t)frame->address, (int64_t)frame->entry,
                      profile_name(profile, frame->symbol), profile_name(profile, frame->name),
                      unless_none(frame->caller), (int64_t)frame->flags);
    }
    return schema_insert_done(&rows, err);
}

static bool write_positions(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = schema_inserter(db, TABLE_POSITIONS);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t depth = 0; depth < frame->position_count; depth++) {
            const struct position *at = &profile->positions.items[frame->first_position + depth];
            schema_insert(&rows, "iittinn", (int64_t)i, (int64_t)depth,
                          profile_name(profile, at->function), profile_name(profile, at->file),
                          (int64_t)at->line, (int64_t)at->first_column, (int64_t)at->end_column);
        }
    }
    return schema_insert_done(&rows, err);
}

static bool execute(sqlite3 *db, const char *sql, struct error *err)
{
    int status = sqlite3_exec(db, sql, NULL, NULL, NULL);
    if (status != SQLITE_OK)
        schema_report(status, err);
    return status == SQLITE_OK;
}

sqlite3 *schema_create(const struct profile *profile, struct error *err)
{
    sqlite3 *db = schema_create_empty(err);
    if (db && execute(db, "BEGIN", err) && write_facts(db, profile, err) &&
        write_texts(db, TABLE_WARNINGS, profile->warnings.items, profile->warnings.count, err) &&
        write_texts(db, TABLE_TRACKS, profile->tracks.items, profile->tracks.count, err) &&
        write_texts(db, TABLE_COLORS, profile->colors.items, profile->colors.count, err) &&
        write_times(db, profile, err) && write_metrics(db, profile, err) &&
        write_counters(db, profile, err) && write_frames(db, profile, err) &&
        write_positions(db, profile, err) && execute(db, "COMMIT", err))
        return db;
    sqlite3_close(db);
    return NULL;
}

struct building {
    struct profile *profile;
    sqlite3 *db;
    packed_rows rows;
};

static bool build_half(void *context, size_t half, struct error *err)
{
    struct building *building = context;
    if (half == 0)
        return parts_pack(building->profile, &building->rows, err);
    building->db = schema_create(building->profile, err);
    return building->db != NULL;
}

bool cache_build(struct profile *profile, struct cache_image *image, struct error *err)
{
    struct building building = {.profile = profile};
    sqlite3_int64 size = 0;
    bool ok =
        parallel_run(build_half, &building, 2, err) &&
        columns_insert(building.db, &building.rows, err) &&
        ((image->data = sqlite3_serialize(building.db, "main", &size, 0)) || error_memory(err));
    image->size = (size_t)size;
    packed_rows_free(&building.rows);
    sqlite3_close(building.db);
    return ok;
}

void cache_image_free(struct cache_image *image)
{
    sqlite3_free(image->data);
    *image = (struct cache_image){0};
}
