#include "model/profile.h"

#include <assert.h>
#include <string.h>

#include "base/buffer.h"

struct profile *profile_new(struct error *err)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile) {
        error_memory(err);
        return NULL;
    }
    pthread_mutex_init(&profile->lock, NULL);
    profile->time_unit = "seconds";
    profile->complete = true;
    profile->peak_tick = NO_TICK;
    for (size_t i = 0; i < PROFILE_TREE_COUNT; i++) {
        if (!tree_init(&profile->trees[i], err)) {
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
    for (size_t i = 0; i < PROFILE_TREE_COUNT; i++)
        tree_free(&profile->trees[i]);
    for (size_t i = 0; i < PROFILE_METRIC_LIMIT; i++) {
        free(profile->metrics[i].series.changes.items);
        free(profile->metrics[i].totals);
    }
    void *arrays[] = {
        profile->properties.items, profile->warnings.items, profile->events.items,
        profile->counters.items,   profile->frames.items,   profile->positions.items,
        profile->entries.items,    profile->ticks.items,    profile->snapshots.items,
        profile->blocks.items,     profile->spans.items,    profile->tracks.items,
        profile->colors.items,
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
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

name_id profile_function_at(const struct profile *profile, const struct frame *frame, size_t index)
{
    name_id function = index < frame->position_count
                           ? profile->positions.items[frame->first_position + index].function
                           : 0;
    return !function && index + 1 >= frame->position_count ? frame->name : function;
}

struct metric *profile_add_metric(struct profile *profile, const char *name, const char *unit,
                                  enum metric_kind kind)
{
    assert(profile->metric_count < PROFILE_METRIC_LIMIT);
    struct metric *metric = &profile->metrics[profile->metric_count++];
    *metric = (struct metric){.name = name, .unit = unit, .kind = kind, .scale = 1};
    return metric;
}

const struct metric *profile_find_metric(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->metric_count; i++)
        if (strcmp(profile->metrics[i].name, name) == 0)
            return &profile->metrics[i];
    return NULL;
}

const struct counter *profile_find_counter(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->counters.count; i++)
        if (strcmp(profile->counters.items[i].name, name) == 0)
            return &profile->counters.items[i];
    return NULL;
}

const char *profile_find_property(const struct profile *profile, const char *key)
{
    for (size_t i = 0; i < profile->properties.count; i++)
        if (strcmp(profile->properties.items[i].key, key) == 0)
            return profile->properties.items[i].value;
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
    return value && (array_push(&profile->properties, (struct property){key, value, is_json}) ||
                     error_memory(err));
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
    return warning && (array_push(&profile->warnings, warning) || error_memory(err));
}

int64_t profile_tick_at(const struct profile *profile, double time)
{
    size_t low = 0, high = profile->ticks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (profile->ticks.items[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low - 1;
}

bool profile_peak(const struct profile *profile, int64_t *value)
{
    for (size_t i = 0; i < profile->snapshots.count; i++) {
        *value = profile->metrics[0].totals[i];
        if (profile->snapshots.items[i] == profile->peak_tick)
            return true;
    }
    return false;
}

static uint32_t part_bit(enum profile_part part, size_t index)
{
    return UINT32_C(1) << (part * PROFILE_METRIC_LIMIT + index);
}

static bool load_once(struct profile *profile, enum profile_part part, size_t index,
                      struct error *err)
{
    const struct profile_loader *loader = &profile->loader;
    if (profile->loaded & part_bit(part, index))
        return true;
    if (loader->load && !loader->load(loader->context, profile, part, index, err))
        return false;
    if (part == PART_TREE && !profile->trees[index].ends &&
        !tree_index(&profile->trees[index], err))
        return false;
    profile->loaded |= part_bit(part, index);
    return true;
}

static bool derive_once(struct profile *profile, size_t index, struct error *err)
{
    struct metric *metric = &profile->metrics[index];
    if (profile->loaded & part_bit(PART_SERIES, index))
        return true;
    if (!load_once(profile, PART_BLOCKS, 0, err) ||
        !blocks_derive(profile, metric->source, &(struct block_filter){0}, &metric->series, err))
        return false;
    if (!series_check_sums(&metric->series, metric, err)) {
        array_free(&metric->series.changes);
        return false;
    }
    profile->loaded |= part_bit(PART_SERIES, index);
    return true;
}

bool profile_need(struct profile *profile, enum profile_part part, size_t index, struct error *err)
{
    pthread_mutex_lock(&profile->lock);
    bool derived = part == PART_SERIES && profile->metrics[index].source != SOURCE_SERIES;
    /* A loader checks the nodes of a part against their tree. */
    size_t tree = part == PART_TREE     ? index
                  : part == PART_SERIES ? profile->metrics[index].tree
                                        : 0;
    bool ok = (!profile->loader.load || load_once(profile, PART_TREE, tree, err)) &&
              (derived ? derive_once(profile, index, err) : load_once(profile, part, index, err));
    pthread_mutex_unlock(&profile->lock);
    return ok || (profile->loader.path && error_prefix(err, "%s", profile->loader.path));
}
