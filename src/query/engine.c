#include "query/engine.h"

#include <assert.h>

#include "base/buffer.h"
#include "query/groups.h"
#include "query/selection.h"
#include "query/sums.h"

struct engine {
    struct profile *profile, *base;
    const struct user_code *user_code;
    pthread_mutex_t lock; /* guards the making of tables */
    struct group_table *tables[GROUPING_COUNT];
    struct sums_cache sums;
    struct shown_nodes_cache shown[SIDE_LIMIT];
};

static const struct user_code nothing_known;

struct engine *engine_new(struct profile *profile, struct profile *base, struct error *err)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        error_memory(err);
        return NULL;
    }
    engine->profile = profile;
    engine->base = base;
    engine->user_code = &nothing_known;
    pthread_mutex_init(&engine->lock, NULL);
    sums_cache_init(&engine->sums);
    for (size_t side = 0; side < SIDE_LIMIT; side++)
        shown_nodes_cache_init(&engine->shown[side]);
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < GROUPING_COUNT; i++)
        group_table_free(engine->tables[i]);
    pthread_mutex_destroy(&engine->lock);
    sums_cache_free(&engine->sums);
    for (size_t side = 0; side < SIDE_LIMIT; side++)
        shown_nodes_cache_free(&engine->shown[side]);
    free(engine);
}

void engine_set_user_code(struct engine *engine, const struct user_code *user_code)
{
    engine->user_code = user_code;
}

const struct user_code *engine_user_code(const struct engine *engine)
{
    return engine->user_code;
}

struct profile *engine_profile(const struct engine *engine)
{
    return engine->profile;
}

struct profile *engine_base(const struct engine *engine)
{
    return engine->base;
}

struct sums_cache *engine_sums(struct engine *engine)
{
    return &engine->sums;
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
    if (!table)
        return NULL;
    uint32_t group = group_table_find(table, key, err);
    if (group == NO_GROUP)
        return NULL;
    return &table->groups.items[group];
}

bool engine_select(struct engine *engine, size_t side, unsigned tree, const struct query *query,
                   struct selection *selection, struct error *err)
{
    struct profile *profile = side == SIDE_BASE ? engine->base : engine->profile;
    assert(profile);
    *selection = (struct selection){
        .profile = profile,
        .side = side,
        .tree = tree,
        .query = query,
        .user_code = engine->user_code,
    };
    const struct group_table *table = engine_groups(engine, query->by, err);
    if (!table)
        return false;
    return selection_fill(selection, table->of_place[side], &engine->shown[side], err);
}
