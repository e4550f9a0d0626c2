#include "query/selection.h"

#include <string.h>

#include "lang/library.h"
#include "query/pattern.h"

static size_t place_limit(const struct profile *profile)
{
    return profile->frames.count + profile->positions.count;
}

static bool mark_any(const struct profile *profile, const char *const *patterns, size_t count,
                     uint8_t *flags, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!pattern_mark(patterns[i], profile, flags, err))
            return false;
    return true;
}

static bool mark_libraries(const struct profile *profile, const struct query *query,
                           uint8_t *hidden, struct error *err)
{
    uint8_t *mine = array_new(place_limit(profile), 1);
    bool ok = (mine || error_memory(err)) && library_mark(profile, hidden, err) &&
              mark_any(profile, query->library.items, query->library.count, hidden, err) &&
              mark_any(profile, query->mine.items, query->mine.count, mine, err);
    for (size_t i = 0; ok && i < place_limit(profile); i++)
        hidden[i] &= !mine[i];
    free(mine);
    return ok;
}

/* Returns whether some frame is left without steps. */
static bool lay_out_steps(struct selection *selection, const uint32_t *group_of_place,
                          const uint8_t *hidden)
{
    const struct profile *profile = selection->profile;
    bool one_each = selection->query->by == BY_SITE || selection->query->by == BY_SYMBOL;
    bool some_empty = false;
    uint32_t count = 0;
    for (size_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t first = count, places = frame_places(&profile->frames.items[frame]);
        for (uint32_t place = 0; place < places; place++)
            if (!hidden[place] && !(one_each && count > first))
                selection->steps[count++] = (struct step){group_of_place[place], place};
        selection->first_step[frame + 1] = count;
        selection->heads[frame] = count > first ? selection->steps[first].group : NO_GROUP;
        some_empty = some_empty || count == first;
        hidden += places;
        group_of_place += places;
    }
    return some_empty;
}

static bool find_visible(struct selection *selection, struct engine *engine, unsigned tree,
                         struct error *err)
{
    const struct profile *profile = selection->profile;
    selection->shared = visible_acquire(engine_visible(engine), &profile->trees[tree],
                                        selection->heads, profile->frames.count, err);
    selection->visible = selection->shared ? selection->shared->nearest : NULL;
    return selection->shared;
}

/* `*some_empty` tells whether a frame is left without steps. */
static bool hide_frames(struct selection *selection, const uint32_t *group_of_place,
                        bool *some_empty, struct error *err)
{
    const struct profile *profile = selection->profile;
    const struct query *query = selection->query;
    uint8_t *hidden = array_new(place_limit(profile), 1);
    selection->steps = array_new(place_limit(profile), sizeof *selection->steps);
    selection->first_step = array_new(profile->frames.count + 1, sizeof *selection->first_step);
    selection->heads = array_new(profile->frames.count, sizeof *selection->heads);
    bool ok = ((hidden && selection->steps && selection->first_step && selection->heads) ||
               error_memory(err)) &&
              (!query->user_code || mark_libraries(profile, query, hidden, err)) &&
              mark_any(profile, query->hide.items, query->hide.count, hidden, err);
    *some_empty = ok && lay_out_steps(selection, group_of_place, hidden);
    free(hidden);
    return ok;
}

/* Turns a flag for each place into one for each frame, in the same array. */
static void gather_by_frame(const struct profile *profile, uint8_t *flags)
{
    const uint8_t *place = flags;
    for (size_t frame = 0; frame < profile->frames.count; frame++) {
        uint8_t any = 0;
        for (size_t left = frame_places(&profile->frames.items[frame]); left; left--)
            any |= *place++;
        flags[frame] = any;
    }
}

/* Drops the stacks that have a frame that matches, or else those that have none. */
static bool drop_stacks(struct selection *selection, const char *const *patterns, size_t count,
                        bool matching, struct error *err)
{
    uint8_t *flags = array_new(place_limit(selection->profile), 1), *kept = selection->kept;
    bool ok =
        (flags || error_memory(err)) && mark_any(selection->profile, patterns, count, flags, err);
    if (ok)
        gather_by_frame(selection->profile, flags);
    uint32_t done = ROOT_NODE;
    for (uint32_t node = 1; ok && node < selection->node_count; node++) {
        if (!flags[selection->nodes[node].frame])
            continue;
        uint32_t end = selection->ends[node];
        memset(kept + (matching ? node : done), 0, matching ? end - node : node - done);
        done = end;
        node = end - 1;
    }
    if (!matching)
        memset(kept + done, 0, selection->node_count - done);
    free(flags);
    return ok;
}

static bool filter_stacks(struct selection *selection, struct error *err)
{
    const struct query *query = selection->query;
    if (!query->focus.count && !query->ignore.count)
        return true;
    selection->kept = array_new(selection->node_count, 1);
    if (!selection->kept)
        return error_memory(err);
    memset(selection->kept, 1, selection->node_count);
    for (size_t i = 0; i < query->focus.count; i++)
        if (!drop_stacks(selection, &query->focus.items[i], 1, false, err))
            return false;
    return !query->ignore.count ||
           drop_stacks(selection, query->ignore.items, query->ignore.count, true, err);
}

bool selection_open(struct selection *selection, struct engine *engine, size_t side, unsigned tree,
                    const struct query *query, const struct path *path, struct error *err)
{
    struct profile *profile = side ? engine_base(engine) : engine_profile(engine);
    *selection = (struct selection){.profile = profile, .query = query, .path = path};
    const struct group_table *table = engine_groups(engine, query->by, err);
    if (!table || !profile_need(profile, PART_TREE, tree, err))
        return false;
    selection->nodes = profile->trees[tree].nodes.items;
    selection->ends = profile->trees[tree].ends;
    selection->node_count = profile->trees[tree].nodes.count;
    bool some_empty;
    return hide_frames(selection, table->of_place[side], &some_empty, err) &&
           (!some_empty || find_visible(selection, engine, tree, err)) &&
           filter_stacks(selection, err);
}

void selection_close(struct selection *selection)
{
    free(selection->steps);
    free(selection->first_step);
    free(selection->heads);
    free(selection->kept);
    visible_release(selection->shared);
    free(selection->inverted);
    *selection = (struct selection){0};
}
