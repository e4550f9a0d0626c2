#include "query/engine.h"

#include <string.h>

#include "query/sums.h"

struct engine {
    struct profile *profile, *base;
    pthread_mutex_t lock; /* guards the making of tables */
    struct group_table *tables[GROUPING_COUNT];
    struct sums_store sums;
    struct visible_store visible;
};

struct engine *engine_new(struct profile *profile, struct profile *base, struct error *err)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        error_memory(err);
        return NULL;
    }
    engine->profile = profile;
    engine->base = base;
    pthread_mutex_init(&engine->lock, NULL);
    pthread_mutex_init(&engine->sums.lock, NULL);
    pthread_mutex_init(&engine->visible.lock, NULL);
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < GROUPING_COUNT; i++)
        group_table_free(engine->tables[i]);
    pthread_mutex_destroy(&engine->lock);
    for (size_t i = 0; i < SUMS_KEPT; i++)
        sums_release(engine->sums.latest[i]);
    pthread_mutex_destroy(&engine->sums.lock);
    visible_release(engine->visible.latest);
    pthread_mutex_destroy(&engine->visible.lock);
    free(engine);
}

struct profile *engine_profile(const struct engine *engine)
{
    return engine->profile;
}

struct profile *engine_base(const struct engine *engine)
{
    return engine->base;
}

struct sums_store *engine_sums(struct engine *engine)
{
    return &engine->sums;
}

struct visible_store *engine_visible(struct engine *engine)
{
    return &engine->visible;
}

const struct metric *engine_metric(const struct engine *engine, const struct query *query,
                                   struct error *err)
{
    const struct profile *profile = engine->profile;
    if (!query->metric)
        return &profile->metrics[0];
    const struct metric *metric = profile_find_metric(profile, query->metric);
    if (metric)
        return metric;
    struct buffer names = {0};
    for (size_t i = 0; i < profile->metric_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", profile->metrics[i].name);
    error_request(err, "this profile has no metric '%s'; it has %s", query->metric,
                  buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

const struct group_table *engine_groups(struct engine *engine, enum grouping by, struct error *err)
{
    pthread_mutex_lock(&engine->lock);
    if (!engine->tables[by])
        engine->tables[by] = group_table_new(engine->profile, engine->base, by, err);
    const struct group_table *table = engine->tables[by];
    pthread_mutex_unlock(&engine->lock);
    return table;
}

const struct group *engine_group(struct engine *engine, const struct query *query, const char *key,
                                 struct error *err)
{
    const struct group_table *table = engine_groups(engine, query->by, err);
    uint32_t group = table ? group_table_find(table, key, err) : NO_GROUP;
    return group == NO_GROUP ? NULL : &table->groups.items[group];
}
