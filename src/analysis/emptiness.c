#include "analysis/emptiness.h"

#include <string.h>

#include "answer/top.h"
#include "answer/total.h"
#include "query/pattern.h"
#include "query/plan.h"

/* The first error ends an inquiry: after it, every question is answered with no. */
struct inquiry {
    struct engine *engine;
    struct query query;
    struct emptiness *result;
    struct error *err;
    bool has_failed;
};

static const struct moment no_moment = {.kind = MOMENT_DEFAULT};

/* Whether the query selects anything at any time, in the profile or its base. */
static bool ever_selects(struct inquiry *inquiry, struct query query)
{
    if (inquiry->has_failed)
        return false;
    query.at = (struct moment){.kind = MOMENT_LARGEST};
    query.from = no_moment;
    query.to = no_moment;
    struct summary *largest = &inquiry->result->largest;
    inquiry->has_failed = !query_summary(inquiry->engine, &query, largest, inquiry->err);
    return !inquiry->has_failed && (largest->total != 0 || largest->old_total != 0);
}

static struct query without_filters(struct query query)
{
    query.focus.count = 0;
    query.ignore.count = 0;
    query.blocks = (struct block_filter){0};
    return query;
}

/* ---- Filters ---- */

static bool matches_in(struct inquiry *inquiry, const struct profile *profile, const char *pattern)
{
    if (!profile || inquiry->has_failed)
        return false;
    bool matches = false;
    inquiry->has_failed = !pattern_occurs(pattern, profile, &matches, inquiry->err);
    return matches;
}

static bool has_unmatched_focus(struct inquiry *inquiry)
{
    const text_list *focus = &inquiry->query.focus;
    for (size_t i = 0; i < focus->count; i++) {
        inquiry->result->text = focus->items[i];
        if (!matches_in(inquiry, engine_profile(inquiry->engine), focus->items[i]) &&
            !matches_in(inquiry, engine_base(inquiry->engine), focus->items[i]))
            return true;
    }
    return false;
}

static enum empty_cause blame_pattern(struct inquiry *inquiry, const struct query *bare)
{
    const struct query *query = &inquiry->query;
    for (size_t i = 0; i < query->focus.count; i++) {
        inquiry->result->text = query->focus.items[i];
        struct query alone = *bare;
        alone.focus = (text_list){.items = &query->focus.items[i], .count = 1};
        if (!ever_selects(inquiry, alone))
            return EMPTY_FOCUS;
    }
    for (size_t i = 0; i < query->ignore.count; i++) {
        inquiry->result->text = query->ignore.items[i];
        struct query alone = *bare;
        alone.ignore = (text_list){.items = &query->ignore.items[i], .count = 1};
        if (!ever_selects(inquiry, alone))
            return EMPTY_IGNORE;
    }
    return NOT_EMPTY;
}

#define BLOCK_FILTER_PARTS 7

/* A filter with just one of another's options. */
static struct block_filter block_filter_part(const struct block_filter *whole, size_t index)
{
    switch (index) {
    case 0:
        return (struct block_filter){.has_domain = whole->has_domain, .domain = whole->domain};
    case 1:
        return (struct block_filter){.heaps = whole->heaps};
    case 2:
        return (struct block_filter){.promoted = whole->promoted};
    case 3:
        return (struct block_filter){.size = whole->size};
    case 4:
        return (struct block_filter){.lifetime = whole->lifetime};
    case 5:
        return (struct block_filter){.allocated = whole->allocated};
    default:
        return (struct block_filter){.collected = whole->collected};
    }
}

static enum empty_cause blame_filter(struct inquiry *inquiry, const struct query *bare)
{
    enum empty_cause cause = blame_pattern(inquiry, bare);
    if (cause != NOT_EMPTY)
        return cause;

    for (size_t i = 0; i < BLOCK_FILTER_PARTS; i++) {
        struct query alone = *bare;
        alone.blocks = block_filter_part(&inquiry->query.blocks, i);
        inquiry->result->text = block_filter_in_use(&alone.blocks);
        if (inquiry->result->text && !ever_selects(inquiry, alone))
            return EMPTY_BLOCKS;
    }
    return EMPTY_FILTERS;
}

/* ---- The path ---- */

static void mark_shown_groups(const struct plan *plan, uint8_t *is_shown)
{
    is_shown[GROUP_END] = 1;
    for (size_t side = 0; side < plan->side_count; side++) {
        const struct selection *selection = &plan->sides[side].selection;
        size_t step_count = selection->first_step[selection->profile->frames.count];
        for (size_t step = 0; step < step_count; step++)
            is_shown[selection->steps[step].group] = 1;
    }
}

/* A group of the path that has no step left under this query; or NULL. */
static const struct group *find_missing_group(struct inquiry *inquiry, struct query query)
{
    if (inquiry->has_failed)
        return NULL;
    query = without_filters(query);
    query.at = (struct moment){.kind = MOMENT_END};
    query.from = no_moment;
    query.to = no_moment;
    query.anywhere = false;
    struct plan plan;
    uint8_t *is_shown = NULL;
    if (plan_open(&plan, inquiry->engine, &query, 0, inquiry->err)) {
        is_shown = array_new(plan.table->groups.count, 1);
        if (!is_shown)
            error_memory(inquiry->err);
    }
    inquiry->has_failed = !is_shown;

    const struct group *missing = NULL;
    if (is_shown)
        mark_shown_groups(&plan, is_shown);
    for (size_t i = 0; is_shown && !missing && i < plan.path.groups.count; i++)
        if (!is_shown[plan.path.groups.items[i]])
            missing = &plan.table->groups.items[plan.path.groups.items[i]];
    free(is_shown);
    plan_close(&plan);
    return missing;
}

static enum empty_cause blame_path(struct inquiry *inquiry)
{
    struct query query = without_filters(inquiry->query);
    if (ever_selects(inquiry, query))
        return EMPTY_PATH_FILTERED;
    if (!query.user_code && query.hide.count == 0)
        return EMPTY_PATH;

    struct query only_own = query;
    only_own.hide.count = 0;
    struct query nothing_hidden = only_own;
    nothing_hidden.user_code = false;
    if (find_missing_group(inquiry, nothing_hidden))
        return EMPTY_PATH;
    const struct group *missing = find_missing_group(inquiry, only_own);
    if (missing) {
        inquiry->result->group = missing;
        return EMPTY_LIBRARY;
    }
    missing = find_missing_group(inquiry, query);
    if (missing) {
        inquiry->result->group = missing;
        return EMPTY_HIDDEN;
    }
    return ever_selects(inquiry, nothing_hidden) ? EMPTY_PATH_REROUTED : EMPTY_PATH;
}

/* ---- The whole ---- */

struct look {
    bool has_rows, has_change;
};

static struct look look_at_table(struct inquiry *inquiry, const char *search)
{
    struct query query = inquiry->query;
    query.search = search;
    query.sort = SORT_VALUE;
    query.limit = 1;
    query.spark = 0;
    struct top top;
    inquiry->has_failed = !query_top(inquiry->engine, &query, &top, inquiry->err);
    if (inquiry->has_failed)
        return (struct look){0};
    inquiry->result->summary = top.summary;
    struct look look = {.has_rows = top.count > 0};
    look.has_change = look.has_rows && (top.rows[0].value || top.rows[0].total);
    top_free(&top);
    return look;
}

static bool is_too_early(struct inquiry *inquiry)
{
    const struct profile *profile = engine_profile(inquiry->engine);
    const struct summary *summary = &inquiry->result->summary;
    const struct axis_point *first = profile_first_known(profile, summary->metric);
    if (summary->has_base || !first || summary->tick >= first->tick)
        return false;
    inquiry->result->first_time = first->time;
    return true;
}

static enum empty_cause find_cause(struct inquiry *inquiry)
{
    const struct query *query = &inquiry->query;
    struct look look = look_at_table(inquiry, NULL);
    if (inquiry->has_failed)
        return NOT_EMPTY;
    if (inquiry->result->summary.is_unknown)
        return is_too_early(inquiry) ? EMPTY_TOO_EARLY : EMPTY_NO_SNAPSHOTS;
    if (look.has_rows && query->search && !look_at_table(inquiry, query->search).has_rows) {
        inquiry->result->text = query->search;
        return EMPTY_SEARCH;
    }
    if (look.has_change)
        return NOT_EMPTY;
    if (look.has_rows)
        return EMPTY_UNCHANGED;
    if (engine_profile(inquiry->engine)->frames.count > 0 && has_unmatched_focus(inquiry))
        return EMPTY_FOCUS_UNMATCHED;
    if (ever_selects(inquiry, *query))
        return is_too_early(inquiry) ? EMPTY_TOO_EARLY : EMPTY_MOMENT;

    struct query pathless = *query;
    pathless.path.count = 0;
    if (query->path.count > 0 && ever_selects(inquiry, pathless))
        return blame_path(inquiry);
    struct query bare = without_filters(pathless);
    if (engine_profile(inquiry->engine)->frames.count == 0)
        return EMPTY_NO_STACKS;
    if (ever_selects(inquiry, bare))
        return blame_filter(inquiry, &bare);
    return EMPTY_METRIC;
}

/* The path is about to give way to the key, so the moment `largest` is found first. */
static bool pin_moment(struct engine *engine, struct query *query, struct error *err)
{
    if (query->at.kind != MOMENT_LARGEST || query_is_range(query))
        return true;
    if (query->path.count == 0) {
        const struct metric *metric = engine_metric(engine, query, err);
        if (metric)
            query->at.kind = metric->kind == METRIC_LEVEL ? MOMENT_PEAK : MOMENT_END;
        return metric != NULL;
    }
    struct summary summary;
    if (!query_summary(engine, query, &summary, err))
        return false;
    query->at = (struct moment){.kind = MOMENT_TICK, .index = summary.tick};
    return true;
}

bool query_emptiness(struct engine *engine, const struct query *query, struct emptiness *emptiness,
                     struct error *err)
{
    *emptiness = (struct emptiness){0};
    struct inquiry inquiry = {.engine = engine, .query = *query, .result = emptiness, .err = err};
    const char *key = query->key;
    if (key) {
        if (!pin_moment(engine, &inquiry.query, err))
            return false;
        inquiry.query.path = (text_list){.items = &key, .count = 1};
        inquiry.query.anywhere = true;
        inquiry.query.inverted = false;
        inquiry.query.search = NULL;
    }

    const text_list *path = &inquiry.query.path;
    if (path->count > 0) {
        emptiness->group = engine_group(engine, query, path->items[path->count - 1], err);
        if (!emptiness->group)
            return false;
        emptiness->is_whole_group = path->count == 1 && query_starts_anywhere(&inquiry.query);
    }
    emptiness->cause = find_cause(&inquiry);
    return !inquiry.has_failed;
}
