/* The metric, the moment and the filters, and the query that they make. */
#include "tui/state.h"

#include <string.h>

#include "answer/total.h"

void state_init(struct state *state)
{
    *state = (struct state){.at.kind = MOMENT_END, .selection_version = 1, .version = 1};
    query_init(&state->filtered);
}

void state_free(struct state *state)
{
    query_free(&state->filtered);
    array_free(&state->filters);
    names_free(&state->texts);
}

const char *state_keep(struct state *state, const char *text, struct error *err)
{
    return *text ? names_text(&state->texts, names_add_text(&state->texts, text, err)) : "";
}

void state_change_selection(struct state *state)
{
    state->selection_version++;
    state->version++;
}

void state_move(struct state *state, struct moment at)
{
    const struct moment *old = &state->at;
    state->version += at.kind != old->kind || at.index != old->index || at.time != old->time;
    state->at = at;
    state->is_at_peak = false;
}

struct query state_query(const struct state *state, const struct profile *profile)
{
    struct query query = state->filtered;
    query.metric = state->metric;
    query.by = state->by;
    query.limit = 0;
    if (profile_find_metric(profile, state->metric)->kind == METRIC_WHOLE_RUN)
        return query;
    if (state->is_marked) {
        bool forward = moment_tick(state->mark, profile) <= moment_tick(state->at, profile);
        query.from = forward ? state->mark : state->at;
        query.to = forward ? state->at : state->mark;
    } else {
        query.at = state->at;
    }
    return query;
}

void state_use_zoom(const struct state *state, struct query *query)
{
    query->at = query->from = query->to = (struct moment){.kind = MOMENT_DEFAULT};
    if (state->is_zoomed) {
        query->from = (struct moment){.kind = MOMENT_TIME, .time = state->zoom_start};
        query->to = (struct moment){.kind = MOMENT_TIME, .time = state->zoom_end};
    }
}

ptrdiff_t state_find_filter(const struct state *state, const char *name)
{
    ptrdiff_t index = (ptrdiff_t)state->filters.count - 1;
    while (index >= 0 && strcmp(state->filters.items[index].name, name) != 0)
        index--;
    return index;
}

static bool apply_filters(struct state *state, struct error *err)
{
    query_free(&state->filtered);
    query_init(&state->filtered);
    state_change_selection(state);
    for (size_t i = 0; i < state->filters.count; i++) {
        const struct filter *filter = &state->filters.items[i];
        if (!query_set(&state->filtered, filter->name, filter->value, err))
            return false;
    }
    return true;
}

bool state_add_filter(struct state *state, struct engine *engine, struct filter filter,
                      struct error *err)
{
    filter.value = state_keep(state, filter.value, err);
    if (!filter.value)
        return false;
    if (!array_push(&state->filters, filter))
        return error_memory(err);
    if (apply_filters(state, err)) {
        struct query query = state_query(state, engine_profile(engine));
        struct summary summary;
        if (query_summary(engine, &query, &summary, err))
            return true;
    }
    state_remove_filter(state, state->filters.count - 1, err);
    return false;
}

bool state_remove_filter(struct state *state, size_t index, struct error *err)
{
    struct filter *filter = &state->filters.items[index];
    memmove(filter, filter + 1, (--state->filters.count - index) * sizeof *filter);
    return apply_filters(state, err);
}
