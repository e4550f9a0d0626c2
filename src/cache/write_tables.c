#include "cache/write_tables.h"

#include "cache/insert.h"

static int64_t unless_none(uint32_t value)
{
    return value == UINT32_MAX ? -1 : (int64_t)value;
}

static bool write_facts(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = insert_begin(db, TABLE_PROFILE);
    insert_text(&rows, profile->format);
    insert_text(&rows, profile->time_unit);
    insert_integer(&rows, profile->complete);
    insert_real(&rows, profile->duration);
    insert_real(&rows, profile->sample_rate);
    insert_integer(&rows, profile->word_bytes);
    insert_optional(&rows, unless_none(profile->peak_tick));
    insert_integer(&rows, profile->traits.has_spans);
    insert_end_row(&rows);
    if (!insert_finish(&rows, err))
        return false;
    rows = insert_begin(db, TABLE_PROPERTIES);
    for (size_t i = 0; i < profile->properties.count; i++) {
        struct property property = profile->properties.items[i];
        insert_text(&rows, property.key);
        insert_text(&rows, property.value);
        insert_integer(&rows, property.is_json);
        insert_end_row(&rows);
    }
    return insert_finish(&rows, err);
}

static bool write_texts(sqlite3 *db, enum table table, const char *const *texts, size_t count,
                        struct error *err)
{
    struct inserter rows = insert_begin(db, table);
    for (size_t i = 0; i < count; i++) {
        insert_text(&rows, texts[i]);
        insert_end_row(&rows);
    }
    return insert_finish(&rows, err);
}

static bool write_times(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = insert_begin(db, TABLE_EVENTS);
    for (size_t i = 0; i < profile->events.count; i++) {
        insert_real(&rows, profile->events.items[i].time);
        insert_text(&rows, profile->events.items[i].name);
        insert_end_row(&rows);
    }
    if (!insert_finish(&rows, err))
        return false;
    rows = insert_begin(db, TABLE_SNAPSHOTS);
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        insert_integer(&rows, profile->snapshots.items[i].tick);
        insert_real(&rows, profile->snapshots.items[i].time);
        insert_end_row(&rows);
    }
    return insert_finish(&rows, err);
}

static bool write_metrics(sqlite3 *db, const struct profile *profile, struct error *err)
{
    const struct metric *end = profile->metrics + profile->metric_count;
    struct inserter rows = insert_begin(db, TABLE_METRICS);
    for (const struct metric *metric = profile->metrics; metric < end; metric++) {
        insert_text(&rows, metric->name);
        insert_text(&rows, metric->unit);
        insert_integer(&rows, metric->kind);
        insert_integer(&rows, metric->source);
        insert_real(&rows, metric->scale);
        insert_integer(&rows, metric->tree);
        insert_integer(&rows, metric->final);
        insert_end_row(&rows);
    }
    if (!insert_finish(&rows, err))
        return false;
    rows = insert_begin(db, TABLE_TOTALS);
    for (const struct metric *metric = profile->metrics; metric < end; metric++)
        for (size_t i = 0; metric->kind != METRIC_WHOLE_RUN && i < profile->snapshots.count; i++) {
            insert_text(&rows, metric->name);
            insert_integer(&rows, (int64_t)i);
            insert_integer(&rows, metric->totals[i]);
            insert_end_row(&rows);
        }
    return insert_finish(&rows, err);
}

static bool write_counters(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = insert_begin(db, TABLE_COUNTERS);
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        if (!counter->values.count) {
            insert_text(&rows, counter->name);
            insert_text(&rows, counter->unit);
            insert_optional(&rows, -1);
            insert_optional(&rows, -1);
            insert_end_row(&rows);
        }
        for (size_t j = 0; j < counter->values.count; j++) {
            insert_text(&rows, counter->name);
            insert_text(&rows, counter->unit);
            insert_integer(&rows, (int64_t)j);
            insert_integer(&rows, counter->values.items[j]);
            insert_end_row(&rows);
        }
    }
    return insert_finish(&rows, err);
}

static bool write_frames(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = insert_begin(db, TABLE_FRAMES);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        insert_integer(&rows, (int64_t)frame->address);
        insert_integer(&rows, (int64_t)frame->entry);
        insert_text(&rows, profile_name(profile, frame->symbol));
        insert_text(&rows, profile_name(profile, frame->name));
        insert_optional(&rows, unless_none(frame->caller));
        insert_integer(&rows, frame->flags);
        insert_end_row(&rows);
    }
    return insert_finish(&rows, err);
}

static bool write_positions(sqlite3 *db, const struct profile *profile, struct error *err)
{
    struct inserter rows = insert_begin(db, TABLE_POSITIONS);
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (size_t depth = 0; depth < frame->position_count; depth++) {
            const struct position *at = frame_position(profile, frame, depth);
            insert_integer(&rows, (int64_t)i);
            insert_integer(&rows, (int64_t)depth);
            insert_text(&rows, profile_name(profile, at->function));
            insert_text(&rows, profile_name(profile, at->file));
            insert_integer(&rows, at->line);
            insert_optional(&rows, at->first_column);
            insert_optional(&rows, at->end_column);
            insert_end_row(&rows);
        }
    }
    return insert_finish(&rows, err);
}

bool cache_write_tables(sqlite3 *db, const struct profile *profile, struct error *err)
{
    if (!write_facts(db, profile, err))
        return false;
    if (!write_texts(db, TABLE_WARNINGS, profile->warnings.items, profile->warnings.count, err))
        return false;
    if (!write_texts(db, TABLE_TRACKS, profile->tracks.items, profile->tracks.count, err))
        return false;
    if (!write_texts(db, TABLE_COLORS, profile->colors.items, profile->colors.count, err))
        return false;
    if (!write_times(db, profile, err))
        return false;
    if (!write_metrics(db, profile, err))
        return false;
    if (!write_counters(db, profile, err))
        return false;
    if (!write_frames(db, profile, err))
        return false;
    return write_positions(db, profile, err);
}
