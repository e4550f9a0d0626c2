#include "read/recording/contents.h"

#include <inttypes.h>

#include "base/units.h"
#include "read/sampled_metrics.h"

#define WORD_BYTES 8

/* With fewer samples than this before a program took the sampler, OCaml's metrics are left out. */
#define LEAST_SAMPLES_BEFORE_HANDOVER 250

/* ---- What the recorder said ---- */

static const char *keep(struct profile *profile, const char *text, struct error *err)
{
    return profile_text(profile, text, strlen(text), err);
}

static bool copy_statements(const struct profile *store, struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < store->properties.count; i++) {
        const struct property *fact = &store->properties.items[i];
        const char *key = keep(profile, fact->key, err);
        if (!key || !profile_add_property(profile, key, fact->is_json, err, "%s", fact->value))
            return false;
    }
    for (size_t i = 0; i < store->warnings.count; i++)
        if (!profile_warn(profile, err, "%s", store->warnings.items[i]))
            return false;
    return true;
}

/* As the program had them at the end. */
static bool add_settings(const struct playback *playback, struct profile *profile,
                         struct error *err)
{
    const int64_t *values = playback->readings.latest.values;
    if (values[READING_SPACE_OVERHEAD] &&
        !profile_add_property(profile, "space_overhead", true, err, "%" PRId64,
                              values[READING_SPACE_OVERHEAD]))
        return false;
    if (!values[READING_MAX_OVERHEAD])
        return true;
    return profile_add_property(profile, "max_overhead", true, err, "%" PRId64,
                                values[READING_MAX_OVERHEAD]);
}

static bool tell_of_handover(const struct playback *playback, struct profile *profile,
                             struct error *err)
{
    if (!playback->is_handed_over)
        return true;
    double time = seconds_of(playback->handover_time);
    if (!array_push(&profile->events, (struct event){time, "the program took over Gc.Memprof"}))
        return error_memory(err);
    return profile_warn(profile, err,
                        "the program uses Gc.Memprof itself, so OCaml's allocations are not "
                        "sampled after %s",
                        units_time(time, profile->time_unit).text);
}

/* ---- A recording with samples ---- */

static bool add_finalised(const struct playback *playback, struct metric metric,
                          struct profile *profile, struct error *err)
{
    metric.role = ROLE_NATIVE_FINALISED_BYTES;
    metric.kind = METRIC_WHOLE_RUN;
    if (!profile_add_metric(profile, metric, err))
        return false;
    struct series *series = &profile->metrics[profile->metric_count - 1].series;
    for (uint32_t stack = 0; stack < playback->finalised.count; stack++) {
        int64_t samples = playback->finalised.items[stack];
        if (samples && !array_push(&series->changes, (struct change){0, stack, samples}))
            return error_memory(err);
    }
    return true;
}

static bool add_native_metrics(const struct playback *playback, struct profile *profile,
                               struct error *err)
{
    if (!(playback->parts & RECORDS_MALLOC))
        return true;
    struct metric metric = {.scale = WORD_BYTES / playback->rate};
    struct metric level = metric;
    level.role = ROLE_NATIVE_BYTES;
    level.kind = METRIC_LEVEL;
    level.source = SOURCE_NATIVE_LIVE;
    struct metric total = metric;
    total.role = ROLE_NATIVE_ALLOCATED_BYTES;
    total.kind = METRIC_RUNNING_TOTAL;
    total.source = SOURCE_NATIVE_ALLOCATED;
    if (!profile_add_metric(profile, level, err) || !profile_add_metric(profile, total, err))
        return false;
    if (!profile_property(profile, "ocaml") || profile_tick_count(profile) == 0)
        return true;
    return add_finalised(playback, metric, profile, err);
}

/* The default is the live OCaml data, if that is known to the end. */
static bool add_metrics(const struct playback *playback, struct profile *profile, struct error *err)
{
    bool has_ocaml = playback->parts & RECORDS_OCAML;
    bool is_partial = playback->is_handed_over && (playback->parts & RECORDS_MALLOC);
    if (has_ocaml && !is_partial && !sampled_metrics_add(profile, err))
        return false;
    if (!add_native_metrics(playback, profile, err))
        return false;
    if (has_ocaml && is_partial && playback->ocaml_samples >= LEAST_SAMPLES_BEFORE_HANDOVER)
        return sampled_metrics_add(profile, err);
    return true;
}

static bool add_stacks(const struct playback *playback, struct profile *profile, struct error *err)
{
    const struct tree *stacks = &playback->store->trees[MAIN_TREE];
    struct tree *tree = &profile->trees[MAIN_TREE];
    if (!array_append(&tree->nodes, stacks->nodes.items + 1, stacks->nodes.count - 1))
        return error_memory(err);
    for (uint32_t stack = 0; stack < profile->log->stack_count; stack++)
        if (!array_push(&profile->log->node_of_stack, stack))
            return error_memory(err);
    return true;
}

static bool fill_with_samples(struct playback *playback, uint32_t *peak, struct profile *profile,
                              struct error *err)
{
    profile->sample_rate = playback->rate;
    profile->word_bytes = WORD_BYTES;
    profile->log = log_publish(playback->writer, err);
    if (!profile->log || !add_stacks(playback, profile, err) ||
        !add_metrics(playback, profile, err) || !held_add_metrics(&playback->held, profile, err))
        return false;
    *peak = log_peak_tick(profile->log, profile->metrics[0].source);
    return profile_add_property(profile, "sample_rate", true, err, "%.15g", playback->rate);
}

/* ---- A recording without samples ---- */

/* The size becomes a metric with a single stack. */
static bool add_size(const struct playback *playback, uint32_t *peak, struct profile *profile,
                     struct error *err)
{
    struct frame whole = {.caller = NO_FRAME, .flags = FRAME_RECORDED};
    whole.name = names_add_text(&profile->names, "(the whole process)", err);
    uint32_t frame = whole.name ? profile_add_frame(profile, whole, NULL, 0, err) : NO_FRAME;
    if (frame == NO_FRAME)
        return false;
    uint32_t node = tree_append(&profile->trees[MAIN_TREE], ROOT_NODE, frame, err);
    struct metric metric = {.name = "resident-bytes", .unit = "bytes", .kind = METRIC_LEVEL};
    if (node == NO_NODE || !profile_add_metric(profile, metric, err))
        return false;

    int64_t before = 0;
    for (uint32_t tick = 0; tick < playback->readings.kept.count; tick++) {
        const struct reading *reading = &playback->readings.kept.items[tick];
        int64_t size = reading->values[READING_RESIDENT_BYTES];
        struct change change = {tick, node, size - before};
        if (!array_push(&profile->metrics[0].series.changes, change))
            return error_memory(err);
        if (*peak == NO_TICK && size == playback->readings.highest)
            *peak = tick;
        before = size;
    }
    return true;
}

static bool fill_with_sizes(const struct playback *playback, uint32_t *peak,
                            struct profile *profile, struct error *err)
{
    profile->traits.has_blocks = false;
    for (size_t i = 0; i < playback->readings.kept.count; i++)
        if (!array_push(&profile->ticks, seconds_of(playback->readings.kept.items[i].time)))
            return error_memory(err);
    bool is_for_holders =
        (playback->parts & RECORDS_FROM_OUTSIDE) && playback->held.snapshots.count;
    if (!is_for_holders && !add_size(playback, peak, profile, err))
        return false;
    return held_add_metrics(&playback->held, profile, err);
}

bool contents_fill_profile(struct playback *playback, struct profile *profile, struct error *err)
{
    if (!profile_copy_frames(profile, playback->store, err))
        return false;
    if (!copy_statements(playback->store, profile, err) || !add_settings(playback, profile, err))
        return false;
    if (!tell_of_handover(playback, profile, err))
        return false;
    if (!readings_close(&playback->readings, playback->time, playback->writer, err))
        return false;

    uint32_t peak = NO_TICK;
    bool ok = playback->writer ? fill_with_samples(playback, &peak, profile, err)
                               : fill_with_sizes(playback, &peak, profile, err);
    if (!ok)
        return false;
    profile->duration = seconds_of(playback->time);
    return readings_fill_profile(&playback->readings, playback->parts, peak, profile, err) &&
           held_add_counters(&playback->held, profile, err);
}
