#include "model/profile.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "model/log/log.h"

struct profile *profile_new(struct error *err)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile) {
        error_memory(err);
        return NULL;
    }
    pthread_mutex_init(&profile->lock, NULL);
    profile->time_unit = "seconds";
    profile->clock_steps = 1;
    profile->complete = true;
    profile->peak_tick = NO_TICK;
    for (size_t i = 0; i < STANDARD_TREES; i++) {
        if (!profile_add_tree(profile, err)) {
            profile_free(profile);
            return NULL;
        }
    }
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    if (profile->loader.close)
        profile->loader.close(profile->loader.context);
    for (size_t i = 0; i < profile->counters.count; i++)
        free(profile->counters.items[i].values.items);
    for (size_t i = 0; i < profile->tree_count; i++)
        tree_free(&profile->trees[i]);
    for (size_t i = 0; i < profile->metric_count; i++) {
        free(profile->metrics[i].series.changes.items);
        free(profile->metrics[i].totals);
    }
    void *arrays[] = {
        profile->properties.items,
        profile->warnings.items,
        profile->events.items,
        profile->counters.items,
        profile->frames.items,
        profile->positions.items,
        profile->entries.items,
        profile->ticks.items,
        profile->snapshots.items,
        profile->spans.items,
        profile->tracks.items,
        profile->colors.items,
        profile->trees,
        profile->metrics,
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    log_free(profile->log);
    names_free(&profile->names);
    pthread_mutex_destroy(&profile->lock);
    free(profile);
}

const char *profile_text(struct profile *profile, const char *text, size_t size, struct error *err)
{
    return profile_name(profile, names_add(&profile->names, text, size, err));
}

bool profile_set_positions(struct profile *profile, uint32_t frame,
                           const struct position *positions, size_t count, struct error *err)
{
    if (count > TREE_NODE_LIMIT - profile->positions.count ||
        !array_reserve(&profile->positions, count))
        return error_memory(err);
    profile->frames.items[frame].first_position = profile->positions.count;
    profile->frames.items[frame].position_count = count;
    for (size_t i = 0; i < count; i++)
        profile->positions.items[profile->positions.count++] = positions[i];
    return true;
}

uint32_t profile_add_frame(struct profile *profile, struct frame frame,
                           const struct position *positions, size_t count, struct error *err)
{
    if (profile->frames.count >= TREE_NODE_LIMIT || !array_push(&profile->frames, frame)) {
        error_memory(err);
        return NO_FRAME;
    }
    if (profile_set_positions(profile, profile->frames.count - 1, positions, count, err))
        return profile->frames.count - 1;
    profile->frames.count--;
    return NO_FRAME;
}

bool profile_copy_frames(struct profile *profile, const struct profile *source, struct error *err)
{
    assert(profile->names.texts.count == 0 && profile->frames.count == 0);
    for (size_t i = 0; i < source->names.texts.count; i++)
        if (!names_add_text(&profile->names, source->names.texts.items[i], err))
            return false;
    if (!array_append(&profile->frames, source->frames.items, source->frames.count))
        return error_memory(err);
    if (!array_append(&profile->positions, source->positions.items, source->positions.count))
        return error_memory(err);
    return true;
}

size_t profile_place_count(const struct profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->frames.count; i++)
        count += frame_places(&profile->frames.items[i]);
    return count;
}

name_id profile_function_at(const struct profile *profile, const struct frame *frame, size_t place)
{
    assert(place < frame_places(frame));
    const struct position *position = frame_position(profile, frame, place);
    if (position && position->function)
        return position->function;
    bool is_outermost = place + 1 == frame_places(frame);
    return is_outermost ? frame->name : 0;
}

bool profile_add_tree(struct profile *profile, struct error *err)
{
    struct tree *trees = realloc(profile->trees, (profile->tree_count + 1) * sizeof *trees);
    if (!trees)
        return error_memory(err);
    profile->trees = trees;
    struct tree *tree = &trees[profile->tree_count];
    *tree = (struct tree){0};
    if (!tree_init(tree, err))
        return false;
    profile->tree_count++;
    return true;
}

bool profile_add_metric(struct profile *profile, struct metric metric, struct error *err)
{
    if (metric.role != ROLE_NONE) {
        metric.name = metric_roles[metric.role].name;
        metric.unit = metric_roles[metric.role].unit;
    }
    if (metric.scale == 0)
        metric.scale = 1;
    assert(metric.role == metric_role_named(metric.name));
    assert(metric.tree < profile->tree_count);
    assert(metric.source == SOURCE_SERIES || metric.tree == MAIN_TREE);
    assert(!profile_find_metric(profile, metric.name));

    if (profile->metric_count == PROFILE_METRIC_LIMIT)
        return error_set(err, "the metrics are past the limit of 1,000 in a profile");
    struct metric *metrics = realloc(profile->metrics, (profile->metric_count + 1) * sizeof metric);
    if (!metrics)
        return error_memory(err);
    profile->metrics = metrics;
    metrics[profile->metric_count++] = metric;
    return true;
}

const struct metric *profile_find_metric(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->metric_count; i++)
        if (strcasecmp(profile->metrics[i].name, name) == 0)
            return &profile->metrics[i];
    return NULL;
}

const struct metric *profile_metric_in_role(const struct profile *profile, enum metric_role role)
{
    assert(role != ROLE_NONE);
    for (size_t i = 0; i < profile->metric_count; i++)
        if (profile->metrics[i].role == role)
            return &profile->metrics[i];
    return NULL;
}

const struct counter *profile_counter_in_role(const struct profile *profile, enum counter_role role)
{
    assert(role != COUNTER_PLAIN);
    for (size_t i = 0; i < profile->counters.count; i++)
        if (profile->counters.items[i].role == role)
            return &profile->counters.items[i];
    return NULL;
}

static const char *keep_formatted(struct profile *profile, struct error *err, const char *format,
                                  va_list arguments) PRINTF_LIKE(3, 0);
static const char *keep_formatted(struct profile *profile, struct error *err, const char *format,
                                  va_list arguments)
{
    struct buffer text = {0};
    const char *kept = NULL;
    buffer_vprintf(&text, format, arguments);
    if (text.failed)
        error_memory(err);
    else
        kept = profile_text(profile, buffer_text(&text), text.size, err);
    buffer_free(&text);
    return kept;
}

bool profile_add_property(struct profile *profile, const char *key, bool is_json, struct error *err,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *value = keep_formatted(profile, err, format, arguments);
    va_end(arguments);
    if (!value)
        return false;
    if (!array_push(&profile->properties, (struct property){key, value, is_json}))
        return error_memory(err);
    return true;
}

const char *profile_property(const struct profile *profile, const char *key)
{
    for (size_t i = 0; i < profile->properties.count; i++)
        if (strcmp(profile->properties.items[i].key, key) == 0)
            return profile->properties.items[i].value;
    return NULL;
}

bool profile_warn(struct profile *profile, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = keep_formatted(profile, err, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < profile->warnings.count; i++)
        if (profile->warnings.items[i] == warning)
            return true;
    if (!warning)
        return false;
    if (!array_push(&profile->warnings, warning))
        return error_memory(err);
    return true;
}

void profile_derive_traits(struct profile *profile)
{
    if (profile->traits.watches_process)
        profile->traits.runs_ocaml = profile_property(profile, "ocaml") != NULL;
    profile->traits.has_holders = profile_metric_in_role(profile, ROLE_HELD_BYTES) &&
                                  profile_counter_in_role(profile, COUNTER_HEAP_SNAPSHOTS);
    profile->traits.runs_ocaml |= profile->traits.has_holders;
    if (!profile->log)
        return;
    profile->log->has_native = profile->traits.watches_process;
    profile->log->has_stale_block_sums =
        !profile->traits.watches_process && !profile_property(profile, PROPERTY_EXTERNAL_BLOCKS);
}

size_t profile_tick_count(const struct profile *profile)
{
    return profile->log ? log_tick_count(profile->log) : profile->ticks.count;
}

bool profile_peak(const struct profile *profile, int64_t *value, double *time)
{
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        if (profile->snapshots.items[i].tick != profile->peak_tick)
            continue;
        *value = profile->metrics[0].totals[i];
        *time = profile->snapshots.items[i].time;
        return true;
    }
    return false;
}

const struct axis_point *profile_first_known(const struct profile *profile,
                                             const struct metric *metric)
{
    if (metric->kind == METRIC_WHOLE_RUN || profile->snapshots.count == 0)
        return NULL;
    if (!metric_is_of_holders(metric) && metric->role != ROLE_HELD_SAMPLES)
        return profile->traits.takes_snapshots ? &profile->snapshots.items[0] : NULL;

    const struct counter *taken = profile_counter_in_role(profile, COUNTER_HEAP_SNAPSHOTS);
    for (size_t i = 0; taken && i < profile->snapshots.count; i++)
        if (taken->values.items[i] > 0)
            return &profile->snapshots.items[i];
    return NULL;
}
